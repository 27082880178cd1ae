//! Translates the bodies of functions side by side.
//!
//! Each thread works on a copy of the module, and takes a run of neighbouring functions. [`Builder::absorb`] joins the
//! copies in order, which gives what one thread would have made.

mod blocks;
use spivot_common::Result;
use spivot_llvm::build::Builder;
use spivot_llvm::parallel;

use crate::debug::DebugReader;
use crate::layout::{FunctionSpan, Layout};
use crate::module::{ModuleReader, ModuleState};
use crate::{Mangling, Options, instructions};

/// All that one thread changes.
#[derive(Clone)]
pub struct Worker<'a> {
    pub builder: Builder,
    pub state: ModuleState<'a>,
    pub debug: Option<DebugReader<'a>>,
}

/// Whether the work of several threads could be joined. If not, one thread must do it all again.
#[derive(PartialEq, Eq)]
pub enum Outcome {
    Done,
    NeedsOneThread,
}

impl<'a> Worker<'a> {
    pub fn reader(&mut self, layout: &'a Layout<'a>, options: &'a Options) -> ModuleReader<'_, 'a> {
        ModuleReader { layout, options, builder: &self.builder, state: &mut self.state }
    }

    pub fn translate_bodies(
        &mut self,
        layout: &'a Layout<'a>,
        options: &'a Options,
        most_threads: usize,
    ) -> Result<Outcome> {
        // Whether a builtin keeps its plain name, and which unit gets a bare line, depend on all earlier functions.
        let is_ordered =
            options.mangling == Mangling::None || self.debug.as_ref().is_some_and(DebugReader::has_only_lines);
        let runs =
            parallel::even_runs(&layout.functions, |span| span.slots.len(), if is_ordered { 1 } else { most_threads });
        if runs.len() <= 1 {
            return self.translate_run(layout, options, &layout.functions).map(|()| Outcome::Done);
        }
        self.state.is_decorated_from_within = false;
        let (fork, budget) = (self.builder.fork_point(), self.state.budget.left());
        let mut others = vec![self.clone(); runs.len() - 1];
        let jobs = std::iter::once(&mut *self).chain(&mut others).zip(&runs);
        let outcomes = parallel::map(jobs, runs.len(), |(worker, run)| worker.translate_run(layout, options, run));
        if outcomes.iter().any(Result::is_err) {
            return Ok(Outcome::NeedsOneThread);
        }
        for Self { builder, mut state, debug } in others {
            let shares_subprogram = self.debug.as_mut().zip(debug).is_some_and(|(own, other)| !own.join(other));
            let is_over_budget = self.state.budget.spend(budget - state.budget.left()).is_err();
            if state.is_decorated_from_within
                || shares_subprogram
                || is_over_budget
                || !self.builder.absorb(builder, fork)
            {
                return Ok(Outcome::NeedsOneThread);
            }
            self.state.needs_verifier |= state.needs_verifier;
            state.warnings.into_iter().for_each(|warning| self.state.warn(warning));
            self.state.read_builtins.append(&mut state.read_builtins);
        }
        Ok(Outcome::Done)
    }

    fn translate_run(&mut self, layout: &'a Layout<'a>, options: &'a Options, run: &[FunctionSpan<'a>]) -> Result<()> {
        run.iter().try_for_each(|span| {
            let module = ModuleReader { layout, options, builder: &self.builder, state: &mut self.state };
            instructions::reader(module, span.slots.clone()).translate_body(span, self.debug.as_mut())
        })
    }
}

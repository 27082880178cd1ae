//! Translates the bodies of functions side by side.
//!
//! Each run of neighbouring functions is translated in its own copy of the module. [`Builder::absorb`] joins the
//! copies in order, which gives what one thread would have made.

mod blocks;
use spivot_common::Result;
use spivot_llvm::builder::Builder;
use spivot_llvm::parallel;

use crate::debug::DebugReader;
use crate::layout::{FunctionSpan, Layout};
use crate::module::{ModuleReader, ModuleState, may_decorate_globals};
use crate::{Mangling, Options, instructions};

/// All that one thread changes.
#[derive(Clone)]
pub struct Worker<'a> {
    pub builder: Builder,
    pub state: ModuleState<'a>,
    pub debug: Option<DebugReader<'a>>,
}

impl<'a> Worker<'a> {
    pub fn reader(&mut self, layout: &'a Layout<'a>, options: &'a Options) -> ModuleReader<'_, 'a> {
        ModuleReader { layout, options, builder: &self.builder, state: &mut self.state }
    }

    pub fn translate_bodies(&mut self, layout: &'a Layout<'a>, options: &'a Options) -> Result<()> {
        let size = |span: &FunctionSpan| span.slots.len();
        let entries = 2 * (layout.globals.len() + layout.functions.len());
        let mut threads = parallel::threads_for(layout.functions.iter().map(size).sum(), options.threads);
        if threads > 1 && self.depends_on_order(layout, options) {
            threads = 1;
        }
        let (fork, budget) = (self.builder.fork_point(), self.state.budget.left());
        let others = parallel::fold_runs(self, &layout.functions, size, entries, threads, |worker, span, _| {
            let module = ModuleReader { layout, options, builder: &worker.builder, state: &mut worker.state };
            instructions::reader(module, span.slots.clone()).translate_body(span, worker.debug.as_mut())
        })?;
        let mut builders = Vec::new();
        for Self { builder, mut state, .. } in others {
            self.state.budget.spend(budget - state.budget.left())?;
            builders.push(builder);
            self.state.needs_verifier |= state.needs_verifier;
            self.state.has_stand_ins |= state.has_stand_ins;
            for warning in state.warnings {
                self.state.warn(warning);
            }
            self.state.read_builtins.append(&mut state.read_builtins);
        }
        self.builder.absorb(builders, fork, threads);
        Ok(())
    }

    /// Whether a builtin keeps its plain name, and which unit gets a bare line, depend on all earlier functions. So
    /// does the order of a global's decorations, if functions add to them.
    fn depends_on_order(&self, layout: &Layout, options: &Options) -> bool {
        options.mangling == Mangling::None
            || self.debug.as_ref().is_some_and(DebugReader::has_only_lines)
            || may_decorate_globals(layout)
    }
}

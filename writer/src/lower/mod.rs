//! Turns an LLVM module into [`Code`]: first its variables and the declarations of its functions, then the bodies, then
//! the kernels.
//!
//! Bodies are lowered side by side. Each run of neighbouring functions is lowered into its own copy of the code.
//! [`Code::absorb`] joins the copies in order, which gives what one thread would have made.

mod aliasing;
mod calls;
mod control;
mod instructions;
mod metadata;
mod records;
mod sampled_images;

use spivot_common::{Result, Warning};
use spivot_llvm::ir::FunctionId;
use spivot_llvm::{ir, parallel};
use spivot_passes::Survey;
use spivot_passes::for_spirv::Prepared;

use self::calls::Callees;
use crate::Options;
use crate::builder::Builder;
use crate::code::{Code, Place};
use crate::function::FunctionLowerer;
use crate::module::{ModuleLowerer, ModuleState};

pub fn lower(prepared: &Prepared, options: &Options, warnings: &mut Vec<Warning>) -> Result<Code> {
    let Prepared { module, survey, default_space, .. } = prepared;
    let builder = Builder::new(&options.target, module.types.pointer_bits);
    let state = ModuleState::new(module, *default_space, crate::module::FastMath::of(module, survey, &options.target));
    let mut worker = Worker { module, options, builder, state, callees: Callees::new(module) };
    worker.lower_module(survey)?;
    warnings.extend(worker.state.warnings.into_list());
    Ok(worker.builder.finish())
}

/// All that one thread changes.
#[derive(Clone)]
struct Worker<'a> {
    module: &'a ir::Module,
    options: &'a Options,
    builder: Builder<'a>,
    state: ModuleState,
    callees: Callees,
}

impl<'a> Worker<'a> {
    fn globals(&mut self, within: Option<FunctionId>) -> ModuleLowerer<'_, 'a> {
        let (module, options, within) = (self.module, self.options, within.map(|id| &self.module.functions[id]));
        self.builder.code.place = Place::NONE;
        ModuleLowerer { module, options, builder: &mut self.builder, state: &mut self.state, within }
    }

    fn lower_module(&mut self, survey: &Survey) -> Result<()> {
        let module = self.module;
        self.globals(None).lower_source_language();
        FunctionLowerer::new(self.globals(None)).lower_variables()?;
        let defined: Vec<_> = module.functions.handles().filter(|&id| module.functions[id].is_defined).collect();
        for &function in &defined {
            let mut globals = self.globals(Some(function));
            globals.function_id(function).map_err(|error| globals.locate(error))?;
        }
        self.builder.start_budget(module.instruction_count());
        self.lower_side_by_side(&defined)?;
        self.builder.check_budget()?;
        self.globals(None).finish(survey)
    }

    fn lower_side_by_side(&mut self, functions: &[FunctionId]) -> Result<()> {
        let (module, fork) = (self.module, self.builder.code.fork_point());
        let size = |&id: &FunctionId| module.functions[id].body.instructions.len();
        let entries = self.builder.code.len() + module.constants.len() / 8;
        let (first, threads) = (functions.first().copied(), self.options.threads);
        let others = parallel::fold_runs(self, functions, size, entries, threads, |worker, &function, left| {
            if worker.builder.code.len() == fork.instructions() {
                // The first run's code takes in all others in the end.
                worker.builder.code.reserve_for(if Some(function) == first {
                    module.instruction_count()
                } else {
                    left
                });
            }
            worker.lower_body(function)
        })?;
        for other in others {
            self.builder.code.absorb(other.builder.finish(), fork, threads);
            for warning in other.state.warnings.into_list() {
                self.state.warnings.add(warning);
            }
        }
        Ok(())
    }

    fn lower_body(&mut self, function: FunctionId) -> Result<()> {
        let mut callees = std::mem::take(&mut self.callees);
        let mut lowerer = FunctionLowerer::new(self.globals(Some(function)));
        lowerer.lower_body(function, &mut callees).map_err(|error| lowerer.globals().locate(error))?;
        self.callees = callees;
        Ok(())
    }
}

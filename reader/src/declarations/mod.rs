//! All that precedes the bodies: types, constants, variables, the declarations of functions, and kernels.

mod constants;
mod functions;
mod globals;
mod kernel_arguments;
mod kernels;
mod metadata;
mod predicates;
mod structors;
use spivot_common::Result;

use crate::function::FunctionReader;
use crate::module::{ModuleReader, declare_alias_lists, list_global_annotations};
use crate::{builtins, instructions};

impl<'a> ModuleReader<'_, 'a> {
    pub fn declare_all(&mut self) -> Result<()> {
        self.set_target()?;
        self.check_specializations()?;
        self.answer_predicates()?;
        self.import_sets()?;
        let kernels = self.plan_functions()?;
        self.translate_globals()?;
        self.declare_functions()?;
        self.translate_kernels(&kernels)?;
        declare_alias_lists(self);
        Ok(())
    }

    /// Runs after all bodies.
    pub fn finish(&mut self) -> Result<()> {
        builtins::declare_unread_variables(self)?;
        self.describe_module()?;
        std::mem::take(&mut self.state.global_decorations).attach(self.builder);
        list_global_annotations(self)
    }

    /// Gives a reader for instructions outside any function.
    fn outside(&mut self) -> FunctionReader<'_, 'a> {
        instructions::reader(self.reborrow(), 0..0)
    }
}

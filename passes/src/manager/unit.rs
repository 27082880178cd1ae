//! A module on its way through the passes.

use std::cell::OnceCell;
use std::sync::Arc;

use spivot_common::{Error, Result, Warning};
use spivot_llvm::builder::Builder;
use spivot_llvm::ir::{Function, Module, display};
use spivot_llvm::metadata::Link;

use super::Survey;

/// It knows whether its survey still holds, because every change goes through one of its methods.
pub struct Unit {
    module: Module,
    survey: OnceCell<Arc<Survey>>,
    is_changed: bool,
    /// The most threads to use; 0 stands for all cores.
    pub threads: usize,
    pub warnings: Vec<Warning>,
    /// Refusals for features that the environment lacks. They wait until all such features are known.
    pub missing: Vec<Error>,
}

impl Unit {
    pub fn new(module: Module, threads: usize) -> Self {
        Self { module, survey: OnceCell::new(), is_changed: false, threads, warnings: Vec::new(), missing: Vec::new() }
    }

    pub fn into_module(self) -> Module {
        self.module
    }

    pub fn module(&self) -> &Module {
        &self.module
    }

    pub fn survey(&self) -> Arc<Survey> {
        self.survey.get_or_init(|| Arc::new(Survey::of(&self.module, self.threads))).clone()
    }

    /// Allows any change.
    pub fn module_mut(&mut self) -> &mut Module {
        self.survey.take();
        self.adjust()
    }

    /// Allows the changes that a survey does not see: those of names, linkage, variables, hints and plain constants.
    pub fn adjust(&mut self) -> &mut Module {
        self.is_changed = true;
        &mut self.module
    }

    /// Lends the module to a builder.
    pub fn edit<T>(&mut self, change: impl FnOnce(&Builder) -> Result<T>) -> Result<T> {
        let builder = Builder::for_module(std::mem::take(self.module_mut()));
        let outcome = change(&builder)?;
        self.module = builder.finish();
        Ok(outcome)
    }

    /// Works like [`Self::edit`] for a change that only respells integer arithmetic. The survey then still holds,
    /// though it may list a comparison that is gone.
    pub fn respell(&mut self, change: impl FnOnce(&Builder) -> Result<()>) -> Result<()> {
        let survey = std::mem::take(&mut self.survey);
        self.edit(change)?;
        self.survey = survey;
        Ok(())
    }

    pub(super) fn take_changed(&mut self) -> bool {
        std::mem::take(&mut self.is_changed)
    }
}

/// Places an error in a function, at the `location` of one of its instructions. A location of 0 gives no line.
pub fn locate(error: Error, module: &Module, function: &Function, location: u32) -> Error {
    let (graph, error) = (&module.metadata, error.in_function(display(&function.name)));
    match function.body.locations.get((location as usize).wrapping_sub(1)) {
        Some(place) if place.line != 0 => {
            let file = &graph[graph[place.scope][Link::File]];
            error.in_file(display(graph.text(file[Link::Name]))).at_line(place.line, place.column)
        }
        _ => error,
    }
}

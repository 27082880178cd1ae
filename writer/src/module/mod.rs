//! What holds for the whole module: types, the declarations of functions and variables, kernels and decorations.
//!
//! Metadata, attributes and annotations become decorations and execution modes by the tables of
//! [`spivot_common::conventions`], and the grammar tells each one's operands and what it needs. A hint that the target
//! cannot take is dropped. Anything that bears on results is an error that names the flag.

mod annotations;
mod arguments;
mod contraction;
mod decorations;
mod fast_math;
mod functions;
mod kernels;
mod modes;
mod signatures;
mod source;
mod symbols;
mod target_types;
mod types;
mod variables;

use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashMap};
use spivot_common::consumer::Extension;
use spivot_common::{Error, Result, Warning};
use spivot_llvm::handle::Table;
use spivot_llvm::ir;
use spivot_llvm::ir::{ConstantId, TypeId};

pub use self::annotations::is_about_memory;
pub use self::arguments::Argument;
pub use self::fast_math::FastMath;
pub use self::functions::without_nul;
pub use self::types::{Field, Representation, padded};
use crate::Options;
use crate::builder::Builder;
use crate::code::Id;
use spivot_common::registry::builtin_of;
use spivot_passes::Survey;
use spivot_passes::for_spirv::DefaultSpace;

/// What lowering remembers from function to function, beside the code itself.
#[derive(Clone)]
pub struct ModuleState {
    representations: Table<TypeId, Option<Representation>>,
    pub constants: Table<ConstantId, Option<Id>>,
    /// Aggregates in the layout of memory.
    pub initializers: FxHashMap<ConstantId, Id>,
    pub warnings: Warnings,
    /// Whether the IR has builtin variables as globals, and not only as functions.
    pub has_builtin_globals: bool,
    has_sampled_images: bool,
    pub fast_math: FastMath,
    default_space: DefaultSpace,
}

impl ModuleState {
    pub fn new(module: &ir::Module, default_space: DefaultSpace, fast_math: FastMath) -> Self {
        Self {
            representations: Table::filled(None, module.types.all().len()),
            constants: Table::filled(None, module.constants.len()),
            initializers: FxHashMap::default(),
            warnings: Warnings::default(),
            has_builtin_globals: module.variables.handles().any(|variable| builtin_of(module, variable).is_some()),
            has_sampled_images: module.types.all().items().iter().any(target_types::is_sampled_image),
            fast_math,
            default_space,
        }
    }
}

/// Each message once, with the first place where it holds.
#[derive(Clone, Default)]
pub struct Warnings(IndexMap<String, Warning, FxBuildHasher>);

impl Warnings {
    pub fn add(&mut self, warning: Warning) {
        self.0.entry(warning.message().to_owned()).or_insert(warning);
    }

    pub fn into_list(self) -> Vec<Warning> {
        self.0.into_values().collect()
    }
}

pub struct ModuleLowerer<'m, 'a> {
    pub module: &'a ir::Module,
    pub options: &'a Options,
    pub builder: &'m mut Builder<'a>,
    pub state: &'m mut ModuleState,
    /// The function in which errors and warnings are located.
    pub within: Option<&'a ir::Function>,
}

impl ModuleLowerer<'_, '_> {
    pub fn allows(&self, extension: Extension) -> bool {
        self.builder.allows(extension)
    }

    pub fn warn(&mut self, warning: Error) {
        self.state.warnings.add(self.locate(warning).into_warning());
    }

    pub fn locate(&self, error: Error) -> Error {
        match self.within {
            Some(function) => self.builder.code.place.locate(error, self.module, function),
            None => error,
        }
    }

    /// Runs when every body is lowered.
    pub fn finish(&mut self, survey: &Survey) -> Result<()> {
        self.lower_exported_aliases()?;
        self.lower_kernels(survey)?;
        self.decorate_symbols()?;
        self.lower_global_annotations()?;
        self.lower_execution_modes()?;
        self.merge_modes_into_defaults();
        self.merge_decorations();
        Ok(())
    }
}

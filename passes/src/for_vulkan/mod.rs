//! Turns a whole program into what a Vulkan shader can say, and works out what the writer needs to know of it.
//!
//! The passes take IR that the reader has made of an OpenCL module. So all that `for_spirv` legalises is gone already,
//! and each builtin has one spelling. They leave plain arithmetic, loads, stores, calls and [`Primitive`]s.

mod builtins;
mod by_value;
mod copies;
mod data;
mod early;
mod floats;
mod frames;
mod intrinsics;
mod libclc;
mod pointers;
mod primitive;
mod refusals;
mod relocations;
mod settings;
mod structure;
mod values;

use std::sync::Arc;

use spivot_common::{Result, Warning};
use spivot_llvm::handle::Table;
use spivot_llvm::ir::{FunctionId, Module};

pub use self::builtins::{PRINT_BUFFER_BYTES, print_formats};
pub use self::data::{Buffer, Data};
pub use self::early::before_opencl;
pub use self::frames::Frames;
pub use self::pointers::{Pointers, Spaces};
pub use self::primitive::{Primitive, Tag, glsl};
pub use self::settings::{Libclc, Settings};
pub use self::structure::{Step, Structure};
use crate::manager::{self, Pass, Selection, Survey, Unit};

const PASSES: &[Pass<Settings>] = &[
    Pass { name: "vulkan-limits", run: refusals::run },
    Pass { name: "vulkan-builtins", run: builtins::run },
    Pass { name: "vulkan-libclc", run: libclc::run },
    Pass { name: "vulkan-by-value", run: by_value::run },
    Pass { name: "vulkan-values", run: values::run },
    Pass { name: "vulkan-relocations", run: relocations::run },
    Pass { name: "vulkan-copies", run: copies::run },
    Pass { name: "vulkan-floats", run: floats::run },
    Pass { name: "vulkan-intrinsics", run: intrinsics::run },
];

pub fn pass_names() -> impl Iterator<Item = &'static str> {
    PASSES.iter().map(|pass| pass.name)
}

pub fn prepare(
    module: Module,
    settings: &Settings,
    selection: Selection,
    warnings: &mut Vec<Warning>,
) -> Result<Module> {
    let mut unit = Unit::new(module, settings.threads);
    manager::run(&mut unit, PASSES, settings, selection)?;
    warnings.append(&mut unit.warnings);
    Ok(unit.into_module())
}

/// A module that has been through all the passes, with the place of everything in memory.
pub struct Program {
    pub module: Module,
    pub survey: Arc<Survey>,
    pub primitives: Table<FunctionId, Option<Primitive>>,
    pub pointers: Pointers,
    pub frames: Frames,
    pub data: Data,
}

impl Program {
    pub fn of(module: Module, threads: usize) -> Result<Self> {
        let survey = Arc::new(Survey::of(&module, threads));
        let primitives = module.functions.items().iter().map(Primitive::of).collect();
        let pointers = Pointers::of(&module);
        let (frames, data) = (Frames::of(&module, &survey.calls, &pointers)?, Data::of(&module)?);
        Ok(Self { module, survey, primitives, pointers, frames, data })
    }
}

//! Turns the IR for SPIR into IR for a GPU, for other address spaces, or for some of its kernels.
//!
//! `select` drops what is not wanted. `builtins` and `kernels` add code, still in SPIR's address spaces, and `relocate`
//! then moves all of it to those that `spaces` gives.

mod builtins;
mod float_bits;
mod initializers;
mod kernels;
mod refusals;
mod relocate;
mod select;
mod settings;
mod spaces;
mod structors;
mod table;

use spivot_common::Result;
use spivot_llvm::ir::Module;

pub use self::settings::Settings;
pub use self::table::Gpu;
use crate::manager::{self, Pass, Selection, Unit};

const PASSES: &[Pass<Settings>] = &[
    Pass { name: "select", run: select::run },
    Pass { name: "gpu-limits", run: refusals::run },
    Pass { name: "gpu-builtins", run: builtins::run },
    Pass { name: "gpu-float-bits", run: float_bits::run },
    Pass { name: "gpu-constructors", run: structors::run },
    Pass { name: "gpu-kernels", run: kernels::run },
    Pass { name: "gpu-initializers", run: initializers::run },
    Pass { name: "relocate", run: relocate::run },
];

pub fn pass_names() -> impl Iterator<Item = &'static str> {
    PASSES.iter().map(|pass| pass.name)
}

pub fn retarget(module: Module, settings: &Settings, selection: Selection, threads: usize) -> Result<Module> {
    let mut unit = Unit::new(module, threads);
    manager::run(&mut unit, PASSES, settings, selection)?;
    Ok(unit.into_module())
}

//! Rewrites the pointers that SPIR-V has and LLVM IR lacks. The reader leaves a stand-in for each, and runs these
//! passes only if it has left any.

mod builtin_copies;
mod escapes;
mod narrow_lanes;

use spivot_common::Result;
use spivot_llvm::ir::Module;

pub use self::builtin_copies::BUILTIN_COPY;
pub use self::narrow_lanes::has_addressable_lanes;
use crate::manager::{self, Pass, Selection, Unit};

const PASSES: &[Pass<()>] =
    &[Pass { name: "builtin-copies", run: builtin_copies::run }, Pass { name: "narrow-lanes", run: narrow_lanes::run }];

pub fn pass_names() -> impl Iterator<Item = &'static str> {
    PASSES.iter().map(|pass| pass.name)
}

pub fn repair(module: Module, selection: Selection, threads: usize) -> Result<Module> {
    let mut unit = Unit::new(module, threads);
    manager::run(&mut unit, PASSES, &(), selection)?;
    Ok(unit.into_module())
}

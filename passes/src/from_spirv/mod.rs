//! Rewrites what SPIR-V has and LLVM IR lacks: some pointers, and default fast-math flags. The reader leaves a stand-in
//! for each, and runs these passes only if it has left any.

mod builtin_copies;
mod escapes;
mod narrow_lanes;

use spivot_common::Result;
use spivot_llvm::ir::Module;

pub use self::builtin_copies::BUILTIN_COPY;
pub use self::narrow_lanes::has_addressable_lanes;
use crate::manager::{self, Pass, Selection, Unit};
use crate::simplify::apply_default_flags;

const PASSES: &[Pass<()>] = &[
    Pass { name: "builtin-copies", run: builtin_copies::run },
    Pass { name: "narrow-lanes", run: narrow_lanes::run },
    Pass { name: "default-flags", run: apply_default_flags },
];

pub fn pass_names() -> impl Iterator<Item = &'static str> {
    PASSES.iter().map(|pass| pass.name)
}

pub fn repair(module: Module, selection: Selection, threads: usize) -> Result<Module> {
    let mut unit = Unit::new(module, threads);
    manager::run(&mut unit, PASSES, &(), selection)?;
    Ok(unit.into_module())
}

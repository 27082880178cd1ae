//! Rewrites, from IR to IR, what SPIR-V has no word for into what it has.

mod handles;
mod target;

use spivot_common::{Result, Warning};
use spivot_llvm::ir::Module;

use crate::Options;

pub fn prepare(module: &mut Module, _options: &Options, _warnings: &mut Vec<Warning>) -> Result<()> {
    module.types.pointer_bits = target::pointer_bits(module)?;
    target::check_expressible(module)?;
    handles::recover(module)
}

//! Debug information and other non-semantic instructions.

use std::marker::PhantomData;

use spivot_common::Result;
use spivot_common::llvm::Value;
use spivot_common::spirv::binary::Instruction;

use crate::layout::FunctionSpan;
use crate::reader::Reader;

#[derive(Default)]
pub struct State<'a>(PhantomData<&'a ()>);

/// Runs when all globals and functions are declared, before any body. `layout.extended` has the module's instructions.
pub fn begin(_reader: &mut Reader<'_>) -> Result<()> {
    Ok(())
}

/// Runs when the function has its parameters and empty blocks.
pub fn enter_function<'a>(_reader: &mut Reader<'a>, _span: &FunctionSpan<'a>, _function: Value<'a>) -> Result<()> {
    Ok(())
}

/// Blocks come after their dominators, which is not always the module's order.
pub fn enter_block(_reader: &mut Reader<'_>) {}

/// `OpLine`, `OpNoLine`, or an instruction of a debug or non-semantic set, in a block.
pub fn instruction<'a>(_reader: &mut Reader<'a>, _inst: &Instruction<'a>) -> Result<()> {
    Ok(())
}

/// Runs while `Reader::value_so_far` still knows the function's values, which are all there now.
pub fn leave_function(_reader: &mut Reader<'_>) -> Result<()> {
    Ok(())
}

pub fn finish(_reader: &mut Reader<'_>) -> Result<()> {
    Ok(())
}

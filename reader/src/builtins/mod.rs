//! Instructions and builtin variables that become calls.

use std::marker::PhantomData;

use spivot_common::spirv::binary::Instruction;
use spivot_common::{Error, Result};

use crate::reader::Reader;

#[derive(Default)]
pub struct State<'a>(PhantomData<&'a ()>);

/// Whether a module-level variable is a builtin that gets no LLVM global. Its id is then lazy: if a function needs
/// its address, [`instruction`] is called with the variable's own instruction, at the end of the entry block.
pub fn claims_variable<'a>(_reader: &mut Reader<'a>, _variable: &Instruction<'a>) -> Result<bool> {
    Ok(false)
}

/// Has the first look at every instruction in a function, and says whether it has translated it.
#[inline]
pub fn intercept<'a>(_reader: &mut Reader<'a>, _inst: &Instruction<'a>) -> Result<bool> {
    Ok(false)
}

/// Translates what LLVM has no instruction for, and defines its result: OpenCL.std, rounded, saturated and 8-bit float
/// conversions, operations on cooperative matrices, `OpConstantSampler`, and any other opcode of the grammar.
pub fn instruction<'a>(_reader: &mut Reader<'a>, _inst: &Instruction<'a>) -> Result<()> {
    Err(Error::unsupported("this instruction has no translation"))
}

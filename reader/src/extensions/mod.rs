//! Decorations, execution modes and operands that LLVM keeps as metadata.

use std::marker::PhantomData;

use spivot_common::Result;
use spivot_common::llvm::{Metadata, Value};
use spivot_common::spirv::binary::{Id, Instruction};
use spivot_common::spirv::{LoopControl, Op};

use crate::reader::Reader;

#[derive(Default)]
pub struct State<'a>(PhantomData<&'a ()>);

/// Is offered each instruction in a function before it becomes a builtin call, and says whether it has translated it.
pub fn instruction<'a>(_reader: &mut Reader<'a>, _inst: &Instruction<'a>) -> Result<bool> {
    Ok(false)
}

/// Runs for every global variable and function, and for each decorated result in a function, just after it is made.
///
/// The core has dealt with linkage, `Constant`, `SpecId`, `CPacked`, wrap and fast-math flags, and the alignment of
/// variables.
pub fn decorate<'a>(_reader: &mut Reader<'a>, _id: Id, _value: Value<'a>) -> Result<()> {
    Ok(())
}

/// Runs for every function, and again for a kernel with the parameters of a wrapper that was dropped.
///
/// The core has dealt with `FuncParamAttr` (but for `RuntimeAligned`), `Restrict`, `Alignment`, `MaxByteOffset`, and
/// for kernels `Volatile`.
pub fn decorate_parameters<'a>(_reader: &mut Reader<'a>, _parameters: &[Id], _function: Value<'a>) -> Result<()> {
    Ok(())
}

/// An execution mode other than those of work-group and sub-group size and `VecTypeHint`.
pub fn execution_mode<'a>(reader: &mut Reader<'a>, kernel: Value<'a>, inst: &Instruction<'a>) -> Result<()> {
    let b = reader.builder;
    let ([_, mode], words) = inst.split()?;
    let mut operands = vec![b.md_constant(kernel)?, b.md_i32(mode)];
    for &word in words {
        operands.push(b.md_i32(if inst.op == Op::ExecutionModeId { reader.word(word)? } else { word }));
    }
    b.add_named_metadata("spirv.ExecutionMode", &[b.md_node(&operands)]);
    Ok(())
}

/// A load, store or copy that names at least one list of alias scopes.
pub fn memory_access<'a>(
    _reader: &mut Reader<'a>,
    _access: Value<'a>,
    _alias_scopes: Option<Id>,
    _no_alias: Option<Id>,
) -> Result<()> {
    Ok(())
}

/// Adds the properties for the loop controls that the core specification lacks, given with their parameters.
pub fn loop_properties<'a>(
    _reader: &mut Reader<'a>,
    _controls: LoopControl,
    _parameters: &[u32],
    _properties: &mut Vec<Metadata<'a>>,
) -> Result<()> {
    Ok(())
}

/// Runs after all functions.
pub fn finish(_reader: &mut Reader<'_>) -> Result<()> {
    Ok(())
}

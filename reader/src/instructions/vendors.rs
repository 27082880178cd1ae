//! Instructions of extensions that LLVM has annotations or metadata for.

use spivot_common::Result;
use spivot_common::conventions::vendors::FPGA_REGISTER;
use spivot_common::spirv::binary::Instruction;

use crate::function::FunctionReader;
use crate::module::{TypeKind, text_variable};

/// A register on a value of any other type is a builtin call.
pub fn fpga_register<'a>(reader: &mut FunctionReader<'_, 'a>, inst: &Instruction<'a>) -> Result<bool> {
    let (intrinsic, count) = match reader.module.ty(inst.ty)?.kind {
        TypeKind::Int { .. } => ("llvm.annotation", 4),
        TypeKind::Pointer { .. } => ("llvm.ptr.annotation", 5),
        _ => return Ok(false),
    };
    let (b, value, text) =
        (reader.builder, reader.value(inst.operand(0)?)?, text_variable(&mut reader.module, FPGA_REGISTER.into())?);
    let null = b.const_null(b.type_of(text))?;
    let call = reader.module.call_intrinsic(
        intrinsic,
        b.type_of(value),
        &[value, text, null, b.const_i32(0), null][..count],
    )?;
    reader.define(inst, call).map(|()| true)
}

//! The numbers of the operations that instructions and constant expressions share.

use super::super::codes::POINTER_TO_ADDRESS;
use crate::ir::{Cast, Flags, FloatOp, FloatPredicate, IntOp, IntPredicate, Opcode, TypeId, TypeKind, Types};
use crate::loading::operations::plain_cast;
use crate::{Error, Result};

#[inline]
pub fn binary_opcode(types: &Types, code: u64, ty: TypeId) -> Result<Opcode> {
    let opcode = match types.scalar_kind(ty) {
        TypeKind::Float(_) => FloatOp::from_code(code).map(Opcode::Float),
        _ => IntOp::from_code(code).map(Opcode::Int),
    };
    opcode.ok_or_else(|| Error::unknown("an operation", code))
}

/// `ptrtoaddr` is `ptrtoint` wherever a pointer is only an address, so a flag tells the two apart.
#[inline]
pub fn cast_opcode(types: &Types, code: u64, from: TypeId, to: TypeId) -> Result<(Opcode, Flags)> {
    match Cast::from_code(code) {
        Some(cast) => Ok((Opcode::Cast(plain_cast(types, cast, from, to)), Flags::empty())),
        None if code == POINTER_TO_ADDRESS => Ok((Opcode::Cast(Cast::PtrToInt), Flags::ADDRESS_ONLY)),
        None => Err(Error::unknown("a cast", code)),
    }
}

pub fn compare_opcode(code: u64) -> Result<Opcode> {
    let opcode = IntPredicate::from_code(code).map(Opcode::IntCompare);
    opcode
        .or(FloatPredicate::from_code(code).map(Opcode::FloatCompare))
        .ok_or_else(|| Error::unknown("a comparison", code))
}

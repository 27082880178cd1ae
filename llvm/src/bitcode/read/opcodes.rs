//! The numbers of the operations that instructions and constant expressions share.

use crate::ir::{Cast, FloatOp, FloatPredicate, IntOp, IntPredicate, Opcode, TypeId, TypeKind, Types};
use crate::{Error, Result};

/// `ptrtoaddr`, which is `ptrtoint` wherever a pointer is only an address.
const POINTER_TO_ADDRESS: u64 = 13;

#[inline]
pub fn binary_opcode(types: &Types, code: u64, ty: TypeId) -> Result<Opcode> {
    let opcode = match types.scalar_kind(ty) {
        TypeKind::Float(_) => FloatOp::from_code(code).map(Opcode::Float),
        _ => IntOp::from_code(code).map(Opcode::Int),
    };
    opcode.ok_or_else(|| Error::unknown("an operation", code))
}

/// LLVM 23 casts the bits of a byte type, which is an integer here, to and from a pointer.
#[inline]
pub fn cast_opcode(types: &Types, code: u64, from: TypeId, to: TypeId) -> Result<Opcode> {
    let cast = if code == POINTER_TO_ADDRESS { Some(Cast::PtrToInt) } else { Cast::from_code(code) };
    let cast = cast.ok_or_else(|| Error::unknown("a cast", code))?;
    Ok(Opcode::Cast(match (cast, types.scalar_kind(from), types.scalar_kind(to)) {
        (Cast::BitCast, TypeKind::Pointer(_), TypeKind::Int(_)) => Cast::PtrToInt,
        (Cast::BitCast, TypeKind::Int(_), TypeKind::Pointer(_)) => Cast::IntToPtr,
        (_, TypeKind::Target(_), _) | (_, _, TypeKind::Target(_)) if from != to => {
            let handle = if matches!(types.kind(from), TypeKind::Target(_)) { from } else { to };
            let message =
                format!("a `{}` is used as a pointer or a number, which SPIR-V cannot express", types.spell(handle));
            return Err(Error::unsupported(message));
        }
        _ => cast,
    }))
}

pub fn compare_opcode(code: u64) -> Result<Opcode> {
    let opcode = IntPredicate::from_code(code).map(Opcode::IntCompare);
    opcode
        .or(FloatPredicate::from_code(code).map(Opcode::FloatCompare))
        .ok_or_else(|| Error::unknown("a comparison", code))
}

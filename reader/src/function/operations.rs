//! The instructions that SPIR-V and LLVM both have.

use spivot_common::spirv::Op;
use spivot_llvm::ir::{FloatOp, FloatPredicate, IntOp, IntPredicate, Opcode};

/// The instruction of LLVM that does the same with two operands.
#[inline]
pub fn binary_op(op: Op) -> Option<Opcode> {
    Some(match op {
        Op::IAdd => IntOp::Add.into(),
        Op::ISub => IntOp::Sub.into(),
        Op::IMul => IntOp::Mul.into(),
        Op::UDiv => IntOp::UDiv.into(),
        Op::SDiv => IntOp::SDiv.into(),
        Op::UMod => IntOp::URem.into(),
        Op::SRem => IntOp::SRem.into(),
        Op::ShiftLeftLogical => IntOp::Shl.into(),
        Op::ShiftRightLogical => IntOp::LShr.into(),
        Op::ShiftRightArithmetic => IntOp::AShr.into(),
        Op::BitwiseAnd | Op::LogicalAnd => IntOp::And.into(),
        Op::BitwiseOr | Op::LogicalOr => IntOp::Or.into(),
        Op::BitwiseXor => IntOp::Xor.into(),
        Op::FAdd => FloatOp::Add.into(),
        Op::FSub => FloatOp::Sub.into(),
        Op::FMul => FloatOp::Mul.into(),
        Op::FDiv => FloatOp::Div.into(),
        Op::FRem => FloatOp::Rem.into(),
        Op::IEqual | Op::LogicalEqual | Op::PtrEqual => IntPredicate::Eq.into(),
        Op::INotEqual | Op::LogicalNotEqual | Op::PtrNotEqual => IntPredicate::Ne.into(),
        Op::UGreaterThan => IntPredicate::Ugt.into(),
        Op::UGreaterThanEqual => IntPredicate::Uge.into(),
        Op::ULessThan => IntPredicate::Ult.into(),
        Op::ULessThanEqual => IntPredicate::Ule.into(),
        Op::SGreaterThan => IntPredicate::Sgt.into(),
        Op::SGreaterThanEqual => IntPredicate::Sge.into(),
        Op::SLessThan => IntPredicate::Slt.into(),
        Op::SLessThanEqual => IntPredicate::Sle.into(),
        Op::FOrdEqual => FloatPredicate::Oeq.into(),
        Op::FOrdNotEqual => FloatPredicate::One.into(),
        Op::FOrdGreaterThan => FloatPredicate::Ogt.into(),
        Op::FOrdGreaterThanEqual => FloatPredicate::Oge.into(),
        Op::FOrdLessThan => FloatPredicate::Olt.into(),
        Op::FOrdLessThanEqual => FloatPredicate::Ole.into(),
        Op::FUnordEqual => FloatPredicate::Ueq.into(),
        Op::FUnordNotEqual => FloatPredicate::Une.into(),
        Op::FUnordGreaterThan => FloatPredicate::Ugt.into(),
        Op::FUnordGreaterThanEqual => FloatPredicate::Uge.into(),
        Op::FUnordLessThan => FloatPredicate::Ult.into(),
        Op::FUnordLessThanEqual => FloatPredicate::Ule.into(),
        Op::Ordered => FloatPredicate::Ord.into(),
        Op::Unordered => FloatPredicate::Uno.into(),
        _ => return None,
    })
}

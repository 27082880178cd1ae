//! Arithmetic, logic and comparisons.

use spivot_common::Result;
use spivot_common::spirv::Op;
use spivot_common::spirv::binary::Instruction;
use spivot_llvm::ir::{Cast, FloatOp, FloatPredicate, IntOp, IntPredicate, Opcode, Value};

use crate::reader::Reader;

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

impl<'a> Reader<'a> {
    #[inline]
    pub(super) fn binary(&mut self, inst: &Instruction<'a>, op: Opcode) -> Result<()> {
        let b = self.builder;
        let [left, mut right] = self.operands(inst)?;
        if matches!(op, Opcode::Int(IntOp::Shl | IntOp::LShr | IntOp::AShr)) {
            right = self.resize(right, b.type_of(left), Cast::ZExt)?;
        }
        self.define(inst, b.binary(op, left, right)?)
    }

    pub(super) fn negate(&mut self, inst: &Instruction<'a>) -> Result<Value> {
        let b = self.builder;
        let [operand] = self.operands(inst)?;
        let ty = b.type_of(operand);
        Ok(match inst.op {
            Op::SNegate => b.binary(IntOp::Sub, b.const_null(ty)?, operand)?,
            _ => b.binary(IntOp::Xor, operand, b.const_all_ones(ty)?)?,
        })
    }

    /// The remainder that has the sign of the divisor.
    pub(super) fn signed_modulo(&mut self, inst: &Instruction<'a>) -> Result<Value> {
        let [dividend, divisor] = self.operands(inst)?;
        let remainder = self.builder.binary(IntOp::SRem, dividend, divisor)?;
        self.give_sign_of(divisor, remainder, [IntPredicate::Ne.into(), IntPredicate::Slt.into(), IntOp::Add.into()])
    }

    pub(super) fn float_modulo(&mut self, inst: &Instruction<'a>) -> Result<Value> {
        let [dividend, divisor] = self.operands(inst)?;
        let remainder = self.builder.binary(FloatOp::Rem, dividend, divisor)?;
        self.give_sign_of(
            divisor,
            remainder,
            [FloatPredicate::One.into(), FloatPredicate::Olt.into(), FloatOp::Add.into()],
        )
    }

    /// Adds the divisor to a remainder that is not zero and has the other sign.
    fn give_sign_of(&self, divisor: Value, remainder: Value, [unequal, less, add]: [Opcode; 3]) -> Result<Value> {
        let b = self.builder;
        let zero = b.const_null(b.type_of(remainder))?;
        let signs_differ =
            b.binary(IntPredicate::Ne, b.binary(less, remainder, zero)?, b.binary(less, divisor, zero)?)?;
        let is_off = b.binary(IntOp::And, signs_differ, b.binary(unequal, remainder, zero)?)?;
        Ok(b.select(is_off, b.binary(add, remainder, divisor)?, remainder)?)
    }

    pub(super) fn vector_times_scalar(&mut self, inst: &Instruction<'a>) -> Result<Value> {
        let [vector, scalar] = self.operands(inst)?;
        Ok(self.builder.binary(FloatOp::Mul, vector, self.splat(scalar, self.ty(inst.ty)?)?)?)
    }

    pub(super) fn bit_count(&mut self, inst: &Instruction<'a>) -> Result<Value> {
        let [operand] = self.operands(inst)?;
        let count = self.call_intrinsic("llvm.ctpop", self.builder.type_of(operand), &[operand])?;
        self.resize(count, self.llvm_type(inst.ty)?, Cast::ZExt)
    }
}

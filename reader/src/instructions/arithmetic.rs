//! Arithmetic, logic and comparisons.

use spivot_common::Result;
use spivot_common::llvm::Value;
use spivot_common::llvm::build::{BinaryOp as B, CastOp, Predicate as P};
use spivot_common::spirv::Op;
use spivot_common::spirv::binary::Instruction;

use crate::reader::Reader;

#[inline]
pub fn binary_op(op: Op) -> Option<B> {
    Some(match op {
        Op::IAdd => B::Add,
        Op::ISub => B::Sub,
        Op::IMul => B::Mul,
        Op::UDiv => B::UDiv,
        Op::SDiv => B::SDiv,
        Op::UMod => B::URem,
        Op::SRem => B::SRem,
        Op::ShiftLeftLogical => B::Shl,
        Op::ShiftRightLogical => B::LShr,
        Op::ShiftRightArithmetic => B::AShr,
        Op::BitwiseAnd | Op::LogicalAnd => B::And,
        Op::BitwiseOr | Op::LogicalOr => B::Or,
        Op::BitwiseXor => B::Xor,
        Op::FAdd => B::FAdd,
        Op::FSub => B::FSub,
        Op::FMul => B::FMul,
        Op::FDiv => B::FDiv,
        Op::FRem => B::FRem,
        _ => return None,
    })
}

#[inline]
pub fn predicate(op: Op) -> Option<P> {
    Some(match op {
        Op::IEqual | Op::LogicalEqual | Op::PtrEqual => P::Eq,
        Op::INotEqual | Op::LogicalNotEqual | Op::PtrNotEqual => P::Ne,
        Op::UGreaterThan => P::UnsignedGt,
        Op::UGreaterThanEqual => P::UnsignedGe,
        Op::ULessThan => P::UnsignedLt,
        Op::ULessThanEqual => P::UnsignedLe,
        Op::SGreaterThan => P::SignedGt,
        Op::SGreaterThanEqual => P::SignedGe,
        Op::SLessThan => P::SignedLt,
        Op::SLessThanEqual => P::SignedLe,
        Op::FOrdEqual => P::OrderedEq,
        Op::FOrdNotEqual => P::OrderedNe,
        Op::FOrdGreaterThan => P::OrderedGt,
        Op::FOrdGreaterThanEqual => P::OrderedGe,
        Op::FOrdLessThan => P::OrderedLt,
        Op::FOrdLessThanEqual => P::OrderedLe,
        Op::FUnordEqual => P::UnorderedEq,
        Op::FUnordNotEqual => P::UnorderedNe,
        Op::FUnordGreaterThan => P::UnorderedGt,
        Op::FUnordGreaterThanEqual => P::UnorderedGe,
        Op::FUnordLessThan => P::UnorderedLt,
        Op::FUnordLessThanEqual => P::UnorderedLe,
        Op::Ordered => P::Ordered,
        Op::Unordered => P::Unordered,
        _ => return None,
    })
}

impl<'a> Reader<'a> {
    #[inline]
    pub(super) fn binary(&mut self, inst: &Instruction<'a>, op: B) -> Result<()> {
        let b = self.builder;
        let [left, mut right] = self.operands(inst)?;
        if matches!(op, B::Shl | B::LShr | B::AShr) {
            right = self.resize(right, b.type_of(left), CastOp::ZExt)?;
        }
        self.define(inst, b.binary(op, left, right)?)
    }

    pub(super) fn negate(&mut self, inst: &Instruction<'a>) -> Result<Value<'a>> {
        let b = self.builder;
        let [operand] = self.operands(inst)?;
        let ty = b.type_of(operand);
        Ok(match inst.op {
            Op::SNegate => b.binary(B::Sub, b.const_null(ty)?, operand)?,
            _ => b.binary(B::Xor, operand, b.const_all_ones(ty)?)?,
        })
    }

    /// The remainder that has the sign of the divisor.
    pub(super) fn signed_modulo(&mut self, inst: &Instruction<'a>) -> Result<Value<'a>> {
        let [dividend, divisor] = self.operands(inst)?;
        let remainder = self.builder.binary(B::SRem, dividend, divisor)?;
        self.give_sign_of(divisor, remainder, (P::Ne, P::SignedLt, B::Add))
    }

    pub(super) fn float_modulo(&mut self, inst: &Instruction<'a>) -> Result<Value<'a>> {
        let [dividend, divisor] = self.operands(inst)?;
        let remainder = self.builder.binary(B::FRem, dividend, divisor)?;
        self.give_sign_of(divisor, remainder, (P::OrderedNe, P::OrderedLt, B::FAdd))
    }

    /// Adds the divisor to a remainder that is not zero and has the other sign.
    fn give_sign_of(
        &self,
        divisor: Value<'a>,
        remainder: Value<'a>,
        (unequal, less, add): (P, P, B),
    ) -> Result<Value<'a>> {
        let b = self.builder;
        let zero = b.const_null(b.type_of(remainder))?;
        let signs_differ = b.compare(P::Ne, b.compare(less, remainder, zero)?, b.compare(less, divisor, zero)?)?;
        let is_off = b.binary(B::And, signs_differ, b.compare(unequal, remainder, zero)?)?;
        Ok(b.select(is_off, b.binary(add, remainder, divisor)?, remainder)?)
    }

    pub(super) fn vector_times_scalar(&mut self, inst: &Instruction<'a>) -> Result<Value<'a>> {
        let [vector, scalar] = self.operands(inst)?;
        Ok(self.builder.binary(B::FMul, vector, self.splat(scalar, self.ty(inst.ty)?)?)?)
    }

    pub(super) fn bit_count(&mut self, inst: &Instruction<'a>) -> Result<Value<'a>> {
        let [operand] = self.operands(inst)?;
        let count = self.call_intrinsic("llvm.ctpop", self.builder.type_of(operand), &[operand])?;
        self.resize(count, self.llvm_type(inst.ty)?, CastOp::ZExt)
    }
}

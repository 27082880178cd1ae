//! Arithmetic, logic and comparisons.

use spivot_common::Result;
use spivot_common::spirv::Op;
use spivot_common::spirv::binary::Instruction;
use spivot_llvm::ir::{Cast, FloatOp, FloatPredicate, IntOp, IntPredicate, Opcode, Value};

use crate::function::FunctionReader;

impl<'a> FunctionReader<'_, 'a> {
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
        Ok(self.builder.binary(FloatOp::Mul, vector, self.splat(scalar, self.module.ty(inst.ty)?)?)?)
    }

    pub(super) fn bit_count(&mut self, inst: &Instruction<'a>) -> Result<Value> {
        let [operand] = self.operands(inst)?;
        let ty = self.builder.type_of(operand);
        let count = self.module.call_intrinsic("llvm.ctpop", ty, &[operand])?;
        self.resize(count, self.module.llvm_type(inst.ty)?, Cast::ZExt)
    }
}

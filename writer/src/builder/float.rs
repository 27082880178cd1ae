//! Floating-point operations. Those on bfloat are done in single precision, unless an extension has them.

use spivot_common::Result;
use spivot_common::consumer::{Extension, needs_extension};
use spivot_common::spirv::{Capability, ClOp, FPEncoding, Op};
use spivot_llvm::ir::{Float, FloatOp, FloatPredicate, IntOp, IntPredicate};

use super::{Builder, Int};
use crate::code::{Id, Ids, Need, Operand, Ty, Type, pseudo};

/// An LLVM float, or a vector of them that stays a vector.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Real {
    pub float: Float,
    pub lanes: u32,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Rounding {
    NearestEven,
    NearestAway,
    TowardZero,
    Upward,
    Downward,
}

/// LLVM's numbers for the predicates index this, from `oeq` to `une`.
const COMPARISONS: [Op; 14] = [
    Op::FOrdEqual,
    Op::FOrdGreaterThan,
    Op::FOrdGreaterThanEqual,
    Op::FOrdLessThan,
    Op::FOrdLessThanEqual,
    Op::FOrdNotEqual,
    Op::Ordered,
    Op::Unordered,
    Op::FUnordEqual,
    Op::FUnordGreaterThan,
    Op::FUnordGreaterThanEqual,
    Op::FUnordLessThan,
    Op::FUnordLessThanEqual,
    Op::FUnordNotEqual,
];

impl Real {
    pub fn as_int(self) -> Int {
        Int { bits: self.float.bits(), lanes: self.lanes }
    }

    /// The type that arithmetic on it uses.
    pub fn computed(self) -> Self {
        if self.float == Float::BFloat { Self { float: Float::Single, ..self } } else { self }
    }

    pub fn exponent_bias(self) -> i64 {
        (1 << (self.float.bits() - self.float.fraction_bits() - 2)) - 1
    }
}

impl Builder<'_> {
    pub fn real_type(&mut self, real: Real) -> Ty {
        let scalar = self.float_type(real.float);
        self.code.types.vector(scalar, real.lanes)
    }

    /// 2 to a power within the type's normal range, or its negative.
    pub fn power_of_two(&mut self, real: Real, exponent: i64, negative: bool) -> Id {
        let ty = self.real_type(real);
        let magnitude = ((exponent + real.exponent_bias()) as u64) << real.float.fraction_bits();
        self.code.constant(ty, magnitude | u64::from(negative) << (real.float.bits() - 1))
    }

    pub fn float_bits(&mut self, real: Real, value: Id) -> Id {
        let ty = self.int_type(real.as_int());
        self.bitcast(value, ty)
    }

    pub fn float_from_bits(&mut self, real: Real, bits: Id) -> Id {
        let ty = self.real_type(real);
        self.bitcast(bits, ty)
    }

    /// Runs `compute` on operands of a type that OpenCL can compute in, which it is given too.
    pub fn float_math(&mut self, real: Real, operands: &[Id], compute: impl FnOnce(&mut Self, &[Id], Ty) -> Id) -> Id {
        let operands: Ids = operands.iter().map(|&operand| self.computable(real, operand)).collect();
        let ty = self.real_type(real.computed());
        let result = compute(self, &operands, ty);
        self.round_computed(real, result)
    }

    /// Whether an operation on this type is one instruction. Declares what that needs.
    fn computes_in(&mut self, real: Real) -> bool {
        if real.float != Float::BFloat {
            return true;
        }
        let has_arithmetic =
            self.target.asks_for(Extension::SPV_INTEL_bfloat16_arithmetic) && self.allows(Extension::SPV_KHR_bfloat16);
        if has_arithmetic {
            self.code.need(Need::Capability(Capability::BFloat16ArithmeticINTEL));
        }
        has_arithmetic
    }

    /// Tells whether a scalar or vector is of `bfloat`, and not held in integers.
    pub fn is_bfloat(&self, ty: Ty) -> bool {
        self.code.types[self.code.types.scalar(ty)] == Type::Float(16, Some(FPEncoding::BFloat16KHR))
    }

    /// These are the operations that an extension lets round in a chosen way.
    pub fn is_division_or_root(&self, id: Id) -> bool {
        let is_root = self.code[id].op == pseudo::OPENCL && self.code.operands(id)[0] == Operand::Literal(ClOp::sqrt.0);
        (is_root || self.code[id].op == Op::FDiv)
            && matches!(self.code.types.scalar(self.ty(id)), Ty::F16 | Ty::F32 | Ty::F64)
    }

    pub fn need_rounded_division(&mut self) -> Result<()> {
        let extension = Extension::SPV_INTEL_rounded_divide_sqrt;
        if !self.allows(extension) {
            return Err(needs_extension("a division or square root with a rounding mode", extension));
        }
        self.code.need(Need::Capability(Capability::RoundedDivideSqrtINTEL));
        Ok(())
    }

    pub fn opencl_math(&mut self, op: ClOp, real: Real, operands: &[Id]) -> Id {
        if self.computes_in(real) {
            let ty = self.real_type(real);
            return self.opencl(op, ty, operands);
        }
        self.float_math(real, operands, |this, operands, ty| this.opencl(op, ty, operands))
    }

    #[inline]
    pub fn float_op(&mut self, op: FloatOp, real: Real, left: Id, right: Id) -> Id {
        let opcode = match op {
            FloatOp::Add => Op::FAdd,
            FloatOp::Sub => Op::FSub,
            FloatOp::Mul => Op::FMul,
            FloatOp::Div => Op::FDiv,
            // Some drivers lack OpFRem, which also leaves a zero divisor undefined.
            FloatOp::Rem => return self.opencl_math(ClOp::fmod, real, &[left, right]),
        };
        if self.computes_in(real) {
            return self.binary(opcode, left, right);
        }
        self.float_math(real, &[left, right], |this, operands, ty| this.op(opcode, ty, operands))
    }

    pub fn float_negate(&mut self, real: Real, value: Id) -> Id {
        if self.computes_in(real) {
            return self.op(Op::FNegate, self.code.ty(value), &[value]);
        }
        let bits = self.float_bits(real, value);
        let flipped = self.int_op_with(IntOp::Xor, real.as_int(), bits, 0x8000);
        self.float_from_bits(real, flipped)
    }

    /// The same for a value that SPIR-V holds as a float.
    pub fn negate(&mut self, value: Id) -> Id {
        let ty = self.code.ty(value);
        if self.is_bfloat(ty) {
            return self.float_negate(Real { float: Float::BFloat, lanes: self.code.types.lanes(ty) }, value);
        }
        self.op(Op::FNegate, ty, &[value])
    }

    pub fn float_compare(&mut self, predicate: FloatPredicate, real: Real, left: Id, right: Id) -> Id {
        match COMPARISONS.get((predicate as usize).wrapping_sub(1)) {
            Some(&opcode) if self.computes_in(real) => self.test(opcode, &[left, right]),
            Some(&opcode) => {
                let operands = [left, right].map(|operand| self.computable(real, operand));
                self.test(opcode, &operands)
            }
            None => self.int_constant(Int { bits: 1, lanes: real.lanes }, i64::from(predicate == FloatPredicate::True)),
        }
    }

    /// The same number, as `real.computed()`.
    pub fn computable(&mut self, real: Real, value: Id) -> Id {
        if real.float != Float::BFloat {
            return value;
        }
        let single = real.computed();
        if self.allows(Extension::SPV_KHR_bfloat16) {
            let ty = self.real_type(single);
            return self.op(Op::FConvert, ty, &[value]);
        }
        let widened = self.int_resize(real.as_int(), 32, false, value);
        let raised = self.int_op_with(IntOp::Shl, single.as_int(), widened, 16);
        self.float_from_bits(single, raised)
    }

    /// Reverses [`Self::computable`], rounding to the nearest even.
    pub fn round_computed(&mut self, real: Real, value: Id) -> Id {
        if real.float != Float::BFloat {
            return value;
        }
        if self.allows(Extension::SPV_KHR_bfloat16) {
            let ty = self.real_type(real);
            return self.op(Op::FConvert, ty, &[value]);
        }
        self.round_to_bfloat(real, value, Rounding::NearestEven)
    }

    /// Rounds a single in integer arithmetic.
    pub fn round_to_bfloat(&mut self, real: Real, value: Id, rounding: Rounding) -> Id {
        let word = real.computed().as_int();
        let bits = self.float_bits(real.computed(), value);
        let upper = self.int_op_with(IntOp::LShr, word, bits, 16);
        let bias = match rounding {
            Rounding::NearestEven => {
                let is_odd = self.int_op_with(IntOp::And, word, upper, 1);
                self.int_op_with(IntOp::Add, word, is_odd, 0x7FFF)
            }
            Rounding::NearestAway => self.int_constant(word, 0x8000),
            Rounding::TowardZero => self.int_constant(word, 0),
            Rounding::Upward | Rounding::Downward => {
                let test = if rounding == Rounding::Upward { IntPredicate::Sge } else { IntPredicate::Slt };
                let grows = self.int_compare_with(test, word, bits, 0);
                let [all, none] = [0xFFFF, 0].map(|bias| self.int_constant(word, bias));
                self.select(grows, all, none)
            }
        };
        let biased = self.int_op(IntOp::Add, word, bits, bias);
        let rounded = self.int_op_with(IntOp::LShr, word, biased, 16);
        let quiet_nan = self.int_op_with(IntOp::Or, word, upper, 0x40);
        let is_nan = self.test(Op::Unordered, &[value, value]);
        let result = self.select(is_nan, quiet_nan, rounded);
        let bits = self.int_resize(word, 16, false, result);
        self.float_from_bits(real, bits)
    }

    pub fn float_resize(&mut self, from: Real, to: Float, value: Id) -> Id {
        let to = Real { float: to, ..from };
        let value = self.float_to_computed(from, to, value);
        self.round_computed(to, value)
    }

    /// Converts to `to.computed()`, in such a way that rounding the result to `to` is right in every mode.
    pub fn float_to_computed(&mut self, from: Real, to: Real, value: Id) -> Id {
        let mut value = self.computable(from, value);
        let ty = self.real_type(to.computed());
        if self.code.ty(value) != ty {
            let converted = self.op(Op::FConvert, ty, &[value]);
            let rounds_twice = (from.float, to.float) == (Float::Double, Float::BFloat);
            value = if rounds_twice { self.round_to_odd(to.computed(), value, converted) } else { converted };
        }
        value
    }

    /// Picks the odd one of the two singles around an inexact double, which a second rounding cannot mistake for a tie.
    fn round_to_odd(&mut self, single: Real, exact: Id, nearest: Id) -> Id {
        let (double, word) = (self.code.ty(exact), single.as_int());
        let back = self.op(Op::FConvert, double, &[nearest]);
        let magnitudes = [back, exact].map(|value| self.opencl(ClOp::fabs, double, &[value]));
        let overshoots = self.test(Op::FOrdGreaterThan, &magnitudes);
        let is_inexact = self.test(Op::FOrdNotEqual, &magnitudes);
        let [step, sticky] = [overshoots, is_inexact].map(|flag| self.int_resize(word.with_bits(1), 32, false, flag));
        let bits = self.float_bits(single, nearest);
        let truncated = self.int_op(IntOp::Sub, word, bits, step);
        let odd = self.int_op(IntOp::Or, word, truncated, sticky);
        self.float_from_bits(single, odd)
    }

    /// `minimum` and `maximum` if NaN wins, else `minimumnum` and `maximumnum`. All put -0 below +0.
    pub fn float_extreme(&mut self, is_maximum: bool, nan_wins: bool, real: Real, left: Id, right: Id) -> Id {
        let computed = real.computed();
        self.float_math(real, &[left, right], |this, operands, ty| {
            let plain = this.opencl(if is_maximum { ClOp::fmax } else { ClOp::fmin }, ty, operands);
            let [left, right] = [0, 1].map(|index| this.float_bits(computed, operands[index]));
            let of_tie = this.int_op(if is_maximum { IntOp::And } else { IntOp::Or }, computed.as_int(), left, right);
            let of_tie = this.float_from_bits(computed, of_tie);
            let ties = this.test(Op::FOrdEqual, operands);
            let ordered = this.select(ties, of_tie, plain);
            if !nan_wins {
                return ordered;
            }
            let has_nan = this.test(Op::Unordered, operands);
            let nan = this.op(Op::FAdd, ty, operands);
            this.select(has_nan, nan, ordered)
        })
    }

    /// `llvm.is.fpclass`, from the bits alone.
    pub fn is_in_class(&mut self, real: Real, value: Id, classes: u64) -> Id {
        let int = real.as_int();
        let smallest_normal = 1i64 << real.float.fraction_bits();
        let sign = (1u64 << (int.bits - 1)) as i64;
        let infinity = sign.wrapping_sub(smallest_normal);
        let quiet = infinity + smallest_normal / 2;
        // The bit of the negative class, that of the positive one, and the range of magnitudes.
        let ranges = [
            (5, 6, 0, 1),
            (4, 7, 1, smallest_normal),
            (3, 8, smallest_normal, infinity),
            (2, 9, infinity, infinity + 1),
            (0, 0, infinity + 1, quiet),
            (1, 1, quiet, sign),
        ];
        let bits = self.float_bits(real, value);
        let magnitude = self.int_op_with(IntOp::And, int, bits, !sign);
        self.code.glue(magnitude);
        let mut result = None;
        for (negative, positive, start, end) in ranges {
            let (tested, first) = match (classes >> negative & 1 != 0, classes >> positive & 1 != 0) {
                (false, false) => continue,
                (true, true) => (magnitude, start),
                (true, false) => (bits, start | sign),
                (false, true) => (bits, start),
            };
            let distance = self.int_op_with(IntOp::Sub, int, tested, first);
            let is_within = self.int_compare_with(IntPredicate::Ult, int, distance, end.wrapping_sub(start));
            result = Some(result.map_or(is_within, |earlier| self.or(earlier, is_within)));
        }
        result.unwrap_or_else(|| self.int_constant(int.with_bits(1), 0))
    }

    pub fn float_type(&mut self, float: Float) -> Ty {
        match float {
            Float::Half => Ty::F16,
            Float::Single => Ty::F32,
            Float::Double => Ty::F64,
            Float::BFloat if self.allows(Extension::SPV_KHR_bfloat16) => {
                self.code.types.intern(Type::Float(16, Some(FPEncoding::BFloat16KHR)))
            }
            Float::BFloat => Ty::U16,
            Float::Quad | Float::X86Extended | Float::DoubleDouble => {
                unreachable!("no value of this type has been lowered")
            }
        }
    }

    pub fn with_sign_bit(&mut self, real: Real, value: Id, sign: Option<Id>) -> Id {
        let (int, bits) = (real.as_int(), self.float_bits(real, value));
        let mut result = self.int_op_with(IntOp::And, int, bits, 0x7FFF);
        if let Some(sign) = sign {
            let sign = self.float_bits(real, sign);
            let sign = self.int_op_with(IntOp::And, int, sign, 0x8000);
            result = self.int_op(IntOp::Or, int, result, sign);
        }
        self.float_from_bits(real, result)
    }

    /// A double holds the product exactly, and the sum closely enough for all but ties with a tiny addend.
    pub fn bfloat_fma(&mut self, real: Real, operands: &[Id]) -> Id {
        if self.computes_in(real) {
            return self.opencl_math(ClOp::fma, real, operands);
        }
        let double = Real { float: Float::Double, ..real };
        let operands: Ids = operands.iter().map(|&operand| self.float_resize(real, Float::Double, operand)).collect();
        let result = self.opencl_math(ClOp::fma, double, &operands);
        self.float_resize(double, Float::BFloat, result)
    }
}

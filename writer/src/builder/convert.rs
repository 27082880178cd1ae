//! Conversions between integers, floats and pointers.

use spivot_common::spirv::{ClOp, Decoration, Op};
use spivot_llvm::ir::{Float, IntOp, IntPredicate};

use super::integer::Holding;
use super::{Builder, Int, Real};
use crate::code::Id;

impl Builder<'_> {
    pub fn pointer_to_int(&mut self, bits: u32, pointer: Id) -> Id {
        let direct = Int::scalar(if Int::scalar(bits).is_standard() { bits } else { self.pointer_bits });
        let ty = self.int_type(direct);
        let address = self.op(Op::ConvertPtrToU, ty, &[pointer]);
        self.int_resize(direct, bits, false, address)
    }

    /// The integer that SPIR-V's own conversions use in place of this one, if there is any.
    fn convertible(&self, int: Int) -> Option<Int> {
        match self.holding(int) {
            Holding::Exact => Some(int),
            Holding::Bool | Holding::Narrow(_) => Some(int.with_bits(int.container().bits.max(32))),
            Holding::Limbs => None,
        }
    }

    pub fn float_to_int(&mut self, from: Real, bits: u32, signed: bool, value: Id) -> Id {
        let to = Int { bits, lanes: from.lanes };
        let (value, from) = (self.computable(from, value), from.computed());
        let Some(direct) = self.convertible(to) else { return self.float_to_wide(from, to, signed, value) };
        let ty = self.int_type(direct);
        let converted = self.op(if signed { Op::ConvertFToS } else { Op::ConvertFToU }, ty, &[value]);
        self.int_resize(direct, bits, false, converted)
    }

    /// Converts a float to an integer of several limbs, by shifting its significand by its exponent.
    fn float_to_wide(&mut self, from: Real, to: Int, signed: bool, value: Id) -> Id {
        let (word, fraction_bits) = (from.as_int(), i64::from(from.float.fraction_bits()));
        let ty = self.code.ty(value);
        let magnitude = self.opencl(ClOp::fabs, ty, &[value]);
        let bits = self.float_bits(from, magnitude);
        let fraction = self.int_op_with(IntOp::And, word, bits, (1 << fraction_bits) - 1);
        let significand = self.int_op_with(IntOp::Or, word, fraction, 1 << fraction_bits);
        let significand = self.int_resize(word, to.bits, false, significand);
        let exponent = self.int_op_with(IntOp::LShr, word, bits, fraction_bits);
        let shift = self.int_op_with(IntOp::Sub, word, exponent, from.exponent_bias() + fraction_bits);
        let is_large = self.int_compare_with(IntPredicate::Sgt, word, shift, 0);
        let shift = self.int_resize(word, to.bits, false, shift);
        let large = self.int_op(IntOp::Shl, to, significand, shift);

        let zero = self.code.null(ty);
        let convertible = self.select(is_large, zero, magnitude);
        let small = self.float_to_int(from, 64, false, convertible);
        let small = self.int_resize(Int::scalar(64), to.bits, false, small);
        let result = self.choose(is_large, large, small);
        if !signed {
            return result;
        }
        let is_negative = self.test(Op::FOrdLessThan, &[value, zero]);
        self.int_negate_if(to, is_negative, result)
    }

    pub fn int_to_float(&mut self, from: Int, to: Float, signed: bool, value: Id) -> Id {
        let to = Real { float: to, lanes: from.lanes };
        let converted = self.int_to_computed(from, to, signed, value);
        self.round_computed(to, converted)
    }

    /// Converts to `to.computed()`, in such a way that rounding the result to `to` is right in every mode.
    pub fn int_to_computed(&mut self, from: Int, to: Real, signed: bool, value: Id) -> Id {
        let exact_in_single = Float::Single.fraction_bits() + 1;
        match self.convertible(from) {
            _ if to.float == Float::BFloat && from.bits > exact_in_single => {
                self.leading_bits_to_float(from, exact_in_single, to.computed(), signed, value)
            }
            None => self.leading_bits_to_float(from, 64, to.computed(), signed, value),
            Some(direct) => {
                let value = self.int_resize(from, direct.bits, signed, value);
                let ty = self.real_type(to.computed());
                self.op(if signed { Op::ConvertSToF } else { Op::ConvertUToF }, ty, &[value])
            }
        }
    }

    /// Converts the leading `kept` bits, whose last tells whether any later bit is set, and scales the result.
    fn leading_bits_to_float(&mut self, from: Int, kept: u32, to: Real, signed: bool, value: Id) -> Id {
        let sign_and_magnitude = signed.then(|| self.sign_and_magnitude(from, value));
        let magnitude = sign_and_magnitude.map_or(value, |(_, magnitude)| magnitude);
        let (zeros, spare) =
            (self.count_leading_zeros(from, magnitude), self.int_constant(from, (from.bits - kept).into()));
        let excess = self.int_op(IntOp::Sub, from, spare, zeros);
        let (has_excess, zero) = (self.int_compare(IntPredicate::Ult, from, zeros, spare), self.int_constant(from, 0));
        let shift = self.choose(has_excess, excess, zero);
        let leading = self.int_op(IntOp::LShr, from, magnitude, shift);
        let restored = self.int_op(IntOp::Shl, from, leading, shift);
        let is_inexact = self.int_compare(IntPredicate::Ne, from, restored, magnitude);

        let word = from.with_bits(kept.next_power_of_two());
        let leading = self.int_resize(from, word.bits, false, leading);
        let sticky = self.int_resize(from.with_bits(1), word.bits, false, is_inexact);
        let leading = self.int_op(IntOp::Or, word, leading, sticky);
        let ty = self.real_type(to);
        let unscaled = self.op(Op::ConvertUToF, ty, &[leading]);
        let exponent = self.int_resize(from, 32, false, shift);
        let result = self.opencl(ClOp::ldexp, ty, &[unscaled, exponent]);
        let Some((is_negative, _)) = sign_and_magnitude else { return result };
        let negated = self.float_negate(to, result);
        self.select(is_negative, negated, result)
    }

    /// Converts to the nearest integer that the type can hold, towards zero. NaN gives 0.
    pub fn float_to_int_saturating(&mut self, from: Real, bits: u32, signed: bool, value: Id) -> Id {
        let to = Int { bits, lanes: from.lanes };
        let (value, from) = (self.computable(from, value), from.computed());
        if bits <= 64 {
            let container = to.container();
            let ty = self.int_type(container);
            // The decoration promises 0 too, which some drivers do not give.
            let (is_nan, zero) = (self.test(Op::IsNan, &[value]), self.code.null(self.code.ty(value)));
            let value = self.select(is_nan, zero, value);
            let converted = self.op(if signed { Op::ConvertFToS } else { Op::ConvertFToU }, ty, &[value]);
            self.code.decorate(converted, Decoration::SaturatedConversion, &[]);
            let fitting = if container == to { converted } else { self.clamp_to(to, signed, container, converted) };
            return self.int_resize(container, bits, false, fitting);
        }
        let ty = self.code.ty(value);
        let exponent = i64::from(bits - u32::from(signed));
        // Where the type cannot reach the bound, only infinity passes it; its bits continue the powers of two.
        let bound = exponent.min(from.exponent_bias() + 1);
        let upper = self.power_of_two(from, bound, false);
        let zero = self.code.null(ty);
        let lower = if signed { self.power_of_two(from, bound, true) } else { zero };
        let is_high = self.test(Op::FOrdGreaterThanEqual, &[value, upper]);
        let is_low = self.test(Op::FOrdLessThanEqual, &[value, lower]);
        let is_outside = self.test(Op::FUnordLessThanEqual, &[value, lower]);
        let is_outside = self.or(is_outside, is_high);
        let safe = self.select(is_outside, zero, value);
        let converted = self.float_to_int(from, bits, signed, safe);
        let (smallest, largest) = self.int_range(to, signed);
        let raised = self.choose(is_low, smallest, converted);
        self.choose(is_high, largest, raised)
    }
}

//! Integer functions at any width: OpenCL's own where it has the width, else plain operations.

use spivot_common::Result;
use spivot_common::spirv::ClOp;
use spivot_llvm::ir::IntOp;
use spivot_llvm::ir::IntOp::*;
use spivot_llvm::ir::IntPredicate::*;

use super::{Builder, Int};
use crate::code::Id;

impl Builder<'_> {
    pub fn int_extreme(&mut self, op: ClOp, int: Int, left: Id, right: Id) -> Id {
        if int.is_standard() {
            return self.opencl(op, self.code.ty(left), &[left, right]);
        }
        let predicate = match op {
            ClOp::s_max => Sgt,
            ClOp::s_min => Slt,
            ClOp::u_max => Ugt,
            _ => Ult,
        };
        let left_wins = self.int_compare(predicate, int, left, right);
        self.choose(left_wins, left, right)
    }

    pub fn funnel_shift(&mut self, left: bool, int: Int, high: Id, low: Id, amount: Id) -> Id {
        let bits = i64::from(int.bits);
        let known = self.code.known_bits(amount).map(|amount| (amount % bits as u64) as i64);
        if bits == 1 || known == Some(0) {
            return if left { high } else { low };
        }
        if high == low && int.is_standard() {
            let amount = match known {
                _ if left => amount,
                Some(known) => self.int_constant(int, bits - known),
                None => self.int_negate(int, amount),
            };
            return self.opencl(ClOp::rotate, self.code.ty(high), &[high, amount]);
        }
        let (upper, lower) = if let Some(known) = known {
            let raised = if left { known } else { bits - known };
            (self.int_op_with(Shl, int, high, raised), self.int_op_with(LShr, int, low, bits - raised))
        } else {
            let (reduce, modulus) = if int.bits.is_power_of_two() { (And, bits - 1) } else { (URem, bits) };
            let amount = self.int_op_with(reduce, int, amount, modulus);
            let last = self.int_constant(int, bits - 1);
            let rest = self.int_op(Sub, int, last, amount);
            // The other half moves in two steps, since a shift by the whole width is undefined.
            let (own, other) = if left { ((Shl, high), (LShr, low)) } else { ((LShr, low), (Shl, high)) };
            let stepped = self.int_op_with(other.0, int, other.1, 1);
            (self.int_op(own.0, int, own.1, amount), self.int_op(other.0, int, stepped, rest))
        };
        self.int_op(Or, int, upper, lower)
    }

    pub fn carryless_multiply(&mut self, int: Int, left: Id, right: Id) -> Id {
        if int.bits == 1 {
            return self.int_op(And, int, left, right);
        }
        let (zero, steps, counter) = (self.int_constant(int, 0), self.code.u32(int.bits), Int::scalar(32));
        self.repeat([zero, left, right, steps], |this, [product, left, right, steps]| {
            let is_set = this.int_resize(int, 1, false, right);
            let term = this.choose(is_set, left, zero);
            let next = [
                this.int_op(Xor, int, product, term),
                this.int_op_with(Shl, int, left, 1),
                this.int_op_with(LShr, int, right, 1),
                this.int_op_with(Sub, counter, steps, 1),
            ];
            (next, this.int_compare_with(Ne, counter, next[3], 0))
        })[0]
    }

    /// Pairs each set bit of the mask with the next of the low bits, and copies the value's bit from one to the other.
    pub fn move_bits(&mut self, deposits: bool, int: Int, value: Id, mask: Id) -> Id {
        if int.bits == 1 {
            return self.int_op(And, int, value, mask);
        }
        let [zero, one] = [0, 1].map(|number| self.int_constant(int, number));
        let (steps, counter) = (self.code.u32(int.bits), Int::scalar(32));
        self.repeat([zero, mask, one, steps], |this, [result, mask, low_bit, steps]| {
            let negated = this.int_negate(int, mask);
            let mask_bit = this.int_op(And, int, mask, negated);
            let (from, to) = if deposits { (low_bit, mask_bit) } else { (mask_bit, low_bit) };
            let taken = this.int_op(And, int, value, from);
            let is_set = this.int_compare_with(Ne, int, taken, 0);
            let moved = this.choose(is_set, to, zero);
            let next = [
                this.int_op(Or, int, result, moved),
                this.int_op(Xor, int, mask, mask_bit),
                this.int_op_with(Shl, int, low_bit, 1),
                this.int_op_with(Sub, counter, steps, 1),
            ];
            (next, this.int_compare_with(Ne, counter, next[3], 0))
        })[0]
    }

    /// The wrapped result, and whether it differs from the exact one.
    pub fn with_overflow(&mut self, op: IntOp, signed: bool, int: Int, left: Id, right: Id) -> Result<[Id; 2]> {
        if op == Mul && !int.is_standard() {
            let (wide, exact) = self.fixed_point(Mul, signed, int, [left, right], 0)?;
            let wrapped = self.int_resize(wide, int.bits, false, exact);
            let restored = self.int_resize(int, wide.bits, signed, wrapped);
            return Ok([wrapped, self.int_compare(Ne, wide, restored, exact)]);
        }
        let wrapped = self.int_op(op, int, left, right);
        let overflows = match (op, signed) {
            (Add, false) => self.int_compare(Ult, int, wrapped, left),
            (Sub, false) => self.int_compare(Ult, int, left, right),
            (Add | Sub, true) => {
                let moved = self.int_compare(if op == Add { Slt } else { Sgt }, int, wrapped, left);
                let should_move = self.int_compare_with(Slt, int, right, 0);
                self.int_op(Xor, int.with_bits(1), moved, should_move)
            }
            (Shl, _) => {
                let restored = self.int_op(if signed { AShr } else { LShr }, int, wrapped, right);
                self.int_compare(Ne, int, restored, left)
            }
            _ => {
                let multiply_high = if signed { ClOp::s_mul_hi } else { ClOp::u_mul_hi };
                let high = self.opencl(multiply_high, self.code.ty(left), &[left, right]);
                let expected = if signed {
                    self.int_op_with(AShr, int, wrapped, i64::from(int.bits - 1))
                } else {
                    self.int_constant(int, 0)
                };
                self.int_compare(Ne, int, high, expected)
            }
        };
        Ok([wrapped, overflows])
    }

    pub fn saturating(&mut self, op: IntOp, signed: bool, int: Int, left: Id, right: Id) -> Result<Id> {
        let own = match (op, signed) {
            (Add, true) => Some(ClOp::s_add_sat),
            (Add, false) => Some(ClOp::u_add_sat),
            (Sub, true) => Some(ClOp::s_sub_sat),
            (Sub, false) => Some(ClOp::u_sub_sat),
            _ => None,
        };
        if let Some(own) = own.filter(|_| int.is_standard()) {
            return Ok(self.opencl(own, self.code.ty(left), &[left, right]));
        }
        let [wrapped, overflows] = self.with_overflow(op, signed, int, left, right)?;
        let (smallest, largest) = self.int_range(int, signed);
        let bound = match (op, signed) {
            (Sub, false) => smallest,
            (_, false) => largest,
            (_, true) => {
                let is_negative = self.int_compare_with(Slt, int, left, 0);
                self.choose(is_negative, smallest, largest)
            }
        };
        Ok(self.choose(overflows, bound, wrapped))
    }

    /// The product or quotient of scalars with `scale` fraction bits, rounded down, in a type that holds it.
    pub fn fixed_point(
        &mut self,
        op: IntOp,
        signed: bool,
        int: Int,
        operands: [Id; 2],
        scale: i64,
    ) -> Result<(Int, Id)> {
        let wide = self.working_int(2 * int.bits + u32::from(op == SDiv))?;
        let [left, right] = operands.map(|operand| self.int_resize(int, wide.bits, signed, operand));
        if op == Mul {
            let product = self.int_op(Mul, wide, left, right);
            return Ok((wide, self.int_op_with(if signed { AShr } else { LShr }, wide, product, scale)));
        }
        let dividend = self.int_op_with(Shl, wide, left, scale);
        let quotient = self.int_op(op, wide, dividend, right);
        if !signed {
            return Ok((wide, quotient));
        }
        let restored = self.int_op(Mul, wide, quotient, right);
        let is_inexact = self.int_compare(Ne, wide, restored, dividend);
        let signs = self.int_op(Xor, wide, left, right);
        let is_negative = self.int_compare_with(Slt, wide, signs, 0);
        let was_rounded_up = self.and(is_inexact, is_negative);
        let correction = self.int_resize(Int::scalar(1), wide.bits, false, was_rounded_up);
        Ok((wide, self.int_op(Sub, wide, quotient, correction)))
    }

    /// Limits a wide value to the range of a narrower type.
    pub fn clamp_to(&mut self, narrow: Int, signed: bool, wide: Int, value: Id) -> Id {
        let magnitude_bits = narrow.bits - u32::from(signed);
        let largest = self.int_ones(wide, 0, magnitude_bits);
        if !signed {
            return self.int_extreme(ClOp::u_min, wide, value, largest);
        }
        let smallest = self.int_ones(wide, magnitude_bits, wide.bits);
        let raised = self.int_extreme(ClOp::s_max, wide, value, smallest);
        self.int_extreme(ClOp::s_min, wide, raised, largest)
    }
}

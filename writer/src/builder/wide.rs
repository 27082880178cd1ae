//! Integers of more than 64 bits, limb by limb.

use spivot_common::spirv::{ClOp, Op};
use spivot_llvm::ir::{IntOp, IntPredicate};

use super::Builder;
use super::integer::{Holding, Int, LIMB_BITS};
use crate::code::{Id, Ids, Ty};

pub const LIMB: Int = Int::scalar(LIMB_BITS);

impl Builder<'_> {
    /// A scalar of any width as 64-bit limbs, the last of them extended.
    pub fn limbs(&mut self, int: Int, signed: bool, value: Id) -> Ids {
        if self.holding(int) == Holding::Limbs {
            let mut limbs = self.members(value);
            if let Some(last) = limbs.last_mut().filter(|_| signed) {
                *last = self.spread_sign(bits_in_last_limb(int), *last);
            }
            return limbs;
        }
        let shift = if signed { IntOp::AShr } else { IntOp::LShr };
        let limb = |offset| {
            let lowered = self.int_op_with(shift, int, value, offset);
            self.int_resize(int, LIMB_BITS, signed, lowered)
        };
        (0..i64::from(int.bits)).step_by(LIMB_BITS as usize).map(limb).collect()
    }

    /// The low bits of the limbs, of which there must be enough.
    pub fn join_limbs(&mut self, int: Int, limbs: &[Id]) -> Id {
        let mut limbs = Ids::from_slice(&limbs[..int.limb_count()]);
        if self.holding(int) == Holding::Limbs {
            let last = limbs.len() - 1;
            limbs[last] = self.keep_low(bits_in_last_limb(int), limbs[last]);
            let ty = self.int_type(int);
            return self.compose(ty, &limbs);
        }
        let mut whole = self.int_resize(LIMB, int.bits, false, limbs[0]);
        for (index, &limb) in (1..).zip(&limbs[1..]) {
            let part = self.int_resize(LIMB, int.bits, false, limb);
            let placed = self.int_op_with(IntOp::Shl, int, part, index * i64::from(LIMB_BITS));
            whole = self.int_op(IntOp::Or, int, whole, placed);
        }
        whole
    }

    pub fn wide_resize(&mut self, from: Int, to: Int, signed: bool, value: Id) -> Id {
        let signed = signed && to.bits > from.bits;
        let mut limbs = self.limbs(from, signed, value);
        if to.limb_count() > limbs.len() {
            let fill = self.fill_above(&limbs, signed);
            limbs.resize(to.limb_count(), fill);
        }
        self.join_limbs(to, &limbs)
    }

    fn fill_above(&mut self, limbs: &[Id], signed: bool) -> Id {
        if signed { self.int_op_with(IntOp::AShr, LIMB, limbs[limbs.len() - 1], 63) } else { self.code.null(Ty::U64) }
    }

    pub fn wide_op(&mut self, op: IntOp, int: Int, left: Id, right: Id) -> Id {
        use IntOp::*;
        if matches!(op, UDiv | SDiv | URem | SRem) {
            return self.wide_divide(op, int, left, right);
        }
        let (left, right) = (self.limbs(int, op == AShr, left), self.limbs(int, false, right));
        let limbs = match op {
            Add | Sub => self.add_limbs(op, &left, &right),
            Mul => self.multiply_limbs(&left, &right),
            Shl | LShr | AShr => self.shift_limbs(op, left, right[0]),
            _ => left.iter().zip(&right).map(|(&left, &right)| self.int_op(op, LIMB, left, right)).collect(),
        };
        self.join_limbs(int, &limbs)
    }

    /// The sum or the difference, and whether it wrapped.
    fn add_with_carry(&mut self, op: IntOp, left: Id, right: Id) -> (Id, Id) {
        let result = self.int_op(op, LIMB, left, right);
        let order = if op == IntOp::Add { [result, left] } else { [left, right] };
        let wrapped = self.test(Op::ULessThan, &order);
        (result, self.code.glue(wrapped))
    }

    fn add_limbs(&mut self, op: IntOp, left: &[Id], right: &[Id]) -> Ids {
        let mut carry = None;
        let add = |(&left, &right): (&Id, &Id)| {
            let (mut result, mut wrapped) = self.add_with_carry(op, left, right);
            if let Some(carry) = carry {
                let carry = self.int_resize(Int::scalar(1), LIMB_BITS, false, carry);
                let (total, wrapped_again) = self.add_with_carry(op, result, carry);
                let either = self.or(wrapped, wrapped_again);
                (result, wrapped) = (total, self.code.glue(either));
            }
            carry = Some(wrapped);
            result
        };
        left.iter().zip(right).map(add).collect()
    }

    fn multiply_limbs(&mut self, left: &[Id], right: &[Id]) -> Ids {
        let count = left.len();
        let mut product = Ids::from_elem(self.code.null(Ty::U64), count);
        for (offset, &factor) in right.iter().enumerate() {
            if self.code.is_zero(factor) {
                continue;
            }
            let low: Ids = left[..count - offset].iter().map(|&limb| self.binary(Op::IMul, limb, factor)).collect();
            let high_half = |&limb: &Id| self.opencl(ClOp::u_mul_hi, Ty::U64, &[limb, factor]);
            let high: Ids = left[..count - offset - 1].iter().map(high_half).collect();
            for (start, row) in [(offset, low), (offset + 1, high)] {
                let is_first = product[start..].iter().all(|&limb| self.code.is_zero(limb));
                let sum = if is_first { row } else { self.add_limbs(IntOp::Add, &product[start..], &row) };
                product[start..].copy_from_slice(&sum);
            }
        }
        product
    }

    fn shift_limbs(&mut self, op: IntOp, mut limbs: Ids, amount: Id) -> Ids {
        let fill = self.fill_above(&limbs, op == IntOp::AShr);
        // From here on, bits move towards the front.
        let (forward, backward) = if op == IntOp::Shl { (IntOp::Shl, IntOp::LShr) } else { (IntOp::LShr, IntOp::Shl) };
        if op == IntOp::Shl {
            limbs.reverse();
        }
        let count = limbs.len();
        let at = |limbs: &Ids, index: usize| limbs.get(index).copied().unwrap_or(fill);
        if let Some(amount) = self.code.known_bits(amount) {
            let (whole, within) = ((amount / 64).min(count as u64) as usize, (amount % 64) as i64);
            let shifted = |index: usize| {
                let own = self.int_op_with(forward, LIMB, at(&limbs, index + whole), within);
                if within == 0 || self.code.is_zero(at(&limbs, index + whole + 1)) {
                    return own;
                }
                let entering = self.int_op_with(backward, LIMB, at(&limbs, index + whole + 1), 64 - within);
                self.int_op(IntOp::Or, LIMB, own, entering)
            };
            limbs = (0..count).map(shifted).collect();
        } else {
            for step in (0..).map(|power| 1usize << power).take_while(|&step| step < count) {
                let bit = self.int_op_with(IntOp::And, LIMB, amount, 64 * step as i64);
                let moves = self.int_compare_with(IntPredicate::Ne, LIMB, bit, 0);
                limbs = (0..count).map(|index| self.select(moves, at(&limbs, index + step), limbs[index])).collect();
            }
            let within = self.int_op_with(IntOp::And, LIMB, amount, 63);
            let rest = self.int_op_with(IntOp::Xor, LIMB, within, 63);
            let shifted = |index: usize| {
                let own = self.int_op(forward, LIMB, limbs[index], within);
                // In two steps, since a shift by all 64 bits is undefined.
                let entering = self.int_op_with(backward, LIMB, at(&limbs, index + 1), 1);
                let entering = self.int_op(backward, LIMB, entering, rest);
                self.int_op(IntOp::Or, LIMB, own, entering)
            };
            limbs = (0..count).map(shifted).collect();
        }
        if op == IntOp::Shl {
            limbs.reverse();
        }
        limbs
    }

    fn wide_divide(&mut self, op: IntOp, int: Int, left: Id, right: Id) -> Id {
        if matches!(op, IntOp::UDiv | IntOp::URem) {
            let [quotient, remainder] = self.long_division(int, left, right);
            return if op == IntOp::UDiv { quotient } else { remainder };
        }
        let (left_is_negative, left) = self.sign_and_magnitude(int, left);
        let (right_is_negative, right) = self.sign_and_magnitude(int, right);
        let [quotient, remainder] = self.long_division(int, left, right);
        if op == IntOp::SRem {
            return self.int_negate_if(int, left_is_negative, remainder);
        }
        let signs_differ = self.binary(Op::LogicalNotEqual, left_is_negative, right_is_negative);
        self.int_negate_if(int, signs_differ, quotient)
    }

    /// A bit at a time: the dividend leaves at the top as the quotient enters at the bottom.
    fn long_division(&mut self, int: Int, dividend: Id, divisor: Id) -> [Id; 2] {
        let (zero, steps) = (self.int_constant(int, 0), self.code.u32(int.bits));
        let [quotient, remainder, _] = self.repeat([dividend, zero, steps], |this, [quotient, remainder, steps]| {
            let leaving = this.int_op_with(IntOp::LShr, int, quotient, i64::from(int.bits - 1));
            let doubled = this.int_op_with(IntOp::Shl, int, remainder, 1);
            let remainder = this.int_op(IntOp::Or, int, doubled, leaving);
            let fits = this.int_compare(IntPredicate::Uge, int, remainder, divisor);
            let reduced = this.int_op(IntOp::Sub, int, remainder, divisor);
            let remainder = this.choose(fits, reduced, remainder);
            let entering = this.int_resize(Int::scalar(1), int.bits, false, fits);
            let doubled = this.int_op_with(IntOp::Shl, int, quotient, 1);
            let quotient = this.int_op(IntOp::Or, int, doubled, entering);
            let steps = this.int_op_with(IntOp::Sub, Int::scalar(32), steps, 1);
            ([quotient, remainder, steps], this.int_compare_with(IntPredicate::Ne, Int::scalar(32), steps, 0))
        });
        [quotient, remainder]
    }

    pub fn wide_compare(&mut self, predicate: IntPredicate, int: Int, left: Id, right: Id) -> Id {
        use IntPredicate::*;
        let unsigned = match predicate {
            Sgt => Ugt,
            Sge => Uge,
            Slt => Ult,
            Sle => Ule,
            other => other,
        };
        let [left, right] = [left, right].map(|operand| self.limbs(int, unsigned != predicate, operand));
        let mut result = self.int_compare(unsigned, LIMB, left[0], right[0]);
        for index in 1..left.len() {
            let own_predicate = if index == left.len() - 1 { predicate } else { unsigned };
            let own = self.int_compare(own_predicate, LIMB, left[index], right[index]);
            result = match predicate {
                Eq => self.and(result, own),
                Ne => self.or(result, own),
                _ => {
                    let ties = self.int_compare(Eq, LIMB, left[index], right[index]);
                    self.select(ties, result, own)
                }
            };
        }
        result
    }
}

fn bits_in_last_limb(int: Int) -> u32 {
    (int.bits - 1) % LIMB_BITS + 1
}

//! Counting and reordering bits at any width.

use spivot_common::consumer::Extension;
use spivot_common::spirv::{ClOp, Op};
use spivot_common::{Error, Result};
use spivot_llvm::ir::{IntOp, IntPredicate};

use super::integer::LIMB_BITS;
use super::wide::LIMB;
use super::{Builder, Int, MAX_INT_BITS};
use crate::code::{Id, Ids, Ty};

impl Builder<'_> {
    pub fn merge(&mut self, int: Int, earlier: Id, more: Id) -> Id {
        if self.code.is_zero(earlier) { more } else { self.int_op(IntOp::Or, int, earlier, more) }
    }

    /// The bits of a pointer, or of a number or vector of SPIR-V's own.
    pub fn scalar_to_int(&mut self, value: Id, int: Int) -> Id {
        let ty = self.int_type(int);
        match self.code.types.storage(self.code.ty(value)) {
            Some(_) => self.op(Op::ConvertPtrToU, ty, &[value]),
            None => self.bitcast(value, ty),
        }
    }

    pub fn scalar_from_int(&mut self, bits: Id, ty: Ty) -> Id {
        match self.code.types.storage(ty) {
            Some(_) => self.op(Op::ConvertUToPtr, ty, &[bits]),
            None => self.bitcast(bits, ty),
        }
    }

    /// An integer for intermediate results, with at least this many bits.
    pub fn working_int(&self, bits: u32) -> Result<Int> {
        if bits > 2 * MAX_INT_BITS + LIMB_BITS {
            return Err(Error::limit(format!("an operation needs more than the limit of {MAX_INT_BITS} bits")));
        }
        Ok(Int::scalar(if bits <= 32 { 32 } else { bits.next_multiple_of(LIMB_BITS) }))
    }

    /// Runs `compute` on the value zero-extended to a standard width.
    fn in_container(&mut self, int: Int, value: Id, compute: impl FnOnce(&mut Self, Int, Id) -> Id) -> Id {
        let container = int.container();
        let value = self.int_resize(int, container.bits, false, value);
        let result = compute(self, container, value);
        self.int_resize(container, int.bits, false, result)
    }

    pub fn count_ones(&mut self, int: Int, value: Id) -> Id {
        if int.bits <= LIMB_BITS {
            return self
                .in_container(int, value, |this, _, value| this.op(Op::BitCount, this.code.ty(value), &[value]));
        }
        let counts: Ids = self.limbs(int, false, value).into_iter().map(|limb| self.count_ones(LIMB, limb)).collect();
        let total = counts[1..].iter().fold(counts[0], |total, &count| self.int_op(IntOp::Add, LIMB, total, count));
        self.int_resize(LIMB, int.bits, false, total)
    }

    pub fn count_leading_zeros(&mut self, int: Int, value: Id) -> Id {
        if int.bits <= LIMB_BITS {
            return self.in_container(int, value, |this, container, value| {
                let count = this.opencl(ClOp::clz, this.code.ty(value), &[value]);
                this.int_op_with(IntOp::Sub, container, count, (container.bits - int.bits).into())
            });
        }
        let mut limbs = self.limbs(int, false, value);
        limbs.reverse();
        let count = self.count_zero_run(ClOp::clz, &limbs);
        let count = self.int_op_with(IntOp::Sub, LIMB, count, (int.bits.wrapping_neg() % LIMB_BITS).into());
        self.int_resize(LIMB, int.bits, false, count)
    }

    pub fn count_trailing_zeros(&mut self, int: Int, value: Id) -> Id {
        let stop_at = |this: &mut Self, container: Int, value: Id, bits: u32| {
            if bits.is_multiple_of(container.bits) {
                value
            } else {
                this.int_op_with(IntOp::Or, container, value, 1 << (bits % LIMB_BITS))
            }
        };
        if int.bits <= LIMB_BITS {
            return self.in_container(int, value, |this, container, value| {
                let stopped = stop_at(this, container, value, int.bits);
                this.opencl(ClOp::ctz, this.code.ty(value), &[stopped])
            });
        }
        let mut limbs = self.limbs(int, false, value);
        let last = limbs.len() - 1;
        limbs[last] = stop_at(self, LIMB, limbs[last], int.bits);
        let count = self.count_zero_run(ClOp::ctz, &limbs);
        self.int_resize(LIMB, int.bits, false, count)
    }

    /// Counts the zero bits that run from the first limb on into the others. `count` counts them in one limb.
    fn count_zero_run(&mut self, count: ClOp, limbs: &[Id]) -> Id {
        let mut run = None;
        for &limb in limbs.iter().rev() {
            let own = self.opencl(count, Ty::U64, &[limb]);
            run = Some(run.map_or(own, |later| {
                let continued = self.int_op_with(IntOp::Add, LIMB, later, LIMB_BITS.into());
                let is_empty = self.int_compare_with(IntPredicate::Eq, LIMB, limb, 0);
                self.select(is_empty, continued, own)
            }));
        }
        run.unwrap_or(limbs[0])
    }

    /// Reverses the order of groups of `group_bits`: 8 for bytes, 1 for bits.
    pub fn reverse_groups(&mut self, int: Int, group_bits: u32, value: Id) -> Id {
        if int.bits <= LIMB_BITS {
            return self.in_container(int, value, |this, container, value| {
                let reversed = this.reverse_standard(container, group_bits, value);
                this.int_op_with(IntOp::LShr, container, reversed, (container.bits - int.bits).into())
            });
        }
        let whole = int.with_bits(int.bits.next_multiple_of(LIMB_BITS));
        let limbs = self.limbs(int, false, value);
        let limbs: Ids = limbs.into_iter().rev().map(|limb| self.reverse_standard(LIMB, group_bits, limb)).collect();
        let reversed = self.join_limbs(whole, &limbs);
        let lowered = self.int_op_with(IntOp::LShr, whole, reversed, (whole.bits - int.bits).into());
        self.int_resize(whole, int.bits, false, lowered)
    }

    fn reverse_standard(&mut self, int: Int, group_bits: u32, mut value: Id) -> Id {
        if group_bits == 1 && self.allows(Extension::SPV_KHR_bit_instructions) {
            return self.op(Op::BitReverse, self.code.ty(value), &[value]);
        }
        for distance in (group_bits.ilog2()..int.bits.ilog2()).map(|power| 1u32 << power) {
            let low_halves = (u64::MAX / ((1 << distance) + 1)) as i64;
            let low = self.int_op_with(IntOp::And, int, value, low_halves);
            let raised = self.int_op_with(IntOp::Shl, int, low, distance.into());
            let lowered = self.int_op_with(IntOp::LShr, int, value, distance.into());
            let high = self.int_op_with(IntOp::And, int, lowered, low_halves);
            value = self.int_op(IntOp::Or, int, raised, high);
        }
        value
    }
}

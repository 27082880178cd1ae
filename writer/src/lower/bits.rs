//! Values as strings of bits: bitcasts, and counting and reordering bits at any width.

use spivot_common::spirv::{ClOp, Op};
use spivot_common::target::Extension;
use spivot_common::{Error, Result};
use spivot_llvm::ir::{IntOp, IntPredicate, TypeId, TypeKind};

use super::integer::LIMB_BITS;
use super::types::MAX_INT_BITS;
use super::wide::LIMB;
use super::{Int, Lowerer};
use crate::code::{Id, Ids, Ty};

impl Lowerer<'_> {
    /// `bitcast`.
    pub fn reinterpret(&mut self, value: Id, from: TypeId, to: TypeId) -> Result<Id> {
        let (source, target) = (self.representation(from)?, self.representation(to)?);
        let types = &self.code.types;
        let (source_lanes, target_lanes) = (types.lanes(source.value), types.lanes(target.value));
        let is_plain = [source, target].iter().all(|one| one.is_regular && types.scalar_bits(one.value) > 1)
            && source_lanes.max(target_lanes).is_multiple_of(source_lanes.min(target_lanes));
        let is_opaque = self.module.types.scalar_bits(from) == 0;
        let is_same =
            source.value == target.value && self.module.types.scalar_bits(from) == self.module.types.scalar_bits(to);
        if is_plain || is_opaque || is_same {
            return Ok(self.code.bitcast(value, target.value));
        }
        let words = self.value_to_words(value, from)?;
        self.value_from_words(&words, to)
    }

    /// The width of a scalar or vector as one integer, which has lane 0 in its lowest bits.
    pub(super) fn total_bits(&self, ty: TypeId) -> u32 {
        self.module.types.scalar_bits(ty) * self.module.types.lanes(ty).unwrap_or(1)
    }

    /// The words that hold a scalar or vector are limbs, or the one smallest integer that is large enough.
    pub(super) fn word_of(&self, ty: TypeId) -> Int {
        Int::scalar(self.total_bits(ty).min(LIMB_BITS)).container()
    }

    pub(super) fn value_to_words(&mut self, value: Id, ty: TypeId) -> Result<Ids> {
        let (word, lane) = (self.word_of(ty), self.int_of(ty, 1));
        let mut words = Ids::from_elem(self.int_constant(word, 0), self.total_bits(ty).div_ceil(word.bits) as usize);
        for (index, scalar) in (0..).zip(self.lanes_of(value, ty)) {
            let bits = self.scalar_to_int(scalar, lane);
            let pieces = if lane.bits > LIMB_BITS {
                self.limbs(lane, false, bits)
            } else {
                [self.int_resize(lane, word.bits, false, bits)][..].into()
            };
            for (piece_index, piece) in (0..).zip(pieces) {
                let (start, width) = (index * lane.bits + piece_index * LIMB_BITS, piece_width(lane, piece_index));
                let (at, offset) = ((start / word.bits) as usize, start % word.bits);
                let low = self.int_op_with(IntOp::Shl, word, piece, offset.into());
                words[at] = self.merge(word, words[at], low);
                if offset + width > word.bits {
                    words[at + 1] = self.int_op_with(IntOp::LShr, word, piece, (word.bits - offset).into());
                }
            }
        }
        Ok(words)
    }

    /// Bits beyond the value may be anything.
    pub(super) fn value_from_words(&mut self, words: &[Id], ty: TypeId) -> Result<Id> {
        let (word, lane) = (self.word_of(ty), self.int_of(ty, 1));
        let scalar_type = self.value_type(self.module.types.scalar(ty))?;
        let mut lanes = Ids::new();
        for index in 0..self.module.types.lanes(ty).unwrap_or(1) {
            let piece = |piece_index: u32| {
                let (start, width) = (index * lane.bits + piece_index * LIMB_BITS, piece_width(lane, piece_index));
                let (at, offset) = ((start / word.bits) as usize, start % word.bits);
                let low = self.int_op_with(IntOp::LShr, word, words[at], offset.into());
                if offset + width <= word.bits {
                    return low;
                }
                let high = self.int_op_with(IntOp::Shl, word, words[at + 1], (word.bits - offset).into());
                self.int_op(IntOp::Or, word, low, high)
            };
            let pieces: Ids = (0..lane.limb_count() as u32).map(piece).collect();
            let bits = if lane.bits > LIMB_BITS {
                self.join_limbs(lane, &pieces)
            } else {
                self.int_resize(word, lane.bits, false, pieces[0])
            };
            let is_int = matches!(self.module.types.kind(self.module.types.scalar(ty)), TypeKind::Int(_));
            lanes.push(if is_int { bits } else { self.scalar_from_int(bits, scalar_type) });
        }
        self.join_lanes(&lanes, ty)
    }

    pub(super) fn merge(&mut self, int: Int, earlier: Id, more: Id) -> Id {
        if self.code.is_zero(earlier) { more } else { self.int_op(IntOp::Or, int, earlier, more) }
    }

    /// The bits of a pointer, or of a number or vector of SPIR-V's own.
    pub(super) fn scalar_to_int(&mut self, value: Id, int: Int) -> Id {
        let ty = self.int_type(int);
        match self.code.types.storage(self.code.ty(value)) {
            Some(_) => self.code.op(Op::ConvertPtrToU, ty, &[value]),
            None => self.code.bitcast(value, ty),
        }
    }

    pub(super) fn scalar_from_int(&mut self, bits: Id, ty: Ty) -> Id {
        match self.code.types.storage(ty) {
            Some(_) => self.code.op(Op::ConvertUToPtr, ty, &[bits]),
            None => self.code.bitcast(bits, ty),
        }
    }

    /// An integer for intermediate results, with at least this many bits.
    pub(super) fn working_int(&self, bits: u32) -> Result<Int> {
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
                .in_container(int, value, |this, _, value| this.code.op(Op::BitCount, this.code.ty(value), &[value]));
        }
        let counts: Ids = self.limbs(int, false, value).into_iter().map(|limb| self.count_ones(LIMB, limb)).collect();
        let total = counts[1..].iter().fold(counts[0], |total, &count| self.int_op(IntOp::Add, LIMB, total, count));
        self.int_resize(LIMB, int.bits, false, total)
    }

    pub fn count_leading_zeros(&mut self, int: Int, value: Id) -> Id {
        if int.bits <= LIMB_BITS {
            return self.in_container(int, value, |this, container, value| {
                let count = this.code.opencl(ClOp::clz, this.code.ty(value), &[value]);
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
                this.code.opencl(ClOp::ctz, this.code.ty(value), &[stopped])
            });
        }
        let mut limbs = self.limbs(int, false, value);
        let last = limbs.len() - 1;
        limbs[last] = stop_at(self, LIMB, limbs[last], int.bits);
        let count = self.count_zero_run(ClOp::ctz, &limbs);
        self.int_resize(LIMB, int.bits, false, count)
    }

    /// The zeros from the first limb on.
    fn count_zero_run(&mut self, count: ClOp, limbs: &[Id]) -> Id {
        let mut run = None;
        for &limb in limbs.iter().rev() {
            let own = self.code.opencl(count, Ty::U64, &[limb]);
            run = Some(run.map_or(own, |later| {
                let continued = self.int_op_with(IntOp::Add, LIMB, later, LIMB_BITS.into());
                let is_empty = self.int_compare_with(IntPredicate::Eq, LIMB, limb, 0);
                self.code.select(is_empty, continued, own)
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
            return self.code.op(Op::BitReverse, self.code.ty(value), &[value]);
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

fn piece_width(lane: Int, piece: u32) -> u32 {
    (lane.bits - piece * LIMB_BITS).min(LIMB_BITS)
}

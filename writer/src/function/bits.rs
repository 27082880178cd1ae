//! Values of any type as strings of bits.

use spivot_common::Result;
use spivot_llvm::ir::{IntOp, TypeId, TypeKind};

use super::FunctionLowerer;
use crate::builder::{Int, LIMB_BITS};
use crate::code::{Id, Ids};

impl FunctionLowerer<'_, '_> {
    /// `bitcast`.
    pub fn reinterpret(&mut self, value: Id, from: TypeId, to: TypeId) -> Result<Id> {
        let (source, target) = (self.representation(from)?, self.representation(to)?);
        let types = &self.builder.code.types;
        let (source_lanes, target_lanes) = (types.lanes(source.value), types.lanes(target.value));
        let is_plain = [source, target].iter().all(|one| one.is_regular && types.scalar_bits(one.value) > 1)
            && source_lanes.max(target_lanes).is_multiple_of(source_lanes.min(target_lanes));
        let is_opaque = self.module.types.scalar_bits(from) == 0;
        let is_same =
            source.value == target.value && self.module.types.scalar_bits(from) == self.module.types.scalar_bits(to);
        if is_plain || is_opaque || is_same {
            return Ok(self.builder.bitcast(value, target.value));
        }
        let words = self.value_to_words(value, from)?;
        self.value_from_words(&words, to)
    }

    /// The width of a scalar or vector as one integer, which has lane 0 in its lowest bits.
    pub fn total_bits(&self, ty: TypeId) -> u32 {
        self.module.types.scalar_bits(ty) * self.module.types.lanes(ty).unwrap_or(1)
    }

    /// The words that hold a scalar or vector are limbs, or the one smallest integer that is large enough.
    pub fn word_of(&self, ty: TypeId) -> Int {
        Int::scalar(self.total_bits(ty).min(LIMB_BITS)).container()
    }

    pub fn value_to_words(&mut self, value: Id, ty: TypeId) -> Result<Ids> {
        let (word, lane) = (self.word_of(ty), self.int_of(ty, 1));
        let mut words =
            Ids::from_elem(self.builder.int_constant(word, 0), self.total_bits(ty).div_ceil(word.bits) as usize);
        for (index, scalar) in (0..).zip(self.lanes_of(value, ty)) {
            let bits = self.builder.scalar_to_int(scalar, lane);
            let pieces = if lane.bits > LIMB_BITS {
                self.builder.limbs(lane, false, bits)
            } else {
                [self.builder.int_resize(lane, word.bits, false, bits)][..].into()
            };
            for (piece_index, piece) in (0..).zip(pieces) {
                let (start, width) = (index * lane.bits + piece_index * LIMB_BITS, piece_width(lane, piece_index));
                let (at, offset) = ((start / word.bits) as usize, start % word.bits);
                let low = self.builder.int_op_with(IntOp::Shl, word, piece, offset.into());
                words[at] = self.builder.merge(word, words[at], low);
                if offset + width > word.bits {
                    words[at + 1] = self.builder.int_op_with(IntOp::LShr, word, piece, (word.bits - offset).into());
                }
            }
        }
        Ok(words)
    }

    /// Bits beyond the value may be anything.
    pub fn value_from_words(&mut self, words: &[Id], ty: TypeId) -> Result<Id> {
        let (word, lane) = (self.word_of(ty), self.int_of(ty, 1));
        let scalar_type = self.value_type(self.module.types.scalar(ty))?;
        let mut lanes = Ids::new();
        for index in 0..self.module.types.lanes(ty).unwrap_or(1) {
            let piece = |piece_index: u32| {
                let (start, width) = (index * lane.bits + piece_index * LIMB_BITS, piece_width(lane, piece_index));
                let (at, offset) = ((start / word.bits) as usize, start % word.bits);
                let low = self.builder.int_op_with(IntOp::LShr, word, words[at], offset.into());
                if offset + width <= word.bits {
                    return low;
                }
                let high = self.builder.int_op_with(IntOp::Shl, word, words[at + 1], (word.bits - offset).into());
                self.builder.int_op(IntOp::Or, word, low, high)
            };
            let pieces: Ids = (0..lane.limb_count() as u32).map(piece).collect();
            let bits = if lane.bits > LIMB_BITS {
                self.builder.join_limbs(lane, &pieces)
            } else {
                self.builder.int_resize(word, lane.bits, false, pieces[0])
            };
            let is_int = matches!(self.module.types.kind(self.module.types.scalar(ty)), TypeKind::Int(_));
            lanes.push(if is_int { bits } else { self.builder.scalar_from_int(bits, scalar_type) });
        }
        self.join_lanes(&lanes, ty)
    }
}

fn piece_width(lane: Int, piece: u32) -> u32 {
    (lane.bits - piece * LIMB_BITS).min(LIMB_BITS)
}

//! Allocating, loading and storing values of any type.

use spivot_common::consumer::{Extension, needs_extension};
use spivot_common::conventions::Metadata;
use spivot_common::spirv::{MemoryAccess, Op, StorageClass};
use spivot_common::{Error, Result};
use spivot_llvm::ir::{BlockId, Flags, IntOp, TypeId, TypeKind, Value};

use super::FunctionLowerer;
use crate::builder::{Int, MemoryOptions};
use crate::code::{Id, Ids, Type};

/// Bounds the accesses that one load or store of an irregular type becomes.
const MAX_SPLIT_BYTES: u64 = 1 << 16;

impl FunctionLowerer<'_, '_> {
    /// The memory operands of the instruction that is being lowered, which has these flags.
    #[inline(always)]
    pub fn memory_options(&self, alignment: u64, flags: Flags) -> MemoryOptions {
        let mut options = MemoryOptions::aligned(alignment);
        if flags.contains(Flags::VOLATILE) {
            options.access |= MemoryAccess::Volatile;
        }
        if flags.contains(Flags::HAS_METADATA) && self.current_attachment(Metadata::Nontemporal).is_some() {
            options.access |= MemoryAccess::Nontemporal;
        }
        options
    }

    pub fn allocate(&mut self, content: TypeId, count: Value, alignment: u64) -> Result<Id> {
        let element = self.memory_type(content)?;
        let has_variable_arrays = self.allows(Extension::SPV_INTEL_variable_length_array);
        let length = self.value(count)?;
        let is_specialized = self.builder.code[length].is_global && !self.builder.code.is_plain_constant(length);
        let allocation = match self.module.integer(count) {
            // The pass `allocas` has moved all others to the first block.
            Some(_) if !self.source().body.blocks[BlockId::ENTRY].contains(self.function.position) => None,
            Some(1) => Some(element),
            Some(count) => Some(self.builder.code.types.array(element, count.max(1))),
            None if is_specialized => Some(self.builder.code.types.intern(Type::SpecializedArray(element, length))),
            None => None,
        };
        let pointer = match allocation {
            Some(content) => self.builder.variable(content),
            None if has_variable_arrays => {
                let int = self.int_of(self.type_of(count), 1);
                let length = if int.is_standard() { length } else { self.builder.int_resize(int, 64, false, length) };
                let ty = self.builder.code.types.pointer(StorageClass::Function);
                let array = self.builder.op(Op::VariableLengthArrayINTEL, ty, &[length]);
                self.builder.code.fixed_pointees.push((array, element));
                array
            }
            None => {
                let what = "an `alloca` whose size is only known at run time, or that each turn of a loop keeps,";
                return Err(needs_extension(what, Extension::SPV_INTEL_variable_length_array));
            }
        };
        self.builder.align(pointer, alignment);
        Ok(pointer)
    }

    /// Whether an irregular type is moved member by member, and not as a string of bits.
    fn is_moved_by_member(&self, ty: TypeId) -> Result<bool> {
        if self.module.types[ty].size > MAX_SPLIT_BYTES {
            let spelling = self.module.types.spell(ty);
            return Err(Error::limit(format!(
                "`{spelling}` is moved in pieces, and is over the limit of {MAX_SPLIT_BYTES} bytes"
            )));
        }
        Ok(match *self.module.types.kind(ty) {
            TypeKind::Vector(element, _) => self.module.types.scalar_bits(element).is_multiple_of(8),
            TypeKind::Array(..) | TypeKind::Struct(_) => true,
            _ => false,
        })
    }

    /// The pieces that cover the bytes of a scalar or vector: each one's word, offset in that word, and type.
    fn pieces(&self, ty: TypeId) -> impl Iterator<Item = (usize, u64, Int)> + use<> {
        let bytes = u64::from(self.total_bits(ty).div_ceil(8));
        let mut offset = 0;
        std::iter::from_fn(move || {
            let size = 1 << (bytes - offset).checked_ilog2()?.min(3);
            offset += size;
            Some((((offset - size) / 8) as usize, (offset - size) % 8, Int::scalar(8 * size as u32)))
        })
    }

    #[inline(always)]
    pub fn load(&mut self, ty: TypeId, pointer: Id, options: MemoryOptions) -> Result<Id> {
        let representation = self.representation(ty)?;
        if representation.is_regular {
            return Ok(self.builder.load_direct(representation.value, pointer, options));
        }
        self.load_in_pieces(ty, pointer, options)
    }

    #[cold]
    fn load_in_pieces(&mut self, ty: TypeId, pointer: Id, options: MemoryOptions) -> Result<Id> {
        let whole = self.value_type(ty)?;
        if self.is_moved_by_member(ty)? {
            let mut members = Ids::new();
            for index in 0..self.module.types.member_count(ty) {
                let (member, offset) = self.module.types.member(ty, index);
                let at = self.builder.byte_offset(pointer, offset);
                members.push(self.load(member, at, options.at_offset(offset))?);
            }
            return match self.module.types.lanes(ty) {
                Some(_) => self.join_lanes(&members, ty),
                None => Ok(self.builder.compose(whole, &members)),
            };
        }
        let word = self.word_of(ty);
        let mut words = Ids::new();
        for (index, within, piece) in self.pieces(ty) {
            let offset = 8 * index as u64 + within;
            let (piece_type, at) = (self.builder.int_type(piece), self.builder.byte_offset(pointer, offset));
            let loaded = self.builder.load_direct(piece_type, at, options.at_offset(offset));
            let widened = self.builder.int_resize(piece, word.bits, false, loaded);
            let placed = self.builder.int_op_with(IntOp::Shl, word, widened, 8 * within as i64);
            match words.get(index) {
                Some(&earlier) => words[index] = self.builder.merge(word, earlier, placed),
                None => words.push(placed),
            }
        }
        self.value_from_words(&words, ty)
    }

    #[inline(always)]
    pub fn store(&mut self, ty: TypeId, pointer: Id, value: Id, options: MemoryOptions) -> Result<()> {
        let pointer = self.builder.writable(pointer);
        if !self.representation(ty)?.is_regular {
            return self.store_in_pieces(ty, pointer, value, options);
        }
        self.builder.store_direct(pointer, value, options);
        Ok(())
    }

    #[cold]
    fn store_in_pieces(&mut self, ty: TypeId, pointer: Id, value: Id, options: MemoryOptions) -> Result<()> {
        if self.is_moved_by_member(ty)? {
            let members = if self.module.types.lanes(ty).is_some() {
                self.lanes_of(value, ty)
            } else {
                self.builder.members(value)
            };
            for (index, member_value) in (0..).zip(members) {
                let (member, offset) = self.module.types.member(ty, index);
                let at = self.builder.byte_offset(pointer, offset);
                self.store(member, at, member_value, options.at_offset(offset))?;
            }
        } else {
            let (word, words) = (self.word_of(ty), self.value_to_words(value, ty)?);
            for (index, within, piece) in self.pieces(ty) {
                let offset = 8 * index as u64 + within;
                let lowered = self.builder.int_op_with(IntOp::LShr, word, words[index], 8 * within as i64);
                let narrowed = self.builder.int_resize(word, piece.bits, false, lowered);
                let at = self.builder.byte_offset(pointer, offset);
                self.builder.store_direct(at, narrowed, options.at_offset(offset));
            }
        }
        Ok(())
    }
}

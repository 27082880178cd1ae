//! The parts that a debug record has in SPIR-V.

use smallvec::SmallVec;
use spivot_common::debug::dwarf::Numbers;
use spivot_common::debug::expression::{Fragment, op, without_address_space};

use super::record::Bits;
use crate::code::{Code, Id, Operand, Type};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Content {
    Nothing,
    Word(u32),
    Value(Id),
}

/// What one `DebugValue` or `DebugDeclare` says.
pub type Parts = SmallVec<[(Content, Option<Fragment>); 4]>;

/// Cuts a record into the parts that SPIR-V can hold.
pub struct Cutter<'a> {
    pub code: &'a Code,
    /// The record's value, if that is a constant.
    pub bits: Option<Bits>,
    pub fragment: Option<Fragment>,
    /// Whether the record holds the variable's address.
    pub declares: bool,
    pub body: &'a [u64],
    /// The size of the variable, in bits.
    pub size: Option<u64>,
    pub numbers: Numbers,
    /// Whether an instruction may be named at this place.
    pub is_available: &'a dyn Fn(Id) -> bool,
}

impl Cutter<'_> {
    /// `operands` follow the record's position.
    pub fn parts(&self, operands: &[Operand]) -> Parts {
        let mut parts = Parts::new();
        match (&self.bits, operands) {
            (Some(bits), _) => self.cut_bits(bits, &mut parts),
            (_, &[Operand::Id(whole), ref members @ ..]) => {
                let is_split = matches!(self.code.types[self.code.ty(whole)], Type::Array(..)) && !members.is_empty();
                if (self.is_available)(whole) && !(is_split && self.may_cut()) {
                    parts.push((Content::Value(whole), self.fragment));
                } else if let Some(bits) = self.bits_of(whole) {
                    self.cut_bits(&bits, &mut parts);
                } else if self.may_cut() {
                    for part in members.as_chunks().0 {
                        let &[Operand::Literal(offset), Operand::Literal(size), Operand::Id(member)] = part else {
                            continue;
                        };
                        self.cut_member(member, offset.into(), size.into(), &mut parts);
                    }
                }
            }
            _ => {}
        }
        if parts.is_empty() {
            parts.push((Content::Nothing, self.fragment));
        }
        parts
    }

    /// Arithmetic carries from part to part, and an address has no parts.
    fn may_cut(&self) -> bool {
        !self.declares && self.size.is_some() && matches!(without_address_space(self.body), [] | [op::STACK_VALUE])
    }

    fn bits_of(&self, id: Id) -> Option<Bits> {
        let ty = self.code.ty(id);
        let width = Some(self.code.types.scalar_bits(ty))
            .filter(|width| (1..=64).contains(width) && self.code.types.lanes(ty) == 1)?;
        let (bits, mut words) = (self.code.known_bits(id)?, [0; _]);
        (words[0], words[1]) = (bits as u32, (bits >> 32) as u32);
        Some(Bits { width, words })
    }

    /// Constants become 32-bit integers, which need no capability.
    fn cut_bits(&self, bits: &Bits, parts: &mut Parts) {
        let [first, rest @ ..] = bits.words;
        if (2..=32).contains(&bits.width) && self.numbers.width >= bits.width.into() {
            parts.push((Content::Word(self.numbers.extend(first.into(), bits.width.into()) as u32), self.fragment));
        } else if bits.width <= 32 || !self.may_cut() && rest.iter().all(|&word| word == 0) && first as i32 >= 0 {
            parts.push((Content::Word(first), self.fragment));
        } else if self.may_cut() {
            self.cut_words(bits, 0, bits.width.into(), parts);
        }
    }

    fn cut_words(&self, bits: &Bits, offset: u64, size: u64, parts: &mut Parts) {
        for (start, word) in (0..size).step_by(32).zip(bits.words) {
            self.push(Content::Word(word), offset + start, (size - start).min(32), parts);
        }
    }

    fn cut_member(&self, member: Id, offset: u64, size: u64, parts: &mut Parts) {
        match self.bits_of(member) {
            Some(bits) => self.cut_words(&bits, offset, size.min(bits.width.into()), parts),
            None if (self.is_available)(member) => self.push(Content::Value(member), offset, size, parts),
            None => self.push(Content::Nothing, offset, size, parts),
        }
    }

    /// Keeps the part within what the record describes.
    fn push(&self, content: Content, offset: u64, size: u64, parts: &mut Parts) {
        let whole = Fragment { offset: 0, size: self.size.unwrap_or(0) };
        let outer = self.fragment.unwrap_or(whole);
        match size.min(outer.size.saturating_sub(offset)) {
            0 => {}
            size if size == outer.size => parts.push((content, self.fragment)),
            size => parts.push((content, Some(Fragment { offset: outer.offset.saturating_add(offset), size }))),
        }
    }
}

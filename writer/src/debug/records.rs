//! Variable records among the lowered instructions, and the parts that a record has in SPIR-V.

use smallvec::{SmallVec, smallvec};
use spivot_common::debug::dwarf::Numbers;
use spivot_common::debug::expression::{Fragment, op, without_address_space};
use spivot_llvm::dominators::Dominators;
use spivot_llvm::ir::{self, ConstantKind, TypeId, TypeKind};

use super::record::{Bits, principal_value};
use crate::code::{Code, Id, Operand, Operands, Ty, Type, pseudo};
use crate::lower::Lowerer;

/// A value of more parts is optimised out, unless it exists as a whole.
const MAX_PARTS: usize = 64;

impl Lowerer<'_> {
    /// Appends the present instruction, which is a debug record. Its operands are its position, then its value if there
    /// is one, then the offset, the size and the value of each of that value's parts.
    pub fn lower_debug_record(&mut self, record: &ir::Instruction) {
        if self.options.debug_info == crate::DebugInfo::None {
            return;
        }
        let mut operands: Operands = smallvec![Operand::Literal(self.function.position)];
        if let Some(value) = principal_value(self.module, &record.operands)
            && let Some(id) = self.existing(value)
        {
            operands.push(id.into());
            self.push_parts(id, self.type_of(value), &mut operands);
        }
        self.code.emit(pseudo::DEBUG_RECORD, Ty::VOID, &operands);
    }

    /// A record may name a value that not every path to it has computed.
    fn existing(&mut self, value: ir::Value) -> Option<Id> {
        match (value, self.module.constant(value)) {
            (_, Some(&ConstantKind::Variable(variable))) => self.lowered_variable(variable),
            (ir::Value::Parameter(_), _) => self.lowered_already(value),
            (ir::Value::Instruction(position), _) => {
                let body = &self.source().body;
                let [defined, here] = [position, self.function.position].map(|position| body.block_of(position));
                let dominators = || Dominators::of_body(body).1;
                let exists =
                    defined == here || self.function.dominators.get_or_insert_with(dominators).dominates(defined, here);
                exists.then(|| self.lowered_already(value))?
            }
            _ => None,
        }
    }

    fn push_parts(&self, whole: Id, ty: TypeId, operands: &mut Operands) {
        let Some(members) = self.code.composed_members(whole).filter(|members| members.len() <= MAX_PARTS) else {
            return;
        };
        for (index, &member) in (0..).zip(members) {
            let (offset, size) = match self.module.types.kind(ty) {
                &TypeKind::Int(bits) => {
                    let limb = u64::from(self.code.types.scalar_bits(self.code.ty(member)));
                    (index * limb, limb.min(u64::from(bits).saturating_sub(index * limb)))
                }
                TypeKind::Vector(..) => {
                    let lane = u64::from(self.module.types.scalar_bits(ty));
                    (index * lane, lane)
                }
                _ if members.len() as u64 == self.module.types.member_count(ty) => {
                    let (member, offset) = self.module.types.member(ty, index);
                    (offset.saturating_mul(8), self.module.types[member].size.saturating_mul(8))
                }
                _ => return,
            };
            if let (Ok(offset), Ok(size)) = (offset.try_into(), size.try_into()) {
                operands.extend([Operand::Literal(offset), Operand::Literal(size), member.into()]);
            }
        }
    }

    /// Tells emission which instruction each global variable became.
    pub fn list_variables(&mut self) {
        let variables =
            self.module.variables.handles().filter_map(|variable| Some((variable, self.lowered_variable(variable)?)));
        self.code.variables = variables.collect();
    }
}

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
    /// Of the variable, in bits.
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

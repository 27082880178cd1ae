//! Blocks of constants. One may name a later one, so those with operands wait until their block has ended.

use std::ops::Range;

use super::super::codes::constant as code;
use super::attributes::take_range;
use super::opcodes::{binary_opcode, cast_opcode, compare_opcode};
use super::{Decoder, missing};
use crate::bitstream::unrotate_sign;
use crate::bitstream::{Block, Record};
use crate::ir::{
    Asm, ConstantId, ConstantKind, Flags, Float, Instruction, Limbs, Opcode, TypeId, TypeKind, Value, data_width,
};
use crate::loading::operations::{expression, range_number, splat};
use crate::{Error, Result};

#[derive(Clone)]
pub enum Pending {
    Known(ConstantId),
    /// An alias, or another name for the value with this number.
    Alias(TypeId, u64),
    /// The record's code, and its fields in `Values::fields`.
    Waiting(TypeId, u32, Range<u32>),
    /// A parameter of the present function.
    Parameter,
}

/// What each number of a value stands for.
#[derive(Default)]
pub struct Values {
    pub slots: Vec<Pending>,
    fields: Vec<u64>,
    /// How many of the leading slots are resolved.
    settled: usize,
}

impl Values {
    #[inline]
    pub fn constant(&self, number: u64) -> Option<ConstantId> {
        if let Pending::Known(constant) = self.slots.get(number as usize)? { Some(*constant) } else { None }
    }

    /// Forgets the values of a function, and gives the constants among them.
    pub fn split_off(&mut self, count: usize) -> Vec<ConstantId> {
        let mut constants = Vec::with_capacity(self.slots.len() - count);
        constants.extend((count..self.slots.len()).filter_map(|number| self.constant(number as u64)));
        self.slots.truncate(count);
        self.settled = count;
        constants
    }
}

/// What a waiting record says.
#[derive(Default)]
struct Recipe {
    /// An aggregate has none.
    opcode: Option<Opcode>,
    flags: Flags,
    range: Option<[i128; 2]>,
    /// The numbers of the constants that it is made of.
    parts: Vec<u64>,
}

fn malformed() -> Error {
    Error::malformed("a constant does not match its type")
}

impl<'b> Decoder<'b> {
    pub(super) fn constant_block(&mut self, block: Block<'b>) -> Result<()> {
        let mut ty = TypeId::I32;
        self.records(block, |this, record| {
            if record.code == code::SET_TYPE {
                ty = this.types.get(record.field(0)?)?;
                return Ok(());
            }
            let is_value = this.module.types.is_data(ty) || *this.module.types.kind(ty) == TypeKind::Token;
            let slot = if is_value { this.constant_record(ty, record)? } else { return Err(malformed()) };
            this.values.slots.push(slot);
            Ok(())
        })?;
        self.settle_constants()
    }

    fn constant_record(&mut self, ty: TypeId, record: &Record) -> Result<Pending> {
        let (types, constants, fields) = (&self.module.types, &mut self.module.constants, &record.fields);
        Ok(Pending::Known(match (record.code, types.scalar_kind(ty)) {
            (code::NULL, kind) => {
                self.budget.spend(if let TypeKind::Int(bits) = kind { *bits as usize / 64 } else { 0 })?;
                constants.null(types, ty)
            }
            (code::UNDEF | code::POISON, _) => {
                constants.intern(ty, ConstantKind::Undefined { is_poison: record.code == code::POISON })
            }
            (code::INTEGER | code::BYTE, &TypeKind::Int(..=64)) => {
                self.number(ty, &[unrotate_sign(record.field(0)?)])?
            }
            (code::INTEGER | code::BYTE, &TypeKind::Int(bits)) => {
                let low = unrotate_sign(record.field(0)?);
                let sign = std::iter::repeat_n((low as i64 >> 63) as u64, bits as usize / 64);
                self.number(ty, &[low].into_iter().chain(sign).collect::<Limbs>())?
            }
            (code::WIDE_INTEGER | code::WIDE_BYTE, TypeKind::Int(_)) => {
                self.number(ty, &fields.iter().map(|&field| unrotate_sign(field)).collect::<Limbs>())?
            }
            (code::FLOAT, TypeKind::Float(Float::X86Extended)) => {
                self.number(ty, &[record.field(1)? & 0xFFFF | record.field(0)? << 16, record.field(0)? >> 48])?
            }
            (code::FLOAT, TypeKind::Float(_)) => self.number(ty, fields)?,
            (code::DATA | code::STRING | code::C_STRING, _) => {
                let nul = (record.code == code::C_STRING).then_some(&0);
                let count = (fields.len() + nul.iter().len()) as u64;
                let width = data_width(types, ty).filter(|_| count == types.member_count(ty)).ok_or_else(malformed)?;
                let mut bytes = Vec::with_capacity(width * count as usize);
                for field in fields.iter().chain(nul) {
                    bytes.extend_from_slice(&field.to_le_bytes()[..width]);
                }
                constants.data(ty, bytes)
            }
            (code::ASSEMBLY, _) if types.space(ty).is_some() => {
                let mut rest = fields.get(2..).unwrap_or_default();
                let mut text = || {
                    let length = *rest.split_off_first()? as usize;
                    Some(rest.split_off(..length)?.iter().map(|&field| field as u8).collect())
                };
                let (text, constraints) = text().zip(text()).ok_or_else(malformed)?;
                if fields[1] > 1 {
                    self.detail.omit("inline assembly with `alignstack`, `inteldialect` or `unwind`")?;
                }
                let (signature, side_effects) = (self.types.get(fields[0])?, fields[1] & 1 != 0);
                constants.intern(ty, ConstantKind::Asm(Box::new(Asm { signature, text, constraints, side_effects })))
            }
            (code::BLOCK_ADDRESS | code::POINTER_AUTH | code::POINTER_AUTH_2, _) if types.space(ty).is_some() => {
                self.detail.omit("`blockaddress` or `ptrauth`")?;
                constants.intern(ty, ConstantKind::Unsupported)
            }
            (code::DSO_LOCAL | code::NO_CFI, _) => {
                self.detail.omit("`dso_local_equivalent` or `no_cfi`")?;
                return Ok(Pending::Alias(ty, record.field(1)?));
            }
            _ => {
                let start = self.values.fields.len() as u32;
                self.values.fields.extend_from_slice(fields);
                return Ok(Pending::Waiting(ty, record.code, start..self.values.fields.len() as u32));
            }
        }))
    }

    /// A scalar, or a vector with it in every lane.
    fn number(&mut self, ty: TypeId, limbs: &[u64]) -> Result<ConstantId> {
        let (types, constants) = (&self.module.types, &mut self.module.constants);
        self.budget.spend(types.scalar_bits(ty) as usize / 64)?;
        let scalar = constants.number(types, types.scalar(ty), limbs);
        splat(&mut self.module, &mut self.budget, ty, scalar)?.ok_or_else(malformed)
    }

    /// Builds each waiting constant, after the constants that it is made of.
    pub(super) fn settle_constants(&mut self) -> Result<()> {
        let (first, end) = (self.values.settled, self.values.slots.len());
        let (mut is_open, mut pending) = (Vec::new(), Vec::new());
        for root in first..end {
            if matches!(self.values.slots[root], Pending::Known(_) | Pending::Parameter) {
                continue;
            }
            is_open.resize(end - first, false);
            pending.push((root, false));
            while let Some((number, is_ready)) = pending.pop() {
                let (ty, recipe) = match self.values.slots.get(number).ok_or_else(|| missing("a constant"))?.clone() {
                    Pending::Known(_) | Pending::Parameter => continue,
                    Pending::Alias(ty, target) => {
                        (ty, Recipe { opcode: Some(Opcode::Freeze), parts: vec![target], ..Recipe::default() })
                    }
                    Pending::Waiting(ty, code, fields) => {
                        (ty, self.recipe(ty, code, &self.values.fields[fields.start as usize..fields.end as usize])?)
                    }
                };
                if is_ready {
                    self.values.slots[number] = Pending::Known(self.compound(ty, recipe)?);
                } else if std::mem::replace(&mut is_open[number - first], true) {
                    return Err(Error::malformed("a constant is made of itself"));
                } else {
                    pending.push((number, true));
                    let is_waiting = |&&part: &&u64| self.values.constant(part).is_none();
                    pending.extend(recipe.parts.iter().filter(is_waiting).map(|&part| (part as usize, false)));
                }
            }
        }
        self.values.settled = end;
        self.values.fields.clear();
        Ok(())
    }

    fn recipe(&self, ty: TypeId, record: u32, fields: &[u64]) -> Result<Recipe> {
        let (types, mut flags) = (&self.module.types, Flags::empty());
        let (opcode, parts) = match (record, fields) {
            (code::AGGREGATE, _) => return Ok(Recipe { parts: fields.to_vec(), ..Recipe::default() }),
            (code::OLD_GEP | code::OLD_IN_BOUNDS_GEP | code::OLD_IN_RANGE_GEP | code::IN_RANGE_GEP | code::GEP, _) => {
                return self.address_recipe(record, fields).ok_or_else(malformed)?;
            }
            (code::BINARY, &[op, left, right, ref rest @ ..]) => {
                let opcode = binary_opcode(types, op, ty)?;
                flags = Flags::from_bitcode(opcode, rest.first().copied().unwrap_or(0));
                (opcode, vec![left, right])
            }
            (code::UNARY, &[0, value, ..]) => (Opcode::FloatNegate, vec![value]),
            (code::CAST, &[op, from, value]) => {
                let opcode;
                (opcode, flags) = cast_opcode(types, op, self.types.get(from)?, ty)?;
                (opcode, vec![value])
            }
            (code::SELECT, [_, _, _]) => (Opcode::Select, fields.to_vec()),
            (code::EXTRACT_ELEMENT, &[_, vector, _, index]) => (Opcode::ExtractElement, vec![vector, index]),
            (code::INSERT_ELEMENT, &[vector, element, _, index]) => {
                (Opcode::InsertElement, vec![vector, element, index])
            }
            (code::SHUFFLE, &[left, right, mask]) | (code::RESIZING_SHUFFLE, &[_, left, right, mask]) => {
                (Opcode::Shuffle, vec![left, right, mask])
            }
            (code::COMPARE, &[_, left, right, predicate]) => (compare_opcode(predicate)?, vec![left, right]),
            (..=code::WIDE_BYTE, _) => return Err(malformed()),
            _ => return Err(Error::unknown("a constant", record.into())),
        };
        Ok(Recipe { opcode: Some(opcode), flags, range: None, parts })
    }

    /// `getelementptr` has five records. They differ in what stands between the type and the operands.
    fn address_recipe(&self, record: u32, mut fields: &[u64]) -> Option<Result<Recipe>> {
        let source = *fields.split_off_first()?;
        let bits = match record {
            code::OLD_GEP => 0,
            code::OLD_IN_BOUNDS_GEP => 1,
            // The other bits name the index that has a range, which LLVM drops as well.
            code::OLD_IN_RANGE_GEP => fields.split_off_first()? & 1,
            _ => *fields.split_off_first()?,
        };
        let mut range = None;
        if record == code::IN_RANGE_GEP {
            let bits = *fields.split_off_first()?;
            range = Some(take_range(&mut fields, bits).ok()?);
        }
        let (pairs, []) = fields.as_chunks() else { return None };
        Some(self.types.get(source).map(|source| {
            let (opcode, parts) = (Opcode::ElementPointer { source }, pairs.iter().map(|&[_, value]| value).collect());
            Recipe { opcode: Some(opcode), flags: Flags::from_bitcode(opcode, bits), range, parts }
        }))
    }

    fn compound(&mut self, ty: TypeId, Recipe { opcode, flags, range, parts }: Recipe) -> Result<ConstantId> {
        let parts: Vec<_> = parts.iter().map(|&number| self.constant(number)).collect::<Result<_>>()?;
        let module = &mut self.module;
        let constant = match opcode {
            None => module.constants.aggregate(&module.types, ty, &parts),
            // No constant expression freezes, so that opcode stands for an alias here.
            Some(Opcode::Freeze) => {
                Some(parts[0]).filter(|&it| !matches!(module.constants[it].kind, ConstantKind::Asm(_)))
            }
            Some(opcode) => {
                let location = range.map_or(0, |bounds| range_number(module, self.detail, bounds));
                let operands = parts.into_iter().map(Value::Constant).collect();
                let stated = Instruction { opcode, ty, flags, location, operands };
                Some(expression(module, &mut self.budget, self.detail, stated)?)
            }
        };
        constant.filter(|&constant| module.constants[constant].ty == ty).ok_or_else(malformed)
    }
}

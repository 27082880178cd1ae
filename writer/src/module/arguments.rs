//! From what the IR states to the operands that the grammar asks for.

use spivot_common::spirv::OperandKind as Kind;
use spivot_common::spirv::grammar::{Category, Enumerant, Quantifier};
use spivot_common::{Error, Result};
use spivot_llvm::ir;
use spivot_llvm::ir::{Float, TypeId, TypeKind, Value};
use spivot_llvm::metadata::NodeId;

use super::ModuleLowerer;
use crate::code::{Operand, Operands, string_operands};

#[derive(Clone, Copy)]
pub enum Argument<'a> {
    Number(u64),
    Float(f32),
    /// It may spell a number or an enumerant.
    Text(&'a [u8]),
    /// Given as `poison` of that type.
    Type(TypeId),
    Other,
}

impl<'a> Argument<'a> {
    /// A node that holds just one operand counts as that operand.
    pub fn of(module: &'a ir::Module, node: NodeId) -> Self {
        let node = if let &[only] = module.tuple(node) { only } else { node };
        match module.metadata_constant(node) {
            None => module.metadata_string(node).map_or(Self::Other, Self::Text),
            Some(constant) => {
                let ty = module.constants[constant].ty;
                match (module.integer(Value::Constant(constant)), module.types.kind(ty)) {
                    (Some(bits), TypeKind::Float(Float::Single)) => Self::Float(f32::from_bits(bits as u32)),
                    (Some(bits), TypeKind::Float(Float::Double)) => Self::Float(f64::from_bits(bits) as f32),
                    (Some(number), _) => Self::Number(number),
                    (None, _) => Self::Type(ty),
                }
            }
        }
    }

    pub fn all(module: &'a ir::Module, nodes: &[NodeId]) -> Vec<Self> {
        nodes.iter().map(|&node| Self::of(module, node)).collect()
    }

    /// A negative number stands for its two's complement.
    pub fn word(self) -> Option<u32> {
        let number = match self {
            Self::Number(number) => number as i64,
            Self::Text(text) => str::from_utf8(text).ok()?.trim().parse().ok()?,
            _ => return None,
        };
        u32::try_from(number).ok().or(i32::try_from(number).ok().map(i32::cast_unsigned))
    }

    pub fn fits(self, kind: Kind) -> bool {
        match kind {
            Kind::LiteralString => matches!(self, Self::Text(_)),
            Kind::LiteralFloat => self.float().is_some(),
            _ if kind.category() == Category::ValueEnum => self.enumerant(kind).is_some(),
            _ => kind.category() != Category::Id && self.word().is_some(),
        }
    }

    pub fn float(self) -> Option<f32> {
        match self {
            Self::Float(number) => Some(number),
            Self::Text(text) => str::from_utf8(text).ok()?.trim().trim_end_matches('f').parse().ok(),
            _ => None,
        }
    }

    fn enumerant(self, kind: Kind) -> Option<&'static Enumerant> {
        match (self.word(), self) {
            (Some(number), _) => kind.enumerant(number),
            (None, Self::Text(name)) => kind.enumerant_named(str::from_utf8(name).ok()?),
            _ => None,
        }
    }
}

impl ModuleLowerer<'_, '_> {
    /// The operands of a decoration or an execution mode. `None` if one is an enumerant that the target lacks.
    pub(super) fn operands_for(&mut self, owner: &Enumerant, arguments: &[Argument]) -> Result<Option<Operands>> {
        let mut operands = Operands::new();
        let mut rest = arguments;
        for spec in owner.parameters() {
            let wrong =
                || Error::invalid(format!("{} needs {:?} as its operand `{}`", owner.name(), spec.kind, spec.name()));
            let count = if spec.quantifier == Quantifier::Many { rest.len() } else { 1 };
            for &argument in rest.split_off(..count).ok_or_else(wrong)? {
                match (spec.kind, argument) {
                    (Kind::LiteralString, Argument::Text(text)) if !text.contains(&0) => {
                        operands.extend(string_operands(text))
                    }
                    (Kind::LiteralString, _) => return Err(wrong()),
                    (Kind::LiteralFloat, _) => {
                        operands.push(Operand::Literal(argument.float().ok_or_else(wrong)?.to_bits()))
                    }
                    (Kind::IdRef, Argument::Type(ty)) => operands.push(Operand::Type(self.value_type(ty)?)),
                    (kind, _) if kind.category() == Category::ValueEnum => {
                        let enumerant = argument.enumerant(kind).ok_or_else(wrong)?;
                        if !self.builder.target.meets(&enumerant.needs) {
                            return Ok(None);
                        }
                        operands.push(Operand::Enum(kind, enumerant.value));
                    }
                    (kind, _) => {
                        let word = argument.word().ok_or_else(wrong)?;
                        operands.push(match kind.category() {
                            Category::Id => self.builder.u32(word).into(),
                            Category::BitEnum => Operand::Enum(kind, word),
                            _ => Operand::Literal(word),
                        });
                    }
                }
            }
        }
        Ok(Some(operands))
    }
}

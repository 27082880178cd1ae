//! From a call's values to an instruction's operands: the grammar says which of them are literals.

use smallvec::SmallVec;
use spivot_common::registry::{Instruction, semantics};
use spivot_common::spirv::grammar::{Category, OperandSpec, Quantifier};
use spivot_common::spirv::{OperandKind, Scope};
use spivot_common::{Error, Result};

use super::Site;
use crate::code::{Id, Operand, Operands, Ty};

/// Whether the instruction takes just so many ids, which need no check.
pub fn takes_plain_ids(instruction: Instruction, count: usize) -> bool {
    let specs = instruction.operands();
    specs.len() == count
        && specs.iter().all(|spec| spec.kind == OperandKind::IdRef && spec.quantifier == Quantifier::One)
}

impl Site<'_, '_, '_> {
    pub(super) fn by_grammar(&mut self, instruction: Instruction, values: &[Id]) -> Result<Operands> {
        // This is a stack, so the next operand stands last.
        let mut pending: SmallVec<[&OperandSpec; 8]> = instruction.operands().iter().rev().collect();
        let mut operands = Operands::new();
        for &value in values {
            let spec = pending.pop().ok_or_else(|| self.impossible())?;
            if spec.quantifier == Quantifier::Many {
                pending.push(spec);
            }
            let operand = if spec.kind == OperandKind::IdRef { value.into() } else { self.as_kind(spec, value)? };
            if let Operand::Enum(kind, word) = operand {
                let start = pending.len();
                for part in kind.parts(word) {
                    let enumerant =
                        kind.enumerant(part).ok_or_else(|| self.bad_operand(spec, &format!("cannot be {word}")))?;
                    if !self.target().could_meet(&enumerant.needs) && !self.is_emulated(instruction) {
                        return Err(self
                            .target()
                            .unmet(&format!("{} in `{}`", enumerant.name(), self.identifier), &enumerant.needs));
                    }
                    pending.extend(enumerant.parameters());
                }
                pending[start..].reverse();
            }
            operands.push(operand);
        }
        if pending.iter().any(|spec| spec.quantifier == Quantifier::One) {
            return Err(self.impossible());
        }
        Ok(operands)
    }

    fn is_emulated(&self, instruction: Instruction) -> bool {
        matches!(instruction, Instruction::Core(op) if op.info().is_some_and(|info| !self.target().meets(&info.needs)))
    }

    fn as_kind(&mut self, spec: &OperandSpec, value: Id) -> Result<Operand> {
        let builder = &self.lowerer.builder;
        let (bits, ty) = (builder.code.known_bits(value), builder.ty(value));
        let is_integer = builder.code.types.lanes(ty) == 1 && (builder.code.types.is_int(ty) || ty == Ty::BOOL);
        match (spec.kind, spec.kind.category()) {
            (OperandKind::IdScope | OperandKind::IdMemorySemantics, _) if !is_integer => Err(self.impossible()),
            (OperandKind::IdScope, _) if bits.is_some_and(|scope| scope > Scope::Invocation.0.into()) => {
                Err(self.bad_operand(spec, "is no scope of OpenCL"))
            }
            (OperandKind::IdMemorySemantics, _) if let Some(bits) = bits => {
                Ok(self.builder().u32(semantics::for_kernel(bits as u32)).into())
            }
            (OperandKind::IdScope | OperandKind::IdMemorySemantics, _) => Ok(self.adapt(value, Ty::U32).into()),
            (_, Category::Id) => Ok(value.into()),
            (OperandKind::LiteralString, _) | (_, Category::Composite) => {
                Err(self.bad_operand(spec, "cannot be passed in a call"))
            }
            (kind, category) => {
                let word =
                    bits.filter(|_| is_integer).ok_or_else(|| self.bad_operand(spec, "must be a constant integer"))?
                        as u32;
                Ok(if category == Category::Literal { Operand::Literal(word) } else { Operand::Enum(kind, word) })
            }
        }
    }

    fn bad_operand(&self, spec: &OperandSpec, fault: &str) -> Error {
        let name = if spec.name().is_empty() { format!("{:?}", spec.kind) } else { spec.name().to_owned() };
        self.refused(&format!("its operand `{name}` {fault}"))
    }
}

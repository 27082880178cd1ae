//! Constants as values.

use spivot_common::spirv::Op;
use spivot_common::{Error, Result};
use spivot_llvm::ir;
use spivot_llvm::ir::{Cast, ConstantId, ConstantKind, IntOp, Opcode, TypeId, TypeKind, Value, little_endian};

use super::FunctionLowerer;
use crate::builder::{Holding, Int};
use crate::code::Id;

impl FunctionLowerer<'_, '_> {
    /// In a function, a constant expression becomes instructions wherever it is used.
    #[inline]
    pub fn constant(&mut self, constant: ConstantId) -> Result<Id> {
        match self.state.constants[constant] {
            Some(known) if self.code.in_initializer || self.code.is_plain_constant(known) => Ok(known),
            _ => self.new_constant(constant),
        }
    }

    fn new_constant(&mut self, constant: ConstantId) -> Result<Id> {
        let module = self.module;
        let ty = module.constants[constant].ty;
        let id = match &module.constants[constant].kind {
            &ConstantKind::Variable(variable) => return self.variable_address(variable),
            &ConstantKind::Function(function) => self.globals().function_address(function, ty)?,
            ConstantKind::Expression(expression) if self.code.in_initializer && !self.is_specializable(expression) => {
                let keyword = expression.opcode.keyword();
                return Err(Error::unsupported(format!("SPIR-V cannot compute this `{keyword}` in an initializer")));
            }
            ConstantKind::Expression(expression) => self.lower_expression(expression)?,
            ConstantKind::Bits(limbs) => self.scalar_constant(ty, limbs)?,
            ConstantKind::Undefined { .. } => self.undefined(ty)?,
            ConstantKind::Null => {
                let value_type = self.value_type(ty)?;
                self.code.null(value_type)
            }
            ConstantKind::Aggregate(members) => {
                let members = members.iter().map(|&member| self.value(Value::Constant(member)));
                let members: Vec<_> = members.collect::<Result<_>>()?;
                self.join_members(&members, ty)?
            }
            ConstantKind::Data(bytes) => {
                let members = self.data_elements(ty, bytes)?;
                self.join_members(&members, ty)?
            }
            ConstantKind::Asm(_) | ConstantKind::Unsupported => {
                return Err(Error::unsupported(
                    "SPIR-V cannot express the address of a block, or a constant of its kind",
                ));
            }
        };
        if self.code[id].is_global {
            self.state.constants[constant] = Some(id);
        }
        Ok(id)
    }

    /// Whether `OpSpecConstantOp` can compute it. Old releases allow nearly every instruction in a constant.
    fn is_specializable(&self, expression: &ir::Instruction) -> bool {
        let types = &self.module.types;
        let is_narrow_integer =
            |ty| !matches!(types.scalar_kind(ty), TypeKind::Float(_)) && (1..=64).contains(&types.scalar_bits(ty));
        match expression.opcode {
            Opcode::Int(IntOp::Add | IntOp::Sub | IntOp::Xor)
            | Opcode::ElementPointer { .. }
            | Opcode::Cast(Cast::BitCast) => true,
            _ => {
                is_narrow_integer(expression.ty)
                    && expression.operands.iter().all(|&operand| is_narrow_integer(self.type_of(operand)))
            }
        }
    }

    /// Whether it holds no address.
    pub fn is_plain(&self, constant: ConstantId) -> bool {
        match &self.module.constants[constant].kind {
            ConstantKind::Bits(_) | ConstantKind::Null | ConstantKind::Undefined { .. } | ConstantKind::Data(_) => true,
            ConstantKind::Aggregate(members) => members.iter().all(|&member| self.is_plain(member)),
            _ => false,
        }
    }

    /// An integer that must be zero-extended cannot be left undefined.
    pub fn undefined(&mut self, ty: TypeId) -> Result<Id> {
        let value_type = self.value_type(ty)?;
        let is_extended = match *self.module.types.kind(self.module.types.scalar(ty)) {
            TypeKind::Int(bits) => matches!(self.code.holding(Int::scalar(bits)), Holding::Narrow(_) | Holding::Limbs),
            _ => false,
        };
        Ok(if is_extended { self.code.null(value_type) } else { self.code.undef(value_type) })
    }

    fn scalar_constant(&mut self, ty: TypeId, limbs: &[u64]) -> Result<Id> {
        let value_type = self.value_type(ty)?;
        Ok(match *self.module.types.kind(ty) {
            TypeKind::Int(bits) => self.code.int_from_fn(Int::scalar(bits), |index| limbs[index]),
            _ => self.code.constant(value_type, limbs[0]),
        })
    }

    pub(super) fn data_elements(&mut self, ty: TypeId, bytes: &[u8]) -> Result<Vec<Id>> {
        let (element, _) = self.module.types.member(ty, 0);
        let element_type = self.value_type(element)?;
        let elements = bytes.chunks(self.module.types.scalar_bits(element) as usize / 8);
        Ok(elements.map(|bytes| self.code.constant(element_type, little_endian(bytes))).collect())
    }

    fn join_members(&mut self, members: &[Id], ty: TypeId) -> Result<Id> {
        if self.module.types.lanes(ty).is_some() {
            return self.join_lanes(members, ty);
        }
        let value_type = self.value_type(ty)?;
        Ok(self.code.compose(value_type, members))
    }

    /// `freeze`. SPIR-V has no poison, so only an explicit `undef` needs settling.
    pub fn freeze(&mut self, value: Value) -> Result<Id> {
        let (id, ty) = (self.value(value)?, self.type_of(value));
        let id = self.settle(id);
        Ok(match *self.module.types.kind(self.module.types.scalar(ty)) {
            TypeKind::Int(bits) if self.code.types.is_int(self.code.ty(id)) => self.code.keep_low(bits, id),
            _ => id,
        })
    }

    fn settle(&mut self, id: Id) -> Id {
        let ty = self.code.ty(id);
        match self.code[id].op {
            Op::Undef => self.code.null(ty),
            Op::ConstantComposite => {
                let members: Vec<_> = self.code.members(id).into_iter().map(|member| self.settle(member)).collect();
                self.code.constant_composite(ty, &members)
            }
            _ => id,
        }
    }
}

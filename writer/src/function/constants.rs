//! Constants as values.

use rustc_hash::FxHashSet;
use smallvec::{SmallVec, smallvec};
use spivot_common::consumer::Extension;
use spivot_common::spirv::Op;
use spivot_common::{Error, Result};
use spivot_llvm::ir;
use spivot_llvm::ir::{Cast, ConstantId, ConstantKind, IntOp, Opcode, TypeId, TypeKind, Value, little_endian};

use super::FunctionLowerer;
use crate::builder::{Holding, Int};
use crate::code::Id;

/// A deeper constant may use one part many times over, and is lowered once for a block. A lookup would cost a shallow
/// one more than it saves.
const SHARED_DEPTH: u32 = 3;

impl FunctionLowerer<'_, '_> {
    /// In a function, a constant expression becomes instructions in each block that uses it.
    #[inline(always)]
    pub fn constant(&mut self, constant: ConstantId) -> Result<Id> {
        match self.state.constants[constant] {
            Some(known) if self.builder.in_initializer || self.builder.code.is_plain_constant(known) => Ok(known),
            _ => self.new_constant(constant),
        }
    }

    #[inline(never)]
    fn new_constant(&mut self, constant: ConstantId) -> Result<Id> {
        let module = self.module;
        let ir::Constant { ty, depth, .. } = module.constants[constant];
        let is_shared = depth >= SHARED_DEPTH && !self.builder.in_initializer;
        if is_shared && let Some(&known) = self.function.deep_constants.get(&(constant, self.builder.current_block())) {
            return Ok(known);
        }
        let id = match &module.constants[constant].kind {
            &ConstantKind::Variable(variable) => return self.variable_address(variable),
            &ConstantKind::Function(function) => self.globals().function_address(function, ty)?,
            ConstantKind::Expression(expression)
                if self.builder.in_initializer && !self.is_specializable(expression) =>
            {
                let keyword = expression.opcode.keyword();
                return Err(Error::unsupported(format!("SPIR-V cannot compute this `{keyword}` in an initializer")));
            }
            ConstantKind::Expression(expression) => self.lower_expression(expression)?,
            ConstantKind::Bits(limbs) => self.scalar_constant(ty, limbs)?,
            ConstantKind::Undefined { is_poison } => match self.undefined(ty)? {
                any if *is_poison && self.has_poison() && self.builder.code[any].op == Op::Undef => {
                    let ty = self.builder.ty(any);
                    self.builder.code.intern(Op::PoisonKHR, ty, &[])
                }
                any => any,
            },
            ConstantKind::Null => {
                let value_type = self.value_type(ty)?;
                self.builder.null(value_type)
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
            ConstantKind::Alias(_) | ConstantKind::Asm(_) | ConstantKind::Unsupported => {
                return Err(Error::unsupported(
                    "SPIR-V cannot express the address of a block, or a constant of its kind",
                ));
            }
        };
        if self.builder.code[id].is_global {
            self.state.constants[constant] = Some(id);
        } else if is_shared {
            self.function.deep_constants.insert((constant, self.builder.current_block()), id);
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
        let (mut pending, mut seen): (SmallVec<[_; 4]>, _) = (smallvec![constant], FxHashSet::default());
        while let Some(next) = pending.pop() {
            match &self.module.constants[next].kind {
                ConstantKind::Bits(_) | ConstantKind::Null | ConstantKind::Undefined { .. } | ConstantKind::Data(_) => {
                }
                ConstantKind::Aggregate(members) => {
                    pending.extend(members.iter().copied().filter(|&it| seen.insert(it)))
                }
                _ => return false,
            }
        }
        true
    }

    /// An integer that must be zero-extended cannot be left undefined.
    pub fn undefined(&mut self, ty: TypeId) -> Result<Id> {
        let value_type = self.value_type(ty)?;
        let is_extended = match *self.module.types.kind(self.module.types.scalar(ty)) {
            TypeKind::Int(bits) => {
                matches!(self.builder.holding(Int::scalar(bits)), Holding::Narrow(_) | Holding::Limbs)
            }
            _ => false,
        };
        Ok(if is_extended { self.builder.null(value_type) } else { self.builder.code.undef(value_type) })
    }

    fn scalar_constant(&mut self, ty: TypeId, limbs: &[u64]) -> Result<Id> {
        let value_type = self.value_type(ty)?;
        Ok(match *self.module.types.kind(ty) {
            TypeKind::Int(bits) => self.builder.int_from_fn(Int::scalar(bits), |index| limbs[index]),
            _ => self.builder.constant(value_type, limbs[0]),
        })
    }

    pub(super) fn data_elements(&mut self, ty: TypeId, bytes: &[u8]) -> Result<Vec<Id>> {
        let (element, _) = self.module.types.member(ty, 0);
        let element_type = self.value_type(element)?;
        let elements = bytes.chunks(self.module.types.scalar_bits(element) as usize / 8);
        Ok(elements.map(|bytes| self.builder.constant(element_type, little_endian(bytes))).collect())
    }

    fn join_members(&mut self, members: &[Id], ty: TypeId) -> Result<Id> {
        if self.module.types.lanes(ty).is_some() {
            return self.join_lanes(members, ty);
        }
        let value_type = self.value_type(ty)?;
        Ok(self.builder.compose(value_type, members))
    }

    fn has_poison(&self) -> bool {
        self.builder.target.asks_for(Extension::SPV_KHR_poison_freeze)
    }

    /// `freeze`. Where SPIR-V has none, the pass `freeze` has given its operand a value already.
    pub fn freeze(&mut self, value: Value) -> Result<Id> {
        let (mut id, ty) = (self.value(value)?, self.type_of(value));
        if self.has_poison() {
            id = self.builder.op(Op::FreezeKHR, self.builder.ty(id), &[id]);
        }
        Ok(match *self.module.types.kind(self.module.types.scalar(ty)) {
            TypeKind::Int(bits) if self.builder.code.types.is_int(self.builder.ty(id)) => {
                self.builder.keep_low(bits, id)
            }
            _ => id,
        })
    }
}

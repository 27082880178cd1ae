//! Builtin variables. They are in the Input storage class, whose pointers can be neither cast nor passed: a load at a
//! known offset takes its value from the variable directly, and any other use of the address gets a private copy.

use spivot_common::spirv::{BuiltIn, Op};
use spivot_common::{Error, Result};
use spivot_llvm::ir;
use spivot_llvm::ir::{Cast, ConstantKind, Opcode, TypeId, TypeKind, Value, VariableId};

use super::{Binding, FunctionLowerer};
use crate::builder::{Int, MemoryOptions};
use crate::code::{Id, Ids, Operand, Symbol};
use spivot_common::registry::builtin_of;

#[derive(Clone, Copy)]
pub struct BuiltinAddress {
    pub variable: VariableId,
    pub offset: u64,
}

impl FunctionLowerer<'_, '_> {
    /// The whole value, which the function loads once, at its start.
    pub fn load_builtin(&mut self, builtin: BuiltIn) -> Result<Id> {
        if let Some(&(_, known)) = self.function.builtin_loads.iter().find(|&&(known, _)| known == builtin) {
            return Ok(known);
        }
        let variable = self.globals().builtin_variable(builtin)?;
        let Operand::Type(content) = self.builder.code.operands(variable)[0] else {
            unreachable!("a variable has a type")
        };
        let load = self.builder.code.create(Op::Load, content, &[variable.into()]);
        self.builder.code[load].place = Default::default();
        self.function.builtin_loads.push((builtin, load));
        Ok(load)
    }

    #[inline(always)]
    pub fn builtin_address(&self, pointer: Value) -> Option<BuiltinAddress> {
        if self.state.has_builtin_globals { self.find_builtin_address(pointer) } else { None }
    }

    /// The binding of an instruction whose result points into a builtin variable.
    #[inline(always)]
    pub fn bind_builtin_address(&mut self, instruction: &ir::Instruction) -> Option<Binding> {
        let address = self.state.has_builtin_globals.then(|| self.derived_builtin_address(instruction))??;
        self.function.builtin_addresses.push(address);
        Some(Binding::BuiltinAddress(self.function.builtin_addresses.len() as u32 - 1))
    }

    fn find_builtin_address(&self, pointer: Value) -> Option<BuiltinAddress> {
        match pointer {
            Value::Instruction(position) => match self.function.bindings[position]? {
                Binding::BuiltinAddress(place) => Some(self.function.builtin_addresses[place as usize]),
                Binding::Id(_) => None,
            },
            _ => match self.module.constant(pointer)? {
                &ConstantKind::Variable(variable) if self.builder.code.symbol(Symbol::Variable(variable)).is_none() => {
                    builtin_of(self.module, variable).map(|_| BuiltinAddress { variable, offset: 0 })
                }
                ConstantKind::Expression(expression) => self.derived_builtin_address(expression),
                _ => None,
            },
        }
    }

    /// The result of a cast or of a `getelementptr` with constant indices.
    fn derived_builtin_address(&self, instruction: &ir::Instruction) -> Option<BuiltinAddress> {
        let operands = &instruction.operands[..];
        match instruction.opcode {
            Opcode::Cast(Cast::AddrSpaceCast | Cast::BitCast) => self.builtin_address(operands[0]),
            Opcode::ElementPointer { .. } => {
                let base = self.builtin_address(operands[0])?;
                Some(BuiltinAddress {
                    offset: base.offset.wrapping_add(self.module.constant_offset(instruction)?),
                    ..base
                })
            }
            _ => None,
        }
    }

    /// The integers that the IR's declaration of the variable consists of. They may be of another width than ours.
    fn declared_lane(&self, variable: VariableId) -> Result<TypeId> {
        let declaration = &self.module.variables[variable];
        let mut ty = declaration.ty;
        while self.module.types.member_count(ty) != 0 {
            ty = self.module.types.member(ty, 0).0;
        }
        match self.module.types.kind(ty) {
            TypeKind::Int(8 | 16 | 32 | 64) => Ok(ty),
            _ => Err(Error::invalid(format!(
                "the builtin variable `{}` does not hold integers",
                ir::display(&declaration.name)
            ))),
        }
    }

    fn builtin_lanes(
        &mut self,
        variable: VariableId,
        lane: TypeId,
        range: std::ops::Range<u64>,
    ) -> Result<Option<Ids>> {
        let Some(builtin) = builtin_of(self.module, variable) else { return Ok(None) };
        let whole = self.load_builtin(builtin)?;
        let types = &self.builder.code.types;
        let (own, count) =
            (Int::scalar(types.scalar_bits(self.builder.ty(whole))), types.lanes(self.builder.ty(whole)));
        let declared = self.int_of(lane, 1);
        let lane_at = |index: u64| {
            let value = match count {
                _ if index >= count.into() => return self.builder.int_constant(declared, 0),
                1 => whole,
                _ => self.builder.extract(whole, index as u32),
            };
            self.builder.int_resize(own, declared.bits, false, value)
        };
        Ok(Some(range.map(lane_at).collect()))
    }

    /// `None` where the load takes no whole lanes.
    pub fn load_builtin_at(&mut self, address: BuiltinAddress, ty: TypeId) -> Result<Option<Id>> {
        let lane = self.declared_lane(address.variable)?;
        let lane_size = self.module.types[lane].size;
        let count = u64::from(self.module.types.lanes(ty).unwrap_or(1));
        let is_narrower =
            matches!(self.module.types.kind(ty), &TypeKind::Int(bits) if bits < self.module.types.scalar_bits(lane));
        if !address.offset.is_multiple_of(lane_size) || self.module.types.scalar(ty) != lane && !is_narrower {
            return Ok(None);
        }
        let first = (address.offset / lane_size).min(u32::MAX.into());
        let Some(lanes) = self.builtin_lanes(address.variable, lane, first..first + count)? else { return Ok(None) };
        if is_narrower {
            return Ok(Some(self.builder.int_resize(
                self.int_of(lane, 1),
                self.module.types.scalar_bits(ty),
                false,
                lanes[0],
            )));
        }
        self.join_lanes(&lanes, ty).map(Some)
    }

    pub fn pointer_into_builtin_copy(&mut self, address: BuiltinAddress) -> Result<Id> {
        if self.builder.in_initializer {
            return Err(Error::unsupported("an initializer cannot hold the address of a builtin variable"));
        }
        let known = self.function.builtin_copies.iter().find(|&&(variable, _)| variable == address.variable);
        let copy = match known {
            Some(&(_, copy)) => copy,
            None => {
                std::mem::swap(&mut self.builder.body, &mut self.function.prologue);
                let copy = self.copy_builtin(address.variable);
                std::mem::swap(&mut self.builder.body, &mut self.function.prologue);
                copy?
            }
        };
        Ok(self.builder.byte_offset(copy, address.offset))
    }

    fn copy_builtin(&mut self, variable: VariableId) -> Result<Id> {
        const MOST_LANES: u64 = 4;
        let (declaration, lane) = (&self.module.variables[variable], self.declared_lane(variable)?);
        let ir::Type { size, alignment, .. } = self.module.types[declaration.ty];
        let count = self
            .module
            .types
            .lanes(declaration.ty)
            .map_or(size / self.module.types[lane].size, u64::from)
            .clamp(1, MOST_LANES);
        let lanes = self.builtin_lanes(variable, lane, 0..count)?.unwrap_or_default();
        let lane_type = self.builder.ty(lanes[0]);
        let content = self.builder.code.types.vector(lane_type, count as u32);
        let value = if count == 1 { lanes[0] } else { self.builder.compose(content, &lanes) };
        let alignment = alignment.max(declaration.alignment);
        let copy = self.builder.variable(content);
        self.builder.align(copy, alignment);
        self.builder.store_direct(copy, value, MemoryOptions::aligned(alignment));
        self.function.builtin_copies.push((variable, copy));
        Ok(copy)
    }
}

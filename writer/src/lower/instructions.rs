//! Sends each instruction other than a terminator to its lowering.

use spivot_common::Result;
use spivot_common::spirv::Op;
use spivot_llvm::ir;
use spivot_llvm::ir::{Opcode, Ordering};

use super::calls::Callees;
use crate::function::{Binding, FunctionLowerer};

impl<'a> FunctionLowerer<'_, 'a> {
    #[inline]
    pub(super) fn lower_instruction(
        &mut self,
        instruction: &'a ir::Instruction,
        callees: &mut Callees,
    ) -> Result<Option<Binding>> {
        let (ty, operands) = (instruction.ty, &instruction.operands[..]);
        if let Some(binding) = self.bind_builtin_address(instruction) {
            return Ok(Some(binding));
        }
        let result = match instruction.opcode {
            Opcode::Phi => {
                let ty = self.value_type(ty)?;
                self.code.emit(Op::Phi, ty, &[])
            }
            Opcode::Call { signature, .. } => {
                return Ok(self.lower_call(instruction, signature, callees)?.map(Binding::Id));
            }
            Opcode::Alloca { content, alignment_log2 } => self.allocate(content, operands[0], 1 << alignment_log2)?,
            Opcode::Load(access) => {
                if let Some(address) = self.builtin_address(operands[0])
                    && let Some(value) = self.load_builtin_at(address, ty)?
                {
                    value
                } else if access.ordering == Ordering::NotAtomic {
                    let pointer = self.pointer(operands[0])?;
                    self.load(ty, pointer, self.memory_options(1 << access.alignment_log2))?
                } else {
                    self.lower_atomic_load(ty, operands[0], access)?
                }
            }
            Opcode::Store(access) => {
                let value = self.value(operands[0])?;
                if access.ordering == Ordering::NotAtomic {
                    let (pointer, options) =
                        (self.pointer(operands[1])?, self.memory_options(1 << access.alignment_log2));
                    self.store(self.type_of(operands[0]), pointer, value, options)?;
                } else {
                    let at = self.atomic_site(operands[1], access)?;
                    self.code.atomic_store(at, value)?;
                }
                return Ok(None);
            }
            Opcode::Fence(access) => {
                self.fence(access);
                return Ok(None);
            }
            Opcode::CompareExchange { access, failure } => {
                self.lower_compare_exchange(ty, operands, access, failure)?
            }
            Opcode::ReadModifyWrite(access, op) => {
                let (at, value) = (self.atomic_site(operands[0], access)?, self.value(operands[1])?);
                self.code.read_modify_write(op, at, value)?
            }
            _ => {
                let result = self.lower_expression(instruction)?;
                self.carry_flags(instruction, result);
                result
            }
        };
        Ok(Some(Binding::Id(result)))
    }
}

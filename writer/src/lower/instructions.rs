//! Sends each instruction other than a terminator to its lowering.

use spivot_common::Result;
use spivot_common::spirv::Op;
use spivot_llvm::ir;
use spivot_llvm::ir::{Access, Flags, Opcode, Operation, Ordering, TypeId, Value};

use super::calls::Callees;
use crate::code::{Id, pseudo};
use crate::function::{Binding, FunctionLowerer};

impl<'a> FunctionLowerer<'_, 'a> {
    /// This part has the instructions that unoptimised code mostly consists of, and is small enough to be inlined.
    #[inline(always)]
    pub(super) fn lower_instruction(
        &mut self,
        instruction: &'a ir::Instruction,
        callees: &mut Callees,
    ) -> Result<Option<Binding>> {
        let (ty, flags) = (instruction.ty, instruction.flags);
        if let Some(binding) = self.bind_builtin_address(instruction) {
            return Ok(Some(binding));
        }
        let result = match (instruction.opcode, &instruction.operands[..]) {
            (Opcode::Load(access), &[pointer]) => self.lower_load(ty, pointer, access, flags)?,
            (Opcode::Store(access), &[value, pointer]) => {
                return self.lower_store(value, pointer, access, flags).map(|()| None);
            }
            (Opcode::ElementPointer { source }, &[base, ref indices @ ..]) => {
                self.element_pointer(source, ty, base, indices, flags.contains(Flags::IN_BOUNDS))?
            }
            _ => return Ok(self.lower_rarer(instruction, callees)?.map(Binding::Id)),
        };
        Ok(Some(Binding::Id(result)))
    }

    #[inline(always)]
    fn lower_load(&mut self, ty: TypeId, pointer: Value, access: Access, flags: Flags) -> Result<Id> {
        if let Some(address) = self.builtin_address(pointer)
            && let Some(value) = self.load_builtin_at(address, ty)?
        {
            return Ok(value);
        }
        if access.ordering != Ordering::NotAtomic {
            return self.lower_atomic_load(ty, pointer, access);
        }
        let pointer = self.pointer(pointer)?;
        self.load(ty, pointer, self.memory_options(1 << access.alignment_log2, flags))
    }

    #[inline(always)]
    fn lower_store(&mut self, value: Value, pointer: Value, access: Access, flags: Flags) -> Result<()> {
        let (stored, value) = (self.type_of(value), self.value(value)?);
        if access.ordering != Ordering::NotAtomic {
            let at = self.atomic_site(pointer, access)?;
            return self.builder.atomic_store(at, value);
        }
        let pointer = self.pointer(pointer)?;
        self.store(stored, pointer, value, self.memory_options(1 << access.alignment_log2, flags))
    }

    #[inline(never)]
    fn lower_rarer(&mut self, instruction: &'a ir::Instruction, callees: &mut Callees) -> Result<Option<Id>> {
        let ty = instruction.ty;
        let result = match instruction.operation() {
            Operation::Phi(_) => {
                let ty = self.value_type(ty)?;
                self.builder.emit(Op::Phi, ty, &[])
            }
            Operation::Call(call) => {
                let start = self.builder.body.len();
                let Some(result) = self.lower_call(call, ty, callees)? else { return Ok(None) };
                if self.builder.code[result].op == pseudo::OPENCL
                    && self.builder.body.get(start..).and_then(<[_]>::last) == Some(&result)
                {
                    self.carry_fast_math(instruction, result);
                }
                result
            }
            Operation::Alloca { content, count, alignment } => self.allocate(content, count, alignment)?,
            Operation::Fence(access) => {
                self.fence(access);
                return Ok(None);
            }
            Operation::CompareExchange { pointer, expected, desired, access, failure } => {
                self.lower_compare_exchange(ty, [pointer, expected, desired], access, failure)?
            }
            Operation::ReadModifyWrite { op, pointer, value, access } => {
                let (at, value) = (self.atomic_site(pointer, access)?, self.value(value)?);
                self.builder.read_modify_write(op, at, value)?
            }
            _ => {
                let result = self.lower_expression(instruction)?;
                self.carry_flags(instruction, result);
                result
            }
        };
        Ok(Some(result))
    }
}

//! Sends each instruction other than a terminator to its lowering.

use smallvec::SmallVec;
use spivot_common::spirv::Op;
use spivot_common::{Error, Result};
use spivot_llvm::ir::{self, Flags, Opcode, Ordering, TypeKind, Value};

use super::{Binding, Lowerer};
use crate::code::Id;

impl<'a> Lowerer<'a> {
    #[inline]
    pub(super) fn lower_instruction(&mut self, instruction: &'a ir::Instruction) -> Result<Option<Binding>> {
        let (ty, operands) = (instruction.ty, &instruction.operands[..]);
        if let Some(address) = self.derived_builtin_address(instruction) {
            return Ok(Some(Binding::BuiltinAddress(address)));
        }
        let result = match instruction.opcode {
            Opcode::Phi => {
                let ty = self.value_type(ty)?;
                self.code.emit(Op::Phi, ty, &[])
            }
            Opcode::Call { signature, .. } => return Ok(self.lower_call(instruction, signature)?.map(Binding::Id)),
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
                    self.atomic_store(at, value)?;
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
                self.read_modify_write(op, at, value)?
            }
            _ => {
                let result = self.lower_expression(instruction)?;
                self.carry_flags(instruction, result);
                result
            }
        };
        Ok(Some(Binding::Id(result)))
    }

    /// An instruction without effects, or a constant expression.
    #[inline]
    pub(super) fn lower_expression(&mut self, instruction: &ir::Instruction) -> Result<Id> {
        let (ty, operands) = (instruction.ty, &instruction.operands[..]);
        match instruction.opcode {
            Opcode::Int(op) => self
                .lanewise(ty, operands, |this, ids, lanes| Ok(this.int_op(op, this.int_of(ty, lanes), ids[0], ids[1]))),
            Opcode::Float(op) => self.lanewise(ty, operands, |this, ids, lanes| {
                Ok(this.float_op(op, this.real_of(ty, lanes), ids[0], ids[1]))
            }),
            Opcode::FloatNegate => {
                self.lanewise(ty, operands, |this, ids, lanes| Ok(this.float_negate(this.real_of(ty, lanes), ids[0])))
            }
            Opcode::IntCompare(predicate) => {
                let compared = self.type_of(operands[0]);
                let is_pointer =
                    matches!(self.module.types.kind(self.module.types.scalar(compared)), TypeKind::Pointer(_));
                self.lanewise(ty, operands, |this, ids, lanes| {
                    let int = this.int_of(compared, lanes);
                    let [left, right] =
                        [ids[0], ids[1]].map(|id| if is_pointer { this.pointer_to_int(int.bits, id) } else { id });
                    Ok(this.int_compare(predicate, int, left, right))
                })
            }
            Opcode::FloatCompare(predicate) => {
                let compared = self.type_of(operands[0]);
                self.lanewise(ty, operands, |this, ids, lanes| {
                    Ok(this.float_compare(predicate, this.real_of(compared, lanes), ids[0], ids[1]))
                })
            }
            Opcode::Cast(cast) => self.lower_cast(cast, operands[0], ty),
            Opcode::Select => self.lanewise(ty, operands, |this, ids, _| Ok(this.choose(ids[0], ids[1], ids[2]))),
            Opcode::Freeze => self.freeze(operands[0]),
            Opcode::ElementPointer { source } => {
                self.element_pointer(source, ty, operands, instruction.flags.contains(Flags::IN_BOUNDS))
            }
            Opcode::ExtractElement => self.extract_element(operands[0], operands[1]),
            Opcode::InsertElement => self.insert_element(operands[0], operands[1], operands[2]),
            Opcode::Shuffle => self.shuffle(ty, [operands[0], operands[1]], operands[2]),
            Opcode::ExtractValue => self.extract_value(operands[0], &indices(operands)),
            Opcode::InsertValue => self.insert_value(operands[0], operands[1], &indices(operands)),
            Opcode::VariadicArgument => Err(variadic_arguments()),
            _ => Err(Error::invalid("the LLVM IR is invalid: a terminator stands inside a block")),
        }
    }
}

fn indices(operands: &[Value]) -> SmallVec<[u32; 16]> {
    operands.iter().filter_map(|operand| if let &Value::Index(index) = operand { Some(index) } else { None }).collect()
}

pub(super) fn variadic_arguments() -> Error {
    Error::unsupported("SPIR-V cannot express variadic arguments").with_help("pass the arguments in an array")
}

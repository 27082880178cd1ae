//! Instructions without effects, which may also be constant expressions.

use spivot_common::spirv::Op;
use spivot_common::{Error, Result};
use spivot_llvm::ir;
use spivot_llvm::ir::{Cast, Flags, Operation, TypeId, TypeKind, Value};

use super::FunctionLowerer;
use crate::code::Id;

impl FunctionLowerer<'_, '_> {
    /// An instruction without effects, or a constant expression.
    pub fn lower_expression(&mut self, instruction: &ir::Instruction) -> Result<Id> {
        let ty = instruction.ty;
        match instruction.operation() {
            Operation::Int { op, left, right } => self.arithmetic(ty, [left, right], |this, ids, lanes| {
                Ok(this.builder.int_op(op, this.int_of(ty, lanes), ids[0], ids[1]))
            }),
            Operation::Float { op, left, right } => self.arithmetic(ty, [left, right], |this, ids, lanes| {
                Ok(this.builder.float_op(op, this.real_of(ty, lanes), ids[0], ids[1]))
            }),
            Operation::FloatNegate(value) => self.lanewise(ty, &[value], |this, ids, lanes| {
                Ok(this.builder.float_negate(this.real_of(ty, lanes), ids[0]))
            }),
            Operation::IntCompare { predicate, left, right } => {
                let compared = self.type_of(left);
                let is_pointer = matches!(self.module.types.scalar_kind(compared), TypeKind::Pointer(_));
                self.lanewise(ty, &[left, right], |this, ids, lanes| {
                    let int = this.int_of(compared, lanes);
                    let [left, right] = [ids[0], ids[1]]
                        .map(|id| if is_pointer { this.builder.pointer_to_int(int.bits, id) } else { id });
                    Ok(this.builder.int_compare(predicate, int, left, right))
                })
            }
            Operation::FloatCompare { predicate, left, right } => {
                let compared = self.type_of(left);
                self.lanewise(ty, &[left, right], |this, ids, lanes| {
                    Ok(this.builder.float_compare(predicate, this.real_of(compared, lanes), ids[0], ids[1]))
                })
            }
            Operation::Cast { cast, value } => self.lower_cast(cast, value, ty),
            Operation::Select { condition, yes, no } => {
                self.lanewise(ty, &[condition, yes, no], |this, ids, _| Ok(this.builder.choose(ids[0], ids[1], ids[2])))
            }
            Operation::Freeze(value) => self.freeze(value),
            Operation::ElementPointer { source, base, indices } => {
                self.element_pointer(source, ty, base, indices, instruction.flags.contains(Flags::IN_BOUNDS))
            }
            Operation::ExtractElement { vector, index } => self.extract_element(vector, index),
            Operation::InsertElement { vector, element, index } => self.insert_element(vector, element, index),
            Operation::Shuffle { left, right, mask } => self.shuffle(ty, [left, right], mask),
            Operation::ExtractValue { whole, path } => self.extract_value(whole, path),
            Operation::InsertValue { whole, member, path } => self.insert_value(whole, member, path),
            _ => Err(Error::invalid("the LLVM IR is invalid: a terminator stands inside a block")),
        }
    }

    /// Works like [`Self::lanewise`] for two numbers of the result's type, which leaves less to look up.
    #[inline(always)]
    fn arithmetic(
        &mut self,
        ty: TypeId,
        [left, right]: [Value; 2],
        mut operation: impl FnMut(&mut Self, &[Id], u32) -> Result<Id>,
    ) -> Result<Id> {
        if !self.representation(ty)?.is_whole {
            return self.lanewise(ty, &[left, right], operation);
        }
        let ids = [self.pointer(left)?, self.pointer(right)?];
        operation(self, &ids, self.module.types.lanes(ty).unwrap_or(1))
    }

    pub fn lower_cast(&mut self, cast: Cast, operand: Value, to: TypeId) -> Result<Id> {
        let from = self.type_of(operand);
        if cast == Cast::BitCast {
            let value = self.value(operand)?;
            return self.reinterpret(value, from, to);
        }
        let signed = matches!(cast, Cast::SExt | Cast::FPToSI | Cast::SIToFP);
        let convert = |this: &mut Self, value: Id, lanes: u32| {
            let (from_int, to_int) = (this.int_of(from, lanes), this.int_of(to, lanes));
            Ok(match cast {
                Cast::Trunc | Cast::ZExt | Cast::SExt => this.builder.int_resize(from_int, to_int.bits, signed, value),
                Cast::FPToUI | Cast::FPToSI => {
                    this.builder.float_to_int(this.real_of(from, lanes), to_int.bits, signed, value)
                }
                Cast::UIToFP | Cast::SIToFP => {
                    this.builder.int_to_float(from_int, this.real_of(to, lanes).float, signed, value)
                }
                Cast::FPTrunc | Cast::FPExt => {
                    this.builder.float_resize(this.real_of(from, lanes), this.real_of(to, lanes).float, value)
                }
                Cast::PtrToInt => this.builder.pointer_to_int(to_int.bits, value),
                Cast::IntToPtr => {
                    let size = this.module.types.pointer_bits;
                    let address = if from_int.is_standard() {
                        value
                    } else {
                        this.builder.int_resize(from_int, size, false, value)
                    };
                    let ty = this.value_type(this.module.types.scalar(to))?;
                    this.builder.op(Op::ConvertUToPtr, ty, &[address])
                }
                Cast::AddrSpaceCast | Cast::BitCast => {
                    let ty = this.value_type(this.module.types.scalar(to))?;
                    this.builder.cast_pointer(value, ty)
                }
            })
        };
        if cast == Cast::AddrSpaceCast && self.module.types.lanes(to).is_none() {
            let pointer = self.pointer(operand)?;
            return convert(self, pointer, 1);
        }
        self.lanewise(to, &[operand], |this, operands, lanes| convert(this, operands[0], lanes))
    }
}

pub fn variadic_arguments() -> Error {
    Error::unsupported("SPIR-V cannot pass variadic arguments to another module, or through a function pointer")
        .with_help("define the function in this module and call it directly, or pass the arguments in an array")
}

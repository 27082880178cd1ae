//! Intrinsics that compute nothing.

use spivot_common::Result;
use spivot_common::consumer::Extension;
use spivot_common::spirv::{Capability, Op};
use spivot_llvm::ir::{TypeId, Value};

use crate::code::{Id, Operand, Ty};
use crate::function::{FunctionLowerer, variadic_arguments};

#[derive(Clone, Copy)]
pub enum Hint {
    Nothing,
    /// Gives its first argument.
    Identity,
    /// Gives this constant, which LLVM always allows as the result.
    Answer(i64),
    ObjectSize,
    Assume,
    Expect,
    ArithmeticFence,
    Lifetime {
        starts: bool,
    },
    SaveStack,
    RestoreStack,
    Trap,
    Variadic,
}

impl FunctionLowerer<'_, '_> {
    pub(super) fn lower_hint(&mut self, hint: Hint, ty: TypeId, arguments: &[Value]) -> Result<Option<Id>> {
        let keeps_expectations = self.allows(Extension::SPV_KHR_expect_assume);
        let has_stack = self.allows(Extension::SPV_INTEL_variable_length_array);
        let result = self.value_type(ty)?;
        let is_number = self.builder.code.types.scalar_bits(result) != 0;
        Ok(Some(match hint {
            Hint::Assume if keeps_expectations => self.apply(Op::AssumeTrueKHR, result, arguments)?,
            Hint::Expect if keeps_expectations && is_number => self.apply(Op::ExpectKHR, result, &arguments[..2])?,
            Hint::ArithmeticFence
                if self.builder.target.allows_capability(Capability::ArithmeticFenceEXT)
                    && self.builder.code.types.is_float(result) =>
            {
                self.apply(Op::ArithmeticFenceEXT, result, arguments)?
            }
            Hint::SaveStack if has_stack => self.apply(Op::SaveMemoryINTEL, result, &[])?,
            Hint::RestoreStack if has_stack => self.apply(Op::RestoreMemoryINTEL, result, arguments)?,
            Hint::Nothing | Hint::Assume | Hint::RestoreStack => return Ok(None),
            Hint::Identity | Hint::Expect | Hint::ArithmeticFence => self.pointer(arguments[0])?,
            Hint::SaveStack | Hint::Answer(0) => self.builder.null(result),
            Hint::Answer(answer) => self.builder.int_constant(self.int_of(ty, 1), answer),
            Hint::ObjectSize => {
                let wants_minimum = self.module.integer(arguments[1]) == Some(1);
                self.builder.int_constant(self.int_of(ty, 1), if wants_minimum { 0 } else { -1 })
            }
            Hint::Lifetime { starts } => {
                let object = self.pointer(arguments[arguments.len() - 1])?;
                let is_untyped = self.allows(Extension::SPV_KHR_untyped_pointers);
                if self.builder.code[object].op != Op::Variable || self.builder.code[object].is_global || is_untyped {
                    return Ok(None);
                }
                let op = if starts { Op::LifetimeStart } else { Op::LifetimeStop };
                self.builder.emit(op, Ty::VOID, &[object.into(), Operand::Literal(0)])
            }
            // Without SPV_KHR_abort, the pass `prepare::traps` has removed the call.
            Hint::Trap => {
                let message = self.builder.u32(u32::MAX);
                self.builder.abort(message);
                return Ok(None);
            }
            Hint::Variadic => return Err(variadic_arguments()),
        }))
    }

    fn apply(&mut self, op: Op, ty: Ty, arguments: &[Value]) -> Result<Id> {
        let operands = self.values(arguments)?;
        Ok(self.builder.op(op, ty, &operands))
    }
}

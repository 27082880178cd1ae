//! Builtins that compute on `bfloat`. SPV_KHR_bfloat16 has the type, but no arithmetic on it.

use spivot_common::Result;
use spivot_common::consumer::{Extension, needs_extension};
use spivot_common::registry::Instruction;
use spivot_common::spirv::{Capability, ClOp, InstructionClass, Op};
use spivot_llvm::ir::Float;

use super::Site;
use crate::builder::Real;
use crate::code::{Id, Ids, Need, Ty};

/// Their results depend on the format, and not only on the numbers.
const OF_THE_FORMAT: [Instruction; 7] = [
    Instruction::Core(Op::IsNormal),
    Instruction::Std(ClOp::nextafter),
    Instruction::Std(ClOp::nan),
    Instruction::Std(ClOp::bitselect),
    Instruction::Std(ClOp::select),
    Instruction::Std(ClOp::shuffle),
    Instruction::Std(ClOp::shuffle2),
];

fn computes(instruction: Instruction) -> bool {
    match instruction {
        Instruction::Std(op) => op != ClOp::printf,
        Instruction::Core(Op::Select | Op::Dot) => false,
        Instruction::Core(op) => {
            op.is_of(InstructionClass::Arithmetic) || op.is_of(InstructionClass::RelationalAndLogical)
        }
    }
}

/// No extension lets these take a `bfloat`.
fn is_collective(instruction: Instruction) -> bool {
    matches!(instruction, Instruction::Core(op) if op.is_of(InstructionClass::NonUniform) || op == Op::GroupNonUniformRotateKHR)
}

impl Site<'_, '_, '_> {
    /// Computes in `float`. Gives `None` if the instruction can be written as it is.
    pub(super) fn on_bfloats(&mut self, instruction: Instruction, ty: Ty, values: &[Id]) -> Result<Option<Id>> {
        let builder = &self.lowerer.builder;
        let real =
            |ty: Ty| builder.is_bfloat(ty).then(|| Real { float: Float::BFloat, lanes: builder.code.types.lanes(ty) });
        let has_bfloat = real(ty).is_some() || values.iter().any(|&value| real(builder.ty(value)).is_some());
        if !has_bfloat || !computes(instruction) && !is_collective(instruction) {
            return Ok(None);
        }
        let (result, given): (_, Vec<_>) = (real(ty), values.iter().map(|&value| real(builder.ty(value))).collect());
        let widens = !OF_THE_FORMAT.contains(&instruction) && values.iter().all(|&value| self.storage(value).is_none());
        let extension = Extension::SPV_INTEL_bfloat16_arithmetic;
        let is_native = self.target().asks_for(extension) || !widens && self.target().allows(extension);
        if is_native && computes(instruction) {
            self.builder().code.need(Need::Capability(Capability::BFloat16ArithmeticINTEL));
            return Ok(None);
        }
        if !widens {
            return Err(needs_extension(&format!("`{}` on `bfloat`", self.identifier), extension));
        }
        let builder = self.builder();
        if let (Instruction::Std(ClOp::fma) | Instruction::Core(Op::FmaKHR), Some(real)) = (instruction, result) {
            return Ok(Some(builder.bfloat_fma(real, values)));
        }
        let widened: Ids = values
            .iter()
            .zip(given)
            .map(|(&value, real)| real.map_or(value, |real| builder.computable(real, value)))
            .collect();
        let wide = result.map_or(ty, |real| builder.real_type(real.computed()));
        let value = self.instruction(instruction, wide, &widened)?;
        Ok(Some(result.map_or(value, |real| self.builder().round_computed(real, value))))
    }
}

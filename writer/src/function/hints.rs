//! What an instruction's flags and metadata promise or suggest.

use spivot_common::consumer::Extension;
use spivot_common::conventions::Metadata;
use spivot_common::conventions::attributes::{EXTENDED_FAST_MATH, FAST_MATH, WRAPPING};
use spivot_common::spirv::{Capability, Decoration, FPFastMathMode as Fast, Op, OperandKind};
use spivot_llvm::ir;
use spivot_llvm::ir::{Flags, Opcode};
use spivot_llvm::metadata::NodeId;

use super::FunctionLowerer;
use crate::code::{Id, Need, Operand};

impl FunctionLowerer<'_, '_> {
    /// Metadata on the instruction that is being lowered.
    #[inline]
    pub fn current_attachment(&self, kind: impl AsRef<str>) -> Option<NodeId> {
        if !self.current().flags.contains(Flags::HAS_METADATA) {
            return None;
        }
        self.module.attached(self.source().body.attachments_of(self.function.position), kind)
    }

    /// Decorates the result with the instruction's flags, if it was lowered to a single SPIR-V instruction.
    #[inline]
    pub fn carry_flags(&mut self, instruction: &ir::Instruction, result: Id) {
        let flags = instruction.flags;
        let is_new = self.builder.body.last() == Some(&result);
        match (instruction.opcode, self.builder.code[result].op) {
            (Opcode::Int(_), Op::IAdd | Op::ISub | Op::IMul | Op::ShiftLeftLogical) if is_new => {
                for (_, decoration) in WRAPPING.iter().copied().filter(|&(flag, _)| flags.contains(flag)) {
                    self.builder.code.hint(result, decoration, &[]);
                }
            }
            (Opcode::Float(_), Op::FAdd | Op::FSub | Op::FMul | Op::FDiv)
                if is_new && flags.intersects(Flags::FAST) =>
            {
                self.carry_fast_math(flags, result);
            }
            _ => {}
        }
    }

    fn carry_fast_math(&mut self, flags: Flags, result: Id) {
        let mode = |table: &[(Flags, Fast)]| {
            table.iter().filter(|row| flags.contains(row.0)).fold(0, |mode, row| mode | row.1.0)
        };
        let is_extended = self.allows(Extension::SPV_INTEL_fp_fast_math_mode) && !flags.contains(Flags::FAST);
        let (core, extended) = (mode(FAST_MATH), if is_extended { mode(EXTENDED_FAST_MATH) } else { 0 });
        if extended != 0 {
            self.builder.code.need(Need::Capability(Capability::FPFastMathModeINTEL));
        }
        if core | extended != 0 {
            let operand = Operand::Enum(OperandKind::FPFastMathMode, core | extended);
            self.builder.code.decorate(result, Decoration::FPFastMathMode, &[operand]);
        }
    }

    /// The weights of the conditional branch that is being lowered.
    pub fn branch_weights(&self) -> Option<[u32; 2]> {
        let &[kind, .., if_true, if_false] = self.module.tuple(self.current_attachment(Metadata::Profile)?) else {
            return None;
        };
        let weight = |node| u32::try_from(self.module.metadata_integer(node)?).ok();
        let weights = [weight(if_true)?, weight(if_false)?];
        let is_valid = weights[0].checked_add(weights[1]).is_some_and(|total| total != 0);
        (is_valid && self.module.metadata_string(kind)? == Metadata::BRANCH_WEIGHTS).then_some(weights)
    }
}

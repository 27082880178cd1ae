//! What an instruction's flags and metadata promise or suggest.

use spivot_common::conventions::Metadata;
use spivot_common::conventions::attributes::WRAPPING;
use spivot_common::spirv::Op;
use spivot_llvm::ir;
use spivot_llvm::ir::{Flags, FloatOp, Opcode, Value};
use spivot_llvm::metadata::NodeId;

use super::FunctionLowerer;
use crate::code::Id;

impl FunctionLowerer<'_, '_> {
    /// Metadata on the instruction that is being lowered.
    #[inline(always)]
    pub fn current_attachment(&self, kind: impl AsRef<str>) -> Option<NodeId> {
        if !self.current().flags.contains(Flags::HAS_METADATA) {
            return None;
        }
        self.find_attachment(kind.as_ref())
    }

    fn find_attachment(&self, kind: &str) -> Option<NodeId> {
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
            (Opcode::Float(_) | Opcode::FloatNegate | Opcode::FloatCompare(_), _) if is_new => {
                self.carry_fast_math(instruction, result);
            }
            _ => {}
        }
    }

    #[inline]
    pub fn carry_fast_math(&mut self, instruction: &ir::Instruction, result: Id) {
        let (mut flags, rules) = (instruction.flags & Flags::FAST, self.state.fast_math);
        if flags.is_empty() && !rules.states_all {
            return;
        }
        let is_sum = matches!(instruction.opcode, Opcode::Float(FloatOp::Add | FloatOp::Sub));
        if rules.guards_products && is_sum && instruction.operands.iter().any(|&it| self.may_be_strict_product(it)) {
            flags -= Flags::ALLOW_CONTRACTION;
        }
        let decoration = self.globals().fast_math(result, flags);
        self.builder.code.decorations.extend(decoration);
    }

    /// A driver that inlines and forwards stores can bring a product from anywhere.
    fn may_be_strict_product(&self, value: Value) -> bool {
        let Value::Instruction(id) = value else { return matches!(value, Value::Parameter(_)) };
        let producer = &self.source().body[id];
        match producer.opcode {
            Opcode::Float(FloatOp::Mul) => !producer.flags.contains(Flags::ALLOW_CONTRACTION),
            opcode => !matches!(opcode, Opcode::Float(_)),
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

//! Loop controls, which SPIR-V states in a loop's header and LLVM on its back edges.

use spivot_common::conventions::{Metadata, llvm_side, loops};
use spivot_common::spirv::binary::Instruction;
use spivot_common::spirv::grammar::set_bits;
use spivot_common::spirv::{LoopControl, Op};
use spivot_common::{Error, Result};

use crate::function::FunctionReader;
use spivot_llvm::ir::BlockId;

impl<'a> FunctionReader<'_, 'a> {
    /// `OpLoopMerge` or `OpLoopControlINTEL`.
    pub(super) fn loop_control(&mut self, inst: &Instruction<'a>) -> Result<()> {
        let (b, start) = (self.builder, if inst.op == Op::LoopMerge { 2 } else { 0 });
        let (mask, mut parameters) = (inst.operand(start)?, &inst.operands[start + 1..]);
        let mut properties = Vec::new();
        for control in set_bits(mask).map(LoopControl) {
            // The grammar understates the words of the first two, which are hints that have no property.
            let words = match (control, control.info()) {
                (LoopControl::DependencyArrayALTERA, _) => {
                    1 + 2 * parameters.first().map_or(0, |&pairs| pairs as usize)
                }
                (LoopControl::LoopCountALTERA, _) => 6,
                (_, Some(info)) => info.parameters().len(),
                (_, None) => break,
            };
            let numbers = match parameters.split_off(..words) {
                Some(numbers) => numbers,
                None if loops::is_vendors(control) => break,
                None => return Err(Error::invalid(format!("the loop control {control:?} has no parameter"))),
            };
            if let Some(name) = llvm_side(loops::PROPERTIES, control) {
                let operands =
                    [b.md_string(name.as_bytes())].into_iter().chain(numbers.iter().map(|&word| b.md_i32(word)));
                properties.push(b.md_node(&operands.collect::<Vec<_>>()));
            }
        }
        if !properties.is_empty() {
            self.body.blocks[self.body.current].loop_hints = Some(b.md_self_node(&properties));
        }
        Ok(())
    }

    pub fn attach_loop_hints(&self) {
        let body = &self.body;
        for (header, hints) in body.blocks.iter().filter_map(|(number, block)| Some((number, block.loop_hints?))) {
            let is_latch =
                |&block: &BlockId| body.dominators.is_reachable(block) && body.dominators.dominates(header, block);
            let mut latches: Vec<_> = body.predecessors[header].iter().copied().filter(is_latch).collect();
            // Some producers state the controls in the latch itself.
            if latches.is_empty() {
                latches.push(header);
            }
            for branch in latches.iter().filter_map(|&latch| body.blocks[latch].terminator) {
                self.builder.attach(branch, Metadata::Loop, hints);
            }
        }
    }
}

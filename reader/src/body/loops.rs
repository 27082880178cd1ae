//! Loop controls, which SPIR-V states in a loop's header and LLVM on its back edges.

use spivot_common::spirv::binary::Instruction;
use spivot_common::spirv::{LoopControl, Op};
use spivot_common::{Error, Result};

use crate::extensions;
use crate::reader::Reader;

/// The controls of the core specification in the order of their parameters: whether each has one, and the property
/// that says the same. LLVM has none for the hints about trip counts.
const CONTROLS: [(LoopControl, bool, Option<&str>); 9] = [
    (LoopControl::Unroll, false, Some("llvm.loop.unroll.enable")),
    (LoopControl::DontUnroll, false, Some("llvm.loop.unroll.disable")),
    (LoopControl::DependencyInfinite, false, Some("llvm.loop.ivdep.enable")),
    (LoopControl::DependencyLength, true, Some("llvm.loop.ivdep.safelen")),
    (LoopControl::MinIterations, true, None),
    (LoopControl::MaxIterations, true, None),
    (LoopControl::IterationMultiple, true, None),
    (LoopControl::PeelCount, true, None),
    (LoopControl::PartialCount, true, Some("llvm.loop.unroll.count")),
];

impl<'a> Reader<'a> {
    /// `OpLoopMerge` or `OpLoopControlINTEL`.
    pub fn loop_control(&mut self, inst: &Instruction<'a>) -> Result<()> {
        let b = self.builder;
        let start = if inst.op == Op::LoopMerge { 2 } else { 0 };
        let mut mask = LoopControl(inst.operand(start)?);
        let mut parameters = inst.operands[start + 1..].iter();
        let mut properties = Vec::new();
        for (control, has_parameter, property) in CONTROLS {
            if mask.contains(control) {
                mask.0 &= !control.0;
                let missing = || Error::invalid(format!("the loop control {control:?} has no parameter"));
                let parameter = has_parameter.then(|| parameters.next().ok_or_else(missing)).transpose()?;
                if let Some(name) = property {
                    let operands = [b.md_string(name.as_bytes())].into_iter().chain(parameter.map(|&n| b.md_i32(n)));
                    properties.push(b.md_node(&operands.collect::<Vec<_>>()));
                }
            }
        }
        if mask.0 != 0 {
            extensions::loop_properties(self, mask, parameters.as_slice(), &mut properties)?;
        }
        if !properties.is_empty() {
            self.body.blocks[self.body.current as usize].loop_hints = Some(b.md_self_node(&properties));
        }
        Ok(())
    }

    pub(super) fn attach_loop_hints(&self) {
        let body = &self.body;
        for (header, hints) in (0..).zip(&body.blocks).filter_map(|(number, block)| Some((number, block.loop_hints?))) {
            let is_latch =
                |&block: &u32| body.dominators.is_reachable(block) && body.dominators.dominates(header, block);
            let mut latches: Vec<_> = body.predecessors.of(header).iter().copied().filter(is_latch).collect();
            // Some producers state the controls in the latch itself.
            if latches.is_empty() {
                latches.push(header);
            }
            for branch in latches.iter().filter_map(|&latch| body.blocks[latch as usize].terminator) {
                self.builder.attach(branch, "llvm.loop", hints);
            }
        }
    }
}

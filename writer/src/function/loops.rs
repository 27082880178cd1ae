//! Loop controls. LLVM puts them on a loop's back edge, SPIR-V on its header.

use rustc_hash::{FxHashMap, FxHashSet};
use spivot_common::conventions::{Metadata, loops};
use spivot_common::spirv::{LoopControl, Op, OperandKind};
use spivot_common::target::Extension;

use super::FunctionLowerer;
use crate::code::{Id, Operand, Operands, Ty};

pub struct LoopHint {
    latch: Id,
    control: LoopControl,
    parameters: Vec<u32>,
}

impl FunctionLowerer<'_, '_> {
    /// Records the `!llvm.loop` of the terminator that has just been lowered.
    #[inline]
    pub fn note_loop_hint(&mut self) {
        let Some(node) = self.current_attachment(Metadata::Loop) else { return };
        let module = self.module;
        let property = |name: &str| {
            let mut properties = module.tuple(node).iter().map(|&property| module.tuple(property));
            properties
                .find(|property| property.first().and_then(|&key| module.metadata_string(key)) == Some(name.as_bytes()))
        };
        let mut hint =
            LoopHint { latch: self.code.current_block(), control: LoopControl::None, parameters: Vec::new() };
        // Assembly decides on the core's controls, which depend on the version of the module.
        let may_stay = |control: LoopControl| {
            !loops::is_vendors(control) || control.info().is_some_and(|info| self.code.target.meets(&info.needs))
        };
        for &(name, control) in loops::PROPERTIES.iter().filter(|row| may_stay(row.1)) {
            let Some(property) = property(name) else { continue };
            let number = property.get(1).and_then(|&number| module.metadata_integer(number));
            let takes_number = control.info().is_some_and(|info| !info.parameters.is_empty());
            let contradicts = matches!(control, LoopControl::DontUnroll | LoopControl::PartialCount)
                && hint.control.intersects(LoopControl::Unroll | LoopControl::DontUnroll);
            match number.and_then(|number| u32::try_from(number).ok()) {
                _ if contradicts => {}
                Some(1) if control == LoopControl::PartialCount => hint.control |= LoopControl::DontUnroll,
                Some(number) if takes_number => {
                    hint.control |= control;
                    hint.parameters.push(number);
                }
                _ if takes_number => {}
                _ => hint.control |= control,
            }
        }
        if hint.control != LoopControl::None {
            self.function.loop_hints.push(hint);
        }
    }

    /// Without an extension, a hint is dropped where the loop has no exit that an `OpLoopMerge` could name.
    pub fn place_loop_hints(&mut self, body: &mut Vec<Id>) {
        if self.function.loop_hints.is_empty() {
            return;
        }
        // Each block's rank and terminator.
        let mut blocks: FxHashMap<Id, (usize, Id)> = FxHashMap::default();
        for (rank, block) in body.chunk_by(|_, &next| self.code[next].op != Op::Label).enumerate() {
            blocks.insert(block[0], (rank, block[block.len() - 1]));
        }
        let mut merges: FxHashMap<Id, Id> = FxHashMap::default();
        let mut exits = FxHashSet::default();
        for LoopHint { latch, control, parameters } in std::mem::take(&mut self.function.loop_hints) {
            let targets = |block: Id| self.code.uses(blocks[&block].1).filter(|target| blocks.contains_key(target));
            let rank = |block: Id| blocks[&block].0;
            let Some(header) = targets(latch).filter(|&one| rank(one) <= rank(latch)).max_by_key(|&one| rank(one))
            else {
                continue;
            };
            let header_exits = targets(header).filter(|&one| !(rank(header)..=rank(latch)).contains(&rank(one)));
            let exit = targets(latch).filter(|&one| one != header).chain(header_exits).find(|one| !exits.contains(one));
            let branch = blocks[&header].1;
            let can_merge =
                matches!(self.code[branch].op, Op::Branch | Op::BranchConditional) && !merges.contains_key(&branch);
            let (op, mut operands) = match exit.filter(|&exit| exit != latch) {
                _ if !can_merge => continue,
                Some(exit) => {
                    exits.insert(exit);
                    (Op::LoopMerge, Operands::from_slice(&[exit.into(), latch.into()]))
                }
                None if self.allows(Extension::SPV_INTEL_unstructured_loop_controls) => {
                    (Op::LoopControlINTEL, Operands::new())
                }
                None => continue,
            };
            operands.push(Operand::Enum(OperandKind::LoopControl, control.0));
            operands.extend(parameters.into_iter().map(Operand::Literal));
            self.code.place = self.code[branch].place;
            merges.insert(branch, self.code.create(op, Ty::VOID, &operands));
        }
        *body = body.iter().flat_map(|id| merges.get(id).into_iter().chain([id])).copied().collect();
    }
}

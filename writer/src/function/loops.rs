//! Loop controls. LLVM puts them on a loop's back edge, SPIR-V on its header.

use rustc_hash::{FxHashMap, FxHashSet};
use spivot_common::consumer::Extension;
use spivot_common::conventions::{Metadata, loops};
use spivot_common::spirv::{LoopControl, Op, OperandKind};

use super::FunctionLowerer;
use crate::code::{Id, Operand, Operands, Ty};
use spivot_llvm::analysis::Loops;
use spivot_llvm::ir::BlockId;

pub struct LoopHint {
    /// The source's block whose terminator has the hint.
    latch: BlockId,
    /// The last of the blocks that it has become.
    continuing: Id,
    control: LoopControl,
    parameters: Vec<u32>,
}

impl FunctionLowerer<'_, '_> {
    /// Records the `!llvm.loop` of the terminator that has just been lowered.
    #[inline]
    pub fn note_loop_hint(&mut self, latch: BlockId) {
        let Some(node) = self.current_attachment(Metadata::Loop) else { return };
        let module = self.module;
        let property = |name: &str| {
            let mut properties = module.tuple(node).iter().map(|&property| module.tuple(property));
            properties
                .find(|property| property.first().and_then(|&key| module.metadata_string(key)) == Some(name.as_bytes()))
        };
        let mut hint = LoopHint {
            latch,
            continuing: self.builder.current_block(),
            control: LoopControl::None,
            parameters: Vec::new(),
        };
        // Assembly decides on the core's controls, which depend on the version of the module.
        let may_stay = |control: LoopControl| {
            !loops::is_vendors(control) || control.info().is_some_and(|info| self.builder.target.meets(&info.needs))
        };
        for &(name, control) in loops::PROPERTIES.iter().filter(|row| may_stay(row.1)) {
            let Some(property) = property(name) else { continue };
            let number = property.get(1).and_then(|&number| module.metadata_integer(number));
            let takes_number = control.info().is_some_and(|info| !info.parameters().is_empty());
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
        let mut terminators: FxHashMap<Id, Id> = FxHashMap::default();
        for block in body.chunk_by(|_, &next| self.builder.code[next].op != Op::Label) {
            terminators.insert(block[0], block[block.len() - 1]);
        }
        let source = &self.source().body;
        let loops = Loops::new(&source.predecessor_lists(), self.dominators());
        let mut merges: FxHashMap<Id, Id> = FxHashMap::default();
        let mut exits = FxHashSet::default();
        for LoopHint { latch, continuing, control, parameters } in std::mem::take(&mut self.function.loop_hints) {
            // A block may close several loops, and the hint is then for the innermost.
            let closed = || source.successors(latch).filter(|&to| self.dominators().dominates(to, latch));
            let innermost = |inner, other| if self.dominators().dominates(inner, other) { other } else { inner };
            let Some(header) = closed().reduce(innermost) else { continue };
            let labels = &self.function.labels;
            let branch = terminators[&labels[header]];
            // The header's own branch is no longer its first block's if one of its instructions has become a loop.
            let is_direct = |&to: &BlockId| self.builder.code.uses(branch).any(|used| used == labels[to]);
            let header_exits = source.successors(header).filter(|&to| !loops.contains(header, to)).filter(is_direct);
            let candidates = source.successors(latch).filter(|&to| to != header).chain(header_exits);
            let exit = candidates.map(|to| labels[to]).find(|label| !exits.contains(label));
            let can_merge = matches!(self.builder.code[branch].op, Op::Branch | Op::BranchConditional)
                && !merges.contains_key(&branch);
            let (op, mut operands) = match exit.filter(|&exit| exit != continuing) {
                _ if !can_merge => continue,
                Some(exit) => {
                    exits.insert(exit);
                    (Op::LoopMerge, Operands::from_slice(&[exit.into(), continuing.into()]))
                }
                None if self.allows(Extension::SPV_INTEL_unstructured_loop_controls) => {
                    (Op::LoopControlINTEL, Operands::new())
                }
                None => continue,
            };
            operands.push(Operand::Enum(OperandKind::LoopControl, control.0));
            operands.extend(parameters.into_iter().map(Operand::Literal));
            self.builder.code.place = self.builder.code[branch].place;
            merges.insert(branch, self.builder.code.create(op, Ty::VOID, &operands));
        }
        *body = body.iter().flat_map(|id| merges.get(id).into_iter().chain([id])).copied().collect();
    }
}

//! Blocks and branches, and the control flow that one instruction may expand to.

use spivot_common::spirv::Op;

use super::Builder;
use crate::code::{Id, Ids, Ty, Type};

/// A longer composite is chosen by a branch, not member by member.
const MAX_SELECTED_MEMBERS: u64 = 64;

/// A loop whose body is being built.
pub struct OpenLoop<const N: usize> {
    /// The phis of its header.
    pub state: [Id; N],
    header: Id,
    after: Id,
}

impl Builder<'_> {
    /// Ends the block, as the pass `aborts` has made sure that the source does.
    pub fn abort(&mut self, message: Id) -> Id {
        self.emit(Op::AbortKHR, Ty::VOID, &[crate::code::Operand::Type(self.ty(message)), message.into()])
    }
    /// `select`, of any type.
    pub fn choose(&mut self, condition: Id, if_true: Id, if_false: Id) -> Id {
        let types = &self.code.types;
        let ty = self.code.ty(if_true);
        let is_selectable = |ty| types.scalar_bits(ty) != 0 || types.storage(ty).is_some();
        if is_selectable(ty) {
            return self.select(condition, if_true, if_false);
        }
        let count = types.member_count(ty);
        let is_flat = matches!(types[ty], Type::Array(..) | Type::Struct { .. })
            && count <= MAX_SELECTED_MEMBERS
            && (0..count as u32).all(|index| is_selectable(types.member(ty, index)));
        if is_flat {
            let (if_true, if_false) = (self.members(if_true), self.members(if_false));
            let pick = |(&if_true, &if_false)| {
                if if_true == if_false { if_true } else { self.select(condition, if_true, if_false) }
            };
            let members: Ids = if_true.iter().zip(&if_false).map(pick).collect();
            return self.compose(ty, &members);
        }
        let skipping = self.begin_when(condition);
        self.end_when(skipping, Some((if_true, if_false))).unwrap_or(if_false)
    }

    /// Starts a block that runs only if the condition holds. Returns the edge that skips it.
    pub fn begin_when(&mut self, condition: Id) -> (Id, Id) {
        let (before, then, join) = (self.current_block(), self.code.label(), self.code.label());
        self.branch_if(condition, then, join);
        self.start_block(then);
        (before, join)
    }

    /// Joins both ways. `values` are a value of the block, and what stands for it if the block is skipped.
    pub fn end_when(&mut self, (before, join): (Id, Id), values: Option<(Id, Id)>) -> Option<Id> {
        let last = self.current_block();
        self.branch(join);
        self.start_block(join);
        values.map(|(taken, skipped)| self.op(Op::Phi, self.code.ty(taken), &[taken, last, skipped, before]))
    }

    /// Runs `step` at least once. It gives the next state, and whether to go on. The last state is the result.
    pub fn repeat<const N: usize>(
        &mut self,
        initial: [Id; N],
        step: impl FnOnce(&mut Self, [Id; N]) -> ([Id; N], Id),
    ) -> [Id; N] {
        let open = self.begin_loop(initial);
        let (next, goes_on) = step(self, open.state);
        self.end_loop(open, next, goes_on)
    }

    pub fn begin_loop<const N: usize>(&mut self, initial: [Id; N]) -> OpenLoop<N> {
        let (before, header, after) = (self.current_block(), self.code.label(), self.code.label());
        self.branch(header);
        self.start_block(header);
        let state = initial.map(|value| self.op(Op::Phi, self.code.ty(value), &[value, before, value, before]));
        OpenLoop { state, header, after }
    }

    pub fn end_loop<const N: usize>(&mut self, open: OpenLoop<N>, next: [Id; N], goes_on: Id) -> [Id; N] {
        let OpenLoop { state, header, after } = open;
        let latch = self.current_block();
        for (phi, value) in state.into_iter().zip(next) {
            self.code.operands_mut(phi)[2..].copy_from_slice(&[value.into(), latch.into()]);
        }
        self.branch_if(goes_on, header, after);
        self.start_block(after);
        next
    }

    pub fn start_block(&mut self, label: Id) {
        self.body.push(label);
        self.block = Some(label);
    }

    pub fn current_block(&self) -> Id {
        self.block.expect("a block is open")
    }

    pub fn branch(&mut self, target: Id) {
        self.op(Op::Branch, Ty::VOID, &[target]);
    }

    pub fn branch_if(&mut self, condition: Id, if_true: Id, if_false: Id) {
        self.op(Op::BranchConditional, Ty::VOID, &[condition, if_true, if_false]);
    }

    pub fn return_value(&mut self, value: Option<Id>) {
        self.op(if value.is_some() { Op::ReturnValue } else { Op::Return }, Ty::VOID, value.as_slice());
    }
}

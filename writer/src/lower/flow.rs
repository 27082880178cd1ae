//! Control flow that lowering makes up.

use spivot_common::Result;
use spivot_common::spirv::Op;

use super::Lowerer;
use crate::code::{Id, Ids, Type};

/// A longer composite is chosen by a branch, not member by member.
const MAX_SELECTED_MEMBERS: u64 = 64;

impl Lowerer<'_> {
    /// `select`, of any type.
    pub fn choose(&mut self, condition: Id, if_true: Id, if_false: Id) -> Id {
        let types = &self.code.types;
        let ty = self.code.ty(if_true);
        let is_selectable = |ty| types.scalar_bits(ty) != 0 || types.storage(ty).is_some();
        if is_selectable(ty) {
            return self.code.select(condition, if_true, if_false);
        }
        let count = types.member_count(ty);
        let is_flat = matches!(types[ty], Type::Array(..) | Type::Struct { .. })
            && count <= MAX_SELECTED_MEMBERS
            && (0..count as u32).all(|index| is_selectable(types.member(ty, index)));
        if is_flat {
            let (if_true, if_false) = (self.code.members(if_true), self.code.members(if_false));
            let pick = |(&if_true, &if_false)| {
                if if_true == if_false { if_true } else { self.code.select(condition, if_true, if_false) }
            };
            let members: Ids = if_true.iter().zip(&if_false).map(pick).collect();
            return self.code.compose(ty, &members);
        }
        let skipping = self.begin_when(condition);
        self.end_when(skipping, Some((if_true, if_false))).unwrap_or(if_false)
    }

    /// Runs `body` only if the condition holds.
    pub fn when(&mut self, condition: Id, body: impl FnOnce(&mut Self) -> Result<()>) -> Result<()> {
        let skipping = self.begin_when(condition);
        body(self)?;
        self.end_when(skipping, None);
        Ok(())
    }

    /// Computes a value only if the condition holds.
    pub fn value_when(
        &mut self,
        condition: Id,
        otherwise: Id,
        body: impl FnOnce(&mut Self) -> Result<Id>,
    ) -> Result<Id> {
        let skipping = self.begin_when(condition);
        let value = body(self)?;
        Ok(self.end_when(skipping, Some((value, otherwise))).unwrap_or(otherwise))
    }

    /// Returns the edge that skips the new block.
    fn begin_when(&mut self, condition: Id) -> (Id, Id) {
        let (before, then, join) = (self.code.current_block(), self.code.label(), self.code.label());
        self.code.branch_if(condition, then, join);
        self.code.start_block(then);
        (before, join)
    }

    fn end_when(&mut self, (before, join): (Id, Id), values: Option<(Id, Id)>) -> Option<Id> {
        let last = self.code.current_block();
        self.code.branch(join);
        self.code.start_block(join);
        values.map(|(taken, skipped)| self.code.op(Op::Phi, self.code.ty(taken), &[taken, last, skipped, before]))
    }

    /// Runs `step` at least once. It gives the next state, and whether to go on. The last state is the result.
    pub fn repeat<const N: usize>(
        &mut self,
        initial: [Id; N],
        step: impl FnOnce(&mut Self, [Id; N]) -> ([Id; N], Id),
    ) -> [Id; N] {
        let (before, header, after) = (self.code.current_block(), self.code.label(), self.code.label());
        self.code.branch(header);
        self.code.start_block(header);
        let state = initial.map(|value| self.code.op(Op::Phi, self.code.ty(value), &[value, before, value, before]));
        let (next, goes_on) = step(self, state);
        let latch = self.code.current_block();
        for (phi, value) in state.into_iter().zip(next) {
            self.code.operands_mut(phi)[2..].copy_from_slice(&[value.into(), latch.into()]);
        }
        self.code.branch_if(goes_on, header, after);
        self.code.start_block(after);
        next
    }
}

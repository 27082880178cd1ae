//! Control flow around code that needs the whole lowerer. The builder has the blocks and branches.

use spivot_common::Result;

use super::FunctionLowerer;
use crate::code::Id;

impl FunctionLowerer<'_, '_> {
    /// Runs `body` only if the condition holds.
    pub fn when(&mut self, condition: Id, body: impl FnOnce(&mut Self) -> Result<()>) -> Result<()> {
        let skipping = self.builder.begin_when(condition);
        body(self)?;
        self.builder.end_when(skipping, None);
        Ok(())
    }

    /// Computes a value only if the condition holds.
    pub fn value_when(
        &mut self,
        condition: Id,
        otherwise: Id,
        body: impl FnOnce(&mut Self) -> Result<Id>,
    ) -> Result<Id> {
        let skipping = self.builder.begin_when(condition);
        let value = body(self)?;
        Ok(self.builder.end_when(skipping, Some((value, otherwise))).unwrap_or(otherwise))
    }

    /// Makes a loop, as [`crate::builder::Builder::repeat`] does.
    pub fn repeat<const N: usize>(
        &mut self,
        initial: [Id; N],
        step: impl FnOnce(&mut Self, [Id; N]) -> ([Id; N], Id),
    ) -> [Id; N] {
        let open = self.builder.begin_loop(initial);
        let (next, goes_on) = step(self, open.state);
        self.builder.end_loop(open, next, goes_on)
    }
}

//! Which instructions of a function use the result of each.

use crate::handle::Lists;
use crate::ir::{Body, InstId};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Use {
    pub user: InstId,
    /// The position among the user's operands.
    pub operand: u32,
}

/// The uses of each instruction, in the order of the body. A debug record is no use.
pub type Uses = Lists<InstId, Use>;

impl Body {
    pub fn uses(&self) -> Uses {
        let mut pairs = Vec::with_capacity(2 * self.instructions.len());
        for (user, instruction) in self.iter().filter(|(_, instruction)| !instruction.opcode.is_debug_record()) {
            for (operand, value) in (0..).zip(&instruction.operands) {
                if let Some(used) = value.instruction() {
                    pairs.push((used, Use { user, operand }));
                }
            }
        }
        Uses::new(self.instructions.len(), pairs.iter().copied())
    }
}

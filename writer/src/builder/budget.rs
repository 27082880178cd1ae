//! One bound on all expansion: of long vectors, wide integers, aggregates and constant expressions.

use spivot_common::{Error, Result};

use super::Builder;

/// The bodies of a module may become this many instructions, and [`PER_INSTRUCTION`] more for each that they have.
const BASE: usize = 1 << 21;
const PER_INSTRUCTION: usize = 64;

#[derive(Clone, Copy)]
pub struct Budget {
    /// The length of the code before the first body.
    start: usize,
    instructions: usize,
}

impl Budget {
    pub const UNLIMITED: Self = Self { start: 0, instructions: usize::MAX };
}

impl Builder<'_> {
    pub fn start_budget(&mut self, source_instructions: usize) {
        self.budget = Budget { start: self.code.len(), instructions: BASE + PER_INSTRUCTION * source_instructions };
    }

    /// Each thread checks its own part against the whole budget, and the joined code is checked again. So the verdict
    /// does not depend on the number of threads.
    #[inline(always)]
    pub fn check_budget(&self) -> Result<()> {
        self.afford(self.code.len() - self.budget.start)
    }

    /// Refuses, before the work is done, one operation that would take more than the whole budget.
    #[inline(always)]
    pub fn afford(&self, instructions: usize) -> Result<()> {
        if instructions <= self.budget.instructions { Ok(()) } else { Err(over(self.budget)) }
    }
}

#[cold]
fn over(budget: Budget) -> Error {
    Error::limit(format!("the code expands to more than the budget of {} instructions", budget.instructions))
        .with_help("use shorter vectors or narrower integers, or work on them in a loop")
}

//! What a translation reports beside its result.

use std::time::{Duration, Instant};

use spivot_llvm::parallel;

use crate::Warning;

#[derive(Clone, Debug, Default)]
pub struct Log {
    pub warnings: Vec<Warning>,
    pub phases: Vec<PhaseCost>,
}

#[derive(Clone, Copy, Debug)]
pub struct PhaseCost {
    pub name: &'static str,
    pub took: Duration,
    pub threads: usize,
}

impl Log {
    /// Runs a phase, which may add warnings.
    pub fn time<T>(&mut self, name: &'static str, phase: impl FnOnce(&mut Vec<Warning>) -> T) -> T {
        let start = Instant::now();
        let result = phase(&mut self.warnings);
        self.phases.push(PhaseCost { name, took: start.elapsed(), threads: parallel::take_thread_count() });
        result
    }
}

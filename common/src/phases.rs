//! How long each phase of a translation took.

use std::time::{Duration, Instant};

#[derive(Clone, Debug, Default)]
pub struct Phases(pub Vec<(&'static str, Duration)>);

impl Phases {
    pub fn time<T>(&mut self, name: &'static str, phase: impl FnOnce() -> T) -> T {
        let start = Instant::now();
        let result = phase();
        self.0.push((name, start.elapsed()));
        result
    }
}

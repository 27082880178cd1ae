//! Times whole processes.

use std::fs;
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use spivot_testing::tools::attempt;

use crate::Result;

/// A command is not repeated once its runs have taken this long together.
const PATIENCE: Duration = Duration::from_secs(5);

#[derive(Clone, Copy, Default)]
pub struct Cost {
    pub time: Duration,
    pub peak_kib: u64,
}

impl Cost {
    /// The cost of running one after the other.
    pub fn total(costs: impl Iterator<Item = Self>) -> Self {
        costs.fold(Self::default(), |sum, cost| Self {
            time: sum.time + cost.time,
            peak_kib: sum.peak_kib.max(cost.peak_kib),
        })
    }
}

/// Runs the commands in turns, so that a noisy moment slows all alike, and keeps the fastest run of each.
/// A command that fails has no cost. Its last argument names its output, which each run writes as a new file.
pub fn in_turns<const N: usize>(mut commands: [Command; N], runs: u32, scratch: &Path) -> Result<[Option<Cost>; N]> {
    let mut costs = [None; N];
    for (command, cost) in commands.iter().zip(&mut costs) {
        *cost = first_run(command, &scratch.join("peak"))?;
    }
    for run in 1..=runs {
        for (command, cost) in commands.iter_mut().zip(&mut costs) {
            let Some(cost) = cost.as_mut().filter(|cost| cost.time * run < PATIENCE) else { continue };
            fs::remove_file(command.get_args().last().ok_or("a command names no output")?)?;
            let start = Instant::now();
            if !command.stdout(Stdio::null()).stderr(Stdio::null()).status()?.success() {
                return Err(format!("{command:?} failed after it had succeeded").into());
            }
            cost.time = cost.time.min(start.elapsed());
        }
    }
    Ok(costs)
}

/// Runs under GNU time, for the peak memory.
fn first_run(command: &Command, report: &Path) -> Result<Option<Cost>> {
    let mut timed = Command::new("time");
    timed.args(["--format=%M", "--output"]).arg(report).arg(command.get_program()).args(command.get_args());
    let start = Instant::now();
    if !attempt(&mut timed)?.status.success() {
        return Ok(None);
    }
    Ok(Some(Cost { time: start.elapsed(), peak_kib: fs::read_to_string(report)?.trim().parse()? }))
}

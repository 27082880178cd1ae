//! Shares out work in which each run of neighbouring items builds on a state of its own.
//!
//! Cores differ in speed, so even runs do not end together. A thread that is done takes over the second half of the
//! longest run that is left, if that is worth another copy of the state.

use std::ops::Range;
use std::sync::Mutex;

use super::{INSTRUCTIONS_PER_THREAD, locked, side_by_side, threads_with_copies, worth_a_copy};

/// A thread claims about so many instructions of its run at a time.
const CLAIM: usize = 512;

struct Runs {
    /// The instructions before each item, and then those of all.
    sums: Vec<usize>,
    /// The items of each run that no thread has claimed.
    left: Vec<Range<usize>>,
    /// How many of the runs have a thread.
    started: usize,
    /// The fewest instructions that make a further run.
    least: usize,
}

impl Runs {
    fn size(&self, items: &Range<usize>) -> usize {
        self.sums[items.end] - self.sums[items.start]
    }

    /// Gives the first item that has at least so many instructions before it, counted from `start`.
    fn item_after(&self, start: usize, instructions: usize) -> usize {
        self.sums.partition_point(|&sum| sum < self.sums[start] + instructions)
    }

    /// Gives a run that has no thread yet, or makes one.
    fn start(&mut self) -> Option<usize> {
        if self.started == self.left.len() {
            let longest = (0..self.left.len()).max_by_key(|&run| self.size(&self.left[run]))?;
            let whole = self.left[longest].clone();
            let half = self.item_after(whole.start, self.size(&whole).div_ceil(2).max(1)).min(whole.end)..whole.end;
            if self.size(&half) < self.least {
                return None;
            }
            self.left[longest].end = half.start;
            self.left.push(half);
        }
        self.started += 1;
        Some(self.started - 1)
    }

    /// Drops the unclaimed items from this one on, since their errors would come second.
    fn give_up_from(&mut self, item: usize) {
        for run in self.left.iter_mut().filter(|run| run.start >= item) {
            run.end = run.start;
        }
    }

    /// Gives the next items of a run, and how many instructions it has left with them.
    fn claim(&mut self, run: usize) -> (Range<usize>, usize) {
        let whole = self.left[run].clone();
        self.left[run].start = self.item_after(whole.start, CLAIM).min(whole.end);
        (whole.start..self.left[run].start, self.size(&whole))
    }
}

/// Calls `work` on each item, with the state of the item's run and about how many instructions that run has left. The
/// first run works on `state`, and each other on a copy of it as it is now, whose tables have so many `entries`. Gives
/// those copies in order, or the error of the first item that has one.
pub fn fold_runs<T: Sync, State: Clone + Send, Error: Send>(
    state: &mut State,
    items: &[T],
    instructions: impl Fn(&T) -> usize,
    entries: usize,
    most_threads: usize,
    work: impl Fn(&mut State, &T, usize) -> Result<(), Error> + Sync,
) -> Result<Vec<State>, Error> {
    let mut sums = vec![0];
    for item in items {
        sums.push(sums[sums.len() - 1] + instructions(item));
    }
    let total = sums[items.len()];
    let threads = threads_with_copies(total, entries, most_threads);
    if threads == 1 {
        return items.iter().try_for_each(|item| work(state, item, total)).map(|()| Vec::new());
    }
    let least = worth_a_copy(entries).max(INSTRUCTIONS_PER_THREAD);
    let mut runs = Runs { sums, left: Vec::new(), started: 1, least };
    let mut starts: Vec<_> = (0..threads).map(|run| runs.item_after(0, run * total / threads)).collect();
    starts.push(items.len());
    starts.dedup();
    runs.left = starts.windows(2).map(|pair| pair[0]..pair[1]).collect();
    let (threads, runs) = (runs.left.len(), Mutex::new(runs));

    let finish = |run: usize, state: &mut State| loop {
        let (claimed, left) = locked(&runs).claim(run);
        if claimed.is_empty() {
            return Ok(());
        }
        let outcome = items[claimed.clone()].iter().try_for_each(|item| work(state, item, left));
        outcome.inspect_err(|_| locked(&runs).give_up_from(claimed.start))?;
    };
    let (original, first, others) = (Mutex::new(state.clone()), Mutex::new((state, Ok(()))), Mutex::new(Vec::new()));
    side_by_side(threads, &|is_caller| {
        if is_caller {
            let (state, outcome) = &mut *locked(&first);
            *outcome = finish(0, state);
        }
        while let Some((run, start)) = start_run(&runs) {
            let mut copy = locked(&original).clone();
            let outcome = finish(run, &mut copy);
            locked(&others).push((start, outcome.map(|()| copy)));
        }
    });
    std::mem::replace(&mut locked(&first).1, Ok(()))?;
    let mut others = std::mem::take(&mut *locked(&others));
    others.sort_unstable_by_key(|&(start, _)| start);
    others.into_iter().map(|(_, outcome)| outcome).collect()
}

/// Gives the number of a run for the calling thread, and its first item.
fn start_run(runs: &Mutex<Runs>) -> Option<(usize, usize)> {
    let mut runs = locked(runs);
    runs.start().map(|run| (run, runs.left[run].start))
}

#[cfg(test)]
mod tests {
    use std::sync::Barrier;

    use super::*;

    fn all_in_order(
        items: &[usize],
        work: impl Fn(usize) -> Result<(), usize> + Sync,
    ) -> Result<Vec<Vec<usize>>, usize> {
        let mut first = Vec::new();
        let note = |seen: &mut Vec<usize>, &item: &usize, _| work(item).map(|()| seen.push(item));
        let others = fold_runs(&mut first, items, |_| INSTRUCTIONS_PER_THREAD, 0, 2, note)?;
        Ok([vec![first], others].concat())
    }

    #[test]
    fn a_thread_that_is_done_takes_over_from_one_that_is_held_up() {
        let (items, both) = (Vec::from_iter(0..16), Barrier::new(2));
        // The caller stays at its first item until another thread has come to the last item of its run.
        let wait = |item| {
            if item == 0 || item == 7 {
                both.wait();
            }
            Ok(())
        };
        let runs = all_in_order(&items, wait).unwrap();
        assert!(runs.len() > 2, "{runs:?}");
        assert_eq!(runs.concat(), items);
    }

    #[test]
    fn the_error_is_that_of_the_first_item() {
        let fail = |item| if item % 5 == 4 { Err(item) } else { Ok(()) };
        assert_eq!(all_in_order(&Vec::from_iter(0..16), fail), Err(4));
    }
}

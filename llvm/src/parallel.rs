//! Runs independent jobs on several threads, and gives their results in order.

use std::cell::Cell;
use std::sync::{LazyLock, Mutex};
use std::thread;

/// Names of worker threads start so, which lets a panic hook tell them from the caller's.
pub const WORKER_PREFIX: &str = "spivot-";
/// Starting a thread costs about as much as handling this many instructions.
const INSTRUCTIONS_PER_THREAD: usize = 8192;
/// A worker gets as much stack as a main thread has.
const STACK_BYTES: usize = 8 << 20;

/// Asking the system takes several reads of files.
static CORES: LazyLock<usize> = LazyLock::new(|| thread::available_parallelism().map_or(1, usize::from));

thread_local! {
    static MOST_THREADS: Cell<usize> = const { Cell::new(1) };
}

/// The most threads that have worked on one [`map`] of the calling thread since it last asked.
pub fn take_thread_count() -> usize {
    MOST_THREADS.replace(1)
}

/// How many threads to use for about so many instructions. A `most` of 0 stands for all of the machine's cores.
pub fn threads_for(instructions: usize, most: usize) -> usize {
    match instructions / INSTRUCTIONS_PER_THREAD {
        0 | 1 => 1,
        worthwhile if most == 0 => worthwhile.min(*CORES),
        worthwhile => worthwhile.min(most),
    }
}

/// Lowers `most` for work in which each thread needs its own copy of tables with so many entries. The copies then
/// take only a small part of the memory that the instructions do.
pub fn threads_with_copies(instructions: usize, entries: usize, most: usize) -> usize {
    const INSTRUCTIONS_PER_ENTRY: usize = 4;
    let share = (INSTRUCTIONS_PER_ENTRY * entries).max(1);
    threads_for(instructions, most).min(1 + (instructions + share / 2) / share)
}

/// Cuts the items into a run of neighbours for each thread that they deserve, all of about the same size.
pub fn even_runs<T>(mut items: &[T], instructions: impl Fn(&T) -> usize, most_threads: usize) -> Vec<&[T]> {
    let mut remaining: usize = items.iter().map(&instructions).sum();
    let mut runs = Vec::new();
    for threads in (2..=threads_for(remaining, most_threads)).rev() {
        let (share, mut taken) = (remaining / threads, 0);
        let fits = |item: &&T| {
            let fits = taken == 0 || taken + instructions(item) / 2 <= share;
            taken += if fits { instructions(item) } else { 0 };
            fits
        };
        let run;
        (run, items) = items.split_at(items.iter().take_while(fits).count());
        runs.push(run);
        remaining -= taken;
    }
    runs.push(items);
    runs.retain(|run| !run.is_empty());
    runs
}

/// Calls `work` on each of the [`even_runs`], side by side.
pub fn map_runs<T: Sync, Output: Send>(
    items: &[T],
    instructions: impl Fn(&T) -> usize,
    most_threads: usize,
    work: impl Fn(&[T]) -> Output + Sync,
) -> Vec<Output> {
    let runs = even_runs(items, instructions, most_threads);
    map(runs.iter().copied(), runs.len(), work)
}

/// Calls `work` on each job. The calling thread is one of the `threads`, and does it all if no other starts.
pub fn map<Job: Send, Output: Send>(
    jobs: impl IntoIterator<Item = Job, IntoIter: Send>,
    threads: usize,
    work: impl Fn(Job) -> Output + Sync,
) -> Vec<Output> {
    if threads <= 1 {
        return jobs.into_iter().map(work).collect();
    }
    let queue = Mutex::new(jobs.into_iter().enumerate());
    let take_jobs = || {
        let next = || queue.lock().ok()?.next();
        std::iter::from_fn(next).map(|(index, job)| (index, work(job))).collect::<Vec<_>>()
    };
    let mut outputs = thread::scope(|scope| {
        let builder = || thread::Builder::new().name(format!("{WORKER_PREFIX}worker")).stack_size(STACK_BYTES);
        let helpers: Vec<_> = (1..threads).filter_map(|_| builder().spawn_scoped(scope, take_jobs).ok()).collect();
        MOST_THREADS.set(MOST_THREADS.get().max(helpers.len() + 1));
        let mut outputs = take_jobs();
        for helper in helpers {
            outputs.extend(helper.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)));
        }
        outputs
    });
    outputs.sort_unstable_by_key(|&(index, _)| index);
    outputs.into_iter().map(|(_, output)| output).collect()
}

#[cfg(test)]
mod tests {
    use std::sync::Barrier;

    use super::*;

    #[test]
    fn jobs_run_side_by_side_and_come_back_in_order() {
        let all_have_started = Barrier::new(3);
        let doubled = map(0..3, 3, |job| {
            all_have_started.wait();
            2 * job
        });
        assert_eq!(doubled, [0, 2, 4]);
    }

    #[test]
    fn runs_are_even_and_keep_the_order() {
        let sizes = [3, 1, 1, 1, 2, 1].map(|size| size * INSTRUCTIONS_PER_THREAD);
        assert_eq!(even_runs(&sizes, |&size| size, 3), [&sizes[..1], &sizes[1..4], &sizes[4..]]);
        assert_eq!(even_runs(&sizes, |&size| size, 1), [&sizes]);
        assert_eq!(even_runs(&sizes[..1], |&size| size, 3), [&sizes[..1]]);
    }

    #[test]
    fn a_small_module_gets_no_thread() {
        assert_eq!(threads_for(INSTRUCTIONS_PER_THREAD, 16), 1);
        assert_eq!(threads_for(100 * INSTRUCTIONS_PER_THREAD, 16), 16);
    }
}

//! Runs independent jobs on several threads, and gives their results in order.

mod placement;
mod stealing;

use std::cell::Cell;
use std::collections::VecDeque;
use std::sync::{LazyLock, Mutex, MutexGuard, PoisonError};
use std::thread;

use self::placement::Core;
pub use self::stealing::fold_runs;

/// Names of worker threads start so, which lets a panic hook tell them from the caller's.
pub const WORKER_PREFIX: &str = "spivot-";
/// Starting a thread costs about as much as handling this many instructions.
const INSTRUCTIONS_PER_THREAD: usize = 8192;
/// Threads that took many small jobs one by one would mostly wait for each other.
const BATCHES_PER_THREAD: usize = 256;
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

/// How many instructions are worth a copy of tables with so many entries. The copies then take only a small part of
/// the memory and the time that the instructions do.
fn worth_a_copy(entries: usize) -> usize {
    const INSTRUCTIONS_PER_ENTRY: usize = 4;
    (INSTRUCTIONS_PER_ENTRY * entries).max(1)
}

/// Lowers `most` for work in which each thread needs its own copy of tables with so many entries.
pub fn threads_with_copies(instructions: usize, entries: usize, most: usize) -> usize {
    let share = worth_a_copy(entries);
    threads_for(instructions, most).min(1 + (instructions + share / 2) / share)
}

/// Lowers `most` for work that only glances at each instruction, and so takes a small part of the usual time.
pub fn threads_for_a_glance(instructions: usize, most: usize) -> usize {
    const GLANCES_PER_INSTRUCTION: usize = 6;
    threads_for(instructions / GLANCES_PER_INSTRUCTION, most)
}

/// Cuts the items into at most so many runs of neighbours, all of about the same size.
pub(crate) fn even_runs<T>(mut items: &[T], instructions: impl Fn(&T) -> usize, count: usize) -> Vec<&[T]> {
    let mut remaining: usize = items.iter().map(&instructions).sum();
    let mut runs = Vec::new();
    for to_come in (2..=count).rev() {
        let (share, mut taken) = (remaining / to_come, 0);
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

/// Calls `work` on [`even_runs`] of the items, side by side. There are several runs for each thread, so that a faster
/// one takes more.
pub fn map_runs<T: Sync, Output: Send>(
    items: &[T],
    instructions: impl Fn(&T) -> usize,
    threads: usize,
    work: impl Fn(&[T]) -> Output + Sync,
) -> Vec<Output> {
    map(even_runs(items, instructions, run_count(threads)), threads, work)
}

/// Works like [`map_runs`] on items of one size, which it may change. It is told the position of each part's first.
pub fn map_parts<T: Send, Output: Send>(
    items: &mut [T],
    threads: usize,
    work: impl Fn(usize, &mut [T]) -> Output + Sync,
) -> Vec<Output> {
    let share = items.len().div_ceil(run_count(threads)).max(1);
    map(items.chunks_mut(share).enumerate(), threads, |(index, part)| work(index * share, part))
}

fn run_count(threads: usize) -> usize {
    const RUNS_PER_THREAD: usize = 4;
    if threads > 1 { RUNS_PER_THREAD * threads } else { 1 }
}

/// Calls `work` on each job. The calling thread is one of the `threads`, and does it all if no other starts.
///
/// The caller takes jobs from the front and the others from the back. So each core mostly gets the same functions in
/// one phase after another, and finds them in its cache.
pub fn map<Job: Send, Output: Send>(
    jobs: impl IntoIterator<Item = Job>,
    threads: usize,
    work: impl Fn(Job) -> Output + Sync,
) -> Vec<Output> {
    if threads <= 1 {
        return jobs.into_iter().map(work).collect();
    }
    let queue: VecDeque<_> = jobs.into_iter().enumerate().collect();
    let (threads, batch) = (threads.min(queue.len()), queue.len().div_ceil(BATCHES_PER_THREAD * threads));
    let (queue, outputs) = (Mutex::new(queue), Mutex::new(Vec::new()));
    side_by_side(threads, &|is_caller| {
        let (mut taken, mut own) = (Vec::new(), Vec::new());
        loop {
            let mut queue = locked(&queue);
            let (length, count) = (queue.len(), queue.len().min(batch));
            taken.extend(queue.drain(if is_caller { 0..count } else { length - count..length }));
            drop(queue);
            if taken.is_empty() {
                break;
            }
            own.push((taken[0].0, taken.drain(..).map(|(_, job)| work(job)).collect::<Vec<_>>()));
        }
        locked(&outputs).append(&mut own);
    });
    let mut outputs = std::mem::take(&mut *locked(&outputs));
    outputs.sort_unstable_by_key(|&(first, _)| first);
    outputs.into_iter().flat_map(|(_, batch)| batch).collect()
}

/// Runs two jobs, side by side if `threads` allows that.
pub fn both(threads: usize, mut first: impl FnMut() + Send, mut second: impl FnMut() + Send) {
    map([&mut first as &mut (dyn FnMut() + Send), &mut second], threads, |job| job());
}

/// A thread that has panicked has left nothing half done under these locks.
fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Runs `work` on so many threads, or on as many as start. It is told whether it runs on the calling one.
fn side_by_side(threads: usize, work: &(dyn Fn(bool) + Sync)) {
    let own_core = Core::current();
    let help = || {
        own_core.leave();
        work(false);
    };
    thread::scope(|scope| {
        let builder = || thread::Builder::new().name(format!("{WORKER_PREFIX}worker")).stack_size(STACK_BYTES);
        let helpers: Vec<_> = (1..threads).filter_map(|_| builder().spawn_scoped(scope, help).ok()).collect();
        // A helper that waits for this core must run once to leave it.
        thread::yield_now();
        MOST_THREADS.set(MOST_THREADS.get().max(helpers.len() + 1));
        work(true);
        for helper in helpers {
            helper.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic));
        }
    });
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

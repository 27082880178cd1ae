//! Runs independent jobs on several threads, and gives their results in order.

use std::sync::Mutex;
use std::thread;

/// Names of worker threads start so, which lets a panic hook tell them from the caller's.
pub const WORKER_PREFIX: &str = "spivot-";
/// Starting a thread costs about as much as handling this many instructions.
const INSTRUCTIONS_PER_THREAD: usize = 8192;
/// As much as a main thread has.
const STACK_BYTES: usize = 8 << 20;

/// How many threads to use for about so many instructions. A `most` of 0 stands for all of the machine's cores.
pub fn threads_for(instructions: usize, most: usize) -> usize {
    match instructions / INSTRUCTIONS_PER_THREAD {
        0 | 1 => 1,
        worthwhile if most == 0 => worthwhile.min(thread::available_parallelism().map_or(1, usize::from)),
        worthwhile => worthwhile.min(most),
    }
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
    fn a_small_module_gets_no_thread() {
        assert_eq!(threads_for(INSTRUCTIONS_PER_THREAD, 16), 1);
        assert_eq!(threads_for(100 * INSTRUCTIONS_PER_THREAD, 16), 16);
    }
}

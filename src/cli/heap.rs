//! The program's tuning of glibc's `malloc`, which a library must leave to its caller.
#![allow(unsafe_code)]

#[cfg(all(target_os = "linux", target_env = "gnu"))]
fn limit_of(resource: libc::__rlimit_resource_t) -> u64 {
    let mut limit = libc::rlimit64 { rlim_cur: 0, rlim_max: 0 };
    // SAFETY: the call only fills the struct.
    unsafe { libc::getrlimit64(resource, &mut limit) };
    limit.rlim_cur
}

/// Puts the heap of a large job in huge pages, since page faults would take a third of its time. Only the main thread
/// may call this.
#[cfg(all(target_os = "linux", target_env = "gnu"))]
pub fn prepare_for(input_bytes: usize) {
    /// Below this, clearing a huge page costs more than it saves.
    const LARGE_INPUT: usize = 128 << 10;
    const HUGE_PAGE: usize = 2 << 20;
    /// It is only address space, until it is touched.
    const RESERVE: libc::c_int = 512 << 20;
    const USUAL_RESERVE: libc::c_int = 128 << 10;
    /// This is the most that glibc allows. Larger blocks get mappings of their own.
    const LARGEST_BLOCK: libc::c_int = 32 << 20;
    /// More threads than this would wait for each other if they shared the one heap that has huge pages.
    const FEW_THREADS: usize = 4;
    /// A further heap reserves 64 MB, which is a sixteenth of this.
    const LIMIT_PER_HEAP: u64 = 1 << 30;

    spivot::state_stack(limit_of(libc::RLIMIT_STACK));
    if input_bytes < LARGE_INPUT {
        return;
    }
    // SAFETY: neither block is used, and advice changes no memory.
    unsafe {
        // Under a limit, address space that is only reserved would be missing elsewhere. A thread's own heap is such,
        // so only a generous limit allows one.
        let limit = limit_of(libc::RLIMIT_AS).min(limit_of(libc::RLIMIT_DATA));
        if limit != libc::RLIM64_INFINITY {
            libc::mallopt(libc::M_ARENA_MAX, 1 + (limit / LIMIT_PER_HEAP).min(64) as libc::c_int);
            return;
        }
        libc::mallopt(libc::M_TOP_PAD, RESERVE);
        libc::mallopt(libc::M_MMAP_THRESHOLD, LARGEST_BLOCK);
        let free = std::hint::black_box(libc::malloc(HUGE_PAGE));
        if free.is_null() {
            // This system promises no memory that it does not have.
            libc::mallopt(libc::M_TOP_PAD, USUAL_RESERVE);
            return;
        }
        libc::free(free);
        let start = free.map_addr(|start| start.next_multiple_of(HUGE_PAGE));
        libc::madvise(start, libc::sbrk(0).addr().saturating_sub(start.addr()), libc::MADV_HUGEPAGE);
        // This block stays taken, so that all others lie in huge pages.
        std::hint::black_box(libc::malloc(start.addr() - free.addr()));
        if std::thread::available_parallelism().is_ok_and(|cores| cores.get() <= FEW_THREADS) {
            libc::mallopt(libc::M_ARENA_MAX, 1);
        }
    }
}

#[cfg(not(all(target_os = "linux", target_env = "gnu")))]
pub fn prepare_for(_input_bytes: usize) {}

//! The program's tuning of `malloc`, which a library must leave to its caller.
#![allow(unsafe_code)]

#[cfg(all(target_os = "linux", target_env = "gnu"))]
const PAGE: usize = 4 << 10;

/// Gets with two calls the pages of heap and stack that every run touches, which is cheaper than a fault for each.
#[cfg(all(target_os = "linux", target_env = "gnu"))]
pub fn prepare_for_start() {
    /// What glibc takes from the system at its first allocation.
    const FIRST_HEAP: usize = 32 * PAGE;
    const USUAL_STACK: usize = 10 * PAGE;

    let on_stack = 0u8;
    // SAFETY: advice changes no memory.
    unsafe {
        let ends = [(libc::sbrk(0), FIRST_HEAP), ((&raw const on_stack).cast_mut().cast(), USUAL_STACK)];
        for (end, bytes) in ends {
            libc::madvise(
                end.map_addr(|end| (end / PAGE * PAGE).wrapping_sub(bytes)),
                bytes,
                libc::MADV_POPULATE_WRITE,
            );
        }
    }
}

/// Spares the heap most of its page faults, which would take a third of a translation.
///
/// All of it is advice: where the system declines, the heap works as before.
#[cfg(all(target_os = "linux", target_env = "gnu"))]
pub fn prepare_for(input_bytes: usize) {
    /// Below this, clearing a huge page costs more than it saves.
    const LARGE_INPUT: usize = 128 << 10;
    const HUGE_PAGE: usize = 2 << 20;
    /// Only address space, until it is touched.
    const RESERVE: libc::c_int = 512 << 20;
    /// The most that glibc allows. Larger blocks get mappings of their own.
    const LARGEST_BLOCK: libc::c_int = 32 << 20;
    /// More threads than this would wait for each other if they shared the one heap that has huge pages.
    const FEW_THREADS: usize = 4;

    let is_large = input_bytes >= LARGE_INPUT;
    // SAFETY: neither block is used, and advice changes no memory.
    unsafe {
        libc::mallopt(libc::M_TOP_PAD, if is_large { RESERVE } else { 4 * HUGE_PAGE as libc::c_int });
        libc::mallopt(libc::M_MMAP_THRESHOLD, LARGEST_BLOCK);
        let free = std::hint::black_box(libc::malloc(HUGE_PAGE));
        libc::free(free);
        if !is_large {
            // Either direction needs at least this much.
            let needed = 16 * PAGE + 8 * input_bytes;
            libc::madvise(free.map_addr(|start| start.next_multiple_of(PAGE)), needed, libc::MADV_POPULATE_WRITE);
            return;
        }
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

#[cfg(not(all(target_os = "linux", target_env = "gnu")))]
pub fn prepare_for_start() {}

//! The program's tuning of `malloc`, which a library must leave to its caller.

#![allow(unsafe_code)]

/// Puts the heap on huge pages if the input is large. Faulting small pages in takes a third of such a translation.
///
/// All of it is advice: where the system declines, the heap works as before.
#[cfg(all(target_os = "linux", target_env = "gnu"))]
pub fn prepare_for(input_bytes: usize) {
    /// Below this, clearing a huge page costs more than it saves.
    const LARGE_INPUT: usize = 256 << 10;
    const HUGE_PAGE: usize = 2 << 20;
    /// Only address space, until it is touched.
    const RESERVE: libc::c_int = 512 << 20;
    /// The most that glibc allows. Larger blocks get mappings of their own.
    const LARGEST_BLOCK: libc::c_int = 32 << 20;

    if input_bytes < LARGE_INPUT {
        return;
    }
    // SAFETY: the block is freed unused, and advice changes no memory.
    unsafe {
        libc::mallopt(libc::M_TOP_PAD, RESERVE);
        libc::mallopt(libc::M_MMAP_THRESHOLD, LARGEST_BLOCK);
        let start = libc::sbrk(0).map_addr(|end| end.next_multiple_of(HUGE_PAGE));
        libc::free(std::hint::black_box(libc::malloc(2 * HUGE_PAGE)));
        libc::madvise(start, libc::sbrk(0).addr().saturating_sub(start.addr()), libc::MADV_HUGEPAGE);
    }
}

#[cfg(not(all(target_os = "linux", target_env = "gnu")))]
pub fn prepare_for(_input_bytes: usize) {}

//! The heap under Linux with glibc. It lies in huge pages, since page faults would take a third of a large job's time.
//!
//! | Blocks | Come from |
//! |---|---|
//! | Up to 4 kB | Lists that each thread has for itself, in [`small`] |
//! | Up to 4 MB | `malloc` |
//! | Larger | Mappings of their own, which the system clears only when they are touched |

mod small;

use std::alloc::{GlobalAlloc, Layout, System};
use std::hint::black_box;
use std::ptr;

const HUGE_PAGE: usize = 2 << 20;
const SMALLEST_MAPPED: usize = 2 * HUGE_PAGE;

pub fn limit_of(resource: libc::__rlimit_resource_t) -> u64 {
    let mut limit = libc::rlimit64 { rlim_cur: 0, rlim_max: 0 };
    // SAFETY: the call only fills the struct.
    unsafe { libc::getrlimit64(resource, &mut limit) };
    limit.rlim_cur
}

/// Moves `malloc`'s heap to huge pages. No other thread may run yet.
pub fn prepare() {
    /// It is only address space, until it is touched.
    const RESERVE: libc::c_int = 512 << 20;
    const USUAL_RESERVE: libc::c_int = 128 << 10;
    /// The heap must grow for a block of this size.
    const PROBE: usize = 2 * USUAL_RESERVE as usize;

    // SAFETY: neither block is used, and advice changes no memory.
    unsafe {
        // A heap for each thread would have no huge pages, and would reserve 64 MB.
        libc::mallopt(libc::M_ARENA_MAX, 1);
        // Under a limit, address space that is only reserved would be missing elsewhere.
        if limit_of(libc::RLIMIT_AS).min(limit_of(libc::RLIMIT_DATA)) != libc::RLIM64_INFINITY {
            return;
        }
        libc::mallopt(libc::M_TOP_PAD, RESERVE);
        libc::mallopt(libc::M_MMAP_THRESHOLD, 2 * SMALLEST_MAPPED as libc::c_int);
        let probe = black_box(libc::malloc(PROBE));
        if probe.is_null() {
            // This system promises no memory that it does not have.
            libc::mallopt(libc::M_TOP_PAD, USUAL_RESERVE);
            return;
        }
        // `malloc` has written just past the probe, so the pages around that are small ones already.
        let start = probe.map_addr(|probe| (probe + PROBE + 64).next_multiple_of(HUGE_PAGE));
        libc::madvise(start, libc::sbrk(0).addr().saturating_sub(start.addr()), libc::MADV_HUGEPAGE);
        // The probe stays taken, and grows so that all other blocks lie in huge pages.
        black_box(libc::realloc(probe, start.addr() - probe.addr()));
    }
}

#[derive(PartialEq)]
enum Source {
    Small(small::Class),
    Malloc,
    /// A mapping of so many bytes.
    Mapped(usize),
}

impl Source {
    #[inline(always)]
    fn of(size: usize, alignment: usize) -> Self {
        match small::Class::of(size) {
            _ if alignment > small::ALIGNMENT => Self::Malloc,
            Some(class) => Self::Small(class),
            None if size < SMALLEST_MAPPED => Self::Malloc,
            None => Self::Mapped(size.next_multiple_of(HUGE_PAGE)),
        }
    }
}

fn mapped_or_null(block: *mut libc::c_void) -> *mut u8 {
    if block == libc::MAP_FAILED { ptr::null_mut() } else { block.cast() }
}

#[cold]
fn map(bytes: usize) -> *mut u8 {
    let (access, kind) = (libc::PROT_READ | libc::PROT_WRITE, libc::MAP_PRIVATE | libc::MAP_ANONYMOUS);
    // SAFETY: the system chooses a free place, and advice changes no memory.
    unsafe {
        let block = libc::mmap(ptr::null_mut(), bytes, access, kind, -1, 0);
        libc::madvise(block, bytes, libc::MADV_HUGEPAGE);
        mapped_or_null(block)
    }
}

pub struct Heap;

// SAFETY: a block's layout tells where it came from, so each source gets back only its own. Each source gives blocks
// that are large enough and aligned, and that nothing else uses.
unsafe impl GlobalAlloc for Heap {
    #[inline(always)]
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        match Source::of(layout.size(), layout.align()) {
            Source::Small(class) => small::take(class),
            Source::Malloc => unsafe { System.alloc(layout) },
            Source::Mapped(bytes) => map(bytes),
        }
    }

    #[inline(always)]
    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        let block = unsafe { self.alloc(layout) };
        if !block.is_null() && !matches!(Source::of(layout.size(), layout.align()), Source::Mapped(_)) {
            unsafe { block.write_bytes(0, layout.size()) };
        }
        block
    }

    #[inline(always)]
    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        match Source::of(layout.size(), layout.align()) {
            Source::Small(class) => unsafe { small::give_back(class, block) },
            Source::Malloc => unsafe { System.dealloc(block, layout) },
            Source::Mapped(bytes) => _ = unsafe { libc::munmap(block.cast(), bytes) },
        }
    }

    #[inline(always)]
    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        match (Source::of(layout.size(), layout.align()), Source::of(size, layout.align())) {
            (Source::Malloc, Source::Malloc) => unsafe { System.realloc(block, layout, size) },
            (old, new) if old == new => block,
            (Source::Mapped(old), Source::Mapped(new)) => {
                mapped_or_null(unsafe { libc::mremap(block.cast(), old, new, libc::MREMAP_MAYMOVE) })
            }
            _ => unsafe {
                let new = self.alloc(Layout::from_size_align_unchecked(size, layout.align()));
                if !new.is_null() {
                    ptr::copy_nonoverlapping(block, new, size.min(layout.size()));
                    self.dealloc(block, layout);
                }
                new
            },
        }
    }
}

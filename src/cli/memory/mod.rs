//! The program's allocator, which a library must leave to its caller. When memory runs out, it ends the program in an
//! orderly way.

#![allow(unsafe_code)]

#[cfg(all(target_os = "linux", target_env = "gnu"))]
mod heap;

#[cfg(not(all(target_os = "linux", target_env = "gnu")))]
use std::alloc::System as Heap;
use std::alloc::{GlobalAlloc, Layout};
use std::io::Write;

#[cfg(all(target_os = "linux", target_env = "gnu"))]
use self::heap::Heap;

/// Sets up the heap, and tells the library how much stack there is. The main thread calls this first.
pub fn prepare() {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    {
        heap::prepare();
        spivot::state_stack(heap::limit_of(libc::RLIMIT_STACK));
    }
}

/// It reports a failure where Rust would abort.
struct Reporting;

#[global_allocator]
static ALLOCATOR: Reporting = Reporting;

/// It needs no memory itself.
#[cold]
fn exit_for_lack_of_memory() -> ! {
    _ = std::io::stderr().write_all(b"error: out of memory\n  help: raise the limit on memory, or pass --threads 1\n");
    std::process::exit(super::report::FAILURE)
}

#[inline]
fn granted(block: *mut u8) -> *mut u8 {
    if block.is_null() { exit_for_lack_of_memory() } else { block }
}

// Copies of these at every call would make the program larger, and so slower to start.
// SAFETY: each passes its arguments on to the heap.
unsafe impl GlobalAlloc for Reporting {
    #[inline(never)]
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        granted(unsafe { Heap.alloc(layout) })
    }

    #[inline(never)]
    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        granted(unsafe { Heap.alloc_zeroed(layout) })
    }

    #[inline(never)]
    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        granted(unsafe { Heap.realloc(block, layout, size) })
    }

    #[inline(never)]
    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        unsafe { Heap.dealloc(block, layout) }
    }
}

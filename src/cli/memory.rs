//! Ends the program in an orderly way when memory runs out, which a library must leave to its caller.

#![allow(unsafe_code)]

use std::alloc::{GlobalAlloc, Layout, System};

/// The system's allocator, except that it reports a failure where Rust would abort.
struct Reporting;

#[global_allocator]
static ALLOCATOR: Reporting = Reporting;

/// Needs no memory, and is safe in a signal handler.
#[cold]
pub fn exit_for_lack_of_memory() -> ! {
    const MESSAGE: &str = "error: out of memory\n  help: raise the limit on memory, or pass --threads 1\n";
    // SAFETY: the message is static.
    unsafe {
        libc::write(libc::STDERR_FILENO, MESSAGE.as_ptr().cast(), MESSAGE.len());
        libc::_exit(libc::EXIT_FAILURE)
    }
}

#[inline]
fn granted(block: *mut u8) -> *mut u8 {
    if block.is_null() { exit_for_lack_of_memory() } else { block }
}

// SAFETY: every request goes to the system's allocator unchanged.
unsafe impl GlobalAlloc for Reporting {
    #[inline]
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        granted(unsafe { System.alloc(layout) })
    }

    #[inline]
    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        granted(unsafe { System.alloc_zeroed(layout) })
    }

    #[inline]
    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        granted(unsafe { System.realloc(block, layout, size) })
    }

    #[inline]
    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        unsafe { System.dealloc(block, layout) }
    }
}

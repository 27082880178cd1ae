//! The program's allocator, which a library must leave to its caller. When memory runs out, it ends the program in an
//! orderly way.

#![allow(unsafe_code)]

use std::alloc::{GlobalAlloc, Layout, System};
use std::io::Write;

/// It is the system's allocator, but reports a failure where Rust would abort.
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
// SAFETY: each passes its arguments on to the system's allocator.
unsafe impl GlobalAlloc for Reporting {
    #[inline(never)]
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        granted(unsafe { System.alloc(layout) })
    }

    #[inline(never)]
    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        granted(unsafe { System.alloc_zeroed(layout) })
    }

    #[inline(never)]
    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        granted(unsafe { System.realloc(block, layout, size) })
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        unsafe { System.dealloc(block, layout) }
    }
}

//! The program's allocator, which a library must leave to its caller. When memory runs out, it ends the program in an
//! orderly way.

#![allow(unsafe_code)]

use std::alloc::{GlobalAlloc, Layout, System};
use std::io::Write;

use super::small_blocks::Size;

/// Takes all but small blocks from the system's allocator, and reports a failure where Rust would abort.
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

#[inline]
fn small(layout: Layout) -> Option<Size> {
    Size::of(layout.size(), layout.align())
}

// Copies of these at every call would make the program larger, and so slower to start.
// SAFETY: a block's layout alone decides where it comes from, and so where it goes back to.
unsafe impl GlobalAlloc for Reporting {
    #[inline(never)]
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        granted(small(layout).map_or_else(|| unsafe { System.alloc(layout) }, Size::take))
    }

    #[inline(never)]
    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        let Some(size) = small(layout) else { return granted(unsafe { System.alloc_zeroed(layout) }) };
        let block = granted(size.take());
        unsafe { block.write_bytes(0, layout.size()) };
        block
    }

    #[inline(never)]
    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        match (small(layout), Size::of(size, layout.align())) {
            (None, None) => granted(unsafe { System.realloc(block, layout, size) }),
            (old, new) if old == new => block,
            _ => unsafe {
                let moved = self.alloc(Layout::from_size_align_unchecked(size, layout.align()));
                moved.copy_from_nonoverlapping(block, layout.size().min(size));
                self.dealloc(block, layout);
                moved
            },
        }
    }

    #[inline(never)]
    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        match small(layout) {
            Some(size) => unsafe { size.give_back(block) },
            None => unsafe { System.dealloc(block, layout) },
        }
    }
}

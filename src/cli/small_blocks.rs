//! Each thread's own supply of small blocks of memory.
//!
//! Most allocations are small. `malloc` would take a lock for each, and hold it through the page faults that stall
//! every other thread. Here a thread cuts its blocks from a chunk, and keeps a list of the freed ones for each size.
//! Chunks are never given back, which suits a program that ends soon.
#![allow(unsafe_code)]

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;
use std::ptr::null_mut;

/// The alignment of every block, and the difference between two sizes.
const STEP: usize = 16;
const SIZES: usize = 16;
const CHUNK: Layout = match Layout::from_size_align(16 << 10, STEP) {
    Ok(layout) => layout,
    Err(_) => panic!("the alignment is a power of two"),
};

struct Supply {
    /// The last block of each size that was freed. Each holds the address of the one before it.
    freed: [Cell<*mut u8>; SIZES],
    /// The start and the length of what is left of the chunk.
    rest: Cell<(*mut u8, usize)>,
}

thread_local! {
    static SUPPLY: Supply = const {
        Supply { freed: [const { Cell::new(null_mut()) }; SIZES], rest: Cell::new((null_mut(), 0)) }
    };
}

/// One of the sizes that small blocks have.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Size(usize);

impl Size {
    #[inline]
    pub fn of(bytes: usize, alignment: usize) -> Option<Self> {
        ((1..=STEP * SIZES).contains(&bytes) && alignment <= STEP).then(|| Self((bytes - 1) / STEP))
    }

    /// Gives null if the system has no more memory.
    #[inline]
    pub fn take(self) -> *mut u8 {
        SUPPLY.with(|supply| {
            let (freed, bytes) = (supply.freed[self.0].get(), (self.0 + 1) * STEP);
            if !freed.is_null() {
                // SAFETY: `give_back` has written an address there, and nothing else has the block.
                supply.freed[self.0].set(unsafe { freed.cast::<*mut u8>().read() });
                return freed;
            }
            let (start, length) = match supply.rest.get() {
                (start, length) if length >= bytes => (start, length),
                // SAFETY: a chunk is not empty.
                _ => (unsafe { System.alloc(CHUNK) }, CHUNK.size()),
            };
            if !start.is_null() {
                supply.rest.set((start.wrapping_add(bytes), length - bytes));
            }
            start
        })
    }

    /// # Safety
    ///
    /// The block must come from [`Self::take`] for this size, on any thread, and must not be used again.
    #[inline]
    pub unsafe fn give_back(self, block: *mut u8) {
        // SAFETY: the block is aligned and large enough for an address.
        SUPPLY.with(|supply| unsafe { block.cast::<*mut u8>().write(supply.freed[self.0].replace(block)) });
    }
}

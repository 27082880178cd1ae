//! Small blocks, which each thread takes from and gives back to lists of its own, without a lock.
//!
//! There is a list for each class of sizes. A thread hands a list over to all others when it has freed many blocks, and
//! when it ends. So what one thread frees, another can take again.

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;
use std::ptr;
use std::sync::{Mutex, PoisonError};

/// Every block has this alignment, and every size is a multiple of it.
pub const ALIGNMENT: usize = 16;
const SIZES: [usize; 16] = [16, 32, 48, 64, 96, 128, 192, 256, 384, 512, 768, 1024, 1536, 2048, 3072, 4096];
const LARGEST: usize = SIZES[SIZES.len() - 1];
/// A list is handed over each time that so many blocks have been given back to it.
const BATCH: u32 = 1024;

/// A position in `SIZES`.
#[derive(Clone, Copy, PartialEq)]
pub struct Class(u8);

impl Class {
    #[inline(always)]
    pub fn of(size: usize) -> Option<Self> {
        static BY_UNITS: [Class; LARGEST / ALIGNMENT] = {
            let (mut classes, mut unit, mut class) = ([Class(0); LARGEST / ALIGNMENT], 0, 0);
            while unit < classes.len() {
                class += (unit * ALIGNMENT >= SIZES[class]) as usize;
                classes[unit] = Class(class as u8);
                unit += 1;
            }
            classes
        };
        BY_UNITS.get(size.wrapping_sub(1) / ALIGNMENT).copied()
    }

    #[inline(always)]
    fn index(self) -> usize {
        usize::from(self.0) % SIZES.len()
    }
}

/// What a block holds while it is in a list.
struct Free {
    next: *mut Free,
    /// The first block of a list that was handed over leads to the one that was handed over before.
    next_list: *mut Free,
}

struct List {
    first: Cell<*mut Free>,
    given_back: Cell<u32>,
}

/// For each class, the list that was handed over last.
struct Shared([*mut Free; SIZES.len()]);

// SAFETY: a block that is in a list belongs to no thread.
unsafe impl Send for Shared {}

static SHARED: Mutex<Shared> = Mutex::new(Shared([ptr::null_mut(); SIZES.len()]));

/// Hands all lists over when its thread ends.
struct Farewell;

impl Drop for Farewell {
    fn drop(&mut self) {
        for class in 0..SIZES.len() {
            hand_over(Class(class as u8));
        }
    }
}

thread_local! {
    static LISTS: [List; SIZES.len()] =
        const { [const { List { first: Cell::new(ptr::null_mut()), given_back: Cell::new(0) } }; SIZES.len()] };
    static FAREWELL: Farewell = const { Farewell };
}

/// Gives a block of the class, or null if there is no memory.
#[inline(always)]
pub fn take(class: Class) -> *mut u8 {
    LISTS.with(|lists| {
        let list = &lists[class.index()];
        let block = if list.first.get().is_null() { refill(class) } else { list.first.get() };
        // SAFETY: a block that is in a list holds a `Free`.
        if let Some(free) = unsafe { block.as_ref() } {
            list.first.set(free.next);
        }
        block.cast()
    })
}

/// # Safety
///
/// The block must come from [`take`] with this class, and nothing may use it any more.
#[inline(always)]
pub unsafe fn give_back(class: Class, block: *mut u8) {
    let is_full = LISTS.with(|lists| {
        let (list, block) = (&lists[class.index()], block.cast::<Free>());
        // SAFETY: every class has the size and the alignment for a `Free`.
        unsafe { block.write(Free { next: list.first.replace(block), next_list: ptr::null_mut() }) };
        list.given_back.replace(list.given_back.get().wrapping_add(1)) % BATCH == BATCH - 1
    });
    if is_full {
        hand_over(class);
    }
}

#[cold]
fn hand_over(class: Class) {
    let first = LISTS.with(|lists| lists[class.index()].first.replace(ptr::null_mut()));
    // SAFETY: a block that is in a list holds a `Free`.
    if let Some(free) = unsafe { first.as_mut() } {
        let mut shared = SHARED.lock().unwrap_or_else(PoisonError::into_inner);
        free.next_list = std::mem::replace(&mut shared.0[class.index()], first);
    }
}

/// Gives a list that was handed over, or else cuts a new one from `malloc`'s memory, which never goes back there.
#[cold]
fn refill(class: Class) -> *mut Free {
    // The first use arranges for the farewell. It fails only in a thread that has said it already.
    _ = FAREWELL.try_with(|_| ());
    let mut shared = SHARED.lock().unwrap_or_else(PoisonError::into_inner);
    // SAFETY: a block that is in a list holds a `Free`.
    if let Some(next_list) = unsafe { shared.0[class.index()].as_ref() }.map(|free| free.next_list) {
        return std::mem::replace(&mut shared.0[class.index()], next_list);
    }
    drop(shared);
    let size = SIZES[class.index()];
    let (count, mut next) = (LARGEST / size, ptr::null_mut());
    // SAFETY: the layout is valid and not empty, and each block lies within it.
    unsafe {
        let all = System.alloc(Layout::from_size_align_unchecked(count * size, ALIGNMENT));
        if all.is_null() {
            return ptr::null_mut();
        }
        for index in (0..count).rev() {
            let block = all.add(index * size).cast::<Free>();
            block.write(Free { next, next_list: ptr::null_mut() });
            next = block;
        }
    }
    next
}

//! The program's heap, on its own.
#![cfg(all(target_os = "linux", target_env = "gnu"))]
#![allow(unsafe_code)]

#[path = "../src/cli/memory/heap/mod.rs"]
#[allow(dead_code)]
mod heap;

use std::alloc::{GlobalAlloc, Layout};
use std::collections::HashSet;
use std::thread;

use heap::Heap;

/// They lie on both sides of each border between the sources of blocks.
const SIZES: [usize; 12] = [1, 16, 17, 65, 3073, 4096, 4097, 70_000, (4 << 20) - 1, 4 << 20, (4 << 20) + 1, 9 << 20];

#[test]
fn a_block_keeps_its_content_from_any_size_to_any_other() {
    for alignment in [1, 16, 64, 8192] {
        for (from, to) in SIZES.into_iter().flat_map(|from| SIZES.map(|to| (from, to))) {
            let [old, new] = [from, to].map(|size| Layout::from_size_align(size, alignment).unwrap());
            let (kept, mark) = (from.min(to), (from ^ to) as u8 | 1);
            // SAFETY: each call gets the layout that the block has, and only its bytes are touched.
            unsafe {
                let block = Heap.alloc_zeroed(old);
                assert_eq!([*block, *block.add(from - 1)], [0, 0]);
                block.write_bytes(mark, from);
                let block = Heap.realloc(block, old, to);
                assert!(block.addr().is_multiple_of(alignment));
                assert_eq!([*block, *block.add(kept - 1)], [mark, mark], "{from} to {to}");
                *block.add(to - 1) = mark;
                Heap.dealloc(block, new);
            }
        }
    }
}

#[test]
fn what_one_thread_frees_others_take_again() {
    const COUNT: usize = 3000;
    let layout = Layout::from_size_align(300, 8).unwrap();
    let mut seen = HashSet::new();
    for _ in 0..20 {
        // SAFETY: the layout is not empty.
        let take =
            move || (0..COUNT).map(|_| unsafe { Heap.alloc(layout) }.expose_provenance()).collect::<HashSet<_>>();
        let blocks = thread::spawn(take).join().unwrap();
        assert_eq!(blocks.len(), COUNT, "a block was given out twice");
        for &block in &blocks {
            // SAFETY: the block has this layout, and is not used again.
            unsafe { Heap.dealloc(std::ptr::with_exposed_provenance_mut(block), layout) };
        }
        seen.extend(blocks);
    }
    assert!(seen.len() < 2 * COUNT, "{} blocks", seen.len());
}

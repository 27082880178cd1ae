//! The order in which a function's blocks are lowered.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use spivot_llvm::handle::Table;
use spivot_llvm::ir::{BlockId, Body};

/// Gives the reachable blocks. Each comes after one of its predecessors, and so after all its dominators. Apart from
/// that they keep the source's order.
pub fn block_order(body: &Body) -> Vec<BlockId> {
    let mut is_reached = Table::filled(false, body.blocks.len());
    let mut ready = BinaryHeap::from([Reverse(BlockId::ENTRY)]);
    let mut order = Vec::with_capacity(body.blocks.len());
    is_reached[BlockId::ENTRY] = true;
    while let Some(Reverse(block)) = ready.pop() {
        order.push(block);
        for next in body.successors(block) {
            if !is_reached[next] {
                is_reached[next] = true;
                ready.push(Reverse(next));
            }
        }
    }
    order
}

//! The order in which a function's blocks are lowered.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use spivot_llvm::ir;

/// The reachable blocks, each after one of its predecessors and so after all its dominators, and otherwise in the
/// source's order.
pub fn block_order(function: &ir::Function) -> Vec<u32> {
    let mut is_reached = vec![false; function.body.blocks.len()];
    let mut ready = BinaryHeap::from([Reverse(0)]);
    let mut order = Vec::with_capacity(function.body.blocks.len());
    is_reached[0] = true;
    while let Some(Reverse(block)) = ready.pop() {
        order.push(block);
        let newly =
            function.body.successors(block).filter(|&next| !std::mem::replace(&mut is_reached[next as usize], true));
        ready.extend(newly.map(Reverse));
    }
    order
}

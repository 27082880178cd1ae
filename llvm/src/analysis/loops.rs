//! The natural loops of a function, and how they nest.
//!
//! A loop has a *header* that dominates all its blocks. A cycle that can be entered at several blocks has none, and is
//! no loop here: [`super::Components`] finds those too.

use super::{Dominators, Edges};
use crate::handle::Table;
use crate::ir::BlockId;

pub struct Loops {
    /// The header of the innermost loop that holds each block. A header has itself.
    headers: Table<BlockId, Option<BlockId>>,
    /// Maps each header to the header of the loop around its own.
    parents: Table<BlockId, Option<BlockId>>,
    /// The interval that each header's loop, with those inside, takes in a preorder of all loops.
    intervals: Table<BlockId, (u32, u32)>,
}

impl Loops {
    pub fn new(predecessors: &Edges, dominators: &Dominators) -> Self {
        let count = predecessors.owners().len();
        let (mut headers, mut parents) = (Table::filled(None, count), Table::filled(None, count));
        // A finished loop is represented by its header, so the walk for an outer loop steps over it at once.
        let mut representatives: Table<BlockId, BlockId> = predecessors.owners().collect();
        let mut inner_first = Vec::new();
        for &header in dominators.order.iter().rev().filter(|&&block| dominators.is_reachable(block)) {
            let is_inside =
                |block: &&BlockId| dominators.is_reachable(**block) && dominators.dominates(header, **block);
            let mut pending: Vec<BlockId> = predecessors[header].iter().filter(is_inside).copied().collect();
            if pending.is_empty() {
                continue;
            }
            headers[header] = Some(header);
            inner_first.push(header);
            while let Some(block) = pending.pop() {
                let block = representative(&mut representatives, block);
                if block == header {
                    continue;
                }
                representatives[block] = header;
                if headers[block].is_some() {
                    parents[block] = Some(header);
                } else {
                    headers[block] = Some(header);
                }
                pending.extend(predecessors[block].iter().filter(is_inside));
            }
        }
        let intervals = number(&inner_first, &parents);
        Self { headers, parents, intervals }
    }

    /// Gives the header of the innermost loop that holds a block, or `None` if it lies in no loop.
    pub fn header(&self, block: BlockId) -> Option<BlockId> {
        self.headers[block]
    }

    /// Gives the header of the loop around this header's.
    pub fn parent(&self, header: BlockId) -> Option<BlockId> {
        self.parents[header]
    }

    /// Tells whether a block lies in the loop of a header, at any depth.
    pub fn contains(&self, header: BlockId, block: BlockId) -> bool {
        let (start, end) = self.intervals[header];
        self.headers[block].is_some_and(|own| (start..end).contains(&self.intervals[own].0))
    }
}

fn representative(all: &mut Table<BlockId, BlockId>, mut block: BlockId) -> BlockId {
    while all[block] != block {
        all[block] = all[all[block]];
        block = all[block];
    }
    block
}

fn number(inner_first: &[BlockId], parents: &Table<BlockId, Option<BlockId>>) -> Table<BlockId, (u32, u32)> {
    let mut sizes = Table::<BlockId, u32>::filled(1, parents.len());
    for &header in inner_first {
        if let Some(parent) = parents[header] {
            sizes[parent] += sizes[header];
        }
    }
    let mut intervals = Table::filled((0, 0), parents.len());
    let (mut free_inside, mut free_outside) = (Table::<BlockId, u32>::filled(0, parents.len()), 0);
    for &header in inner_first.iter().rev() {
        let free = parents[header].map_or(&mut free_outside, |parent| &mut free_inside[parent]);
        let start = std::mem::replace(free, *free + sizes[header]);
        intervals[header] = (start, start + sizes[header]);
        free_inside[header] = start + 1;
    }
    intervals
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn agrees_with_the_definition_on_random_graphs() {
        let mut random = fastrand::Rng::with_seed(2);
        for _ in 0..2000 {
            let count = random.u32(2..10);
            let edge = |_| (BlockId(random.u32(..count)), BlockId(random.u32(1..count)));
            let pairs: Vec<_> = (0..2 * count).map(edge).collect();
            let predecessors = Edges::new(count as usize, pairs.iter().map(|&(from, to)| (to, from)));
            let dominators = Dominators::new(&Edges::new(count as usize, pairs.iter().copied()), &predecessors);
            let loops = Loops::new(&predecessors, &dominators);
            for header in predecessors.owners() {
                let is_latch =
                    |block: &&BlockId| dominators.is_reachable(**block) && dominators.dominates(header, **block);
                let mut pending: Vec<BlockId> = predecessors[header].iter().filter(is_latch).copied().collect();
                let mut members = if pending.is_empty() { vec![] } else { vec![header] };
                while let Some(block) = pending.pop() {
                    if dominators.is_reachable(block) && !members.contains(&block) {
                        members.push(block);
                        pending.extend(&predecessors[block]);
                    }
                }
                for block in predecessors.owners() {
                    assert_eq!(loops.contains(header, block), members.contains(&block), "{pairs:?}");
                }
            }
        }
    }
}

//! Which blocks of a function dominate which, by Lengauer and Tarjan's algorithm with path compression.

use crate::handle::{Lists, Table};
use crate::ir::{BlockId, Body};

const NONE: u32 = u32::MAX;

/// Lists each block's successors, or its predecessors. A block appears once for each edge.
pub type Edges = Lists<BlockId, BlockId>;

impl Body {
    /// Lists each edge as its start and its end, in the order of the blocks.
    pub(crate) fn edges(&self) -> Vec<(BlockId, BlockId)> {
        let mut edges = Vec::with_capacity(2 * self.blocks.len());
        for from in self.blocks.handles() {
            for &operand in self.block(from).last().map_or(&[][..], |last| &last.operands) {
                if let Some(to) = operand.block() {
                    edges.push((from, to));
                }
            }
        }
        edges
    }

    /// Every branch must lead to a block of the body.
    pub fn successor_lists(&self) -> Edges {
        Edges::new(self.blocks.len(), self.edges().iter().copied())
    }

    /// Each list is sorted. Every branch must lead to a block of the body.
    pub fn predecessor_lists(&self) -> Edges {
        Edges::new(self.blocks.len(), self.edges().iter().map(|&(from, to)| (to, from)))
    }
}

#[derive(Default)]
pub struct Dominators {
    /// The interval that each block's subtree takes in a preorder of the tree. An unreachable block's is empty.
    intervals: Table<BlockId, (u32, u32)>,
    parents: Table<BlockId, Option<BlockId>>,
    /// All blocks, each after those that dominate it, and otherwise in their own order where possible.
    pub order: Vec<BlockId>,
}

impl Dominators {
    pub fn of(body: &Body) -> Self {
        Self::new(&body.successor_lists(), &body.predecessor_lists())
    }

    pub fn new(successors: &Edges, predecessors: &Edges) -> Self {
        let search = Search::new(successors);
        let above = search.immediate_dominators(predecessors);
        let (reached, all) = (search.blocks.len(), successors.owners());

        let mut sizes = vec![1u32; reached];
        for node in (1..reached).rev() {
            sizes[above[node] as usize] += sizes[node];
        }
        let mut intervals = Table::filled((NONE, 0), all.len());
        let mut parents = Table::filled(None, all.len());
        let mut free = vec![1u32; reached];
        intervals[BlockId::ENTRY] = (0, sizes[0]);
        for node in 1..reached {
            let start = free[above[node] as usize];
            free[above[node] as usize] += sizes[node];
            free[node] = start + 1;
            intervals[search.blocks[node]] = (start, start + sizes[node]);
            parents[search.blocks[node]] = Some(search.blocks[above[node] as usize]);
        }

        let in_order = parents.iter().all(|(block, parent)| parent.is_none_or(|parent| parent < block));
        let is_reached = |block: &BlockId| search.numbers[*block] != NONE;
        let mut order = Vec::with_capacity(all.len());
        if in_order {
            order.extend(all.clone().filter(is_reached));
        } else {
            order.extend(&search.blocks);
        }
        order.extend(all.filter(|block| !is_reached(block)));
        Self { intervals, parents, order }
    }

    pub fn is_reachable(&self, block: BlockId) -> bool {
        self.intervals[block].0 != NONE
    }

    /// Gives the block that dominates this one immediately, or `None` for the entry and for an unreachable block.
    pub fn parent(&self, block: BlockId) -> Option<BlockId> {
        self.parents[block]
    }

    /// Gives the reachable blocks so that each is followed directly by all that it dominates.
    pub fn preorder(&self) -> Vec<BlockId> {
        let mut blocks = vec![BlockId::ENTRY; self.intervals[BlockId::ENTRY].1 as usize];
        for (block, &(place, _)) in self.intervals.iter().filter(|(_, interval)| interval.0 != NONE) {
            blocks[place as usize] = block;
        }
        blocks
    }

    /// As in LLVM, every block dominates an unreachable one.
    #[inline]
    pub fn dominates(&self, above: BlockId, below: BlockId) -> bool {
        let ((start, end), (place, _)) = (self.intervals[above], self.intervals[below]);
        place == NONE || (start..end).contains(&place)
    }
}

/// A depth-first search from the entry. A node is a reachable block's number in its preorder.
struct Search {
    blocks: Vec<BlockId>,
    numbers: Table<BlockId, u32>,
    parents: Vec<u32>,
}

impl Search {
    fn new(successors: &Edges) -> Self {
        let count = successors.owners().len();
        let numbers = Table::filled(NONE, count);
        let mut search = Self { blocks: Vec::with_capacity(count), numbers, parents: Vec::with_capacity(count) };
        let mut stack = Vec::with_capacity(count);
        stack.push((BlockId::ENTRY, 0));
        while let Some((block, parent)) = stack.pop() {
            if search.numbers[block] == NONE {
                let node = search.blocks.len() as u32;
                search.numbers[block] = node;
                search.blocks.push(block);
                search.parents.push(parent);
                stack.extend(successors[block].iter().rev().map(|&next| (next, node)));
            }
        }
        search
    }

    /// Gives for each node the node that dominates it immediately.
    fn immediate_dominators(&self, predecessors: &Edges) -> Vec<u32> {
        let count = self.blocks.len();
        let identity = || (0..count as u32).collect::<Vec<_>>();
        let mut forest = Forest { ancestors: vec![NONE; count], best: identity(), semi: identity(), path: Vec::new() };
        let mut dominators = vec![0; count];
        // For each node, a linked list of those whose semidominator it is.
        let (mut first, mut next) = (vec![NONE; count], vec![NONE; count]);
        for node in (1..count).rev() {
            let sources = predecessors[self.blocks[node]].iter().map(|&block| self.numbers[block]);
            for source in sources.filter(|&source| source != NONE) {
                let lowest = forest.lowest(source as usize);
                forest.semi[node] = forest.semi[node].min(forest.semi[lowest]);
            }
            next[node] = std::mem::replace(&mut first[forest.semi[node] as usize], node as u32);
            let parent = self.parents[node];
            forest.ancestors[node] = parent;
            let mut waiting = std::mem::replace(&mut first[parent as usize], NONE);
            while waiting != NONE {
                let lowest = forest.lowest(waiting as usize);
                let is_lower = forest.semi[lowest] < forest.semi[waiting as usize];
                dominators[waiting as usize] = if is_lower { lowest as u32 } else { parent };
                waiting = next[waiting as usize];
            }
        }
        for node in 1..count {
            if dominators[node] != forest.semi[node] {
                dominators[node] = dominators[dominators[node] as usize];
            }
        }
        dominators
    }
}

struct Forest {
    ancestors: Vec<u32>,
    best: Vec<u32>,
    semi: Vec<u32>,
    path: Vec<usize>,
}

impl Forest {
    /// Gives the node with the lowest semidominator on the path from this one up to, but without, its root.
    fn lowest(&mut self, node: usize) -> usize {
        let mut top = node;
        while self.ancestors[top] != NONE && self.ancestors[self.ancestors[top] as usize] != NONE {
            self.path.push(top);
            top = self.ancestors[top] as usize;
        }
        while let Some(below) = self.path.pop() {
            if self.semi[self.best[top] as usize] < self.semi[self.best[below] as usize] {
                self.best[below] = self.best[top];
            }
            self.ancestors[below] = self.ancestors[top];
            top = below;
        }
        self.best[node] as usize
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn reaches(edges: &Edges, goal: BlockId, avoiding: BlockId) -> bool {
        let (mut seen, mut stack) = (vec![avoiding], vec![BlockId::ENTRY]);
        while let Some(block) = stack.pop() {
            if !seen.contains(&block) {
                seen.push(block);
                stack.extend(&edges[block]);
            }
        }
        goal != avoiding && seen.contains(&goal)
    }

    #[test]
    fn agrees_with_the_definition_on_random_graphs() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..2000 {
            let count = random.u32(2..12);
            let pairs: Vec<_> = (0..random.u32(..3 * count))
                .map(|_| (BlockId(random.u32(..count)), BlockId(random.u32(1..count))))
                .collect();
            let successors = Edges::new(count as usize, pairs.iter().copied());
            let tree = Dominators::new(&successors, &Edges::new(count as usize, pairs.iter().map(|&(a, b)| (b, a))));
            let place = |block| tree.order.iter().position(|&other| other == block).unwrap();
            for (above, below) in
                (0..count).flat_map(|above| (0..count).map(move |below| (BlockId(above), BlockId(below))))
            {
                let expected = !reaches(&successors, below, above);
                assert_eq!(tree.dominates(above, below), expected, "{above:?} over {below:?} in {pairs:?}");
                assert!(!expected || !tree.is_reachable(below) || place(above) <= place(below), "{pairs:?}");
            }
        }
    }
}

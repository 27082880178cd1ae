//! Which blocks of a function dominate which, by Lengauer and Tarjan's algorithm with path compression.

use crate::ir::Body;

const NONE: u32 = u32::MAX;

/// Edges between blocks, which are numbered from 0, the entry.
#[derive(Default)]
pub struct Edges {
    /// Where the edges of each block start in `targets`, and then where they all end.
    starts: Vec<u32>,
    targets: Vec<u32>,
}

#[derive(Default)]
pub struct Dominators {
    /// For each block, the interval that its subtree takes in a preorder of the tree; empty if it is unreachable.
    intervals: Vec<(u32, u32)>,
    /// All blocks, each after those that dominate it, and otherwise in their own order where possible.
    pub order: Vec<u32>,
}

impl Edges {
    pub fn new(blocks: usize, pairs: impl Iterator<Item = (u32, u32)> + Clone) -> Self {
        let mut starts = vec![0u32; blocks + 2];
        pairs.clone().for_each(|(from, _)| starts[from as usize + 2] += 1);
        (2..starts.len()).for_each(|index| starts[index] += starts[index - 1]);
        let mut targets = vec![0; starts[blocks + 1] as usize];
        for (from, to) in pairs {
            let next = &mut starts[from as usize + 1];
            targets[*next as usize] = to;
            *next += 1;
        }
        starts.pop();
        Self { starts, targets }
    }

    /// A block appears once for each edge to it.
    pub fn of(&self, block: u32) -> &[u32] {
        &self.targets[self.starts[block as usize] as usize..self.starts[block as usize + 1] as usize]
    }

    fn block_count(&self) -> usize {
        self.starts.len() - 1
    }
}

impl Dominators {
    /// With each block's predecessors, from the lowest. Every branch must lead to a block of the body.
    pub fn of_body(body: &Body) -> (Edges, Self) {
        let count = body.blocks.len();
        let edges = (0..count as u32).flat_map(|from| body.successors(from).map(move |to| (from, to)));
        let predecessors = Edges::new(count, edges.clone().map(|(from, to)| (to, from)));
        let dominators = Self::new(&Edges::new(count, edges), &predecessors);
        (predecessors, dominators)
    }

    pub fn new(successors: &Edges, predecessors: &Edges) -> Self {
        let search = Search::new(successors);
        let parents = search.immediate_dominators(predecessors);
        let reached = search.blocks.len();

        let mut sizes = vec![1u32; reached];
        (1..reached).rev().for_each(|node| sizes[parents[node] as usize] += sizes[node]);
        let mut intervals = vec![(NONE, 0); successors.block_count()];
        let mut free = vec![1u32; reached];
        intervals[0] = (0, sizes[0]);
        for node in 1..reached {
            let start = free[parents[node] as usize];
            free[parents[node] as usize] += sizes[node];
            free[node] = start + 1;
            intervals[search.blocks[node] as usize] = (start, start + sizes[node]);
        }

        let in_order = (1..reached).all(|node| search.blocks[parents[node] as usize] < search.blocks[node]);
        let all = 0..successors.block_count() as u32;
        let is_reached = |block: &u32| search.numbers[*block as usize] != NONE;
        let mut order = if in_order { all.clone().filter(is_reached).collect() } else { search.blocks.clone() };
        order.extend(all.filter(|block| !is_reached(block)));
        Self { intervals, order }
    }

    pub fn is_reachable(&self, block: u32) -> bool {
        self.intervals[block as usize].0 != NONE
    }

    /// As in LLVM, every block dominates an unreachable one.
    #[inline]
    pub fn dominates(&self, above: u32, below: u32) -> bool {
        let ((start, end), (place, _)) = (self.intervals[above as usize], self.intervals[below as usize]);
        place == NONE || (start..end).contains(&place)
    }
}

/// A depth-first search from the entry. A node is a reachable block's number in its preorder.
struct Search {
    blocks: Vec<u32>,
    numbers: Vec<u32>,
    parents: Vec<u32>,
}

impl Search {
    fn new(successors: &Edges) -> Self {
        let mut search =
            Self { blocks: Vec::new(), numbers: vec![NONE; successors.block_count()], parents: Vec::new() };
        let mut stack = vec![(0, 0)];
        while let Some((block, parent)) = stack.pop() {
            if search.numbers[block as usize] == NONE {
                let node = search.blocks.len() as u32;
                search.numbers[block as usize] = node;
                search.blocks.push(block);
                search.parents.push(parent);
                stack.extend(successors.of(block).iter().rev().map(|&next| (next, node)));
            }
        }
        search
    }

    /// For each node, the node that dominates it immediately.
    fn immediate_dominators(&self, predecessors: &Edges) -> Vec<u32> {
        let count = self.blocks.len();
        let identity = || (0..count as u32).collect::<Vec<_>>();
        let mut forest = Forest { ancestors: vec![NONE; count], best: identity(), semi: identity(), path: Vec::new() };
        let mut dominators = vec![0; count];
        // For each node, a linked list of those whose semidominator it is.
        let (mut first, mut next) = (vec![NONE; count], vec![NONE; count]);
        for node in (1..count).rev() {
            let sources = predecessors.of(self.blocks[node]).iter().map(|&block| self.numbers[block as usize]);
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
    /// The node with the lowest semidominator on the path from this one up to, but without, its root.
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

    fn reaches(edges: &Edges, goal: u32, avoiding: u32) -> bool {
        let (mut seen, mut stack) = (vec![avoiding], vec![0]);
        while let Some(block) = stack.pop() {
            if !seen.contains(&block) {
                seen.push(block);
                stack.extend(edges.of(block));
            }
        }
        goal != avoiding && seen.contains(&goal)
    }

    #[test]
    fn agrees_with_the_definition_on_random_graphs() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..2000 {
            let count = random.u32(2..12);
            let pairs: Vec<_> =
                (0..random.u32(..3 * count)).map(|_| (random.u32(..count), random.u32(1..count))).collect();
            let successors = Edges::new(count as usize, pairs.iter().copied());
            let tree = Dominators::new(&successors, &Edges::new(count as usize, pairs.iter().map(|&(a, b)| (b, a))));
            let place = |block| tree.order.iter().position(|&other| other == block).unwrap();
            for (above, below) in (0..count).flat_map(|above| (0..count).map(move |below| (above, below))) {
                let expected = !reaches(&successors, below, above);
                assert_eq!(tree.dominates(above, below), expected, "{above} over {below} in {pairs:?}");
                assert!(!expected || !tree.is_reachable(below) || place(above) <= place(below), "{pairs:?}");
            }
        }
    }
}

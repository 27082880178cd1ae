//! A function's blocks, or those of one loop, as a graph without cycles.
//!
//! Each cycle is one node. The edges back to a loop's own entries are left out, so the cycles that remain in it are
//! its inner loops.

use rustc_hash::FxHashMap;
use spivot_llvm::analysis::{Components, Dominators, Edges};
use spivot_llvm::handle::Handle;
use spivot_llvm::ir::BlockId;

#[derive(Default)]
pub struct Node {
    /// Only a loop has more than one block, and the root has none.
    pub blocks: Vec<BlockId>,
    pub is_loop: bool,
    /// The blocks that edges from other nodes lead to.
    pub entries: Vec<BlockId>,
    /// The blocks outside the node that it leads to, each once.
    pub targets: Vec<BlockId>,
    /// How many `targets` of other nodes lie in this one.
    pub arrivals: usize,
    /// The nodes that it dominates immediately. No edge leads from one of them to an earlier one.
    pub children: Vec<usize>,
    /// How many blocks it dominates.
    pub weight: usize,
}

pub struct Region {
    /// The first is the root, whose targets are the entries of the region.
    pub nodes: Vec<Node>,
    /// The node of each block, and whether the block is an entry of the region.
    places: FxHashMap<BlockId, (usize, bool)>,
}

/// Where an edge leads, as seen from a region.
#[derive(Clone, Copy, PartialEq)]
pub enum Destination {
    Node(usize),
    NextTurn,
    Outside,
}

impl Region {
    pub fn new(successors: &Edges, blocks: &[BlockId], entries: &[BlockId]) -> Self {
        let mut places: FxHashMap<_, _> =
            blocks.iter().enumerate().map(|(index, &block)| (block, (index, false))).collect();
        for entry in entries {
            places.entry(*entry).and_modify(|place| place.1 = true);
        }
        let mut edges = Vec::new();
        for (from, &block) in blocks.iter().enumerate() {
            for &(to, _) in successors[block].iter().filter_map(|next| places.get(next)).filter(|place| !place.1) {
                edges.push((BlockId::from_index(from), BlockId::from_index(to)));
            }
        }
        let components = Components::of(&Edges::new(blocks.len(), edges.iter().copied()));
        let mut nodes = vec![Node { targets: entries.to_vec(), ..Node::default() }];
        for group in components.groups().collect::<Vec<_>>().into_iter().rev() {
            let mut members: Vec<_> = group.iter().map(|member| blocks[member.index()]).collect();
            members.sort_unstable();
            for member in &members {
                places.entry(*member).and_modify(|place| place.0 = nodes.len());
            }
            nodes.push(Node { blocks: members, is_loop: components.is_cyclic[group[0]], ..Node::default() });
        }
        let mut region = Self { nodes, places };
        region.connect(successors);
        region
    }

    /// Tells where an edge from a node leads. Only the root's edges enter the region.
    pub fn destination(&self, from: usize, block: BlockId) -> Destination {
        match self.places.get(&block) {
            Some(&(_, true)) if from != 0 => Destination::NextTurn,
            Some(&(node, _)) => Destination::Node(node),
            None => Destination::Outside,
        }
    }

    fn connect(&mut self, successors: &Edges) {
        let mut edges = Vec::new();
        for from in 0..self.nodes.len() {
            let mut targets = std::mem::take(&mut self.nodes[from].targets);
            targets.extend(self.nodes[from].blocks.iter().flat_map(|&block| &successors[block]));
            targets.retain(|&target| self.destination(from, target) != Destination::Node(from));
            targets.sort_unstable();
            targets.dedup();
            for &target in &targets {
                if let Destination::Node(to) = self.destination(from, target) {
                    self.nodes[to].entries.push(target);
                    self.nodes[to].arrivals += 1;
                    edges.push((BlockId::from_index(from), BlockId::from_index(to)));
                }
            }
            self.nodes[from].targets = targets;
        }
        let count = self.nodes.len();
        let reversed = Edges::new(count, edges.iter().map(|&(from, to)| (to, from)));
        let dominators = Dominators::new(&Edges::new(count, edges.iter().copied()), &reversed);
        for index in (0..count).rev() {
            let node = &mut self.nodes[index];
            node.entries.sort_unstable();
            node.entries.dedup();
            node.children.reverse();
            node.weight += node.blocks.len();
            let weight = node.weight;
            if let Some(parent) = dominators.parent(BlockId::from_index(index)) {
                self.nodes[parent.index()].children.push(index);
                self.nodes[parent.index()].weight += weight;
            }
        }
    }
}

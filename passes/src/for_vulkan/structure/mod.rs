//! Nests the blocks of any function into the loops and selections that a shader must have.
//!
//! ```text
//! a: br %x, label %b, label %c        a; if %x { b; if %y { note d } else { note c } } else { note c }
//! b: br %y, label %d, label %c   =>   if the note is c { c; note d }
//! c: br label %d                      d
//! ```
//!
//! A block that only one edge reaches lies in the arm of that edge. Any other block follows the selection that
//! dominates it, where an edge leaves a note of its target. Each cycle becomes one loop, whose entries and exits also
//! go by notes. No block is copied, and work-items that meet at a block run it together, as barriers need.

mod region;

use spivot_common::{Error, Result};
use spivot_llvm::analysis::{Dominators, Edges};
use spivot_llvm::handle::Table;
use spivot_llvm::ir::{BlockId, Body};

use self::region::{Destination, Region};

/// SPIR-V allows a depth of 1023, but lavapipe computes wrongly beyond 80.
/// From this one on, all blocks of a loop's body go by notes and nest no further.
const FLAT_DEPTH: usize = 32;
const MOST_DEPTH: usize = 700;

#[derive(Debug)]
pub enum Step {
    /// The code of a block, with its terminator only if that leaves the function.
    Block(BlockId),
    /// Gives the phis of a block the values of one edge.
    Edge {
        from: BlockId,
        to: BlockId,
    },
    /// Notes the block that comes next.
    Note(BlockId),
    /// Runs the arm of the target that a block's terminator chooses, or else of the one that is noted.
    Choose {
        by: Option<BlockId>,
        arms: Vec<(BlockId, Vec<Step>)>,
    },
    /// Runs the steps if one of these blocks is noted.
    Guard(Vec<BlockId>, Vec<Step>),
    Loop(Vec<Step>),
    Break,
    Continue,
}

pub struct Structure {
    pub steps: Vec<Step>,
    /// Whether any step looks at the notes.
    pub reads_notes: bool,
    /// The blocks are numbered in the order of the steps. Each has its own number, and the one at which its list ends.
    spans: Table<BlockId, Option<(u32, u32)>>,
}

impl Structure {
    pub fn of(body: &Body) -> Result<Self> {
        let successors = body.successor_lists();
        let dominators = Dominators::new(&successors, &body.predecessor_lists());
        let blocks: Vec<_> = body.blocks.handles().filter(|&block| dominators.is_reachable(block)).collect();
        let mut nesting = Nesting { successors: &successors, reads_notes: false };
        let steps = nesting.region(&blocks, &[BlockId::ENTRY], 0)?;
        let mut spans = Table::filled(None, body.blocks.len());
        measure(&steps, &mut spans, &mut 0);
        Ok(Self { steps, reads_notes: nesting.reads_notes, spans })
    }

    pub fn is_reachable(&self, block: BlockId) -> bool {
        self.spans[block].is_some()
    }

    /// Tells whether the values of one block are still in scope in another. If not, they must go through variables.
    pub fn sees(&self, user: BlockId, definer: BlockId) -> bool {
        self.spans[definer]
            .zip(self.spans[user])
            .is_some_and(|((start, end), (place, _))| (start..end).contains(&place))
    }
}

fn measure(steps: &[Step], spans: &mut Table<BlockId, Option<(u32, u32)>>, count: &mut u32) {
    let mut own = Vec::new();
    for step in steps {
        match step {
            &Step::Block(block) => {
                own.push((block, *count));
                *count += 1;
            }
            Step::Choose { arms, .. } => {
                for (_, arm) in arms {
                    measure(arm, spans, count);
                }
            }
            Step::Guard(_, inner) | Step::Loop(inner) => measure(inner, spans, count),
            Step::Edge { .. } | Step::Note(_) | Step::Break | Step::Continue => {}
        }
    }
    for (block, start) in own {
        spans[block] = Some((start, *count));
    }
}

struct Nesting<'n> {
    successors: &'n Edges,
    reads_notes: bool,
}

/// A list of steps that is being written.
#[derive(Default)]
struct Sequence {
    steps: Vec<Step>,
    /// How many edges have left a note and reach the end of the list.
    open: usize,
    depth: usize,
}

impl Sequence {
    fn inner(&self) -> Self {
        Self { depth: self.depth + 1, ..Self::default() }
    }

    fn is_flat(&self) -> bool {
        self.depth >= FLAT_DEPTH
    }
}

impl Nesting<'_> {
    fn region(&mut self, blocks: &[BlockId], entries: &[BlockId], depth: usize) -> Result<Vec<Step>> {
        if depth > MOST_DEPTH {
            return Err(Error::limit("the loops are nested too deeply for Vulkan"));
        }
        let mut sequence = Sequence { depth, ..Sequence::default() };
        self.tree(&Region::new(self.successors, blocks, entries), 0, &mut sequence)?;
        Ok(sequence.steps)
    }

    /// Writes a node and all that it dominates.
    fn tree(&mut self, region: &Region, root: usize, sequence: &mut Sequence) -> Result<()> {
        // A node's edges may be written with it, or have left their notes.
        let mut pending = vec![(root, false)];
        while let Some((index, is_noted)) = pending.pop() {
            let node = &region.nodes[index];
            let is_guarded = is_noted && sequence.open != node.arrivals;
            sequence.open -= if is_noted { node.arrivals } else { 0 };
            let mut inner = sequence.inner();
            let own = if is_guarded { &mut inner } else { &mut *sequence };
            let is_flat = own.is_flat();
            if is_guarded && !is_flat {
                self.tree(region, index, own)?;
            } else {
                let next = self.node(region, index, own)?;
                let joins = node.children.iter().rev().filter(|&&child| is_flat || region.nodes[child].arrivals > 1);
                pending.extend(joins.map(|&child| (child, true)).chain(next.map(|next| (next, false))));
            }
            if is_guarded {
                self.reads_notes = true;
                sequence.open += inner.open;
                sequence.steps.push(Step::Guard(node.entries.clone(), inner.steps));
            }
        }
        Ok(())
    }

    /// Writes a node and its edges. It gives a node that is to follow at once.
    fn node(&mut self, region: &Region, index: usize, sequence: &mut Sequence) -> Result<Option<usize>> {
        let node = &region.nodes[index];
        let by = node.blocks.first().copied().filter(|_| !node.is_loop);
        if node.is_loop {
            sequence.steps.push(Step::Loop(self.region(&node.blocks, &node.entries, sequence.depth + 1)?));
        }
        sequence.steps.extend(by.map(Step::Block));
        let (mut targets, may_nest) = (node.targets.clone(), !sequence.is_flat());
        let edge = |target, sequence: &mut Sequence| edge(region, index, by, target, may_nest, sequence);
        if targets.len() <= 1 {
            return Ok(targets.first().and_then(|&target| edge(target, sequence)));
        }
        self.reads_notes |= by.is_none();
        targets.sort_by_key(|&target| match region.destination(index, target) {
            Destination::Outside => 0,
            Destination::NextTurn => 1,
            Destination::Node(next) => 1 + region.nodes[next].weight,
        });
        let (mut arms, mut open, mut last) = (Vec::new(), 0, None);
        for (position, &target) in targets.iter().enumerate() {
            let mut arm = sequence.inner();
            if position + 1 == targets.len() && open == 0 {
                // No other arm comes back, so the largest one need not be nested.
                last = Some(target);
            } else if let Some(next) = edge(target, &mut arm) {
                self.tree(region, next, &mut arm)?;
            }
            open += arm.open;
            arms.push((target, arm.steps));
        }
        sequence.open += open;
        sequence.steps.push(Step::Choose { by, arms });
        Ok(last.and_then(|target| edge(target, sequence)))
    }
}

/// Writes an edge of a node. `by` is the node's block, unless the edge has set its phis and left its note already.
/// It gives the target's node if that is to be written here.
fn edge(
    region: &Region,
    from: usize,
    by: Option<BlockId>,
    to: BlockId,
    may_nest: bool,
    sequence: &mut Sequence,
) -> Option<usize> {
    sequence.steps.extend(by.map(|from| Step::Edge { from, to }));
    let destination = region.destination(from, to);
    if let Destination::Node(next) = destination
        && may_nest
        && region.nodes[next].arrivals == 1
    {
        return Some(next);
    }
    let is_only_entry = destination == Destination::NextTurn && region.nodes[0].targets.len() == 1;
    if by.is_some() && !is_only_entry {
        sequence.steps.push(Step::Note(to));
    }
    match destination {
        Destination::Node(_) => sequence.open += 1,
        Destination::NextTurn => sequence.steps.push(Step::Continue),
        Destination::Outside => sequence.steps.push(Step::Break),
    }
    None
}

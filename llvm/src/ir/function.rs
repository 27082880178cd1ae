//! The body of a function.

use std::ops::{Index, IndexMut};

use rustc_hash::FxHashSet;

use super::{Attachment, Instruction, Name, Opcode, Value};
use crate::handle;
use crate::handle::{Handle, Span, Table};
use crate::metadata::Location;

handle!(
    /// An instruction, by its position in its function.
    #[derive(Default)]
    InstId
);
handle!(
    /// A block, by its position in its function.
    #[derive(Default)]
    BlockId
);

impl BlockId {
    pub const ENTRY: Self = Self(0);
}

#[derive(Clone, Debug, Default)]
pub struct Body {
    /// The instructions of all blocks, in order.
    pub instructions: Table<InstId, Instruction>,
    pub blocks: Table<BlockId, Span<InstId>>,
    /// Metadata, sorted by the instruction that has it.
    pub attachments: Vec<(InstId, Attachment)>,
    pub locations: Vec<Location>,
    /// The names of those instructions and blocks that have one. They need not be unique.
    pub names: Vec<(Value, Name)>,
    /// Only a module that is loaded with all its detail has these. They are sorted by their owners.
    pub extras: Vec<Extra>,
}

/// An operand bundle of a call, or the identifier, the address and the address's expression of a `#dbg_assign`.
#[derive(Clone, Debug)]
pub struct Extra {
    pub owner: InstId,
    pub tag: Name,
    pub values: Vec<Value>,
}

impl Index<InstId> for Body {
    type Output = Instruction;

    #[inline]
    fn index(&self, id: InstId) -> &Instruction {
        &self.instructions[id]
    }
}

impl IndexMut<InstId> for Body {
    #[inline]
    fn index_mut(&mut self, id: InstId) -> &mut Instruction {
        &mut self.instructions[id]
    }
}

impl Body {
    pub fn iter(&self) -> impl DoubleEndedIterator<Item = (InstId, &Instruction)> + Clone {
        self.instructions.iter()
    }

    pub fn all(&self) -> &[Instruction] {
        self.instructions.items()
    }

    pub fn all_mut(&mut self) -> &mut [Instruction] {
        self.instructions.items_mut()
    }

    pub fn block(&self, block: BlockId) -> &[Instruction] {
        &self.all()[self.blocks[block].indices()]
    }

    pub fn iter_block(&self, block: BlockId) -> impl DoubleEndedIterator<Item = (InstId, &Instruction)> + Clone {
        self.blocks[block].iter().zip(self.block(block))
    }

    pub fn phis(&self, block: BlockId) -> impl Iterator<Item = (InstId, &Instruction)> + Clone {
        self.iter_block(block).take_while(|(_, instruction)| matches!(instruction.opcode, Opcode::Phi))
    }

    /// Gives the blocks that a block leads to, one for each edge.
    pub fn successors(&self, block: BlockId) -> impl Iterator<Item = BlockId> + Clone {
        self.block(block).last().into_iter().flat_map(Instruction::successors)
    }

    /// Gives the block that holds an instruction.
    pub fn block_of(&self, id: InstId) -> BlockId {
        BlockId::from_index(self.blocks.items().partition_point(|block| block.end <= id))
    }

    pub fn attachments_of(&self, id: InstId) -> impl Iterator<Item = Attachment> {
        let from = self.attachments.partition_point(|&(owner, _)| owner < id);
        let own = self.attachments[from..].iter().take_while(move |&&(owner, _)| owner == id);
        own.map(|&(_, attachment)| attachment)
    }

    pub fn extras_of(&self, id: InstId) -> impl Iterator<Item = &Extra> {
        self.extras[self.extras.partition_point(|it| it.owner < id)..].iter().take_while(move |it| it.owner == id)
    }

    #[inline]
    pub fn location(&self, instruction: &Instruction) -> Option<Location> {
        self.locations.get((instruction.location as usize).wrapping_sub(1)).copied()
    }

    pub(super) fn strip_debug_info(&mut self) {
        self.locations = Vec::new();
        for instruction in self.all_mut() {
            instruction.location = 0;
        }
        self.retain(|_, instruction| !instruction.opcode.is_debug_record());
    }

    /// Removes the instructions that `keep` rejects. Only debug records may name those that go.
    pub fn retain(&mut self, mut keep: impl FnMut(InstId, &Instruction) -> bool) {
        let mut blocks = Vec::with_capacity(self.blocks.len());
        for block in self.blocks.items() {
            blocks.push(block.iter().filter(|&id| keep(id, &self[id])).collect::<Vec<_>>());
        }
        self.rearrange(blocks);
    }

    /// Removes the blocks that no path from the entry reaches, and the values of phis for edges that do not exist.
    pub fn remove_unreachable_blocks(&mut self) {
        let mut is_reached = Table::filled(false, self.blocks.len());
        let (mut pending, mut edges) = (vec![BlockId::ENTRY], FxHashSet::default());
        while let Some(block) = pending.pop() {
            if !std::mem::replace(&mut is_reached[block], true) {
                edges.extend(self.successors(block).map(|next| (block, next)));
                pending.extend(self.successors(block));
            }
        }
        let kept: Vec<BlockId> = self.blocks.handles().filter(|&block| is_reached[block]).collect();
        let renumber = |value: &mut Value| match value {
            Value::Block(block) => kept.binary_search(block).map(|new| *block = BlockId::from_index(new)).is_ok(),
            _ => true,
        };
        for &block in &kept {
            for instruction in &mut self.instructions.items_mut()[self.blocks[block].indices()] {
                if instruction.opcode == Opcode::Phi {
                    let exists = |pair: &&[Value]| pair[1].block().is_some_and(|from| edges.contains(&(from, block)));
                    instruction.operands = instruction.operands.chunks(2).filter(exists).flatten().copied().collect();
                }
                for operand in &mut instruction.operands {
                    renumber(operand);
                }
            }
        }
        self.names.retain_mut(|(value, _)| renumber(value));
        let spans: Vec<_> = kept.iter().map(|&block| self.blocks[block].iter()).collect();
        self.rearrange(spans);
    }

    /// Keeps the listed instructions of each block, in the listed order. Only debug records may name those that go.
    pub fn rearrange(&mut self, blocks: impl IntoIterator<Item = impl IntoIterator<Item = InstId>>) {
        const GONE: InstId = InstId(u32::MAX);
        let mut moved = Table::filled(GONE, self.instructions.len());
        let mut count = 0;
        self.blocks.as_vec().clear();
        for block in blocks {
            let start = count;
            for id in block {
                moved[id] = InstId::from_index(count);
                count += 1;
            }
            self.blocks.push(Span::new(start..count));
        }
        if moved.iter().all(|(old, &new)| old == new) {
            return;
        }
        let follow = |value: &mut Value| {
            let Value::Instruction(id) = value else { return true };
            *id = moved[*id];
            *id != GONE
        };
        for instruction in self.instructions.items_mut() {
            if !instruction.operands.iter_mut().all(follow) {
                instruction.operands.clear();
            }
        }
        self.names.retain_mut(|(value, _)| follow(value));
        for (owner, _) in &mut self.attachments {
            *owner = moved[*owner];
        }
        self.extras.retain_mut(|extra| {
            extra.owner = moved[extra.owner];
            extra.owner != GONE && extra.values.iter_mut().all(follow)
        });
        self.attachments.retain(|&(owner, _)| owner != GONE);
        self.attachments.sort_by_key(|&(owner, _)| owner);

        // Each swap puts one instruction where it belongs. Those that go end up behind all others.
        for id in moved.handles() {
            while moved[id] != GONE && moved[id] != id {
                let target = moved[id].index();
                self.instructions.items_mut().swap(id.index(), target);
                moved.items_mut().swap(id.index(), target);
            }
        }
        self.instructions.as_vec().truncate(count);
    }
}

//! The body of a function.

use std::ops::Range;

use super::{Attachment, Instruction, Name, Value};
use crate::metadata::Location;

#[derive(Clone, Debug, Default)]
pub struct Body {
    /// The instructions of all blocks, in order.
    pub instructions: Vec<Instruction>,
    /// Each block's positions in `instructions`.
    pub blocks: Vec<Range<u32>>,
    /// Metadata, sorted by the position of the instruction that has it.
    pub attachments: Vec<(u32, Attachment)>,
    pub locations: Vec<Location>,
    /// The names of those instructions and blocks that have one. They need not be unique.
    pub names: Vec<(Value, Name)>,
}

impl Body {
    pub fn block(&self, block: u32) -> &[Instruction] {
        let range = &self.blocks[block as usize];
        &self.instructions[range.start as usize..range.end as usize]
    }

    /// The blocks that a block leads to, one for each edge.
    pub fn successors(&self, block: u32) -> impl Iterator<Item = u32> + Clone {
        self.block(block).last().into_iter().flat_map(Instruction::successors)
    }

    /// The block that holds the instruction at a position.
    pub fn block_of(&self, position: u32) -> u32 {
        self.blocks.partition_point(|block| block.end <= position) as u32
    }

    pub fn attachments_of(&self, position: u32) -> impl Iterator<Item = Attachment> {
        let from = self.attachments.partition_point(|&(owner, _)| owner < position);
        let own = self.attachments[from..].iter().take_while(move |&&(owner, _)| owner == position);
        own.map(|&(_, attachment)| attachment)
    }

    #[inline]
    pub fn location(&self, instruction: &Instruction) -> Option<Location> {
        self.locations.get((instruction.location as usize).wrapping_sub(1)).copied()
    }

    pub(super) fn strip_debug_info(&mut self) {
        self.locations = Vec::new();
        self.instructions.iter_mut().for_each(|instruction| instruction.location = 0);
        let is_kept = |&position: &u32| !self.instructions[position as usize].opcode.is_debug_record();
        let blocks: Vec<Vec<u32>> = self.blocks.iter().map(|block| block.clone().filter(is_kept).collect()).collect();
        self.rearrange(blocks);
    }

    /// Keeps the instructions at these positions, in this order. Only debug records may name those that go.
    pub fn rearrange(&mut self, blocks: impl IntoIterator<Item = impl IntoIterator<Item = u32>>) {
        const GONE: u32 = u32::MAX;
        let mut moved = vec![GONE; self.instructions.len()];
        let mut count = 0;
        self.blocks.clear();
        for block in blocks {
            let start = count;
            for position in block {
                moved[position as usize] = count;
                count += 1;
            }
            self.blocks.push(start..count);
        }
        if (0..).zip(&moved).all(|(old, &new)| old == new) {
            return;
        }

        let follow = |value: &mut Value| match value {
            Value::Instruction(position) => {
                *position = moved[*position as usize];
                *position != GONE
            }
            _ => true,
        };
        for instruction in &mut self.instructions {
            if !instruction.operands.iter_mut().all(follow) {
                instruction.operands.clear();
            }
        }
        self.names.retain_mut(|(value, _)| follow(value));
        self.attachments.iter_mut().for_each(|(position, _)| *position = moved[*position as usize]);
        self.attachments.retain(|&(position, _)| position != GONE);
        self.attachments.sort_by_key(|&(position, _)| position);

        // Each swap puts one instruction where it belongs. Those that go end up behind all others.
        for position in 0..moved.len() {
            while moved[position] != GONE && moved[position] as usize != position {
                let target = moved[position] as usize;
                self.instructions.swap(position, target);
                moved.swap(position, target);
            }
        }
        self.instructions.truncate(count as usize);
    }
}

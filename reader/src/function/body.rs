//! The blocks of the function that is being translated.

use rustc_hash::FxHashMap;
use spivot_common::spirv::binary::{Id, Instruction};
use spivot_llvm::build::Block;
use spivot_llvm::dominators::{Dominators, Edges};
use spivot_llvm::ir::Value;
use spivot_llvm::metadata::NodeId;

/// The function that is being translated; empty between functions. Its blocks are numbered from 0.
#[derive(Default)]
pub struct Body<'a> {
    /// The lazy values that this function has computed.
    pub computed: FxHashMap<Id, Value>,
    /// The layout's number for block 0.
    pub first: u32,
    pub current: u32,
    pub blocks: Vec<BlockState>,
    pub predecessors: Edges,
    pub dominators: Dominators,
    pub phis: Vec<(Instruction<'a>, Value)>,
}

pub struct BlockState {
    pub entry: Block,
    /// Differs from `entry` if an instruction was expanded to several blocks.
    pub exit: Block,
    pub terminator: Option<Value>,
    /// The `!llvm.loop` of the loop that this block heads.
    pub loop_hints: Option<NodeId>,
}

impl<'a> Body<'a> {
    pub fn is_open(&self) -> bool {
        !self.blocks.is_empty()
    }

    /// Whether the block, by the layout's number, is of this function or stands for the module level.
    #[inline]
    pub fn owns(&self, block: u32) -> bool {
        block == 0 || (block.wrapping_sub(self.first) as usize) < self.blocks.len()
    }

    /// Whether what that block has defined so far may be used in the present one.
    #[inline]
    pub fn sees(&self, block: u32) -> bool {
        block == 0 || (self.owns(block) && self.dominators.dominates(block - self.first, self.current))
    }

    /// The function must be open.
    pub fn entry(&self) -> Block {
        self.blocks[0].entry
    }
}

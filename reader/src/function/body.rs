//! The blocks of the function that is being translated.

use rustc_hash::FxHashMap;
use spivot_common::spirv::binary::{Id, Instruction};
use spivot_llvm::analysis::{Dominators, Edges};
use spivot_llvm::handle::Table;
use spivot_llvm::ir::{BlockId, Value};
use spivot_llvm::metadata::NodeId;

/// The function that is being translated; empty between functions. Its blocks are numbered from 0.
#[derive(Default)]
pub struct Body<'a> {
    /// The lazy values that this function has computed.
    pub computed: FxHashMap<Id, Value>,
    /// The layout's number for block 0.
    pub first: u32,
    pub current: BlockId,
    pub blocks: Table<BlockId, BlockState>,
    pub predecessors: Edges,
    pub dominators: Dominators,
    pub phis: Vec<(Instruction<'a>, Value)>,
}

pub struct BlockState {
    /// The last of the blocks that it has become. That is itself, unless an instruction was expanded to several blocks.
    pub exit: BlockId,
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

    /// Whether the block, by the layout's number, is one of the two that the present one always [sees](Self::sees).
    #[inline(always)]
    pub fn is_first_or_current(&self, block: u32) -> bool {
        block != 0 && (block == self.first + self.current.0 || block == self.first)
    }

    /// Whether what that block has defined so far may be used in the present one.
    #[inline]
    pub fn sees(&self, block: u32) -> bool {
        block == 0 || (self.owns(block) && self.dominators.dominates(BlockId(block - self.first), self.current))
    }
}

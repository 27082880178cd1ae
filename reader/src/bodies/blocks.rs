//! The blocks of one function.
//!
//! Blocks keep their order in the output, but are translated after their dominators. So only a phi can name a value
//! that does not exist yet, and each use is checked against its definition as it is met.

use spivot_common::spirv::binary::Instruction;
use spivot_common::{Error, Result};
use spivot_llvm::analysis::{Dominators, Edges};
use spivot_llvm::handle::Handle;
use spivot_llvm::ir::{BlockId, Value};

use crate::debug::DebugReader;
use crate::function::{BlockState, FunctionReader};
use crate::layout::{BlockSpan, FunctionSpan};
use crate::module::{Slot, not_a};

/// The length of a usual instruction.
const USUAL_WORDS: usize = 5;

impl<'a> FunctionReader<'_, 'a> {
    pub fn translate_body(&mut self, span: &FunctionSpan<'a>, debug: Option<&mut DebugReader<'a>>) -> Result<()> {
        let Some(function) = self.module.function_value(span.header.id).filter(|_| !span.blocks.is_empty()) else {
            return Ok(());
        };
        self.translate_blocks(span, function, debug).map_err(|error| {
            let error = span.header.locate(error);
            match &*self.builder.name_of(function) {
                [] => error.in_function(format!("%{}", span.header.id)),
                name => error.in_function(String::from_utf8_lossy(name)),
            }
        })
    }

    fn translate_blocks(
        &mut self,
        span: &FunctionSpan<'a>,
        function: Value,
        mut debug: Option<&mut DebugReader<'a>>,
    ) -> Result<()> {
        let blocks = &self.layout.blocks[span.blocks.clone()];
        self.open_body(span, blocks, function)?;
        if let Some(debug) = &mut debug {
            debug.enter_function(self.builder, span.header.id, function);
        }
        for block in std::mem::take(&mut self.body.dominators.order) {
            self.translate_block(block, blocks[block.index()], debug.as_deref_mut())?;
        }
        self.complete_phis()?;
        crate::builtins::leave_function(self)?;
        self.attach_loop_hints();
        std::mem::take(&mut self.decoration_lists).attach(self.builder);
        self.builder.close_function();
        Ok(())
    }

    #[inline(never)]
    fn translate_block(
        &mut self,
        block: BlockId,
        span: BlockSpan,
        mut debug: Option<&mut DebugReader<'a>>,
    ) -> Result<()> {
        self.body.current = block;
        self.builder.move_to_end(block);
        if let Some(debug) = &mut debug {
            debug.enter_block(self.builder);
        }
        let is_reachable = self.body.dominators.is_reachable(block);
        for inst in self.layout.instructions(span) {
            if !is_reachable {
                self.forgive_early_uses(&inst);
            }
            if !self.module.is_debug_instruction(&inst) {
                self.translate_instruction(&inst).map_err(|error| inst.locate(error))?;
            } else if let Some(debug) = &mut debug {
                debug.instruction(self, &inst);
            }
        }
        Ok(())
    }

    fn open_body(&mut self, span: &FunctionSpan<'a>, blocks: &[BlockSpan], function: Value) -> Result<()> {
        let b = self.builder;
        self.body.first = span.blocks.start as u32 + 1;
        let words = blocks[blocks.len() - 1].terminator - blocks[0].start;
        b.open_function(
            b.function_of(function).ok_or_else(|| not_a(span.header.id, "function"))?,
            words as usize / USUAL_WORDS,
        );
        for block in blocks {
            let entry = b.append_block()?;
            if let Some(name) = self.module.name(block.label) {
                b.name(Value::Block(entry), name);
            }
            self.body.blocks.push(BlockState { exit: entry, terminator: None, loop_hints: None });
        }
        for (&id, parameter) in span.parameters.iter().zip((0..).map(Value::Parameter)) {
            self.set_slot(id, Slot::Value(parameter));
        }
        let mut edges = Vec::with_capacity(2 * blocks.len());
        for (from, block) in self.body.blocks.handles().zip(blocks) {
            let terminator = self.layout.binary.instruction_at(block.terminator);
            self.add_edges(from, &terminator, &mut edges).map_err(|error| terminator.locate(error))?;
        }
        self.body.predecessors = Edges::new(blocks.len(), edges.iter().map(|&(from, to)| (to, from)));
        self.body.dominators =
            Dominators::new(&Edges::new(blocks.len(), edges.iter().copied()), &self.body.predecessors);
        Ok(())
    }

    fn add_edges(
        &self,
        from: BlockId,
        terminator: &Instruction<'a>,
        edges: &mut Vec<(BlockId, BlockId)>,
    ) -> Result<()> {
        for label in self.targets(terminator)? {
            match self.block(label)? {
                BlockId::ENTRY => return Err(Error::invalid("a branch leads to the function's first block")),
                to => edges.push((from, to)),
            }
        }
        Ok(())
    }

    /// No order is prescribed for code that never runs, so there a value that is still to come is poison.
    #[cold]
    fn forgive_early_uses(&mut self, inst: &Instruction<'a>) {
        for operand in inst.decode(1).iter().flatten().filter(|operand| operand.is_id()) {
            let (id, entry) = (operand.word(), self.layout.entry(operand.word()));
            let poison = self.module.llvm_type(entry.ty).ok().and_then(|ty| self.builder.poison(ty).ok());
            if let (Slot::Empty, Some(poison), true) =
                (self.slot(id), poison, entry.block != 0 && self.body.owns(entry.block))
            {
                self.set_slot(id, Slot::Value(poison));
            }
        }
    }
}

//! The body of the open function. Its instructions stand in the order in which they were made, and each block links
//! its own, so one can be put anywhere at once. Closing the function puts them in order.

use rustc_hash::FxHashMap;

use super::{Builder, Built, require};
use crate::handle::{Handle, Span, Table};
use crate::ir::{BlockId, Body, Cast, ConstantKind, FunctionId, InstId, Instruction, Opcode, Operation, Value};
use crate::metadata::Location;

/// Stands for the place before a block's first instruction, and after its last.
const NONE: InstId = InstId(u32::MAX);
const NO_BLOCK: BlockId = BlockId(u32::MAX);

/// Where the next instruction goes, and with which debug location.
#[derive(Clone, Copy, Debug)]
pub struct Position {
    block: BlockId,
    /// The instruction that it goes before, unless it goes at the end.
    before: InstId,
    location: u32,
}

impl Default for Position {
    fn default() -> Self {
        Self { block: NO_BLOCK, before: NONE, location: 0 }
    }
}

/// The neighbours of an instruction, and its block. The links of a block lead to its last and to its first instruction.
#[derive(Clone, Copy)]
struct Links {
    previous: InstId,
    next: InstId,
    block: BlockId,
}

#[derive(Clone, Default)]
pub struct Draft {
    pub body: Body,
    links: Table<InstId, Links>,
    ends: Table<BlockId, Links>,
    cursor: Position,
    /// What stands for each instruction that was replaced.
    pub replacements: FxHashMap<InstId, Value>,
    /// Instructions that go at the end if nothing uses them.
    provisional: Vec<InstId>,
}

impl Draft {
    #[inline]
    pub fn is_in_block(&self) -> bool {
        self.cursor.block != NO_BLOCK
    }

    /// Gives the instruction before the cursor.
    pub fn previous(&self) -> Option<&Instruction> {
        let links = self.links.get(self.cursor.before).or(self.ends.get(self.cursor.block))?;
        self.body.instructions.get(links.previous)
    }

    /// Tells whether the cursor is at the end of a block that has no terminator.
    pub fn is_at_open_end(&self) -> bool {
        self.is_in_block()
            && self.cursor.before == NONE
            && self.previous().is_none_or(|last| !last.opcode.is_terminator())
    }

    #[inline(always)]
    fn links_mut(&mut self, block: BlockId, id: InstId) -> &mut Links {
        if id == NONE { &mut self.ends[block] } else { &mut self.links[id] }
    }

    pub fn insert(&mut self, instruction: Instruction) -> InstId {
        self.insert_with(|| instruction)
    }

    #[inline(always)]
    pub fn insert_with(&mut self, make: impl FnOnce() -> Instruction) -> InstId {
        let location = self.cursor.location;
        self.link_next();
        self.body.instructions.push_with(|| Instruction { location, ..make() })
    }

    /// Gives the instruction that comes next its place at the cursor.
    #[inline(always)]
    fn link_next(&mut self) {
        let (Position { block, before, .. }, new) = (self.cursor, self.links.next_handle());
        let previous = std::mem::replace(&mut self.links_mut(block, before).previous, new);
        self.links_mut(block, previous).next = new;
        self.links.push(Links { previous, next: before, block });
    }

    pub fn block_of(&self, id: InstId) -> BlockId {
        self.links[id].block
    }

    pub fn move_before(&mut self, id: InstId) {
        self.cursor = Position { block: self.block_of(id), before: id, location: self.body[id].location };
    }

    pub fn next(&self, id: InstId) -> InstId {
        self.links[id].next
    }

    pub fn unlink(&mut self, id: InstId) {
        let Links { previous, next, block } = self.links[id];
        self.links_mut(block, previous).next = next;
        self.links_mut(block, next).previous = previous;
        if self.cursor.before == id {
            self.cursor.before = next;
        }
    }

    /// Moves an instruction and all that follow it to `tail`, which is an empty block.
    pub fn split_before(&mut self, id: InstId, tail: BlockId) {
        self.move_before(id);
        self.cursor.before = NONE;
        let head = self.cursor.block;
        let previous = std::mem::replace(&mut self.links[id].previous, NONE);
        let last = std::mem::replace(&mut self.ends[head].previous, previous);
        self.links_mut(head, previous).next = NONE;
        self.ends[tail] = Links { previous: last, next: id, block: tail };
        for moved in self.instructions_of(tail).collect::<Vec<_>>() {
            self.links[moved].block = tail;
        }

        let is_phi = |&id: &InstId| self.body[id].opcode == Opcode::Phi;
        let successors = self.body[last].successors();
        let phis: Vec<InstId> = successors.flat_map(|next| self.instructions_of(next).take_while(is_phi)).collect();
        for phi in phis {
            for edge in self.body[phi].operands.iter_mut().filter(|edge| **edge == Value::Block(head)) {
                *edge = Value::Block(tail);
            }
        }
    }

    /// A chain of replacements is shortened as it is followed, so each link is followed once.
    fn apply_replacements(&mut self) {
        let mut chain = Vec::new();
        for operand in self.body.all_mut().iter_mut().flat_map(|user| &mut user.operands) {
            while let Value::Instruction(used) = *operand
                && let Some(other) = self.replacements.remove(&used)
            {
                chain.push(used);
                *operand = other;
            }
            self.replacements.extend(chain.drain(..).map(|used| (used, *operand)));
        }
    }

    pub fn instructions_of(&self, block: BlockId) -> impl Iterator<Item = InstId> {
        let existing = |id: InstId| (id != NONE).then_some(id);
        std::iter::successors(existing(self.ends[block].next), move |&id| existing(self.links[id].next))
    }

    fn of(body: Body) -> Self {
        let mut draft = Self::default();
        for (block, span) in body.blocks.iter() {
            let within = |index: usize| if span.indices().contains(&index) { InstId::from_index(index) } else { NONE };
            let (previous, next) = (within(span.end.index().wrapping_sub(1)), within(span.start.index()));
            draft.ends.push(Links { previous, next, block });
            for index in span.indices() {
                draft.links.push(Links { previous: within(index.wrapping_sub(1)), next: within(index + 1), block });
            }
        }
        Self { body, ..draft }
    }

    /// Gives the spans of the blocks, if all instructions were made in their final order and none was erased.
    fn spans_if_in_order(&self) -> Option<Table<BlockId, Span<InstId>>> {
        let (mut spans, mut start) = (Table::default(), 0);
        spans.reserve(self.ends.len());
        for ends in self.ends.items() {
            let (_, inner) = self.links.items().get(start..=ends.previous.index())?.split_last()?;
            let mut pairs = inner.iter().zip(start + 1..);
            if ends.next.index() != start || !pairs.all(|(links, next)| links.next.index() == next) {
                return None;
            }
            spans.push(Span::new(start..ends.previous.index() + 1));
            start = ends.previous.index() + 1;
        }
        (start == self.links.len()).then_some(spans)
    }

    fn finish(mut self) -> Body {
        if !self.replacements.is_empty() {
            self.apply_replacements();
        }
        let mut is_dropped = Table::filled(false, if self.provisional.is_empty() { 0 } else { self.links.len() });
        if !is_dropped.is_empty() {
            for &id in &self.provisional {
                is_dropped[id] = true;
            }
            for user in self.body.all() {
                for &operand in &user.operands {
                    if let (Value::Instruction(used), false) = (operand, user.opcode.is_debug_record()) {
                        is_dropped[used] = false;
                    }
                }
            }
        }
        let mut body = std::mem::take(&mut self.body);
        match self.spans_if_in_order().filter(|_| !is_dropped.items().contains(&true)) {
            Some(spans) => body.blocks = spans,
            None => {
                let is_kept = |&id: &InstId| is_dropped.get(id) != Some(&true);
                body.rearrange(self.ends.handles().map(|block| self.instructions_of(block).filter(is_kept)));
            }
        }
        // Of several attachments of one kind, the last stays.
        body.attachments.reverse();
        body.attachments.sort_by_key(|&(owner, attachment)| (owner, attachment.kind));
        body.attachments.dedup_by_key(|&mut (owner, attachment)| (owner, attachment.kind));
        body
    }
}

impl Builder {
    /// Opens a function, with the body that it has so far and room for so many more instructions.
    pub fn open_function(&self, function: FunctionId, more: usize) {
        let state = &mut *self.state();
        state.draft = Draft::of(std::mem::take(&mut state.module.functions[function].body));
        state.draft.body.instructions.as_vec().reserve_exact(more);
        state.draft.links.as_vec().reserve_exact(more);
        state.open = Some(function);
    }

    /// From here on an instruction is evaluated to a constant, and refused if there is none.
    pub fn close_function(&self) {
        let state = &mut *self.state();
        if let Some(function) = state.open.take() {
            let function = &mut state.module.functions[function];
            (function.body, function.is_defined) = (std::mem::take(&mut state.draft).finish(), true);
        }
    }

    /// Adds an empty block at the end of the open function.
    pub fn append_block(&self) -> Built<BlockId> {
        let mut state = self.state();
        require(state.open.is_some(), "only a function has blocks")?;
        let block = state.draft.ends.next_handle();
        Ok(state.draft.ends.push(Links { previous: NONE, next: NONE, block }))
    }

    /// Continues at the end of a block.
    pub fn move_to_end(&self, block: BlockId) {
        let cursor = &mut self.state().draft.cursor;
        (cursor.block, cursor.before) = (block, NONE);
    }

    /// Continues before the function's first instruction, without a debug location.
    pub fn move_to_entry(&self) {
        let draft = &mut self.state().draft;
        draft.cursor = Position { block: BlockId::ENTRY, before: draft.ends[BlockId::ENTRY].next, location: 0 };
    }

    /// Continues at the start of a block, after its leading allocas, without a debug location.
    pub fn move_after_allocas(&self, block: BlockId) {
        let draft = &mut self.state().draft;
        let is_code = |&id: &InstId| !matches!(draft.body[id].opcode, Opcode::Alloca { .. });
        let before = draft.instructions_of(block).find(is_code).unwrap_or(NONE);
        draft.cursor = Position { block, before, location: 0 };
    }

    /// Continues at the end of a block but before its terminator, if it has one, without a debug location.
    pub fn move_before_terminator(&self, block: BlockId) {
        let draft = &mut self.state().draft;
        let last = draft.ends[block].previous;
        let is_terminated = draft.body.instructions.get(last).is_some_and(|last| last.opcode.is_terminator());
        draft.cursor = Position { block, before: if is_terminated { last } else { NONE }, location: 0 };
    }

    /// Until the next move, an instruction is evaluated to a constant, and refused if there is none.
    pub fn move_outside(&self) {
        self.state().draft.cursor = Position::default();
    }

    /// The block that is being filled.
    pub fn block(&self) -> Option<BlockId> {
        Some(self.position().block).filter(|&block| block != NO_BLOCK)
    }

    /// The present position, for [`Self::move_to`].
    pub fn position(&self) -> Position {
        self.0.borrow().draft.cursor
    }

    pub fn move_to(&self, position: Position) {
        self.state().draft.cursor = position;
    }

    /// Sets the location of the instructions to come.
    pub fn set_debug_location(&self, location: Option<Location>) {
        let draft = &mut self.state().draft;
        let locations = &mut draft.body.locations;
        if let Some(new) = location.filter(|location| locations.last() != Some(location)) {
            locations.push(new);
        }
        draft.cursor.location = location.map_or(0, |_| locations.len() as u32);
    }

    /// Names an instruction that has a result, a block, or a parameter that has no name yet.
    pub fn name(&self, value: Value, name: &[u8]) {
        let state = &mut *self.state();
        match (value, state.open) {
            (Value::Parameter(index), Some(function)) => state.name_parameter(function, index as usize, name),
            (Value::Instruction(_) | Value::Block(_), _) if state.type_of(value) != crate::ir::TypeId::VOID => {
                state.draft.body.names.push((value, name.into()));
            }
            _ => {}
        }
    }

    /// The instruction that gives a value.
    pub fn instruction(&self, value: Value) -> Option<Instruction> {
        value.instruction().map(|id| self.instruction_at(id))
    }

    /// Lets an instruction without effects go if nothing uses it by the time that the function is closed.
    pub fn drop_if_unused(&self, value: Value) {
        if let Value::Instruction(position) = value {
            self.state().draft.provisional.push(position);
        }
    }

    /// The alloca that so many bytes at the pointer cover, if that shows within a few steps.
    pub fn underlying_alloca(&self, mut pointer: Value, bytes: u64) -> Option<Value> {
        const MOST_STEPS: usize = 8;
        let module = self.module();
        let is_zero =
            |&index: &Value| module.integer(index) == Some(0) || module.constant(index) == Some(&ConstantKind::Null);
        for _ in 0..=MOST_STEPS {
            match self.instruction(pointer)?.operation() {
                Operation::Alloca { content, count, .. } => {
                    let size = module.integer(count).map(|count| count.saturating_mul(module.types[content].size));
                    return size.is_none_or(|size| size <= bytes).then_some(pointer);
                }
                Operation::ElementPointer { base, indices, .. } if indices.iter().all(is_zero) => pointer = base,
                Operation::Cast { cast: Cast::AddrSpaceCast, value } => pointer = value,
                _ => return None,
            }
        }
        None
    }
}

//! The body of the open function. Its instructions stand in the order in which they were made, and each block links
//! its own, so one can be put anywhere at once. Closing the function puts them in order.

use rustc_hash::FxHashMap;

use super::{Block, Builder, Built, require};
use crate::ir::{Body, ConstantKind, FunctionId, Instruction, Opcode, Value};
use crate::metadata::Location;

/// In place of an instruction or a block.
const NONE: u32 = u32::MAX;

/// Where the next instruction goes, and with which debug location.
#[derive(Clone, Copy, Debug)]
pub struct Position {
    block: Block,
    /// The instruction that it goes before, unless it goes at the end.
    before: u32,
    location: u32,
}

impl Default for Position {
    fn default() -> Self {
        Self { block: NONE, before: NONE, location: 0 }
    }
}

#[derive(Clone, Default)]
pub struct Draft {
    pub body: Body,
    /// The previous and the next instruction of each.
    links: Vec<[u32; 2]>,
    /// The last and the first instruction of each block.
    ends: Vec<[u32; 2]>,
    /// The block of each instruction.
    owners: Vec<Block>,
    cursor: Position,
    /// What stands for each instruction that was replaced.
    pub replacements: FxHashMap<u32, Value>,
    /// Instructions that go at the end if nothing uses them.
    provisional: Vec<u32>,
}

impl Draft {
    #[inline]
    pub fn is_in_block(&self) -> bool {
        self.cursor.block != NONE
    }

    /// The instruction before the cursor.
    pub fn previous(&self) -> Option<&Instruction> {
        let [previous, _] =
            self.links.get(self.cursor.before as usize).or(self.ends.get(self.cursor.block as usize))?;
        self.body.instructions.get(*previous as usize)
    }

    /// Whether the cursor is at the end of a block that has no terminator.
    pub fn is_at_open_end(&self) -> bool {
        self.is_in_block()
            && self.cursor.before == NONE
            && self.previous().is_none_or(|last| !last.opcode.is_terminator())
    }

    /// The links of an instruction, or those of the block that stand in for the one before its first and after its last.
    #[inline]
    fn links_mut(&mut self, block: Block, position: u32) -> &mut [u32; 2] {
        if position == NONE { &mut self.ends[block as usize] } else { &mut self.links[position as usize] }
    }

    #[inline]
    pub fn insert(&mut self, instruction: Instruction) -> Value {
        let (Position { block, before, location }, new) = (self.cursor, self.links.len() as u32);
        let previous = std::mem::replace(&mut self.links_mut(block, before)[0], new);
        self.links_mut(block, previous)[1] = new;
        self.links.push([previous, before]);
        self.owners.push(block);
        self.body.instructions.push(Instruction { location, ..instruction });
        Value::Instruction(new)
    }

    pub fn move_before(&mut self, position: u32) {
        let (block, location) = (self.owners[position as usize], self.body.instructions[position as usize].location);
        self.cursor = Position { block, before: position, location };
    }

    pub fn next(&self, position: u32) -> u32 {
        self.links[position as usize][1]
    }

    pub fn unlink(&mut self, position: u32) {
        let (block, [previous, next]) = (self.owners[position as usize], self.links[position as usize]);
        self.links_mut(block, previous)[1] = next;
        self.links_mut(block, next)[0] = previous;
        if self.cursor.before == position {
            self.cursor.before = next;
        }
    }

    /// `tail` is an empty block.
    pub fn split_before(&mut self, position: u32, tail: Block) {
        self.move_before(position);
        self.cursor.before = NONE;
        let head = self.cursor.block;
        let previous = std::mem::replace(&mut self.links[position as usize][0], NONE);
        let last = std::mem::replace(&mut self.ends[head as usize][0], previous);
        self.links_mut(head, previous)[1] = NONE;
        self.ends[tail as usize] = [last, position];
        for moved in self.positions(tail).collect::<Vec<_>>() {
            self.owners[moved as usize] = tail;
        }
        let is_phi = |&at: &u32| self.body.instructions[at as usize].opcode == Opcode::Phi;
        let successors = self.body.instructions[last as usize].successors();
        let phis: Vec<u32> = successors.flat_map(|next| self.positions(next).take_while(is_phi)).collect();
        for phi in phis {
            let edges = self.body.instructions[phi as usize].operands.iter_mut();
            edges.filter(|edge| **edge == Value::Block(head)).for_each(|edge| *edge = Value::Block(tail));
        }
    }

    fn apply_replacements(&mut self) {
        for operand in self.body.instructions.iter_mut().flat_map(|user| &mut user.operands) {
            while let Value::Instruction(used) = *operand
                && let Some(&other) = self.replacements.get(&used)
            {
                *operand = other;
            }
        }
    }

    fn positions(&self, block: Block) -> impl Iterator<Item = u32> {
        let existing = |position: u32| (position != NONE).then_some(position);
        std::iter::successors(existing(self.ends[block as usize][1]), move |&at| existing(self.links[at as usize][1]))
    }

    fn of(body: Body) -> Self {
        let mut draft = Self::default();
        for block in &body.blocks {
            let within = |position: u32| if block.contains(&position) { position } else { NONE };
            draft.owners.resize(block.end as usize, draft.ends.len() as Block);
            draft.ends.push([within(block.end.wrapping_sub(1)), within(block.start)]);
            draft.links.extend(block.clone().map(|position| [within(position.wrapping_sub(1)), within(position + 1)]));
        }
        Self { body, ..draft }
    }

    fn finish(mut self) -> Body {
        if !self.replacements.is_empty() {
            self.apply_replacements();
        }
        let mut is_dropped = vec![false; if self.provisional.is_empty() { 0 } else { self.links.len() }];
        if !is_dropped.is_empty() {
            self.provisional.iter().for_each(|&position| is_dropped[position as usize] = true);
            for user in self.body.instructions.iter().filter(|instruction| !instruction.opcode.is_debug_record()) {
                for &operand in &user.operands {
                    if let Value::Instruction(used) = operand {
                        is_dropped[used as usize] = false;
                    }
                }
            }
        }
        let mut body = std::mem::take(&mut self.body);
        let is_kept = |&position: &u32| is_dropped.get(position as usize) != Some(&true);
        body.rearrange((0..self.ends.len() as u32).map(|block| self.positions(block).filter(is_kept)));
        // Of several attachments of one kind, the last stays.
        body.attachments.reverse();
        body.attachments.sort_by_key(|&(position, attachment)| (position, attachment.kind));
        body.attachments.dedup_by_key(|&mut (position, attachment)| (position, attachment.kind));
        body
    }
}

impl Builder {
    /// Opens a function, with the body that it has so far and room for so many more instructions.
    pub fn open_function(&self, function: FunctionId, more: usize) {
        let state = &mut *self.state();
        state.draft = Draft::of(std::mem::take(&mut state.module.functions[function].body));
        state.draft.body.instructions.reserve_exact(more);
        state.draft.links.reserve_exact(more);
        state.draft.owners.reserve_exact(more);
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
    pub fn append_block(&self) -> Built<Block> {
        let mut state = self.state();
        require(state.open.is_some(), "only a function has blocks")?;
        state.draft.ends.push([NONE; 2]);
        Ok(state.draft.ends.len() as u32 - 1)
    }

    /// Continues at the end of a block.
    pub fn move_to_end(&self, block: Block) {
        let cursor = &mut self.state().draft.cursor;
        (cursor.block, cursor.before) = (block, NONE);
    }

    /// Continues at the start of a block, after its leading allocas, without a debug location.
    pub fn move_after_allocas(&self, block: Block) {
        let draft = &mut self.state().draft;
        let is_code = |&at: &u32| !matches!(draft.body.instructions[at as usize].opcode, Opcode::Alloca { .. });
        let before = draft.positions(block).find(is_code).unwrap_or(NONE);
        draft.cursor = Position { block, before, location: 0 };
    }

    /// Continues at the end of a block but before its terminator, if it has one, without a debug location.
    pub fn move_before_terminator(&self, block: Block) {
        let draft = &mut self.state().draft;
        let last = draft.ends[block as usize][0];
        let is_terminated = draft.body.instructions.get(last as usize).is_some_and(|last| last.opcode.is_terminator());
        draft.cursor = Position { block, before: if is_terminated { last } else { NONE }, location: 0 };
    }

    /// Until the next move, an instruction is evaluated to a constant, and refused if there is none.
    pub fn move_outside(&self) {
        self.state().draft.cursor = Position::default();
    }

    /// The block that is being filled.
    pub fn block(&self) -> Option<Block> {
        Some(self.position().block).filter(|&block| block != NONE)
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
        locations.extend(location.filter(|location| locations.last() != Some(location)));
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
        let Value::Instruction(position) = value else { return None };
        Some(self.0.borrow().draft.body.instructions[position as usize].clone())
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
            let Instruction { opcode, operands, .. } = self.instruction(pointer)?;
            match opcode {
                Opcode::Alloca { content, .. } => {
                    let size =
                        module.integer(operands[0]).map(|count| count.saturating_mul(module.types[content].size));
                    return size.is_none_or(|size| size <= bytes).then_some(pointer);
                }
                Opcode::ElementPointer { .. } if operands[1..].iter().all(is_zero) => pointer = operands[0],
                Opcode::Cast(crate::ir::Cast::AddrSpaceCast) => pointer = operands[0],
                _ => return None,
            }
        }
        None
    }
}

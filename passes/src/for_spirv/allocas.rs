//! Moves each `alloca` of constant size to the start of its function, unless each turn of a loop needs its own.
//!
//! ```text
//! entry:                          entry:
//!   br label %loop                  %a = alloca i32
//! loop:                      =>     br label %loop
//!   %a = alloca i32               loop:
//!   store i32 1, ptr %a             store i32 1, ptr %a
//! ```
//!
//! An `alloca` in a loop gives new memory in each turn, where SPIR-V has one variable for all. Only a program that
//! keeps the address from one turn to the next can tell. Such an `alloca` stays where it is, and then needs an
//! extension.

use std::cell::LazyCell;

use rustc_hash::{FxHashMap, FxHashSet};
use spivot_common::Result;
use spivot_llvm::analysis::{ClassId, Components, Dominators, Edges, Effect, Flow, Loops, Use, Uses};
use spivot_llvm::handle::Table;
use spivot_llvm::ir::{Attr, BlockId, Body, FunctionId, InstId, Module, Opcode, Operation, Value};

use super::declarations::{flow, is_drivers};
use super::settings::Settings;
use crate::manager::{Has, Unit};
use crate::simplify::promote_pointers;

/// Bounds the uses that are followed, for each instruction of a function. Beyond that an address counts as kept.
const STEPS_PER_INSTRUCTION: usize = 64;

pub fn run(unit: &mut Unit, _: &Settings) -> Result<()> {
    let functions = unit.survey().with(Has::LATE_ALLOCA);
    // Unoptimised code keeps every address in a variable.
    let mut looping = functions.clone();
    looping.retain(|&id| {
        let body = &unit.module().functions[id].body;
        let is_cyclic = Components::of(&body.successor_lists()).is_cyclic;
        late_allocas(unit.module(), body).any(|(block, _)| is_cyclic[block])
    });
    promote_pointers(unit, &looping);

    let module = unit.module();
    let stored = LazyCell::new(|| {
        let flow = flow(module, true, None);
        (flow.stored(), flow)
    });
    let mut movable = Vec::new();
    for &id in &functions {
        let mut turns = Turns::new(module, id, &stored);
        let allocas = late_allocas(module, &module.functions[id].body);
        movable
            .push(allocas.filter(|&(block, alloca)| !turns.need_their_own(block, alloca)).map(|row| row.1).collect());
    }
    drop(stored);
    for (id, allocas) in functions.into_iter().zip(movable) {
        move_to_start(&mut unit.module_mut().functions[id].body, allocas);
    }
    Ok(())
}

fn late_allocas<'a>(module: &'a Module, body: &'a Body) -> impl Iterator<Item = (BlockId, InstId)> + 'a {
    body.blocks.handles().skip(1).flat_map(move |block| {
        let is_constant = |count| module.integer(count).is_some();
        let allocas = body
            .iter_block(block)
            .filter(move |(_, it)| matches!(it.operation(), Operation::Alloca { count, .. } if is_constant(count)));
        allocas.map(move |(id, _)| (block, id))
    })
}

fn move_to_start(body: &mut Body, allocas: Vec<InstId>) {
    let stays = |id: &InstId| allocas.binary_search(id).is_err();
    let mut blocks: Vec<Vec<InstId>> =
        body.blocks.items().iter().map(|block| block.iter().filter(stays).collect()).collect();
    let leading = body.all().iter().take_while(|it| matches!(it.opcode, Opcode::Alloca { .. })).count();
    blocks[0].splice(leading..leading, allocas);
    body.rearrange(blocks);
}

/// Tells whether a later turn of a loop can reach the memory of an earlier one.
struct Turns<'a, F> {
    module: &'a Module,
    function: FunctionId,
    body: &'a Body,
    stored: &'a LazyCell<(Table<ClassId, bool>, Flow), F>,
    is_cyclic: Table<BlockId, bool>,
    dominators: Dominators,
    loops: Loops,
    uses: Uses,
    /// For the header of a loop, a `stacksave` to which each turn restores the stack before it ends, and whether that
    /// also holds for a turn that leaves the loop.
    marks: FxHashMap<BlockId, (InstId, bool)>,
    steps_left: usize,
}

impl<'a, F: FnOnce() -> (Table<ClassId, bool>, Flow)> Turns<'a, F> {
    fn new(module: &'a Module, function: FunctionId, stored: &'a LazyCell<(Table<ClassId, bool>, Flow), F>) -> Self {
        let body = &module.functions[function].body;
        let (successors, predecessors) = (body.successor_lists(), body.predecessor_lists());
        let dominators = Dominators::new(&successors, &predecessors);
        let loops = Loops::new(&predecessors, &dominators);
        let effect = |id| module.called_by(&body[id]).and_then(|it| Effect::of(&module.types, &module.functions[it]));

        let (mut exits, mut has_deep_exits) = (FxHashMap::<BlockId, Vec<BlockId>>::default(), false);
        for (from, header) in body.blocks.handles().filter_map(|block| Some((block, loops.header(block)?))) {
            for &to in successors[from].iter().filter(|&&to| !loops.contains(header, to)) {
                exits.entry(header).or_default().push(from);
                has_deep_exits |= loops.parent(header).is_some_and(|outer| !loops.contains(outer, to));
            }
        }
        let mut marks = FxHashMap::default();
        for (restore, instruction) in body.iter().filter(|&(id, _)| effect(id) == Some(Effect::RestoresStack)) {
            let mark = instruction.as_call().and_then(|call| call.arguments.first()?.instruction());
            let Some(mark) = mark.filter(|&mark| effect(mark) == Some(Effect::SavesStack)) else { continue };
            let (block, Some(header)) = (body.block_of(restore), loops.header(body.block_of(mark))) else { continue };
            let is_restored = |&from: &BlockId| dominators.dominates(block, from);
            let mut latches = predecessors[header].iter().filter(|&&from| loops.contains(header, from));
            if !marks.contains_key(&header) && latches.all(is_restored) {
                let is_before_mark = |&from: &BlockId| !dominators.dominates(body.block_of(mark), from);
                let mut own_exits = exits.get(&header).into_iter().flatten();
                marks.insert(
                    header,
                    (mark, !has_deep_exits && own_exits.all(|from| is_restored(from) || is_before_mark(from))),
                );
            }
        }
        // A cycle without a header may repeat an alloca within one turn.
        let forward = body.blocks.handles().flat_map(|from| successors[from].iter().map(move |&to| (from, to)));
        let forward = forward.filter(|&(from, to)| !dominators.dominates(to, from));
        if Components::of(&Edges::new(body.blocks.len(), forward)).is_cyclic.items().contains(&true) {
            marks.clear();
        }
        let (is_cyclic, steps_left) =
            (Components::of(&successors).is_cyclic, STEPS_PER_INSTRUCTION * body.instructions.len());
        Self { module, function, body, stored, is_cyclic, dominators, loops, uses: body.uses(), marks, steps_left }
    }

    fn need_their_own(&mut self, block: BlockId, alloca: InstId) -> bool {
        self.is_cyclic[block] && !self.is_freed(block, alloca) && self.may_be_kept(block, alloca)
    }

    /// Tells whether each turn of the innermost loop frees the alloca, and so does each way out of that loop.
    fn is_freed(&self, block: BlockId, alloca: InstId) -> bool {
        let is_before = |&mark: &InstId| match self.body.block_of(mark) {
            own if own == block => mark < alloca,
            own => self.dominators.dominates(own, block),
        };
        let Some(header) = self.loops.header(block) else { return false };
        let mark = self.marks.get(&header).filter(|(mark, _)| is_before(mark));
        mark.is_some_and(|&(_, frees_at_exits)| frees_at_exits || self.loops.parent(header).is_none())
    }

    fn may_be_kept(&mut self, block: BlockId, alloca: InstId) -> bool {
        let (module, body) = (self.module, self.body);
        let (mut pending, mut seen) = (vec![alloca], FxHashSet::default());
        while let Some(derived) = pending.pop() {
            for &Use { user, operand } in &self.uses[derived] {
                let Some(steps_left) = self.steps_left.checked_sub(1) else { return true };
                self.steps_left = steps_left;
                let is_kept = match body[user].operation() {
                    Operation::Load { .. } | Operation::IntCompare { .. } => continue,
                    Operation::Store { value, .. }
                    | Operation::ReadModifyWrite { value, .. }
                    | Operation::CompareExchange { desired: value, .. } => {
                        if value == Value::Instruction(derived) {
                            return true;
                        }
                        continue;
                    }
                    // Each way from the alloca to a later phi computes the phi's values anew.
                    Operation::Phi(_) => {
                        body.block_of(user) == block || !self.dominators.dominates(block, body.block_of(user))
                    }
                    Operation::Call(call) => {
                        let callee = module.called_by(&body[user]).map(|callee| &module.functions[callee]);
                        let promises = |attributes| {
                            let own = module.attributes[attributes].parameter((operand as usize).wrapping_sub(1));
                            own.number(Attr::Captures) == Some(0) || own.has(Attr::ByVal)
                        };
                        if promises(call.attributes) || callee.is_some_and(|callee| promises(callee.attributes)) {
                            continue;
                        }
                        let (is_stored, flow) = &**self.stored;
                        let is_pointer = module.types.space(body[derived].ty).is_some();
                        !(is_pointer && callee.is_some_and(is_drivers))
                            && flow.class_of(self.function, alloca.into()).is_none_or(|class| is_stored[class])
                    }
                    _ => false,
                };
                if is_kept {
                    return true;
                }
                if seen.insert(user) {
                    pending.push(user);
                }
            }
        }
        false
    }
}

//! Writes the loops and selections that [`Structure`](spivot_passes::for_vulkan::Structure) has found.

use spivot_common::spirv::Op;
use spivot_common::{Error, Result};
use spivot_llvm::ir::{BlockId, Operation};
use spivot_passes::for_vulkan::Step;
use spivot_passes::locate;

use super::{Body, in_struct};
use crate::vulkan::numbers::{Lane, Scalar, WORD};
use crate::vulkan::words::Id;

const MOST_CASES: usize = 16383;

/// The labels of the innermost loop.
#[derive(Clone, Copy)]
pub struct Loop {
    next_turn: Id,
    end: Id,
}

impl Body<'_> {
    pub(super) fn steps(&self, steps: &[Step], around: Option<Loop>) -> Result<()> {
        let w = self.w;
        for step in steps {
            match (step, around) {
                (&Step::Block(block), _) => self.code(block)?,
                (&Step::Edge { from, to }, _) => self.edge(from, to),
                (&Step::Note(block), _) if let Some(note) = self.note => w.act(Op::Store, &[note, w.number(block.0)]),
                (Step::Choose { by, arms }, _) => self.choose(*by, arms, around)?,
                (Step::Guard(blocks, steps), _) => {
                    let (note, [inside, after]) = (self.noted(), [(); 2].map(|()| w.new_id()));
                    let tests = blocks.iter().map(|block| w.equals(note, block.0.into()));
                    let is_noted = tests.reduce(|left, right| w.compute(Op::LogicalOr, Scalar::Bool, &[left, right]));
                    w.act(Op::SelectionMerge, &[after, 0]);
                    w.end_block(Op::BranchConditional, &[w.id(is_noted.expect("a node has an entry")), inside, after]);
                    self.arm(inside, steps, after, around)?;
                    w.start_block(after);
                }
                (Step::Loop(steps), _) => {
                    let [head, inside, next_turn, end] = [(); 4].map(|()| w.new_id());
                    w.end_block(Op::Branch, &[head]);
                    w.start_block(head);
                    w.act(Op::LoopMerge, &[end, next_turn, 0]);
                    w.end_block(Op::Branch, &[inside]);
                    self.arm(inside, steps, next_turn, Some(Loop { next_turn, end }))?;
                    self.arm(next_turn, &[], head, None)?;
                    w.start_block(end);
                }
                (Step::Break, Some(around)) => _ = w.end_block(Op::Branch, &[around.end]),
                (Step::Continue, Some(around)) => _ = w.end_block(Op::Branch, &[around.next_turn]),
                (Step::Note(_) | Step::Break | Step::Continue, _) => {}
            }
        }
        Ok(())
    }

    /// Writes steps from a label on, and tells whether they come to their end.
    fn arm(&self, label: Id, steps: &[Step], after: Id, around: Option<Loop>) -> Result<bool> {
        self.w.start_block(label);
        self.steps(steps, around)?;
        Ok(self.w.end_block(Op::Branch, &[after]).is_some())
    }

    fn noted(&self) -> Lane {
        let note = self.note.expect("the function reads its notes");
        Lane::new(WORD, self.w.value(Op::Load, self.w.ty(WORD), &[note]))
    }

    fn code(&self, block: BlockId) -> Result<()> {
        let w = self.w;
        self.block.set(block);
        for (id, instruction) in self.function.body.iter_block(block).filter(|&(id, _)| self.homes[id].is_some()) {
            match instruction.operation() {
                Operation::Phi(_) => self.define(id, self.read(&self.phis[&id], instruction.ty)),
                Operation::Return(value) => {
                    match value.map(|value| self.lanes(value)).unwrap_or_default()[..] {
                        [] => w.end_block(Op::Return, &[]),
                        [only] => w.end_block(Op::ReturnValue, &[w.id(only)]),
                        ref all => w.end_block(Op::ReturnValue, &[in_struct(w, all)]),
                    };
                }
                Operation::Unreachable => _ = w.end_block(Op::Unreachable, &[]),
                Operation::Jump(_) | Operation::Branch { .. } | Operation::Switch { .. } => {}
                _ => self.define(id, self.instruction(instruction)),
            }
            w.check().map_err(|error| match instruction.location {
                0 => error,
                location => locate(error, self.module, self.function, location),
            })?;
        }
        Ok(())
    }

    fn edge(&self, from: BlockId, to: BlockId) {
        self.block.set(from);
        for (id, phi) in self.function.body.phis(to) {
            let (Some(variables), Operation::Phi(incoming)) = (self.phis.get(&id), phi.operation()) else { continue };
            if let Some((value, _)) = incoming.iter().find(|&(_, block)| block == from) {
                self.assign(variables, &self.lanes(value));
            }
        }
    }

    fn choose(&self, by: Option<BlockId>, arms: &[(BlockId, Vec<Step>)], around: Option<Loop>) -> Result<()> {
        let (w, after) = (self.w, self.w.new_id());
        let labels: rustc_hash::FxHashMap<_, _> = arms.iter().map(|arm| (arm.0, w.new_id())).collect();
        let terminator = by.and_then(|block| self.function.body.block(block).last());
        let (op, operands) = match terminator.map(|it| it.operation()) {
            Some(Operation::Branch { condition, yes, no }) => {
                (Op::BranchConditional, vec![w.id(self.lane(condition)), labels[&yes], labels[&no]])
            }
            Some(Operation::Switch { selector, default, cases }) => {
                let cases =
                    cases.iter().map(|(value, block)| (self.module.integer(value).unwrap_or(0), labels[&block]));
                self.switch(w.bits_of(self.lane(selector)), labels[&default], cases.collect())?
            }
            _ => self.switch(
                self.noted(),
                labels[&arms[0].0],
                arms[1..].iter().map(|arm| (arm.0.0.into(), labels[&arm.0])).collect(),
            )?,
        };
        w.act(Op::SelectionMerge, &[after, 0]);
        w.end_block(op, &operands);
        let mut goes_on = false;
        for (target, steps) in arms {
            goes_on |= self.arm(labels[target], steps, after, around)?;
        }
        w.start_block(after);
        if !goes_on {
            w.end_block(Op::Unreachable, &[]);
        }
        Ok(())
    }

    /// Gives the instruction that chooses among labels by a number.
    fn switch(&self, selector: Lane, default: Id, cases: Vec<(u64, Id)>) -> Result<(Op, Vec<u32>)> {
        let w = self.w;
        if let [(value, label)] = cases[..] {
            return Ok((Op::BranchConditional, vec![w.id(w.equals(selector, value)), label, default]));
        }
        if cases.len() > MOST_CASES {
            return Err(Error::limit(format!("a branch has more than {MOST_CASES} targets, which is SPIR-V's limit")));
        }
        let mut operands = vec![w.id(selector), default];
        for (value, label) in cases {
            operands.extend(&[value as u32, (value >> 32) as u32][..selector.ty.bits().div_ceil(32) as usize]);
            operands.push(label);
        }
        Ok((Op::Switch, operands))
    }
}

//! A function's body: the order of its blocks, their phis and their terminators.

use spivot_common::spirv::Op;
use spivot_common::{Error, Result};
use spivot_llvm::handle::{Lists, Table};
use spivot_llvm::ir;
use spivot_llvm::ir::{BlockId, Body, Flags, FunctionId, InstId, IntPredicate, Operation, Pairs, Value};

use super::calls::Callees;
use crate::builder::{Int, LIMB_BITS};
use crate::code::{Id, Operand, Operands, Place, Ty, literal_words};
use crate::function::{Binding, FunctionLowerer, block_order};

/// A value that a phi takes from some block.
type Outgoing = (InstId, Value);

/// Gives for each block what it passes to phis. A phi appears once for each edge.
fn outgoing_values(body: &Body, order: &[BlockId]) -> Lists<BlockId, Outgoing> {
    let mut edges = Vec::new();
    for &block in order {
        for (phi, instruction) in body.phis(block) {
            let Operation::Phi(incoming) = instruction.operation() else { continue };
            edges.extend(incoming.iter().map(|(value, from)| (from, (phi, value))));
        }
    }
    Lists::new(body.blocks.len(), edges.iter().copied())
}

impl<'a> FunctionLowerer<'_, 'a> {
    pub(super) fn lower_body(&mut self, id: FunctionId, callees: &mut Callees) -> Result<()> {
        let (source, lowered) = (&self.source().body, self.globals().function_id(id)?);
        self.function.labels = source.blocks.handles().map(|_| self.builder.code.label()).collect();
        self.function.result = Some(self.builder.ty(lowered));
        self.function.parameters.clone_from(&self.builder.code.function(lowered).parameters);
        self.function.bindings = Table::filled(None, source.instructions.len());
        let entry = self.function.labels[BlockId::ENTRY];
        let order = block_order(source);
        let outgoing = outgoing_values(source, &order);
        let (mut incoming, mut values) = (Vec::new(), Vec::new());
        for &block in &order {
            self.builder.start_block(self.function.labels[block]);
            self.lower_block(source, block, callees)?;
            // SPIR-V lists a predecessor only once.
            for edges in outgoing[block].chunk_by(|left, right| left.0 == right.0) {
                values.push((edges[0].0, self.value(edges[0].1)?));
            }
            self.lower_terminator(&source[source.blocks[block].last()])?;
            self.note_loop_hint(block);
            incoming.extend(values.drain(..).map(|(phi, value)| (phi, value, self.builder.current_block())));
        }
        self.fill_phis(incoming);

        let mut builtin_loads = std::mem::take(&mut self.function.builtin_loads);
        builtin_loads.sort();
        let mut body = Vec::with_capacity(self.builder.body.len() + self.builder.variables.len() + 4);
        body.push(entry);
        body.append(&mut self.builder.variables);
        body.extend(builtin_loads.into_iter().map(|(_, load)| load));
        body.append(&mut self.function.prologue);
        body.extend_from_slice(&self.builder.body[1..]);
        self.builder.body.clear();
        std::mem::take(&mut self.function.readback).apply(self.builder, &mut body);
        if self.globals().has_sampled_images() {
            super::sampled_images::place(&mut self.builder.code, &mut body)?;
        }
        self.builder.code.remove_unused_glue(&mut body, entry);
        self.place_loop_hints(&mut body);
        self.builder.code.set_body(lowered, body);
        Ok(())
    }

    /// Lowers all but the terminator, and stops with that as the present instruction.
    #[inline(never)]
    fn lower_block(&mut self, source: &'a Body, block: BlockId, callees: &mut Callees) -> Result<()> {
        let terminator = source.blocks[block].last();
        for (position, instruction) in source.iter_block(block) {
            (self.function.position, self.builder.code.place) = (position, Place(instruction.location));
            if instruction.opcode.is_debug_record() {
                self.lower_debug_record(instruction);
            } else if position != terminator {
                let start = self.builder.body.len();
                self.function.bindings[position] = self.lower_instruction(instruction, callees)?;
                self.builder.check_budget()?;
                if instruction.flags.contains(Flags::HAS_METADATA) {
                    self.extend_instruction(start)?;
                }
            }
        }
        Ok(())
    }

    fn fill_phis(&mut self, mut incoming: Vec<(InstId, Id, Id)>) {
        incoming.sort_by_key(|&(phi, ..)| phi);
        for edges in incoming.chunk_by(|a, b| a.0 == b.0) {
            let operands: Operands = edges.iter().flat_map(|&(_, value, block)| [value.into(), block.into()]).collect();
            if let Some(Binding::Id(phi)) = self.function.bindings[edges[0].0] {
                self.builder.code.set_operands(phi, &operands);
            }
        }
    }

    fn lower_terminator(&mut self, terminator: &ir::Instruction) -> Result<()> {
        match terminator.operation() {
            Operation::Return(Some(value)) => {
                let value = self.pointer(value)?;
                let value = self.coerce(value, self.function.result.unwrap_or(Ty::VOID))?;
                self.builder.return_value(Some(value));
            }
            Operation::Return(None) => self.builder.return_value(None),
            Operation::Unreachable => {
                if self.builder.body.last().is_none_or(|&last| self.builder.code[last].op != Op::AbortKHR) {
                    self.builder.op(Op::Unreachable, Ty::VOID, &[]);
                }
            }
            Operation::Branch { condition, yes, no } if yes != no => {
                let ids = self.values(&[condition, yes.into(), no.into()])?;
                let mut operands: Operands = ids.into_iter().map(Operand::Id).collect();
                if let Some(weights) = self.branch_weights() {
                    operands.extend(weights.map(Operand::Literal));
                }
                self.builder.emit(Op::BranchConditional, Ty::VOID, &operands);
            }
            Operation::Branch { yes: target, .. } | Operation::Jump(target) => {
                self.builder.branch(self.function.labels[target])
            }
            Operation::Switch { selector, default, cases } => self.lower_switch(selector, default, cases)?,
            _ => return Err(Error::invalid("the LLVM IR is invalid: a block has no terminator")),
        }
        Ok(())
    }

    fn lower_switch(&mut self, selector: Value, default: BlockId, cases: Pairs) -> Result<()> {
        let (int, value) = (self.int_of(self.type_of(selector), 1), self.value(selector)?);
        let is_wide = int.bits > LIMB_BITS;
        // A wide selector is replaced by the number of the case that it equals.
        let held = if is_wide { Int::scalar(32) } else { int.container() };
        let mut key = if is_wide {
            self.builder.int_constant(held, -1)
        } else {
            self.builder.int_resize(int, held.bits, false, value)
        };
        let mut arms = Vec::with_capacity(2 * cases.iter().len());
        for (index, (case, target)) in (0..).zip(cases.iter()) {
            if is_wide {
                let (wanted, number) = (self.value(case)?, self.builder.constant(Ty::U32, index));
                let is_taken = self.builder.int_compare(IntPredicate::Eq, int, value, wanted);
                key = self.builder.select(is_taken, number, key);
            }
            let literal = if is_wide { index } else { self.module.integer(case).unwrap_or_default() };
            arms.extend(literal_words(&[literal], held.bits));
            arms.push(self.function.labels[target].into());
        }
        let head = [key.into(), self.function.labels[default].into()];
        self.builder.emit(Op::Switch, Ty::VOID, &[&head, &arms[..]].concat());
        Ok(())
    }
}

//! A function's body: the order of its blocks, their phis and their terminators.

use spivot_common::spirv::Op;
use spivot_common::{Error, Result};
use spivot_llvm::ir;
use spivot_llvm::ir::{Flags, FunctionId, IntPredicate, Opcode, Value};

use super::calls::Callees;
use crate::builder::{Int, LIMB_BITS};
use crate::code::{Id, Operand, Operands, Ty, literal_words};
use crate::function::{Binding, FunctionLowerer, block_order};

/// A value that a phi, known by its position, takes from some block.
type Outgoing = (u32, Value);

/// For each block, what it gives to phis.
fn outgoing_values(function: &ir::Function, order: &[u32]) -> Vec<Vec<Outgoing>> {
    let mut outgoing = vec![Vec::<Outgoing>::new(); function.body.blocks.len()];
    for &block in order {
        let instructions = function.body.blocks[block as usize].clone().zip(function.body.block(block));
        for (position, phi) in instructions.take_while(|(_, instruction)| matches!(instruction.opcode, Opcode::Phi)) {
            for pair in phi.operands.chunks(2) {
                // LLVM lists a predecessor once for each edge, SPIR-V once.
                if let &[value, Value::Block(from)] = pair
                    && outgoing[from as usize].last().is_none_or(|&(last, _)| last != position)
                {
                    outgoing[from as usize].push((position, value));
                }
            }
        }
    }
    outgoing
}

impl FunctionLowerer<'_, '_> {
    pub(super) fn lower_body(&mut self, id: FunctionId, callees: &mut Callees) -> Result<()> {
        let (function, lowered) = (self.source(), self.globals().function_id(id)?);
        self.function.labels = function.body.blocks.iter().map(|_| self.code.label()).collect();
        self.function.result = Some(self.code.ty(lowered));
        self.function.parameters.clone_from(&self.code.function(lowered).parameters);
        self.function.bindings = vec![None; function.body.instructions.len()];
        let entry = self.function.labels[0];
        let order = block_order(function);
        let outgoing = outgoing_values(function, &order);
        let mut incoming = Vec::new();
        for &block in &order {
            self.code.start_block(self.function.labels[block as usize]);
            let positions = function.body.blocks[block as usize].clone();
            for position in positions.clone() {
                let instruction = &function.body.instructions[position as usize];
                (self.function.position, self.code.place) = (position, crate::code::Place(instruction.location));
                if instruction.opcode.is_debug_record() {
                    self.lower_debug_record(instruction);
                    continue;
                }
                if position + 1 < positions.end {
                    let start = self.code.body.len();
                    self.function.bindings[position as usize] = self.lower_instruction(instruction, callees)?;
                    self.code.check_budget()?;
                    if instruction.flags.contains(Flags::HAS_METADATA) {
                        self.extend_instruction(start)?;
                    }
                    continue;
                }
                let values = outgoing[block as usize].iter().map(|&(phi, value)| Ok((phi, self.value(value)?)));
                let values: Vec<_> = values.collect::<Result<_>>()?;
                self.lower_terminator(instruction)?;
                incoming.extend(values.into_iter().map(|(phi, value)| (phi, value, self.code.current_block())));
            }
        }
        self.fill_phis(incoming);

        let mut builtin_loads = std::mem::take(&mut self.function.builtin_loads);
        builtin_loads.sort();
        let mut body = Vec::with_capacity(self.code.body.len() + self.code.variables.len() + 4);
        body.push(entry);
        body.append(&mut self.code.variables);
        body.extend(builtin_loads.into_iter().map(|(_, load)| load));
        body.append(&mut self.function.prologue);
        body.extend(self.code.body.drain(..).skip(1));
        std::mem::take(&mut self.function.readback).apply(self.code, &mut body);
        super::sampled_images::place(self.code, &mut body)?;
        self.code.remove_unused_glue(&mut body, entry);
        self.place_loop_hints(&mut body);
        self.code.set_body(lowered, body);
        Ok(())
    }

    fn fill_phis(&mut self, mut incoming: Vec<(u32, Id, Id)>) {
        incoming.sort_by_key(|&(phi, ..)| phi);
        for edges in incoming.chunk_by(|a, b| a.0 == b.0) {
            let operands: Operands = edges.iter().flat_map(|&(_, value, block)| [value.into(), block.into()]).collect();
            if let Some(Binding::Id(phi)) = self.function.bindings[edges[0].0 as usize] {
                self.code.set_operands(phi, &operands);
            }
        }
    }

    fn lower_terminator(&mut self, terminator: &ir::Instruction) -> Result<()> {
        match (terminator.opcode, &terminator.operands[..]) {
            (Opcode::Return, &[value]) => {
                let value = self.pointer(value)?;
                let value = self.coerce(value, self.function.result.unwrap_or(Ty::VOID))?;
                self.code.return_value(Some(value));
            }
            (Opcode::Return, _) => self.code.return_value(None),
            (Opcode::Unreachable, _)
                if self.code.body.last().is_some_and(|&last| self.code[last].op == Op::AbortKHR) => {}
            (Opcode::Unreachable, _) => drop(self.code.op(Op::Unreachable, Ty::VOID, &[])),
            (Opcode::Branch, &[condition, if_true, if_false]) if if_true != if_false => {
                let mut operands: Operands =
                    self.values(&[condition, if_true, if_false])?.into_iter().map(Operand::Id).collect();
                operands.extend(self.branch_weights().into_iter().flatten().map(Operand::Literal));
                self.code.emit(Op::BranchConditional, Ty::VOID, &operands);
            }
            (Opcode::Branch, &[.., target]) => {
                let target = self.value(target)?;
                self.code.branch(target);
            }
            (Opcode::Switch, &[selector, default, ref cases @ ..]) => self.lower_switch(selector, default, cases)?,
            _ => return Err(Error::invalid("the LLVM IR is invalid: a block has no terminator")),
        }
        self.note_loop_hint();
        Ok(())
    }

    fn lower_switch(&mut self, selector: Value, default: Value, cases: &[Value]) -> Result<()> {
        let (int, value) = (self.int_of(self.type_of(selector), 1), self.value(selector)?);
        let is_wide = int.bits > LIMB_BITS;
        // A wide selector is replaced by the number of the case that it equals.
        let held = if is_wide { Int::scalar(32) } else { int.container() };
        let mut key =
            if is_wide { self.code.int_constant(held, -1) } else { self.code.int_resize(int, held.bits, false, value) };
        let mut arms = Vec::with_capacity(cases.len());
        for (index, case) in (0..).zip(cases.chunks(2)) {
            if is_wide {
                let (wanted, number) = (self.value(case[0])?, self.code.constant(Ty::U32, index));
                let is_taken = self.code.int_compare(IntPredicate::Eq, int, value, wanted);
                key = self.code.select(is_taken, number, key);
            }
            let literal = if is_wide { index } else { self.module.integer(case[0]).unwrap_or_default() };
            arms.extend(literal_words(&[literal], held.bits));
            arms.push(self.value(case[1])?.into());
        }
        let head = [key.into(), self.value(default)?.into()];
        self.code.emit(Op::Switch, Ty::VOID, &[&head, &arms[..]].concat());
        Ok(())
    }
}

//! Respells `i <= n` in the loops of unoptimised code, if the module will not say that `i` does not wrap.
//!
//! ```text
//! %i = load i32, ptr %counter             %i = load i32, ptr %counter
//! %go = icmp sle i32 %i, %n          =>   %go = or (icmp eq %n, INT_MAX), (icmp slt %i, (add %n, 1))
//! ```
//!
//! Both mean the same. With AVX2, Intel's CPU runtime runs the first form on to the next multiple of eight.

use spivot_common::Result;
use spivot_llvm::analysis::Components;
use spivot_llvm::ir::{Function, InstId, IntOp, IntPredicate, Module, Opcode, Operation, TypeId, Value};

use super::settings::Settings;
use crate::manager::{Has, Unit};

pub fn run(unit: &mut Unit, settings: &Settings) -> Result<()> {
    if settings.keeps_wrap_flags {
        return Ok(());
    }
    let mut found = Vec::new();
    for id in unit.survey().with(Has::SIGNED_AT_MOST) {
        let bounds = bounds(unit.module(), &unit.module().functions[id]);
        if !bounds.is_empty() {
            found.push((id, bounds));
        }
    }
    if found.is_empty() {
        return Ok(());
    }
    unit.respell(|b| {
        for (id, bounds) in found {
            b.edit(id, |_| -> Result<()> {
                for (comparison, counter, bound) in bounds {
                    b.move_before(comparison);
                    let is_endless = b.binary(IntPredicate::Eq, bound, b.const_i32(i32::MAX.cast_unsigned()))?;
                    let is_below =
                        b.binary(IntPredicate::Slt, counter, b.binary(IntOp::Add, bound, b.const_i32(1))?)?;
                    b.replace(comparison, b.binary(IntOp::Or, is_endless, is_below)?);
                }
                Ok(())
            })?;
        }
        Ok(())
    })
}

/// Gives each comparison that may end a loop, with its counter and its bound.
fn bounds(module: &Module, function: &Function) -> Vec<(InstId, Value, Value)> {
    let body = &function.body;
    let is_variable = |value: Value| {
        let Some(Operation::Load { pointer, .. }) = value.instruction().map(|id| body[id].operation()) else {
            return false;
        };
        pointer.instruction().is_some_and(|id| matches!(body[id].opcode, Opcode::Alloca { .. }))
    };
    let (components, mut found) = (Components::of(&body.successor_lists()), Vec::new());
    for (block, span) in body.blocks.iter().filter(|&(block, _)| components.is_cyclic[block]) {
        let Operation::Branch { condition: Value::Instruction(comparison), .. } = body[span.last()].operation() else {
            continue;
        };
        let (counter, bound) = match body[comparison].operation() {
            Operation::IntCompare { predicate: IntPredicate::Sle, left, right } => (left, right),
            Operation::IntCompare { predicate: IntPredicate::Sge, left, right } => (right, left),
            _ => continue,
        };
        let is_int = module.type_in(function, counter) == TypeId::I32;
        if is_int && is_variable(counter) && bound.constant().is_none() && body.blocks[block].contains(comparison) {
            found.push((comparison, counter, bound));
        }
    }
    found
}

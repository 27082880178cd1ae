//! Makes a trap of each function of a language's runtime that throws, aborts or panics.

use spivot_common::Result;
use spivot_llvm::analysis::Effect;
use spivot_llvm::builder::Builder;
use spivot_llvm::handle::Table;
use spivot_llvm::ir::{FunctionId, InstId, Module, Opcode, Operation, TypeId};

use crate::edit::{callee_at, define};
use crate::link::only_ends;
use crate::manager::Unit;

fn trap_at(b: &Builder, call: InstId) -> Result<()> {
    b.split_after(call)?;
    let ty = b.type_of(call.into());
    if ty == TypeId::VOID {
        b.erase(call);
    } else {
        b.replace(call, b.undef(ty)?);
    }
    b.call(b.intrinsic(b"llvm.trap", b.function_type(TypeId::VOID, &[], false)?)?, &[])?;
    b.unreachable()?;
    Ok(())
}

/// Drops the stores to variables just before a trap. They build a message, and would keep the code that formats it.
fn drop_preparations(module: &mut Module, id: FunctionId) {
    let mut body = std::mem::take(&mut module.functions[id].body);
    let mut is_dead = Table::filled(false, body.instructions.len());
    for block in body.blocks.handles() {
        let [.., call, _] = body.block(block) else { continue };
        if module.called_by(call).is_none_or(|callee| *module.functions[callee].name != *b"llvm.trap") {
            continue;
        }
        for (at, instruction) in body.iter_block(block).rev().skip(2) {
            match instruction.operation() {
                Operation::Store { pointer, .. } => {
                    let base = module.base_of(&body, pointer).0.instruction();
                    is_dead[at] = base.is_some_and(|base| matches!(body[base].opcode, Opcode::Alloca { .. }));
                }
                Operation::Call(_)
                    if module
                        .called_by(instruction)
                        .and_then(|it| Effect::of(&module.types, &module.functions[it]))
                        == Some(Effect::Lifetime) => {}
                Operation::ElementPointer { .. } | Operation::Cast { .. } => {}
                _ if instruction.opcode.is_debug_record() => {}
                _ => break,
            }
        }
    }
    body.retain(|at, _| !is_dead[at]);
    module.functions[id].body = body;
}

pub fn make_traps(unit: &mut Unit) -> Result<()> {
    let module = unit.module();
    let endings: Vec<_> = module.functions.handles().filter(|&id| only_ends(module, &module.functions[id])).collect();
    let survey = unit.survey();
    let mut callers: Vec<_> = endings.iter().flat_map(|&id| survey.calls.callers[id].iter().copied()).collect();
    callers.sort_unstable();
    callers.dedup();
    unit.edit(|b| {
        for caller in callers {
            b.edit(caller, |all| {
                let is_ending = |&id: &InstId| callee_at(b, id).is_some_and(|it| endings.binary_search(&it).is_ok());
                let calls: Vec<_> = all.iter().filter(is_ending).collect();
                calls.into_iter().rev().try_for_each(|call| trap_at(b, call))
            })?;
            b.module_mut().functions[caller].body.remove_unreachable_blocks();
            drop_preparations(&mut b.module_mut(), caller);
        }
        // The address of one may be taken.
        for &id in &endings {
            b.module_mut().functions[id].body = Default::default();
            define(b, id, |e| {
                e.intrinsic("trap", TypeId::VOID, &[]);
                if e.result == TypeId::VOID { e.nothing() } else { e.built(b.undef(e.result)) }
            })?;
            // A driver's optimiser knows what `abort` and its kin promise.
            let name = b.module().functions[id].name.clone();
            let address = b.module_mut().function_address(id);
            b.rename(address.into(), &[b"trap.", &name[..]].concat());
        }
        Ok(())
    })
}

//! Gives each pointer the address space that it really has, where the environment lacks generic pointers or variables
//! in global memory.
//!
//! A read-only table moves to constant memory, and the pointers to it follow. A function that is called with pointers
//! into different spaces is copied for each:
//!
//! ```text
//! int get(int *p);                 int get(global int *p);
//! get(buffer); get(table);    =>   int get.1(constant int *p);
//! ```
//!
//! `flow` finds where each pointer may lead, with `memory` for those that are stored. `conflicts` tells whether each
//! then has a space, and `rewrite` changes the types. Without generic pointers, lowering takes any that is left for a
//! global one: such are all that a host can pass.

mod calls;
mod conflicts;
mod constants;
mod flow;
mod memory;
mod numbered;
mod offsets;
mod pointer;
mod rewrite;
mod steps;

use spivot_common::conventions::space;
use spivot_common::{Error, Result};
use spivot_llvm::ir::{self, FunctionId, Module, TypeKind};

use self::conflicts::first_conflict;
use self::flow::Flow;
use self::pointer::Rules;
use super::settings::Settings;
use crate::manager::{Has, Unit};
use crate::simplify::promote_pointers;

/// The module must be free of recursion.
pub fn run(unit: &mut Unit, settings: &Settings) -> Result<()> {
    let Some(environment) = settings.target.environment else { return Ok(()) };
    // A variable that is not declared constant is a table too, if nothing turns out to write it.
    let has_candidate = unit.module().variables.items().iter().any(pointer::is_written_only_here);
    let mut rules = Rules { environment, assumes_no_writes: false };
    rules.assumes_no_writes = has_candidate && !rules.has_global_variables();
    let has_flat_pointers = !rules.has_generic() && !unit.survey().with(Has::CAST_TO_DEFAULT_SPACE).is_empty();
    if !has_flat_pointers && !has_work(unit.module(), rules) {
        return Ok(());
    }
    // Unoptimised code may use one variable for pointers into different spaces, one after the other.
    promote_pointers(unit, &unit.module().functions.handles().collect::<Vec<_>>());

    let (module, survey) = (unit.module(), unit.survey());
    let callees_first = survey.calls.components().order;
    let mut is_root = survey.referenced_functions(module);
    let mut optional = Vec::new();
    for (id, function) in module.functions.iter() {
        let is_needed = is_root[id] || function.is_kernel();
        is_root[id] = function.is_defined && (is_needed || !function.linkage.is_local());
        if is_root[id] && !is_needed && passes_pointers(module, id) {
            optional.push(id);
        }
    }
    let mut flow = Flow::of(module, rules, &is_root)?;
    if rules.assumes_no_writes && flow.writes_table {
        rules.assumes_no_writes = false;
        flow = Flow::of(module, rules, &is_root)?;
    }
    let (mut conflict, mut warning) = (first_conflict(&flow, callees_first.iter().rev().copied()), None);
    // Compilers export every helper. One that works only with the pointers which this module gives it stays internal.
    if let Some(reason) = &conflict
        && !optional.is_empty()
        && module.functions.items().iter().any(ir::Function::is_kernel)
    {
        let message = format!("functions that take or return pointers are not exported, because {}", reason.message());
        warning =
            Some(Error::unsupported(message).at(reason.location()).with_help("make them `static`").into_warning());
        for id in optional {
            is_root[id] = false;
        }
        flow = Flow::of(module, rules, &is_root)?;
        conflict = first_conflict(&flow, callees_first.iter().rev().copied());
    }
    if let Some(error) = conflict {
        unit.missing.push(error);
        return Ok(());
    }
    *unit.module_mut() = rewrite::rewrite(&flow, &callees_first)?;
    unit.warnings.extend(warning);
    Ok(())
}

fn passes_pointers(module: &Module, id: FunctionId) -> bool {
    let function = &module.functions[id];
    let mut types = function.parameters.iter().map(|parameter| parameter.ty).chain([function.result]);
    types.any(|ty| module.types.space(ty).is_some())
}

fn has_work(module: &Module, rules: Rules) -> bool {
    let moves = |id| {
        rules.holds_foreign(module.variables[id].space, rules.spaces_of_variable(module, id))
            || !rules.has_global_variables() && numbered::is_table_of_addresses(module, &module.variables[id])
    };
    let has_foreign_argument = |kernel: &ir::Function| {
        let is_global = |index| rules.is_buffer_in_disguise(module, kernel, index);
        kernel.is_kernel() && (0..kernel.parameters.len()).any(is_global)
    };
    !rules.has_generic() && module.types.find(&TypeKind::Pointer(space::GENERIC)).is_some()
        || module.variables.handles().any(moves)
        || module.functions.items().iter().any(has_foreign_argument)
}

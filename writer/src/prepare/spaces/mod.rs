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
//! `flow` finds where each pointer may lead, with `memory` for those that are stored, and `rewrite` changes the types.
//! Without generic pointers, lowering takes any that is left for a global one: such are all that a host can pass.

mod calls;
mod constants;
mod flow;
mod memory;
mod numbered;
mod pointer;
mod rewrite;

use spivot_common::conventions::space;
use spivot_common::target::{Environment, Feature};
use spivot_common::{Error, Result, Warning};
use spivot_llvm::handle::Table;
use spivot_llvm::ir::{self, FunctionId, Module, TypeKind};

use self::flow::Flow;
use self::pointer::Rules;
use super::addresses::referenced_functions;
use crate::survey::Survey;

/// The module must be free of recursion.
pub fn resolve(module: &mut Module, environment: Environment, warnings: &mut Vec<Warning>) -> Result<()> {
    let rules = Rules { environment, assumes_no_writes: false };
    // A variable that is not declared constant is a table too, if nothing turns out to write it.
    let has_candidate = module.variables.items().iter().any(pointer::is_written_only_here);
    let hopeful = (has_candidate && !rules.has_global_variables())
        .then(|| resolved(module, Rules { assumes_no_writes: true, ..rules }).ok());
    let (new, warning) = match hopeful.flatten() {
        Some(outcome) => outcome,
        None if has_work(module, rules) => resolved(module, rules)?,
        None => return Ok(()),
    };
    *module = new;
    warnings.extend(warning);
    Ok(())
}

fn resolved(module: &Module, rules: Rules) -> Result<(Module, Option<Warning>)> {
    let survey = Survey::of(module);
    let mut is_root = referenced_functions(module, &survey);
    let mut exported = Vec::new();
    for (id, function) in module.functions.iter() {
        is_root[id] = function.is_defined && (is_root[id] || function.is_kernel());
        exported.extend((function.is_defined && !is_root[id] && !function.linkage.is_local()).then_some(id));
    }
    let with = |more: &[FunctionId]| {
        let mut is_root = is_root.clone();
        more.iter().for_each(|&id| is_root[id] = true);
        is_root
    };
    let error = match attempt(module, rules, &survey, &with(&exported)) {
        Ok(new) => return Ok((new, None)),
        Err(error) if module.functions.items().iter().any(ir::Function::is_kernel) => error,
        Err(error) => return Err(error),
    };
    // Compilers export every helper. One that works only with the pointers which this module gives it stays internal.
    let takes_pointers = |&id: &FunctionId| {
        let function = &module.functions[id];
        let mut types = function.parameters.iter().map(|parameter| parameter.ty).chain([function.result]);
        types.any(|ty| module.types.space(ty).is_some())
    };
    exported.retain(|id| !takes_pointers(id));
    let new = attempt(module, rules, &survey, &with(&exported))?;
    let message = format!("functions that take or return pointers are not exported, because {}", error.message());
    Ok((new, Some(Error::unsupported(message).at(error.location()).with_help("make them `static`").into_warning())))
}

fn attempt(module: &Module, rules: Rules, survey: &Survey, is_root: &Table<FunctionId, bool>) -> Result<Module> {
    let flow = Flow::of(module, rules, is_root)?;
    if rules.assumes_no_writes && flow.writes_table {
        return Err(rules.environment.lacks("a variable that is written", Feature::GlobalVariables));
    }
    rewrite::rewrite(module, &flow, survey)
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

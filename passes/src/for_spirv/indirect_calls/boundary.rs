//! Keeps the pointers that have a meaning only in this module from leaving it, and those of other modules from
//! entering.

use spivot_common::consumer::Extension;
use spivot_common::{Result, mangle};
use spivot_llvm::analysis::{ClassId, Flow};
use spivot_llvm::ir::{Function, Global, Value, display};

use super::super::declarations::is_import;
use super::super::exports::{exported, needs_one_module, withdraw};
use super::super::settings::Settings;
use crate::manager::{Unit, locate};

/// These hand out and take back memory, and never look into it. The first four are `operator new` and `delete`.
const ALLOCATORS: [&str; 4] = ["_Znw", "_Zna", "_Zdl", "_Zda"];
const C_ALLOCATORS: [&str; 4] = ["malloc", "calloc", "aligned_alloc", "free"];

#[derive(Clone, Copy)]
pub enum Confined {
    /// All function pointers are numbers.
    Numbers,
    /// The pointers lead to functions that may trap.
    Trapping,
}

fn is_allocator(function: &Function) -> bool {
    let name = display(&function.name);
    ALLOCATORS.iter().any(|prefix| name.starts_with(prefix)) || C_ALLOCATORS.contains(&mangle::identifier(&name))
}

/// An import that can reach a value of the classes is refused. An export that can stays internal.
pub fn confine(
    unit: &mut Unit,
    settings: &Settings,
    flow: &Flow,
    classes: &[ClassId],
    confined: Confined,
) -> Result<()> {
    // In a whole program nothing is exported, and an import is an error of its own.
    if settings.whole_program {
        return Ok(());
    }
    let (what, extension) = match confined {
        Confined::Numbers => ("a function pointer", Extension::SPV_INTEL_function_pointers),
        Confined::Trapping => ("the address of a function that can trap", Extension::SPV_KHR_abort),
    };
    let (module, survey) = (unit.module(), unit.survey());
    let leads_there = flow.leading_to(classes.iter().copied());
    let is_open = |class: Option<ClassId>| class.is_some_and(|class| leads_there[class]);

    let is_foreign: Vec<_> = module.functions.items().iter().map(|it| is_import(it) && !is_allocator(it)).collect();
    for id in survey.callers_of(module, |function| is_import(function) && !is_allocator(function)) {
        let function = &module.functions[id];
        for (position, instruction) in function.body.iter() {
            let Some(callee) = module.called_by(instruction).filter(|callee| is_foreign[callee.0 as usize]) else {
                continue;
            };
            let arguments = instruction.as_call().map_or(&[][..], |call| call.arguments);
            if arguments.iter().chain(&[position.into()]).any(|&value| is_open(flow.class_of(id, value))) {
                let what =
                    format!("{what} that passes to or from the imported `{}`", display(&module.functions[callee].name));
                return Err(locate(needs_one_module(&what, extension), module, function, instruction.location));
            }
        }
    }
    for (id, variable) in module.variables.iter().filter(|(_, variable)| variable.initializer.is_none()) {
        if is_open(flow.address_of(Global::Variable(id))) {
            return Err(needs_one_module(&format!("{what} in the imported `{}`", display(&variable.name)), extension));
        }
    }

    let mut exports = exported(module);
    exports.retain(|&global| match global {
        Global::Variable(_) => is_open(flow.address_of(global)),
        Global::Function(id) => {
            let mut parameters = (0..module.functions[id].parameters.len() as u32).map(Value::Parameter);
            is_open(flow.result_of(id)) || parameters.any(|parameter| is_open(flow.class_of(id, parameter)))
        }
    });
    withdraw(unit, exports, &format!("may pass {what} to or from another module"), extension)
}

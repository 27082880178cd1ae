//! In a whole program, refuses the names that nothing defines, and lists them all.
//!
//! ```text
//! declare void @put(i32)                  =>   error: nothing defines `put`, which `test` uses
//! declare extern_weak void @hook()        =>   each use of @hook is null
//! ```

use std::fmt::Write;

use indexmap::IndexMap;
use spivot_common::conventions::space;
use spivot_common::registry::builtin_of;
use spivot_common::{Error, Result};
use spivot_llvm::analysis::Reach;
use spivot_llvm::ir::{Global, Linkage, Module, display};

use super::declarations::is_import;
use super::settings::Settings;
use crate::edit::replace_constants;
use crate::manager::{Unit, locate};

fn is_missing(module: &Module, global: Global) -> bool {
    match global {
        Global::Function(id) => is_import(&module.functions[id]),
        Global::Variable(id) => {
            // The host gives the size of a local array that has none.
            let variable = &module.variables[id];
            let is_hosts = variable.space == space::LOCAL || variable.is_externally_initialized;
            variable.initializer.is_none() && !is_hosts && builtin_of(module, id).is_none()
        }
    }
}

pub fn run(unit: &mut Unit, settings: &Settings) -> Result<()> {
    let module = unit.module();
    if !settings.whole_program || !module.globals().any(|global| is_missing(module, global)) {
        return Ok(());
    }
    // The search gives each global once, so each missing one is noted at its first use.
    let (mut reach, mut places) = (Reach::new(module), IndexMap::new());
    let mut note = |constant, place: &dyn Fn() -> Error| {
        reach.add_constant(module, constant);
        while let Some(global) = reach.next_global() {
            if is_missing(module, global) {
                places.insert(global, place());
            }
        }
    };
    for function in module.functions.items() {
        for instruction in function.body.all().iter().filter(|it| !it.opcode.is_debug_record()) {
            for constant in instruction.operands.iter().filter_map(|operand| operand.constant()) {
                note(constant, &|| locate(Error::invalid(""), module, function, instruction.location));
            }
        }
    }
    for variable in module.variables.items() {
        if let Some(content) = variable.initializer {
            note(content, &|| Error::invalid(format!("in the initializer of `{}`", display(&variable.name))));
        }
    }
    let uses: Vec<_> = places.iter().map(|(&global, place)| (&**module.name_of(global), place)).collect();
    if uses.is_empty() { Ok(()) } else { Err(undefined_names(&uses)) }
}

/// Each name comes with an error that has the place of a use, or else that says the place in its message.
pub fn undefined_names(uses: &[(&[u8], &Error)]) -> Error {
    let mut message = match uses.len() {
        1 => "the program uses a name that nothing defines:".to_owned(),
        count => format!("the program uses {count} names that nothing defines:"),
    };
    for (name, place) in uses {
        _ = write!(message, "\n    `{}`: {}{}", display(name), place.message(), place.location());
    }
    Error::invalid(message).with_help("pass the files that define them too, or a library with --library")
}

/// A weak reference that nothing defines is null. This runs before addresses become numbers.
pub fn clear_weak_references(unit: &mut Unit, settings: &Settings) -> Result<()> {
    let is_null =
        |module: &Module, global| module.linkage_of(global) == Linkage::ExternalWeak && is_missing(module, global);
    if !settings.whole_program || !unit.module().globals().any(|global| is_null(unit.module(), global)) {
        return Ok(());
    }
    let module = unit.module_mut();
    let counterparts = replace_constants(module, |module, constant| {
        let is_address = module.constants[constant].depth == 0 && is_null(module, module.global_of(constant.into())?);
        is_address.then(|| module.constants.null(&module.types, module.constants[constant].ty))
    });
    crate::edit::apply_counterparts(module, &counterparts);
    crate::link::drop_unreachable(module)
}

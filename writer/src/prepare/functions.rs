//! What in a module's functions would mislead a driver: a builtin's name, and recursion.

use spivot_common::registry::{self, Friendly, Name, Variable};
use spivot_common::{Error, Warning};
use spivot_llvm::handle::Table;
use spivot_llvm::ir::{self, Module};

use crate::survey::Survey;

/// A driver turns instructions into calls by such names, and would find the module's own function under them.
pub fn is_drivers_name(name: &[u8]) -> bool {
    let is_reserved =
        name == b"printf" || name.starts_with(b"__") || name.starts_with(b"_Z") && !name.starts_with(b"_ZL");
    let Some(name) = str::from_utf8(name).ok().filter(|_| is_reserved) else { return false };
    let identifier = Name::of(name).identifier;
    Friendly::of(identifier).is_some() || Variable::named(identifier).is_some() || registry::is_opencl_name(identifier)
}

pub fn rename_namesakes_of_builtins(module: &mut Module) {
    for function in module.functions.items_mut() {
        if function.is_defined
            && function.linkage.is_local()
            && !function.is_kernel()
            && is_drivers_name(&function.name)
        {
            function.name = [b"internal.", &function.name[..]].concat().into();
        }
    }
}

pub fn recursion_warning(module: &Module, survey: &Survey) -> Option<Warning> {
    // Take away each function that calls no other which is left. Those that stay lead into a cycle.
    let mut callees_left = Table::filled(0u32, module.functions.len());
    survey.callers.items().iter().flatten().for_each(|&caller| callees_left[caller] += 1);
    let mut leaves: Vec<_> = module.functions.handles().filter(|&id| callees_left[id] == 0).collect();
    while let Some(leaf) = leaves.pop() {
        for &caller in &survey.callers[leaf] {
            callees_left[caller] -= 1;
            leaves.extend((callees_left[caller] == 0).then_some(caller));
        }
    }
    let staying = || module.functions.handles().filter(|&id| callees_left[id] != 0);
    let first = staying().next()?;
    let mut next = Table::filled(first, module.functions.len());
    staying().for_each(|callee| survey.callers[callee].iter().for_each(|&caller| next[caller] = callee));
    let in_cycle = staying().fold(first, |function, _| next[function]);
    // The earliest is one of the source's own, and not one that a pass has added.
    let in_cycle = staying().fold((in_cycle, in_cycle), |(at, earliest), _| (next[at], earliest.min(at))).1;
    let warning = Error::unsupported("the function is recursive, which OpenCL forbids: a driver may refuse the module")
        .with_help("turn the recursion into a loop");
    Some(warning.in_function(ir::display(&module.functions[in_cycle].name)).into_warning())
}

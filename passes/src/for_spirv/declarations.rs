//! Which declarations a driver defines, and which need another module.

use spivot_common::mangle;
use spivot_common::registry::Meaning;
use spivot_llvm::analysis::{Boundary, Flow};
use spivot_llvm::handle::Table;
use spivot_llvm::ir::{Function, FunctionId, Module};

/// A driver may define names that start so, though the registry has no row for them.
const DRIVERS_PREFIXES: [&str; 4] = ["__spirv_", "__builtin_spirv_", "__builtin_IB_", "intel_"];

/// Tells whether a declaration is an intrinsic or a builtin.
pub fn is_drivers(function: &Function) -> bool {
    let has_prefix = |name| DRIVERS_PREFIXES.iter().any(|prefix| mangle::identifier(name).starts_with(prefix));
    function.is_declaration()
        && (function.is_intrinsic()
            || Meaning::of(function).is_some()
            || str::from_utf8(&function.name).is_ok_and(has_prefix))
}

/// Tells whether a function is one that another module must define.
pub fn is_import(function: &Function) -> bool {
    function.is_declaration() && !is_drivers(function)
}

/// Runs the analysis of where values go. [`Boundary`] explains the last two arguments.
pub fn flow(module: &Module, includes_other_modules: bool, functions: Option<&Table<FunctionId, bool>>) -> Flow {
    let builtins: Table<FunctionId, bool> = module.functions.items().iter().map(is_drivers).collect();
    Flow::of(module, Boundary { is_builtin: &|id| builtins[id], includes_other_modules, functions })
}

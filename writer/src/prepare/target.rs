//! Whether a module is meant for a SPIR-V target, and within what the later phases can take.

use spivot_common::{Error, Result};
use spivot_llvm::ir::{self, Module};

/// SPIR-V's own limit on the nesting of structs. It also bounds every recursion over a type.
const MAX_TYPE_DEPTH: u32 = 255;
/// Bounds every recursion over a constant.
const MAX_CONSTANT_DEPTH: u32 = 300;

/// The triple tells the width of a pointer. A module without one has that of its data layout.
pub fn pointer_bits(module: &Module) -> Result<u32> {
    let triple = &module.triple;
    // DPC++ adds the kind of device when it compiles ahead of time, as in `spir64_x86_64`.
    let architecture = triple.split(['-', '_']).next().unwrap_or_default();
    match (architecture.split_once("v1.").map_or(architecture, |(base, _)| base), module.types.pointer_bits) {
        ("spir" | "spirv32", _) => Ok(32),
        ("spir64" | "spirv64", _) => Ok(64),
        ("", bits @ (32 | 64)) => Ok(bits),
        ("", bits) => Err(Error::unsupported(format!("the data layout's pointers have {bits} bits, and not 32 or 64"))),
        _ => Err(Error::unsupported(format!("the target triple `{triple}` is not one for OpenCL SPIR-V"))
            .with_help("compile for spir64, spirv64, spir or spirv32")),
    }
}

pub fn check_expressible(module: &Module) -> Result<()> {
    if module.has_assembly {
        return Err(Error::unsupported("SPIR-V cannot express module-level assembly"));
    }
    if module.types.layout().is_big_endian {
        return Err(Error::unsupported("the data layout is big-endian, and that of every SPIR target little-endian"));
    }
    if let Some(variable) = module.variables.items().iter().find(|variable| variable.is_thread_local) {
        let name = ir::display(&variable.name);
        return Err(Error::unsupported(format!("SPIR-V cannot express the thread-local variable `{name}`"))
            .with_help("declare it in the kernel, and pass its address"));
    }
    if module.types.all().items().iter().any(|ty| ty.depth > MAX_TYPE_DEPTH) {
        return Err(Error::limit(format!("a type is nested deeper than the limit of {MAX_TYPE_DEPTH} levels")));
    }
    if module.constants.iter().any(|(_, constant)| constant.depth > MAX_CONSTANT_DEPTH) {
        return Err(Error::limit(format!("a constant is nested deeper than the limit of {MAX_CONSTANT_DEPTH} levels")));
    }
    Ok(())
}

//! Refuses a module that is not meant for a SPIR-V target, or is beyond what the later phases can take.
//!
//! ```text
//! target triple = "x86_64"     =>   error: the target triple `x86_64` is not one for OpenCL SPIR-V
//! ```

use spivot_common::{Error, Result};
use spivot_llvm::ir::{self, Module, ThreadLocal};

use super::pointer_widths;
use super::settings::Settings;
use crate::link::is_for_host;
use crate::manager::Unit;

/// SPIR-V's own limit on the nesting of structs. It also bounds every recursion over a type.
const MAX_TYPE_DEPTH: u32 = 255;
/// Bounds every recursion over a constant.
const MAX_CONSTANT_DEPTH: u32 = 300;

pub fn run(unit: &mut Unit, _: &Settings) -> Result<()> {
    let bits = pointer_bits(unit.module())?;
    pointer_widths::check_plain(unit.module())?;
    if let Some(space) = pointer_widths::other_space(unit.module(), bits) {
        pointer_widths::check_unobserved(unit.module(), space, bits)?;
        let types = &mut unit.adjust().types;
        types.set_layout(types.layout().with_pointer_bits(bits));
    }
    if bits != unit.module().types.pointer_bits {
        unit.adjust().types.pointer_bits = bits;
    }
    check_expressible(unit.module())
}

/// The triple tells the width of a pointer. A module without one has that of its data layout.
fn pointer_bits(module: &Module) -> Result<u32> {
    let triple = &module.triple;
    // DPC++ adds the kind of device when it compiles ahead of time, as in `spir64_x86_64`.
    let architecture = triple.split(['-', '_']).next().unwrap_or_default();
    match (architecture.split_once("v1.").map_or(architecture, |(base, _)| base), module.types.pointer_bits) {
        ("spir" | "spirv32", _) => Ok(32),
        ("spir64" | "spirv64", _) => Ok(64),
        ("", bits @ (32 | 64)) => Ok(bits),
        ("", bits) => Err(Error::unsupported(format!("the data layout's pointers have {bits} bits, and not 32 or 64"))),
        _ => {
            let other =
                if is_for_host(module) { ", or name the functions that are to be kernels with --kernel" } else { "" };
            Err(Error::unsupported(format!("the target triple `{triple}` is not one for OpenCL SPIR-V"))
                .with_help(format!("compile for spir64, spirv64, spir or spirv32{other}")))
        }
    }
}

fn check_expressible(module: &Module) -> Result<()> {
    if !module.assembly.trim_ascii().is_empty() {
        return Err(Error::unsupported("SPIR-V cannot express module-level assembly"));
    }
    if module.types.layout().is_big_endian {
        return Err(Error::unsupported("the data layout is big-endian, and that of every SPIR target little-endian"));
    }
    if let Some(variable) = module.variables.items().iter().find(|variable| variable.thread_local != ThreadLocal::No) {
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

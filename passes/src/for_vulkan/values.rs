//! Lets pointers, images and samplers flow as values, so that each access shows what it reaches.
//!
//! Variables are promoted. A function that passes an image or a sampler is inlined, and so is a builtin that takes a
//! pointer: its callers would otherwise share one array of private memory.
//!
//! ```text
//! %slot = alloca target("spirv.Image", ...)
//! store target("spirv.Image", ...) %image, ptr %slot   =>   call @__spirv_ImageRead(%image, ...)
//! call @get(load %slot)
//! ```

use spivot_common::Result;
use spivot_llvm::handle::Table;
use spivot_llvm::ir::{Function, Global, Module, Opcode, TypeId, TypeKind};

use super::settings::Settings;
use crate::builtins::PREFIX;
use crate::link::keep_reached;
use crate::manager::Unit;
use crate::simplify::{inline, promote};

/// A larger variable stays in memory, since each of its lanes would be a value of its own.
const MOST_BYTES: u64 = 256;

fn is_inlined(module: &Module, function: &Function) -> bool {
    let is_builtin = function.name.starts_with(PREFIX.as_bytes());
    let matters = |ty: TypeId| match module.types.kind(ty) {
        TypeKind::Target(handle) => handle.name != "spirv.Event",
        TypeKind::Pointer(_) => is_builtin,
        _ => false,
    };
    !function.is_kernel() && (matters(function.result) || function.parameters.iter().any(|it| matters(it.ty)))
}

pub fn run(unit: &mut Unit, _: &Settings) -> Result<()> {
    let module = unit.module();
    let is_marked: Table<_, _> = module.functions.items().iter().map(|it| is_inlined(module, it)).collect();
    inline(unit, &is_marked, "Vulkan needs for functions that take images")?;

    let module = unit.module_mut();
    let kernels: Vec<_> = module.functions.handles().filter(|&id| module.functions[id].is_kernel()).collect();
    keep_reached(module, kernels.into_iter().map(Global::Function))?;
    for id in module.functions.handles() {
        if module.functions[id].body.all().iter().any(|it| matches!(it.opcode, Opcode::Alloca { .. })) {
            promote(module, id, |types, ty| types[ty].size <= MOST_BYTES);
        }
    }
    Ok(())
}

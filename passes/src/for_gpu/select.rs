//! Keeps the chosen kernels, or else all that the module exports, with what they use.
//!
//! ```text
//! define spir_kernel void @a() { call void @f() }        define spir_kernel void @a() { call void @f() }
//! define spir_kernel void @b() { call void @g() }   =>   define void @f()
//! define void @f(), define void @g()
//! ```

use spivot_common::{Error, ErrorKind, Result};
use spivot_llvm::ir::{Global, Module, display};

use super::settings::Settings;
use crate::link::{drop_unreachable, keep_reached};
use crate::manager::Unit;

pub fn run(unit: &mut Unit, settings: &Settings) -> Result<()> {
    let roots: Vec<_> = settings.kernels.iter().map(|name| kernel_named(unit.module(), name)).collect::<Result<_>>()?;
    if roots.is_empty() { drop_unreachable(unit.module_mut()) } else { keep_reached(unit.module_mut(), roots) }
}

fn kernel_named(module: &Module, name: &str) -> Result<Global> {
    let kernels = || module.functions.iter().filter(|(_, function)| function.is_kernel());
    if let Some((id, _)) = kernels().find(|(_, kernel)| *kernel.name == *name.as_bytes()) {
        return Ok(Global::Function(id));
    }
    let known: Vec<_> = kernels().map(|(_, kernel)| format!("`{}`", display(&kernel.name))).collect();
    let help = if known.is_empty() { "no kernels".to_owned() } else { known.join(", ") };
    Err(Error::new(ErrorKind::InvalidOption, format!("the module has no kernel `{name}`"))
        .with_help(format!("it has {help}")))
}

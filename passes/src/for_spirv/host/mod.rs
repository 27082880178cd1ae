//! Takes a whole program that was compiled for the host's processor, and makes it one for SPIR-V.
//!
//! ```text
//! target triple = "x86_64-unknown-linux-gnu"   =>   target triple = "spir64-unknown-unknown"
//! ```
//!
//! The data layout stays, so the host and the device can share a struct. What only that processor has is refused.

mod endings;
mod printing;
mod relative_tables;

use spivot_common::{Error, Result};
use spivot_llvm::analysis::Effect;
use spivot_llvm::ir::{ConstantKind, Function, Instruction, Module, TypeId, display};

use super::settings::Settings;
use crate::link::{drop_unreachable, is_for_host};
use crate::manager::{Unit, locate};

const INTRINSICS: [&str; 9] = ["x86", "aarch64", "arm", "riscv", "ppc", "loongarch", "mips", "wasm", "bpf"];

pub fn run(unit: &mut Unit, settings: &Settings) -> Result<()> {
    if !settings.whole_program || !is_for_host(unit.module()) {
        return Ok(());
    }
    endings::make_traps(unit)?;
    relative_tables::make_absolute(unit)?;
    printing::adapt(unit)?;
    drop_empty_assembly(unit.module_mut());
    drop_unreachable(unit.module_mut())?;
    let module = unit.module();
    for function in module.functions.items() {
        for instruction in function.body.all() {
            check(module, instruction).map_err(|error| locate(error, module, function, instruction.location))?;
        }
    }
    "spir64-unknown-unknown".clone_into(&mut unit.adjust().triple);
    Ok(())
}

/// Such assembly only keeps an optimiser from assuming something, as Rust's `black_box` does.
fn drop_empty_assembly(module: &mut Module) {
    for id in module.functions.handles() {
        let mut body = std::mem::take(&mut module.functions[id].body);
        body.retain(|_, instruction| {
            let callee = instruction.as_call().and_then(|call| module.constant(call.callee));
            instruction.ty != TypeId::VOID
                || !matches!(callee, Some(ConstantKind::Asm(it)) if it.text.trim_ascii().is_empty())
        });
        module.functions[id].body = body;
    }
}

fn check(module: &Module, instruction: &Instruction) -> Result<()> {
    let Some(call) = instruction.as_call() else { return Ok(()) };
    let (what, help) = match module.constant(call.callee) {
        Some(ConstantKind::Asm(assembly)) => {
            let first_line = display(assembly.text.split(|&byte| byte == b'\n').next().unwrap_or_default());
            (format!("the inline assembly `{first_line}`"), "write it in the source language")
        }
        Some(&ConstantKind::Function(id)) if is_processors(&module.functions[id]) => (
            format!("the intrinsic `{}`", display(&module.functions[id].name)),
            "write it in the source language, and compile without vectorising for a particular processor",
        ),
        Some(&ConstantKind::Function(id))
            if Effect::of(&module.types, &module.functions[id]) == Some(Effect::StartsVariadic) =>
        {
            ("the layout of a `va_list`".to_owned(), "give the function fixed parameters")
        }
        _ => return Ok(()),
    };
    Err(Error::unsupported(format!("{what} is particular to `{}`", module.triple)).with_help(help))
}

fn is_processors(function: &Function) -> bool {
    let family = function.name.strip_prefix(b"llvm.").and_then(|name| name.split(|&byte| byte == b'.').next());
    family.is_some_and(|family| INTRINSICS.iter().any(|known| known.as_bytes() == family))
}

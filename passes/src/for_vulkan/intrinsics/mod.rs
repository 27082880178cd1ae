//! Gives code to the intrinsics that the reader, the builtins and libclc use.
//!
//! ```text
//! call i32 @llvm.umin(i32 %x, i32 %y)   =>   select (icmp ult %x, %y), %x, %y
//! call float @llvm.floor(float %x)      =>   call float @vulkan.glsl.8(float %x)
//! ```

mod floats;
mod integers;

use spivot_common::Result;
use spivot_llvm::analysis::Effect;
use spivot_llvm::intrinsics::Intrinsic;
use spivot_llvm::ir::{Function, Module, TypeId};

use super::refusals::lacks;
use super::settings::Settings;
use crate::edit::expand_calls;
use crate::manager::Unit;

const HINTS: [&str; 2] = ["assume", "experimental.noalias.scope.decl"];

pub fn run(unit: &mut Unit, settings: &Settings) -> Result<()> {
    let choose = |module: &Module, function: &Function| {
        Some((Intrinsic::named(&function.name)?.name, Effect::of(&module.types, function)?))
    };
    expand_calls(unit, choose, |e, &(name, effect)| match effect {
        Effect::Lifetime | Effect::Hint if e.result == TypeId::VOID => e.nothing(),
        _ if HINTS.contains(&name) => e.nothing(),
        _ if effect == Effect::Passes || name == "expect" || name == "arithmetic.fence" => e.argument(0),
        _ => integers::expand(e, name)
            .or_else(|| floats::expand(e, name, settings.device))
            .unwrap_or_else(|| e.fail(lacks("it"))),
    })
}

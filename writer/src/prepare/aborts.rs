//! `OpAbortKHR` ends a block, and the calls that stand for it do not. So each such call gets `unreachable` after it.

use spivot_common::registry::{Friendly, Instruction};
use spivot_common::spirv::Op;
use spivot_common::target::{Extension, Target};
use spivot_common::{Result, mangle};
use spivot_llvm::build::Builder;
use spivot_llvm::ir::{Function, FunctionId, Module};

use super::outline::callee_at;
use crate::survey::Survey;

const TRAPS: [&[u8]; 2] = [b"llvm.trap", b"llvm.ubsantrap"];

/// How a call that ends the program is written.
#[derive(Clone, Copy, PartialEq)]
pub enum Ending {
    Abort,
    /// See [`super::traps`].
    Returns,
}

/// `None` for any function but LLVM's traps and `__spirv_AbortKHR`.
pub fn ending_of(function: &Function, target: &Target) -> Option<Ending> {
    let aborts = if TRAPS.contains(&&*function.name) {
        target.asks_for(Extension::SPV_KHR_abort)
    } else {
        let name = str::from_utf8(&function.name).ok().filter(|name| name.contains("__spirv_Abort"))?;
        let Friendly::Instruction(Instruction::Core(Op::AbortKHR), _) = Friendly::of(mangle::identifier(name))? else {
            return None;
        };
        target.allows(Extension::SPV_KHR_abort)
    };
    function.is_declaration().then_some(if aborts { Ending::Abort } else { Ending::Returns })
}

pub fn functions_to_change(module: &Module, survey: &Survey, target: &Target) -> Vec<FunctionId> {
    if !target.allows(Extension::SPV_KHR_abort) {
        return Vec::new();
    }
    survey.callers_of(module, |function| ending_of(function, target) == Some(Ending::Abort))
}

pub fn rewrite(b: &Builder, survey: &Survey, target: &Target) -> Result<()> {
    let functions = functions_to_change(&b.module(), survey, target);
    let aborts = |callee| ending_of(&b.module().functions[callee], target) == Some(Ending::Abort);
    functions.into_iter().try_for_each(|function| {
        b.edit(function, |positions| {
            positions.rev().filter(|&position| callee_at(b, position).is_some_and(aborts)).try_for_each(|position| {
                b.split_after(position)?;
                b.unreachable()?;
                Ok(())
            })
        })
    })
}

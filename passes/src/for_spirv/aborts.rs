//! `OpAbortKHR` ends a block, and the calls that stand for it do not. So each such call gets `unreachable` after it.
//!
//! ```text
//! call void @llvm.trap()        call void @llvm.trap()
//! store i32 1, ptr %p      =>   unreachable
//! ```

use spivot_common::consumer::{Extension, Target};
use spivot_common::registry::{Friendly, Instruction};
use spivot_common::spirv::Op;
use spivot_common::{Result, mangle};
use spivot_llvm::analysis::Effect;
use spivot_llvm::ir::{Function, Module};

use super::settings::Settings;
use crate::edit::change_calls;
use crate::manager::Unit;

/// How a call that ends the program is written.
#[derive(Clone, Copy, PartialEq)]
pub enum Ending {
    Abort,
    /// See [`super::traps`].
    Returns,
}

/// Gives `None` for any function but LLVM's traps and `__spirv_AbortKHR`.
pub fn ending_of(module: &Module, function: &Function, target: &Target) -> Option<Ending> {
    let aborts = if function.name.ends_with(b"trap") && Effect::of(&module.types, function) == Some(Effect::Traps) {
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

pub fn run(unit: &mut Unit, settings: &Settings) -> Result<()> {
    if !settings.allows(Extension::SPV_KHR_abort) {
        return Ok(());
    }
    let aborts =
        |module: &Module, function: &Function| ending_of(module, function, &settings.target) == Some(Ending::Abort);
    change_calls(unit, aborts, |b, call| {
        b.split_after(call)?;
        b.unreachable()?;
        Ok(())
    })
}

//! Gives the attributes of every release the form of the IR.

use super::Detail;
use crate::ir::{Attr, Attribute, AttributeSet, MemoryEffects, OLD_MEMORY_ATTRIBUTES};
use crate::spelling::attributes::ASYNCHRONOUS_TABLE;

const DENORMAL_MODES: [&str; 4] = ["ieee", "preserve-sign", "positive-zero", "dynamic"];

/// Makes the set of a parameter or a result.
pub fn of_value(stated: Vec<Attribute>, detail: Detail) -> AttributeSet {
    let mut all = Vec::with_capacity(stated.len());
    for attribute in stated {
        match attribute {
            Attribute::Flag(Attr::NoCapture) => all.push(Attribute::NO_CAPTURE),
            Attribute::Flag(Attr::UwTable) => all.push(Attribute::Number(Attr::UwTable, ASYNCHRONOUS_TABLE)),
            Attribute::Flag(Attr::NoOutline) => all.push(Attribute::text(b"nooutline", b"")),
            Attribute::Number(Attr::DenormalFpEnv, modes) => add_denormal_modes(modes, &mut all),
            _ if detail.is_everything() => all.push(attribute),
            Attribute::Number(Attr::Memory, bits) => {
                all.push(Attribute::memory(MemoryEffects(bits as u16).without_targets()));
            }
            // With a number it covers only some bytes, which the flag of LLVM 22 cannot say.
            Attribute::Number(Attr::DeadOnReturn, _) | Attribute::Ranges(..) => {}
            _ => all.push(attribute),
        }
    }
    all.into_iter().collect()
}

/// Makes the set of a function or a call.
pub fn of_function(mut all: Vec<Attribute>, detail: Detail) -> AttributeSet {
    let mut effects = MemoryEffects::ANY;
    all.retain(|attribute| {
        let old = OLD_MEMORY_ATTRIBUTES.iter().find(|row| attribute.kind() == Some(row.0));
        if let Some((_, allowed)) = old {
            effects.0 &= allowed.0;
        }
        old.is_none()
    });
    if effects != MemoryEffects::ANY {
        all.push(Attribute::memory(effects));
    }
    of_value(all, detail)
}

/// Adds the string attributes that say what LLVM 23's `denormal_fpenv` does.
fn add_denormal_modes(modes: u64, to: &mut Vec<Attribute>) {
    let (all, single) = (modes as usize & 15, modes as usize >> 4 & 15);
    for (key, mode, is_stated) in [("denormal-fp-math", all, all != 0), ("denormal-fp-math-f32", single, single != all)]
    {
        if is_stated {
            let value = format!("{},{}", DENORMAL_MODES[mode & 3], DENORMAL_MODES[mode >> 2]);
            to.push(Attribute::text(key.as_bytes(), value.as_bytes()));
        }
    }
}

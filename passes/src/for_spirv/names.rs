//! Keeps the names of internal functions apart from those of builtins, and from those in other modules.
//!
//! ```text
//! define internal i32 @printf(...)   =>   define internal i32 @internal.printf.5f0c31aa(...)
//! define internal i32 @get.1(...)    =>   define internal i32 @get.1.5f0c31aa(...)
//! ```
//!
//! Khronos's reader, which most drivers use, takes functions with one `OpName` for one function, also after linking.
//! So a name gets the module's fingerprint if a compiler or a pass has made it up, which its dot shows, or if the
//! module exchanges functions with others.

use spivot_common::Result;
use spivot_common::registry::{self, Friendly, Name, Variable};
use spivot_llvm::builder::UniqueNames;
use spivot_llvm::ir::Function;

use super::declarations::is_import;
use super::settings::Settings;
use crate::manager::Unit;

/// A driver turns instructions into calls by such names, and would find the module's own function under them.
fn is_drivers_name(name: &[u8]) -> bool {
    let is_reserved =
        name == b"printf" || name.starts_with(b"__") || name.starts_with(b"_Z") && !name.starts_with(b"_ZL");
    let Some(name) = str::from_utf8(name).ok().filter(|_| is_reserved) else { return false };
    let identifier = Name::of(name).identifier;
    Friendly::of(identifier).is_some() || Variable::named(identifier).is_some() || registry::is_opencl_name(identifier)
}

pub fn run(unit: &mut Unit, settings: &Settings) -> Result<()> {
    let module = unit.module();
    let is_internal =
        |function: &Function| function.linkage.is_local() && !function.is_kernel() && !function.name.is_empty();
    if !module.functions.items().iter().any(is_internal) {
        return Ok(());
    }
    let is_linked =
        !settings.whole_program && (settings.exports_functions || module.functions.items().iter().any(is_import));
    let suffix = format!(".{:08x}", settings.fingerprint);
    let mut renamed = Vec::new();
    for (id, function) in module.functions.iter().filter(|(_, function)| is_internal(function)) {
        let prefix: &[u8] = if is_drivers_name(&function.name) { b"internal." } else { b"" };
        let may_collide = is_linked || !settings.whole_program && (!prefix.is_empty() || function.name.contains(&b'.'));
        let suffix = if may_collide && !function.name.ends_with(suffix.as_bytes()) { suffix.as_bytes() } else { b"" };
        if !prefix.is_empty() || !suffix.is_empty() {
            renamed.push((id, [prefix, &function.name, suffix].concat()));
        }
    }
    if renamed.is_empty() {
        return Ok(());
    }
    let mut names = UniqueNames::default();
    for name in module.globals().map(|global| module.name_of(global)).filter(|name| name.contains(&b'.')) {
        names.owners.insert(name.clone(), ());
    }
    for (id, name) in renamed {
        unit.adjust().functions[id].name = names.claim(&name, ".", ());
    }
    Ok(())
}

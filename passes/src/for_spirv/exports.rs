//! Decides which definitions other modules may name.
//!
//! ```text
//! define linkonce_odr i32 @inline_function()        =>   define internal i32 @inline_function()
//! @scale = internal externally_initialized constant  =>   @scale = externally_initialized global
//! ```
//!
//! Each module that uses a `linkonce` definition has its own copy. A linker without SPV_KHR_linkonce_odr would find two
//! exports of one name, so a copy stays internal unless it has state, or an address that must equal the other's.

use spivot_common::consumer::{Extension, needs_extension};
use spivot_common::{Error, Result};
use spivot_llvm::analysis::Effect;
use spivot_llvm::ir::{Global, Linkage, Module, UnnamedAddress, display};

use super::settings::Settings;
use crate::link::{KERNEL_COPY_PREFIX, is_seen_by_host};
use crate::manager::Unit;

pub fn run(unit: &mut Unit, settings: &Settings) -> Result<()> {
    for id in unit.module().variables.handles() {
        // The host writes such a variable after the module is built, and finds it by its name.
        if unit.module().variables[id].is_externally_initialized {
            let variable = &mut unit.adjust().variables[id];
            variable.is_constant = false;
            if variable.linkage.is_local() {
                variable.linkage = Linkage::External;
            }
        }
    }
    if settings.allows(Extension::SPV_KHR_linkonce_odr) {
        return Ok(());
    }
    let has_real_addresses = settings.allows(Extension::SPV_INTEL_function_pointers);
    for global in unit.module().globals() {
        let module = unit.module();
        if module.linkage_of(global) != Linkage::LinkOnceOdr {
            continue;
        }
        let has_any_address = module.symbol_of(global).unnamed_address != UnnamedAddress::No;
        let is_copy = match global {
            Global::Function(id) => !module.functions[id].is_kernel() && (has_any_address || !has_real_addresses),
            Global::Variable(id) => module.variables[id].is_constant && has_any_address,
        };
        if is_copy && !is_seen_by_host(module, global) {
            unit.adjust().set_linkage(global, Linkage::Internal);
        }
    }
    Ok(())
}

/// Gives the definitions that another module can name, also through an alias.
pub fn exported(module: &Module) -> Vec<Global> {
    let mut found: Vec<_> = module.globals().filter(|&global| module.exports(global)).collect();
    let aliases = module.aliases.iter().filter(|alias| !alias.linkage.is_local());
    found.extend(aliases.filter_map(|alias| module.global_of(alias.target.into())));
    found.sort_unstable();
    found.dedup();
    found
}

/// Gives the error for what only works within one module, or with an extension.
pub fn needs_one_module(what: &str, extension: Extension) -> Error {
    let help = format!(
        "pass all modules to one `spivot write`, or pass --ext=+{} if the driver supports it",
        extension.name()
    );
    needs_extension(what, extension).with_help(help)
}

/// Tells whether a function is a stub that traps at once. No working program calls it.
fn only_traps(module: &Module, global: Global) -> bool {
    let Global::Function(id) = global else { return false };
    let first = module.functions[id].body.all().iter().find(|it| !it.opcode.is_debug_record());
    let callee = first.and_then(|first| module.called_by(first));
    callee.is_some_and(|callee| Effect::of(&module.types, &module.functions[callee]) == Some(Effect::Traps))
}

/// Keeps internal the exports that another module could not use rightly, so that a link with such a module fails.
/// A module without a kernel is there only for its exports, and is refused if one of those that go is of use. `why`
/// says what an export does.
pub fn withdraw(unit: &mut Unit, mut globals: Vec<Global>, why: &str, extension: Extension) -> Result<()> {
    globals.retain(|&global| !is_seen_by_host(unit.module(), global));
    if globals.is_empty() {
        return Ok(());
    }
    let module = unit.module();
    let is_kernel = |global| matches!(global, Global::Function(id) if module.functions[id].is_kernel());
    let is_missed = |global: &&Global| {
        let is_copy = matches!(module.linkage_of(**global), Linkage::LinkOnce | Linkage::LinkOnceOdr);
        !is_copy && !is_kernel(**global) && !module.name_of(**global).starts_with(KERNEL_COPY_PREFIX)
    };
    let mut missed = globals.iter().filter(is_missed);
    if let Some(&first) = missed.next() {
        let name = display(module.name_of(first));
        let placed =
            |error: Error| if matches!(first, Global::Function(_)) { error.in_function(&*name) } else { error };
        let has_kernel = module.globals().any(|global| is_kernel(global) && module.defines(global));
        if !has_kernel && !globals.iter().filter(is_missed).all(|&global| only_traps(module, global)) {
            return Err(placed(needs_one_module(&format!("exporting `{name}`, which {why},"), extension)));
        }
        let others = match missed.count() {
            0 => String::new(),
            more => format!(", and neither are {more} more for the same reason"),
        };
        let help = "make it `static`; if another module needs it, pass all modules to one `spivot write`";
        let warning = Error::unsupported(format!("`{name}` {why}, so it is not exported{others}")).with_help(help);
        unit.warnings.push(placed(warning).into_warning());
    }
    let module = unit.module_mut();
    for &global in &globals {
        // Two copies of a variable that several modules define would each have their own state.
        let is_shared_state = matches!(global, Global::Variable(id) if !module.variables[id].is_constant)
            && !matches!(module.linkage_of(global), Linkage::External | Linkage::Internal | Linkage::Private);
        module.set_linkage(global, if is_shared_state { Linkage::External } else { Linkage::Internal });
    }
    let mut aliases = std::mem::take(&mut module.aliases);
    aliases.retain(|alias| {
        module.global_of(alias.target.into()).is_none_or(|target| globals.binary_search(&target).is_err())
    });
    module.aliases = aliases;
    Ok(())
}

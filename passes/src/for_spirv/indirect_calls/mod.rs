//! Turns calls through pointers into direct ones.
//!
//! Without SPV_INTEL_function_pointers, a function's address becomes a number, and an indirect call becomes a `switch`
//! over the functions that it may mean:
//!
//! ```text
//! %f = select i1 %c, ptr @a, ptr @b        %f = select i1 %c, ptr inttoptr (16), ptr inttoptr (32)
//! %y = call i32 %f(i32 %x)            =>   %n = ptrtoint ptr %f to i32
//!                                          %y = call i32 @indirect.call(i32 %x, i32 %n)
//! ```
//!
//! With the extension, addresses and indirect calls stay. Only a callee that may trap is first compared with the
//! pointer and called directly, so that the trap can end its caller. Either way holds within one module only, and
//! `boundary` sees to it that such a pointer neither leaves nor enters.

mod boundary;
mod callees;
mod dispatchers;
mod numbers;
mod slots;

use rustc_hash::FxHashSet;
use spivot_common::Result;
use spivot_common::consumer::Extension;
use spivot_llvm::handle::Table;
use spivot_llvm::ir::{FunctionId, display};

use self::boundary::Confined;
use self::callees::Sites;
use self::dispatchers::Test;
use super::declarations::flow;
use super::settings::Settings;
use super::traps;
use crate::link::drop_unreachable;
use crate::manager::{Has, Unit};
use crate::simplify::promote_pointers;

pub fn run(unit: &mut Unit, settings: &Settings) -> Result<()> {
    let (survey, has_pointers) = (unit.survey(), settings.allows(Extension::SPV_INTEL_function_pointers));
    let is_taken = numbers::taken_functions(unit.module(), &survey);
    let calling = survey.with(Has::INDIRECT_CALL);
    let is_special = if has_pointers {
        if !is_taken.items().contains(&true) {
            return Ok(());
        }
        let trapping = traps::trapping_functions(unit.module(), &survey, settings);
        if !is_taken.iter().any(|(id, &is_taken)| is_taken && trapping[id]) {
            return Ok(());
        }
        // A function that calls through a pointer may then trap too.
        let may_trap = survey.calls.reaching(calling.iter().copied());
        is_taken.iter().map(|(id, &is_taken)| is_taken && (trapping[id] || may_trap[id])).collect()
    } else if calling.is_empty() && !is_taken.items().contains(&true) {
        return Ok(());
    } else {
        is_taken
    };

    promote_pointers(unit, &calling);
    let (module, survey) = (unit.module(), unit.survey());
    let flow = flow(module, false, None);
    let mut sites = Sites::of(module, &flow, &calling, &is_special);
    let called: FxHashSet<_> = sites.callees.iter().flatten().copied().collect();
    // Lowering refuses the address of an import. It makes that of a block null, which is right while all calls are
    // direct.
    let stays = |id: FunctionId| {
        let function = &module.functions[id];
        function.is_declaration() || !called.contains(&id) && display(&function.name).contains("_block_invoke")
    };
    let is_special: Table<FunctionId, bool> =
        is_special.iter().map(|(id, &is_special)| is_special && !stays(id)).collect();

    let mut classes = Vec::new();
    for id in is_special.handles().filter(|&id| is_special[id]) {
        classes.extend(flow.address_of(spivot_llvm::ir::Global::Function(id)));
    }
    if has_pointers {
        sites.list.retain(|site| !sites.callees[site.callees].is_empty());
    } else {
        classes.extend(sites.list.iter().filter_map(|site| site.class));
        // Lowering refuses a call of what only the host can have given.
        sites.list.retain(|site| !sites.callees[site.callees].is_empty() || site.class != Some(flow.outside()));
    }
    let confined = if has_pointers { Confined::Trapping } else { Confined::Numbers };
    boundary::confine(unit, settings, &flow, &classes, confined)?;

    unit.edit(|b| {
        if !has_pointers {
            numbers::replace_addresses(&mut b.module_mut(), &survey, &is_special);
        }
        dispatchers::redirect(b, &sites, if has_pointers { Test::Address } else { Test::Number })
    })?;
    // What no call reaches may use an import that no driver has, as a deleting destructor does.
    drop_unreachable(unit.module_mut())
}

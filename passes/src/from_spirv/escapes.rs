//! Brings all uses of certain pointers into the function that makes them, by inlining and by promoting variables.

use spivot_common::Result;
use spivot_llvm::analysis::Uses;
use spivot_llvm::handle::Table;
use spivot_llvm::ir::{Body, Cast, Function, InstId, Module, Opcode, Operation, TypeId};

use crate::link::drop_unreachable;
use crate::manager::Unit;
use crate::simplify::{inline, promote_pointers};

/// Each round follows the pointers through one more call.
const MOST_ROUNDS: usize = 32;

/// Gives the roots and all pointers that are computed from them.
pub fn derived(body: &Body, uses: &Uses, mut found: Vec<InstId>) -> Vec<InstId> {
    let mut is_found = Table::filled(false, body.instructions.len());
    for &root in &found {
        is_found[root] = true;
    }
    let mut next = 0;
    while let Some(&pointer) = found.get(next) {
        next += 1;
        for user in uses[pointer].iter().map(|it| it.user) {
            let passes_on = matches!(
                body[user].opcode,
                Opcode::ElementPointer { .. } | Opcode::Select | Opcode::Phi | Opcode::Cast(Cast::AddrSpaceCast)
            );
            if passes_on && !std::mem::replace(&mut is_found[user], true) {
                found.push(user);
            }
        }
    }
    found
}

/// No pointer is left to be returned, and only those whose type `may_leave` accepts to be stored or passed to a
/// function. That holds as far as it can be reached: the caller refuses any use that remains. `why` is the inliner's.
pub fn confine(
    unit: &mut Unit,
    roots_of: fn(&Module, &Function) -> Vec<InstId>,
    may_leave: fn(&Module, TypeId) -> bool,
    why: &str,
) -> Result<()> {
    for _ in 0..MOST_ROUNDS {
        let module = unit.module();
        let (mut is_inlined, mut storing) = (Table::filled(false, module.functions.len()), Vec::new());
        for (id, function) in module.functions.iter() {
            let (body, roots) = (&function.body, roots_of(module, function));
            if roots.is_empty() {
                continue;
            }
            let uses = body.uses();
            for pointer in derived(body, &uses, roots) {
                let must_stay = !may_leave(module, body[pointer].ty);
                for user in uses[pointer].iter().map(|it| &body[it.user]) {
                    match (user.operation(), module.called_by(user)) {
                        (Operation::Return(_), _) => is_inlined[id] = true,
                        (Operation::Store { value, .. }, _) if value == pointer.into() => storing.push(id),
                        (_, Some(callee)) if must_stay => is_inlined[callee] |= module.functions[callee].is_defined,
                        _ => {}
                    }
                }
            }
        }
        let before = module.instruction_count();
        storing.dedup();
        promote_pointers(unit, &storing);
        if is_inlined.items().contains(&true) {
            inline(unit, &is_inlined, why)?;
            drop_unreachable(unit.module_mut())?;
        } else if unit.module().instruction_count() == before {
            break;
        }
    }
    Ok(())
}

//! SPIR-V does not order a module's Initializer or Finalizer entry points, so one function calls them all in order.
//!
//! ```text
//! @llvm.global_ctors = [{ 200, @late }, { 100, @early }]   =>   @llvm.global_ctors = [{ 65535, @early.and_the_rest }]
//! ```

use spivot_common::Result;
use spivot_common::conventions::SpecialVariable;
use spivot_llvm::builder::Builder;
use spivot_llvm::ir::{AttributesId, FunctionId, Module, TypeId, Value};

use super::settings::Settings;
use crate::edit::{add_internal_function, call_as};
use crate::manager::Unit;

const LISTS: [SpecialVariable; 2] = [SpecialVariable::Constructors, SpecialVariable::Destructors];

/// Gives none if the list is an entry point as it stands.
fn in_order(module: &Module, list: SpecialVariable) -> Vec<FunctionId> {
    let entry = |members: &[_]| {
        Some((module.constants.integer(*members.first()?)?, module.direct_callee(Value::Constant(*members.get(1)?))?))
    };
    let mut entries: Vec<_> = list.entries(module).filter_map(entry).collect();
    if matches!(entries[..], [(_, only)] if module.functions[only].is_defined) {
        return Vec::new();
    }
    entries.sort_by_key(|&(priority, _)| priority);
    if list == SpecialVariable::Destructors {
        entries.reverse();
    }
    entries.into_iter().map(|(_, function)| function).collect()
}

pub fn run(unit: &mut Unit, _: &Settings) -> Result<()> {
    if LISTS.into_iter().all(|list| in_order(unit.module(), list).is_empty()) {
        return Ok(());
    }
    unit.edit(rewrite)
}

fn rewrite(b: &Builder) -> Result<()> {
    for list in LISTS {
        let functions = in_order(&b.module(), list);
        let is_list =
            |(_, variable): &(_, &spivot_llvm::ir::Variable)| SpecialVariable::named(&variable.name) == Some(list);
        let variable = b.module().variables.iter().find(is_list).map(|(id, _)| id);
        let (Some(&first), Some(variable)) = (functions.first(), variable) else { continue };
        let name = [&b.module().functions[first].name[..], b".and_the_rest"].concat();
        let signature = b.function_type(TypeId::VOID, &[], false)?;
        let all = add_internal_function(b, &name, signature)?;
        b.edit(all, |_| -> Result<Value> {
            b.move_to_end(b.append_block()?);
            for &function in &functions {
                call_as(b, signature, AttributesId::NONE, function, &[])?;
            }
            Ok(b.ret(None)?)
        })?;
        let address = Value::Constant(b.module_mut().function_address(all));
        let members = [b.const_i32(u16::MAX.into()), address, b.const_null(b.pointer_type(0))?];
        let entry = b.const_aggregate(b.struct_type(None, &members.map(|it| b.type_of(it)), false)?, &members)?;
        let ty = b.array_type(b.type_of(entry), 1)?;
        let content = b.const_aggregate(ty, &[entry])?;
        let variable = &mut b.module_mut().variables[variable];
        (variable.ty, variable.initializer) = (ty, content.constant());
    }
    Ok(())
}

//! SPIR-V does not order a module's Initializer or Finalizer entry points, so one function calls them all in order.

use spivot_common::Result;
use spivot_common::conventions::SpecialVariable;
use spivot_llvm::build::Builder;
use spivot_llvm::ir::{FunctionId, Module, TypeId, Value};

use super::outline::{add_internal_function, call_as};

const LISTS: [SpecialVariable; 2] = [SpecialVariable::Constructors, SpecialVariable::Destructors];

/// Empty if the list is an entry point as it stands.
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

pub fn has_work(module: &Module) -> bool {
    LISTS.into_iter().any(|list| !in_order(module, list).is_empty())
}

pub fn rewrite(b: &Builder) -> Result<()> {
    for list in LISTS {
        let functions = in_order(&b.module(), list);
        let is_list =
            |(_, variable): &(_, &spivot_llvm::ir::Variable)| SpecialVariable::named(&variable.name) == Some(list);
        let variable = b.module().variables.iter().find(is_list).map(|(id, _)| id);
        let (Some(&first), Some(variable)) = (functions.first(), variable) else { continue };
        // The name differs from module to module, since a linker refuses two entry points of one name.
        let name = [&b.module().functions[first].name[..], b"_and_the_rest"].concat();
        let signature = b.function_type(TypeId::VOID, &[], false)?;
        let all = add_internal_function(b, &name, signature)?;
        b.edit(all, |_| -> Result<Value> {
            b.move_to_end(b.append_block()?);
            functions.iter().try_for_each(|&function| call_as(b, signature, function, &[]).map(drop))?;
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

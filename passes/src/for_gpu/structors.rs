//! AMD's back end calls each constructor and destructor as a function, and a kernel never returns to a caller.
//!
//! ```text
//! @llvm.global_ctors = [{ 65535, @start }]        @llvm.global_ctors = [{ 65535, @start.body }]
//! define spir_kernel void @start() { ... }   =>   define spir_kernel void @start() { call void @start.body() }
//! ```

use spivot_common::Result;
use spivot_common::conventions::SpecialVariable;
use spivot_llvm::ir::{ConstantId, FunctionId, Module, Struct, TypeId, TypeKind};

use super::settings::Settings;
use super::table::Driver;
use crate::edit::outline;
use crate::manager::Unit;

const LISTS: [SpecialVariable; 2] = [SpecialVariable::Constructors, SpecialVariable::Destructors];

pub fn run(unit: &mut Unit, settings: &Settings) -> Result<()> {
    let module = unit.module();
    let entries = LISTS.into_iter().flat_map(|list| list.entries(module));
    let mut kernels: Vec<_> = entries.filter_map(|entry| module.direct_callee((*entry.get(1)?).into())).collect();
    kernels.retain(|&id| module.functions[id].is_kernel() && module.functions[id].is_defined);
    kernels.sort_unstable();
    kernels.dedup();
    if kernels.is_empty() || settings.gpu.is_none_or(|gpu| gpu.driver != Driver::Hsa) {
        return Ok(());
    }
    unit.edit(|b| outline(b, &kernels))?;
    relist(unit.module_mut(), |module, id| match kernels.binary_search(&id) {
        Ok(_) => module.called_by(&module.functions[id].body.all()[0]).expect("the kernel only calls its body"),
        Err(_) => id,
    });
    Ok(())
}

/// Lists the counterpart of each constructor and destructor, in the one type of entry that LLVM allows.
pub fn relist(module: &mut Module, counterpart: impl Fn(&Module, FunctionId) -> FunctionId) {
    for list in LISTS {
        let function = |entry: &[ConstantId]| Some((*entry.first()?, module.direct_callee((*entry.get(1)?).into())?));
        let entries: Vec<_> = list.entries(module).filter_map(function).collect();
        let is_list = |id: &_| *module.variables[*id].name == *list.name().as_bytes();
        let Some(variable) = module.variables.handles().find(is_list).filter(|_| !entries.is_empty()) else { continue };
        let [code, data] =
            [module.types.layout().program_space, 0].map(|it| module.types.intern(TypeKind::Pointer(it)));
        let members = [TypeId::I32, code, data].into();
        let entry_type = module.types.intern(TypeKind::Struct(Struct { members, ..Struct::default() }));
        let mut listed = Vec::new();
        for (priority, function) in entries {
            let address = module.function_address(counterpart(module, function));
            let members = [priority, address, module.constants.null(&module.types, data)];
            listed.extend(module.constants.aggregate(&module.types, entry_type, &members));
        }
        let ty = module.types.intern(TypeKind::Array(entry_type, listed.len() as u64));
        module.variables[variable].initializer = module.constants.aggregate(&module.types, ty, &listed);
        module.variables[variable].ty = ty;
    }
}

//! The entry points that run when a module is loaded or unloaded, as `llvm.global_ctors` and `llvm.global_dtors`.

use spivot_common::Result;
use spivot_common::conventions::{SpecialVariable, space};
use spivot_common::spirv::ExecutionMode;
use spivot_llvm::ir::{Linkage, TypeId, Value, Variable};

use crate::module::ModuleReader;

pub const STRUCTORS: [(ExecutionMode, SpecialVariable); 2] = [
    (ExecutionMode::Initializer, SpecialVariable::Constructors),
    (ExecutionMode::Finalizer, SpecialVariable::Destructors),
];

/// The priority of a constructor or destructor that asks for none.
const USUAL_PRIORITY: usize = 65535;

impl ModuleReader<'_, '_> {
    /// Whether the list can hold the kernel: it takes no arguments, and the module has not brought a list of its own.
    pub(super) fn can_list(&self, list: SpecialVariable, kernel: Value) -> bool {
        let b = self.builder;
        b.find_global(list.name().as_bytes()).is_none()
            && b.type_of(kernel) == b.pointer_type(space::PRIVATE)
            && b.function_of(kernel).is_some_and(|kernel| b.module().functions[kernel].parameters.is_empty())
    }

    /// The priorities make the kernels run in this order. LLVM runs constructors from the lowest, and destructors from
    /// the highest.
    pub(super) fn list_structors(&self, list: SpecialVariable, kernels: &[Value]) -> Result<()> {
        if kernels.is_empty() {
            return Ok(());
        }
        let (b, pointer) = (self.builder, self.builder.pointer_type(space::PRIVATE));
        let (entry, null) = (b.struct_type(None, &[TypeId::I32, pointer, pointer], false)?, b.const_null(pointer)?);
        let entries = kernels.iter().enumerate().map(|(index, &kernel)| {
            let lead = if list == SpecialVariable::Constructors { kernels.len() - 1 - index } else { index };
            b.const_aggregate(entry, &[b.const_i32(USUAL_PRIORITY.saturating_sub(lead) as u32), kernel, null])
        });
        let ty = b.array_type(entry, kernels.len() as u64)?;
        let initializer = b.const_aggregate(ty, &entries.collect::<Result<Vec<_>, _>>()?)?.constant();
        let variable = Variable::new(list.name().as_bytes(), ty, space::GLOBAL);
        Ok(b.add_variable(Variable { linkage: Linkage::Appending, initializer, ..variable }).map(drop)?)
    }
}

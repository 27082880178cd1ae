//! A host can pass only buffers, so a kernel's plain pointer becomes a global one.
//!
//! ```text
//! define spir_kernel void @k(ptr %out)   =>   define spir_kernel void @k(ptr addrspace(1) %out) {
//!                                               %0 = addrspacecast ptr addrspace(1) %out to ptr
//! ```

use spivot_common::Result;
use spivot_common::conventions::space::{GLOBAL, PRIVATE};
use spivot_llvm::builder::Builder;
use spivot_llvm::ir::{Attr, Cast, Function, FunctionId, Module, Value};

use super::settings::Settings;
use crate::edit::{outline, substitute_parameters};
use crate::manager::Unit;

fn plain_pointers(module: &Module, kernel: &Function) -> Vec<usize> {
    let is_plain = |&index: &usize| {
        let attributes = module.attributes[kernel.attributes].parameter(index);
        module.types.space(kernel.parameters[index].ty) == Some(PRIVATE) && !attributes.has(Attr::ByVal)
    };
    (0..kernel.parameters.len()).filter(is_plain).collect()
}

pub fn run(unit: &mut Unit, _: &Settings) -> Result<()> {
    let module = unit.module();
    let is_changed = |it: &Function| it.is_kernel() && it.is_defined && !plain_pointers(module, it).is_empty();
    let kernels: Vec<_> = module.functions.handles().filter(|&id| is_changed(&module.functions[id])).collect();
    if kernels.is_empty() {
        return Ok(());
    }
    let survey = unit.survey();
    let called: Vec<_> = kernels.iter().copied().filter(|&kernel| !survey.calls.callers[kernel].is_empty()).collect();
    unit.edit(|b| {
        outline(b, &called)?;
        kernels.into_iter().try_for_each(|kernel| rewrite(b, kernel))
    })
}

fn rewrite(b: &Builder, kernel: FunctionId) -> Result<()> {
    let changed = plain_pointers(&b.module(), &b.module().functions[kernel]);
    let mut types: Vec<_> = b.module().functions[kernel].parameters.iter().map(|parameter| parameter.ty).collect();
    let mut is_used = vec![false; types.len()];
    for operand in b.module().functions[kernel].body.all().iter().flat_map(|instruction| &instruction.operands) {
        if let Value::Parameter(index) = *operand {
            is_used[index as usize] = true;
        }
    }
    for &index in &changed {
        types[index] = b.pointer_type(GLOBAL);
    }
    b.set_parameters(kernel, &types)?;
    substitute_parameters(b, kernel, |values| {
        // A needless cast would make all the module's private pointers generic.
        for index in changed.into_iter().filter(|&index| is_used[index]) {
            values[index] = b.cast(Cast::AddrSpaceCast, values[index], b.pointer_type(PRIVATE))?;
        }
        Ok(())
    })
}

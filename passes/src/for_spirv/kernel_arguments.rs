//! Gives each kernel parameter a type that OpenCL allows. The host passes the same bytes as before.
//!
//! ```text
//! define spir_kernel void @k(i1 %flag)   =>   define spir_kernel void @k(i8 %0) {
//!                                               %flag = trunc i8 %0 to i1
//! ```

use spivot_common::consumer::Extension;
use spivot_common::{Error, Result};
use spivot_llvm::builder::{Builder, MemoryAccess};
use spivot_llvm::ir::{
    Attr, Attribute, Cast, Function, FunctionId, MAX_PASSED_BYTES, Module, TypeId, TypeKind, display,
};

use super::settings::Settings;
use crate::edit::{outline, substitute_parameters};
use crate::manager::Unit;

#[derive(Clone, Copy)]
enum Passing {
    /// It is passed as the integer that fills its bytes.
    Widened,
    /// In a struct, of which the kernel gets a copy.
    InStruct,
    /// It is the address of a copy of this array already, and only the array's type is wrapped.
    ArrayInStruct(TypeId),
}

/// Tells whether SPIR-V holds a value of the type just as memory does.
fn is_plain(module: &Module, ty: TypeId, settings: &Settings) -> bool {
    use Extension::*;
    let allows_any = |extensions: &[Extension]| extensions.iter().any(|&extension| settings.allows(extension));
    let (mut pending, mut seen) = (vec![ty], rustc_hash::FxHashSet::default());
    while let Some(ty) = pending.pop() {
        let kind = module.types.kind(ty);
        let holds = match *kind {
            TypeKind::Int(8 | 16 | 32 | 64) => true,
            TypeKind::Int(4) if allows_any(&[SPV_INTEL_int4]) => true,
            TypeKind::Int(bits) => bits != 1 && allows_any(&[SPV_INTEL_arbitrary_precision_integers]),
            TypeKind::Vector(_, 1..=4 | 8 | 16) => true,
            TypeKind::Vector(..) => allows_any(&[SPV_EXT_long_vector, SPV_INTEL_vector_compute]),
            TypeKind::Target(_) => continue,
            _ => true,
        };
        if !holds {
            return false;
        }
        pending.extend(kind.parts().filter(|&part| seen.insert(part)));
    }
    true
}

fn changes(module: &Module, kernel: &Function, settings: &Settings) -> Vec<(usize, Passing)> {
    let change = |index: usize| {
        let ty = kernel.parameters[index].ty;
        match *module.types.kind(ty) {
            TypeKind::Pointer(_) => module.attributes[kernel.attributes]
                .parameter(index)
                .ty(Attr::ByVal)
                .filter(|&content| matches!(module.types.kind(content), TypeKind::Array(..)))
                .map(Passing::ArrayInStruct),
            TypeKind::Int(8 | 16 | 32 | 64) | TypeKind::Float(_) => None,
            _ if !module.types.is_sized(ty) => None,
            TypeKind::Array(..) => Some(Passing::InStruct),
            _ if is_plain(module, ty, settings) => None,
            TypeKind::Int(_) if module.types[ty].size <= 8 => Some(Passing::Widened),
            _ => Some(Passing::InStruct),
        }
    };
    (0..kernel.parameters.len()).filter_map(|index| Some((index, change(index)?))).collect()
}

pub fn run(unit: &mut Unit, settings: &Settings) -> Result<()> {
    let (module, survey) = (unit.module(), unit.survey());
    let is_changed =
        |kernel: &Function| kernel.is_kernel() && kernel.is_defined && !changes(module, kernel, settings).is_empty();
    let kernels: Vec<_> = module.functions.handles().filter(|&id| is_changed(&module.functions[id])).collect();
    if kernels.is_empty() {
        return Ok(());
    }
    let called: Vec<_> = kernels.iter().copied().filter(|&kernel| !survey.calls.callers[kernel].is_empty()).collect();
    unit.edit(|b| {
        outline(b, &called)?;
        kernels.into_iter().try_for_each(|kernel| rewrite_kernel(b, kernel, settings))
    })
}

fn rewrite_kernel(b: &Builder, kernel: FunctionId, settings: &Settings) -> Result<()> {
    let changes = changes(&b.module(), &b.module().functions[kernel], settings);
    let old: Vec<_> = b.module().functions[kernel].parameters.iter().map(|parameter| parameter.ty).collect();
    let (mut new, mut attributes) = (old.clone(), b.module().functions[kernel].attributes);
    for &(index, passing) in &changes {
        let content = match passing {
            Passing::Widened => {
                let size = b.module().types[old[index]].size;
                new[index] = b.int_type(8 * size as u32)?;
                continue;
            }
            Passing::InStruct => old[index],
            Passing::ArrayInStruct(array) => array,
        };
        if b.module().types[content].size > MAX_PASSED_BYTES {
            let error =
                Error::limit(format!("argument {index} of the kernel has 4 GiB or more, which is over the limit"));
            let error = error.in_function(display(&b.module().functions[kernel].name));
            return Err(error.with_help("pass a pointer to global memory"));
        }
        let by_value = Attribute::Type(Attr::ByVal, b.struct_type(None, &[content], false)?);
        let alignment = Attribute::Number(Attr::Align, b.module().types[content].alignment);
        attributes = b.changed_attributes(attributes, |all| {
            let kept = if matches!(passing, Passing::InStruct) { &[] } else { all.parameter(index).all() };
            *all.parameter_mut(index) = [alignment].iter().chain(kept).cloned().chain([by_value]).collect();
        });
        if matches!(passing, Passing::InStruct) {
            new[index] = b.pointer_type(0);
        }
        b.module_mut().functions[kernel].parameters[index].pointee = None;
    }
    b.set_parameters(kernel, &new)?;
    b.module_mut().functions[kernel].attributes = attributes;
    substitute_parameters(b, kernel, |values| {
        for (index, passing) in changes {
            values[index] = match passing {
                Passing::Widened => b.cast(Cast::Trunc, values[index], old[index])?,
                Passing::InStruct => b.load(old[index], values[index], MemoryAccess::default())?,
                Passing::ArrayInStruct(_) => continue,
            };
        }
        Ok(())
    })
}

//! A function that takes an argument by value makes its own copy of it. A kernel gets its copy from its entry point.
//!
//! ```text
//! define void @f(ptr byval(%S) %s) {   =>   define void @f(ptr %given) {
//!                                             %s = alloca %S
//!                                             call void @llvm.memcpy(ptr %s, ptr %given, ...)
//! ```

use spivot_common::Result;
use spivot_llvm::ir::{Attr, Attribute, Cast, Function, Module, Opcode, TypeId};

use super::settings::Settings;
use crate::edit::{Emitter, substitute_parameters};
use crate::manager::Unit;

/// Gives each parameter that is passed by value, with its content and its alignment.
pub fn parameters(module: &Module, function: &Function) -> Vec<(usize, TypeId, u64)> {
    let mut found = Vec::new();
    for (index, attributes) in module.attributes[function.attributes].parameters.iter().enumerate() {
        if let Some(content) = attributes.ty(Attr::ByVal) {
            found.push((index, content, attributes.number(Attr::Align).unwrap_or(module.types[content].alignment)));
        }
    }
    found
}

pub fn run(unit: &mut Unit, _: &Settings) -> Result<()> {
    let module = unit.module();
    let functions = module.functions.iter().filter(|(_, function)| function.is_defined && !function.is_kernel());
    let mut copied: Vec<_> = functions.map(|(id, function)| (id, parameters(module, function))).collect();
    copied.retain(|(_, parameters)| !parameters.is_empty());
    if copied.is_empty() {
        return Ok(());
    }
    unit.edit(|b| {
        for (function, parameters) in copied {
            substitute_parameters(b, function, |values| {
                let e = Emitter::new(b, (), Vec::new(), TypeId::VOID);
                for &(index, content, alignment) in &parameters {
                    let alloca = Opcode::Alloca { content, alignment_log2: alignment.trailing_zeros() as u8 };
                    let copy = b.add(alloca, b.pointer_type(0), &[e.i32(1)])?;
                    let size = e.constant(TypeId::I64, b.size_of(content).unwrap_or(0));
                    let call = e.intrinsic("memcpy", TypeId::VOID, &[copy, values[index], size, b.const_bool(false)]);
                    for side in 0..2 {
                        b.add_parameter_attribute(call, side, Attribute::Number(Attr::Align, alignment));
                    }
                    values[index] = e.cast(Cast::AddrSpaceCast, copy, e.ty(values[index]));
                }
                e.finish()
            })?;
            let old = b.module().functions[function].attributes;
            let new = b.changed_attributes(old, |all| all.parameters.clear());
            b.module_mut().functions[function].attributes = new;
        }
        Ok(())
    })
}

//! Defines the functions of the C library that compilers call of their own accord, since no driver has to have them.
//!
//! ```text
//! declare float @sinf(float)   =>   define internal float @libc.sinf(float %0) { ... @__spirv_ocl_sin(float %0) ... }
//! ```

mod complex;
mod math;
mod strings;

use spivot_common::Result;
use spivot_common::registry::is_opencl_name;
use spivot_llvm::ir::{Attr, Function, Module, TypeId, TypeKind, Value};

use super::settings::Settings;
use crate::edit::{Emitter, define};
use crate::manager::Unit;

/// The letters spell the result and then the parameters: `v` is void, `i` any integer, `p` any pointer, `f` the
/// float that the name says, and `?` any type but void.
type Row = (&'static str, &'static str, fn(&Emitter, &str) -> Value);

pub fn run(unit: &mut Unit, _: &Settings) -> Result<()> {
    let module = unit.module();
    let mut wanted: Vec<_> = module.functions.iter().filter_map(|(id, it)| Some((id, find(module, it)?))).collect();
    if wanted.is_empty() {
        return Ok(());
    }
    let survey = unit.survey();
    let referenced = survey.referenced_functions(module);
    // A call of `sin` on a double is one of OpenCL's builtin already.
    wanted.retain(|&(id, (name, row))| {
        let is_builtin = *module.functions[id].name == *name.as_bytes() && is_opencl_name(name) && row.1 != "vfpp";
        referenced[id] || !is_builtin && !survey.calls.callers[id].is_empty()
    });
    if wanted.is_empty() {
        return Ok(());
    }
    unit.edit(|b| {
        for (id, (name, row)) in wanted {
            define(b, id, |e| (row.2)(e, name))?;
            // A driver's optimiser knows the old name, and could turn the body into a call of itself.
            let old = b.module().functions[id].clone();
            let address = b.module_mut().function_address(id);
            b.rename(address.into(), &[b"libc.", &old.name[..]].concat());
            let attributes = b.changed_attributes(old.attributes, |all| all.own = all.own.without(&[Attr::Memory]));
            b.module_mut().functions[id].attributes = attributes;
        }
        Ok(())
    })
}

/// Gives the row of a declaration that has the library's name and types, with the name that the row lists.
fn find(module: &Module, function: &Function) -> Option<(&'static str, Row)> {
    if function.is_defined || function.name.starts_with(b"_Z") || function.is_intrinsic() {
        return None;
    }
    let (result, parameters, false) = module.types.signature(function.signature)? else { return None };
    let name = str::from_utf8(&function.name).ok()?;
    for &row in strings::ROWS.iter().chain(math::ROWS).chain(complex::ROWS) {
        let has_floats = row.1.contains('f');
        for known in row.0.split_whitespace() {
            let float = match name.strip_prefix(known) {
                Some("") => 64,
                Some("f") if has_floats => 32,
                _ => continue,
            };
            let fits = |(letter, &ty): (u8, &TypeId)| match (letter, module.types.kind(ty)) {
                (b'v', TypeKind::Void) | (b'i', TypeKind::Int(8..=64)) | (b'p', TypeKind::Pointer(_)) => true,
                (b'f', TypeKind::Float(it)) => it.bits() == float,
                (b'?', kind) => *kind != TypeKind::Void,
                _ => false,
            };
            if row.1.len() == 1 + parameters.len() && row.1.bytes().zip([result].iter().chain(parameters)).all(fits) {
                return Some((known, row));
            }
        }
    }
    None
}

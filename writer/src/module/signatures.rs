//! What the pointer parameters of imports and exports point to.
//!
//! A linker joins two functions only if their types are equal, and inference sees one module alone. So both sides take
//! their pointees from the mangled name, which they share.

use spivot_common::consumer::Extension;
use spivot_common::mangle::{self, Primitive, Symbol};
use spivot_llvm::ir::{self, Attr};

use super::ModuleLowerer;
use crate::code::{Id, Ty};

impl ModuleLowerer<'_, '_> {
    pub(super) fn fix_linked_pointees(&mut self, function: &ir::Function, parameters: &[Id]) {
        let is_linked = !function.linkage.is_local();
        if !is_linked
            || function.is_kernel()
            || !function.name.starts_with(b"_Z")
            || self.allows(Extension::SPV_KHR_untyped_pointers)
        {
            return;
        }
        let Some(symbol) = str::from_utf8(&function.name).ok().and_then(Symbol::parse) else { return };
        let mut declared = symbol.resolved_parameters();
        declared.retain(|ty| *ty != mangle::Type::Primitive(Primitive::Void));
        // The address of the result and `this` come first, and have no place in the name.
        let Some(hidden) = parameters.len().checked_sub(declared.len()).filter(|&hidden| hidden <= 2) else { return };
        let attributes = &self.module.attributes[function.attributes];
        for (index, (&lowered, parameter)) in parameters.iter().zip(&function.parameters).enumerate() {
            let has_type = [Attr::ByVal, Attr::StructRet].iter().any(|&kind| attributes.parameter(index).has(kind));
            if self.module.types.space(parameter.ty).is_some() && !has_type {
                let pointee = index.checked_sub(hidden).and_then(|index| declared[index].pointee());
                // A module need not have a struct's type to pass its address, so such a pointer is one to bytes.
                let pointee = pointee.and_then(|pointee| self.number_type(pointee)).unwrap_or(Ty::U8);
                self.builder.code.fixed_pointees.push((lowered, pointee));
            }
        }
    }

    fn number_type(&mut self, ty: &mangle::Type) -> Option<Ty> {
        match *ty.unqualified() {
            mangle::Type::Primitive(primitive) => match (primitive.integer_width(), primitive.float_width()) {
                (Some(bits @ (8 | 16 | 32 | 64)), _) => Some(self.builder.code.types.int(bits)),
                (_, Some(bits @ (16 | 32 | 64))) => Some(self.builder.code.types.float(bits)),
                _ => None,
            },
            mangle::Type::Vector(lanes @ (2..=4 | 8 | 16), ref lane)
                if matches!(**lane, mangle::Type::Primitive(_)) =>
            {
                self.number_type(lane).map(|lane| self.builder.code.types.vector(lane, lanes))
            }
            _ => None,
        }
    }
}

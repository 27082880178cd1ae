//! Conversions that round, saturate, or involve a type that LLVM lacks.

use spivot_common::Result;
use spivot_common::mangle::Symbol;
use spivot_common::registry::convert::Number;
use spivot_common::registry::minifloat::{Conversion, Format};
use spivot_common::registry::{Match, Postfixes, convert};
use spivot_common::spirv::{Decoration, Op};
use spivot_llvm::ir::Value;

use super::Site;
use crate::module::{Callee, TypeInfo, TypeKind};

impl<'a> Site<'_, '_, 'a> {
    pub(super) fn conversion(&mut self, op: Op) -> Result<Value> {
        if let Some(value) = self.minifloat_conversion(op)? {
            return Ok(value);
        }
        let (reader, operand) = (&*self.reader, [self.values[0]]);
        let has = |decoration| reader.module.decoration(self.inst.id, decoration);
        let numbers = convert::numbers(op).unwrap_or((Number::Float, Number::Float));
        let postfixes = Postfixes {
            unsigned_result: numbers.1 == Number::Unsigned,
            saturated: has(Decoration::SaturatedConversion).is_some(),
            rounding: has(Decoration::FPRoundingMode).map(|decorated| decorated.operand(0)).transpose()?,
            ..Postfixes::default()
        };
        let (given, result) = (self.infos[0].shape, self.result);
        let found = self.in_opencl().then(|| Match::for_conversion(op, postfixes, self.signature())).flatten();
        match found.and_then(|found| self.unless_defined(found)) {
            Some(found) => self.call(&mut None, &operand, |site| site.opencl_callee(&found, &[given], result)),
            None => self.call(&mut None, &operand, |site| {
                site.friendly_callee(postfixes, vec![site.mangled_operand(0, numbers.0 == Number::Unsigned)?])
            }),
        }
    }

    /// `None` if the instruction and its formats have no such name.
    pub(super) fn minifloat_conversion(&mut self, op: Op) -> Result<Option<Value>> {
        let reader = &*self.reader;
        let (from, to) =
            (self.format(reader.module.type_of(self.ids[0])?)?, self.format(reader.module.ty(self.inst.ty)?)?);
        let saturates =
            reader.module.decoration(self.inst.id, Decoration::SaturatedToLargestFloat8NormalConversionEXT).is_some();
        let Some(conversion) = from.zip(to).and_then(|(from, to)| Conversion::of_instruction(op, from, to, saturates))
        else {
            return Ok(None);
        };
        let parameters = (0..self.ids.len()).map(|index| self.mangled_operand(index, false));
        let symbol = Symbol::function(&conversion.name(), parameters.collect::<Result<_>>()?);
        let callee = Callee::new(symbol.to_string(), self.result_type()?, self.effects());
        self.call(&mut None, &self.values.clone(), |_| Ok(callee)).map(Some)
    }

    /// The format of a number, or of the numbers in a vector or matrix.
    fn format(&self, ty: TypeInfo<'a>) -> Result<Option<Format>> {
        let component = match ty.kind {
            TypeKind::Vector { element, .. } | TypeKind::CooperativeMatrix { element } => {
                self.reader.module.ty(element)?
            }
            _ => ty,
        };
        Ok(match component.kind {
            TypeKind::Float { bits, encoding } => Format::of_float(bits, encoding),
            TypeKind::Int { bits } => Format::of_integer(bits),
            _ => None,
        })
    }
}

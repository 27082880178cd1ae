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
        let (reader, operand) = (&*self.reader, [self.values[0]]);
        let has = |decoration| reader.decoration(self.inst.id, decoration);
        let (from, to) = (self.format(reader.type_of(self.ids[0])?)?, self.format(reader.ty(self.inst.ty)?)?);
        if let Some((from, to)) =
            from.zip(to).filter(|(from, to)| from.is_held_in_integers() || to.is_held_in_integers())
        {
            let clamps = has(Decoration::SaturatedToLargestFloat8NormalConversionEXT).is_some();
            let symbol =
                Symbol::function(&Conversion { from, to, clamps }.name(), vec![self.mangled_operand(0, false)?]);
            return self.call(&mut None, &operand, |site| {
                Ok(Callee::new(symbol.to_string(), site.result_type()?, site.effects()))
            });
        }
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

    /// The format of a float, or of the floats in a vector or matrix.
    fn format(&self, ty: TypeInfo<'a>) -> Result<Option<Format>> {
        let component = match ty.kind {
            TypeKind::Vector { element, .. } | TypeKind::CooperativeMatrix { element } => self.reader.ty(element)?,
            _ => ty,
        };
        Ok(if let TypeKind::Float { bits, encoding } = component.kind { Format::of(bits, encoding) } else { None })
    }
}

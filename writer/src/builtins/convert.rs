//! Conversions between numbers.

use spivot_common::Result;
use spivot_common::registry::convert::{self, Number};
use spivot_common::registry::{Match, Postfixes};
use spivot_common::spirv::{Decoration, FPRoundingMode, Op};

use super::Site;
use super::values::shape_of;
use crate::code::{Id, Operand, Ty, Type, Types};

/// The scalar of a vector or a matrix.
pub fn component(types: &Types, ty: Ty) -> Ty {
    match &types[ty] {
        Type::Other(Op::TypeCooperativeMatrixKHR, operands) if let Operand::Type(component) = operands[0] => component,
        _ => types.scalar(ty),
    }
}

/// A scalar, vector or matrix like `ty`, of another component.
pub fn with_component(types: &mut Types, ty: Ty, component: Ty) -> Ty {
    match types[ty].clone() {
        Type::Other(Op::TypeCooperativeMatrixKHR, mut operands) => {
            operands[0] = Operand::Type(component);
            types.other(Op::TypeCooperativeMatrixKHR, &operands)
        }
        _ => types.shaped_like(component, ty),
    }
}

impl Site<'_, '_, '_> {
    pub(super) fn opencl_conversion(&mut self, found: &Match) -> Result<Id> {
        let (value, parts, builder) = (self.arguments[0], found.parts, &self.lowerer.builder);
        let from = Number::of(shape_of(&builder.code.types, builder.ty(value)).kind, found.unsigned);
        let to = Number::of(
            shape_of(&builder.code.types, self.result).kind,
            parts.element.is_some_and(|element| element.is_unsigned()),
        );
        let postfixes = Postfixes { saturated: parts.saturated, rounding: parts.rounding, ..Postfixes::default() };
        self.friendly_conversion(convert::instruction(from, to, parts.saturated), postfixes)
    }

    pub(super) fn friendly_conversion(&mut self, op: Op, postfixes: Postfixes) -> Result<Id> {
        let (ty, builder) = (self.result, &mut self.lowerer.builder);
        let (&[value], Some((from, to))) = (&self.arguments[..], convert::numbers(op)) else {
            return Err(self.impossible());
        };
        let (source, target) = (component(&builder.code.types, builder.ty(value)), component(&builder.code.types, ty));
        let is = |ty: Ty, number| {
            if number == Number::Float { builder.code.types.is_float(ty) } else { builder.code.types.is_int(ty) }
        };
        if !is(source, from)
            || !is(target, to)
            || with_component(&mut builder.code.types, ty, source) != builder.ty(value)
        {
            let word = |number| if number == Number::Float { "floatN" } else { "integerN" };
            return Err(self.expected(&format!("{} {}({})", word(to), self.identifier, word(from))));
        }
        if source == target && !convert::saturates(op) {
            return Ok(value);
        }
        let truncates = !postfixes.saturated
            && builder.code.types.scalar_bits(ty) < builder.code.types.scalar_bits(builder.ty(value));
        let converted = builder.op(if op == Op::SConvert && truncates { Op::UConvert } else { op }, ty, &[value]);
        if postfixes.saturated
            && !convert::saturates(op)
            && (to != Number::Float || builder.code.types.scalar_bits(ty) == 0)
        {
            builder.code.decorate(converted, Decoration::SaturatedConversion, &[]);
        }
        if let Some(mode) = postfixes.rounding.filter(|_| from == Number::Float || to == Number::Float) {
            builder.code.decorate(converted, Decoration::FPRoundingMode, &[Operand::Enum(FPRoundingMode::KIND, mode)]);
        }
        Ok(converted)
    }
}

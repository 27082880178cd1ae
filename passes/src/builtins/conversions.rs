//! Conversions that round or saturate, for the types that libclc lacks.

use spivot_common::registry::Postfixes;
use spivot_common::registry::convert::{self, Number};
use spivot_common::spirv::{FPRoundingMode, Op};
use spivot_llvm::ir::{Cast, Float, FloatPredicate, IntOp, IntPredicate, TypeId, Value};

use super::Library;
use crate::edit::Emitter;

pub fn instruction(e: &Emitter<impl Library>, op: Op, postfixes: Postfixes) -> Option<Value> {
    let ((from, to), x) = (convert::numbers(op)?, e.argument(0));
    let (rounding, saturates) = (postfixes.rounding.map(FPRoundingMode), postfixes.saturated || convert::saturates(op));
    let (from_signed, to_signed) = (from == Number::Signed, to == Number::Signed);
    Some(match (from, to) {
        (Number::Float, Number::Float) => between_floats(e, x, e.result, rounding),
        (Number::Float, _) => {
            let whole = match rounding {
                Some(FPRoundingMode::RTE) => e.apply("rint", &[x]),
                Some(FPRoundingMode::RTP) => e.apply("ceil", &[x]),
                Some(FPRoundingMode::RTN) => e.apply("floor", &[x]),
                _ => x,
            };
            saturated(e, whole, e.result, to_signed)
        }
        (_, Number::Float) => from_integer(e, x, from_signed, rounding)?,
        _ if saturates => {
            let wide = if e.bits(e.result) > e.bits(e.ty(x)) { e.result } else { e.ty(x) };
            let (x, largest) = (e.resize_as(from_signed, x, wide), e.resize(largest(e, e.result, to_signed), wide));
            let clamped = match (from_signed, to_signed) {
                (true, true) => e.apply("smax", &[e.apply("smin", &[x, largest]), e.not(largest)]),
                (true, false) => e.apply("umin", &[e.apply("smax", &[x, e.constant(wide, 0)]), largest]),
                (false, _) => e.apply("umin", &[x, largest]),
            };
            e.resize(clamped, e.result)
        }
        _ => e.resize_as(from_signed, x, e.result),
    })
}

fn largest(e: &Emitter<impl Library>, ty: TypeId, is_signed: bool) -> Value {
    e.op_with(IntOp::LShr, e.ones(ty), is_signed.into())
}

/// A float of 16 bits as one of 32, which changes no value.
fn widened(e: &Emitter<impl Library>, x: Value) -> Value {
    let single = e.shaped_like(e.ty(x), e.b.float_type(Float::Single));
    if e.bits(e.ty(x)) == 16 { e.cast(Cast::FPExt, x, single) } else { x }
}

fn saturated(e: &Emitter<impl Library>, x: Value, to: TypeId, is_signed: bool) -> Value {
    e.intrinsic(if is_signed { "fptosi.sat" } else { "fptoui.sat" }, to, &[widened(e, x)])
}

pub fn between_floats(e: &Emitter<impl Library>, x: Value, to: TypeId, rounding: Option<FPRoundingMode>) -> Value {
    if e.ty(x) == to || e.bits(e.ty(x)) < e.bits(to) {
        return e.cast(Cast::FPExt, x, to);
    }
    let x = widened(e, x);
    let nearest = e.cast(Cast::FPTrunc, x, to);
    directed(e, nearest, rounding, || {
        let back = e.cast(Cast::FPExt, nearest, e.ty(x));
        [FloatPredicate::Olt, FloatPredicate::Ogt].map(|side| e.op(side, back, x))
    })
}

fn from_integer(
    e: &Emitter<impl Library>,
    x: Value,
    is_signed: bool,
    rounding: Option<FPRoundingMode>,
) -> Option<Value> {
    let (ty, nearest) = (e.ty(x), e.cast(if is_signed { Cast::SIToFP } else { Cast::UIToFP }, x, e.result));
    let holds_largest = e.bits(ty) - u32::from(is_signed) <= e.float(e.result)?.fraction_bits() + 1;
    Some(directed(e, nearest, rounding.filter(|_| !holds_largest), || {
        // The way back saturates, which hides that a float is beyond the integers.
        let back = saturated(e, nearest, ty, is_signed);
        let minus_infinity = e.built(e.b.fneg(e.power_of_two(e.result, None)));
        let beyond = [
            e.op(FloatPredicate::Oeq, nearest, minus_infinity),
            e.op(IntPredicate::Eq, back, largest(e, ty, is_signed)),
        ];
        let sides =
            if is_signed { [IntPredicate::Slt, IntPredicate::Sgt] } else { [IntPredicate::Ult, IntPredicate::Ugt] };
        [0, 1].map(|side| e.op(IntOp::Or, beyond[side], e.op(sides[side], back, x)))
    }))
}

/// Moves the nearest float to its neighbour if it is on the wrong side. `sides` tells whether it is below the exact
/// value, and whether it is above.
fn directed(
    e: &Emitter<impl Library>,
    nearest: Value,
    rounding: Option<FPRoundingMode>,
    sides: impl FnOnce() -> [Value; 2],
) -> Value {
    let Some(rounding) = rounding.filter(|&rounding| rounding != FPRoundingMode::RTE) else { return nearest };
    let ([is_below, is_above], bits) = (sides(), e.bitcast(nearest, e.integers_like(e.ty(nearest))));
    let is_negative = e.op_with(IntPredicate::Slt, bits, 0);
    let (inner, outer) = (e.op_with(IntOp::Sub, bits, 1), e.op_with(IntOp::Add, bits, 1));
    let (is_wrong, neighbour) = match rounding {
        FPRoundingMode::RTP => (is_below, e.select(is_negative, inner, outer)),
        FPRoundingMode::RTN => (is_above, e.select(is_negative, outer, inner)),
        _ => (e.select(is_negative, is_below, is_above), inner),
    };
    e.bitcast(e.select(is_wrong, neighbour, bits), e.ty(nearest))
}

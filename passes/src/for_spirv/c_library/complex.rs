//! The products and quotients of complex numbers, for which clang calls its runtime. They follow Annex G of C's
//! standard: where the plain formula gives NaN for both parts, an infinity among the operands still counts.

use spivot_llvm::ir::{FloatOp, FloatPredicate, IntOp, TypeId, Value};

use super::Row;
use crate::edit::Emitter;

pub const ROWS: &[Row] = &[("__mulsc3 __muldc3", "?????", multiply), ("__divsc3 __divdc3", "?????", divide)];

type Complex = [Value; 2];

fn operands(e: &Emitter) -> [Complex; 2] {
    [[e.argument(0), e.argument(1)], [e.argument(2), e.argument(3)]]
}

fn product(e: &Emitter, [a, b]: Complex, [c, d]: Complex) -> Complex {
    let times = |left, right| e.op(FloatOp::Mul, left, right);
    [e.op(FloatOp::Sub, times(a, c), times(b, d)), e.op(FloatOp::Add, times(a, d), times(b, c))]
}

fn is_infinite(e: &Emitter, part: Value) -> Value {
    e.op(FloatPredicate::Oeq, e.apply("fabs", &[part]), e.power_of_two(e.ty(part), None))
}

fn has_infinity(e: &Emitter, [real, imaginary]: Complex) -> Value {
    e.op(IntOp::Or, is_infinite(e, real), is_infinite(e, imaginary))
}

/// Gives a finite number with the direction of an infinite one. In any other, a NaN becomes zero.
fn direction(e: &Emitter, z: Complex) -> Complex {
    let (zero, one, is_boxed) = (e.constant(e.ty(z[0]), 0), e.power_of_two(e.ty(z[0]), Some(0)), has_infinity(e, z));
    z.map(|part| {
        let unit = e.apply("copysign", &[e.select(is_infinite(e, part), one, zero), part]);
        e.select(e.op(IntOp::Or, is_boxed, e.op(FloatPredicate::Uno, part, part)), unit, part)
    })
}

/// Gives `factor` times `other` if `plain` is NaN in both parts and the condition holds, and else `plain`.
fn recover(e: &Emitter, plain: Complex, condition: Value, factor: Value, other: Complex) -> Complex {
    let [real, imaginary] = plain.map(|part| e.op(FloatPredicate::Uno, part, part));
    let holds = e.op(IntOp::And, e.op(IntOp::And, real, imaginary), condition);
    [0, 1].map(|index| e.select(holds, e.op(FloatOp::Mul, factor, other[index]), plain[index]))
}

fn multiply(e: &Emitter, _: &str) -> Value {
    let [z, w] = operands(e);
    let mut is_huge = e.op(IntOp::Or, has_infinity(e, z), has_infinity(e, w));
    for part in z {
        is_huge = e.op(IntOp::Or, is_huge, has_infinity(e, w.map(|other| e.op(FloatOp::Mul, part, other))));
    }
    let infinity = e.power_of_two(e.ty(z[0]), None);
    pack(e, recover(e, product(e, z, w), is_huge, infinity, product(e, direction(e, z), direction(e, w))))
}

fn divide(e: &Emitter, _: &str) -> Value {
    let ([z, w], ty) = (operands(e), e.ty(e.argument(0)));
    let (zero, infinity) = (e.constant(ty, 0), e.power_of_two(ty, None));
    let conjugate = |[real, imaginary]: Complex| [real, e.built(e.b.fneg(imaginary))];
    let is_finite = |z: Complex| {
        let [real, imaginary] = z.map(|part| e.op(FloatPredicate::Olt, e.apply("fabs", &[part]), infinity));
        e.op(IntOp::And, real, imaginary)
    };
    // The divisor is scaled by a power of two, so that its square neither overflows nor vanishes.
    let largest = e.apply("maxnum", &w.map(|part| e.apply("fabs", &[part])));
    let is_scaled =
        e.op(IntOp::And, e.op(FloatPredicate::Ogt, largest, zero), e.op(FloatPredicate::Olt, largest, infinity));
    let exponent = e.select(is_scaled, e.builtin("__spirv_ocl_ilogb", TypeId::I32, &[largest]), e.i32(0));
    let shrunk = |part| e.apply("ldexp", &[part, e.op(IntOp::Sub, e.i32(0), exponent)]);
    let divisor = w.map(shrunk);
    let norm = product(e, divisor, conjugate(divisor))[0];
    let mut result = product(e, z, conjugate(divisor)).map(|part| shrunk(e.op(FloatOp::Div, part, norm)));

    result = recover(e, result, e.op(FloatPredicate::Oeq, norm, zero), e.apply("copysign", &[infinity, w[0]]), z);
    let rough = product(e, direction(e, z), conjugate(direction(e, w)));
    result = recover(e, result, e.op(IntOp::And, has_infinity(e, z), is_finite(w)), infinity, rough);
    pack(e, recover(e, result, e.op(IntOp::And, has_infinity(e, w), is_finite(z)), zero, rough))
}

/// A processor returns the two parts as a vector or as a struct.
fn pack(e: &Emitter, parts: Complex) -> Value {
    if e.lanes(e.result) == Some(2) {
        return e.gather(e.result, |index| parts[index as usize]);
    }
    let real = e.built(e.b.insert_value(e.built(e.b.poison(e.result)), parts[0], &[0]));
    e.built(e.b.insert_value(real, parts[1], &[1]))
}

//! The instructions of OpenCL.std on floats. Vulkan's own are used where they are exact, or where the source allows an
//! approximation. libclc has the rest.

use std::f64::consts;

use spivot_common::registry::Kind;
use spivot_common::spirv::ClOp;
use spivot_common::spirv::grammar::OPENCL_STD;
use spivot_llvm::ir::{Cast, Flags, Float, FloatOp, FloatPredicate, TypeId, Value};

use crate::builtins::{math, memory};
use crate::edit::Emitter;
use crate::for_vulkan::primitive::{call_glsl, glsl};

const INTRINSICS: [(ClOp, &str); 16] = [
    (ClOp::fabs, "fabs"),
    (ClOp::floor, "floor"),
    (ClOp::ceil, "ceil"),
    (ClOp::trunc, "trunc"),
    (ClOp::rint, "rint"),
    (ClOp::round, "round"),
    (ClOp::copysign, "copysign"),
    (ClOp::sqrt, "sqrt"),
    (ClOp::half_sqrt, "sqrt"),
    (ClOp::native_sqrt, "sqrt"),
    (ClOp::fma, "fma"),
    (ClOp::mad, "fmuladd"),
    (ClOp::fmin, "minnum"),
    (ClOp::fmax, "maxnum"),
    (ClOp::fmin_common, "minnum"),
    (ClOp::fmax_common, "maxnum"),
];

const APPROXIMATIONS: [(&str, u32); 8] = [
    ("sin", glsl::SIN),
    ("cos", glsl::COS),
    ("tan", glsl::TAN),
    ("exp", glsl::EXP),
    ("exp2", glsl::EXP2),
    ("log", glsl::LOG),
    ("log2", glsl::LOG2),
    ("rsqrt", glsl::INVERSE_SQRT),
];

const ON_WHOLE_VECTORS: [ClOp; 3] = [ClOp::length, ClOp::distance, ClOp::normalize];
/// Their last operand points to a second result that is an `int`.
const GIVE_INTEGERS: [ClOp; 3] = [ClOp::frexp, ClOp::lgamma_r, ClOp::remquo];

pub fn instruction(e: &Emitter, op: ClOp, is_approximate: bool) -> Option<Value> {
    let name = OPENCL_STD.get(op.0)?.name();
    if let Some((_, intrinsic)) = INTRINSICS.iter().find(|row| row.0 == op) {
        return Some(e.apply(intrinsic, &e.arguments));
    }
    if name.starts_with("vload") || name.starts_with("vstore") {
        return Some(memory::vector_access(e, name));
    }
    let rough = name.strip_prefix("native_").or(Some(name).filter(|_| is_approximate));
    let rough = rough.filter(|_| e.float(e.result) == Some(Float::Single)).and_then(|name| approximate(e, name));
    rough.or_else(|| simple(e, op)).or_else(|| match op {
        _ if op == ClOp::prefetch || ON_WHOLE_VECTORS.contains(&op) => math::instruction(e, op),
        ClOp::ldexp => scale(e),
        _ => lane_by_lane(e, op),
    })
}

/// Gives a number of the result's type.
fn number(e: &Emitter, value: f64) -> Value {
    if e.bits(e.result) == 64 {
        return e.constant(e.result, value.to_bits());
    }
    let single = e.shaped_like(e.result, e.b.float_type(Float::Single));
    e.cast(Cast::FPTrunc, e.constant(single, (value as f32).to_bits().into()), e.result)
}

fn rough_quotient(e: &Emitter, left: Value, right: Value) -> Value {
    let quotient = e.op(FloatOp::Div, left, right);
    e.b.add_flags(quotient, Flags::ALLOW_RECIPROCAL);
    quotient
}

fn approximate(e: &Emitter, name: &str) -> Option<Value> {
    let x = e.argument(0);
    let (exp2, log2) = (|x| call_glsl(e, glsl::EXP2, &[x]), |x| call_glsl(e, glsl::LOG2, &[x]));
    Some(match name {
        "exp10" => exp2(e.op(FloatOp::Mul, x, number(e, consts::LOG2_10))),
        "log10" => e.op(FloatOp::Mul, log2(x), number(e, consts::LOG10_2)),
        "powr" => exp2(e.op(FloatOp::Mul, log2(x), e.argument(1))),
        "divide" => rough_quotient(e, x, e.argument(1)),
        "recip" => rough_quotient(e, number(e, 1.0), x),
        _ => call_glsl(e, APPROXIMATIONS.iter().find(|row| row.0 == name)?.1, &[x]),
    })
}

/// The functions that OpenCL defines by a formula.
fn simple(e: &Emitter, op: ClOp) -> Option<Value> {
    let (x, y, z) = (*e.arguments.first()?, || e.argument(1), || e.argument(2));
    let (subtract, multiply) = (|x, y| e.op(FloatOp::Sub, x, y), |x, y| e.op(FloatOp::Mul, x, y));
    let clamp = |x, low, high| e.apply("minnum", &[e.apply("maxnum", &[x, low]), high]);
    let square = |x| e.reduce(FloatOp::Add, multiply(x, x));
    Some(match op {
        ClOp::fclamp => clamp(x, y(), z()),
        ClOp::mix => e.apply("fmuladd", &[subtract(y(), x), z(), x]),
        ClOp::degrees => multiply(x, number(e, 180.0 / consts::PI)),
        ClOp::radians => multiply(x, number(e, consts::PI / 180.0)),
        ClOp::step => e.select(e.op(FloatPredicate::Olt, y(), x), number(e, 0.0), number(e, 1.0)),
        ClOp::smoothstep => {
            let t = clamp(e.op(FloatOp::Div, subtract(z(), x), subtract(y(), x)), number(e, 0.0), number(e, 1.0));
            multiply(multiply(t, t), subtract(number(e, 3.0), multiply(number(e, 2.0), t)))
        }
        ClOp::sign => {
            let rest = e.select(e.op(FloatPredicate::Uno, x, x), number(e, 0.0), x);
            e.select(e.op_with(FloatPredicate::One, x, 0), e.apply("copysign", &[number(e, 1.0), x]), rest)
        }
        ClOp::rsqrt | ClOp::half_rsqrt if e.bits(e.result) == 32 => call_glsl(e, glsl::INVERSE_SQRT, &[x]),
        ClOp::cross => e.gather(e.result, |lane| {
            let product = |first, second| multiply(e.lane(x, (lane + first) % 3), e.lane(y(), (lane + second) % 3));
            if lane == 3 { e.constant(e.scalar(e.result), 0) } else { subtract(product(1, 2), product(2, 1)) }
        }),
        ClOp::fast_length => e.apply("sqrt", &[square(x)]),
        ClOp::fast_distance => e.apply("sqrt", &[square(subtract(x, y()))]),
        ClOp::fast_normalize => {
            let sum = square(x);
            let scale = call_glsl(e, glsl::INVERSE_SQRT, &[sum]);
            e.select(e.op_with(FloatPredicate::Oeq, sum, 0), x, e.each_lane(x, |lane| multiply(lane, scale)))
        }
        _ => return None,
    })
}

/// libclc's `ldexp` of a double overflows on the largest powers, and takes NaN to infinity.
fn scale(e: &Emitter) -> Option<Value> {
    const BEYOND_ANY: u64 = 4096;
    let (x, power) = (e.argument(0), e.argument(1));
    let [least, most] = [BEYOND_ANY.wrapping_neg(), BEYOND_ANY].map(|bound| e.constant(e.ty(power), bound));
    let inner = Emitter::new(e.b, (), vec![x, e.apply("smin", &[e.apply("smax", &[power, least]), most])], e.result);
    let scaled = lane_by_lane(&inner, ClOp::ldexp)?;
    Some(inner.finish().map_or_else(|error| e.fail(error), |()| e.select(e.op(FloatPredicate::Uno, x, x), x, scaled)))
}

/// Only libclc's scalar functions are linked. A second result comes through a private variable, since its pointers
/// have other address spaces than SPIR's.
fn lane_by_lane(e: &Emitter, op: ClOp) -> Option<Value> {
    let pointer = e.arguments.last().copied().filter(|&last| matches!(e.shape(e.ty(last)).kind, Kind::Pointer(_)));
    let second = if GIVE_INTEGERS.contains(&op) { TypeId::I32 } else { e.scalar(e.result) };
    let temporary = pointer.map(|_| e.temporary(second));
    let mut results = Vec::new();
    for lane in 0..e.lanes(e.result).unwrap_or(1) {
        let operand = |&it: &Value| temporary.filter(|_| Some(it) == pointer).unwrap_or_else(|| e.lane(it, lane));
        let inner = Emitter::new(e.b, (), e.arguments.iter().map(operand).collect(), e.scalar(e.result));
        let result = math::instruction(&inner, op)?;
        results.push(inner.finish().map_or_else(|error| e.fail(error), |()| result));
        if let Some((pointer, temporary)) = pointer.zip(temporary) {
            e.store(e.load(second, temporary), e.element(second, pointer, e.i32(lane)));
        }
    }
    Some(e.gather(e.result, |lane| results[lane as usize]))
}

//! The intrinsics on floats.

use spivot_common::consumer::vulkan::{FMA, Feature, Vulkan};
use spivot_common::spirv::Op;
use spivot_llvm::ir::{Cast, Float, FloatOp, FloatPredicate, IntOp, IntPredicate, TypeId, Value};

use crate::edit::Emitter;
use crate::for_vulkan::primitive::{Primitive, call_glsl, glsl};

const DIRECT: [(&str, u32); 13] = [
    ("fabs", glsl::ABS),
    ("floor", glsl::FLOOR),
    ("ceil", glsl::CEIL),
    ("trunc", glsl::TRUNC),
    ("rint", glsl::ROUND_EVEN),
    ("roundeven", glsl::ROUND_EVEN),
    ("sqrt", glsl::SQRT),
    ("fma", glsl::FMA),
    ("fmuladd", glsl::FMA),
    ("minnum", glsl::MIN_NUMBER),
    ("maxnum", glsl::MAX_NUMBER),
    ("minimumnum", glsl::MIN_NUMBER),
    ("maximumnum", glsl::MAX_NUMBER),
];

pub fn expand(e: &Emitter, name: &str, device: Vulkan) -> Option<Value> {
    let x = *e.arguments.first()?;
    let (ty, float) = (e.ty(x), e.float(e.ty(x))?);
    Some(match name {
        "fma" if device.has(Feature::for_width(FMA, float.bits())) => {
            Primitive::EachLane(Op::FmaKHR).call(e, ty, &e.arguments)
        }
        "sqrt" if float == Float::Half => {
            let wide = e.cast(Cast::FPExt, x, e.shaped_like(ty, e.b.float_type(Float::Single)));
            e.cast(Cast::FPTrunc, call_glsl(e, glsl::SQRT, &[wide]), ty)
        }
        "copysign" => with_sign(e, x, e.argument(1)),
        // Vulkan's own `Round` may take a half to the even neighbour.
        "round" => {
            let whole = call_glsl(e, glsl::TRUNC, &[x]);
            let rest = call_glsl(e, glsl::ABS, &[e.op(FloatOp::Sub, x, whole)]);
            let is_far = e.op(FloatPredicate::Oge, rest, e.power_of_two(ty, Some(-1)));
            e.op(FloatOp::Add, whole, with_sign(e, e.select(is_far, e.power_of_two(ty, Some(0)), e.constant(ty, 0)), x))
        }
        "fptosi.sat" | "fptoui.sat" if float != Float::Half => saturated(e, x, name == "fptosi.sat"),
        "is.fpclass" => is_of_class(e, x, float, e.known(1)?),
        _ => call_glsl(e, DIRECT.iter().find(|row| row.0 == name)?.1, &e.arguments),
    })
}

fn sign_bit(e: &Emitter, ty: TypeId) -> u64 {
    1 << (e.bits(ty) - 1)
}

fn with_sign(e: &Emitter, magnitude: Value, sign: Value) -> Value {
    let (ty, bit) = (e.ty(magnitude), sign_bit(e, e.ty(magnitude)));
    let part = |value, mask| e.op_with(IntOp::And, e.bitcast(value, e.integers_like(ty)), mask);
    e.bitcast(e.op(IntOp::Or, part(magnitude, bit - 1), part(sign, bit)), ty)
}

fn saturated(e: &Emitter, x: Value, is_signed: bool) -> Value {
    let (ty, zero) = (e.result, e.constant(e.result, 0));
    let limit = e.power_of_two(e.ty(x), Some(e.bits(ty) as i32 - i32::from(is_signed)));
    let largest = e.op_with(IntOp::LShr, e.ones(ty), is_signed.into());
    let (cast, floor) =
        if is_signed { (Cast::FPToSI, e.built(e.b.fneg(limit))) } else { (Cast::FPToUI, e.constant(e.ty(x), 0)) };
    let below = e.select(e.op(FloatPredicate::Ole, x, floor), e.not(largest), zero);
    let within = e.select(e.op(FloatPredicate::Ogt, x, floor), e.cast(cast, x, ty), below);
    e.select(e.op(FloatPredicate::Oge, x, limit), largest, within)
}

/// From its lowest bit, the mask has the two kinds of NaN, and then the classes from minus infinity to infinity.
fn is_of_class(e: &Emitter, x: Value, float: Float, mask: u32) -> Value {
    let (bits, sign, normal) =
        (e.bitcast(x, e.integers_like(e.ty(x))), sign_bit(e, e.ty(x)), 1 << float.fraction_bits());
    let infinity = sign - normal;
    let within =
        |value, start, end: u64| e.op_with(IntPredicate::Ult, e.op_with(IntOp::Sub, value, start), end - start);
    // The bits of zero, of the subnormal and the normal numbers, of infinity and of both kinds of NaN start at these.
    let starts = [0, 1, normal, infinity, infinity + 1, infinity + normal / 2, sign];
    let mut holds = e.constant(e.result, 0);
    for (class, [positive, negative]) in [[6, 5], [7, 4], [8, 3], [9, 2], [0, 0], [1, 1]].into_iter().enumerate() {
        let value = match (mask >> positive & 1, mask >> negative & 1) {
            (0, 0) => continue,
            (_, 0) => bits,
            (0, _) => e.op_with(IntOp::Xor, bits, sign),
            _ => e.op_with(IntOp::And, bits, sign - 1),
        };
        holds = e.op(IntOp::Or, holds, within(value, starts[class], starts[class + 1]));
    }
    holds
}

//! OpenCL.std. What libclc lacks for a narrow float is computed in `float`.

use spivot_common::registry::Kind;
use spivot_common::spirv::ClOp;
use spivot_common::spirv::grammar::OPENCL_STD;
use spivot_llvm::ir::{Cast, Float, FloatOp, FloatPredicate, IntOp, IntPredicate, TypeId, Value};

use super::{Library, library, memory};
use crate::edit::Emitter;

/// These only move bits, so integers serve for any float.
const MOVES: [ClOp; 4] = [ClOp::select, ClOp::bitselect, ClOp::shuffle, ClOp::shuffle2];
/// Their last operand points to a second result, of the first one's type.
const TWO_RESULTS: [ClOp; 3] = [ClOp::fract, ClOp::modf, ClOp::sincos];
/// Variants that only `float` has. The exact function serves for the other types.
const APPROXIMATE: [&str; 3] = ["native_", "half_", "fast_"];

pub fn instruction(e: &Emitter<impl Library>, op: ClOp) -> Option<Value> {
    let name = OPENCL_STD.get(op.0)?.name();
    match op {
        // libclc rounds the smallest numbers to zero in every mode.
        _ if name.contains("_half") => Some(memory::vector_access(e, name)),
        ClOp::prefetch => Some(e.nothing()),
        // libclc computes it with integers for AMD, whose machines have the instruction.
        ClOp::fma => Some(e.apply("fma", &[e.argument(0), e.argument(1), e.argument(2)])),
        _ => library::function(e, op, &e.arguments, e.result).or_else(|| substitute(e, op, name)),
    }
}

fn substitute(e: &Emitter<impl Library>, op: ClOp, name: &str) -> Option<Value> {
    match APPROXIMATE.iter().find_map(|prefix| name.strip_prefix(prefix)) {
        Some("divide") => return Some(e.op(FloatOp::Div, e.argument(0), e.argument(1))),
        Some("recip") => return Some(e.op(FloatOp::Div, e.power_of_two(e.result, Some(0)), e.argument(0))),
        Some(exact) => return instruction(e, ClOp(OPENCL_STD.named(exact)?.number)),
        None => {}
    }
    match op {
        ClOp::vloadn | ClOp::vstoren => Some(memory::vector_access(e, name)),
        ClOp::nan => Some(e.constant(e.result, u64::MAX >> (65 - e.bits(e.result).clamp(2, 64)))),
        ClOp::nextafter => Some(next_after(e)),
        _ if MOVES.contains(&op) => {
            let arguments: Vec<_> = e.arguments.iter().map(|&it| e.bitcast(it, e.integers_like(e.ty(it)))).collect();
            Some(e.bitcast(library::function(e, op, &arguments, e.integers_like(e.result))?, e.result))
        }
        _ => in_float(e, op),
    }
}

fn in_float(e: &Emitter<impl Library>, op: ClOp) -> Option<Value> {
    let wide = |ty| match e.shape(ty).kind {
        Kind::Float(16) | Kind::BFloat => e.shaped_like(ty, e.b.float_type(Float::Single)),
        _ => ty,
    };
    let mut arguments: Vec<_> = e.arguments.iter().map(|&it| e.cast(Cast::FPExt, it, wide(e.ty(it)))).collect();
    let second = TWO_RESULTS.contains(&op).then(|| e.temporary(wide(e.result)));
    if let Some((pointer, second)) = arguments.last_mut().zip(second) {
        *pointer = second;
    }
    let narrowed = |value| e.cast(Cast::FPTrunc, value, e.result);
    let value = narrowed(library::function(e, op, &arguments, wide(e.result))?);
    if let Some(second) = second {
        e.store(narrowed(e.load(wide(e.result), second)), e.argument(1));
    }
    if op != ClOp::fract {
        return Some(value);
    }
    // Rounding may have made it 1.
    let (is_one, bits) =
        (e.op(FloatPredicate::Oeq, value, e.power_of_two(e.result, Some(0))), e.integers_like(e.result));
    Some(e.bitcast(e.op(IntOp::Sub, e.bitcast(value, bits), e.resize(is_one, bits)), e.result))
}

fn next_after(e: &Emitter<impl Library>) -> Value {
    let (x, y, bits): (_, _, TypeId) = (e.argument(0), e.argument(1), e.integers_like(e.result));
    let own = e.bitcast(x, bits);
    let grows = e.op(IntPredicate::Ne, e.op(FloatPredicate::Olt, x, y), e.op_with(IntPredicate::Slt, own, 0));
    let neighbour = e.bitcast(e.op(IntOp::Add, own, e.select(grows, e.constant(bits, 1), e.ones(bits))), e.result);
    let from_zero = e.apply("copysign", &[e.constant(e.result, 1), y]);
    let moved = e.select(e.op_with(FloatPredicate::Oeq, x, 0), from_zero, neighbour);
    let unless_equal = e.select(e.op(FloatPredicate::Oeq, x, y), y, moved);
    e.select(e.op(FloatPredicate::Uno, x, y), e.op(FloatOp::Add, x, y), unless_equal)
}

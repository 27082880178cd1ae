//! The intrinsics on integers. Vulkan counts and reverses bits only in words of 32.

use spivot_common::spirv::Op;
use spivot_llvm::ir::{IntOp, IntPredicate, TypeId, Value};

use crate::builtins::arithmetic::high_product;
use crate::edit::Emitter;
use crate::for_vulkan::primitive::{Primitive, call_glsl, glsl};

const CHOICES: [(&str, IntPredicate); 4] = [
    ("smin", IntPredicate::Slt),
    ("smax", IntPredicate::Sgt),
    ("umin", IntPredicate::Ult),
    ("umax", IntPredicate::Ugt),
];
const REDUCTIONS: [(&str, IntOp); 4] = [
    ("vector.reduce.and", IntOp::And),
    ("vector.reduce.or", IntOp::Or),
    ("vector.reduce.xor", IntOp::Xor),
    ("vector.reduce.add", IntOp::Add),
];

pub fn expand(e: &Emitter, name: &str) -> Option<Value> {
    let (x, y) = (*e.arguments.first()?, || e.argument(1));
    let (ty, bits) = (e.ty(x), u64::from(e.bits(e.ty(x))));
    if let Some(&(_, predicate)) = CHOICES.iter().find(|row| row.0 == name) {
        return Some(pick(e, predicate, x, y()));
    }
    if let Some(&(_, op)) = REDUCTIONS.iter().find(|row| row.0 == name) {
        return Some(e.reduce(op, x));
    }
    Some(match name {
        "abs" => pick(e, IntPredicate::Sgt, x, e.op(IntOp::Sub, e.constant(ty, 0), x)),
        "uadd.sat" => e.op(IntOp::Add, x, pick(e, IntPredicate::Ult, y(), e.not(x))),
        "usub.sat" => e.op(IntOp::Sub, x, pick(e, IntPredicate::Ult, y(), x)),
        "sadd.sat" => signed_saturated(e, IntOp::Add, x, y()),
        "ssub.sat" => signed_saturated(e, IntOp::Sub, x, y()),
        "fshl" | "fshr" => {
            let shift = e.op_with(IntOp::URem, e.argument(2), bits);
            let rest = e.op(IntOp::Sub, e.constant(ty, bits - 1), shift);
            // Two shifts stand for one that may be by the whole width.
            let (high, low) = match name {
                "fshl" => (e.op(IntOp::Shl, x, shift), e.op(IntOp::LShr, e.op_with(IntOp::LShr, y(), 1), rest)),
                _ => (e.op(IntOp::Shl, e.op_with(IntOp::Shl, x, 1), rest), e.op(IntOp::LShr, y(), shift)),
            };
            e.op(IntOp::Or, high, low)
        }
        "bswap" => (0..bits / 8).fold(e.constant(ty, 0), |swapped, index| {
            let byte = e.op_with(IntOp::And, e.op_with(IntOp::LShr, x, 8 * index), 0xFF);
            e.op(IntOp::Or, swapped, e.op_with(IntOp::Shl, byte, bits - 8 - 8 * index))
        }),
        "umul.with.overflow" => {
            let with_product = e.b.poison(e.result).and_then(|it| e.b.insert_value(it, e.op(IntOp::Mul, x, y()), &[0]));
            e.built(e.b.insert_value(e.built(with_product), e.is_set(high_product(e, false, x, y())), &[1]))
        }
        "ctpop" | "ctlz" | "cttz" => e.resize(count(e, name, x), ty),
        "bitreverse" => {
            let reverse = |word| {
                e.resize(
                    Primitive::EachLane(Op::BitReverse).call(e, e.ty(word), &[word]),
                    e.shaped_like(ty, TypeId::I64),
                )
            };
            let (low, high) = words(e, x);
            let whole = e.op_with(IntOp::Shl, reverse(low), 32);
            e.resize(
                e.op_with(IntOp::LShr, high.map_or(whole, |high| e.op(IntOp::Or, whole, reverse(high))), 64 - bits),
                ty,
            )
        }
        _ => return None,
    })
}

fn pick(e: &Emitter, predicate: IntPredicate, x: Value, y: Value) -> Value {
    e.select(e.op(predicate, x, y), x, y)
}

fn signed_saturated(e: &Emitter, op: IntOp, x: Value, y: Value) -> Value {
    let (wrapped, largest) = (e.op(op, x, y), e.op_with(IntOp::LShr, e.ones(e.ty(x)), 1));
    let should_shrink = e.op_with(if op == IntOp::Add { IntPredicate::Slt } else { IntPredicate::Sgt }, y, 0);
    let overflows = e.op(IntOp::Xor, should_shrink, e.op(IntPredicate::Slt, wrapped, x));
    e.select(overflows, e.select(should_shrink, e.not(largest), largest), wrapped)
}

/// Gives the low word, and the high one if the number has more than 32 bits.
fn words(e: &Emitter, x: Value) -> (Value, Option<Value>) {
    let word = e.shaped_like(e.ty(x), TypeId::I32);
    (e.resize(x, word), (e.bits(e.ty(x)) > 32).then(|| e.resize(e.op_with(IntOp::LShr, x, 32), word)))
}

/// Counts the set bits, or the zeros at one end.
fn count(e: &Emitter, name: &str, x: Value) -> Value {
    let ((low, high), bits) = (words(e, x), u64::from(e.bits(e.ty(x))));
    let ty = e.ty(low);
    if name == "ctpop" {
        let ones = |word| Primitive::EachLane(Op::BitCount).call(e, ty, &[word]);
        return high.map_or(ones(low), |high| e.op(IntOp::Add, ones(low), ones(high)));
    }
    // Both searches give -1 for a word of zeros, and the `or` keeps that.
    let search = if name == "ctlz" { glsl::HIGHEST_BIT } else { glsl::LOWEST_BIT };
    let mut position = call_glsl(e, search, &[low]);
    if let Some(high) = high {
        let other = e.op_with(IntOp::Or, call_glsl(e, search, &[high]), 32);
        position = pick(e, if name == "ctlz" { IntPredicate::Sgt } else { IntPredicate::Ult }, position, other);
    }
    match name {
        "ctlz" => e.op(IntOp::Sub, e.constant(ty, bits - 1), position),
        _ => pick(e, IntPredicate::Ult, position, e.constant(ty, bits)),
    }
}

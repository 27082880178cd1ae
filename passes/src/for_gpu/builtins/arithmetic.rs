//! The core instructions on numbers that LLVM has no single instruction for.

use spivot_common::spirv::Op;
use spivot_llvm::ir::{Cast, Float, FloatOp, FloatPredicate, IntOp, IntPredicate, TypeId, Value};

use super::emit::Emitter;

pub fn instruction(e: &Emitter, op: Op) -> Option<Value> {
    let x = || e.argument(0);
    let magnitude = || e.apply("fabs", &[x()]);
    let is_finite = || e.op(FloatPredicate::Olt, magnitude(), e.power_of_two(e.ty(x()), None));
    // A vector of booleans comes and goes as one of bytes.
    let truth = |holds| e.resize_as(true, holds, e.result);
    let through = |float| {
        let narrow = e.shaped_like(e.result, e.b.float_type(float));
        e.cast(Cast::FPTrunc, x(), narrow)
    };
    Some(match op {
        Op::IsNan => truth(e.op(FloatPredicate::Uno, x(), x())),
        Op::IsInf => truth(e.op(FloatPredicate::Oeq, magnitude(), e.power_of_two(e.ty(x()), None))),
        Op::IsFinite => truth(is_finite()),
        Op::IsNormal => {
            let smallest = e.constant(e.ty(x()), 1 << e.float(e.ty(x()))?.fraction_bits());
            truth(e.op(IntOp::And, is_finite(), e.op(FloatPredicate::Oge, magnitude(), smallest)))
        }
        Op::SignBitSet => truth(e.op_with(IntPredicate::Slt, e.bitcast(x(), e.integers_like(e.ty(x()))), 0)),
        Op::Any => e.reduce(IntOp::Or, e.is_set(x())),
        Op::All => e.reduce(IntOp::And, e.is_set(x())),
        Op::Dot => e.reduce(FloatOp::Add, e.op(FloatOp::Mul, x(), e.argument(1))),
        Op::FmaKHR => e.apply("fma", &[x(), e.argument(1), e.argument(2)]),
        Op::ConvertFToBF16INTEL => e.bitcast(through(Float::BFloat), e.result),
        Op::ConvertBF16ToFINTEL => {
            e.bitcast(e.op_with(IntOp::Shl, e.resize(x(), e.integers_like(e.result)), 16), e.result)
        }
        Op::QuantizeToF16 => {
            let rounded = e.cast(Cast::FPExt, through(Float::Half), e.result);
            let is_tiny = e.op(FloatPredicate::Olt, e.apply("fabs", &[rounded]), e.power_of_two(e.result, Some(-14)));
            e.select(is_tiny, e.apply("copysign", &[e.constant(e.result, 0), rounded]), rounded)
        }
        Op::IAddCarry | Op::ISubBorrow | Op::UMulExtended | Op::SMulExtended => two_words(e, op),
        Op::BitFieldInsert | Op::BitFieldSExtract | Op::BitFieldUExtract => bit_field(e, op),
        Op::SDot | Op::SDotAccSat => dot(e, [true, true], op == Op::SDotAccSat),
        Op::UDot | Op::UDotAccSat => dot(e, [false, false], op == Op::UDotAccSat),
        Op::SUDot | Op::SUDotAccSat => dot(e, [true, false], op == Op::SUDotAccSat),
        Op::BitwiseFunctionINTEL => (0..8).fold(e.constant(e.result, 0), |sum, row: u64| {
            let input = |index: usize| if row >> index & 1 == 1 { e.argument(index) } else { e.not(e.argument(index)) };
            let matches = e.op(IntOp::And, e.op(IntOp::And, input(0), input(1)), input(2));
            e.select(e.is_set(e.op_with(IntOp::And, e.argument(3), 1 << row)), e.op(IntOp::Or, sum, matches), sum)
        }),
        _ => return None,
    })
}

/// The first argument points to the struct of the result.
fn two_words(e: &Emitter, op: Op) -> Value {
    let (ty, bits) = (e.ty(e.argument(1)), e.bits(e.ty(e.argument(1))));
    let wide = e.shaped_like(ty, e.int_type(2 * bits));
    let [left, right] = [1, 2].map(|index| e.resize_as(op == Op::SMulExtended, e.argument(index), wide));
    let (whole, shift) = match op {
        Op::IAddCarry => (e.op(IntOp::Add, left, right), bits),
        Op::ISubBorrow => (e.op(IntOp::Sub, left, right), 2 * bits - 1),
        _ => (e.op(IntOp::Mul, left, right), bits),
    };
    e.store(e.resize(whole, ty), e.argument(0));
    e.store(e.resize(e.op_with(IntOp::LShr, whole, shift.into()), ty), e.element(ty, e.argument(0), e.i32(1)))
}

/// The field may be empty or the whole number, so it is handled in twice the width, where no shift is too far.
fn bit_field(e: &Emitter, op: Op) -> Value {
    let wide = e.shaped_like(e.result, e.int_type(2 * e.bits(e.result)));
    let everywhere = |index| e.gather(wide, |_| e.resize(e.argument(index), e.scalar(wide)));
    let first = if op == Op::BitFieldInsert { 2 } else { 1 };
    let (base, offset, count) = (e.resize(e.argument(0), wide), everywhere(first), everywhere(first + 1));
    let above = e.op(IntOp::Shl, e.constant(wide, 1), count);
    let mask = e.op_with(IntOp::Sub, above, 1);
    let field = || e.op(IntOp::And, e.op(IntOp::LShr, base, offset), mask);
    let value = match op {
        Op::BitFieldUExtract => field(),
        Op::BitFieldSExtract => {
            let sign = e.op_with(IntOp::LShr, above, 1);
            e.op(IntOp::Sub, e.op(IntOp::Xor, field(), sign), sign)
        }
        _ => {
            let changed = e.op(IntOp::Xor, field(), e.op(IntOp::And, e.resize(e.argument(1), wide), mask));
            e.op(IntOp::Xor, base, e.op(IntOp::Shl, changed, offset))
        }
    };
    e.resize(value, e.result)
}

/// A scalar operand holds four bytes.
fn dot(e: &Emitter, are_signed: [bool; 2], accumulates: bool) -> Value {
    let [left, right] = [0, 1].map(|index| {
        let given = e.argument(index);
        let lanes = if e.lanes(e.ty(given)).is_some() { given } else { e.bitcast(given, e.vector_type(TypeId::I8, 4)) };
        e.resize_as(are_signed[index], lanes, e.shaped_like(e.ty(lanes), e.result))
    });
    let sum = e.reduce(IntOp::Add, e.op(IntOp::Mul, left, right));
    if accumulates { e.apply(if are_signed[0] { "sadd.sat" } else { "uadd.sat" }, &[sum, e.argument(2)]) } else { sum }
}

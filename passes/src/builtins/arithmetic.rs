//! The core instructions on numbers that LLVM has no single instruction for.

use spivot_common::spirv::Op;
use spivot_llvm::ir::{Cast, Float, FloatOp, FloatPredicate, IntOp, IntPredicate, TypeId, Value};

use super::Library;
use crate::edit::Emitter;

pub fn instruction(e: &Emitter<impl Library>, op: Op) -> Option<Value> {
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
fn two_words(e: &Emitter<impl Library>, op: Op) -> Value {
    let (left, right, ty) = (e.argument(1), e.argument(2), e.ty(e.argument(1)));
    let (low, high) = match op {
        Op::IAddCarry => {
            let sum = e.op(IntOp::Add, left, right);
            (sum, e.resize(e.op(IntPredicate::Ult, sum, left), ty))
        }
        Op::ISubBorrow => (e.op(IntOp::Sub, left, right), e.resize(e.op(IntPredicate::Ult, left, right), ty)),
        _ => (e.op(IntOp::Mul, left, right), high_product(e, op == Op::SMulExtended, left, right)),
    };
    e.store(low, e.argument(0));
    e.store(high, e.element(ty, e.argument(0), e.i32(1)))
}

/// Gives the upper half of a product. It needs no integer of more than 64 bits.
pub fn high_product(e: &Emitter<impl Library>, is_signed: bool, left: Value, right: Value) -> Value {
    let (ty, bits) = (e.ty(left), e.bits(e.ty(left)));
    if bits <= 32 {
        let wide = e.shaped_like(ty, e.int_type(2 * bits));
        let product = e.op(IntOp::Mul, e.resize_as(is_signed, left, wide), e.resize_as(is_signed, right, wide));
        return e.resize(e.op_with(IntOp::LShr, product, bits.into()), ty);
    }
    let (low, high) = (|x| e.op_with(IntOp::And, x, u32::MAX.into()), |x| e.op_with(IntOp::LShr, x, 32));
    let multiply_add = |x, y, z| e.op(IntOp::Add, e.op(IntOp::Mul, x, y), z);
    let first = multiply_add(high(left), low(right), high(e.op(IntOp::Mul, low(left), low(right))));
    let second = multiply_add(low(left), high(right), low(first));
    let unsigned = e.op(IntOp::Add, multiply_add(high(left), high(right), high(first)), high(second));
    if !is_signed {
        return unsigned;
    }
    // As an unsigned number, a negative factor is too large by 2^64.
    let excess = |factor, other| e.op(IntOp::And, e.op_with(IntOp::AShr, factor, 63), other);
    e.op(IntOp::Sub, unsigned, e.op(IntOp::Add, excess(left, right), excess(right, left)))
}

/// The field may be empty or the whole number, where a shift by its place or its width would be too far.
fn bit_field(e: &Emitter<impl Library>, op: Op) -> Value {
    let (ty, bits) = (e.result, u64::from(e.bits(e.result)));
    let everywhere = |index| e.gather(ty, |_| e.resize(e.argument(index), e.scalar(ty)));
    let first = if op == Op::BitFieldInsert { 2 } else { 1 };
    let (base, offset, count) =
        (e.argument(0), e.op_with(IntOp::And, everywhere(first), bits - 1), everywhere(first + 1));
    let unused = e.op(IntOp::Sub, e.constant(ty, bits), count);
    let mask = e.select(e.is_set(count), e.op(IntOp::LShr, e.ones(ty), unused), e.constant(ty, 0));
    let field = e.op(IntOp::And, e.op(IntOp::LShr, base, offset), mask);
    match op {
        Op::BitFieldUExtract => field,
        Op::BitFieldSExtract => {
            let sign = e.op(IntOp::Xor, mask, e.op_with(IntOp::LShr, mask, 1));
            e.op(IntOp::Sub, e.op(IntOp::Xor, field, sign), sign)
        }
        _ => {
            let changed = e.op(IntOp::Xor, field, e.op(IntOp::And, e.argument(1), mask));
            e.op(IntOp::Xor, base, e.op(IntOp::Shl, changed, offset))
        }
    }
}

/// A scalar operand holds four bytes.
fn dot(e: &Emitter<impl Library>, are_signed: [bool; 2], accumulates: bool) -> Value {
    let [left, right] = [0, 1].map(|index| {
        let given = e.argument(index);
        let lanes = if e.lanes(e.ty(given)).is_some() { given } else { e.bitcast(given, e.vector_type(TypeId::I8, 4)) };
        e.resize_as(are_signed[index], lanes, e.shaped_like(e.ty(lanes), e.result))
    });
    let sum = e.reduce(IntOp::Add, e.op(IntOp::Mul, left, right));
    if accumulates { e.apply(if are_signed[0] { "sadd.sat" } else { "uadd.sat" }, &[sum, e.argument(2)]) } else { sum }
}

//! The instructions of OpenCL.std on integers and on bits.

use spivot_common::spirv::ClOp;
use spivot_llvm::ir::{IntOp, IntPredicate, TypeId, Value};

use crate::builtins::arithmetic::high_product;
use crate::edit::Emitter;

const INTRINSICS: [(ClOp, &str); 9] = [
    (ClOp::s_min, "smin"),
    (ClOp::s_max, "smax"),
    (ClOp::u_min, "umin"),
    (ClOp::u_max, "umax"),
    (ClOp::s_add_sat, "sadd.sat"),
    (ClOp::u_add_sat, "uadd.sat"),
    (ClOp::s_sub_sat, "ssub.sat"),
    (ClOp::u_sub_sat, "usub.sat"),
    (ClOp::popcount, "ctpop"),
];

pub fn instruction(e: &Emitter, op: ClOp) -> Option<Value> {
    if let Some((_, name)) = INTRINSICS.iter().find(|row| row.0 == op) {
        return Some(e.apply(name, &e.arguments));
    }
    let (x, y, z) = (*e.arguments.first()?, || e.argument(1), || e.argument(2));
    let is_signed = format!("{op:?}").starts_with("s_");
    let (min, max, shift) = if is_signed { ("smin", "smax", IntOp::AShr) } else { ("umin", "umax", IntOp::LShr) };
    let half_difference = || e.op_with(shift, e.op(IntOp::Xor, x, y()), 1);
    Some(match op {
        ClOp::u_abs => x,
        ClOp::s_abs => e.apply("abs", &[x, e.b.const_bool(false)]),
        ClOp::clz => e.apply("ctlz", &[x, e.b.const_bool(false)]),
        ClOp::ctz => e.apply("cttz", &[x, e.b.const_bool(false)]),
        ClOp::rotate => e.apply("fshl", &[x, x, y()]),
        ClOp::s_clamp | ClOp::u_clamp => e.apply(min, &[e.apply(max, &[x, y()]), z()]),
        ClOp::s_abs_diff | ClOp::u_abs_diff => e.op(IntOp::Sub, e.apply(max, &[x, y()]), e.apply(min, &[x, y()])),
        ClOp::s_hadd | ClOp::u_hadd => e.op(IntOp::Add, e.op(IntOp::And, x, y()), half_difference()),
        ClOp::s_rhadd | ClOp::u_rhadd => e.op(IntOp::Sub, e.op(IntOp::Or, x, y()), half_difference()),
        ClOp::s_mul24 | ClOp::u_mul24 => e.op(IntOp::Mul, x, y()),
        ClOp::s_mad24 | ClOp::u_mad24 => e.op(IntOp::Add, e.op(IntOp::Mul, x, y()), z()),
        ClOp::s_mul_hi | ClOp::u_mul_hi => high_product(e, is_signed, x, y()),
        ClOp::s_mad_hi | ClOp::u_mad_hi => e.op(IntOp::Add, high_product(e, is_signed, x, y()), z()),
        ClOp::s_upsample | ClOp::u_upsample => {
            let high = e.op_with(IntOp::Shl, e.resize(x, e.result), e.bits(e.ty(x)).into());
            e.op(IntOp::Or, high, e.resize(y(), e.result))
        }
        ClOp::select if e.lanes(e.result).is_some() => e.select(e.op_with(IntPredicate::Slt, z(), 0), y(), x),
        ClOp::select => e.select(e.is_set(z()), y(), x),
        ClOp::bitselect => {
            let [x, y, mask] = [x, y(), z()].map(|it| e.bitcast(it, e.integers_like(e.result)));
            e.bitcast(e.op(IntOp::Xor, x, e.op(IntOp::And, e.op(IntOp::Xor, x, y), mask)), e.result)
        }
        ClOp::shuffle => shuffle(e, x, y()),
        ClOp::shuffle2 => {
            let lanes = e.lanes(e.ty(x))?;
            let is_second = e.is_set(e.op_with(IntOp::And, z(), lanes.into()));
            e.select(is_second, shuffle(e, y(), z()), shuffle(e, x, z()))
        }
        _ => return None,
    })
}

fn shuffle(e: &Emitter, vector: Value, mask: Value) -> Value {
    let last = e.lanes(e.ty(vector)).unwrap_or(1) - 1;
    e.gather(e.result, |lane| {
        let index = e.op_with(IntOp::And, e.resize(e.lane(mask, lane), TypeId::I32), last.into());
        e.built(e.b.extract_element(vector, index))
    })
}

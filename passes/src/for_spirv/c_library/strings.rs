//! The functions of `<string.h>`, as loops over bytes.

use spivot_llvm::ir::{IntOp, IntPredicate, TypeId, Value};

use super::Row;
use crate::edit::Emitter;

pub const ROWS: &[Row] = &[
    ("memcmp bcmp", "ippi", |e, _| compare(e, size(e, 2), false)),
    ("strncmp", "ippi", |e, _| compare(e, size(e, 2), true)),
    ("strcmp", "ipp", |e, _| compare(e, unbounded(e), true)),
    ("strlen", "ip", |e, _| e.resize(length(e, 0, unbounded(e)), e.result)),
    ("strnlen", "ipi", |e, _| e.resize(length(e, 0, size(e, 1)), e.result)),
    ("memchr", "ppii", |e, _| search(e, size(e, 2), false)),
    ("memrchr", "ppii", |e, _| search(e, size(e, 2), true)),
    ("strchr", "ppi", |e, _| search(e, with_end(e, 0), false)),
    ("strrchr", "ppi", |e, _| search(e, with_end(e, 0), true)),
    ("memcpy memmove", "pppi", |e, name| copy(e, name, e.argument(0), size(e, 2))),
    ("mempcpy", "pppi", |e, _| at(e, copy(e, "memcpy", e.argument(0), size(e, 2)), size(e, 2))),
    ("memset", "ppii", |e, _| fill(e, e.argument(0), e.resize(e.argument(1), TypeId::I8), size(e, 2))),
    ("bzero", "vpi", |e, _| fill(e, e.argument(0), e.constant(TypeId::I8, 0), size(e, 1))),
    ("strcpy", "ppp", |e, _| copy(e, "memcpy", e.argument(0), with_end(e, 1))),
    ("stpcpy", "ppp", |e, _| {
        let count = length(e, 1, unbounded(e));
        at(e, copy(e, "memcpy", e.argument(0), e.op_with(IntOp::Add, count, 1)), count)
    }),
    ("strncpy", "pppi", |e, _| {
        let count = length(e, 1, size(e, 2));
        fill(e, at(e, e.argument(0), count), e.constant(TypeId::I8, 0), e.op(IntOp::Sub, size(e, 2), count));
        copy(e, "memcpy", e.argument(0), count)
    }),
    ("strcat", "ppp", |e, _| {
        copy(e, "memcpy", at(e, e.argument(0), length(e, 0, unbounded(e))), with_end(e, 1));
        e.argument(0)
    }),
];

fn size_type(e: &Emitter) -> TypeId {
    let bits = e.b.module().types.pointer_bits;
    e.int_type(bits)
}

fn size(e: &Emitter, index: usize) -> Value {
    e.resize(e.argument(index), size_type(e))
}

fn unbounded(e: &Emitter) -> Value {
    e.ones(size_type(e))
}

fn at(e: &Emitter, bytes: Value, index: Value) -> Value {
    e.element(TypeId::I8, bytes, index)
}

fn byte(e: &Emitter, argument: usize, index: Value) -> Value {
    e.load(TypeId::I8, at(e, e.argument(argument), index))
}

fn length(e: &Emitter, argument: usize, limit: Value) -> Value {
    e.find(limit, limit, |index| [e.op_with(IntPredicate::Eq, byte(e, argument, index), 0), index])
}

/// Gives the number of bytes that a string takes with its last zero.
fn with_end(e: &Emitter, argument: usize) -> Value {
    e.op_with(IntOp::Add, length(e, argument, unbounded(e)), 1)
}

fn compare(e: &Emitter, limit: Value, ends_at_zero: bool) -> Value {
    e.find(limit, e.constant(e.result, 0), |index| {
        let [left, right] = [0, 1].map(|argument| e.resize(byte(e, argument, index), e.result));
        let mut stops = e.op(IntPredicate::Ne, left, right);
        if ends_at_zero {
            stops = e.op(IntOp::Or, stops, e.op_with(IntPredicate::Eq, left, 0));
        }
        [stops, e.op(IntOp::Sub, left, right)]
    })
}

fn search(e: &Emitter, limit: Value, is_backwards: bool) -> Value {
    let wanted = e.resize(e.argument(1), TypeId::I8);
    e.find(limit, e.built(e.b.const_null(e.result)), |step| {
        let index = if is_backwards { e.op(IntOp::Add, limit, e.not(step)) } else { step };
        [e.op(IntPredicate::Eq, byte(e, 0, index), wanted), at(e, e.argument(0), index)]
    })
}

/// Copies from the second argument, and gives the destination.
fn copy(e: &Emitter, intrinsic: &str, to: Value, count: Value) -> Value {
    e.intrinsic(intrinsic, TypeId::VOID, &[to, e.argument(1), count, e.b.const_bool(false)]);
    to
}

fn fill(e: &Emitter, to: Value, value: Value, count: Value) -> Value {
    e.intrinsic("memset", TypeId::VOID, &[to, value, count, e.b.const_bool(false)]);
    to
}

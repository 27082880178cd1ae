//! Atomic steps. One work-item runs them, so they test values and neighbouring bytes, not contention.

use super::Step;
use super::builder::{Builder, GLOBAL};
use super::floats::without_zero_sign;
use super::memory::shared_place;
use super::types::{I1, I8, I64, Type, Value};

pub const STEPS: &[Step] = &[integer_update, integer_update, float_update, exchange, load_and_store, pointer_exchange];

const ORDERINGS: &[&str] = &["monotonic", "acquire", "release", "acq_rel", "seq_cst"];

/// How an access ends: a scope, one of the orderings, and the type's natural alignment.
fn manner(b: &Builder, orderings: &[&str], ty: &Type) -> String {
    let scopes = ["", "", r#"syncscope("singlethread") "#, r#"syncscope("workgroup") "#, r#"syncscope("device") "#];
    format!("{}{}, align {}", b.pick(&scopes), b.pick(orderings), ty.bits() / 8)
}

/// Runs the access on some cell of a 64-bit word, and then observes the whole word.
fn on_cell(b: &Builder, ty: &Type, access: impl FnOnce(&Value) -> Value) -> Value {
    let word = shared_place(b, &I64);
    b.store(&b.variable(&I64), &word, 8);
    let result = access(&b.element(ty, &word, &b.index(64 / ty.bits())));
    b.observe(&b.load(&I64, &word, 8));
    result
}

fn cell_type(b: &Builder) -> Type {
    Type::Int(8 << b.below(4))
}

fn update(b: &Builder, operation: &str, cell: &Value, value: &Value) -> Value {
    b.emit(&value.ty, format!("atomicrmw {operation} {cell}, {value} {}", manner(b, ORDERINGS, &value.ty)))
}

fn integer_update(b: &Builder) -> Value {
    let operation = b.pick(&[
        "xchg",
        "add",
        "sub",
        "and",
        "nand",
        "or",
        "xor",
        "max",
        "min",
        "umax",
        "umin",
        "uinc_wrap",
        "udec_wrap",
        "usub_cond",
        "usub_sat",
    ]);
    b.testing(format!("atomicrmw {operation}"));
    let ty = cell_type(b);
    on_cell(b, &ty, |cell| update(b, operation, cell, &b.operand(&ty)))
}

fn float_update(b: &Builder) -> Value {
    let operation = b.pick(&["xchg", "fadd", "fsub", "fmax", "fmin", "fmaximum", "fminimum"]);
    b.testing(format!("atomicrmw {operation}"));
    let ty = b.float_type().element().clone();
    let ty = if operation != "xchg" && ty.bits() < 64 && b.one_in(5) { ty.times(2) } else { ty };
    on_cell(b, &ty, |cell| {
        b.store(&b.canonical(&b.variable(&ty)), cell, ty.bits() / 8);
        let old = update(b, operation, cell, &b.canonical(&b.operand(&ty)));
        let new = b.load(&ty, cell, ty.bits() / 8);
        let new = if matches!(operation, "fmax" | "fmin") { without_zero_sign(b, &new) } else { b.canonical(&new) };
        b.store(&new, cell, ty.bits() / 8);
        old
    })
}

fn compare_exchange(b: &Builder, cell: &Value, expected: &Value, new: &Value) -> Value {
    let orderings =
        ["monotonic monotonic", "acquire acquire", "release monotonic", "acq_rel acquire", "seq_cst seq_cst"];
    b.emit(&Type::pair(&new.ty, &I1), format!("cmpxchg {cell}, {expected}, {new} {}", manner(b, &orderings, &new.ty)))
}

fn exchange(b: &Builder) -> Value {
    b.testing("cmpxchg");
    let ty = cell_type(b);
    on_cell(b, &ty, |cell| {
        let expected = b.select(&b.variable(&I1), &b.load(&ty, cell, ty.bits() / 8), &b.operand(&ty));
        compare_exchange(b, cell, &expected, &b.operand(&ty))
    })
}

fn load_and_store(b: &Builder) -> Value {
    b.testing("atomic load and store");
    let ty = if b.one_in(3) { b.float_type().element().clone() } else { cell_type(b) };
    on_cell(b, &ty, |cell| {
        let old =
            b.emit(&ty, format!("load atomic {ty}, {cell} {}", manner(b, &["unordered", "acquire", "seq_cst"], &ty)));
        b.line(format!("fence {}", b.pick(&ORDERINGS[1..])));
        b.line(format!(
            "store atomic {}, {cell} {}",
            b.operand(&ty),
            manner(b, &["monotonic", "release", "seq_cst"], &ty)
        ));
        b.exact(&old)
    })
}

fn pointer_exchange(b: &Builder) -> Value {
    b.testing("atomics on pointers");
    let (cell, base) = (shared_place(b, &GLOBAL), GLOBAL.value("%in"));
    let pointer = || b.byte(&base, &b.index(2));
    b.store(&pointer(), &cell, 8);
    let old = match b.one_in(2) {
        true => update(b, "xchg", &cell, &pointer()),
        false => b.member(&compare_exchange(b, &cell, &pointer(), &pointer()), 0),
    };
    b.observe(&b.compare("eq", &old, &base));
    b.load(&I8, &b.load(&GLOBAL, &cell, 8), 1)
}

//! Steps that hide a pointer from the translator's analyses: in integers, floats, bytes, memory and calls.

use super::Step;
use super::builder::Builder;
use super::memory::{alloca, filled};
use super::types::{Float, I1, I8, I32, I64, Type, Value};
use super::whole_program::helper;

pub const STEPS: &[Step] = &[hidden_data, hidden_data, hidden_data, hidden_function];

const GENERIC: Type = Type::Pointer { space: 4 };

/// Gives the same 64 bits by a way round.
fn detour(b: &Builder, value: &Value) -> Value {
    let ty = &value.ty;
    let stored = || {
        let slot = alloca(b, ty);
        b.store(value, &slot, 8);
        slot
    };
    match b.below(8) {
        0 => b.call(ty, &helper(b, ty, Value::clone), &[value]),
        1 => b.load(ty, &stored(), 8),
        2 => {
            let (from, to, piece) = (stored(), alloca(b, ty), Type::Int(8 << b.below(3)));
            for index in 0..64 / piece.width() {
                let at = |base: &Value| b.element(&piece, base, &I32.value(index));
                b.store(&b.load(&piece, &at(&from), 1), &at(&to), 1);
            }
            b.load(ty, &to, 8)
        }
        3 => {
            let (from, to) = (stored(), alloca(b, &I8.array(8)));
            b.line(format!("call void @llvm.memcpy({to}, {from}, i64 8, i1 false)"));
            b.load(ty, &to, 8)
        }
        4 => {
            let (from, to) = (stored(), alloca(b, ty));
            let copier = helper(b, &Type::pair(&from.ty, &to.ty), |pair| {
                let kind = b.pick(&[I64, I32.times(2), I8.array(8)]);
                b.store(&b.load(&kind, &b.member(pair, 0), 8), &b.member(pair, 1), 8);
                pair.clone()
            });
            let both = Type::pair(&from.ty, &to.ty);
            let first = b.emit(&both, format!("insertvalue {}, {from}, 0", both.zero()));
            b.call(&both, &copier, &[&b.emit(&both, format!("insertvalue {first}, {to}, 1"))]);
            b.load(ty, &to, 8)
        }
        _ if *ty != I64 => b.cast("inttoptr", &detour(b, &b.cast("ptrtoint", value, &I64)), ty),
        5 => {
            let key = b.variable(&I64);
            b.binary("xor", &b.binary("xor", value, &key), &key)
        }
        _ => b.bitcast(&b.bitcast(value, &b.pick(&[Type::Float(Float::Double), I8.times(8)])), ty),
    }
}

fn hidden(b: &Builder, pointer: &Value) -> Value {
    let mut pointer = detour(b, pointer);
    while b.one_in(3) {
        pointer = detour(b, &pointer);
    }
    pointer
}

fn hidden_data(b: &Builder) -> Value {
    b.testing("hidden pointer");
    let (memory, contents) = filled(b, 2);
    let mut pointer = b.element(&I32, &memory, &b.index(4));
    if b.one_in(2) {
        pointer = b.cast("addrspacecast", &pointer, &GENERIC);
    }
    if pointer.ty == GENERIC && b.one_in(4) {
        pointer = b.select(&b.variable(&I1), &pointer, &b.cast("addrspacecast", &filled(b, 1).0, &GENERIC));
    }
    let pointer = hidden(b, &pointer);
    b.store(&b.disturb(&b.load(&I32, &pointer, 4)), &pointer, 4);
    b.load(&contents, &memory, 8)
}

fn hidden_function(b: &Builder) -> Value {
    b.testing("hidden function pointer");
    let [first, second] = [(); 2].map(|()| Type::Pointer { space: 0 }.value(helper(b, &I32, |value| b.disturb(value))));
    let pointer = hidden(b, &b.select(&b.variable(&I1), &first, &second));
    b.call(&I32, &pointer.text, &[&b.operand(&I32)])
}

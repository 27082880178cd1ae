//! Steps that bear on more than one function: traps, pointers to functions, variadic calls, constructors and linking.

use super::Step;
use super::builder::{Builder, GLOBAL};
use super::host::returned;
use super::memory::alloca;
use super::types::{Float, I1, I32, I64, Type, Value, list};

pub const STEPS: &[Step] = &[trap_in_callee, frozen_overflow, indirect_call, variadic_call, constructors, linked_call];

const PRIVATE: Type = Type::Pointer { space: 0 };

fn inlining(b: &Builder) -> &'static str {
    b.pick(&["", "noinline ", "alwaysinline "])
}

/// Defines a function from a value to another of its type.
pub fn helper(b: &Builder, ty: &Type, compute: impl FnOnce(&Value) -> Value) -> String {
    let (symbol, parameter) = (b.symbol(), b.register(ty));
    let body = b.function_body(|| b.ret(&compute(&parameter)));
    b.define(format!("define internal spir_func {} {symbol}({parameter}) {}{body}", returned(ty), inlining(b)));
    symbol
}

/// A check fails in some rows, some calls deep. All that the program would store afterwards must stay zero.
fn trap_in_callee(b: &Builder) -> Value {
    b.testing("trap in a callee");
    let failure = b.symbol();
    b.define(format!(
        "define internal spir_func void {failure}() noreturn {}{{\n  call void @llvm.trap()\n  unreachable\n}}",
        inlining(b)
    ));
    let mut callee = helper(b, &I32, |index| {
        let [bad, good] = ["bad", "good"].map(|name| b.fresh(name));
        b.line(format!("br {}, label %{bad}, label %{good}", b.compare("eq", index, &I32.value(3))));
        b.open(&bad);
        b.line(if b.one_in(2) {
            "call void @llvm.trap()".to_owned()
        } else {
            format!("call spir_func void {failure}()")
        });
        b.line("unreachable");
        b.open(&good);
        b.disturb(index)
    });
    for _ in 0..b.below(3) {
        callee = helper(b, &I32, |index| b.disturb(&b.emit(&I32, format!("call spir_func i32 {callee}({index})"))));
    }
    b.emit(&I32, format!("call spir_func i32 {callee}({})", b.index(5)))
}

/// A frozen overflow is any value, but the same one for an optimiser's reasoning and in memory.
fn frozen_overflow(b: &Builder) -> Value {
    b.testing("freeze");
    let ty = Type::Int(8 << b.below(4));
    let (value, slot) = (b.variable(&ty), alloca(b, &ty));
    let (opcode, predicate) = b.pick(&[("add nsw", "sgt"), ("add nuw", "ugt"), ("sub nsw", "slt"), ("sub nuw", "ult")]);
    let next = b.binary(opcode, &value, &ty.value(1));
    let frozen = match b.one_in(2) {
        true => b.emit(&ty, format!("freeze {next}")),
        false => b.emit(
            &ty,
            format!("call spir_func {ty} {}({next})", helper(b, &ty, |x| b.emit(&ty, format!("freeze {x}")))),
        ),
    };
    b.line(format!("store volatile {frozen}, {slot}"));
    let reloaded = b.emit(&ty, format!("load volatile {ty}, {slot}"));
    b.binary("xor", &b.compare(predicate, &frozen, &value), &b.compare(predicate, &reloaded, &value))
}

fn indirect_call(b: &Builder) -> Value {
    b.testing("indirect call");
    let ty = b.any_type();
    let callees: Vec<Value> = (0..3).map(|_| PRIVATE.value(helper(b, &ty, |value| b.disturb(value)))).collect();
    let pointer = if b.one_in(2) {
        b.select(&b.variable(&I1), &callees[0], &callees[1])
    } else {
        let table = b.symbol();
        b.define(format!("{table} = internal addrspace(1) constant [3 x ptr] [{}]", list(&callees)));
        b.load(&PRIVATE, &b.element(&PRIVATE, &GLOBAL.value(table), &b.index(3)), 8)
    };
    b.observe(&b.compare("eq", &pointer, &callees[1]));
    b.call(&ty, &pointer.text, &[&b.operand(&ty)])
}

/// The list is handed on to the function that reads it. Its 24 bytes hold the host's `va_list` too.
fn variadic_call(b: &Builder) -> Value {
    b.testing("variadic call");
    let types: Vec<Type> = (0..=b.below(9)).map(|_| b.pick(&[I32, I64, Type::Float(Float::Double)])).collect();
    let (reader, callee) = (b.symbol(), b.symbol());
    let body = b.function_body(|| {
        let mix = |sum: Value, ty: &Type| {
            let bits = b.resize(&b.bitcast(&b.emit(ty, format!("va_arg ptr %list, {ty}")), &ty.as_int()), 64);
            b.binary("add", &b.binary("mul", &sum, &I64.value(31)), &bits)
        };
        b.line(format!("ret {}", types.iter().fold(I64.zero(), mix)));
    });
    b.define(format!("define internal spir_func i64 {reader}(ptr %list) {}{body}", inlining(b)));
    let body = b.function_body(|| {
        let list = alloca(b, &I64.array(3));
        b.line(format!("call void @llvm.va_start({list})"));
        let sum = b.emit(&I64, format!("call spir_func i64 {reader}({list})"));
        b.line(format!("call void @llvm.va_end({list})"));
        b.line(format!("ret {sum}"));
    });
    b.define(format!("define internal spir_func i64 {callee}(i32 %first, ...) {body}"));
    let arguments: Vec<Value> = types.iter().map(|ty| b.operand(ty)).collect();
    b.emit(&I64, format!("call spir_func i64 (i32, ...) {callee}(i32 0, {})", list(&arguments)))
}

/// The result depends on their order, which is by priority and not by definition.
fn constructors(b: &Builder) -> Value {
    b.testing("constructors");
    let cell = GLOBAL.value(b.symbol());
    b.define(format!("{} = internal addrspace(1) global {}", cell.text, b.constant(&I32)));
    for index in 0..=b.below(3) {
        let body = b.function_body(|| {
            let scaled = b.binary("mul", &b.load(&I32, &cell, 4), &I32.value(7));
            b.store(&b.binary("add", &scaled, &b.constant(&I32)), &cell, 4);
            b.line("ret void");
        });
        let symbol = b.symbol();
        b.define(format!("define internal spir_func void {symbol}() {body}"));
        b.add_constructor(101 + 4 * b.below(9) + index, symbol);
    }
    b.load(&I32, &cell, 4)
}

/// The callee is in a second module, and reads through its pointer with another type than the caller writes.
fn linked_call(b: &Builder) -> Value {
    b.testing("call to a linked module");
    let (ty, name) = (b.any_type(), b.symbol());
    let symbol = format!("@_Z{}{}Pji", name.len() - 1, &name[1..]);
    let (pointer, parameter) = (b.register(&PRIVATE), b.register(&ty));
    let body = b.function_body(|| {
        b.store(&b.disturb(&b.load(&I32.times(2), &pointer, 8)), &pointer, 8);
        b.ret(&b.disturb(&parameter));
    });
    b.define_elsewhere(&format!("spir_func {} {symbol}({pointer}, {parameter})", returned(&ty)), &body);
    let slot = alloca(b, &I64);
    b.store(&b.operand(&I64), &slot, 8);
    let result = b.call(&ty, &symbol, &[&slot, &b.operand(&ty)]);
    b.observe(&b.load(&I64, &slot, 8));
    result
}

//! Steps through memory and on pointers.
//!
//! The host lays out types in its own way, so no result depends on padding or on the size of a wide integer.

use super::Step;
use super::builder::{Builder, GLOBAL};
use super::integers::PREDICATES;
use super::types::{I1, I8, I32, I64, Type, Value, list};
use super::vectors::type_of_size;

pub const STEPS: &[Step] = &[
    store_and_load,
    store_and_load,
    reinterpret,
    reinterpret,
    structure_bytes,
    table,
    pointer_table,
    copy,
    copy,
    masked,
    pointer_vector,
    pointer_arithmetic,
    pointer_in_memory,
];

const PRIVATE: Type = Type::Pointer { space: 0 };
const GENERIC: Type = Type::Pointer { space: 4 };

pub fn alloca(b: &Builder, ty: &Type) -> Value {
    if b.one_in(4) {
        return b.emit(&PRIVATE, format!("alloca {ty}, align 8"));
    }
    let slot = b.register(&PRIVATE);
    b.prepend("entry", &slot, format!("alloca {ty}, align 8"));
    slot
}

fn variable(b: &Builder, space: u32, kind: &str, initial: &Value) -> Value {
    let symbol = b.symbol();
    b.define(format!("{symbol} = internal addrspace({space}) {kind} {initial}, align 8"));
    Type::Pointer { space }.value(symbol)
}

/// Room for the type, aligned to 8 bytes, in a buffer or a global variable.
pub fn shared_place(b: &Builder, ty: &Type) -> Value {
    if b.one_in(3) { variable(b, 1, "global", &ty.zero()) } else { b.reserve(ty.room().div_ceil(4)).0 }
}

/// Room for the type, aligned to 8 bytes, in any kind of memory.
fn place(b: &Builder, ty: &Type) -> Value {
    let pointer = if b.one_in(2) { alloca(b, ty) } else { shared_place(b, ty) };
    if b.one_in(5) { b.cast("addrspacecast", &pointer, &GENERIC) } else { pointer }
}

/// Memory that holds so many 64-bit words of input.
pub fn filled(b: &Builder, words: u32) -> (Value, Type) {
    let contents = I64.times(words);
    let pointer = place(b, &b.pick(&[I64.array(words), I8.array(8 * words), I32.array(2 * words)]));
    b.store(&b.variable(&contents), &pointer, 8);
    (pointer, contents)
}

fn store_and_load(b: &Builder) -> Value {
    b.testing("store and load");
    let ty = b.any_type();
    let pair = place(b, &ty.array(2));
    let volatile = b.pick(&["", "", "", "volatile "]);
    for index in [1, 0] {
        b.line(format!("store {volatile}{}, {}, align 1", b.operand(&ty), b.element(&ty, &pair, &I64.value(index))));
    }
    b.load_as(format!("load {volatile}").trim_end(), &ty, &b.element(&ty, &pair, &b.index(2)), 1)
}

/// A store writes its own bytes and no others, and a load of another type sees them.
fn reinterpret(b: &Builder) -> Value {
    b.testing("reinterpret memory");
    let ty = b.number_type();
    let ty = if ty.bits().is_multiple_of(8) { ty } else { type_of_size(b, ty.bits().next_multiple_of(8)) };
    let (memory, contents) = filled(b, ty.bits().div_ceil(64) + 1);
    let align = b.pick(&[1, 2, 4, 8]);
    let at = || b.byte(&memory, &I64.value(align * b.below(8 / align + 1)));
    let other = type_of_size(b, ty.bits());
    b.store(&b.castable_operand(&ty, &other), &at(), align);
    b.observe(&b.load(&contents, &memory, 8));
    b.exact(&b.load(&other, &at(), align))
}

/// The optimiser reaches members by byte offsets, whatever the type of the variable.
fn structure_bytes(b: &Builder) -> Value {
    b.testing("byte offset into a structure");
    let fields: Vec<Type> = (0..2 + b.below(3)).map(|_| Type::Int(8 << b.below(4))).collect();
    let (packed, chosen) = (b.one_in(3), b.below(fields.len() as u32) as usize);
    let aligned = |offset: u32, field: &Type| if packed { offset } else { offset.next_multiple_of(field.room()) };
    let offset =
        aligned(fields[..chosen].iter().fold(0, |end, field| aligned(end, field) + field.room()), &fields[chosen]);
    let (field, ty) = (fields[chosen].clone(), Type::Struct { fields, packed });
    let memory = place(b, &ty);
    b.store(&b.operand(&ty), &memory, 8);
    let by_offset = b.byte(&memory, &I64.value(offset));
    b.store(&b.disturb(&b.load(&field, &by_offset, 1)), &by_offset, 1);
    let by_index = b.emit(&memory.ty, format!("getelementptr inbounds {ty}, {memory}, i32 0, i32 {chosen}"));
    b.observe(&b.load(&field, &by_index, 1));
    b.load(&ty, &memory, 8)
}

fn table(b: &Builder) -> Value {
    b.testing("constant table");
    let (ty, length) = (b.any_type(), 1 + b.below(4));
    let table = variable(b, b.pick(&[0, 1, 2]), "constant", &b.constant(&ty.array(length)));
    let index = b.resize(&b.index(length), b.pick(&[3, 8, 32, 64]));
    b.load(&ty, &b.emit(&table.ty, format!("getelementptr {}, {table}, i64 0, {index}", ty.array(length))), 1)
}

fn pointer_table(b: &Builder) -> Value {
    b.testing("pointers in an initialiser");
    let numbers = variable(b, 1, "constant", &b.constant(&I32.array(6)));
    let entry = |_| match b.below(3) {
        0 => numbers.clone(),
        1 => GLOBAL.value(format!("getelementptr (i8, {numbers}, i64 {})", 4 * b.below(6))),
        _ => GLOBAL.value(format!("getelementptr ([6 x i32], {numbers}, i64 0, i64 {})", b.below(6))),
    };
    let entries: Vec<Value> = (0..3).map(entry).collect();
    let table = variable(b, 1, "constant", &GLOBAL.array(3).value(format!("[{}]", list(&entries))));
    b.load(&I32, &b.load(&GLOBAL, &b.element(&GLOBAL, &table, &b.index(3)), 8), 4)
}

fn copy(b: &Builder) -> Value {
    let name = b.test_one_of(&["memcpy", "memmove", "memset", "memcpy.inline", "memset.inline"]);
    let (target, contents) = filled(b, 4);
    let length = if name.ends_with("inline") || b.one_in(2) { I32.value(b.below(25)) } else { b.index(25) };
    let length = if b.one_in(2) {
        length
    } else if length.text.starts_with('%') {
        b.resize(&length, 64)
    } else {
        I64.value(length.text)
    };
    let within = |memory: &Value| b.byte(memory, &if b.one_in(2) { I32.value(b.below(9)) } else { b.index(9) });
    let source = match name {
        "memset" | "memset.inline" => b.operand(&I8),
        "memmove" if !b.one_in(4) => within(&target),
        _ => within(&filled(b, 4).0),
    };
    b.line(format!("call void @llvm.{name}({}, {source}, {length}, i1 {})", within(&target), b.one_in(6)));
    b.load(&contents, &target, 8)
}

fn masked(b: &Builder) -> Value {
    let name = format!("masked.{}", b.pick(&["load", "store", "expandload", "compressstore", "gather", "scatter"]));
    b.testing(&name);
    let ty = Type::Int(8 << b.below(4)).times(b.palette.lanes.min(9));
    let (mut memory, contents) = filled(b, ty.bits().div_ceil(64));
    if name.contains("expand") || name.contains("compress") {
        // These two exist in address space 0 only.
        memory = alloca(b, &contents);
        b.store(&b.variable(&contents), &memory, 8);
    }
    let (mask, value) = (b.operand(&ty.of(I1)), b.operand(&ty));
    let address = if name.ends_with("er") {
        b.element(ty.element(), &memory, &indices(b, ty.lanes(), ty.lanes()))
    } else {
        memory.clone()
    };
    if name.ends_with("load") || name.ends_with("gather") {
        return b.intrinsic(&ty, &name, &[&address, &mask, &value]);
    }
    b.line(format!("call void @llvm.{name}({value}, {address}, {mask})"));
    b.load(&contents, &memory, 8)
}

fn indices(b: &Builder, lanes: u32, limit: u32) -> Value {
    let ty = b.pick(&[I32, I64]).times(lanes);
    b.binary("urem", &b.variable(&ty), &ty.splat(limit))
}

fn pointer_vector(b: &Builder) -> Value {
    b.testing("vector of pointers");
    let (memory, lanes) = (filled(b, 4).0, b.palette.lanes.min(9));
    let first = b.element(&I32, &memory, &indices(b, lanes, 5));
    let second = b.element(&I32, &first, &if b.one_in(2) { b.index(4) } else { indices(b, lanes, 4) });
    let first = b.intrinsic(&first.ty, "vector.reverse", &[&first]);
    let address = |pointers: &Value| b.cast("ptrtoint", pointers, &I64.times(lanes));
    b.observe(&b.binary("sub", &address(&first), &address(&second)));
    let chosen = b.select(&b.compare(b.pick(&PREDICATES[..6]), &first, &second), &first, &second);
    b.load(&I32, &b.lane(&chosen, &b.index(lanes)), 4)
}

fn pointer_arithmetic(b: &Builder) -> Value {
    let name = b.test_one_of(&["inttoptr", "ptrmask", "negative index", "pointer select"]);
    let memory = filled(b, 4).0;
    let pointer = match name {
        "inttoptr" => {
            let address = b.binary("add", &b.cast("ptrtoint", &memory, &I64), &b.resize(&b.index(29), 64));
            b.cast("inttoptr", &address, &memory.ty)
        }
        "ptrmask" => b.intrinsic(&memory.ty, name, &[&b.byte(&memory, &b.index(32)), &I64.value(-4)]),
        "negative index" => {
            let back = b.resize(&b.binary("sub", &I32.zero(), &b.index(4)), b.pick(&[3, 8, 13, 32]));
            b.element(&I32, &b.byte(&memory, &I64.value(16)), &back)
        }
        _ => {
            let (first, second) = (b.element(&I64, &memory, &b.index(4)), b.byte(&memory, &b.index(29)));
            b.select(&b.compare(b.pick(&PREDICATES[..6]), &first, &second), &first, &second)
        }
    };
    b.load(&I32, &pointer, 1)
}

fn pointer_in_memory(b: &Builder) -> Value {
    b.testing("pointer in memory");
    let pointer = b.element(&I32, &filled(b, 2).0, &b.index(3));
    let holder = Type::pair(&I8, &pointer.ty);
    let (slot, held) = (place(b, &holder), b.emit(&holder, format!("insertvalue {}, {pointer}, 1", holder.zero())));
    b.store(&held, &slot, 8);
    let reloaded = match b.below(3) {
        0 => b.member(&b.load(&holder, &slot, 8), 1),
        1 => b.load(&pointer.ty, &b.byte(&slot, &I64.value(8)), 8),
        _ => b.cast("inttoptr", &b.load(&I64, &b.element(&I64, &slot, &I32.value(1)), 8), &pointer.ty),
    };
    b.exact(&b.load(&type_of_size(b, 64), &reloaded, 4))
}

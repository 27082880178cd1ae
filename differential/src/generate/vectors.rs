//! Steps that move lanes, members and bits about.

use super::Step;
use super::builder::Builder;
use super::floats::without_zero_sign;
use super::types::{Float, I1, I32, I64, Type, Value};

pub const STEPS: &[Step] = &[
    shuffle,
    shuffle,
    single_lane,
    reduce_integers,
    reduce_floats,
    rearrange,
    subvector,
    lane_masks,
    bitcast,
    bitcast,
    bitcast,
    select,
    nested_member,
];

fn shuffle(b: &Builder) -> Value {
    b.testing("shufflevector");
    let ty = b.vector_type();
    let result = ty.times(if b.one_in(2) { ty.lanes() } else { 1 + b.below(ty.lanes() + 3) });
    let (second, choices) = if b.one_in(3) { (ty.poison(), ty.lanes()) } else { (b.operand(&ty), 2 * ty.lanes()) };
    let lanes: Vec<Value> = (0..result.lanes()).map(|_| I32.value(b.below(choices))).collect();
    let mask = result.of(I32).value(result.enclose(&lanes));
    b.emit(&result, format!("shufflevector {}, {second}, {mask}", b.variable(&ty)))
}

fn single_lane(b: &Builder) -> Value {
    let (opcode, ty) = (b.test_one_of(&["extractelement", "insertelement"]), b.vector_type());
    let index = match b.below(3) {
        0 => I64.value(b.below(ty.lanes())),
        _ => b.resize(&b.index(ty.lanes()), b.pick(&[5, 8, 32, 64])),
    };
    match opcode {
        "extractelement" => b.lane(&b.operand(&ty), &index),
        _ => b.emit(&ty, format!("insertelement {}, {}, {index}", b.operand(&ty), b.operand(ty.element()))),
    }
}

fn reduce_integers(b: &Builder) -> Value {
    let name = format!("vector.reduce.{}", b.pick(&["add", "mul", "and", "or", "xor", "smax", "smin", "umax", "umin"]));
    b.testing(&name);
    let ty = b.int_type().times(b.palette.lanes);
    b.intrinsic(ty.element(), &name, &[&b.variable(&ty)])
}

fn reduce_floats(b: &Builder) -> Value {
    let operation = b.pick(&["fadd", "fmul", "fmax", "fmin", "fmaximum", "fminimum"]);
    let name = format!("vector.reduce.{operation}");
    b.testing(&name);
    let ty = b.float_type().times(b.palette.lanes);
    let (scalar, vector) = (ty.element(), b.variable(&ty));
    match operation {
        "fadd" | "fmul" => b.canonical(&b.intrinsic(scalar, &name, &[&b.operand(scalar), &vector])),
        "fmax" | "fmin" => without_zero_sign(b, &b.intrinsic(scalar, &name, &[&b.canonical(&vector)])),
        _ => b.canonical(&b.intrinsic(scalar, &name, &[&vector])),
    }
}

fn rearrange(b: &Builder) -> Value {
    let names = ["vector.reverse", "vector.interleave2", "vector.deinterleave2", "experimental.vector.compress"];
    let (name, ty) = (b.test_one_of(&names), b.vector_type());
    let double = ty.times(2 * ty.lanes());
    match name {
        "vector.reverse" => b.intrinsic(&ty, name, &[&b.variable(&ty)]),
        "vector.interleave2" => b.intrinsic(&double, name, &[&b.variable(&ty), &b.operand(&ty)]),
        "vector.deinterleave2" => b.intrinsic(&Type::pair(&ty, &ty), name, &[&b.variable(&double)]),
        _ => {
            let ty = I32.times(b.pick(&[2, 4, 8]));
            b.intrinsic(&ty, name, &[&b.variable(&ty), &b.variable(&ty.of(I1)), &b.variable(&ty)])
        }
    }
}

fn subvector(b: &Builder) -> Value {
    let (name, ty) = (b.test_one_of(&["vector.extract", "vector.insert"]), b.vector_type());
    let part = ty.times(1 + b.below(ty.lanes()));
    let start = I64.value(part.lanes() * b.below(ty.lanes() / part.lanes()));
    match name {
        "vector.extract" => b.intrinsic(&part, name, &[&b.variable(&ty), &start]),
        _ => b.intrinsic(&ty, name, &[&b.variable(&ty), &b.operand(&part), &start]),
    }
}

fn lane_masks(b: &Builder) -> Value {
    let name = b.test_one_of(&["stepvector", "get.active.lane.mask", "experimental.cttz.elts"]);
    let mask = I1.times(b.palette.lanes);
    match name {
        "stepvector" => b.intrinsic(&mask.of(Type::Int(b.pick(&[8, 16, 32, 64]))), name, &[]),
        "get.active.lane.mask" => {
            let limit = b.binary("add", &b.index(mask.lanes() + 8), &I32.value(1));
            b.intrinsic(&mask, name, &[&b.index(8), &limit])
        }
        _ => b.intrinsic(&I32, name, &[&b.variable(&mask), &I1.value(false)]),
    }
}

/// Picks a scalar or vector type of exactly so many bits.
pub fn type_of_size(b: &Builder, bits: u32) -> Type {
    let widths: Vec<u32> =
        (1..=bits.min(256)).filter(|width| bits.is_multiple_of(*width) && bits / width <= 40).collect();
    let width = if widths.is_empty() { bits } else { b.pick(&widths) };
    let element = match (width, b.below(4)) {
        (16, 0) => Type::Float(Float::Half),
        (16, 1) => Type::Float(Float::Brain),
        (32, 0 | 1) => Type::Float(Float::Single),
        (64, 0 | 1) => Type::Float(Float::Double),
        _ => Type::Int(width),
    };
    if width == bits && !b.one_in(5) { element } else { element.times(bits / width) }
}

fn bitcast(b: &Builder) -> Value {
    b.testing("bitcast");
    let first = if b.one_in(3) { b.number_type() } else { b.vector_type() };
    let second = type_of_size(b, first.bits());
    let (from, to) = if b.one_in(2) { (first, second) } else { (second, first) };
    b.exact(&b.bitcast(&b.castable_operand(&from, &to), &to))
}

fn select(b: &Builder) -> Value {
    b.testing("select");
    let ty = if b.one_in(2) { b.aggregate_type() } else { b.vector_type() };
    b.select(&b.variable(&I1), &b.operand(&ty), &b.operand(&ty))
}

fn nested_member(b: &Builder) -> Value {
    b.testing("insertvalue");
    let (inner, member) = (b.aggregate_type(), b.number_type());
    let ty = Type::pair(&inner, &member.array(2));
    let changed = b.emit(&ty, format!("insertvalue {}, {}, 1, {}", b.operand(&ty), b.operand(&member), b.below(2)));
    b.observe(&b.emit(&member, format!("extractvalue {changed}, 1, {}", b.below(2))));
    b.member(&changed, 0)
}

//! Steps on integers of any width, and vectors of them.

use super::Step;
use super::builder::Builder;
use super::types::{I1, I32, Type, Value};

pub const STEPS: &[Step] = &[
    arithmetic,
    arithmetic,
    flagged,
    shift,
    divide,
    compare,
    resize,
    binary,
    binary,
    unary,
    count_zeros,
    funnel_shift,
    with_overflow,
    three_way,
    fixed_point,
    hint,
];

pub const PREDICATES: &[&str] = &["eq", "ne", "ugt", "uge", "ult", "ule", "sgt", "sge", "slt", "sle"];

fn arithmetic(b: &Builder) -> Value {
    let (opcode, ty) = (b.test_one_of(&["add", "sub", "mul", "and", "or", "xor"]), b.int_type());
    b.binary(opcode, &b.operand(&ty), &b.operand(&ty))
}

/// A wrap flag makes poison of the lanes that overflow, and `select` drops just those.
fn flagged(b: &Builder) -> Value {
    let (opcode, ty) =
        (b.test_one_of(&["add nsw", "add nuw", "sub nsw", "sub nuw", "mul nsw", "mul nuw"]), b.int_type());
    let (left, right) = (b.variable(&ty), b.operand(&ty));
    let name = format!("{}{}.with.overflow", &opcode[5..6], &opcode[..3]);
    let overflows = b.member(&b.intrinsic(&Type::pair(&ty, &ty.of(I1)), &name, &[&left, &right]), 1);
    b.select(&overflows, &left, &b.binary(opcode, &left, &right))
}

fn shift_amount(b: &Builder, ty: &Type) -> Value {
    match ty.width() {
        width if width == 1 || b.one_in(3) => ty.splat(b.below(width)),
        width => b.binary("urem", &b.variable(ty), &ty.splat(width)),
    }
}

fn shift(b: &Builder) -> Value {
    let (opcode, ty) = (b.test_one_of(&["shl", "lshr", "ashr", "sshl.sat", "ushl.sat"]), b.int_type());
    let (value, amount) = (b.operand(&ty), shift_amount(b, &ty));
    if opcode.ends_with("sat") {
        b.intrinsic(&ty, opcode, &[&value, &amount])
    } else {
        b.binary(opcode, &value, &amount)
    }
}

fn divide(b: &Builder) -> Value {
    let (opcode, ty) = (b.test_one_of(&["udiv", "urem", "sdiv", "srem"]), b.int_type());
    let (mut dividend, divisor) = (b.operand(&ty), b.operand(&ty));
    let divisor = b.select(&b.compare("eq", &divisor, &ty.zero()), &ty.splat(1), &divisor);
    if opcode.starts_with('s') {
        let minimum = b.binary("shl", &ty.splat(1), &ty.splat(ty.width() - 1));
        let overflows =
            b.binary("and", &b.compare("eq", &dividend, &minimum), &b.compare("eq", &divisor, &ty.splat(-1)));
        dividend = b.select(&overflows, &ty.zero(), &dividend);
    }
    b.binary(opcode, &dividend, &divisor)
}

fn compare(b: &Builder) -> Value {
    b.testing("icmp");
    let ty = b.int_type();
    let (left, right) = (b.operand(&ty), b.operand(&ty));
    let condition = b.compare(b.pick(PREDICATES), &left, &right);
    b.observe(&condition);
    b.select(&condition, &left, &b.operand(&ty))
}

fn resize(b: &Builder) -> Value {
    let (mut narrow, mut wide) = (b.int_type(), b.int_type());
    if narrow.width() > wide.width() {
        std::mem::swap(&mut narrow, &mut wide);
    } else if narrow == wide {
        wide = wide.of(Type::Int(wide.width() + 1 + b.below(40)));
    }
    match b.test_one_of(&["trunc", "zext", "sext"]) {
        "trunc" => b.cast("trunc", &b.variable(&wide), &narrow),
        extend => b.cast(extend, &b.variable(&narrow), &wide),
    }
}

fn binary(b: &Builder) -> Value {
    let names = ["smax", "smin", "umax", "umin", "sadd.sat", "uadd.sat", "ssub.sat", "usub.sat", "clmul"];
    let (name, mut ty) = (b.test_one_of(&names), b.int_type());
    if name == "clmul" {
        // The host's code grows with lanes times bits.
        ty = Type::Int(ty.width().min(72));
    }
    b.intrinsic(&ty, name, &[&b.operand(&ty), &b.operand(&ty)])
}

fn unary(b: &Builder) -> Value {
    let (name, mut ty) = (b.test_one_of(&["ctpop", "bitreverse", "bswap"]), b.int_type());
    if name == "bswap" {
        ty = ty.of(Type::Int(ty.width().next_multiple_of(16)));
    }
    b.intrinsic(&ty, name, &[&b.variable(&ty)])
}

fn count_zeros(b: &Builder) -> Value {
    let (name, ty) = (b.test_one_of(&["ctlz", "cttz", "abs"]), b.int_type());
    let value = b.variable(&ty);
    if name == "abs" || b.one_in(2) {
        return b.intrinsic(&ty, name, &[&value, &I1.value(false)]);
    }
    b.select(&b.compare("eq", &value, &ty.zero()), &ty.splat(-1), &b.intrinsic(&ty, name, &[&value, &I1.value(true)]))
}

fn funnel_shift(b: &Builder) -> Value {
    let (name, ty) = (b.test_one_of(&["fshl", "fshr"]), b.int_type());
    let high = b.variable(&ty);
    let low = if b.one_in(3) { high.clone() } else { b.operand(&ty) };
    // The host has no remainder of over 128 bits to reduce an amount with.
    let reducible = ty.width() <= 128 || ty.width().is_power_of_two();
    b.intrinsic(&ty, name, &[&high, &low, &if reducible { b.operand(&ty) } else { b.constant(&ty) }])
}

fn with_overflow(b: &Builder) -> Value {
    let name = format!("{}.with.overflow", b.pick(&["sadd", "uadd", "ssub", "usub", "smul", "umul"]));
    b.testing(&name);
    let ty = b.int_type();
    b.intrinsic(&Type::pair(&ty, &ty.of(I1)), &name, &[&b.operand(&ty), &b.operand(&ty)])
}

fn three_way(b: &Builder) -> Value {
    let (name, ty) = (b.test_one_of(&["scmp", "ucmp"]), b.int_type());
    b.intrinsic(&ty.of(Type::Int(b.int_type().width().max(2))), name, &[&b.operand(&ty), &b.operand(&ty)])
}

/// The direction of rounding is open, so the operands are made to give an exact result.
fn fixed_point(b: &Builder) -> Value {
    let (name, ty) = (b.test_one_of(&["smul.fix.sat", "umul.fix.sat", "udiv.fix.sat", "sdiv.fix.sat"]), b.int_type());
    let ty = Type::Int(ty.width().clamp(3, 64));
    let scale = b.below(ty.width() - 1);
    let right = match &name[1..4] {
        "mul" => b.binary("shl", &b.variable(&ty), &ty.splat(scale)),
        _ => b.binary("lshr", &ty.splat(1_u64 << scale), &b.binary("urem", &b.variable(&ty), &ty.splat(scale + 1))),
    };
    b.intrinsic(&ty, name, &[&b.variable(&ty), &right, &I32.value(scale)])
}

fn hint(b: &Builder) -> Value {
    let (name, ty) = (b.test_one_of(&["expect", "expect.with.probability", "assume", "freeze"]), b.int_type());
    let scalar = ty.element();
    match name {
        "expect" => b.intrinsic(scalar, name, &[&b.variable(scalar), &b.constant(scalar)]),
        "expect.with.probability" => {
            let probability = Type::Float(super::Float::Double).value("0.5");
            b.intrinsic(scalar, name, &[&b.variable(scalar), &b.constant(scalar), &probability])
        }
        "assume" => {
            let odd = b.binary("or", &b.variable(scalar), &scalar.value(1));
            b.line(format!("call void @llvm.assume({})", b.compare("ne", &odd, &scalar.zero())));
            odd
        }
        _ => {
            // Frozen poison is any value, but one value.
            let frozen = b.emit(&ty, format!("freeze {}", ty.poison()));
            b.binary("add", &b.binary("sub", &frozen, &frozen), &b.emit(&ty, format!("freeze {}", b.operand(&ty))))
        }
    }
}

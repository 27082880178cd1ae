//! Steps on half, bfloat, float and double whose results are defined to the last bit.

use super::Step;
use super::builder::Builder;
use super::types::{Float, I1, I32, I64, Type, Value};

pub const STEPS: &[Step] = &[
    arithmetic,
    sign,
    compare,
    round,
    fused,
    extremum,
    classify,
    decompose,
    scale,
    resize,
    from_integer,
    to_integer,
    to_integer_saturating,
    round_to_integer,
    constrained,
];

const PREDICATES: &[&str] = &[
    "false", "oeq", "ogt", "oge", "olt", "ole", "one", "ord", "ueq", "ugt", "uge", "ult", "ule", "une", "uno", "true",
];

/// OpenCL rounds a quotient and a root correctly only in double precision.
fn arithmetic(b: &Builder) -> Value {
    let (opcode, ty) = (b.test_one_of(&["fadd", "fsub", "fmul", "frem", "fdiv", "sqrt"]), b.float_type());
    let ty = if matches!(opcode, "fdiv" | "sqrt") { ty.of(Type::Float(Float::Double)) } else { ty };
    b.canonical(&match opcode {
        // LLVM's x86 back end drops the replacement of a root's NaN, so there must be none.
        "sqrt" => b.intrinsic(&ty, opcode, &[&b.intrinsic(&ty, "fabs", &[&bounded(b, &b.variable(&ty), 1024)])]),
        _ => b.binary(opcode, &b.variable(&ty), &b.operand(&ty)),
    })
}

fn sign(b: &Builder) -> Value {
    let (name, ty) = (b.test_one_of(&["fneg", "fabs", "copysign"]), b.float_type());
    let value = b.variable(&ty);
    b.exact(&match name {
        "fneg" => b.emit(&ty, format!("fneg {value}")),
        "fabs" => b.intrinsic(&ty, name, &[&value]),
        _ => b.intrinsic(&ty, name, &[&value, &b.operand(&ty)]),
    })
}

fn compare(b: &Builder) -> Value {
    b.testing("fcmp");
    let ty = b.float_type();
    b.compare(b.pick(PREDICATES), &b.variable(&ty), &b.operand(&ty))
}

/// Widens a 16-bit type, for operations that the host has no 16-bit code for.
fn at_least_single(ty: Type) -> Type {
    if ty.width() == 16 { ty.of(Type::Float(Float::Single)) } else { ty }
}

fn round(b: &Builder) -> Value {
    let name = b.test_one_of(&["floor", "ceil", "trunc", "rint", "nearbyint", "round", "roundeven", "canonicalize"]);
    let ty = if name == "canonicalize" { at_least_single(b.float_type()) } else { b.float_type() };
    b.canonical(&b.intrinsic(&ty, name, &[&b.variable(&ty)]))
}

/// Hosts round a 16-bit fused result twice.
fn fused(b: &Builder) -> Value {
    b.testing("fma");
    let ty = b.shaped(Type::Float(b.pick(&[Float::Single, Float::Double])));
    b.canonical(&b.intrinsic(&ty, "fma", &[&b.variable(&ty), &b.operand(&ty), &b.operand(&ty)]))
}

/// Turns -0 into +0, and any NaN into the fixed one.
pub fn without_zero_sign(b: &Builder, value: &Value) -> Value {
    b.canonical(&b.binary("fadd", value, &value.ty.zero()))
}

fn extremum(b: &Builder) -> Value {
    let name = b.test_one_of(&["minnum", "maxnum", "minimum", "maximum", "minimumnum", "maximumnum"]);
    let ty = b.float_type();
    let (left, right) = (b.variable(&ty), b.operand(&ty));
    if matches!(name, "minnum" | "maxnum") {
        return without_zero_sign(b, &b.intrinsic(&ty, name, &[&b.canonical(&left), &b.canonical(&right)]));
    }
    b.canonical(&b.intrinsic(&ty, name, &[&left, &right]))
}

fn classify(b: &Builder) -> Value {
    b.testing("is.fpclass");
    let ty = b.float_type();
    let classes = if b.one_in(2) { b.below(1024) } else { b.pick(&[1, 2, 3, 96, 144, 264, 504, 516, 519]) };
    b.intrinsic(&ty.of(I1), "is.fpclass", &[&b.variable(&ty), &I32.value(classes)])
}

/// The value where its magnitude is below two to the power, and zero elsewhere.
fn bounded(b: &Builder, value: &Value, power: u32) -> Value {
    let (ty, float) = (&value.ty, value.ty.float().expect("a float"));
    let limit = (float.bias() + u64::from(power)).min(2 * float.bias() + 1) << float.fraction_bits();
    b.select(&b.compare("olt", &b.intrinsic(ty, "fabs", &[value]), &ty.splat(float.literal(limit))), value, &ty.zero())
}

fn decompose(b: &Builder) -> Value {
    let (name, ty) = (b.test_one_of(&["frexp", "modf"]), b.float_type());
    let ty = if name == "modf" { at_least_single(ty) } else { ty };
    // LLVM 22's host code gives wrong exponents for these vectors, or crashes on them.
    let ty = match (ty.float(), ty.lanes()) {
        (Some(Float::Double), lanes @ (2 | 4 | 8 | 16 | 32)) | (Some(Float::Half), lanes @ (8 | 16 | 32))
            if name == "frexp" =>
        {
            ty.times(lanes - 1)
        }
        _ => ty,
    };
    let (value, second) = match name {
        "frexp" => (bounded(b, &b.variable(&ty), 1024), ty.of(I32)),
        _ => (b.variable(&ty), ty.clone()),
    };
    let parts = b.intrinsic(&Type::pair(&ty, &second), name, &[&value]);
    b.observe(&b.canonical(&b.member(&parts, 1)));
    b.canonical(&b.member(&parts, 0))
}

fn scale(b: &Builder) -> Value {
    b.testing("ldexp");
    let ty = b.float_type();
    b.canonical(&b.intrinsic(&ty, "ldexp", &[&b.variable(&ty), &b.operand(&ty.of(I32))]))
}

fn resize(b: &Builder) -> Value {
    let narrow = b.pick(&[Float::Half, Float::Brain, Float::Single]);
    let wide = if narrow == Float::Single || b.one_in(2) { Float::Double } else { Float::Single };
    let (narrow, wide) = (b.shaped(Type::Float(narrow)), b.shaped(Type::Float(wide)));
    b.canonical(&match b.test_one_of(&["fpext", "fptrunc"]) {
        "fpext" => b.cast("fpext", &b.variable(&narrow), &wide),
        _ => b.cast("fptrunc", &b.variable(&wide), &narrow),
    })
}

fn from_integer(b: &Builder) -> Value {
    let (opcode, mut from, to) = (b.test_one_of(&["sitofp", "uitofp"]), b.int_type(), b.float_type());
    if to.float() == Some(Float::Brain) {
        // Hosts convert through float, and so round a wider integer twice.
        from = from.of(Type::Int(from.width().min(24)));
    }
    let mut value = b.variable(&from);
    if from.width() > 128 && to.float() != Some(Float::Double) {
        // LLVM's expansion for such widths wraps the exponent where it should give infinity.
        let extension = if opcode == "sitofp" { "sext" } else { "zext" };
        value = b.cast(extension, &b.resize(&value, 127), &from);
    }
    b.cast(opcode, &value, &to)
}

fn to_integer(b: &Builder) -> Value {
    let (opcode, from, to) = (b.test_one_of(&["fptosi", "fptoui"]), b.float_type(), b.int_type());
    let value = match opcode {
        "fptosi" => bounded(b, &b.variable(&from), to.width() - 1),
        _ => b.intrinsic(&from, "fabs", &[&bounded(b, &b.variable(&from), to.width())]),
    };
    b.cast(opcode, &value, &to)
}

fn to_integer_saturating(b: &Builder) -> Value {
    let (name, to) = (b.test_one_of(&["fptosi.sat", "fptoui.sat"]), b.int_type());
    // The host has no code for a wider result.
    b.intrinsic(&to.of(Type::Int(to.width().min(128))), name, &[&b.variable(&b.float_type())])
}

fn round_to_integer(b: &Builder) -> Value {
    let name = b.test_one_of(&["lround", "llround", "lrint", "llrint"]);
    let from = Type::Float(b.pick(&[Float::Single, Float::Double]));
    let from = if name.ends_with("rint") { b.shaped(from) } else { from };
    let to = from.of(if name.starts_with("ll") { I64 } else { b.pick(&[I32, I64]) });
    b.intrinsic(&to, name, &[&bounded(b, &b.variable(&from), to.width() - 2)])
}

fn constrained(b: &Builder) -> Value {
    let name = format!("experimental.constrained.{}", b.pick(&["fadd", "fsub", "fmul"]));
    b.testing(&name);
    let (ty, symbol) = (b.shaped(Type::Float(b.pick(&[Float::Single, Float::Double]))), b.symbol());
    let body = b.function_body(|| {
        let modes = r#"metadata !"round.tonearest", metadata !"fpexcept.ignore""#;
        b.line(format!("ret {}", b.emit(&ty, format!("call {ty} @llvm.{name}({ty} %x, {ty} %y, {modes}) strictfp"))));
    });
    b.define(format!("define internal spir_func {ty} {symbol}({ty} %x, {ty} %y) strictfp {body}"));
    b.canonical(&b.emit(&ty, format!("call spir_func {ty} {symbol}({}, {})", b.variable(&ty), b.operand(&ty))))
}

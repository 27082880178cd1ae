//! The functions of libm, as OpenCL's. Each name also stands with the suffix `f`. None sets `errno`.

use spivot_llvm::ir::Value;

use super::Row;
use crate::edit::Emitter;

const UNARY: &str = "acos acosh asin asinh atan atanh cbrt ceil cos cosh cospi erf erfc exp exp10 exp2 expm1 fabs floor
    lgamma log log10 log1p log2 logb rint round sin sinh sinpi sqrt tan tanh tanpi tgamma trunc";

pub const ROWS: &[Row] = &[
    (UNARY, "ff", same),
    ("atan2 copysign fdim fmax fmin fmod hypot nextafter pow remainder", "fff", same),
    ("fma", "ffff", same),
    ("frexp modf", "ffp", same),
    ("remquo", "fffp", same),
    ("ilogb", "if", same),
    ("ldexp scalbn scalbln", "ffi", |e, _| e.intrinsic("ldexp", e.result, &e.arguments)),
    ("nearbyint roundeven", "ff", intrinsic),
    ("lrint llrint lround llround", "if", intrinsic),
    ("sincos", "vfpp", |e, _| {
        e.store(e.math("sin", &[e.argument(0)]), e.argument(1));
        e.store(e.math("cos", &[e.argument(0)]), e.argument(2))
    }),
    ("abs labs llabs", "ii", |e, _| e.apply("abs", &[e.argument(0), e.b.const_bool(false)])),
];

fn same(e: &Emitter, name: &str) -> Value {
    e.builtin(&format!("__spirv_ocl_{name}"), e.result, &e.arguments)
}

fn intrinsic(e: &Emitter, name: &str) -> Value {
    e.intrinsic(name, e.result, &e.arguments)
}

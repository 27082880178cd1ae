use ClOp as Std;

use super::words::*;

/// Rows of OpenCL.std instructions that have their function's name.
macro_rules! same_name {
    ([$($generic:expr, $declared:expr, $operands:expr => $($name:ident)*;)*] $($row:expr,)*) => {
        &[$($(std(stringify!($name), Std::$name, $generic, T, $operands).declared($declared),)*)* $($row,)*]
    };
}

const INTS: Ty = Ty::Lanes(Primitive::Int);
const OUT: Ty = Ty::Pointer(Pointee::T, Access::Write);
const OUT_INTS: Ty = Ty::Pointer(Pointee::Lanes(Primitive::Int), Access::Write);
const BOUND: &[Source] = &[Argument(0, T), Splat(1, T)];
const BOUNDS: &[Source] = &[Argument(0, T), Splat(1, T), Splat(2, T)];
const POINTS: Generic = FLOAT.lanes(&[1, 2, 3, 4]);

pub const FLOAT_ROWS: &[Row] = same_name! {
    [
        FLOAT, ANY, UNARY => acos acosh acospi asin asinh asinpi atan atanh atanpi cbrt ceil cos cosh cospi degrees;
        FLOAT, ANY, UNARY => erf erfc exp exp2 exp10 expm1 fabs floor lgamma log log2 log10 log1p logb radians rint;
        FLOAT, ANY, UNARY => round rsqrt sign sin sinh sinpi sqrt tan tanh tanpi tgamma trunc;
        FLOAT, ANY, BINARY => atan2 atan2pi copysign fdim fmod hypot maxmag minmag nextafter pow powr remainder;
        FLOAT, ANY, TERNARY => fma mad;
        FLOAT, ANY, BOUND => fmax fmin;
        FLOAT, ANY, &[Argument(0, T), Argument(1, OUT)] => fract modf sincos;
        FLOAT, ANY, &[Argument(0, T), Argument(1, OUT_INTS)] => frexp lgamma_r;
        FLOAT, ANY, &[Argument(0, T), Argument(1, T), Argument(2, OUT_INTS)] => remquo;
        FLOAT, ANY, &[Argument(0, T), Splat(1, INTS)] => ldexp pown rootn;
        FLOAT, ANY, &[Argument(0, Ty::UnsignedT)] => nan;
        FLOAT, ANY, &[Argument(0, T), Argument(1, T), Splat(2, T)] => mix;
        FLOAT, ANY, &[Splat(0, T), Argument(1, T)] => step;
        FLOAT, ANY, &[Splat(0, T), Splat(1, T), Argument(2, T)] => smoothstep;
        FLOAT, FLOAT32, UNARY => half_cos half_exp half_exp2 half_exp10 half_log half_log2 half_log10 half_recip;
        FLOAT, FLOAT32, UNARY => half_rsqrt half_sin half_sqrt half_tan;
        FLOAT, FLOAT32, UNARY => native_cos native_exp native_exp2 native_exp10 native_log native_log2 native_log10;
        FLOAT, FLOAT32, UNARY => native_recip native_rsqrt native_sin native_sqrt native_tan;
        FLOAT, FLOAT32, BINARY => half_divide half_powr native_divide native_powr;
        FLOAT.lanes(&[3, 4]), ANY, BINARY => cross;
        POINTS, ANY, UNARY => normalize;
        POINTS, FLOAT32, UNARY => fast_normalize;
    ]
    core("fma", Op::FmaKHR, FLOAT, T, TERNARY).usage(Usage::ReaderOnly),
    std("ilogb", Std::ilogb, FLOAT, INTS, UNARY),
    std("clamp", Std::fclamp, FLOAT, T, BOUNDS),
    std("max", Std::fmax_common, FLOAT, T, BOUND),
    std("min", Std::fmin_common, FLOAT, T, BOUND),
    std("length", Std::length, POINTS, Ty::Element, UNARY),
    std("distance", Std::distance, POINTS, Ty::Element, BINARY),
    std("fast_length", Std::fast_length, POINTS, Ty::Element, UNARY).declared(FLOAT32),
    std("fast_distance", Std::fast_distance, POINTS, Ty::Element, BINARY).declared(FLOAT32),
    core("dot", Op::FMul, FLOAT.scalar(), T, BINARY).usage(Usage::WriterOnly),
    core("dot", Op::Dot, FLOAT, Ty::Element, BINARY).declared(POINTS),
    core("clock_read_{scope}", Op::ReadClockKHR, ANY, Ty::Fixed(Primitive::UnsignedLong, 1), CLOCK),
    core("clock_read_hilo_{scope}", Op::ReadClockKHR, ANY, Ty::Fixed(Primitive::UnsignedInt, 2), CLOCK),
};

const CLOCK: &[Source] = &[Scope(At::Named)];
const SIGNED32: Generic = SIGNED.widths(&[32]);
const UNSIGNED32: Generic = UNSIGNED.widths(&[32]);
const HALVES: &[Source] = &[Argument(0, T), Argument(1, Ty::UnsignedT)];
const FIELD: &[Source] = &[Argument(0, T), Argument(1, UINT), Argument(2, UINT)];

const BYTES: Generic = INTEGER.widths(&[8]).lanes(&[4]);
const SHORTS: Generic = INTEGER.widths(&[16]).lanes(&[2]);
const DOT_SWAPPED: &[Source] = &[Argument(1, T), Argument(0, T)];
const DOT_ONTO: &[Source] = &[Argument(0, T), Argument(1, T), Argument(2, INT)];
const DOT_ONTO_UINT: &[Source] = &[Argument(0, T), Argument(1, T), Argument(2, UINT)];
const DOT_SWAPPED_ONTO: &[Source] = &[Argument(1, T), Argument(0, T), Argument(2, INT)];
const PACKED_4X8: Source = Literal(0);
const PACKED: &[Source] = &[Argument(0, UINT), Argument(1, UINT), PACKED_4X8];
const PACKED_SWAPPED: &[Source] = &[Argument(1, UINT), Argument(0, UINT), PACKED_4X8];
const PACKED_ONTO: &[Source] = &[Argument(0, UINT), Argument(1, UINT), Argument(2, INT), PACKED_4X8];
const PACKED_ONTO_UINT: &[Source] = &[Argument(0, UINT), Argument(1, UINT), Argument(2, UINT), PACKED_4X8];
const PACKED_SWAPPED_ONTO: &[Source] = &[Argument(1, UINT), Argument(0, UINT), Argument(2, INT), PACKED_4X8];

/// Front ends call these, though no header of OpenCL C declares them.
const fn short_dot(name: &'static str, op: Op, result: Ty, operands: &'static [Source]) -> Row {
    core(name, op, SHORTS, result, operands).usage(Usage::WriterOnly)
}

pub const INTEGER_ROWS: &[Row] = same_name! {
    [
        INTEGER, ANY, UNARY => clz ctz popcount;
        INTEGER, ANY, BINARY => rotate;
    ]
    std("abs", Std::s_abs, SIGNED, Ty::UnsignedT, UNARY),
    std("abs", Std::u_abs, UNSIGNED, T, UNARY),
    std("abs_diff", Std::s_abs_diff, SIGNED, Ty::UnsignedT, BINARY),
    std("abs_diff", Std::u_abs_diff, UNSIGNED, T, BINARY),
    std("add_sat", Std::s_add_sat, SIGNED, T, BINARY),
    std("add_sat", Std::u_add_sat, UNSIGNED, T, BINARY),
    std("sub_sat", Std::s_sub_sat, SIGNED, T, BINARY),
    std("sub_sat", Std::u_sub_sat, UNSIGNED, T, BINARY),
    std("hadd", Std::s_hadd, SIGNED, T, BINARY),
    std("hadd", Std::u_hadd, UNSIGNED, T, BINARY),
    std("rhadd", Std::s_rhadd, SIGNED, T, BINARY),
    std("rhadd", Std::u_rhadd, UNSIGNED, T, BINARY),
    std("clamp", Std::s_clamp, SIGNED, T, BOUNDS),
    std("clamp", Std::u_clamp, UNSIGNED, T, BOUNDS),
    std("max", Std::s_max, SIGNED, T, BOUND),
    std("max", Std::u_max, UNSIGNED, T, BOUND),
    std("min", Std::s_min, SIGNED, T, BOUND),
    std("min", Std::u_min, UNSIGNED, T, BOUND),
    std("mul_hi", Std::s_mul_hi, SIGNED, T, BINARY),
    std("mul_hi", Std::u_mul_hi, UNSIGNED, T, BINARY),
    std("mad_hi", Std::s_mad_hi, SIGNED, T, TERNARY),
    std("mad_hi", Std::u_mad_hi, UNSIGNED, T, TERNARY),
    std("mad_sat", Std::s_mad_sat, SIGNED, T, TERNARY),
    std("mad_sat", Std::u_mad_sat, UNSIGNED, T, TERNARY),
    std("mul24", Std::s_mul24, SIGNED32, T, BINARY),
    std("mul24", Std::u_mul24, UNSIGNED32, T, BINARY),
    std("mad24", Std::s_mad24, SIGNED32, T, TERNARY),
    std("mad24", Std::u_mad24, UNSIGNED32, T, TERNARY),
    std("upsample", Std::s_upsample, SIGNED.widths(&[8, 16, 32]), Ty::Wider, HALVES),
    std("upsample", Std::u_upsample, UNSIGNED.widths(&[8, 16, 32]), Ty::Wider, HALVES),
    core("bit_reverse", Op::BitReverse, INTEGER, T, UNARY),
    core("bitfield_extract_signed", Op::BitFieldSExtract, INTEGER, T, FIELD),
    core("bitfield_extract_unsigned", Op::BitFieldUExtract, INTEGER, Ty::UnsignedT, FIELD),
    core("bitfield_insert", Op::BitFieldInsert, INTEGER, T, &[Argument(0, T), Argument(1, T), Argument(2, UINT), Argument(3, UINT)]),
    core("dot", Op::SDot, BYTES, INT, BINARY).signs("ss"),
    core("dot", Op::UDot, BYTES, UINT, BINARY).signs("uu"),
    core("dot", Op::SUDot, BYTES, INT, BINARY).signs("su"),
    core("dot", Op::SUDot, BYTES, INT, DOT_SWAPPED).signs("us"),
    core("dot_acc_sat", Op::SDotAccSat, BYTES, INT, DOT_ONTO).signs("ss"),
    core("dot_acc_sat", Op::UDotAccSat, BYTES, UINT, DOT_ONTO_UINT).signs("uu"),
    core("dot_acc_sat", Op::SUDotAccSat, BYTES, INT, DOT_ONTO).signs("su"),
    core("dot_acc_sat", Op::SUDotAccSat, BYTES, INT, DOT_SWAPPED_ONTO).signs("us"),
    short_dot("dot", Op::SDot, INT, BINARY).signs("ss"),
        short_dot("dot", Op::UDot, UINT, BINARY).signs("uu"),
        short_dot("dot", Op::SUDot, INT, BINARY).signs("su"),
        short_dot("dot", Op::SUDot, INT, DOT_SWAPPED).signs("us"),
        short_dot("dot_acc_sat", Op::SDotAccSat, INT, DOT_ONTO).signs("ss"),
        short_dot("dot_acc_sat", Op::UDotAccSat, UINT, DOT_ONTO_UINT).signs("uu"),
        short_dot("dot_acc_sat", Op::SUDotAccSat, INT, DOT_ONTO).signs("su"),
        short_dot("dot_acc_sat", Op::SUDotAccSat, INT, DOT_SWAPPED_ONTO).signs("us"),
        core("dot_4x8packed_ss_int",  Op::SDot, ANY, INT, PACKED),
    core("dot_4x8packed_uu_uint", Op::UDot, ANY, UINT, PACKED),
    core("dot_4x8packed_su_int", Op::SUDot, ANY, INT, PACKED),
    core("dot_4x8packed_us_int", Op::SUDot, ANY, INT, PACKED_SWAPPED),
    core("dot_acc_sat_4x8packed_ss_int", Op::SDotAccSat, ANY, INT, PACKED_ONTO),
    core("dot_acc_sat_4x8packed_uu_uint", Op::UDotAccSat, ANY, UINT, PACKED_ONTO_UINT),
    core("dot_acc_sat_4x8packed_su_int", Op::SUDotAccSat, ANY, INT, PACKED_ONTO),
    core("dot_acc_sat_4x8packed_us_int", Op::SUDotAccSat, ANY, INT, PACKED_SWAPPED_ONTO),
};

const fn test(name: &'static str, op: Op, operands: &'static [Source]) -> Row {
    core(name, op, FLOAT, Ty::Test, operands)
}

const SHUFFLED: Generic = NUMBER.lanes(&[2, 4, 8, 16]);
const SIGNS: &[Source] = &[Argument(0, Ty::Signs)];
const USHORTS: Ty = Ty::Lanes(Primitive::UnsignedShort);

pub const RELATIONS: &[Row] = &[
    test("isequal", Op::FOrdEqual, BINARY),
    test("isnotequal", Op::FUnordNotEqual, BINARY),
    test("isgreater", Op::FOrdGreaterThan, BINARY),
    test("isgreaterequal", Op::FOrdGreaterThanEqual, BINARY),
    test("isless", Op::FOrdLessThan, BINARY),
    test("islessequal", Op::FOrdLessThanEqual, BINARY),
    test("islessgreater", Op::FOrdNotEqual, BINARY),
    test("isordered", Op::Ordered, BINARY),
    test("isunordered", Op::Unordered, BINARY),
    test("isfinite", Op::IsFinite, UNARY),
    test("isinf", Op::IsInf, UNARY),
    test("isnan", Op::IsNan, UNARY),
    test("isnormal", Op::IsNormal, UNARY),
    test("signbit", Op::SignBitSet, UNARY),
    core("any", Op::Any, ANY, Ty::Flag, SIGNS),
    core("all", Op::All, ANY, Ty::Flag, SIGNS),
    std("bitselect", Std::bitselect, NUMBER, T, TERNARY),
    std("select", Std::select, NUMBER, T, &[Argument(0, T), Argument(1, T), Argument(2, Ty::SignedT)]),
    std("shuffle", Std::shuffle, SHUFFLED, Ty::Shuffled, &[Argument(0, T), Argument(1, Ty::Mask)]),
    std("shuffle2", Std::shuffle2, SHUFFLED, Ty::Shuffled, &[Argument(0, T), Argument(1, T), Argument(2, Ty::Mask)]),
    core("convert_{type}{n?}{sat?}{rounding?}", Op::Nop, NUMBER, T, &[Argument(0, Ty::Some(NUMBER))])
        .form(Form::Convert),
    core("intel_convert_bfloat16{n?}_as_ushort{n?}", Op::ConvertFToBF16INTEL, FLOAT32, USHORTS, UNARY),
    core("intel_round_as_tensor_float32{n?}_float{n?}", Op::RoundFToTF32INTEL, FLOAT32, T, UNARY),
    core("intel_convert_as_bfloat16{n?}_float{n?}", Op::ConvertBF16ToFINTEL, FLOAT32, T, &[Argument(0, USHORTS)]),
];

//! LLVM 23's conversions of floats with 8 bits or fewer become those of an extension, or else integer arithmetic.
//!
//! ```text
//! call half @llvm.convert.from.arbitrary.fp(i8 %x, metadata !"Float8E5M2")
//!   =>   call half @__builtin_spirv_ConvertE5M2ToFP16EXT(i8 %x)
//! ```

use spivot_common::consumer::Extension;
use spivot_common::{Error, Result};
use spivot_llvm::ir::{Cast, Float, FloatOp, Function, IntOp, IntPredicate, Module, TypeId, Value};

use super::settings::Settings;
use crate::edit::{Emitter, expand_calls};
use crate::manager::Unit;

/// Says which bits stand for something other than a number.
#[derive(Clone, Copy, PartialEq)]
enum Specials {
    /// The largest exponent is for infinities and NaNs.
    Ieee,
    /// The largest magnitude is NaN.
    LastIsNan,
    /// The negative zero is NaN.
    SignIsNan,
    None,
}

#[derive(Clone, Copy)]
struct Format {
    name: &'static str,
    bits: u32,
    fraction_bits: u32,
    bias: u32,
    specials: Specials,
}

const fn format(name: &'static str, bits: u32, fraction_bits: u32, bias: u32, specials: Specials) -> Format {
    Format { name, bits, fraction_bits, bias, specials }
}

const FORMATS: [Format; 11] = [
    format("Float8E5M2", 8, 2, 15, Specials::Ieee),
    format("Float8E5M2FNUZ", 8, 2, 16, Specials::SignIsNan),
    format("Float8E4M3", 8, 3, 7, Specials::Ieee),
    format("Float8E4M3FN", 8, 3, 7, Specials::LastIsNan),
    format("Float8E4M3FNUZ", 8, 3, 8, Specials::SignIsNan),
    format("Float8E4M3B11FNUZ", 8, 3, 11, Specials::SignIsNan),
    format("Float8E3M4", 8, 4, 3, Specials::Ieee),
    // This one is only an exponent: it has no sign, no zero and no subnormal numbers.
    format("Float8E8M0FNU", 8, 0, 127, Specials::LastIsNan),
    format("Float6E3M2FN", 6, 2, 3, Specials::None),
    format("Float6E2M3FN", 6, 3, 1, Specials::None),
    format("Float4E2M1FN", 4, 1, 1, Specials::None),
];

/// Lists the formats that SPIR-V has, with their names in builtins and the extensions that they need.
const NATIVE: [(&str, &str, &[Extension]); 3] = [
    ("Float8E4M3FN", "E4M3", &[Extension::SPV_EXT_float8]),
    ("Float8E5M2", "E5M2", &[Extension::SPV_EXT_float8]),
    ("Float4E2M1FN", "E2M1", &[Extension::SPV_EXT_ocp_microscaling_types, Extension::SPV_INTEL_int4]),
];

const SINGLE_NAN: u64 = 0x7FC0_0000;
const SINGLE_INFINITY: u64 = 0x7F80_0000;

impl Format {
    fn sign(self) -> u64 {
        1 << if self.fraction_bits == 0 { self.bits } else { self.bits - 1 }
    }

    /// Gives the bits of the largest finite number.
    fn largest(self) -> u64 {
        match self.specials {
            Specials::Ieee => self.sign() - (1 << self.fraction_bits) - 1,
            Specials::LastIsNan => self.sign() - 2,
            Specials::SignIsNan | Specials::None => self.sign() - 1,
        }
    }
}

pub fn run(unit: &mut Unit, settings: &Settings) -> Result<()> {
    let narrows = |_: &Module, function: &Function| match function.name.strip_prefix(b"llvm.convert.")? {
        name if name.starts_with(b"to.arbitrary.fp") => Some(true),
        name if name.starts_with(b"from.arbitrary.fp") => Some(false),
        _ => None,
    };
    expand_calls(unit, narrows, |e, &narrows| {
        let (given, name) = (e.ty(e.argument(0)), e.text(1));
        let (small, large) = if narrows { (e.result, given) } else { (given, e.result) };
        let Some(&format) = FORMATS.iter().find(|format| format.name == name) else {
            return e.fail(Error::unsupported(format!("the format `{name}` is unknown")));
        };
        let Some(float) = e.float(large).filter(|float| float.bits() <= 64 && e.bits(small) == format.bits) else {
            return e.fail(Error::invalid(format!("it needs a float and an `i{}`", format.bits)));
        };
        let native =
            native_names(format, float, settings).filter(|_| matches!(e.lanes(large), None | Some(2..=4 | 8 | 16)));
        let call = |name: String| e.builtin(&format!("__builtin_spirv_{name}EXT"), e.result, &[e.argument(0)]);
        match native {
            Some([small, large]) if !narrows => call(format!("Convert{small}To{large}")),
            Some([small, large]) if e.text(2) == "round.tonearest" => {
                let manner = if e.known(3) == Some(1) && format.bits == 8 { "Clamp" } else { "" };
                call(format!("{manner}Convert{large}To{small}"))
            }
            _ if narrows => encode(e, format, float),
            _ => decode(e, format, float),
        }
    })
}

fn native_names(format: Format, float: Float, settings: &Settings) -> Option<[&'static str; 2]> {
    let is_allowed = |extensions: &[Extension]| extensions.iter().all(|&extension| settings.allows(extension));
    let small = NATIVE.iter().find(|row| row.0 == format.name && is_allowed(row.2))?.1;
    match float {
        Float::Half => Some([small, "FP16"]),
        Float::Single => Some([small, "FP32"]),
        Float::BFloat if settings.allows(Extension::SPV_KHR_bfloat16) => Some([small, "BF16"]),
        _ => None,
    }
}

/// A single holds every number of these formats.
fn decode(e: &Emitter, format: Format, float: Float) -> Value {
    let (word, single) = (e.shaped_like(e.result, TypeId::I32), e.shaped_like(e.result, e.b.float_type(Float::Single)));
    let code = e.resize(e.argument(0), word);
    let magnitude = e.op_with(IntOp::And, code, format.sign() - 1);
    let raised = e.op_with(IntOp::Shl, magnitude, (23 - format.fraction_bits).into());
    let normal = e.op_with(IntOp::Add, raised, u64::from(127 - format.bias) << 23);
    let tiny = match format.fraction_bits {
        0 => e.constant(word, 1 << 22),
        fraction_bits => {
            let step = e.power_of_two(single, Some(1 - (format.bias + fraction_bits) as i32));
            e.bitcast(e.op(FloatOp::Mul, e.cast(Cast::UIToFP, magnitude, single), step), word)
        }
    };
    let mut bits = e.select(e.op_with(IntPredicate::Ult, magnitude, 1 << format.fraction_bits), tiny, normal);
    let mut put = |test: IntPredicate, tested, bound, special| {
        bits = e.select(e.op_with(test, tested, bound), e.constant(word, special), bits);
    };
    match format.specials {
        Specials::Ieee => {
            put(IntPredicate::Ugt, magnitude, format.largest(), SINGLE_NAN);
            put(IntPredicate::Eq, magnitude, format.largest() + 1, SINGLE_INFINITY);
        }
        Specials::LastIsNan => put(IntPredicate::Ugt, magnitude, format.largest(), SINGLE_NAN),
        Specials::SignIsNan => put(IntPredicate::Eq, code, format.sign(), SINGLE_NAN),
        Specials::None => {}
    }
    let sign = e.op_with(IntOp::Shl, e.op_with(IntOp::LShr, code, format.sign().ilog2().into()), 31);
    let value = e.bitcast(e.op(IntOp::Or, bits, sign), single);
    e.cast(if float == Float::Double { Cast::FPExt } else { Cast::FPTrunc }, value, e.result)
}

fn encode(e: &Emitter, format: Format, float: Float) -> Value {
    let float = if float == Float::Double { float } else { Float::Single };
    let ty = e.shaped_like(e.result, e.b.float_type(float));
    let (word, fraction_bits) = (e.integers_like(ty), u64::from(float.fraction_bits()));
    let (number, bits) = (|bits| e.constant(word, bits), e.bitcast(e.cast(Cast::FPExt, e.argument(0), ty), word));
    let sign = 1u64 << (float.bits() - 1);
    let (magnitude, is_negative) = (e.op_with(IntOp::And, bits, sign - 1), e.op_with(IntPredicate::Slt, bits, 0));
    let (field, fraction) =
        (e.op_with(IntOp::LShr, magnitude, fraction_bits), e.op_with(IntOp::And, bits, (1 << fraction_bits) - 1));
    let bias = (sign >> fraction_bits >> 1) - 1;
    let exponent = e.op_with(IntOp::Sub, field, bias - u64::from(format.bias));
    let significand = e.select(e.is_set(field), e.op_with(IntOp::Or, fraction, 1 << fraction_bits), fraction);

    let mut code = if format.fraction_bits == 0 {
        // The format's smallest number is a subnormal single, whose leading bit stands one place lower.
        let shift = e.select(e.is_set(field), number(fraction_bits), number(fraction_bits - 1));
        let rounded = round(e, significand, shift, is_negative);
        let code = e.op(IntOp::Add, exponent, e.op_with(IntOp::Sub, rounded, 1));
        e.apply("smax", &[code, number(0)])
    } else {
        let lowest = e.apply("smax", &[exponent, number(1)]);
        let shift =
            e.op_with(IntOp::Add, e.op(IntOp::Sub, lowest, exponent), fraction_bits - u64::from(format.fraction_bits));
        let rounded = round(e, significand, e.apply("umin", &[shift, number(fraction_bits + 2)]), is_negative);
        // The leading bit of a normal number adds one to the exponent.
        e.op(IntOp::Add, e.op_with(IntOp::Shl, e.op_with(IntOp::Sub, lowest, 1), format.fraction_bits.into()), rounded)
    };
    // What follows the largest number is an infinity or a NaN, if the format has either.
    let saturates = e.known(3) == Some(1) || format.specials == Specials::None;
    code = e.apply("umin", &[code, number(format.largest() + u64::from(!saturates))]);
    let is_nan = e.op_with(IntPredicate::Ugt, magnitude, sign - (1 << fraction_bits));
    let nan = if format.specials == Specials::SignIsNan { format.sign() } else { format.sign() - 1 };
    code = e.select(is_nan, number(nan), code);
    let has_sign = if format.specials == Specials::SignIsNan {
        e.op(IntOp::And, is_negative, e.is_set(code))
    } else {
        is_negative
    };
    e.resize(e.select(has_sign, e.op_with(IntOp::Or, code, format.sign()), code), e.result)
}

/// Shifts a magnitude to the right by at least one place, and rounds as the call says.
fn round(e: &Emitter, magnitude: Value, shift: Value, is_negative: Value) -> Value {
    let (zero, one) = (e.constant(e.ty(shift), 0), e.constant(e.ty(shift), 1));
    let unit = e.op(IntOp::Shl, one, shift);
    let (half, nearly_all) = (e.op_with(IntOp::LShr, unit, 1), e.op(IntOp::Sub, unit, one));
    let addend = match e.text(2).as_str() {
        "round.tonearest" => {
            let is_odd = e.op(IntOp::And, e.op(IntOp::LShr, magnitude, shift), one);
            e.op(IntOp::Add, e.op(IntOp::Sub, half, one), is_odd)
        }
        "round.tonearestaway" => half,
        "round.towardzero" => zero,
        "round.upward" => e.select(is_negative, zero, nearly_all),
        "round.downward" => e.select(is_negative, nearly_all, zero),
        other => e.fail(Error::invalid(format!("`{other}` is no rounding mode"))),
    };
    e.op(IntOp::LShr, e.op(IntOp::Add, magnitude, addend), shift)
}

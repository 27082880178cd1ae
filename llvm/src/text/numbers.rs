//! Literals of integers and floats.

use num_bigint::BigInt;
use rustc_apfloat::ieee::{BFloat, Double, Half, Quad, Single, X87DoubleExtended};
use rustc_apfloat::{Float as Arithmetic, FloatConvert};
use smallvec::smallvec;

use super::parser::Parser;
use crate::Result;
use crate::ir::{Float, Limbs};

/// The exact value of any `double` takes fewer digits.
const LONGEST_FLOAT: usize = 2000;

impl Parser<'_, '_> {
    /// Takes an integer of up to 64 bits in plain decimal, and gives it in two's complement.
    #[inline(always)]
    pub fn small_integer(&mut self) -> Option<u64> {
        let (mut after, is_negative) = (self.cursor, self.cursor.peek() == b'-');
        after.at += usize::from(is_negative);
        let magnitude = after.try_number()?;
        self.cursor = after;
        Some(if is_negative { magnitude.wrapping_neg() } else { magnitude })
    }

    /// Takes any integer literal, and gives at least so many of its bits.
    pub fn integer(&mut self, bits: u32) -> Result<Option<Limbs>> {
        let word = self.cursor.word();
        self.tables.budget.spend((word.len() / 64).pow(2) + bits as usize / 64)?;
        let number = match (word.strip_prefix("u0x"), word.strip_prefix("s0x")) {
            _ if word.contains('_') => None,
            (Some(digits), _) => BigInt::parse_bytes(digits.as_bytes(), 16),
            // The highest bit that is set is the sign.
            (_, Some(digits)) => BigInt::parse_bytes(digits.as_bytes(), 16)
                .map(|it| if it.bits() == 0 { it } else { &it - (BigInt::from(1) << it.bits()) }),
            _ => word.parse().ok(),
        };
        let Some(number) = number else { return Ok(None) };
        self.cursor.advance(word.len());
        let mask: BigInt = (BigInt::from(1) << bits) - 1;
        Ok(Some((number & mask).iter_u64_digits().collect()))
    }

    /// Takes a literal that a float of this kind can hold.
    pub fn float(&mut self, kind: Float) -> Option<Limbs> {
        let rest = &self.cursor.text[self.cursor.at..];
        let length = rest.bytes().position(|it| !it.is_ascii_alphanumeric() && !b"+-.".contains(&it));
        let mut literal = &rest[..length.unwrap_or(rest.len())];
        if literal.ends_with("nan") && rest[literal.len()..].starts_with('(') {
            literal = &rest[..=rest.find(')')?];
        }
        let bits = float_bits(kind, Some(literal).filter(|it| it.len() <= LONGEST_FLOAT)?)?;
        self.cursor.advance(literal.len());
        Some(smallvec![bits as u64, (bits >> 64) as u64])
    }
}

fn hexadecimal(digits: &str, bits: u32) -> Option<u128> {
    u128::from_str_radix(digits, 16).ok().filter(|number| number.checked_shr(bits).unwrap_or(0) == 0)
}

fn float_bits(kind: Float, literal: &str) -> Option<u128> {
    if let Some(digits) = literal.strip_prefix("f0x") {
        return hexadecimal(digits, kind.bits());
    }
    let Some(digits) = literal.strip_prefix("0x").filter(|digits| !digits.contains('.')) else {
        return rounded(kind, literal);
    };
    match (kind, digits.split_at_checked(1)?) {
        (Float::Half, ("H", digits)) | (Float::BFloat, ("R", digits)) | (Float::X86Extended, ("K", digits)) => {
            hexadecimal(digits, kind.bits())
        }
        // The low half comes first.
        (Float::Quad, ("L", digits)) | (Float::DoubleDouble, ("M", digits)) => {
            let (low, high) = digits.split_at_checked(16).unwrap_or(("0", digits));
            Some(hexadecimal(low, 64)? | if high.is_empty() { 0 } else { hexadecimal(high, 64)? << 64 })
        }
        _ => narrowed(kind, hexadecimal(digits, 64)?),
    }
}

/// Converts the bits of a `double`, which must lose nothing.
fn narrowed(kind: Float, bits: u128) -> Option<u128> {
    fn exactly<To: Arithmetic>(value: Double) -> Option<u128>
    where
        Double: FloatConvert<To>,
    {
        let mut is_inexact = false;
        let converted: To = value.convert(&mut is_inexact).value;
        (!is_inexact).then(|| converted.to_bits())
    }
    let value = Double::from_bits(bits);
    match kind {
        Float::Double => Some(bits),
        // A conversion would make a signalling NaN quiet.
        Float::Half | Float::BFloat | Float::Single if value.is_nan() => {
            let (fraction, dropped) = (bits & ((1 << 52) - 1), 52 - kind.fraction_bits());
            (fraction.trailing_zeros() >= dropped).then(|| not_finite(kind, value.is_negative(), fraction >> dropped))
        }
        Float::Single => Some((f64::from_bits(bits as u64) as f32).to_bits().into())
            .filter(|&single: &u128| f64::from(f32::from_bits(single as u32)).to_bits() == bits as u64),
        Float::Half => exactly::<Half>(value),
        Float::BFloat => exactly::<BFloat>(value),
        _ => None,
    }
}

/// Makes an infinity, or a NaN with this fraction.
fn not_finite(kind: Float, is_negative: bool, fraction: u128) -> u128 {
    // A pair of doubles has its sign and its exponent in the first, and x86's format has its leading bit set.
    let (bits, stored) = match kind {
        Float::DoubleDouble => (64, 52),
        Float::X86Extended => (80, 63),
        _ => (kind.bits(), kind.fraction_bits()),
    };
    u128::from(is_negative) << (bits - 1) | ((1 << (bits - 1)) - (1 << stored)) | fraction
}

/// Parses a literal in decimal or in C's hexadecimal form, an infinity or a NaN.
fn rounded(kind: Float, literal: &str) -> Option<u128> {
    fn nearest<To: Arithmetic>(literal: &str) -> Option<u128> {
        literal.parse::<To>().ok().map(To::to_bits)
    }
    let (unsigned, is_negative) = (literal.strip_prefix(['+', '-']).unwrap_or(literal), literal.starts_with('-'));
    let quiet = 1 << (kind.fraction_bits().min(if kind == Float::X86Extended { 63 } else { 112 }) - 1);
    let payload = |name: &str| {
        let digits = unsigned.strip_prefix(name)?.strip_prefix("(0x")?.strip_suffix(')')?;
        hexadecimal(digits, 128).filter(|&payload| payload < quiet)
    };
    let fraction = match unsigned {
        "inf" => Some(0),
        "qnan" => Some(quiet),
        _ => payload("nan").map(|payload| payload | quiet).or(payload("snan").filter(|&payload| payload != 0)),
    };
    if let Some(fraction) = fraction {
        return Some(not_finite(kind, is_negative, fraction));
    }
    if !unsigned.starts_with(|first: char| first.is_ascii_digit()) || !unsigned.contains('.') {
        return None;
    }
    match kind {
        Float::Single => {
            literal.parse::<f32>().ok().map(|it| it.to_bits().into()).or_else(|| nearest::<Single>(literal))
        }
        Float::Double | Float::DoubleDouble => {
            literal.parse::<f64>().ok().map(|it| it.to_bits().into()).or_else(|| nearest::<Double>(literal))
        }
        Float::Half => nearest::<Half>(literal),
        Float::BFloat => nearest::<BFloat>(literal),
        Float::Quad => nearest::<Quad>(literal),
        Float::X86Extended => nearest::<X87DoubleExtended>(literal),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_spelling_of_a_float_has_its_bits() {
        for (kind, literal, bits) in [
            (Float::Single, "1.500000e+00", Some(0x3FC0_0000)),
            (Float::Single, "0x3FF8000000000000", Some(0x3FC0_0000)),
            (Float::Single, "0x1.8p0", Some(0x3FC0_0000)),
            (Float::Single, "f0x3FC00000", Some(0x3FC0_0000)),
            (Float::Single, "0x3FF8000000000001", None),
            (Float::Single, "0x7FF0000020000000", Some(0x7F80_0001)),
            (Float::Single, "+snan(0x2)", Some(0x7F80_0002)),
            (Float::Single, "-qnan", Some(0xFFC0_0000)),
            (Float::Single, "1", None),
            (Float::Double, "0x0", Some(0)),
            (Float::Double, "-inf", Some(0xFFF << 52)),
            (Float::Half, "9.997550e-02", Some(0x2E66)),
            (Float::Half, "0xH3C00", Some(0x3C00)),
            (Float::Half, "0xR3C00", None),
            (Float::BFloat, "0x3FF0000000000000", Some(0x3F80)),
            (Float::Quad, "0xL00000000000000003FFF000000000000", Some(0x3FFF << 112)),
            (Float::X86Extended, "+inf", Some(0x7FFF_8000_0000_0000_0000)),
        ] {
            assert_eq!(float_bits(kind, literal), bits, "{literal}");
        }
    }
}

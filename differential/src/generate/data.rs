//! Random data that favours the edges: zero, the limits, carries across words, ties, subnormals, NaN.

use fastrand::Rng;

use super::types::{Float, Type, Value};

/// One lane of a scalar or vector type, as little-endian words.
pub fn lane(rng: &mut Rng, ty: &Type) -> Vec<u32> {
    let width = ty.width();
    let bits: Vec<bool> = match ty.float() {
        Some(float) => bits_of(float_bits(rng, float), width),
        None => integer_bits(rng, width),
    };
    bits.chunks(32).map(|word| word.iter().rev().fold(0, |sum, &bit| sum << 1 | u32::from(bit))).collect()
}

pub fn constant(rng: &mut Rng, ty: &Type) -> Value {
    let members = match ty {
        Type::Vector(_, element) if rng.bool() => return ty.splat(constant(rng, element).text),
        Type::Vector(lanes, element) => Some(vec![(**element).clone(); *lanes as usize]),
        _ => ty.members(),
    };
    if let Some(members) = members {
        let members: Vec<Value> = members.iter().map(|member| constant(rng, member)).collect();
        return if members.is_empty() { ty.zero() } else { ty.value(ty.enclose(&members)) };
    }
    let words = lane(rng, ty);
    let low = words.iter().take(2).rev().fold(0, |sum, &word| sum << 32 | u64::from(word));
    ty.value(match ty.float() {
        Some(float) => float.literal(low),
        None if words.len() <= 2 => low.to_string(),
        None => words.iter().rev().fold("u0x".to_owned(), |text, word| format!("{text}{word:08X}")),
    })
}

fn bits_of(number: u64, width: u32) -> Vec<bool> {
    (0..width).map(|bit| bit < 64 && number >> bit & 1 == 1).collect()
}

fn integer_bits(rng: &mut Rng, width: u32) -> Vec<bool> {
    let place = rng.u32(..width);
    let bits: Vec<bool> = match rng.u8(..10) {
        0 => bits_of(0, width),
        1 => bits_of(rng.u64(..4), width),
        2 => bits_of(rng.u64(..=2 * u64::from(width)), width),
        3 => (0..width).map(|bit| bit == width - 1).collect(),
        4 => (0..width).map(|bit| bit == place).collect(),
        5 => (0..width).map(|bit| bit <= place).collect(),
        6 | 7 => (0..width).map(|bit| bit <= place && rng.bool()).collect(),
        _ => (0..width).map(|_| rng.bool()).collect(),
    };
    let invert = rng.u8(..5) < 2;
    bits.into_iter().map(|bit| bit != invert).collect()
}

fn float_bits(rng: &mut Rng, float: Float) -> u64 {
    let fraction_bits = float.fraction_bits();
    let (top, bias) = (float.infinity() >> fraction_bits, float.bias());
    let exponent = match rng.u8(..12) {
        0 | 1 => 0,
        2 => top,
        3 => [1, top - 1][rng.usize(..2)],
        4 => rng.u64(..top),
        5 | 6 => (bias + rng.u64(..70)).min(top - 1),
        _ => bias - 2 + rng.u64(..8),
    };
    let all = (1 << fraction_bits) - 1;
    let fraction = match rng.u8(..8) {
        0 | 1 => 0,
        2 => [1, all][rng.usize(..2)],
        3..=5 => rng.u64(..) << rng.u32(..fraction_bits) & all,
        _ => rng.u64(..) & all,
    };
    // Hosts move 16-bit floats through wider ones, which loses the payload of a NaN.
    if exponent == top && fraction != 0 && float.bits() == 16 {
        return float.quiet_nan();
    }
    u64::from(rng.bool()) << (float.bits() - 1) | exponent << fraction_bits | fraction
}

//! Arithmetic, comparisons and conversions of single numbers.

use std::cmp::Ordering;

use num_bigint::{BigInt, BigUint, Sign};
use rustc_apfloat::ieee::{BFloat, Double, Half, Quad, Single};
use rustc_apfloat::{Float as _, FloatConvert as _, Round};

use super::Folder;
use crate::ir::{Cast, ConstantId, ConstantKind, Float, FloatOp, IntOp, IntPredicate, Opcode, TypeId, TypeKind};

/// Evaluates an expression with `$format` standing for the type that computes in this format.
macro_rules! in_format {
    ($float:expr, $format:ident => $value:expr) => {
        match $float {
            Float::Half => in_format!(@as Half, $format => $value),
            Float::BFloat => in_format!(@as BFloat, $format => $value),
            Float::Single => in_format!(@as Single, $format => $value),
            Float::Double => in_format!(@as Double, $format => $value),
            Float::Quad => in_format!(@as Quad, $format => $value),
            Float::X86Extended | Float::DoubleDouble => return None,
        }
    };
    (@as $type:ty, $format:ident => $value:expr) => {{
        type $format = $type;
        $value
    }};
}

/// What an operation gives.
enum Outcome {
    Number(BigInt),
    Poison,
}

use Outcome::{Number, Poison};

impl Folder<'_> {
    pub(super) fn scalar(&mut self, opcode: Opcode, ty: TypeId, operands: &[ConstantId]) -> Option<ConstantId> {
        let (types, &first) = (self.types, operands.first()?);
        let is_poison =
            |&operand: &ConstantId| self.constants[operand].kind == ConstantKind::Undefined { is_poison: true };
        match (opcode, operands) {
            (Opcode::Select, &[condition, yes, no]) => return self.select(condition, yes, no),
            (Opcode::Freeze, _) => return None,
            _ if operands.iter().any(is_poison) => return Some(self.constants.poison(ty)),
            (Opcode::Cast(Cast::Trunc | Cast::PtrToInt | Cast::IntToPtr | Cast::AddrSpaceCast), _)
                if let Some(undefined) = self.undefined_like(first, ty) =>
            {
                return Some(undefined);
            }
            (Opcode::Cast(Cast::PtrToInt | Cast::IntToPtr), _) => {
                return self.constants.is_zero(first).then(|| self.constants.null(types, ty));
            }
            _ => {}
        }

        // An undefined operand may be any number, and 0 will do. So is a null pointer, for a comparison.
        let number = |&operand: &ConstantId| match &self.constants[operand].kind {
            ConstantKind::Bits(limbs) => Some(from_limbs(limbs)),
            ConstantKind::Undefined { .. } | ConstantKind::Null => Some(BigInt::ZERO),
            _ => None,
        };
        let numbers: Vec<_> = operands.iter().map(number).collect::<Option<_>>()?;
        let from = self.constants[first].ty;
        let bits = types.scalar_bits(from);
        let outcome = match (opcode, types.kind(from), types.kind(ty), &numbers[..]) {
            (Opcode::Int(op), _, _, [left, right]) => integer(op, bits, left, right),
            (Opcode::IntCompare(predicate), _, _, [left, right]) => {
                Number(compare(predicate, bits, left, right).into())
            }
            (Opcode::Cast(Cast::Trunc | Cast::ZExt), _, _, [value]) => Number(value.clone()),
            (Opcode::Cast(Cast::SExt), _, _, [value]) => Number(signed(value, bits)),
            (Opcode::Cast(Cast::UIToFP), _, &TypeKind::Float(to), [value]) => to_float(value, to)?,
            (Opcode::Cast(Cast::SIToFP), _, &TypeKind::Float(to), [value]) => to_float(&signed(value, bits), to)?,
            (_, &TypeKind::Float(float), to, _) => {
                let numbers: Vec<u128> = numbers.iter().map(|number| number.try_into().ok()).collect::<Option<_>>()?;
                on_floats(opcode, float, to, &numbers)?
            }
            _ => return None,
        };
        Some(match outcome {
            Number(number) => self.constants.number(types, ty, &to_limbs(number, types.scalar_bits(ty))),
            Poison => self.constants.poison(ty),
        })
    }
}

pub(crate) fn from_limbs(limbs: &[u64]) -> BigInt {
    BigUint::from_bytes_le(&limbs.iter().flat_map(|limb| limb.to_le_bytes()).collect::<Vec<_>>()).into()
}

/// Gives the limbs of the number in two's complement.
fn to_limbs(number: BigInt, bits: u32) -> Vec<u64> {
    (number & ((BigInt::from(1) << bits) - 1u32)).magnitude().to_u64_digits()
}

pub(crate) fn signed(number: &BigInt, bits: u32) -> BigInt {
    if number.bit(u64::from(bits) - 1) { number - (BigInt::from(1) << bits) } else { number.clone() }
}

fn integer(op: IntOp, bits: u32, left: &BigInt, right: &BigInt) -> Outcome {
    let shift = u32::try_from(right).ok().filter(|&shift| shift < bits);
    Number(match (op, shift) {
        (IntOp::UDiv | IntOp::SDiv | IntOp::URem | IntOp::SRem, _) if right.sign() == Sign::NoSign => return Poison,
        (IntOp::Shl | IntOp::LShr | IntOp::AShr, None) => return Poison,
        (IntOp::Add, _) => left + right,
        (IntOp::Sub, _) => left - right,
        (IntOp::Mul, _) => left * right,
        (IntOp::UDiv, _) => left / right,
        (IntOp::URem, _) => left % right,
        (IntOp::SDiv, _) => signed(left, bits) / signed(right, bits),
        (IntOp::SRem, _) => signed(left, bits) % signed(right, bits),
        (IntOp::Shl, Some(shift)) => left << shift,
        (IntOp::LShr, Some(shift)) => left >> shift,
        (IntOp::AShr, Some(shift)) => signed(left, bits) >> shift,
        (IntOp::And, _) => left & right,
        (IntOp::Or, _) => left | right,
        (IntOp::Xor, _) => left ^ right,
    })
}

fn compare(predicate: IntPredicate, bits: u32, left: &BigInt, right: &BigInt) -> bool {
    use IntPredicate::*;
    let is_signed = matches!(predicate, Sgt | Sge | Slt | Sle);
    let order = if is_signed { signed(left, bits).cmp(&signed(right, bits)) } else { left.cmp(right) };
    match predicate {
        Eq => order.is_eq(),
        Ne => order.is_ne(),
        Ugt | Sgt => order.is_gt(),
        Uge | Sge => order.is_ge(),
        Ult | Slt => order.is_lt(),
        Ule | Sle => order.is_le(),
    }
}

/// Converts the leading 128 bits, whose last tells whether any later bit is set, and scales the result.
fn to_float(number: &BigInt, to: Float) -> Option<Outcome> {
    let magnitude = number.magnitude();
    let excess = magnitude.bits().saturating_sub(128);
    let is_inexact = magnitude.trailing_zeros().is_some_and(|zeros| zeros < excess);
    let leading = u128::try_from(magnitude >> excess).ok()? | u128::from(is_inexact);
    let bits = in_format!(to, F => {
        let value = F::from_u128(leading).value.scalbn(excess as i32);
        if number.sign() == Sign::Minus { -value } else { value }.to_bits()
    });
    Some(Number(bits.into()))
}

fn on_floats(opcode: Opcode, float: Float, to: &TypeKind, numbers: &[u128]) -> Option<Outcome> {
    let exact = |bits: u128| Some::<Quad>(in_format!(float, F => F::from_bits(bits).convert(&mut false).value));
    Some(Number(match (opcode, to, numbers) {
        (Opcode::FloatNegate, _, &[value]) => (value ^ 1 << (float.bits() - 1)).into(),
        (Opcode::Float(op), _, &[left, right]) => in_format!(float, F => {
            let (left, right) = (F::from_bits(left), F::from_bits(right));
            let result = match op {
                FloatOp::Add => left + right,
                FloatOp::Sub => left - right,
                FloatOp::Mul => left * right,
                FloatOp::Div => left / right,
                FloatOp::Rem => left.c_fmod(right),
            };
            result.value.to_bits().into()
        }),
        (Opcode::FloatCompare(predicate), _, &[left, right]) => {
            let bit = match exact(left)?.partial_cmp(&exact(right)?) {
                Some(Ordering::Equal) => 0,
                Some(Ordering::Greater) => 1,
                Some(Ordering::Less) => 2,
                None => 3,
            };
            (predicate as u8 >> bit & 1).into()
        }
        (Opcode::Cast(Cast::FPExt | Cast::FPTrunc), &TypeKind::Float(to), &[value]) => in_format!(to, F => {
            let converted: F = exact(value)?.convert(&mut false).value;
            converted.to_bits().into()
        }),
        (Opcode::Cast(cast @ (Cast::FPToUI | Cast::FPToSI)), &TypeKind::Int(bits), &[value]) => {
            return Some(to_integer(exact(value)?, bits, cast == Cast::FPToSI));
        }
        _ => return None,
    }))
}

fn to_integer(value: Quad, bits: u32, is_signed: bool) -> Outcome {
    if !value.is_finite() {
        return Poison;
    }
    let excess = if value.is_zero() { 0 } else { (value.ilogb() - 120).max(0) };
    let number = BigInt::from(value.scalbn(-excess).to_i128_r(128, Round::TowardZero, &mut false).value) << excess;
    let bound = BigInt::from(1) << (bits - u32::from(is_signed));
    let lowest = if is_signed { -&bound } else { BigInt::ZERO };
    if (lowest..bound).contains(&number) { Number(number) } else { Poison }
}

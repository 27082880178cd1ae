//! The instruction of each `convert_*` function.

use super::shape::Kind;
use crate::spirv::Op;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Number {
    Float,
    Signed,
    Unsigned,
}

use Number::*;

/// Each instruction with what it converts from and to.
const CONVERSIONS: [(Op, Number, Number); 9] = [
    (Op::FConvert, Float, Float),
    (Op::ConvertFToS, Float, Signed),
    (Op::ConvertFToU, Float, Unsigned),
    (Op::ConvertSToF, Signed, Float),
    (Op::ConvertUToF, Unsigned, Float),
    (Op::SConvert, Signed, Signed),
    (Op::UConvert, Unsigned, Unsigned),
    (Op::SatConvertSToU, Signed, Unsigned),
    (Op::SatConvertUToS, Unsigned, Signed),
];

impl Number {
    pub fn of(kind: Kind, unsigned: bool) -> Self {
        match (kind.is_float(), unsigned) {
            (true, _) => Float,
            (false, true) => Unsigned,
            (false, false) => Signed,
        }
    }
}

pub fn instruction(from: Number, to: Number, saturated: bool) -> Op {
    // Without saturation, only the operand's sign bears on a conversion between integers.
    let to = if from != Float && to != Float && !saturated { from } else { to };
    CONVERSIONS.iter().find(|row| (row.1, row.2) == (from, to)).map_or(Op::Bitcast, |row| row.0)
}

/// What a conversion instruction converts from and to.
pub fn numbers(op: Op) -> Option<(Number, Number)> {
    CONVERSIONS.iter().find(|row| row.0 == op).map(|row| (row.1, row.2))
}

/// Whether the instruction saturates without a decoration.
pub fn saturates(op: Op) -> bool {
    op == Op::SatConvertSToU || op == Op::SatConvertUToS
}

//! Between OpenCL C's fence flags, memory orders and scopes and SPIR-V's numbers for them.
//!
//! These may be run-time values, so each direction is a short chain of 32-bit arithmetic that can be either evaluated
//! or emitted.

use crate::spirv::Op;

/// One operation on the running value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Step {
    And(u32),
    Xor(u32),
    Add(u32),
    Multiply(u32),
    Remainder(u32),
    ShiftLeft(u32),
    ShiftRight(u32),
    /// Shifts this table right by the running value.
    LookUp(u32),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Recoding {
    pub to_spirv: &'static [Step],
    pub to_opencl: &'static [Step],
}

use Step::*;

/// `memory_scope`. Each table has a hexadecimal digit for each scope.
pub const SCOPE: Recoding = Recoding {
    to_spirv: &[And(7), ShiftLeft(2), LookUp(0x3_0124), And(15)],
    to_opencl: &[And(7), ShiftLeft(2), LookUp(0x2220_4123), And(15)],
};

/// `memory_order`: 2 to 5 are the bits 1 to 4 of the semantics. The way back has an octal digit for each half of those.
pub const ORDER: Recoding = Recoding {
    to_spirv: &[And(7), Xor(7), LookUp(0x40), And(0x1e)],
    to_opencl: &[ShiftRight(1), And(15), Remainder(9), Multiply(3), LookUp(0o555_544_320), And(7)],
};

/// `cl_mem_fence_flags`: the bits 0, 1 and 2 are the bits 8, 9 and 11 of the semantics.
pub const FENCE_FLAGS: Recoding = Recoding {
    to_spirv: &[And(7), ShiftLeft(2), LookUp(0xba98_3210), And(15), ShiftLeft(8)],
    to_opencl: &[ShiftRight(8), And(0xb), Add(4), Remainder(12), Xor(4)],
};

impl Step {
    /// The instruction and its constant operand, which is the second one but in a look-up.
    pub fn operation(self) -> (Op, u32) {
        match self {
            And(mask) => (Op::BitwiseAnd, mask),
            Xor(mask) => (Op::BitwiseXor, mask),
            Add(term) => (Op::IAdd, term),
            Multiply(factor) => (Op::IMul, factor),
            Remainder(divisor) => (Op::UMod, divisor),
            ShiftLeft(count) => (Op::ShiftLeftLogical, count),
            ShiftRight(number) | LookUp(number) => (Op::ShiftRightLogical, number),
        }
    }
}

pub fn evaluate(steps: &[Step], value: u32) -> u32 {
    steps.iter().fold(value, |value, step| match *step {
        And(mask) => value & mask,
        Xor(mask) => value ^ mask,
        Add(term) => value.wrapping_add(term),
        Multiply(factor) => value.wrapping_mul(factor),
        Remainder(divisor) => value % divisor,
        ShiftLeft(count) => value << count,
        ShiftRight(count) => value >> count,
        LookUp(table) => table >> value,
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn check(recoding: Recoding, pairs: &[(u32, u32)], unrelated_bits: u32) {
        for &(opencl, spirv) in pairs {
            assert_eq!(evaluate(recoding.to_spirv, opencl), spirv);
            assert_eq!(evaluate(recoding.to_opencl, spirv | unrelated_bits), opencl);
        }
    }

    #[test]
    fn both_directions_agree_with_the_specifications() {
        check(SCOPE, &[(0, 4), (1, 2), (2, 1), (3, 0), (4, 3)], 0);
        check(ORDER, &[(0, 0), (2, 2), (3, 4), (4, 8), (5, 16)], 0xf80);
        let flags = [0, 0x100, 0x200, 0x300, 0x800, 0x900, 0xa00, 0xb00];
        check(FENCE_FLAGS, &(0..).zip(flags).collect::<Vec<_>>(), 0x49e);
    }

    #[test]
    fn no_value_shifts_out_of_range() {
        for recoding in [SCOPE, ORDER, FENCE_FLAGS] {
            for value in (0..0x1000).chain([u32::MAX]) {
                assert!(evaluate(recoding.to_spirv, value) < 0x1000);
                assert!(evaluate(recoding.to_opencl, value) < 8);
            }
        }
    }
}

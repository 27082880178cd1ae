//! Integer operations at any width.

use smallvec::SmallVec;
use spivot_common::consumer::Extension;
use spivot_common::spirv::Op;
use spivot_llvm::ir::{IntOp, IntPredicate};

use super::Builder;
use crate::code::{Id, Ids, Ty};

/// Bounds the code for one operation, which grows with the square of the limbs.
pub const MAX_INT_BITS: u32 = 8192;
pub const LIMB_BITS: u32 = 64;

/// An LLVM integer, or a vector of them that stays a vector.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Int {
    pub bits: u32,
    pub lanes: u32,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Holding {
    Bool,
    Exact,
    /// The integer is held zero-extended to this width.
    Narrow(u32),
    /// An array of 64-bit limbs, from the least significant. The last is zero-extended.
    Limbs,
}

impl Int {
    pub const fn scalar(bits: u32) -> Self {
        Self { bits, lanes: 1 }
    }

    pub const fn with_bits(self, bits: u32) -> Self {
        Self { bits, ..self }
    }

    /// Whether OpenCL C has it.
    pub fn is_standard(self) -> bool {
        matches!(self.bits, 8 | 16 | 32 | 64)
    }

    /// The narrowest standard type that holds it, for at most 64 bits.
    pub fn container(self) -> Self {
        self.with_bits(self.bits.next_power_of_two().max(8))
    }

    pub fn limb_count(self) -> usize {
        self.bits.div_ceil(LIMB_BITS) as usize
    }
}

impl Builder<'_> {
    /// Whether SPIR-V has an integer of just this width here.
    #[inline]
    pub fn is_exact(&self, bits: u32) -> bool {
        use Extension::*;
        let any_width = [SPV_INTEL_arbitrary_precision_integers, SPV_ALTERA_arbitrary_precision_integers];
        match bits {
            8 | 16 | 32 | 64 => true,
            1 => false,
            _ => bits == 4 && self.allows(SPV_INTEL_int4) || any_width.into_iter().any(|one| self.allows(one)),
        }
    }

    #[inline]
    pub fn holding(&self, int: Int) -> Holding {
        match int.bits {
            1 => Holding::Bool,
            bits if self.is_exact(bits) => Holding::Exact,
            ..=LIMB_BITS => Holding::Narrow(int.container().bits),
            _ => Holding::Limbs,
        }
    }

    pub fn int_type(&mut self, int: Int) -> Ty {
        let scalar = match self.holding(int) {
            Holding::Bool | Holding::Exact => self.code.types.int(int.bits),
            Holding::Narrow(container) => self.code.types.int(container),
            Holding::Limbs => self.code.types.array(Ty::U64, int.limb_count() as u64),
        };
        self.code.types.vector(scalar, int.lanes)
    }

    /// The low bits of the limbs that `limb` gives by their positions.
    pub fn int_from_fn(&mut self, int: Int, limb: impl Fn(usize) -> u64) -> Id {
        let ty = self.int_type(int);
        let mut limbs: SmallVec<[u64; 4]> = (0..int.limb_count()).map(limb).collect();
        limbs[int.limb_count() - 1] &= u64::MAX >> (int.bits.wrapping_neg() % LIMB_BITS);
        if self.holding(int) != Holding::Limbs {
            return self.code.wide_constant(ty, &limbs);
        }
        let limbs: Ids = limbs.iter().map(|&limb| self.code.constant(Ty::U64, limb)).collect();
        self.code.constant_composite(ty, &limbs)
    }

    pub fn int_constant(&mut self, int: Int, value: i64) -> Id {
        self.int_from_fn(int, |limb| if limb == 0 { value } else { value >> 63 } as u64)
    }

    /// Ones in the bits from `low` up to but not including `high`.
    pub fn int_ones(&mut self, int: Int, low: u32, high: u32) -> Id {
        let below = |bit: u32, limb: usize| match bit.saturating_sub(limb as u32 * LIMB_BITS) {
            count @ ..LIMB_BITS => (1 << count) - 1,
            _ => u64::MAX,
        };
        self.int_from_fn(int, |limb| below(high, limb) & !below(low, limb))
    }

    /// The smallest and the largest value.
    pub fn int_range(&mut self, int: Int, signed: bool) -> (Id, Id) {
        let magnitude_bits = int.bits - u32::from(signed);
        (self.int_ones(int, magnitude_bits, int.bits), self.int_ones(int, 0, magnitude_bits))
    }

    #[inline]
    pub fn int_op(&mut self, op: IntOp, int: Int, left: Id, right: Id) -> Id {
        use IntOp::*;
        let opcode = match op {
            Add => Op::IAdd,
            Sub => Op::ISub,
            Mul => Op::IMul,
            UDiv => Op::UDiv,
            SDiv => Op::SDiv,
            URem => Op::UMod,
            SRem => Op::SRem,
            Shl => Op::ShiftLeftLogical,
            LShr => Op::ShiftRightLogical,
            AShr => Op::ShiftRightArithmetic,
            And => Op::BitwiseAnd,
            Or => Op::BitwiseOr,
            Xor => Op::BitwiseXor,
        };
        match self.holding(int) {
            Holding::Exact => self.binary(opcode, left, right),
            Holding::Bool => self.bool_op(op, left, right),
            Holding::Limbs => self.wide_op(op, int, left, right),
            Holding::Narrow(_) => {
                let left = if matches!(op, SDiv | SRem | AShr) { self.spread_sign(int.bits, left) } else { left };
                let right = if matches!(op, SDiv | SRem) { self.spread_sign(int.bits, right) } else { right };
                let result = self.binary(opcode, left, right);
                if matches!(op, UDiv | URem | LShr | And | Or | Xor) { result } else { self.keep_low(int.bits, result) }
            }
        }
    }

    /// An integer operation with a constant as its right operand.
    pub fn int_op_with(&mut self, op: IntOp, int: Int, left: Id, right: i64) -> Id {
        if right == 0 && !matches!(op, IntOp::And | IntOp::Mul) {
            return left;
        }
        let right = self.int_constant(int, right);
        self.int_op(op, int, left, right)
    }

    pub fn int_negate(&mut self, int: Int, value: Id) -> Id {
        let zero = self.int_constant(int, 0);
        self.int_op(IntOp::Sub, int, zero, value)
    }

    pub fn int_negate_if(&mut self, int: Int, condition: Id, value: Id) -> Id {
        let negated = self.int_negate(int, value);
        self.choose(condition, negated, value)
    }

    /// Whether it is negative, and its magnitude.
    pub fn sign_and_magnitude(&mut self, int: Int, value: Id) -> (Id, Id) {
        let negative = self.int_compare_with(IntPredicate::Slt, int, value, 0);
        (negative, self.int_negate_if(int, negative, value))
    }

    fn bool_op(&mut self, op: IntOp, left: Id, right: Id) -> Id {
        use IntOp::*;
        match op {
            Add | Sub | Xor => self.differ(left, right),
            Mul | And => self.binary(Op::LogicalAnd, left, right),
            Or => self.binary(Op::LogicalOr, left, right),
            // The only defined divisor is 1, and the only defined shift 0.
            UDiv | SDiv | Shl | LShr | AShr => left,
            URem | SRem => self.code.null(self.code.ty(left)),
        }
    }

    fn differ(&mut self, left: Id, right: Id) -> Id {
        if self.code.known_bits(right) == Some(1) {
            self.not(left)
        } else {
            self.binary(Op::LogicalNotEqual, left, right)
        }
    }

    pub fn not(&mut self, condition: Id) -> Id {
        self.test(Op::LogicalNot, &[condition])
    }

    pub fn and(&mut self, left: Id, right: Id) -> Id {
        self.binary(Op::LogicalAnd, left, right)
    }

    pub fn or(&mut self, left: Id, right: Id) -> Id {
        self.binary(Op::LogicalOr, left, right)
    }

    /// Clears all but the low bits of a standard integer.
    pub fn keep_low(&mut self, bits: u32, value: Id) -> Id {
        let ty = self.code.ty(value);
        if bits >= self.code.types.scalar_bits(ty) {
            return value;
        }
        let mask = self.code.constant(ty, (1 << bits) - 1);
        self.binary(Op::BitwiseAnd, value, mask)
    }

    /// Sign-extends the low bits of a standard integer in place.
    pub fn spread_sign(&mut self, bits: u32, value: Id) -> Id {
        let ty = self.code.ty(value);
        let unused = self.code.types.scalar_bits(ty).saturating_sub(bits);
        if unused == 0 {
            return value;
        }
        if let Some(known) = self.code.known_bits(value) {
            return self.code.constant(ty, ((known << (64 - bits)) as i64 >> (64 - bits)) as u64);
        }
        let unused = self.code.constant(ty, unused.into());
        let raised = self.binary(Op::ShiftLeftLogical, value, unused);
        self.binary(Op::ShiftRightArithmetic, raised, unused)
    }

    #[inline]
    pub fn int_compare(&mut self, predicate: IntPredicate, int: Int, left: Id, right: Id) -> Id {
        use IntPredicate::*;
        let (opcode, signed) = match predicate {
            Eq => (Op::IEqual, false),
            Ne => (Op::INotEqual, false),
            Ugt => (Op::UGreaterThan, false),
            Uge => (Op::UGreaterThanEqual, false),
            Ult => (Op::ULessThan, false),
            Ule => (Op::ULessThanEqual, false),
            Sgt => (Op::SGreaterThan, true),
            Sge => (Op::SGreaterThanEqual, true),
            Slt => (Op::SLessThan, true),
            Sle => (Op::SLessThanEqual, true),
        };
        match self.holding(int) {
            Holding::Limbs => self.wide_compare(predicate, int, left, right),
            Holding::Narrow(_) if signed => {
                let operands = [left, right].map(|operand| self.spread_sign(int.bits, operand));
                self.test(opcode, &operands)
            }
            Holding::Exact | Holding::Narrow(_) => self.test(opcode, &[left, right]),
            // As a signed number, true is -1.
            Holding::Bool => {
                let (combine, kept, inverted) = match predicate {
                    Eq => return self.binary(Op::LogicalEqual, left, right),
                    Ne => return self.differ(left, right),
                    Ugt | Slt => (Op::LogicalAnd, left, right),
                    Ult | Sgt => (Op::LogicalAnd, right, left),
                    Uge | Sle => (Op::LogicalOr, left, right),
                    Ule | Sge => (Op::LogicalOr, right, left),
                };
                let inverted = self.not(inverted);
                self.binary(combine, kept, inverted)
            }
        }
    }

    pub fn int_compare_with(&mut self, predicate: IntPredicate, int: Int, left: Id, right: i64) -> Id {
        let right = self.int_constant(int, right);
        self.int_compare(predicate, int, left, right)
    }

    /// Truncates or extends.
    pub fn int_resize(&mut self, from: Int, bits: u32, signed: bool, value: Id) -> Id {
        let to = from.with_bits(bits);
        match (self.holding(from), self.holding(to)) {
            _ if from == to => value,
            (Holding::Bool, _) => {
                let (set, clear) = (self.int_constant(to, if signed { -1 } else { 1 }), self.int_constant(to, 0));
                self.choose(value, set, clear)
            }
            (holding, Holding::Bool) => {
                let low = if holding == Holding::Limbs { self.extract(value, 0) } else { value };
                let low = self.keep_low(1, low);
                let zero = self.code.null(self.code.ty(low));
                self.test(Op::INotEqual, &[low, zero])
            }
            (Holding::Limbs, _) | (_, Holding::Limbs) => self.wide_resize(from, to, signed, value),
            (_, holding) => {
                let extends_sign = signed && bits > from.bits;
                let value = if extends_sign { self.spread_sign(from.bits, value) } else { value };
                let ty = self.int_type(to);
                let converted = self.convert_width(value, ty, extends_sign);
                let has_stray_bits = holding != Holding::Exact && (extends_sign || bits < from.bits);
                if has_stray_bits { self.keep_low(bits, converted) } else { converted }
            }
        }
    }

    /// Converts between two integer types that SPIR-V has.
    pub fn convert_width(&mut self, value: Id, ty: Ty, signed: bool) -> Id {
        if self.code.ty(value) == ty {
            return value;
        }
        self.op(if signed { Op::SConvert } else { Op::UConvert }, ty, &[value])
    }
}

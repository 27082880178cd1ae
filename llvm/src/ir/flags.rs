//! The flags of instructions, with their keywords and their bits in bitcode.

use bitflags::bitflags;

use super::{Cast, IntOp, Opcode};

bitflags! {
    /// The fast-math flags have the bits that they have in bitcode.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
    pub struct Flags: u32 {
        const NO_NANS = 1 << 1;
        const NO_INFINITIES = 1 << 2;
        const NO_SIGNED_ZEROS = 1 << 3;
        const ALLOW_RECIPROCAL = 1 << 4;
        const ALLOW_CONTRACTION = 1 << 5;
        const APPROXIMATE = 1 << 6;
        const ALLOW_REASSOCIATION = 1 << 7;
        const FAST = 0x7F << 1;
        const NO_UNSIGNED_WRAP = 1 << 8;
        const NO_SIGNED_WRAP = 1 << 9;
        const NO_WRAP = 3 << 8;
        const IN_BOUNDS = 1 << 10;
        const VOLATILE = 1 << 11;
        /// A debug record has the variable's address, and not its value.
        const DECLARES = 1 << 12;
        /// `Body::attachments` has something for this instruction.
        const HAS_METADATA = 1 << 13;
        /// This is `nusw` on a `getelementptr`. It is not set beside `IN_BOUNDS`, which implies it.
        const NO_SIGNED_OFFSET_WRAP = 1 << 14;
        /// This is `nuw` on a `getelementptr`.
        const NO_UNSIGNED_OFFSET_WRAP = 1 << 15;
        /// An `atomicrmw` on a vector need only be atomic for each lane.
        const ELEMENTWISE = 1 << 16;
        /// A variadic call with this flag passes its caller's further arguments on.
        const MUST_TAIL = 1 << 17;

        // Only a module that is loaded with `Detail::Everything` has the flags below.
        const TAIL = 1 << 18;
        const NO_TAIL = 1 << 19;
        const EXACT = 1 << 20;
        const DISJOINT = 1 << 21;
        const NON_NEGATIVE = 1 << 22;
        const SAME_SIGN = 1 << 23;
        const WEAK = 1 << 24;
        /// A `ptrtoint` is a `ptrtoaddr`.
        const ADDRESS_ONLY = 1 << 25;
        /// A debug record is a `#dbg_assign`, whose further operands are in `Body::extras`.
        const ASSIGNS = 1 << 26;
        /// A debug record is a `#dbg_label`, with the label in the place of the variable.
        const LABELS = 1 << 27;
        /// A debug record is a `#dbg_declare_value`.
        const DECLARES_VALUE = 1 << 28;
        const HINTS = 0x7FF << 18;
    }
}

/// Lists the keywords that follow an opcode, in the order in which LLVM prints them.
pub(crate) const FLAG_KEYWORDS: [(Flags, &str); 20] = [
    (Flags::WEAK, "weak"),
    (Flags::VOLATILE, "volatile"),
    (Flags::ELEMENTWISE, "elementwise"),
    (Flags::FAST, "fast"),
    (Flags::ALLOW_REASSOCIATION, "reassoc"),
    (Flags::NO_NANS, "nnan"),
    (Flags::NO_INFINITIES, "ninf"),
    (Flags::NO_SIGNED_ZEROS, "nsz"),
    (Flags::ALLOW_RECIPROCAL, "arcp"),
    (Flags::ALLOW_CONTRACTION, "contract"),
    (Flags::APPROXIMATE, "afn"),
    (Flags::NO_UNSIGNED_WRAP, "nuw"),
    (Flags::NO_SIGNED_WRAP, "nsw"),
    (Flags::IN_BOUNDS, "inbounds"),
    (Flags::NO_SIGNED_OFFSET_WRAP, "nusw"),
    (Flags::NO_UNSIGNED_OFFSET_WRAP, "nuw"),
    (Flags::EXACT, "exact"),
    (Flags::DISJOINT, "disjoint"),
    (Flags::NON_NEGATIVE, "nneg"),
    (Flags::SAME_SIGN, "samesign"),
];

/// Lists the keywords that stand before `call`.
pub(crate) const TAIL_KEYWORDS: [(Flags, &str); 3] =
    [(Flags::TAIL, "tail"), (Flags::MUST_TAIL, "musttail"), (Flags::NO_TAIL, "notail")];

/// Lists the kinds of debug record by what follows `#dbg_` or `llvm.dbg.`.
pub(crate) const DEBUG_RECORDS: [(Flags, &str); 5] = [
    (Flags::DECLARES, "declare"),
    (Flags::ASSIGNS, "assign"),
    (Flags::LABELS, "label"),
    (Flags::DECLARES_VALUE, "declare_value"),
    (Flags::empty(), "value"),
];

impl Opcode {
    /// Gives the flags that the operation can have in LLVM, apart from those of calls and debug records.
    #[inline]
    pub fn possible_flags(self) -> Flags {
        match self {
            Self::Int(IntOp::Add | IntOp::Sub | IntOp::Mul | IntOp::Shl) | Self::Cast(Cast::Trunc) => Flags::NO_WRAP,
            Self::Int(IntOp::UDiv | IntOp::SDiv | IntOp::LShr | IntOp::AShr) => Flags::EXACT,
            Self::Int(IntOp::Or) => Flags::DISJOINT,
            Self::IntCompare(_) => Flags::SAME_SIGN,
            Self::Cast(Cast::ZExt) => Flags::NON_NEGATIVE,
            Self::Cast(Cast::UIToFP) => Flags::NON_NEGATIVE | Flags::FAST,
            Self::Cast(Cast::SIToFP | Cast::FPTrunc | Cast::FPExt) => Flags::FAST,
            Self::Float(_) | Self::FloatNegate | Self::FloatCompare(_) => Flags::FAST,
            Self::Phi | Self::Select | Self::Call { .. } => Flags::FAST,
            Self::ElementPointer { .. } => {
                Flags::IN_BOUNDS | Flags::NO_SIGNED_OFFSET_WRAP | Flags::NO_UNSIGNED_OFFSET_WRAP
            }
            Self::Load(_) | Self::Store(_) => Flags::VOLATILE,
            Self::CompareExchange { .. } => Flags::VOLATILE | Flags::WEAK,
            Self::ReadModifyWrite(..) => Flags::VOLATILE | Flags::ELEMENTWISE,
            _ => Flags::empty(),
        }
    }
}

impl Flags {
    /// These have the lowest bit of a record's field, and no operation can have two of them.
    const IN_LOWEST_BIT: Self = Self::EXACT.union(Self::DISJOINT).union(Self::SAME_SIGN).union(Self::NON_NEGATIVE);

    /// Decodes the field that the record of an arithmetic operation, a cast, a comparison or an address has for flags.
    #[inline(always)]
    pub(crate) fn from_bitcode(opcode: Opcode, bits: u64) -> Self {
        if bits == 0 {
            return Self::empty();
        }
        let (bits, possible) = (bits as u32, opcode.possible_flags());
        let lowest = if bits & 1 == 0 { Self::empty() } else { Self::IN_LOWEST_BIT };
        let all = match opcode {
            Opcode::ElementPointer { .. } if bits & 1 != 0 => (bits & 4) << 13 | Self::IN_BOUNDS.bits(),
            Opcode::ElementPointer { .. } => (bits & 6) << 13,
            Opcode::Cast(Cast::UIToFP) => lowest.bits() | bits >> 1 & Self::FAST.bits(),
            // In old bitcode the lowest bit stands for all fast-math flags.
            _ if possible == Self::FAST && bits & 1 != 0 => Self::FAST.bits(),
            _ if possible == Self::FAST => bits,
            _ => lowest.bits() | (bits & 3) << 8,
        };
        Self::from_bits_retain(all) & possible
    }

    /// Reverses [`Self::from_bitcode`].
    #[inline]
    pub(crate) fn to_bitcode(self, opcode: Opcode) -> u64 {
        let (bits, fast_math) = (self.bits(), (self & Self::FAST).bits());
        let lowest = u32::from(self.intersects(Self::IN_LOWEST_BIT));
        u64::from(match opcode {
            Opcode::ElementPointer { .. } if self.contains(Self::IN_BOUNDS) => bits >> 13 & 4 | 3,
            Opcode::ElementPointer { .. } => bits >> 13 & 6,
            Opcode::Cast(Cast::UIToFP) => lowest | fast_math << 1,
            _ => lowest | fast_math | bits >> 8 & 3,
        })
    }
}

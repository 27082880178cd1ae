use std::ops::Range;

use super::{AttributesId, TypeId};
use crate::debug::Place;

#[derive(Clone, Debug)]
pub struct Instruction {
    pub opcode: Opcode,
    pub ty: TypeId,
    pub flags: Flags,
    /// Positions in `Module::operands`.
    pub operands: Range<u32>,
    pub place: Place,
}

/// Operands are in the order of LLVM's assembly language unless noted.
#[derive(Clone, Copy, Debug)]
pub enum Opcode {
    Return,
    /// The target; or the condition and both targets.
    Branch,
    /// The selector, the default, then each value and its target.
    Switch,
    Unreachable,
    /// Each value and its block.
    Phi,
    /// The callee, then the arguments.
    Call {
        signature: TypeId,
        attributes: AttributesId,
    },
    Int(IntOp),
    Float(FloatOp),
    FloatNegate,
    IntCompare(IntPredicate),
    FloatCompare(FloatPredicate),
    Cast(Cast),
    Select,
    Freeze,
    Alloca {
        content: TypeId,
        alignment_log2: u8,
    },
    Load(Access),
    Store(Access),
    ElementPointer {
        source: TypeId,
    },
    Fence(Access),
    CompareExchange {
        access: Access,
        failure: Ordering,
    },
    ReadModifyWrite(Access, AtomicOp),
    ExtractElement,
    InsertElement,
    /// Both vectors, then each lane's index.
    Shuffle,
    ExtractValue,
    InsertValue,
    /// With what it is called in a message.
    Unsupported(Inexpressible),
}

#[derive(Clone, Copy, Debug)]
pub enum Inexpressible {
    Exception,
    IndirectBranch,
    VariadicArgument,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum IntOp {
    Add,
    Sub,
    Mul,
    UDiv,
    SDiv,
    URem,
    SRem,
    Shl,
    LShr,
    AShr,
    And,
    Or,
    Xor,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FloatOp {
    Add,
    Sub,
    Mul,
    Div,
    Rem,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum IntPredicate {
    Eq,
    Ne,
    Ugt,
    Uge,
    Ult,
    Ule,
    Sgt,
    Sge,
    Slt,
    Sle,
}

/// LLVM's number, from 0 (`false`) to 15 (`true`).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct FloatPredicate(pub u8);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cast {
    /// `trunc`, `zext` or `sext`.
    Resize {
        signed: bool,
    },
    FloatToInt {
        signed: bool,
    },
    IntToFloat {
        signed: bool,
    },
    FloatResize,
    PointerToInt,
    IntToPointer,
    Bits,
    AddressSpace,
}

#[derive(Clone, Copy, Debug)]
pub struct Access {
    pub alignment_log2: u8,
    pub ordering: Ordering,
    /// A position in `Module::sync_scopes`.
    pub scope: u8,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ordering {
    NotAtomic,
    Relaxed,
    Acquire,
    Release,
    AcquireRelease,
    SequentiallyConsistent,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum AtomicOp {
    Exchange,
    Add,
    Sub,
    And,
    Nand,
    Or,
    Xor,
    SMax,
    SMin,
    UMax,
    UMin,
    FAdd,
    FSub,
    FMax,
    FMin,
    FMaximum,
    FMinimum,
    IncrementWrap,
    DecrementWrap,
    SubConditional,
    SubSaturating,
}

/// The same bits as the shim's `Flag`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Flags(pub u16);

impl Flags {
    pub const NO_UNSIGNED_WRAP: Self = Self(1 << 0);
    pub const NO_SIGNED_WRAP: Self = Self(1 << 1);
    pub const IN_BOUNDS: Self = Self(1 << 2);
    pub const VOLATILE: Self = Self(1 << 3);
    pub const NO_NANS: Self = Self(1 << 5);
    pub const NO_INFINITIES: Self = Self(1 << 6);
    pub const NO_SIGNED_ZEROS: Self = Self(1 << 7);
    pub const ALLOW_RECIPROCAL: Self = Self(1 << 8);
    pub const ALLOW_CONTRACTION: Self = Self(1 << 9);
    pub const ALLOW_REASSOCIATION: Self = Self(1 << 10);
    pub const FAST: Self = Self(0x7F << 5);
    pub const HAS_METADATA: Self = Self(1 << 12);
    pub const HAS_DEBUG_INFO: Self = Self(1 << 13);

    #[inline]
    pub fn has(self, flags: Self) -> bool {
        self.0 & flags.0 == flags.0
    }

    #[inline]
    pub fn has_any(self, flags: Self) -> bool {
        self.0 & flags.0 != 0
    }
}

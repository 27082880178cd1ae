//! Instructions, which also serve as constant expressions.

use smallvec::SmallVec;

use super::{AttributesId, BlockId, ConstantId, Convention, Flags, InstId, TypeId, coded};
use crate::metadata::NodeId;

pub type Operands = SmallVec<[Value; 3]>;

/// An operand. The first three kinds have a meaning only within their function.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Value {
    Parameter(u32),
    Instruction(InstId),
    Block(BlockId),
    Constant(ConstantId),
    /// An argument of an intrinsic.
    Metadata(NodeId),
    /// A step of `extractvalue` or `insertvalue`.
    Index(u32),
}

impl Value {
    #[inline]
    pub fn constant(self) -> Option<ConstantId> {
        match self {
            Self::Constant(constant) => Some(constant),
            _ => None,
        }
    }

    #[inline]
    pub fn instruction(self) -> Option<InstId> {
        match self {
            Self::Instruction(id) => Some(id),
            _ => None,
        }
    }

    #[inline]
    pub fn block(self) -> Option<BlockId> {
        match self {
            Self::Block(block) => Some(block),
            _ => None,
        }
    }
}

impl From<InstId> for Value {
    #[inline]
    fn from(id: InstId) -> Self {
        Self::Instruction(id)
    }
}

impl From<BlockId> for Value {
    #[inline]
    fn from(block: BlockId) -> Self {
        Self::Block(block)
    }
}

impl From<ConstantId> for Value {
    #[inline]
    fn from(constant: ConstantId) -> Self {
        Self::Constant(constant)
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Instruction {
    pub opcode: Opcode,
    pub ty: TypeId,
    pub flags: Flags,
    /// One more than a position in `Body::locations`, or 0 for none.
    pub location: u32,
    pub operands: Operands,
}

impl Instruction {
    #[inline(always)]
    pub fn new(opcode: Opcode, ty: TypeId, operands: &[Value]) -> Self {
        // This spares the usual few operands a call of `memcpy`.
        let at = |index: usize| operands.get(index).copied().unwrap_or(Value::Parameter(0));
        let operands = match operands.len() {
            count @ ..=3 => Operands::from_buf_and_len([at(0), at(1), at(2)], count),
            _ => Operands::from_vec(operands.to_vec()),
        };
        Self { opcode, ty, flags: Flags::empty(), location: 0, operands }
    }

    /// Gives the blocks that a terminator leads to, one for each edge.
    pub fn successors(&self) -> impl Iterator<Item = BlockId> + Clone {
        self.operands.iter().filter_map(|operand| operand.block())
    }

    /// Gives the steps of `extractvalue` or `insertvalue`.
    pub fn indices(&self) -> impl Iterator<Item = u32> {
        self.operands.iter().filter_map(|operand| if let &Value::Index(index) = operand { Some(index) } else { None })
    }
}

/// Operands are in the order of LLVM's assembly language unless noted. [`Instruction::operation`] names them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Opcode {
    Return,
    /// The target; or the condition and both targets.
    Branch,
    /// The selector, the default, then each value and its target.
    Switch,
    Unreachable,
    /// The operands are pairs of a value and the block that it comes from.
    Phi,
    /// The callee, then the arguments.
    Call {
        signature: TypeId,
        attributes: AttributesId,
        convention: Convention,
    },
    Int(IntOp),
    Float(FloatOp),
    FloatNegate,
    IntCompare(IntPredicate),
    FloatCompare(FloatPredicate),
    Cast(Cast),
    Select,
    Freeze,
    /// The operand is the number of elements.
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
    /// The operands are both vectors and then the mask, which is a constant.
    Shuffle,
    ExtractValue,
    InsertValue,
    VariadicArgument,
    /// `#dbg_value`, or `#dbg_declare` if the flags say so. The operands are the values that the expression computes
    /// from. They are no uses: they keep nothing alive, and need not be defined yet. None means optimised out.
    DebugRecord {
        variable: NodeId,
        expression: NodeId,
    },
}

impl Opcode {
    #[inline]
    pub fn is_terminator(self) -> bool {
        matches!(self, Self::Return | Self::Branch | Self::Switch | Self::Unreachable)
    }

    #[inline]
    pub fn is_debug_record(self) -> bool {
        matches!(self, Self::DebugRecord { .. })
    }

    #[inline]
    pub fn access_mut(&mut self) -> Option<&mut Access> {
        match self {
            Self::Load(access) | Self::Store(access) | Self::Fence(access) => Some(access),
            Self::CompareExchange { access, .. } | Self::ReadModifyWrite(access, _) => Some(access),
            _ => None,
        }
    }

    pub fn keyword(self) -> &'static str {
        match self {
            Self::Return => "ret",
            Self::Branch => "br",
            Self::Switch => "switch",
            Self::Unreachable => "unreachable",
            Self::Phi => "phi",
            Self::Call { .. } => "call",
            Self::Int(op) => op.keyword(),
            Self::Float(op) => op.keyword(),
            Self::FloatNegate => "fneg",
            Self::IntCompare(_) => "icmp",
            Self::FloatCompare(_) => "fcmp",
            Self::Cast(cast) => cast.keyword(),
            Self::Select => "select",
            Self::Freeze => "freeze",
            Self::Alloca { .. } => "alloca",
            Self::Load(_) => "load",
            Self::Store(_) => "store",
            Self::ElementPointer { .. } => "getelementptr",
            Self::Fence(_) => "fence",
            Self::CompareExchange { .. } => "cmpxchg",
            Self::ReadModifyWrite(..) => "atomicrmw",
            Self::ExtractElement => "extractelement",
            Self::InsertElement => "insertelement",
            Self::Shuffle => "shufflevector",
            Self::ExtractValue => "extractvalue",
            Self::InsertValue => "insertvalue",
            Self::VariadicArgument => "va_arg",
            Self::DebugRecord { .. } => "#dbg_value",
        }
    }
}

macro_rules! opcodes_from {
    ($($part:ident => $variant:ident),*) => {
        $(impl From<$part> for Opcode {
            #[inline]
            fn from(part: $part) -> Self {
                Self::$variant(part)
            }
        })*
    };
}

opcodes_from!(IntOp => Int, FloatOp => Float, IntPredicate => IntCompare, FloatPredicate => FloatCompare);

coded!(IntOp {
    Add = 0 "add", Sub = 1 "sub", Mul = 2 "mul", UDiv = 3 "udiv", SDiv = 4 "sdiv", URem = 5 "urem", SRem = 6 "srem",
    Shl = 7 "shl", LShr = 8 "lshr", AShr = 9 "ashr", And = 10 "and", Or = 11 "or", Xor = 12 "xor",
});

coded!(FloatOp { Add = 0 "fadd", Sub = 1 "fsub", Mul = 2 "fmul", Div = 4 "fdiv", Rem = 6 "frem", });

coded!(IntPredicate {
    Eq = 32 "eq", Ne = 33 "ne", Ugt = 34 "ugt", Uge = 35 "uge", Ult = 36 "ult", Ule = 37 "ule",
    Sgt = 38 "sgt", Sge = 39 "sge", Slt = 40 "slt", Sle = 41 "sle",
});

coded!(
    /// From the lowest, the bits of the code say whether it holds for equal, greater, less and unordered.
    FloatPredicate {
        False = 0 "false", Oeq = 1 "oeq", Ogt = 2 "ogt", Oge = 3 "oge", Olt = 4 "olt", Ole = 5 "ole", One = 6 "one",
        Ord = 7 "ord", Uno = 8 "uno", Ueq = 9 "ueq", Ugt = 10 "ugt", Uge = 11 "uge", Ult = 12 "ult", Ule = 13 "ule",
        Une = 14 "une", True = 15 "true",
    }
);

coded!(Cast {
    Trunc = 0 "trunc", ZExt = 1 "zext", SExt = 2 "sext", FPToUI = 3 "fptoui", FPToSI = 4 "fptosi", UIToFP = 5 "uitofp",
    SIToFP = 6 "sitofp", FPTrunc = 7 "fptrunc", FPExt = 8 "fpext", PtrToInt = 9 "ptrtoint", IntToPtr = 10 "inttoptr",
    BitCast = 11 "bitcast", AddrSpaceCast = 12 "addrspacecast",
});

coded!(Ordering {
    NotAtomic = 0 "", Unordered = 1 "unordered", Relaxed = 2 "monotonic", Acquire = 3 "acquire", Release = 4 "release",
    AcquireRelease = 5 "acq_rel", SequentiallyConsistent = 6 "seq_cst",
});

coded!(AtomicOp {
    Exchange = 0 "xchg", Add = 1 "add", Sub = 2 "sub", And = 3 "and", Nand = 4 "nand", Or = 5 "or", Xor = 6 "xor",
    SMax = 7 "max", SMin = 8 "min", UMax = 9 "umax", UMin = 10 "umin", FAdd = 11 "fadd", FSub = 12 "fsub",
    FMax = 13 "fmax", FMin = 14 "fmin", IncrementWrap = 15 "uinc_wrap", DecrementWrap = 16 "udec_wrap",
    SubConditional = 17 "usub_cond", SubSaturating = 18 "usub_sat", FMaximum = 19 "fmaximum", FMinimum = 20 "fminimum",
    FMaximumNumber = 21 "fmaximumnum", FMinimumNumber = 22 "fminimumnum",
});

impl AtomicOp {
    pub fn is_on_floats(self) -> bool {
        self.keyword().starts_with('f')
    }
}

/// How an instruction reaches memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Access {
    pub alignment_log2: u8,
    pub ordering: Ordering,
    /// A position in `Module::sync_scopes`.
    pub scope: u8,
}

impl Access {
    /// The scope that has no name.
    pub const SYSTEM_SCOPE: u8 = 1;

    /// Makes an access that is not atomic. The alignment must be a power of two.
    #[inline]
    pub fn plain(alignment: u64) -> Self {
        Self {
            alignment_log2: alignment.trailing_zeros() as u8,
            ordering: Ordering::NotAtomic,
            scope: Self::SYSTEM_SCOPE,
        }
    }
}

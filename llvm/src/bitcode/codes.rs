//! The numbers of blocks, and of the records in each.

macro_rules! codes {
    ($($group:ident { $($name:ident = $code:literal)* })*) => {
        $(pub mod $group {
            $(pub const $name: u32 = $code;)*
        })*
    };
}

codes! {
    block {
        INFO = 0  MODULE = 8  ATTRIBUTE_LISTS = 9  ATTRIBUTE_GROUPS = 10  CONSTANTS = 11  FUNCTION = 12
        IDENTIFICATION = 13  NAMES = 14  METADATA = 15  ATTACHMENTS = 16  TYPES = 17  USE_LISTS = 18  SUMMARY = 20
        BUNDLE_TAGS = 21  METADATA_KINDS = 22  STRING_TABLE = 23  FULL_SUMMARY = 24  SYNC_SCOPES = 26
    }
    identification { PRODUCER = 1  EPOCH = 2 }
    module {
        VERSION = 1  TRIPLE = 2  DATA_LAYOUT = 3  ASSEMBLY = 4  SECTION = 5  VARIABLE = 7  FUNCTION = 8  GC_NAME = 11
        COMDAT = 12  NAMES_OFFSET = 13  ALIAS = 14  SOURCE_FILE = 16  HASH = 17  IFUNC = 18  ASSEMBLY_PROPERTY = 19
        GUIDS = 20
    }
    attribute { LIST = 2  GROUP = 3 }
    ty {
        COUNT = 1  VOID = 2  LABEL = 5  OPAQUE = 6  INTEGER = 7  TYPED_POINTER = 8  ARRAY = 11  VECTOR = 12  METADATA = 16
        X86_MMX = 17  LITERAL_STRUCT = 18  NAME = 19  NAMED_STRUCT = 20  FUNCTION = 21  TOKEN = 22  X86_AMX = 24
        POINTER = 25  TARGET = 26  BYTE = 27
    }
    constant {
        SET_TYPE = 1  NULL = 2  UNDEF = 3  INTEGER = 4  WIDE_INTEGER = 5  FLOAT = 6  AGGREGATE = 7  STRING = 8
        C_STRING = 9  BINARY = 10  CAST = 11  OLD_GEP = 12  SELECT = 13  EXTRACT_ELEMENT = 14  INSERT_ELEMENT = 15
        SHUFFLE = 16  COMPARE = 17  RESIZING_SHUFFLE = 19  OLD_IN_BOUNDS_GEP = 20  BLOCK_ADDRESS = 21  DATA = 22
        OLD_IN_RANGE_GEP = 24  UNARY = 25  POISON = 26  DSO_LOCAL = 27  NO_CFI = 29  ASSEMBLY = 30  IN_RANGE_GEP = 31
        GEP = 32  POINTER_AUTH = 33  POINTER_AUTH_2 = 34  BYTE = 35  WIDE_BYTE = 36
    }
    metadata {
        STRING = 1  VALUE = 2  TUPLE = 3  NAME = 4  DISTINCT_TUPLE = 5  KIND = 6  NAMED_NODE = 10  ATTACHMENT = 11
        EXPRESSION = 29  STRINGS = 35  GLOBAL_ATTACHMENT = 36  INDEX_OFFSET = 38  INDEX = 39  ARGUMENT_LIST = 46
    }
    name { VALUE = 1  BLOCK = 2 }
    instruction {
        BLOCK_COUNT = 1  BINARY = 2  CAST = 3  EXTRACT_ELEMENT = 6  INSERT_ELEMENT = 7  SHUFFLE = 8  RETURN = 10
        BRANCH = 11  SWITCH = 12  INVOKE = 13  UNREACHABLE = 15  PHI = 16  ALLOCA = 19  LOAD = 20  VA_ARG = 23
        EXTRACT_VALUE = 26  INSERT_VALUE = 27  COMPARE = 28  SELECT = 29  INDIRECT_BRANCH = 31  SAME_LOCATION = 33
        CALL = 34  LOCATION = 35  FENCE = 36  RESUME = 39  ATOMIC_LOAD = 41  GEP = 43  STORE = 44  ATOMIC_STORE = 45
        COMPARE_EXCHANGE = 46  LANDING_PAD = 47  CATCH_PAD = 50
        CLEANUP_PAD = 51  CATCH_SWITCH = 52  OPERAND_BUNDLE = 55  UNARY = 56  CALL_BRANCH = 57  FREEZE = 58
        READ_MODIFY_WRITE = 59  BLOCK_ADDRESS_USERS = 60  DEBUG_VALUE = 61  DEBUG_DECLARE = 62  DEBUG_ASSIGN = 63
        DEBUG_SIMPLE_VALUE = 64  DEBUG_LABEL = 65  DEBUG_DECLARE_VALUE = 66
    }
}

use crate::ir::{Flags, Float};

/// The records of debug records, by the flag that tells them from a `#dbg_value`.
pub const DEBUG_RECORD_CODES: [(Flags, u32); 4] = [
    (Flags::DECLARES, instruction::DEBUG_DECLARE),
    (Flags::ASSIGNS, instruction::DEBUG_ASSIGN),
    (Flags::LABELS, instruction::DEBUG_LABEL),
    (Flags::DECLARES_VALUE, instruction::DEBUG_DECLARE_VALUE),
];
/// The number of the cast `ptrtoaddr`.
pub const POINTER_TO_ADDRESS: u64 = 13;
/// The operation of an `atomicrmw` has this bit for `elementwise`.
pub const ELEMENTWISE: u64 = 1 << 5;

/// The records of the floating-point types.
pub const FLOATS: [(u32, Float); 7] = [
    (3, Float::Single),
    (4, Float::Double),
    (10, Float::Half),
    (13, Float::X86Extended),
    (14, Float::Quad),
    (15, Float::DoubleDouble),
    (23, Float::BFloat),
];

/// The place of a function's own attributes in a group. 0 is the result's, and the parameters' follow that.
pub const FUNCTION_PLACE: u64 = u32::MAX as u64;

/// How an attribute starts in a group.
pub mod attribute_form {
    pub const FLAG: u64 = 0;
    pub const NUMBER: u64 = 1;
    pub const KEY: u64 = 3;
    pub const KEY_AND_VALUE: u64 = 4;
    pub const NO_TYPE: u64 = 5;
    pub const TYPE: u64 = 6;
    pub const RANGE: u64 = 7;
    pub const RANGES: u64 = 8;
}

/// Bits of a call's second field, above the convention.
pub const CALL_HAS_TYPE: u64 = 1 << 15;
pub const CALL_HAS_FAST_MATH: u64 = 1 << 17;
pub const TAIL_BITS: [(Flags, u64); 3] = [(Flags::MUST_TAIL, 1 << 14 | 1), (Flags::TAIL, 1), (Flags::NO_TAIL, 1 << 16)];
/// Bits of an `alloca`'s alignment field.
pub const ALLOCA_HAS_TYPE: u64 = 1 << 6;
pub const ALLOCA_IS_SPECIAL: u64 = 1 << 5 | 1 << 7;

/// Where the record of a global has the parts of its [`crate::ir::Symbol`].
pub struct SymbolFields {
    pub visibility: usize,
    pub unnamed_address: usize,
    pub dll_storage: usize,
    pub dso_local: usize,
    pub comdat: Option<usize>,
}

pub const VARIABLE_SYMBOL: SymbolFields =
    SymbolFields { visibility: 8, unnamed_address: 10, dll_storage: 12, dso_local: 15, comdat: Some(13) };
pub const FUNCTION_SYMBOL: SymbolFields =
    SymbolFields { visibility: 9, unnamed_address: 11, dll_storage: 13, dso_local: 17, comdat: Some(14) };
pub const ALIAS_SYMBOL: SymbolFields =
    SymbolFields { visibility: 6, unnamed_address: 9, dll_storage: 7, dso_local: 10, comdat: None };

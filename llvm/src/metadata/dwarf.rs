//! The numbers that DWARF and LLVM give to tags, encodings and flags.

use super::{Kind, Link, Node, NodeId};

/// `DW_TAG_*`.
pub mod tag {
    pub const ARRAY: u32 = 0x01;
    pub const CLASS: u32 = 0x02;
    pub const ENUMERATION: u32 = 0x04;
    pub const IMPORTED_DECLARATION: u32 = 0x08;
    pub const MEMBER: u32 = 0x0d;
    pub const POINTER: u32 = 0x0f;
    pub const REFERENCE: u32 = 0x10;
    pub const STRING: u32 = 0x12;
    pub const STRUCTURE: u32 = 0x13;
    pub const TYPEDEF: u32 = 0x16;
    pub const UNION: u32 = 0x17;
    pub const INHERITANCE: u32 = 0x1c;
    pub const MEMBER_POINTER: u32 = 0x1f;
    pub const BASE: u32 = 0x24;
    pub const CONST: u32 = 0x26;
    pub const TEMPLATE_TYPE: u32 = 0x2f;
    pub const TEMPLATE_VALUE: u32 = 0x30;
    pub const VARIABLE: u32 = 0x34;
    pub const VOLATILE: u32 = 0x35;
    pub const RESTRICT: u32 = 0x37;
    pub const IMPORTED_MODULE: u32 = 0x3a;
    pub const UNSPECIFIED: u32 = 0x3b;
    pub const RVALUE_REFERENCE: u32 = 0x42;
    pub const ATOMIC: u32 = 0x47;
    pub const TEMPLATE_TEMPLATE: u32 = 0x4106;
    pub const TEMPLATE_PACK: u32 = 0x4107;
}

/// `DW_ATE_*`.
pub mod encoding {
    pub const SIGNED: u32 = 5;
    pub const SIGNED_CHAR: u32 = 6;
    pub const UNSIGNED: u32 = 7;
    pub const UNSIGNED_CHAR: u32 = 8;
}

/// LLVM's `DIFlags`.
pub mod flag {
    pub const ACCESS: u32 = 3;
    pub const FORWARD_DECLARATION: u32 = 1 << 2;
    pub const ARTIFICIAL: u32 = 1 << 6;
    pub const VECTOR: u32 = 1 << 11;
    pub const STATIC_MEMBER: u32 = 1 << 12;
    pub const LVALUE_REFERENCE: u32 = 1 << 13;
    pub const RVALUE_REFERENCE: u32 = 1 << 14;
    pub const EXPORT_SYMBOLS: u32 = 1 << 15;
    pub const BIT_FIELD: u32 = 1 << 19;
}

/// LLVM's `DISPFlags`, which records also use for units and global variables.
pub mod trait_flag {
    pub const LOCAL: u32 = 1 << 2;
    pub const DEFINITION: u32 = 1 << 3;
    pub const OPTIMIZED: u32 = 1 << 4;
}

/// LLVM's kinds of checksum from 1: the name, and the number of hexadecimal digits.
pub const CHECKSUMS: [(&str, usize); 3] = [("CSK_MD5", 32), ("CSK_SHA1", 40), ("CSK_SHA256", 64)];

/// `DW_OP_*`.
pub mod op {
    pub const DEREF: u64 = 0x06;
    pub const CONSTU: u64 = 0x10;
    pub const CONSTS: u64 = 0x11;
    pub const SWAP: u64 = 0x16;
    pub const XDEREF: u64 = 0x18;
    pub const EQ: u64 = 0x29;
    pub const NE: u64 = 0x2e;
    pub const LIT0: u64 = 0x30;
    pub const LIT31: u64 = 0x4f;
    pub const STACK_VALUE: u64 = 0x9f;
    pub const FRAGMENT: u64 = 0x1000;
    pub const CONVERT: u64 = 0x1001;
    pub const ARG: u64 = 0x1005;
}

/// The operations of an expression, each followed by its operands. The last may be cut short.
pub fn steps(mut words: &[u64]) -> impl Iterator<Item = &[u64]> {
    std::iter::from_fn(move || {
        let operands = match *words.first()? {
            op::FRAGMENT | op::CONVERT | 0x1006 | 0x1007 | 0x92 => 2,
            op::CONSTU | op::CONSTS | op::ARG | 0x23 | 0x70..=0x90 | 0x94 | 0x1002 | 0x1003 => 1,
            _ => 0,
        };
        words.split_off(..words.len().min(1 + operands))
    })
}

impl Node {
    pub fn is(&self, kind: Kind, tag: u32) -> bool {
        self.kind == kind && self.tag == tag
    }

    /// A class, structure or union.
    pub fn is_class(&self) -> bool {
        self.kind == Kind::CompositeType && matches!(self.tag, tag::CLASS | tag::STRUCTURE | tag::UNION)
    }

    pub fn is_pointer(&self) -> bool {
        self.kind == Kind::DerivedType && matches!(self.tag, tag::POINTER | tag::REFERENCE | tag::RVALUE_REFERENCE)
    }

    pub fn holds_integer(&self) -> bool {
        self.kind == Kind::BasicType || self.is(Kind::CompositeType, tag::ENUMERATION)
    }

    pub fn is_definition(&self) -> bool {
        self.traits & trait_flag::DEFINITION != 0
    }

    /// Gives the type that a typedef or a qualifier stands for, which has the same size and encoding.
    pub fn same_representation(&self) -> Option<NodeId> {
        let renames = matches!(self.tag, tag::TYPEDEF | tag::CONST | tag::VOLATILE | tag::RESTRICT | tag::ATOMIC);
        (self.kind == Kind::DerivedType && renames).then(|| self[Link::Type])
    }

    pub fn is_local_scope(&self) -> bool {
        matches!(self.kind, Kind::Block | Kind::BlockFile) || self.kind == Kind::Subprogram && self.is_definition()
    }

    /// Gives the scope around a lexical block.
    pub fn around_block(&self) -> Option<NodeId> {
        matches!(self.kind, Kind::Block | Kind::BlockFile).then(|| self[Link::Scope])
    }
}

//! The numbers of DWARF and LLVM, and their counterparts in SPIR-V's debug sets.

use super::layout::Set;
use super::{Graph, Kind, Link, Node, NodeId, Shortcuts};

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

/// Pairs of numbers that mean the same: DWARF's or LLVM's, then SPIR-V's. The first match counts.
pub struct Pairs(&'static [(u32, u32)]);

impl Pairs {
    pub fn to_spirv(&self, llvm: u32) -> Option<u32> {
        self.0.iter().find(|pair| pair.0 == llvm).map(|pair| pair.1)
    }

    pub fn to_llvm(&self, spirv: u32) -> Option<u32> {
        self.0.iter().find(|pair| pair.1 == spirv).map(|pair| pair.0)
    }

    fn bits_to_spirv(&self, llvm: u32) -> u32 {
        self.0.iter().filter(|pair| pair.0 & llvm != 0).fold(0, |bits, pair| bits | pair.1)
    }

    fn bits_to_llvm(&self, spirv: u32) -> u32 {
        self.0.iter().filter(|pair| pair.1 & spirv != 0).fold(0, |bits, pair| bits | pair.0)
    }
}

/// Address, boolean, float, signed, signed char, unsigned, unsigned char; and UTF, which is unsigned.
pub const ENCODINGS: Pairs = Pairs(&[(1, 1), (2, 2), (4, 3), (5, 4), (6, 5), (7, 6), (8, 7), (0x10, 6)]);
pub const COMPOSITES: Pairs = Pairs(&[(tag::CLASS, 0), (tag::STRUCTURE, 1), (tag::UNION, 2)]);
pub const QUALIFIERS: Pairs = Pairs(&[(tag::CONST, 0), (tag::VOLATILE, 1), (tag::RESTRICT, 2), (tag::ATOMIC, 3)]);
pub const IMPORTS: Pairs = Pairs(&[(tag::IMPORTED_MODULE, 0), (tag::IMPORTED_DECLARATION, 1)]);
/// SPIR's address spaces, and the storage classes Function, CrossWorkgroup, UniformConstant, Workgroup and Generic.
pub const ADDRESS_SPACES: Pairs = Pairs(&[(0, 7), (1, 5), (2, 0), (3, 4), (4, 8), (5, 5), (6, 5)]);

/// LLVM's kinds of checksum from 1: the name, and the number of hexadecimal digits.
pub const CHECKSUMS: [(&str, usize); 3] = [("CSK_MD5", 32), ("CSK_SHA1", 40), ("CSK_SHA256", 64)];

/// Private and protected have each other's number in SPIR-V.
const FLAGS: Pairs = Pairs(&[
    (1, 2),
    (2, 1),
    (flag::FORWARD_DECLARATION, 0x10),
    (flag::ARTIFICIAL, 0x20),
    (1 << 7, 0x40),   // explicit
    (1 << 8, 0x80),   // prototyped
    (1 << 10, 0x100), // object pointer
    (flag::STATIC_MEMBER, 0x200),
    (flag::LVALUE_REFERENCE, 0x800),
    (flag::RVALUE_REFERENCE, 0x1000),
    (1 << 24, 0x4000),  // enum class
    (1 << 22, 0x8000),  // passed by value
    (1 << 23, 0x10000), // passed by reference
]);
const TRAITS: Pairs = Pairs(&[(trait_flag::LOCAL, 4), (trait_flag::DEFINITION, 8), (trait_flag::OPTIMIZED, 0x2000)]);
/// Only NonSemantic.Shader.DebugInfo.200 has this flag.
pub const SPIRV_BIT_FIELD: u32 = 1 << 18;

pub fn flags_to_spirv(flags: u32, traits: u32, set: Set) -> u32 {
    let bit_field = if set == Set::Shader200 && flags & flag::BIT_FIELD != 0 { SPIRV_BIT_FIELD } else { 0 };
    FLAGS.bits_to_spirv(flags) | TRAITS.bits_to_spirv(traits) | bit_field
}

/// The flags and traits, without the combinations that LLVM forbids.
pub fn flags_to_llvm(spirv: u32) -> (u32, u32) {
    let mut flags = FLAGS.bits_to_llvm(spirv);
    for exclusive in [flag::LVALUE_REFERENCE | flag::RVALUE_REFERENCE, 3 << 22] {
        if flags & exclusive == exclusive {
            flags &= !exclusive;
        }
    }
    (flags, TRAITS.bits_to_llvm(spirv))
}

/// `DW_LANG_C89` stands for SPIR-V's Unknown.
const C89: u32 = 0x01;

/// OpenCL C and the dialects of C; C++ for OpenCL and the dialects of C++; then what is only read.
#[rustfmt::skip]
const CORE_LANGUAGES: Pairs = Pairs(&[
    (0x15, 3), (0x02, 3), (0x0c, 3), (0x1d, 3), (0x2c, 3),
    (0x21, 6), (0x04, 6), (0x19, 6), (0x1a, 6), (0x2a, 6), (0x2b, 6), (0x21, 4), (0x21, 7),
]);

/// Python, Julia, Rust, D, Fortran 77 to 2018, C to C17 and C++ to C++20, as translators number them;
/// then the numbers that the set's draft specification has for them.
#[rustfmt::skip]
const MORE_LANGUAGES: Pairs = Pairs(&[
    (0x14, 200), (0x1f, 201), (0x1c, 202), (0x13, 203),
    (0x07, 204), (0x08, 205), (0x0e, 206), (0x22, 207), (0x23, 208), (0x2d, 209),
    (0x02, 210), (0x0c, 211), (0x1d, 212), (0x2c, 213),
    (0x04, 214), (0x19, 215), (0x1a, 216), (0x21, 217), (0x2a, 218), (0x2b, 219),
    (0x14, 101), (0x1f, 102), (0x1c, 103), (0x13, 104), (0x0e, 105), (0x22, 106), (0x23, 107), (0x02, 108),
    (0x0c, 109), (0x1d, 110), (0x04, 111), (0x19, 112), (0x1a, 113), (0x21, 114), (0x2a, 115), (0x2b, 116),
]);

pub fn language_to_spirv(language: u32, set: Set) -> u32 {
    let exact = MORE_LANGUAGES.to_spirv(language).filter(|_| set == Set::Shader200);
    exact.or(CORE_LANGUAGES.to_spirv(language)).unwrap_or(0)
}

/// Where an array starts unless it says otherwise: 1 in Fortran, Julia, Ada, Pascal and their like.
pub fn first_index(language: u32) -> i64 {
    matches!(language, 0x03 | 0x05..=0x0a | 0x0d..=0x0f | 0x17 | 0x1f | 0x22 | 0x23 | 0x2d..=0x2f).into()
}

pub fn language_to_llvm(language: u32) -> u32 {
    MORE_LANGUAGES.to_llvm(language).or(CORE_LANGUAGES.to_llvm(language)).unwrap_or(C89)
}

impl Node {
    pub fn is(&self, kind: Kind, tag: u32) -> bool {
        self.kind == kind && self.tag == tag
    }

    /// A class, structure or union.
    pub fn is_class(&self) -> bool {
        self.kind == Kind::CompositeType && COMPOSITES.to_spirv(self.tag).is_some()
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

    /// For a typedef or a qualifier, the type that has the same size and encoding.
    pub fn same_representation(&self) -> Option<NodeId> {
        let renames = self.tag == tag::TYPEDEF || QUALIFIERS.to_spirv(self.tag).is_some();
        (self.kind == Kind::DerivedType && renames).then(|| self[Link::TYPE])
    }

    /// For a block, the scope around it.
    pub fn around_block(&self) -> Option<NodeId> {
        matches!(self.kind, Kind::Block | Kind::BlockFile).then(|| self[Link::SCOPE])
    }
}

/// How the constants of a type are read.
#[derive(Clone, Copy)]
pub struct Numbers {
    pub width: u64,
    pub signed: bool,
}

impl Numbers {
    /// `representations` steps by [`Node::same_representation`]. Whatever is not a basic type counts as signed.
    pub fn of(ty: NodeId, graph: &Graph, representations: &mut Shortcuts) -> Self {
        Self::of_node(&graph[representations.end(graph, ty)], graph, representations)
    }

    /// For a type that is neither a typedef nor qualified.
    pub fn of_node<'a>(mut ty: &'a Node, graph: &'a Graph, representations: &mut Shortcuts) -> Self {
        let width = if (1..64).contains(&ty.size) { ty.size } else { 64 };
        if ty.is(Kind::CompositeType, tag::ENUMERATION) {
            ty = &graph[representations.end(graph, ty[Link::TYPE])];
        }
        Self {
            width,
            signed: ty.kind != Kind::BasicType || matches!(ty.number, encoding::SIGNED | encoding::SIGNED_CHAR),
        }
    }

    /// The value of this type that the low `width` bits stand for, extended to 64 bits.
    pub fn extend(self, bits: u64, width: u64) -> u64 {
        let unused = 64 - width.clamp(1, self.width);
        if self.signed { ((bits << unused) as i64 >> unused) as u64 } else { bits << unused >> unused }
    }
}

/// Whether a path ignores the directory that it is in, on either kind of host.
pub fn is_absolute(path: &[u8]) -> bool {
    matches!(path, [b'/' | b'\\', ..] | [_, b':', b'/' | b'\\', ..])
}

//! The counterparts of DWARF's and LLVM's numbers in SPIR-V's debug sets.

pub use spivot_llvm::metadata::dwarf::{CHECKSUMS, encoding, flag, tag, trait_flag};
use spivot_llvm::metadata::{Graph, Kind, Link, Node, NodeId, Shortcuts};

use super::layout::Set;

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

    /// Gives the representation of a type that is neither a typedef nor qualified.
    pub fn of_node<'a>(mut ty: &'a Node, graph: &'a Graph, representations: &mut Shortcuts) -> Self {
        let width = if (1..64).contains(&ty.size) { ty.size } else { 64 };
        if ty.is(Kind::CompositeType, tag::ENUMERATION) {
            ty = &graph[representations.end(graph, ty[Link::Type])];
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

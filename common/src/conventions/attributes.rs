//! Attributes of functions and parameters, linkage, and the flags and metadata of instructions.

use spivot_llvm::ir::{Attr, Flags, Linkage};

use super::Metadata;
use crate::consumer::Extension;
use crate::spirv::{
    Decoration, FPFastMathMode, FunctionControl, FunctionParameterAttribute as Passing, LinkageType, MemoryAccess,
};

pub const FUNCTION_CONTROLS: &[(Attr, FunctionControl)] = &[
    (Attr::OptNone, FunctionControl::OptNoneEXT),
    (Attr::NoInline, FunctionControl::DontInline),
    (Attr::AlwaysInline, FunctionControl::Inline),
];

pub const INTEGER_PASSING: &[(Attr, Passing)] = &[(Attr::ZeroExt, Passing::Zext), (Attr::SignExt, Passing::Sext)];

/// `NoCapture` is `captures(none)`, which has an operand and so no row.
pub const POINTER_PASSING: &[(Attr, Passing)] = &[
    (Attr::ByVal, Passing::ByVal),
    (Attr::StructRet, Passing::Sret),
    (Attr::NoAlias, Passing::NoAlias),
    (Attr::ReadOnly, Passing::NoWrite),
    (Attr::ReadNone, Passing::NoReadWrite),
];

/// The linkages of definitions that several modules may have, each with the extension that SPIR-V needs for it.
/// `weak_odr` has no row: a linker may discard LinkOnceODR where nothing in the module uses it.
pub const MERGED_LINKAGES: &[(Linkage, LinkageType, Extension)] = &[
    (Linkage::LinkOnceOdr, LinkageType::LinkOnceODR, Extension::SPV_KHR_linkonce_odr),
    (Linkage::Weak, LinkageType::WeakAMD, Extension::SPV_AMD_weak_linkage),
    (Linkage::LinkOnce, LinkageType::WeakAMD, Extension::SPV_AMD_weak_linkage),
    (Linkage::Common, LinkageType::WeakAMD, Extension::SPV_AMD_weak_linkage),
];

pub const WRAPPING: &[(Flags, Decoration)] =
    &[(Flags::NO_SIGNED_WRAP, Decoration::NoSignedWrap), (Flags::NO_UNSIGNED_WRAP, Decoration::NoUnsignedWrap)];

pub const FAST_MATH: &[(Flags, FPFastMathMode)] = &[
    (Flags::NO_NANS, FPFastMathMode::NotNaN),
    (Flags::NO_INFINITIES, FPFastMathMode::NotInf),
    (Flags::NO_SIGNED_ZEROS, FPFastMathMode::NSZ),
    (Flags::ALLOW_RECIPROCAL, FPFastMathMode::AllowRecip),
    (Flags::FAST, FPFastMathMode::Fast),
];

/// The modes that need an extension.
pub const EXTENDED_FAST_MATH: &[(Flags, FPFastMathMode)] = &[
    (Flags::ALLOW_CONTRACTION, FPFastMathMode::AllowContract),
    (Flags::ALLOW_REASSOCIATION, FPFastMathMode::AllowReassoc),
];

/// Gives LLVM's flags for those of SPIR-V.
pub fn fast_math_flags(mode: FPFastMathMode) -> Flags {
    let is_fast = |&(_, bit): &(Flags, FPFastMathMode)| bit == FPFastMathMode::Fast || mode.contains(bit);
    if mode.contains(FPFastMathMode::AllowTransform) && FAST_MATH.iter().all(is_fast) {
        return Flags::FAST;
    }
    let implied = (Flags::ALLOW_REASSOCIATION | Flags::ALLOW_CONTRACTION, FPFastMathMode::AllowTransform);
    let rows = FAST_MATH.iter().chain(EXTENDED_FAST_MATH).copied().chain([implied]);
    rows.filter(|row| mode.contains(row.1)).map(|row| row.0).collect()
}

/// Each list of alias scopes as an operand of a load or a store, in the order of those, and as a decoration of a call.
pub const ALIAS_LISTS: [(Metadata, MemoryAccess, Decoration); 2] = [
    (Metadata::AliasScopes, MemoryAccess::AliasScopeINTELMask, Decoration::AliasScopeINTEL),
    (Metadata::NoAlias, MemoryAccess::NoAliasINTELMask, Decoration::NoAliasINTEL),
];

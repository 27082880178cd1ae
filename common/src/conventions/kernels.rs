//! The metadata of a kernel.

use spivot_llvm::ir::{Float, TypeKind};

use super::Metadata;
use crate::spirv::ExecutionMode;

/// Metadata whose numbers are the operands of an execution mode.
#[derive(Clone, Copy)]
pub struct SizeMode {
    pub metadata: Metadata,
    pub mode: ExecutionMode,
    /// The mode that has constants in place of literals.
    pub by_ids: Option<ExecutionMode>,
    /// Metadata that has fewer numbers means 1 for the rest.
    pub count: usize,
}

pub const SIZE_MODES: [SizeMode; 3] = [
    SizeMode {
        metadata: Metadata::WorkGroupSize,
        mode: ExecutionMode::LocalSize,
        by_ids: Some(ExecutionMode::LocalSizeId),
        count: 3,
    },
    SizeMode {
        metadata: Metadata::WorkGroupSizeHint,
        mode: ExecutionMode::LocalSizeHint,
        by_ids: Some(ExecutionMode::LocalSizeHintId),
        count: 3,
    },
    SizeMode { metadata: Metadata::SubGroupSize, mode: ExecutionMode::SubgroupSize, by_ids: None, count: 1 },
];

/// OpenCL C's signed scalar types, in the order of their numbers in `VecTypeHint`.
pub const SCALARS: &[(&str, TypeKind)] = &[
    ("char", TypeKind::Int(8)),
    ("short", TypeKind::Int(16)),
    ("int", TypeKind::Int(32)),
    ("long", TypeKind::Int(64)),
    ("half", TypeKind::Float(Float::Half)),
    ("float", TypeKind::Float(Float::Single)),
    ("double", TypeKind::Float(Float::Double)),
];

/// The type in `vec_type_hint`. Its execution mode has the lanes in the upper half of a word, and the scalar in the
/// lower.
pub struct VectorTypeHint<'a> {
    pub scalar: &'a TypeKind,
    pub lanes: Option<u32>,
}

impl VectorTypeHint<'_> {
    pub fn from_word(word: u32) -> Option<Self> {
        let (_, scalar) = SCALARS.get(word as usize & 0xFFFF)?;
        Some(Self { scalar, lanes: Some(word >> 16).filter(|&lanes| lanes != 0) })
    }

    pub fn word(&self) -> Option<u32> {
        let scalar = SCALARS.iter().position(|row| row.1 == *self.scalar)?;
        Some(self.lanes.unwrap_or(0) << 16 | scalar as u32)
    }
}

/// The access qualifiers in `kernel_arg_access_qual`, by SPIR-V's numbers for them.
pub const ACCESSES: [&str; 3] = ["read_only", "write_only", "read_write"];

/// How an `OpString` starts that keeps a list of a kernel's metadata. A dot follows, then each item and a comma:
/// `kernel_arg_type.fill.int*,float,`.
pub fn string_key(metadata: Metadata, kernel: &[u8]) -> Vec<u8> {
    [metadata.name().as_bytes(), b".", kernel].concat()
}

//! How LLVM IR says what SPIR-V says, apart from the builtins, which are in [`crate::registry`].
//!
//! Each convention stands here once. The writer reads a table from its LLVM side, and the reader from its SPIR-V side,
//! so the two cannot drift apart.

mod atomics;
pub mod attributes;
mod call_note;
pub mod kernels;
pub mod loops;
mod names;
pub mod reflection;
mod sampler;
pub mod space;
pub mod vendors;

pub use atomics::READ_MODIFY_WRITES;
pub use call_note::CallNote;
pub use names::{Metadata, SpecialVariable};
pub use sampler::Sampler;

/// The LLVM side of the first row that has this SPIR-V side.
pub fn llvm_side<L: Copy, S: PartialEq>(table: &[(L, S)], wanted: S) -> Option<L> {
    table.iter().find(|row| row.1 == wanted).map(|row| row.0)
}

/// The SPIR-V side of the first row that has this LLVM side.
pub fn spirv_side<L: PartialEq, S: Copy>(table: &[(L, S)], wanted: L) -> Option<S> {
    table.iter().find(|row| row.0 == wanted).map(|row| row.1)
}

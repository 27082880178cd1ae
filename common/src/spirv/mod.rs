//! SPIR-V's vocabulary and binary form.

pub mod binary;
pub mod grammar;
pub mod limits;
mod names;
mod version;

pub use names::*;
pub use spirv::MAGIC_NUMBER;
pub use version::Version;

/// The most words that one instruction holds, its first included.
pub const MAX_INSTRUCTION_WORDS: usize = 0xFFFF;

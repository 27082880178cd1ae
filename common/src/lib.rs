//! What spivot's writer and reader share: SPIR-V's grammar, the target, errors and the boundary to LLVM.

pub mod debug;
pub mod diagnostic;
#[cfg(test)]
mod generated;
pub mod llvm;
pub mod mangle;
pub mod phases;
pub mod registry;
pub mod spellings;
pub mod spirv;
pub mod target;

pub use diagnostic::{Error, ErrorKind, Location, Result, Warning};

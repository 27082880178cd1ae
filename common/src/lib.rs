//! What spivot's writer and reader share: SPIR-V's grammar, the target, the builtins, the mangler and errors.

pub mod debug;
pub mod diagnostic;
#[cfg(test)]
mod generated;
pub mod mangle;
pub mod phases;
pub mod registry;
pub mod spellings;
pub mod spirv;
pub mod target;

pub use diagnostic::{Error, ErrorKind, Location, Result, Warning};

/// The two forms of LLVM IR.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Format {
    #[default]
    Bitcode,
    Text,
}

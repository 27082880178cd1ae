//! What spivot's writer and reader share: SPIR-V's grammar, the target, the builtins, the mangler and errors.

pub mod conventions;
pub mod debug;
pub mod diagnostic;
#[cfg(test)]
mod generated;
mod log;
pub mod mangle;

pub mod consumer;
pub mod registry;
pub mod spirv;

pub use diagnostic::{Error, ErrorKind, Location, Result, Warning};
pub use log::Log;

/// The two forms of LLVM IR.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Format {
    #[default]
    Bitcode,
    Text,
}

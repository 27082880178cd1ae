//! SPIR-V to LLVM IR.

mod options;

pub use options::{Builtins, Mangling, Options};
use spivot_common::phases::Phases;
use spivot_common::{Error, Result, Warning};

pub struct Output {
    pub bytes: Vec<u8>,
    pub warnings: Vec<Warning>,
    pub phases: Phases,
}

/// Translates a SPIR-V module in either byte order.
pub fn read(_input: &[u8], _options: &Options) -> Result<Output> {
    Err(Error::unsupported("the reader does not exist yet"))
}

//! LLVM IR to SPIR-V.

mod options;

pub use options::{Contraction, DebugInfo, Options};
use spivot_common::llvm::Context;
use spivot_common::phases::Phases;
use spivot_common::{Error, Result, Warning};

pub struct Output {
    pub words: Vec<u32>,
    pub warnings: Vec<Warning>,
    pub phases: Phases,
}

/// Translates LLVM IR, as text or bitcode.
pub fn write(input: &[u8], _options: &Options) -> Result<Output> {
    Context::default().parse(input)?.verify()?;
    Err(Error::unsupported("the writer does not exist yet"))
}

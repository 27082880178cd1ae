//! SPIR-V to LLVM IR.
//!
//! One pass indexes the words (`layout`); then types, constants and globals are made, and then each function. The
//! builder checks types and `body` checks the shape of functions, so LLVM's verifier, which would cost as much as all
//! the rest, runs only for modules with parts that neither can judge: see [`Reader::request_verifier`].

mod body;
mod builtins;
mod constants;
mod debug;
mod extensions;
mod functions;
mod globals;
mod instructions;
mod intrinsics;
mod kernels;
mod layout;
mod limits;
mod metadata;
mod options;
mod reader;
mod types;

pub use options::{Builtins, Mangling, Options};
use spivot_common::llvm::build::Builder;
use spivot_common::llvm::{Context, Module, Verified};
use spivot_common::phases::Phases;
use spivot_common::spirv::binary::Binary;
use spivot_common::{Error, ErrorKind, Result, Warning};

use crate::layout::Layout;
use crate::reader::Reader;

pub struct Output {
    pub bytes: Vec<u8>,
    pub warnings: Vec<Warning>,
    pub phases: Phases,
}

/// Translates a SPIR-V module in either byte order.
pub fn read(input: &[u8], options: &Options) -> Result<Output> {
    let mut phases = Phases::default();
    let binary = phases.time("load", || Binary::parse(input))?;
    let layout = phases.time("index", || Layout::new(&binary))?;
    let context = Context::default();
    let module = context.create_module();
    let builder = Builder::new(&module);
    let mut reader = Reader::new(&layout, &builder, options);
    phases.time("build", || reader.translate())?;
    let mut warnings = Vec::new();
    if reader.finish() {
        warnings.extend(phases.time("verify", || verify(&module))?);
    } else if cfg!(debug_assertions) {
        let internal = |message: &str| Error::new(ErrorKind::Internal, message);
        if let Some(warning) = verify(&module).map_err(|error| internal(error.message()))? {
            return Err(internal(warning.message()));
        }
    }
    let bytes = phases.time("serialize", || module.serialize(options.format));
    if options.leak_memory {
        std::mem::forget(module);
        std::mem::forget(context);
    }
    Ok(Output { bytes, warnings, phases })
}

fn verify(module: &Module<'_>) -> Result<Option<Warning>> {
    Ok(match module.verify()? {
        Verified::Whole => None,
        Verified::BrokenDebugInfo(report) => {
            module.strip_debug_info();
            Some(Warning::new(format!("the debug information is invalid and was dropped: {report}")))
        }
    })
}

//! SPIR-V to LLVM IR.
//!
//! One pass indexes the words (`layout`); then types, constants and globals are made, and then each function. The
//! builder checks types and `body` checks the shape of functions, so the verifier
//! runs only for modules with parts that neither can judge: see [`Reader::request_verifier`].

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
use spivot_common::phases::Phases;
use spivot_common::spirv::binary::Binary;
use spivot_common::{Error, ErrorKind, Format, Result, Warning};
use spivot_llvm::build::Builder;
use spivot_llvm::ir::Module;
use spivot_llvm::verify::{Typing, Verified};
use spivot_llvm::{bitcode, downgrade, print};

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
    let builder = Builder::default();
    let mut reader = Reader::new(&layout, &builder, options);
    phases.time("build", || reader.translate())?;
    let mut warnings = Vec::new();
    let (needs_verifier, mut module) = (reader.finish(), builder.finish());
    if needs_verifier {
        warnings.extend(phases.time("verify", || verify(&mut module, Typing::Trusted, options))?);
    } else if cfg!(debug_assertions) {
        let internal = |message: &str| Error::new(ErrorKind::Internal, message);
        if let Some(warning) =
            verify(&mut module, Typing::Checked, options).map_err(|error| internal(error.message()))?
        {
            return Err(internal(warning.message()));
        }
    }
    phases.time("downgrade", || downgrade(&mut module, options.release, options.handles_as_pointers))?;
    let bytes = phases.time("serialize", || match options.format {
        Format::Bitcode => bitcode::write::encode(&module, options.release, options.threads),
        Format::Text => print::print(&module, options.release).into_bytes(),
    });
    if options.leak_memory {
        std::mem::forget(module);
    }
    Ok(Output { bytes, warnings, phases })
}

fn verify(module: &mut Module, typing: Typing, options: &Options) -> Result<Option<Warning>> {
    let verified = spivot_llvm::verify::verify(module, typing, options.threads);
    Ok(match verified.map_err(|error| bitcode::read::Producer::default().explain(error))? {
        Verified::Whole => None,
        Verified::BrokenDebugInfo(report) => {
            module.strip_debug_info();
            Some(Warning::new(format!("the debug information is invalid and was dropped: {report}")))
        }
    })
}

//! LLVM IR to SPIR-V.
//!
//! The phases are `input`, `prepare`, `lower`, `pointee` and `assemble`. The folders stand in layers, and each imports only those
//! before it: `code`, `builder`, `module`, `function`, `intrinsics` and `builtins`, `lower`; and `code`, `emitter`,
//! `debug`, `assemble`.

mod assemble;
mod builder;
mod builtins;
mod code;
mod debug;
mod emitter;
mod function;
mod input;
mod intrinsics;
mod lower;
mod module;
mod options;
mod pointee;
mod prepare;
mod readback;

pub use options::{Contraction, DebugInfo, Options, Phase};
use spivot_common::{Log, Result};
use spivot_llvm::Release;
use spivot_llvm::bitcode::read::Container;
use spivot_llvm::print::print;

/// Gives the module's bytes, or the text that [`Options::print_after`] asks for.
pub fn write(bitcode: &Container, options: &Options, log: &mut Log) -> Result<Vec<u8>> {
    let stops_after = |phase| options.print_after == Some(phase);
    let mut module = input::load(bitcode, options.threads, log)?;
    if stops_after(Phase::Decode) {
        return Ok(print(&module, Release::CURRENT).into_bytes());
    }
    log.time("prepare", |warnings| prepare::prepare(&mut module, options, warnings))?;
    if stops_after(Phase::Prepare) {
        return Ok(print(&module, Release::CURRENT).into_bytes());
    }
    let mut code = log.time("lower", |warnings| lower::lower(&module, options, warnings))?;
    if stops_after(Phase::Lower) {
        return Ok(code.to_string().into_bytes());
    }
    log.time("pointees", |_| pointee::assign(&mut code, options.has_untyped_pointers()));
    if stops_after(Phase::Pointees) {
        return Ok(code.to_string().into_bytes());
    }
    let bytes = log.time("assemble", |warnings| assemble::assemble(&module, &mut code, options, warnings))?;
    if options.leak_memory {
        std::mem::forget((module, code));
    }
    Ok(bytes)
}

//! LLVM IR to SPIR-V.
//!
//! The phases are `input`, `prepare`, `lower`, `pointee` and `assemble`. The folders stand in layers, and each imports
//! only those before it:
//!
//! - `survey` and `code`, `builder`, `module`, `function`, `intrinsics` and `builtins`, `lower` and `prepare`.
//! - `code`, `emitter`, `debug`, `assemble`.
//! - `code`, `environment` and `pointee`.

mod assemble;
mod builder;
mod builtins;
mod code;
mod debug;
mod emitter;
mod environment;
mod function;
mod input;
mod intrinsics;
mod lower;
mod module;
mod options;
mod pointee;
mod prepare;
mod readback;
mod survey;

pub use options::{Contraction, DebugInfo, Options, Phase};
use spivot_common::spirv::Version;
use spivot_common::target::{Environment, OpenCl};
use spivot_common::{Log, Result};
use spivot_llvm::Release;
use spivot_llvm::bitcode::read::Container;
use spivot_llvm::ir::Module;
use spivot_llvm::print::print;

use self::survey::Survey;

/// Gives the module's bytes, or the text that [`Options::print_after`] asks for.
pub fn write(bitcode: &Container, options: &Options, log: &mut Log) -> Result<Vec<u8>> {
    let stops_after = |phase| options.print_after == Some(phase);
    let mut module = input::load(bitcode, options.threads, log)?;
    if stops_after(Phase::Decode) {
        return Ok(print(&module, Release::CURRENT).into_bytes());
    }
    let survey = log.time("prepare", |warnings| prepare::prepare(&mut module, options, warnings))?;
    if stops_after(Phase::Prepare) {
        return Ok(print(&module, Release::CURRENT).into_bytes());
    }
    let bytes = match options.target.environment {
        Some(environment) => translate_for(environment, &module, &survey, options, log)?,
        None => translate(&module, &survey, options, log)?,
    };
    if options.leak_memory {
        std::mem::forget(module);
    }
    Ok(bytes)
}

fn translate_for(
    environment: Environment,
    module: &Module,
    survey: &Survey,
    options: &Options,
    log: &mut Log,
) -> Result<Vec<u8>> {
    let with = |debug_info| Options { debug_info, ..options.clone() };
    let format = environment::debug_format(module, options, environment, &mut log.warnings);
    let bytes = translate(module, survey, &with(format), log).map_err(|error| {
        // What a later version of SPIR-V has may be missing from the environment all the same.
        let mut later = with(format);
        later.target.max_version = Version::LATEST;
        match translate(module, survey, &later, log).map(|bytes| environment::check(&bytes, &later.target)) {
            Ok(Err(missing)) => missing,
            Ok(Ok(())) if environment.opencl != OpenCl::V3_0 => {
                error.with_help("pass --env opencl3.0 and --max-version if the device reads that version")
            }
            _ => error,
        }
    })?;
    if options.print_after.is_some() {
        return Ok(bytes);
    }
    environment::check(&bytes, &options.target).map_err(|error| {
        // Only a module with debug information tells the line.
        let with_lines = (format != options.debug_info).then(|| translate(module, survey, options, log).ok()).flatten();
        let placed = with_lines.and_then(|bytes| environment::check(&bytes, &options.target).err());
        placed.filter(|placed| placed.message() == error.message()).unwrap_or(error)
    })?;
    Ok(bytes)
}

/// The phases from `lower` on.
fn translate(module: &Module, survey: &Survey, options: &Options, log: &mut Log) -> Result<Vec<u8>> {
    let stops_after = |phase| options.print_after == Some(phase);
    let mut code = log.time("lower", |warnings| lower::lower(module, survey, options, warnings))?;
    if let Some(it) = options.target.environment {
        log.time("environment", |warnings| environment::adapt_synchronization(module, &mut code, it, warnings))?;
    }
    if stops_after(Phase::Lower) {
        return Ok(code.to_string().into_bytes());
    }
    log.time("pointees", |_| pointee::assign(&mut code, options.has_untyped_pointers(), options.threads));
    if stops_after(Phase::Pointees) {
        return Ok(code.to_string().into_bytes());
    }
    let bytes = log.time("assemble", |warnings| assemble::assemble(module, &mut code, options, warnings))?;
    if options.leak_memory {
        std::mem::forget(code);
    }
    Ok(bytes)
}

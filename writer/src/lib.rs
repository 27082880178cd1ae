//! LLVM IR to SPIR-V.
//!
//! The phases are `prepare`, which runs the passes of [`spivot_passes::for_spirv`], then `lower`, `pointee` and
//! `assemble`. The folders stand in layers, and each imports only those before it:
//!
//! - `code`, `builder`, `module`, `function`, `intrinsics` and `builtins`, `lower`.
//! - `code`, `emitter`, `debug`, `assemble`.
//! - `code`, `environment` and `pointee`.
//!
//! `vulkan` is a second and much shorter way from IR to words, for what [`spivot_passes::for_vulkan`] has prepared.

mod assemble;
mod builder;
mod builtins;
mod code;
mod debug;
mod emitter;
mod environment;
mod function;
mod intrinsics;
mod lower;
mod module;
mod options;
mod pointee;
mod readback;
mod vulkan;

pub use options::{Contraction, DebugInfo, Options, Phase};
use spivot_common::consumer::{Feature, list_missing};
use spivot_common::conventions::space;
use spivot_common::{Error, Log, Result};
use spivot_llvm::Release;
use spivot_llvm::ir::{Module, Variable};
use spivot_llvm::print::print;
use spivot_passes::Selection;
use spivot_passes::for_spirv::{self, Prepared};
use spivot_passes::for_vulkan;

/// Translates a verified module. Gives its bytes, or the text that [`Options::print_after`] asks for.
pub fn write(module: Module, options: &Options, log: &mut Log) -> Result<Vec<u8>> {
    let selection = match options.print_after {
        Some(Phase::Decode) => return Ok(print(&module, Release::CURRENT).into_bytes()),
        Some(Phase::Passes(selection)) => selection,
        _ => Selection::All,
    };
    let Options { ref target, whole_program, keep_hints, threads, .. } = *options;
    let for_passes = for_spirv::Options { target, whole_program, keep_hints, threads, selection };
    let prepared = log.time("prepare", |warnings| for_spirv::prepare(module, &for_passes, warnings))?;
    let mut missing = prepared.missing.clone();
    if let Some(Phase::Passes(_)) = options.print_after {
        list_missing(missing)?;
        return Ok(print(&prepared.module, Release::CURRENT).into_bytes());
    }
    let debug_info = environment::debug_format(&prepared.module, options, &mut log.warnings);
    let bytes = translate(&prepared, &Options { debug_info, ..options.clone() }, &mut missing, log);
    // The pass that has met a missing feature has also left the tables, which need none, in global memory.
    let is_state = |variable: &Variable| !variable.is_constant && variable.space != space::LOCAL;
    if !prepared.missing.is_empty() && !prepared.module.variables.items().iter().any(is_state) {
        missing.retain(|it| it.feature() != Some(Feature::GlobalVariables.name()) || prepared.missing.contains(it));
    }
    list_missing(missing)?;
    if options.leak_memory {
        std::mem::forget(prepared);
    }
    bytes
}

/// Translates the IR of a whole OpenCL program, as the reader gives it, to a Vulkan module.
pub fn write_for_vulkan(
    module: Module,
    settings: &for_vulkan::Settings,
    print_after: Option<Phase>,
    log: &mut Log,
) -> Result<Vec<u8>> {
    let selection = if let Some(Phase::Vulkan(selection)) = print_after { selection } else { Selection::All };
    let module = log.time("vulkan", |warnings| for_vulkan::prepare(module, settings, selection, warnings))?;
    if print_after.is_some() {
        return Ok(print(&module, Release::CURRENT).into_bytes());
    }
    log.time("shader", |_| vulkan::write(&for_vulkan::Program::of(module, settings.threads)?, settings.device))
}

/// Runs the phases from `lower` on. They go on past a feature that the environment lacks, and note it in `missing`.
fn translate(prepared: &Prepared, options: &Options, missing: &mut Vec<Error>, log: &mut Log) -> Result<Vec<u8>> {
    let (module, stops_after) = (&prepared.module, |phase| options.print_after == Some(phase));
    let mut code = log.time("lower", |warnings| lower::lower(prepared, options, warnings))?;
    if let Some(it) = options.target.environment {
        missing.extend(log.time("environment", |_| environment::adapt_synchronization(module, &mut code, it)));
    }
    if stops_after(Phase::Lower) {
        return Ok(code.to_string().into_bytes());
    }
    log.time("pointees", |_| pointee::assign(&mut code, options.has_untyped_pointers(), options.threads));
    if stops_after(Phase::Pointees) {
        return Ok(code.to_string().into_bytes());
    }
    let bytes = log.time("assemble", |warnings| assemble::assemble(module, &mut code, options, missing, warnings))?;
    if options.leak_memory {
        std::mem::forget(code);
    }
    Ok(bytes)
}

//! LLVM IR to SPIR-V, in four steps: `input`, `lower`, `pointee` and `emit`.

mod builtins;
mod code;
mod debug;
mod emit;
mod extensions;
mod input;
mod locate;
mod lower;
mod options;
mod pointee;

pub use options::{Contraction, DebugInfo, Options};
use spivot_common::phases::Phases;
use spivot_common::target::Extension;
use spivot_common::{Result, Warning};
use spivot_llvm::bitcode::read::Container;

pub struct Output {
    pub words: Vec<u32>,
    pub warnings: Vec<Warning>,
    pub phases: Phases,
}

pub fn write(bitcode: &Container, options: &Options) -> Result<Output> {
    let (mut phases, mut warnings) = (Phases::default(), Vec::new());
    let module = input::load(bitcode, options.threads, &mut phases, &mut warnings)?;
    let mut lowered = phases.time("lower", || lower::lower(&module, options))?;
    warnings.append(&mut lowered.warnings);
    let untyped_pointers = options.target.allows(Extension::SPV_KHR_untyped_pointers);
    phases.time("pointees", || pointee::assign(&mut lowered.code, untyped_pointers));
    let words = phases.time("emit", || emit::emit(&module, &mut lowered.code, options, untyped_pointers))?;
    warnings.extend(emit::limits::exceeded(&lowered.code, &words));
    if options.leak_memory {
        std::mem::forget((module, lowered));
    }
    Ok(Output { words, warnings, phases })
}

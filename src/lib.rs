//! Translates LLVM IR to SPIR-V for OpenCL, and back. It also writes SPIR-V for Vulkan.
//!
//! ```
//! use spivot::{ReadOptions, WriteOptions};
//!
//! let ir = r#"
//!     target triple = "spir64-unknown-unknown"
//!     define spir_kernel void @fill(ptr addrspace(1) %out) {
//!       store i32 42, ptr addrspace(1) %out
//!       ret void
//!     }"#;
//! let module = spivot::write(ir.as_bytes(), &WriteOptions::new().max_version("1.2")?)?;
//! let again = spivot::read(module.bytes(), &ReadOptions::new().text(true))?;
//! assert!(String::from_utf8_lossy(again.bytes()).contains("store i32 42"));
//! # Ok::<(), spivot::Error>(())
//! ```
//!
//! No function here exits, prints or panics: a fault in spivot comes back as [`ErrorKind::Internal`]. All of them may
//! be called from several threads at once. Every input may be hostile.
//!
//! The feature `llvm` links LLVM 22. It adds `write_module`, and bitcode from before LLVM 14, which goes through LLVM's
//! own reader and must be trusted.

#![warn(missing_docs)]

#[doc(hidden)]
pub mod flags;
mod guard;
#[doc(hidden)]
pub use guard::state_stack;
mod info;
mod input;
mod libllvm;
mod options;
mod program;
mod remangle;
mod roundtrip;
mod spec_constants;
mod vulkan;

use std::time::Duration;

pub use info::{Argument, Import, Info, Kernel, Placement, SpecConstant};
#[cfg(feature = "llvm")]
pub use inkwell;
pub use options::{Builtins, Contraction, DebugInfo, Mangling, ReadOptions, WriteOptions};
pub use program::Input;
pub use remangle::{Language, RemangleOptions, remangle, remangle_symbol};
use spivot_common::Log;
pub use spivot_common::{Error, ErrorKind, Location, Result, Warning};

#[doc(hidden)]
pub use crate::guard::guarded;
pub use crate::roundtrip::roundtrip;

/// The output of a successful translation.
#[derive(Clone, Debug)]
pub struct Translation {
    bytes: Vec<u8>,
    log: Log,
}

impl Translation {
    /// The translated module, as a file holds it.
    pub fn bytes(&self) -> &[u8] {
        &self.bytes
    }

    /// Gives what [`Self::bytes`] does, without a copy.
    pub fn into_bytes(self) -> Vec<u8> {
        self.bytes
    }

    /// What the translation left out or changed.
    pub fn warnings(&self) -> &[Warning] {
        &self.log.warnings
    }

    /// How long each phase took. The phases and their names may change between releases.
    pub fn phases(&self) -> impl Iterator<Item = (&str, Duration)> {
        self.log.phases.iter().map(|phase| (phase.name, phase.took))
    }

    /// How many threads have worked on each of the [`Self::phases`].
    #[doc(hidden)]
    pub fn thread_counts(&self) -> impl Iterator<Item = usize> {
        self.log.phases.iter().map(|phase| phase.threads)
    }
}

/// Translates LLVM IR, as text or bitcode, to a SPIR-V module. It also takes any other kind of [`Input`].
pub fn write(ir: &[u8], options: &WriteOptions) -> Result<Translation> {
    write_program(&[Input::new("", ir)], options)
}

/// Works like [`write()`] on a module that was built with [`inkwell`].
#[cfg(feature = "llvm")]
pub fn write_module(module: &inkwell::module::Module, options: &WriteOptions) -> Result<Translation> {
    write(module.write_bitcode_to_memory().as_slice(), options)
}

/// Links the inputs by LLVM's rules of linkage, and translates them to one SPIR-V module.
pub fn write_program(inputs: &[Input], options: &WriteOptions) -> Result<Translation> {
    guarded(|| {
        let mut log = Log::default();
        if let Some(device) = options.vulkan_device()? {
            return Ok(Translation { bytes: vulkan::write(inputs, options, device, &mut log)?, log });
        }
        let writer = options.resolve()?;
        let program = program::load(inputs, &options.for_linking(), &options.for_lifting(), &mut log)?;
        let bytes = spivot_writer::write(program.module, &writer, &mut log);
        Ok(Translation { bytes: bytes.map_err(|error| program.origins.locate(error))?, log })
    })
}

/// Translates a SPIR-V module, in either byte order, to LLVM IR.
pub fn read(module: &[u8], options: &ReadOptions) -> Result<Translation> {
    read_with_libraries(module, &[], options)
}

/// Works like [`read()`], and links what the IR uses of libraries that are compiled for its target, such as libclc.
pub fn read_with_libraries(module: &[u8], libraries: &[Input], options: &ReadOptions) -> Result<Translation> {
    guarded(|| {
        if let Some(error) = input::other_file(module) {
            return Err(error);
        }
        let (mut log, options) = (Log::default(), options.resolve(module)?);
        let bytes = program::with_libraries(libraries, &mut log, |libraries, log| {
            spivot_reader::read(module, libraries, &options, log)
        })?;
        Ok(Translation { bytes, log })
    })
}

/// The hunks of a unified diff between two SPIR-V modules, or `None` if they differ only in ids, debug names, the
/// order of declarations, or types and constants that nothing uses. The text is for people, and may change.
pub fn diff(first: &[u8], second: &[u8]) -> Result<Option<String>> {
    use spivot_roundtrip::listing;
    guarded(|| Ok(spivot_roundtrip::diff(&listing(first)?, &listing(second)?)))
}

/// A SPIR-V module as assembly text, which `spirv-as` takes.
pub fn disassemble(module: &[u8]) -> Result<String> {
    guarded(|| spivot_roundtrip::disassemble(module))
}

/// Gives what [`info()`] does, but quicker, and without the environment and its features.
#[doc(hidden)]
pub fn declarations(module: &[u8]) -> Result<Info> {
    guarded(|| info::inspect(module))
}

/// What a SPIR-V module offers, and what it needs of a driver.
pub fn info(module: &[u8]) -> Result<Info> {
    guarded(|| info::inspect_fully(module))
}

#[cfg(doctest)]
#[doc = include_str!("../docs/libraries.md")]
struct ManualExamples;

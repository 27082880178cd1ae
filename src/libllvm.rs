//! The way to LLVM 22 itself, which only a build with the feature `llvm` has.
//!
//! LLVM trusts its input: corrupt bitcode can crash the process.

use crate::{Error, Result};

/// Gives LLVM 22's bitcode for that of an older release.
#[cfg(feature = "llvm")]
#[allow(unsafe_code)]
pub fn upgrade(bitcode: &[u8]) -> Result<Vec<u8>> {
    use inkwell::context::Context;
    use inkwell::llvm_sys::support::LLVMParseCommandLineOptions;
    use inkwell::memory_buffer::MemoryBuffer;
    use inkwell::module::Module;

    // The upgrade of debug information runs LLVM's verifier, and aborts on what an older release allowed.
    static OPTIONS: std::sync::Once = std::sync::Once::new();
    let options = [c"spivot".as_ptr(), c"--disable-auto-upgrade-debug-info".as_ptr()];
    // SAFETY: the count is that of the strings, which are static.
    OPTIONS.call_once(|| unsafe { LLVMParseCommandLineOptions(2, options.as_ptr(), c"".as_ptr()) });
    let (context, buffer) = (Context::create(), MemoryBuffer::create_from_memory_range_copy(bitcode, "input"));
    let module = Module::parse_bitcode_from_buffer(&buffer, &context)
        .map_err(|report| Error::invalid(format!("LLVM 22 cannot read the bitcode: {}", report.to_string_lossy())))?;
    Ok(module.write_bitcode_to_memory().as_slice().to_vec())
}

#[cfg(not(feature = "llvm"))]
pub fn upgrade(_bitcode: &[u8]) -> Result<Vec<u8>> {
    let message = "the bitcode is from before LLVM 14, and this spivot was built without the feature `llvm`";
    Err(Error::unsupported(message).with_help(
        "convert it with `opt OLD.bc -o NEW.bc` of LLVM 14 or later, or install spivot with `--features llvm`",
    ))
}

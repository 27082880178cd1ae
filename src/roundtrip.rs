//! Writes, reads and writes again.

use spivot_roundtrip::{diff, listing};

use crate::{Error, ErrorKind, ReadOptions, Result, Translation, WriteOptions, guarded, read, write};

/// Writes, reads and writes again, and compares the two modules as [`crate::diff`] does.
pub fn roundtrip(input: &[u8], options: &WriteOptions) -> Result<Option<String>> {
    compare(options, || write(input, options))
}

/// Compares what `first` writes with what that becomes when it is read and written again.
pub fn compare(options: &WriteOptions, first: impl FnOnce() -> Result<Translation>) -> Result<Option<String>> {
    if options.writer.print_after.is_some() {
        return Err(Error::new(ErrorKind::InvalidOption, "a round trip cannot stop after a phase"));
    }
    if options.vulkan_device()?.is_some() {
        return Err(Error::new(ErrorKind::InvalidOption, "a Vulkan module cannot be read, so it has no round trip"));
    }
    let first = first()?;
    let mut read_options = ReadOptions::new()
        .kernel_argument_names(true)
        .kernel_argument_type_strings(options.writer.kernel_argument_type_strings)
        .threads(options.writer.threads);
    read_options.reader.keeps_spec_constants = true;
    // The triple that may have allowed the first module's intrinsics is gone, and it is trimmed already.
    let mut lenient = options.clone().allow_unknown_intrinsics("").whole_program(false);
    lenient.kernels.clear();
    let second = read(first.bytes(), &read_options).and_then(|ir| write(ir.bytes(), &lenient)).map_err(|error| {
        error.with_help("spivot wrote the module that this fails on, so it is a bug in spivot; please report it")
    })?;
    if first.bytes() == second.bytes() {
        return Ok(None);
    }
    guarded(|| Ok(diff(&listing(first.bytes())?, &listing(second.bytes())?)))
}

//! Writes, reads and writes again.

use spivot_common::spirv::binary::Binary;
use spivot_roundtrip::{diff, listing};

use crate::{Error, ErrorKind, ReadOptions, Result, WriteOptions, guarded, read, write};

/// Writes, reads and writes again, and compares the two modules as [`crate::diff`] does. SPIR-V input is read first.
pub fn roundtrip(input: &[u8], options: &WriteOptions) -> Result<Option<String>> {
    if options.writer.print_after.is_some() {
        return Err(Error::new(ErrorKind::InvalidOption, "a round trip cannot stop after a phase"));
    }
    let read_options = ReadOptions::new()
        .kernel_argument_names(true)
        .kernel_argument_type_strings(options.writer.kernel_argument_type_strings)
        .threads(options.writer.threads);
    let again = |module: &[u8], options| write(read(module, &read_options)?.bytes(), options);
    let first = if Binary::is_spirv(input) { again(input, options)? } else { write(input, options)? };
    // The triple that may have allowed the first module's intrinsics is gone.
    let lenient = options.clone().allow_unknown_intrinsics("");
    let second = again(first.bytes(), &lenient).map_err(|error| {
        error.with_help("spivot wrote the module that this fails on, so it is a bug in spivot; please report it")
    })?;
    if first.bytes() == second.bytes() {
        return Ok(None);
    }
    guarded(|| Ok(diff(&listing(first.bytes())?, &listing(second.bytes())?)))
}

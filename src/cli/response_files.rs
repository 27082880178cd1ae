//! `@FILE` on a command line, which build systems use for more arguments than the system takes.

use std::ffi::OsString;
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::path::Path;

use super::report::Failure;

/// Ends files that name each other.
const MAX_FILES: usize = 1000;

/// The arguments, with those of each response file in its place. As for LLVM's tools, `@NAME` stays as it is if there
/// is no such file.
pub fn expanded(args: &[OsString]) -> Result<Vec<OsString>, Failure> {
    let (mut pending, mut result, mut files) = (Vec::from_iter(args.iter().rev().cloned()), Vec::new(), 0);
    while let Some(arg) = pending.pop() {
        let named = arg.as_bytes().strip_prefix(b"@").map(|name| Path::new(std::ffi::OsStr::from_bytes(name)));
        let Some(path) = named.filter(|path| path.exists()) else {
            result.push(arg);
            continue;
        };
        let fault = |what: &dyn std::fmt::Display| {
            Failure::new(format_args!("cannot read the response file `{}`: {what}", path.display()))
        };
        files += 1;
        if files > MAX_FILES {
            return Err(fault(&"response files name each other without end"));
        }
        let text = std::fs::read(path).map_err(|error| fault(&error))?;
        let words = shlex::bytes::split(&text).ok_or_else(|| fault(&"a quote is not closed"))?;
        pending.extend(words.into_iter().rev().map(OsString::from_vec));
    }
    Ok(result)
}

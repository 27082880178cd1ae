//! `@FILE` on a command line, which build systems use for more arguments than the system takes.

use std::ffi::OsString;
use std::path::Path;

use clap_lex::OsStrExt;

use super::report::Failure;

/// Ends files that name each other.
const MAX_FILES: usize = 1000;

/// The arguments, with those of each response file in its place. As for LLVM's tools, `@NAME` stays as it is if there
/// is no such file.
pub fn expanded(args: &[OsString]) -> Result<Vec<OsString>, Failure> {
    let (mut pending, mut result, mut files) = (Vec::from_iter(args.iter().rev().cloned()), Vec::new(), 0);
    while let Some(arg) = pending.pop() {
        let named = arg.strip_prefix("@").map(Path::new);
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
        pending.extend(words(&text).map_err(|cause| fault(&cause))?.into_iter().rev());
    }
    Ok(result)
}

/// Splits a text as the system's shell does.
#[cfg(unix)]
fn words(text: &[u8]) -> Result<Vec<OsString>, &'static str> {
    let words = shlex::bytes::split(text).ok_or("a quote is not closed")?;
    Ok(words.into_iter().map(std::os::unix::ffi::OsStringExt::from_vec).collect())
}

#[cfg(windows)]
fn words(text: &[u8]) -> Result<Vec<OsString>, &'static str> {
    let text = str::from_utf8(text).map_err(|_| "it is not UTF-8")?.trim_start_matches('\u{FEFF}');
    Ok(text.lines().flat_map(winsplit::split).map(OsString::from).collect())
}

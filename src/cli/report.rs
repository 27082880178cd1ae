//! What the program says on standard error.

use std::fmt::Display;
use std::io::{self, Write};
use std::path::Path;

/// Whether it names standard input or output.
pub fn is_standard(path: &Path) -> bool {
    path.as_os_str() == "-"
}

/// What messages call an input.
pub fn input_name(path: &Path) -> String {
    if is_standard(path) { "<stdin>".into() } else { path.display().to_string() }
}

/// The text of an error, ready to print. Empty if all has been said already.
#[derive(Debug, Default)]
pub struct Failure(pub String);

impl Failure {
    pub fn new(message: impl Display) -> Self {
        Self(format!("error: {message}"))
    }

    /// An error about an input, which it names unless debug information has named a source file.
    pub fn about(input: &Path) -> impl Fn(spivot::Error) -> Self {
        move |error| error.in_file(input_name(input)).into()
    }

    pub fn with_help(self, help: impl Display) -> Self {
        Self(format!("{}\n  help: {help}", self.0))
    }
}

impl From<spivot::Error> for Failure {
    fn from(error: spivot::Error) -> Self {
        Self(error.to_string())
    }
}

/// Pairs of how spivot's own messages spell a flag, and how another command line does.
pub type Spellings = &'static [(&'static str, &'static str)];

pub fn respell(mut text: String, spellings: Spellings) -> String {
    for (ours, theirs) in spellings {
        text = text.replace(ours, theirs);
    }
    text
}

/// Unlike `eprintln!`, survives a closed standard error.
pub fn say(line: impl Display) {
    let _ = io::stderr().write_all(format!("{line}\n").as_bytes());
}

/// The exit status of a run that has failed.
pub const FAILURE: i32 = 1;

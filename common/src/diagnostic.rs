//! Errors and warnings, which read like a compiler's.

use std::fmt;

use spivot_llvm::Fault;

pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a translation failed, for a program to act on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ErrorKind {
    /// An option has a value that does not exist.
    InvalidOption,
    /// The input is damaged, invalid or of another kind.
    InvalidInput,
    /// The input is valid, but the other side cannot express it.
    Unsupported,
    /// The input needs an extension or a SPIR-V version that the options rule out.
    NotEnabled,
    /// The input calls an intrinsic that has no translation and is not allowed as an import.
    UnknownIntrinsic,
    /// The input passes a limit of SPIR-V or of spivot.
    Limit,
    /// A fault in spivot itself.
    Internal,
}

/// Where a problem lies. Each part is there when the input tells it.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Location {
    pub file: Option<String>,
    pub line: Option<u32>,
    pub column: Option<u32>,
    /// The offset in bitcode.
    pub byte: Option<usize>,
    /// The offset of a SPIR-V instruction, in words from the start of the module.
    pub word: Option<usize>,
    /// The name of that instruction.
    pub instruction: Option<String>,
    pub function: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
struct Report {
    message: String,
    location: Location,
    help: Option<String>,
    /// The optional feature of OpenCL whose lack is the cause.
    feature: Option<&'static str>,
}

/// What went wrong, where, and what to do about it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error(Box<(ErrorKind, Report)>);

/// Something that a successful translation left out or changed.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Warning(Report);

impl Error {
    /// Why the translation failed.
    pub fn kind(&self) -> ErrorKind {
        self.0.0
    }

    /// What went wrong, without the location or the help.
    pub fn message(&self) -> &str {
        &self.0.1.message
    }

    /// Where it went wrong.
    pub fn location(&self) -> &Location {
        &self.0.1.location
    }

    /// What to do about it.
    pub fn help(&self) -> Option<&str> {
        self.0.1.help.as_deref()
    }
}

/// These serve spivot's own crates. Each `at_*` or `in_*` keeps what an inner, more precise, caller has said.
#[doc(hidden)]
impl Error {
    #[cold]
    pub fn new(kind: ErrorKind, message: impl Into<String>) -> Self {
        Self(Box::new((
            kind,
            Report { message: message.into(), location: Location::default(), help: None, feature: None },
        )))
    }

    pub fn invalid(message: impl Into<String>) -> Self {
        Self::new(ErrorKind::InvalidInput, message)
    }

    pub fn unsupported(message: impl Into<String>) -> Self {
        Self::new(ErrorKind::Unsupported, message)
    }

    pub fn limit(message: impl Into<String>) -> Self {
        Self::new(ErrorKind::Limit, message)
    }

    pub fn with_help(mut self, help: impl Into<String>) -> Self {
        self.0.1.help = Some(help.into());
        self
    }

    pub fn for_feature(mut self, name: &'static str) -> Self {
        self.0.1.feature = Some(name);
        self
    }

    pub fn feature(&self) -> Option<&'static str> {
        self.0.1.feature
    }

    pub fn in_file(mut self, file: impl Into<String>) -> Self {
        let file = file.into();
        if self.0.1.location.file.is_none() && !file.is_empty() {
            self.0.1.location.file = Some(file);
        }
        self
    }

    pub fn in_function(mut self, function: impl Into<String>) -> Self {
        self.0.1.location.function.get_or_insert_with(|| function.into());
        self
    }

    /// A line or column of 0 is unknown.
    pub fn at_line(mut self, line: u32, column: u32) -> Self {
        let location = &mut self.0.1.location;
        if location.line.is_none() && line != 0 {
            (location.line, location.column) = (Some(line), (column != 0).then_some(column));
        }
        self
    }

    pub fn at_word(mut self, word: usize, instruction: impl Into<String>) -> Self {
        let location = &mut self.0.1.location;
        if location.word.is_none() {
            (location.word, location.instruction) = (Some(word), Some(instruction.into()));
        }
        self
    }

    pub fn at(mut self, location: &Location) -> Self {
        self.0.1.location = location.clone();
        self
    }

    /// Drops the byte offset, for an error in bitcode that the user has never seen.
    pub fn without_byte(mut self) -> Self {
        self.0.1.location.byte = None;
        self
    }

    pub fn into_warning(self) -> Warning {
        Warning(self.0.1)
    }
}

#[doc(hidden)]
impl From<spivot_llvm::Error> for Error {
    fn from(error: spivot_llvm::Error) -> Self {
        let report = *error.0;
        let kind = match report.fault {
            Fault::Malformed | Fault::Unknown | Fault::Invalid => ErrorKind::InvalidInput,
            Fault::Unsupported => ErrorKind::Unsupported,
            Fault::Limit => ErrorKind::Limit,
        };
        let (line, column) = report.line.unzip();
        let location = Location { byte: report.byte, function: report.function, line, column, ..Location::default() };
        let error =
            Self(Box::new((kind, Report { message: report.message, location, help: report.help, feature: None })));
        match report.source {
            Some((file, line, column)) => error.in_file(file).at_line(line, column).without_byte(),
            None => error,
        }
    }
}

#[doc(hidden)]
impl From<spivot_llvm::builder::IllTyped> for Error {
    fn from(fault: spivot_llvm::builder::IllTyped) -> Self {
        Self::invalid(fault.0)
    }
}

impl Warning {
    #[doc(hidden)]
    pub fn new(message: impl Into<String>) -> Self {
        Error::unsupported(message).into_warning()
    }

    /// What was left out or changed, without the location or the help.
    pub fn message(&self) -> &str {
        &self.0.message
    }

    /// Where.
    pub fn location(&self) -> &Location {
        &self.0.location
    }

    /// What to do about it.
    pub fn help(&self) -> Option<&str> {
        self.0.help.as_deref()
    }
}

impl fmt::Display for Location {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let numbers = [self.line, self.column].into_iter().flatten().map(|number| number.to_string());
        let source = self.file.iter().cloned().chain(numbers).collect::<Vec<_>>().join(":");
        let parts = [
            Some(source),
            self.byte.map(|byte| format!("byte {byte}")),
            self.word.map(|word| format!("word {word}")),
            self.instruction.clone(),
            self.function.as_ref().map(|function| format!("in function `{function}`")),
        ];
        f.write_str(&parts.into_iter().flatten().filter(|part| !part.is_empty()).collect::<Vec<_>>().join(", "))
    }
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)?;
        if self.location != Location::default() {
            write!(f, "\n  --> {}", self.location)?;
        }
        if let Some(help) = &self.help {
            write!(f, "\n  help: {help}")?;
        }
        Ok(())
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "error: {}", self.0.1)
    }
}

impl fmt::Display for Warning {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "warning: {}", self.0)
    }
}

impl std::error::Error for Error {}

//! Why a module cannot be read, built or written.

pub type Result<T, E = Error> = std::result::Result<T, E>;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fault {
    /// The bits are no bitcode.
    Malformed,
    /// The bitcode holds a record that no known release writes.
    Unknown,
    /// The IR breaks a rule of LLVM.
    Invalid,
    /// The IR is valid, but this crate or the chosen release has no form for it.
    Unsupported,
    /// The module passes a bound on time or memory.
    Limit,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error(pub Box<Report>);

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Report {
    pub fault: Fault,
    pub message: String,
    pub help: Option<String>,
    pub function: Option<String>,
    /// The line and the column in the text.
    pub line: Option<(u32, u32)>,
    /// The offset in the bitcode.
    pub byte: Option<usize>,
    /// The file, line and column that debug information gives.
    pub source: Option<(String, u32, u32)>,
}

impl Error {
    #[cold]
    pub fn new(fault: Fault, message: impl Into<String>) -> Self {
        let message = message.into();
        Self(Box::new(Report { fault, message, help: None, function: None, line: None, byte: None, source: None }))
    }

    #[cold]
    pub(crate) fn malformed(message: impl Into<String>) -> Self {
        Self::new(Fault::Malformed, message)
    }

    #[cold]
    pub(crate) fn unknown(what: &str, code: u64) -> Self {
        Self::new(Fault::Unknown, format!("{what} with the unknown code {code}"))
    }

    #[cold]
    pub fn invalid(message: impl Into<String>) -> Self {
        Self::new(Fault::Invalid, message)
    }

    #[cold]
    pub fn unsupported(message: impl Into<String>) -> Self {
        Self::new(Fault::Unsupported, message)
    }

    pub fn with_help(mut self, help: impl Into<String>) -> Self {
        self.0.help = Some(help.into());
        self
    }

    pub fn in_function(mut self, name: &[u8]) -> Self {
        self.0.function.get_or_insert_with(|| String::from_utf8_lossy(name).into_owned());
        self
    }

    pub(crate) fn at_byte(mut self, byte: usize) -> Self {
        self.0.byte.get_or_insert(byte);
        self
    }
}

//! The remangler's options as flags.

use clap::{ArgAction, Args};

use super::{Language, RemangleOptions};
use crate::flags::one_of;

const LANGUAGES: &[(&str, Language)] = &[("opencl", Language::OpenCl), ("sycl", Language::Sycl)];
const NARROW_LONG: &[(&str, bool)] = &[("32", true), ("64", false)];
const UNSIGNED_CHAR: &[(&str, bool)] = &[("signed", false), ("unsigned", true)];
const PRIVATE_DEFAULT: &[(&str, bool)] = &[("generic", false), ("private", true)];

/// The flags of `spivot remangle` that choose the names.
#[derive(Args)]
#[command(about = None, long_about = None)]
pub struct RemangleFlags {
    /// Rename the builtins that user code calls (opencl), or those that a library defines (sycl)
    #[arg(long, value_name = "LANGUAGE", value_parser = one_of(LANGUAGES))]
    to: Language,
    /// The bits in the host's long
    #[arg(long = "long", value_name = "BITS", action = ArgAction::Set, default_value = "64")]
    #[arg(value_parser = one_of(NARROW_LONG))]
    narrow_long: bool,
    /// The sign of the host's char
    #[arg(long = "char", value_name = "SIGN", action = ArgAction::Set, default_value = "signed")]
    #[arg(value_parser = one_of(UNSIGNED_CHAR))]
    unsigned_char: bool,
    /// The target's default address space
    #[arg(long = "default-space", value_name = "SPACE", action = ArgAction::Set, default_value = "generic")]
    #[arg(value_parser = one_of(PRIVATE_DEFAULT))]
    private_default: bool,
    /// Give a module as text instead of bitcode, whatever the output's name
    #[arg(long, short = 'S')]
    pub text: bool,
}

impl RemangleFlags {
    /// The same choices, for the library.
    pub fn options(&self) -> RemangleOptions {
        RemangleOptions::new(self.to)
            .narrow_long(self.narrow_long)
            .unsigned_char(self.unsigned_char)
            .private_default_space(self.private_default)
            .text(self.text)
    }
}

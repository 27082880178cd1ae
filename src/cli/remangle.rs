//! `spivot remangle`.

use std::path::PathBuf;

use clap::{ArgAction, Args};
use spivot::flags::one_of;
use spivot::{Language, RemangleOptions};

use super::report::{Failure, say};
use super::{files, llvm};

const LANGUAGES: &[(&str, Language)] = &[("opencl", Language::OpenCl), ("sycl", Language::Sycl)];
const NARROW_LONG: &[(&str, bool)] = &[("32", true), ("64", false)];
const UNSIGNED_CHAR: &[(&str, bool)] = &[("signed", false), ("unsigned", true)];
const PRIVATE_DEFAULT: &[(&str, bool)] = &[("generic", false), ("private", true)];

#[derive(Args)]
pub struct Remangle {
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
    /// Print the new names of one symbol, one to a line
    #[arg(long, value_name = "NAME", conflicts_with_all = ["input", "output"])]
    symbol: Option<String>,
    /// An LLVM module, or - for standard input
    #[arg(value_name = "IN", required_unless_present = "symbol", requires = "output")]
    input: Option<PathBuf>,
    /// The output file, or - for standard output: text if it ends in .ll, else bitcode
    #[arg(short, long, value_name = "OUT")]
    output: Option<PathBuf>,
}

impl Remangle {
    pub fn run(self) -> Result<(), Failure> {
        let options = RemangleOptions::new(self.to)
            .narrow_long(self.narrow_long)
            .unsigned_char(self.unsigned_char)
            .private_default_space(self.private_default);
        let Some((input, output)) = self.input.zip(self.output) else {
            let names = spivot::remangle_symbol(&self.symbol.unwrap_or_default(), &options)?;
            return files::print(&(names.join("\n") + "\n"));
        };
        let ir = files::read(&input)?;
        llvm::start_on_demand(&input);
        let options = options.text(files::is_ir_text(&output));
        let renamed = spivot::remangle(&ir, &options).map_err(Failure::about(&input))?;
        renamed.warnings().iter().for_each(say);
        files::write(&output, renamed.bytes())
    }
}

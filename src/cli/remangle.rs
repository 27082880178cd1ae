//! `spivot remangle`.

use std::path::PathBuf;

use clap::Args;
use spivot::flags::RemangleFlags;

use super::files;
use super::report::{Failure, say};

#[derive(Args)]
pub struct Remangle {
    #[command(flatten)]
    flags: RemangleFlags,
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
    pub fn run(mut self) -> Result<(), Failure> {
        self.flags.text |= self.output.as_deref().is_some_and(files::is_ir_text);
        let options = self.flags.options();
        let Some((input, output)) = self.input.zip(self.output) else {
            let names = spivot::remangle_symbol(&self.symbol.unwrap_or_default(), &options)?;
            return files::print(&(names.join("\n") + "\n"));
        };
        let ir = files::read(&input)?;
        let renamed = spivot::remangle(&ir, &options).map_err(Failure::about(&input))?;
        renamed.warnings().iter().for_each(say);
        files::write(&output, renamed.bytes())
    }
}

//! Does only the work of LLVM that no translator built on it can avoid.
//!
//! `floor IN` parses bitcode, as writing must. `floor IN OUT` also writes it again: LLVM builds a module and
//! serialises it, as reading must.

use std::error::Error;
use std::{env, fs, process};

use spivot_common::llvm::{Context, Format};

fn main() -> Result<(), Box<dyn Error>> {
    let mut paths = env::args_os().skip(1);
    let input = fs::read(paths.next().ok_or("usage: floor IN [OUT]")?)?;
    let context = Context::default();
    let module = context.parse(&input)?;
    if let Some(output) = paths.next() {
        fs::write(output, module.serialize(Format::Bitcode))?;
    }
    // Like spivot's command line, it leaves the module to the operating system.
    process::exit(0)
}

//! The manual page and the shell completions, made from the definition of the command line.

use std::io::{self, Write};
use std::path::Path;

use clap::CommandFactory;
use clap_complete::Shell;
use clap_mangen::Man;

use super::report::Failure;
use super::{Command, files, khronos};

pub fn print_completions(shell: Shell) -> Result<(), Failure> {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Command::command(), "spivot", &mut script);
    files::write(Path::new("-"), &script)
}

pub fn print_page() -> Result<(), Failure> {
    files::write(Path::new("-"), &page().map_err(Failure::new)?)
}

/// One page, with a section for each command.
fn page() -> io::Result<Vec<u8>> {
    let (spivot, mut page) = (Command::command(), Vec::new());
    let man = Man::new(spivot.clone());
    man.render_title(&mut page)?;
    man.render_name_section(&mut page)?;
    man.render_synopsis_section(&mut page)?;
    for command in spivot.get_subcommands() {
        let name = command.get_name();
        let command = if name == "llvm-spirv" { khronos::Flags::command() } else { command.clone() };
        let (man, mut section) = (Man::new(command.bin_name(format!("spivot {name}"))), Vec::new());
        man.render_description_section(&mut section)?;
        man.render_synopsis_section(&mut section)?;
        man.render_options_section(&mut section)?;
        writeln!(page, ".SH \"spivot {name}\"")?;
        for line in String::from_utf8_lossy(&section).lines() {
            writeln!(page, "{}", if line.starts_with(".SH") { ".PP" } else { line })?;
        }
    }
    writeln!(
        page,
        ".SH \"EXIT STATUS\"\n0 on success. 1 on any failure, and when roundtrip or diff finds a difference."
    )?;
    Ok(page)
}

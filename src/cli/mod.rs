//! The command line.

mod compare;
mod files;
mod info;
mod khronos;
mod manual;
mod memory;
mod release;
mod remangle;
mod report;
mod response_files;
mod signals;
mod translate;

use std::ffi::OsString;
use std::path::PathBuf;

use clap::Parser;
use report::{Failure, say};
use spivot::flags::{ReadFlags, WriteFlags};
use translate::Job;

/// Translates LLVM IR to SPIR-V and back.
#[derive(Parser)]
#[command(name = "spivot", version, args_override_self = true)]
enum Command {
    /// Translate LLVM IR to SPIR-V, and link several inputs into one module
    Write {
        /// LLVM IR as text or bitcode, SPIR-V, or an ar archive of those; - for standard input
        #[arg(value_name = "IN", required = true)]
        inputs: Vec<PathBuf>,
        #[command(flatten)]
        job: Job,
        #[command(flatten)]
        flags: WriteFlags,
        /// Give SPIR-V assembly instead of a binary module
        #[arg(long, short = 'S')]
        text: bool,
    },
    /// Translate SPIR-V to LLVM IR: text if OUT ends in .ll, else bitcode
    Read {
        /// The module, or - for standard input
        #[arg(value_name = "IN")]
        input: PathBuf,
        #[command(flatten)]
        job: Job,
        #[command(flatten)]
        flags: ReadFlags,
    },
    /// Show a SPIR-V module as assembly text, which spirv-as takes
    Disassemble {
        /// The module, or - for standard input
        #[arg(value_name = "IN")]
        input: PathBuf,
        /// The output file, or - for standard output
        #[arg(short, long, value_name = "OUT", default_value = "-")]
        output: PathBuf,
    },
    /// Rename builtins between the mangling of OpenCL C and that of SYCL's C++
    Remangle(remangle::Remangle),
    /// Write, read and write again, and show how the two modules differ
    Roundtrip {
        /// LLVM IR or SPIR-V; of a folder, the .ll, .bc and .spv files at any depth
        #[arg(value_name = "FILE", required = true)]
        paths: Vec<PathBuf>,
        #[command(flatten)]
        flags: WriteFlags,
    },
    /// Show how two SPIR-V modules differ, apart from ids, names and the order of declarations
    Diff {
        /// The module whose lines are marked -
        #[arg(value_name = "A")]
        first: PathBuf,
        /// The module whose lines are marked +
        #[arg(value_name = "B")]
        second: PathBuf,
    },
    /// Show what a SPIR-V module offers, and what it needs of a driver
    Info {
        /// The module, or - for standard input
        #[arg(value_name = "FILE")]
        module: PathBuf,
        /// Print JSON
        #[arg(long)]
        json: bool,
    },
    /// Print a script that completes commands and flags in a shell
    Completions {
        /// The shell
        shell: clap_complete::Shell,
    },
    /// Print the manual page, as roff
    Man,
    /// Take the command line of Khronos's llvm-spirv, as when this program has that name
    #[command(disable_help_flag = true)]
    LlvmSpirv {
        #[arg(allow_hyphen_values = true)]
        args: Vec<OsString>,
    },
}

/// Returns the exit status.
pub fn run(args: impl Iterator<Item = OsString>) -> i32 {
    memory::prepare();
    let args: Vec<_> = args.collect();
    signals::ignore_broken_pipes();
    let result = match &args[..] {
        [program, args @ ..] if khronos::is_named_so(program) => khronos::run(release::in_name(program), args),
        [_, command, args @ ..] if command == "llvm-spirv" => khronos::run(None, args),
        _ => parse(args).and_then(|command| command.map_or(Ok(()), Command::run)),
    };
    match result {
        Ok(()) => 0,
        Err(Failure(text)) => {
            if !text.is_empty() {
                say(text.trim_end());
            }
            report::FAILURE
        }
    }
}

/// `None` if the arguments asked for help or the version, which is printed by then.
fn parse<T: Parser>(args: impl IntoIterator<Item = OsString>) -> Result<Option<T>, Failure> {
    match T::try_parse_from(args) {
        Ok(parsed) => Ok(Some(parsed)),
        Err(error) if error.use_stderr() => Err(Failure(error.to_string())),
        Err(help) => files::print(&help.to_string()).map(|()| None),
    }
}

impl Command {
    fn run(self) -> Result<(), Failure> {
        match self {
            Self::Write { inputs, job, flags, text } => job.write(&inputs, &flags, text),
            Self::Disassemble { input, output } => {
                let text = spivot::disassemble(&files::read(&input)?).map_err(Failure::about(&input))?;
                files::write(&output, text.as_bytes())
            }
            Self::Read { input, job, mut flags } => {
                flags.text |= files::is_ir_text(&job.output);
                flags.llvm = release::chosen(flags.llvm, None)?;
                job.read(&input, &flags, |_| Ok(()))
            }
            Self::Remangle(remangle) => remangle.run(),
            Self::Roundtrip { paths, flags } => compare::roundtrip(&paths, &flags),
            Self::Diff { first, second } => compare::diff(&first, &second),
            Self::Info { module, json } => {
                info::print(&module, if json { spivot::Info::to_json } else { ToString::to_string })
            }
            Self::Completions { shell } => manual::print_completions(shell),
            Self::Man => manual::print_page(),
            Self::LlvmSpirv { args } => khronos::run(None, &args),
        }
    }
}

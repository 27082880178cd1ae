//! The command line.

mod files;
mod khronos;
mod remangle;
mod report;
mod signals;
mod translate;

use std::ffi::OsString;
use std::process::ExitCode;

use clap::Parser;
use report::{Failure, say};
use spivot::flags::{ReadFlags, WriteFlags};
use translate::Job;

/// Translates LLVM IR to SPIR-V and back.
#[derive(Parser)]
#[command(name = "spivot", version, args_override_self = true)]
enum Command {
    /// Translate LLVM IR, as text or bitcode, to SPIR-V
    Write {
        #[command(flatten)]
        job: Job,
        #[command(flatten)]
        flags: WriteFlags,
    },
    /// Translate SPIR-V to LLVM IR: text if OUT ends in .ll, else bitcode
    Read {
        #[command(flatten)]
        job: Job,
        #[command(flatten)]
        flags: ReadFlags,
    },
    /// Rename builtins between the mangling of OpenCL C and that of SYCL's C++
    Remangle(remangle::Remangle),
    /// Take the command line of Khronos's llvm-spirv, as when this program has that name
    #[command(disable_help_flag = true)]
    LlvmSpirv {
        #[arg(allow_hyphen_values = true)]
        args: Vec<OsString>,
    },
}

pub fn run(args: Vec<OsString>) -> ExitCode {
    let result = match &args[..] {
        [program, args @ ..] if khronos::is_named_so(program) => khronos::run(args),
        [_, command, args @ ..] if command == "llvm-spirv" => khronos::run(args),
        _ => parse(args).and_then(|command| command.map_or(Ok(()), Command::run)),
    };
    match result {
        Ok(()) => ExitCode::SUCCESS,
        Err(Failure(text)) => {
            if !text.is_empty() {
                say(text.trim_end());
            }
            ExitCode::FAILURE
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
            Self::Write { job, flags } => job.write(&flags),
            Self::Read { job, mut flags } => {
                flags.text |= files::is_ir_text(&job.output);
                job.read(&flags)
            }
            Self::Remangle(remangle) => remangle.run(),
            Self::LlvmSpirv { args } => khronos::run(&args),
        }
    }
}

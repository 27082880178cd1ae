//! Finds and runs external programs. A missing one is a failure, never a reason to skip a test.

use std::env;
use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};

use crate::Failure;

/// The folder that `scripts/setup.sh test` installs conda-forge's packages in.
pub fn folder() -> PathBuf {
    let variable = |name| env::var_os(name).filter(|value| !value.is_empty()).map(PathBuf::from);
    variable("SPIVOT_TOOLS").unwrap_or_else(|| {
        let home_cache = || variable("HOME").unwrap_or_default().join(".cache");
        variable("XDG_CACHE_HOME").unwrap_or_else(home_cache).join("spivot")
    })
}

/// A command for `spirv-val` and its kin, for `llvm-spirv-19`, `clang-23`, `ptxas`, or for a program on PATH.
pub fn tool(name: &str) -> Command {
    match name {
        "llvm-spirv-19" => Command::new(folder().join("pocl/bin").join(name)),
        "ptxas" => Command::new(folder().join("cuda/bin").join(name)),
        "clang-23" => Command::new(folder().join("llvm-23/bin").join(name)),
        _ if name.starts_with("spirv-") => Command::new(folder().join("spirv-tools/bin").join(name)),
        _ => Command::new(name),
    }
}

/// Runs a command to its end, whatever its status.
pub fn attempt(command: &mut Command) -> Result<Output, Failure> {
    let program = command.get_program().to_owned();
    command.output().map_err(|error| format!("cannot start {}: {error}; run scripts/setup.sh test", program.display()))
}

/// Runs a command that must succeed, and returns its standard output.
pub fn run(command: &mut Command) -> Result<String, Failure> {
    let output = attempt(command)?;
    if !output.status.success() {
        return Err(describe(command, &output));
    }
    Ok(String::from_utf8_lossy(&output.stdout).into_owned())
}

/// The command line, its status and all that it printed.
pub fn describe(command: &Command, output: &Output) -> String {
    let words = std::iter::once(command.get_program()).chain(command.get_args());
    format!(
        "`{}` ended with {}\n{}{}",
        words.map(OsStr::to_string_lossy).collect::<Vec<_>>().join(" "),
        output.status,
        String::from_utf8_lossy(&output.stdout),
        String::from_utf8_lossy(&output.stderr),
    )
}

/// Checks a SPIR-V file with spirv-val.
pub fn validate(module: &Path) -> Result<(), Failure> {
    run(tool("spirv-val").arg(module)).map(drop)
}

pub fn validate_for_vulkan(module: &Path) -> Result<(), Failure> {
    run(tool("spirv-val").args(["--target-env", "vulkan1.2"]).arg(module)).map(drop)
}

/// A SPIR-V file as spirv-dis prints it.
pub fn disassemble(module: &Path) -> Result<String, Failure> {
    run(tool("spirv-dis").arg("--no-indent").arg(module))
}

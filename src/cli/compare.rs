//! `spivot diff` and `spivot roundtrip`.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::io::{self, IsTerminal, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::mpsc;
use std::{env, thread};

use clap::CommandFactory;
use clap::parser::ValueSource;
use spivot::flags::WriteFlags;
use walkdir::WalkDir;

use super::report::{self, Failure, say};
use super::{files, llvm};

/// Set for the process that takes one file through the round trip.
const WORKER_VARIABLE: &str = "SPIVOT_ROUNDTRIP_WORKER";
const EXTENSIONS: [&str; 3] = ["ll", "bc", "spv"];
const CLEAR_LINE: &str = "\r\x1b[K";

pub fn diff(first: &Path, second: &Path) -> Result<(), Failure> {
    let (one, other) = (files::read(first)?, files::read(second)?);
    let hunks = spivot::diff(&one, &other).map_err(|error| {
        // The error names the file that has it.
        Failure::about(if spivot::diff(&one, &one).is_err() { first } else { second })(error)
    })?;
    show(hunks, &report::input_name(first), &report::input_name(second))
}

fn show(hunks: Option<String>, first: &str, second: &str) -> Result<(), Failure> {
    let Some(hunks) = hunks else { return Ok(()) };
    files::print(&format!("--- {first}\n+++ {second}\n{hunks}"))?;
    Err(Failure::default())
}

/// Each file gets a process of its own, so that a crash in LLVM fails that file only.
pub fn roundtrip(paths: &[PathBuf], flags: &WriteFlags) -> Result<(), Failure> {
    let options = flags.options()?;
    if let (Some(_), [file]) = (env::var_os(WORKER_VARIABLE), paths) {
        let input = files::read(file)?;
        llvm::start_on_demand(file);
        let hunks = flags.roundtrip(&input, &options.threads(1).leak_memory()).map_err(Failure::about(file))?;
        let name = report::input_name(file);
        return show(hunks, &format!("{name} (first write)"), &format!("{name} (second write)"));
    }
    let files = expand(paths)?;
    let jobs = if flags.threads > 0 { flags.threads } else { thread::available_parallelism().map_or(1, usize::from) };
    let (typed_flags, next) = (typed_flags(), AtomicUsize::new(0));
    let (sender, outcomes) = mpsc::channel();
    let failed = thread::scope(|scope| {
        for sender in std::iter::repeat_n(sender, jobs.min(files.len())) {
            let (files, typed_flags, next) = (&files, &typed_flags, &next);
            scope.spawn(move || {
                let mut indices = std::iter::repeat_with(|| next.fetch_add(1, Ordering::Relaxed));
                indices.try_for_each(|index| sender.send((index, run_worker(files.get(index)?, typed_flags))).ok())
            });
        }
        report(&files, outcomes)
    })?;
    files::print(&format!("{} passed, {failed} failed\n", files.len() - failed))?;
    if failed == 0 { Ok(()) } else { Err(Failure::default()) }
}

fn expand(paths: &[PathBuf]) -> Result<Vec<PathBuf>, Failure> {
    let mut files = Vec::new();
    for path in paths {
        if !path.is_dir() {
            files.push(path.clone());
            continue;
        }
        let count = files.len();
        for entry in WalkDir::new(path).sort_by_file_name() {
            let file = entry.map_err(Failure::new)?.into_path();
            if file.extension().is_some_and(|extension| EXTENSIONS.iter().any(|it| extension == *it)) && !file.is_dir()
            {
                files.push(file);
            }
        }
        if files.len() == count {
            return Err(Failure::new(format_args!("`{}` holds no .ll, .bc or .spv file", path.display())));
        }
    }
    Ok(files)
}

/// The flags of this run, without its files.
fn typed_flags() -> Vec<OsString> {
    let mut command = super::Command::command();
    let matches = command.get_matches_mut();
    let (Some(matches), Some(command)) =
        (matches.subcommand_matches("roundtrip"), command.find_subcommand("roundtrip"))
    else {
        return Vec::new();
    };
    let mut flags = Vec::new();
    for (arg, long) in command.get_arguments().filter_map(|arg| Some((arg, arg.get_long()?))) {
        let id = arg.get_id().as_str();
        if matches.try_contains_id(id).unwrap_or(false) && matches.value_source(id) == Some(ValueSource::CommandLine) {
            flags.extend(matches.get_raw(id).into_iter().flatten().map(
                |value| match arg.get_action().takes_values() {
                    true => [format!("--{long}=").as_ref(), value].into_iter().collect(),
                    false => OsString::from(format!("--{long}")),
                },
            ));
        }
    }
    flags
}

fn run_worker(file: &Path, flags: &[OsString]) -> io::Result<Output> {
    let mut command = Command::new(env::current_exe()?);
    command.arg("roundtrip").args(flags).arg("--").arg(file).env(WORKER_VARIABLE, "1").stdin(Stdio::inherit()).output()
}

/// Shows the outcomes in the order of the files, and counts the failures.
fn report(files: &[PathBuf], outcomes: mpsc::Receiver<(usize, io::Result<Output>)>) -> Result<usize, Failure> {
    let progress = |text: &str| {
        if io::stderr().is_terminal() {
            let _ = write!(io::stderr(), "{CLEAR_LINE}{text}");
        }
    };
    let (mut waiting, mut shown, mut failed) = (BTreeMap::new(), 0, 0);
    for (finished, (index, outcome)) in outcomes.into_iter().enumerate() {
        progress("");
        waiting.insert(index, outcome);
        while let Some(outcome) = waiting.remove(&shown) {
            let name = report::input_name(&files[shown]);
            let output =
                outcome.map_err(|error| Failure::new(format_args!("cannot start a process for `{name}`: {error}")))?;
            shown += 1;
            if !output.status.success() {
                failed += 1;
                files::print(&format!("FAILED {name}\n{}", String::from_utf8_lossy(&output.stdout)))?;
                match String::from_utf8_lossy(&output.stderr).trim_end() {
                    "" if output.stdout.is_empty() => {
                        say(format_args!("error: the process for `{name}` ended with {}", output.status))
                    }
                    "" => {}
                    message => say(message),
                }
            }
        }
        progress(&format!("{}/{} files, {failed} failed", finished + 1, files.len()));
    }
    progress("");
    Ok(failed)
}

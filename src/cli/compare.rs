//! `spivot diff` and `spivot roundtrip`.

use std::collections::BTreeMap;
use std::io::{self, IsTerminal, Write};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::mpsc;
use std::thread;

use spivot::WriteOptions;
use spivot::flags::WriteFlags;
use walkdir::WalkDir;

use super::files;
use super::report::{self, Failure, say};

type Outcome = Result<Option<String>, Failure>;

const EXTENSIONS: [&str; 3] = ["ll", "bc", "spv"];
const CLEAR_LINE: &str = "\r\x1b[K";

pub fn diff(first: &Path, second: &Path) -> Result<(), Failure> {
    let (one, other) = (files::read(first)?, files::read(second)?);
    let hunks = spivot::diff(&one, &other).map_err(|error| {
        // The error names the file that has it.
        Failure::about(if spivot::diff(&one, &one).is_err() { first } else { second })(error)
    })?;
    let Some(hunks) = hunks else { return Ok(()) };
    files::print(&format!("--- {}\n+++ {}\n{hunks}", report::input_name(first), report::input_name(second)))?;
    Err(Failure::default())
}

/// The files are taken side by side, each on one thread.
pub fn roundtrip(paths: &[PathBuf], flags: &WriteFlags) -> Result<(), Failure> {
    let (options, files) = (flags.options()?.threads(1), expand(paths)?);
    let jobs = if flags.threads > 0 { flags.threads } else { thread::available_parallelism().map_or(1, usize::from) };
    let (next, (sender, outcomes)) = (AtomicUsize::new(0), mpsc::channel());
    let failed = thread::scope(|scope| {
        for sender in std::iter::repeat_n(sender, jobs.min(files.len())) {
            let (files, options, next) = (&files, &options, &next);
            scope.spawn(move || {
                let mut indices = std::iter::repeat_with(|| next.fetch_add(1, Ordering::Relaxed));
                indices
                    .try_for_each(|index| sender.send((index, take_round_trip(files.get(index)?, flags, options))).ok())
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

/// Gives how the two modules of a file differ, if they do.
fn take_round_trip(file: &Path, flags: &WriteFlags, options: &WriteOptions) -> Outcome {
    flags.roundtrip(&files::read(file)?, options).map_err(Failure::about(file))
}

/// Shows the outcomes in the order of the files, and counts the failures.
fn report(files: &[PathBuf], outcomes: mpsc::Receiver<(usize, Outcome)>) -> Result<usize, Failure> {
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
            shown += 1;
            failed += usize::from(!matches!(outcome, Ok(None)));
            match outcome {
                Ok(None) => {}
                Ok(Some(hunks)) => {
                    files::print(&format!(
                        "FAILED {name}\n--- {name} (first write)\n+++ {name} (second write)\n{hunks}"
                    ))?;
                }
                Err(Failure(message)) => {
                    files::print(&format!("FAILED {name}\n"))?;
                    say(message.trim_end());
                }
            }
        }
        progress(&format!("{}/{} files, {failed} failed", finished + 1, files.len()));
    }
    progress("");
    Ok(failed)
}

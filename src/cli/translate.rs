//! `spivot write` and `spivot read`.

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use clap::Args;
use spivot::flags::{ReadFlags, WriteFlags};
use spivot::{Input, Translation};
use spivot_common::spirv::binary::Binary;

use super::files;
use super::report::{Failure, Spellings, input_name, respell, say};

#[derive(Args)]
pub struct Job {
    /// The output file, or - for standard output
    #[arg(short, long, value_name = "OUT")]
    pub output: PathBuf,
    /// Print how long each phase took
    #[arg(long)]
    pub time: bool,
    /// Print no warnings
    #[arg(short = 'w', long)]
    pub no_warnings: bool,
    /// How this command line spells the flags that messages name.
    #[arg(skip)]
    pub spellings: Spellings,
}

/// The contents of the input files.
struct Loaded {
    contents: Vec<Vec<u8>>,
    start: Instant,
    took: Duration,
}

fn load(paths: &[PathBuf]) -> Result<Loaded, Failure> {
    let start = Instant::now();
    let contents = paths.iter().map(|path| files::read(path)).collect::<Result<_, _>>()?;
    Ok(Loaded { contents, took: start.elapsed(), start })
}

impl Job {
    pub fn write(&self, paths: &[PathBuf], flags: &WriteFlags, as_text: bool) -> Result<(), Failure> {
        let options = flags.options()?.leak_memory();
        let loaded = load(paths)?;
        let wants_ir =
            self.output.extension().is_some_and(|it| it == "bc" || it == "ll") && flags.print_after.is_none();
        if wants_ir && loaded.contents.iter().all(|content| Binary::is_spirv(content)) {
            return Err(Failure::new("the input is a SPIR-V module, and the output has the name of LLVM IR")
                .with_help("`spivot read` (or `llvm-spirv -r`) translates SPIR-V to LLVM IR"));
        }
        let inputs = paths.iter().zip(&loaded.contents).map(|(path, content)| Input::new(input_name(path), content));
        let translation = flags.write(&inputs.collect::<Vec<_>>(), &options)?;
        if as_text && flags.print_after.is_none() {
            return self.save(&loaded, &translation, spivot::disassemble(translation.bytes())?.as_bytes());
        }
        self.save(&loaded, &translation, translation.bytes())
    }

    /// `accept` sees the module first, and may refuse it.
    pub fn read(
        &self,
        path: &Path,
        flags: &ReadFlags,
        accept: impl Fn(&[u8]) -> spivot::Result<()>,
    ) -> Result<(), Failure> {
        let options = flags.options()?.leak_memory();
        let loaded = load(&[path.to_owned()])?;
        let module = &loaded.contents[0];
        accept(module).map_err(Failure::about(path))?;
        let translation = flags.read(module, &options).map_err(Failure::about(path))?;
        self.save(&loaded, &translation, translation.bytes())
    }

    fn save(&self, input: &Loaded, translation: &Translation, bytes: &[u8]) -> Result<(), Failure> {
        for warning in translation.warnings().iter().filter(|_| !self.no_warnings) {
            say(respell(warning.to_string(), self.spellings));
        }
        let start = Instant::now();
        files::write(&self.output, bytes)?;
        if self.time {
            let last = [("output", start.elapsed()), ("total", input.start.elapsed())];
            let threads = [1].into_iter().chain(translation.thread_counts()).chain([1, 1]);
            for ((phase, took), threads) in
                [("input", input.took)].into_iter().chain(translation.phases()).chain(last).zip(threads)
            {
                let threads = if threads > 1 { format!(" on {threads} threads") } else { String::new() };
                say(format_args!("{:10.3} ms  {phase}{threads}", took.as_secs_f64() * 1e3));
            }
        }
        Ok(())
    }
}

//! `spivot write` and `spivot read`.

use std::path::PathBuf;
use std::time::{Duration, Instant};

use clap::Args;
use spivot::Translation;
use spivot::flags::{ReadFlags, WriteFlags};

use super::report::{Failure, say};
use super::{files, heap, llvm};

#[derive(Args)]
pub struct Job {
    /// The input file, or - for standard input
    #[arg(value_name = "IN")]
    pub input: PathBuf,
    /// The output file, or - for standard output
    #[arg(short, long, value_name = "OUT")]
    pub output: PathBuf,
    /// Print how long each phase took
    #[arg(long)]
    pub time: bool,
}

impl Job {
    pub fn write(&self, flags: &WriteFlags, as_text: bool) -> Result<(), Failure> {
        let options = flags.options()?.leak_memory();
        let ir = self.load()?;
        llvm::start_on_demand(&self.input);
        let translation = spivot::write(&ir.bytes, &options).map_err(Failure::about(&self.input))?;
        let text =
            (as_text && flags.print_after.is_none()).then(|| spivot::disassemble(translation.bytes())).transpose()?;
        self.save(&ir, &translation, text.as_ref().map_or(translation.bytes(), String::as_bytes))
    }

    /// `accept` sees the module first, and may refuse it.
    pub fn read(&self, flags: &ReadFlags, accept: impl Fn(&[u8]) -> spivot::Result<()>) -> Result<(), Failure> {
        let options = flags.options()?.leak_memory();
        let module = self.load()?;
        accept(&module.bytes).map_err(Failure::about(&self.input))?;
        let translation = spivot::read(&module.bytes, &options).map_err(Failure::about(&self.input))?;
        self.save(&module, &translation, translation.bytes())
    }

    fn load(&self) -> Result<Input, Failure> {
        let start = Instant::now();
        heap::prepare_for(self.input.metadata().map_or(0, |file| file.len() as usize));
        Ok(Input { bytes: files::read(&self.input)?, took: start.elapsed(), start })
    }

    fn save(&self, input: &Input, translation: &Translation, bytes: &[u8]) -> Result<(), Failure> {
        translation.warnings().iter().for_each(say);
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

struct Input {
    bytes: Vec<u8>,
    start: Instant,
    took: Duration,
}

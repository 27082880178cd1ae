//! Times spivot beside Khronos's translator and LLVM's back end, and writes the figures of `docs/performance.md`.

mod inputs;
mod jobs;
mod measure;
mod plot;
mod report;

use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode};
use std::time::{Duration, Instant};
use std::{env, fs};

use clap::Parser;
use inputs::Workload;
use measure::{Cost, in_turns};
use spivot_testing::opencl::{self, Runner, Runtime};
use spivot_testing::tools::{self, tool};

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

const PEER: &str = "Khronos 23";
const BACK_END: &str = "llc-22";

#[derive(Parser)]
#[command(name = "scripts/benchmark.sh", about = "Times spivot beside other translators")]
struct Arguments {
    /// Measure a sample of the files once, and leave the documentation as it is
    #[arg(long)]
    quick: bool,
}

/// One file in one direction.
struct Sample {
    ours: Cost,
    peer: Cost,
    floor: Cost,
    back_end: Option<Cost>,
    /// One thread and all, in turns of their own: whatever follows the peer finds the caches cold.
    threads: [Duration; 2],
    /// A call of our library and one of the peer's, in a process that has made others.
    in_process: [Duration; 2],
    phases: Vec<(String, Duration)>,
}

/// One workload. It holds only the files that the peer translates.
#[derive(Default)]
struct Results {
    name: &'static str,
    files: usize,
    input_bytes: u64,
    writes: Vec<Sample>,
    reads: Vec<Sample>,
    /// The total size of our modules, and that of the peer's.
    module_bytes: [u64; 2],
    /// The runtime's time for our module and the back end's, for each file of which it builds both. It builds none of
    /// the peer's, which use extensions that it lacks.
    builds: Vec<[Duration; 2]>,
}

struct Bench {
    /// Holds `spivot`, and the programs that `scripts/benchmark.sh` compiles.
    programs: PathBuf,
    scratch: PathBuf,
    runs: u32,
    runtime: Runner,
}

fn main() -> ExitCode {
    opencl::serve_if_child();
    match benchmark(&Arguments::parse()) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error}");
            ExitCode::FAILURE
        }
    }
}

fn benchmark(arguments: &Arguments) -> Result<()> {
    let (step, runs) = if arguments.quick { (8, 1) } else { (1, 7) };
    let programs = env::current_exe()?.with_file_name("");
    let folder = programs.with_file_name("benchmark");
    let workloads = inputs::build(&folder, step)?;
    let mut bench = Bench { programs, scratch: folder.join("scratch"), runs, runtime: Runner::new(Runtime::Intel) };
    fs::create_dir_all(&bench.scratch)?;
    let results = workloads.iter().map(|workload| bench.workload(workload)).collect::<Result<Vec<_>>>()?;

    let tables = report::tables(&results, &bench.other_jobs(&workloads[0], &workloads[1])?)?;
    println!("{tables}");
    fs::write(folder.join("performance.svg"), plot::draw(&results))?;
    if !arguments.quick {
        let docs = Path::new(env!("CARGO_MANIFEST_DIR")).with_file_name("docs");
        let page = docs.join("performance.md");
        fs::write(&page, report::replace_figures(&fs::read_to_string(&page)?, &tables)?)?;
        fs::copy(folder.join("performance.svg"), docs.join("performance.svg"))?;
    }
    Ok(())
}

impl Bench {
    fn workload(&mut self, workload: &Workload) -> Result<Results> {
        let mut results = Results { name: workload.name, files: workload.files.len(), ..Results::default() };
        let modules = ["ours.spv", "peer.spv", "llc.spv"].map(|name| self.scratch.join(name));
        for file in &workload.files {
            eprintln!("measuring {}", file.display());
            let Some(write) = self.write(file, &modules)? else { continue };
            tools::validate(&modules[0])?;
            if workload.is_for_runtime && write.back_end.is_some() {
                results.builds.extend(self.build([fs::read(&modules[0])?, fs::read(&modules[2])?]));
            }
            results.writes.push(write);
            results.reads.extend(self.read(&modules[1])?);
            results.input_bytes += file.metadata()?.len();
            for (bytes, module) in results.module_bytes.iter_mut().zip(&modules) {
                *bytes += module.metadata()?.len();
            }
        }
        if workload.is_for_runtime && results.builds.is_empty() {
            return Err(format!("the runtime builds no module of the workload `{}`", workload.name).into());
        }
        Ok(results)
    }

    fn write(&self, input: &Path, modules: &[PathBuf; 3]) -> Result<Option<Sample>> {
        let to_spirv = ["-O0", "-mtriple=spirv64-unknown-unknown", "-filetype=obj"];
        let back_end = translate(tool(BACK_END), &to_spirv, input, &modules[2]);
        let Some(sample) = self.sample(&["write"], input, [&modules[0], &modules[1]])? else { return Ok(None) };
        let [back_end] = in_turns([back_end], self.runs, &self.scratch)?;
        Ok(Some(Sample { back_end, ..sample }))
    }

    fn read(&self, module: &Path) -> Result<Option<Sample>> {
        let [ours, peers] = ["ours.bc", "peer.bc"].map(|name| self.scratch.join(name));
        self.sample(&["read", "--builtins=cl1.2"], module, [&ours, &peers])
    }

    /// `job` is the direction, and then flags for spivot. Gives `None` if the peer refuses the file.
    fn sample(&self, job: &[&str], input: &Path, [output, peers_output]: [&Path; 2]) -> Result<Option<Sample>> {
        let mut peer = translate(self.program("peer"), &job[..1], input, peers_output);
        if !tools::attempt(&mut peer)?.status.success() {
            return Ok(None);
        }
        let ours = |flags: &[&str]| translate(self.program("spivot"), &[job, flags].concat(), input, output);
        tools::run(&mut ours(&[]))?;
        let size = output.metadata()?.len().to_string();
        let floor = translate(self.program("floor"), &[&size], input, &self.scratch.join("floor"));
        let beside_peer = in_turns([ours(&[]), floor, peer], self.runs, &self.scratch)?;
        let by_threads = in_turns([ours(&["--threads=1"]), ours(&[])], self.runs, &self.scratch)?;
        let ([Some(our_cost), Some(floor), Some(peer)], [Some(one), Some(all)]) = (beside_peer, by_threads) else {
            return Err(format!("a program fails on {} after it had succeeded", input.display()).into());
        };
        fs::remove_file(output)?;
        let report = tools::attempt(&mut ours(&["--time"]))?.stderr;
        let phases = String::from_utf8_lossy(&report).lines().filter_map(phase).collect();
        let in_process = self.library_calls(job[0], input)?;
        Ok(Some(Sample {
            ours: our_cost,
            peer,
            floor,
            back_end: None,
            threads: [one.time, all.time],
            in_process,
            phases,
        }))
    }

    fn library_calls(&self, direction: &str, input: &Path) -> Result<[Duration; 2]> {
        let runs = (self.runs + 1).to_string();
        let printed = tools::run(self.program("libraries").arg(direction).arg(input).arg(runs))?;
        let (ours, theirs) = printed.trim().split_once(' ').ok_or("`libraries` has printed no two times")?;
        Ok([Duration::from_nanos(ours.parse()?), Duration::from_nanos(theirs.parse()?)])
    }

    /// The faster of two builds of each module, which leaves out the runtime's own start.
    fn build(&mut self, modules: [Vec<u8>; 2]) -> Option<[Duration; 2]> {
        let mut times = [Duration::MAX; 2];
        for turn in [1, 0, 0, 1] {
            let start = Instant::now();
            if let Err(failure) = self.runtime.run(&modules[turn], &[]) {
                eprintln!("the runtime refuses {}: {failure}", ["our module", "the baseline's"][turn]);
                return None;
            }
            times[turn] = times[turn].min(start.elapsed());
        }
        Some(times)
    }

    fn program(&self, name: &str) -> Command {
        Command::new(self.programs.join(name))
    }
}

fn translate(mut command: Command, flags: &[&str], input: &Path, output: &Path) -> Command {
    command.args(flags).arg(input).arg("-o").arg(output);
    command
}

/// Reads a line of `--time`.
fn phase(line: &str) -> Option<(String, Duration)> {
    let (milliseconds, name) = line.trim().split_once(" ms ")?;
    Some((
        name.split_whitespace().next()?.to_owned(),
        Duration::from_secs_f64(milliseconds.parse::<f64>().ok()? / 1000.0),
    ))
}

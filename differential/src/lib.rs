//! A differential tester: what spivot's modules compute on OpenCL, against what LLVM's code computes on the host.
//!
//! `README.md` beside this crate's manifest describes the method.

mod batch;
mod generate;
mod judge;
mod shrink;
mod stages;
mod unpack;

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::{env, fs};

use clap::Parser;
use generate::{Program, Recipe};
use judge::{Culprit, Fault, Judge};
use spivot_testing::Failure;
use spivot_testing::opencl::Runtime;
use stages::Stages;

/// Compares generated programs on OpenCL, through spivot, with LLVM's own code for the host.
#[derive(Parser)]
pub struct Arguments {
    /// How many programs to run
    #[arg(long, default_value_t = 200)]
    programs: u64,
    /// The seed of the first program; the others follow it
    #[arg(long, default_value_t = 0)]
    seed: u64,
    /// How many programs share a module
    #[arg(long, default_value_t = 50, value_parser = clap::value_parser!(u16).range(1..))]
    batch: u16,
    /// The runtime to try first: intel or pocl; or lavapipe, with `-- --env=vulkan1.3`
    #[arg(long, default_value = "intel", value_parser = |name: &str| Runtime::from_name(name).ok_or("unknown runtime"))]
    runtime: Runtime,
    #[command(flatten)]
    route: stages::Route,
    /// A command that takes llvm-spirv's arguments [default: the spivot beside this program]
    #[arg(long, value_delimiter = ' ')]
    translator: Vec<String>,
    /// How many kinds of fault to shrink and save
    #[arg(long, default_value_t = 20)]
    shrink: usize,
    /// The folder for shrunk programs
    #[arg(long, default_value = "target/differential")]
    out: PathBuf,
    /// Flags for writing, such as --spirv-max-version=1.1
    #[arg(last = true)]
    write_flags: Vec<String>,
}

/// The seeds that failed in one way, and the fault of the first.
type Findings = BTreeMap<(Culprit, String), (Vec<u64>, Fault)>;

/// Prints what it finds, and tells whether the translator passed. Call [`spivot_testing::opencl::serve_if_child`]
/// first.
pub fn run(arguments: &Arguments) -> Result<bool, Failure> {
    let stages = Stages::new(translator(arguments)?, arguments.write_flags.clone(), arguments.route)?;
    let mut judge = Judge::new(stages, arguments.runtime);
    let findings = search(&mut judge, arguments);

    let mut saved = 0;
    for ((culprit, kind), (seeds, fault)) in &findings {
        println!("{culprit:?} x{}: {kind} (seed {})", seeds.len(), seeds[0]);
        if saved < arguments.shrink && (*culprit == Culprit::Translator || arguments.programs == 1) {
            saved += 1;
            let (recipe, fault) =
                shrink::shrink(&mut judge, Recipe::new(seeds[0]).for_runtime(arguments.runtime), fault.clone());
            let (case, path) =
                (shrink::as_case(&judge, &recipe, &fault)?, arguments.out.join(format!("{}.ll", seeds[0])));
            let written = fs::create_dir_all(&arguments.out).and_then(|()| fs::write(&path, case));
            written.map_err(|error| format!("cannot write {}: {error}", path.display()))?;
            println!("    {}", path.display());
        }
    }

    let count = |who| -> u64 { findings.iter().filter(|(key, _)| key.0 == who).map(|(_, it)| it.0.len() as u64).sum() };
    let [translator, runtime, host, refused] =
        [Culprit::Translator, Culprit::Runtime, Culprit::Host, Culprit::Refused].map(count);
    println!(
        "{} programs: {} right on {}, {runtime} that show a fault of that runtime, {host} with no answer from the host, \
         {refused} refused, {translator} wrong",
        arguments.programs,
        arguments.programs - translator - runtime - host - refused,
        arguments.runtime,
    );
    // Neither a broken host compiler nor a translator that refuses everything may pass for success.
    Ok(translator == 0 && 20 * host <= arguments.programs && 4 * refused <= 3 * arguments.programs)
}

/// The translator runs in a folder of its own, so a path to it is made absolute.
fn translator(arguments: &Arguments) -> Result<Vec<String>, Failure> {
    let mut command = arguments.translator.clone();
    if command.is_empty() {
        let beside = env::current_exe().map_err(|error| error.to_string())?.with_file_name("spivot");
        command = vec![beside.display().to_string(), "llvm-spirv".to_owned()];
    }
    if command[0].contains('/') {
        let missing = |error| format!("cannot find {}: {error}; run cargo build first", command[0]);
        fs::metadata(&command[0]).map_err(missing)?;
        command[0] = std::path::absolute(&command[0]).map_err(missing)?.display().to_string();
    }
    Ok(command)
}

fn search(judge: &mut Judge, arguments: &Arguments) -> Findings {
    let mut findings = Findings::new();
    let seeds: Vec<u64> = (0..arguments.programs).map(|index| arguments.seed.wrapping_add(index)).collect();
    for seeds in seeds.chunks(arguments.batch.into()) {
        let programs: Vec<Program> = seeds
            .iter()
            .map(|&seed| Recipe::new(seed).for_runtime(arguments.runtime).program(&format!("p{seed}")))
            .collect();
        let mut faults = judge.check(&programs);
        for (&seed, program) in seeds.iter().zip(&programs) {
            if let Some(fault) = faults.remove(&program.name) {
                findings.entry((fault.culprit, fault.kind.clone())).or_insert((Vec::new(), fault)).0.push(seed);
            }
        }
    }
    findings
}

//! The external programs that a batch goes through: the host's compiler, the translator and the runtimes.

use std::fs::{self, File};
use std::path::PathBuf;
use std::process::Command;

use spivot_testing::opencl::{Launch, Runner};
use spivot_testing::{Failure, tools};
use tempfile::TempDir;

use crate::batch::{Batch, Outputs};
use crate::generate::ROWS;

pub struct Stages {
    /// A command that takes llvm-spirv's arguments.
    translator: Vec<String>,
    write_flags: Vec<String>,
    route: Route,
    folder: TempDir,
    /// The last text that was translated, and the result.
    latest: Option<(String, Modules)>,
}

/// Who joins the modules of a program.
#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
pub enum Linker {
    Spivot,
    SpirvLink,
}

/// What happens to a program on its way through the translator.
#[derive(Clone, Copy, Default, clap::Args)]
pub struct Route {
    /// Spread each program's functions and variables over three modules, which this linker joins
    #[arg(long, value_name = "LINKER")]
    split: Option<Linker>,
    /// Translate what `opt -O3` makes of each program
    #[arg(long = "optimise")]
    source: bool,
    /// Run `opt -O2` on the reader's IR before it is written again, as an optimising driver would
    #[arg(long = "reoptimise")]
    read: bool,
}

/// A module as written, and as written again after reading it.
#[derive(Clone)]
pub struct Modules {
    pub written: Vec<u8>,
    pub round_tripped: Vec<u8>,
}

impl Stages {
    pub fn new(translator: Vec<String>, write_flags: Vec<String>, route: Route) -> Result<Stages, Failure> {
        let folder = tempfile::tempdir().map_err(|error| error.to_string())?;
        Ok(Stages { translator, write_flags, route, folder, latest: None })
    }

    /// Tells whether a failure is an orderly refusal of what an environment, or modules that are written apart, lack.
    pub fn is_refusal(&self, message: &str) -> bool {
        let has_environment = self.write_flags.iter().any(|flag| flag.starts_with("--env"));
        let is_apart = self.route.split == Some(Linker::SpirvLink);
        let lacks = |what: &str| message.starts_with("write: error:") && message.contains(what);
        if self.is_for_vulkan() && ["Vulkan lacks", "Vulkan runs none"].into_iter().any(lacks) {
            return true;
        }
        // A function pointer that is made of an integer may have come from an import.
        lacks("a function pointer that passes to or from the imported")
            || has_environment && ["needs the feature", "--env opencl2.2"].into_iter().any(lacks)
            || is_apart && (lacks("needs the extension") || lacks("to another module") || message.starts_with("link:"))
    }

    fn is_for_vulkan(&self) -> bool {
        self.write_flags.iter().any(|flag| flag.contains("vulkan"))
    }

    fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    fn save(&self, name: &str, contents: impl AsRef<[u8]>) -> Result<PathBuf, Failure> {
        let path = self.path(name);
        fs::write(&path, contents).map_err(|error| format!("cannot write {}: {error}", path.display()))?;
        Ok(path)
    }

    /// What LLVM's code for the host computes. compiler-rt has the conversions of the 16-bit floats.
    pub fn host(&self, batch: Batch, level: &str) -> Result<Vec<Outputs>, Failure> {
        let (source, executable) = (self.save("host.ll", batch.host_module())?, self.path("host"));
        // A float that is returned in an x87 register loses the signalling bit of a NaN.
        let flags = [level, "-mno-x87", "-w", "-fno-crash-diagnostics", "--rtlib=compiler-rt", "-lm", "-o"];
        stage("host", tools::tool("clang-22").arg(source).args(flags).arg(&executable))?;

        let input: Vec<u8> = (0..ROWS).flat_map(|row| batch.input(row)).flat_map(u32::to_ne_bytes).collect();
        let input = File::open(self.save("input", input)?).map_err(|error| error.to_string())?;
        let output = tools::attempt(Command::new("timeout").arg("20").arg(executable).stdin(input))?;
        let words: Vec<u32> = output.stdout.as_chunks().0.iter().copied().map(u32::from_ne_bytes).collect();
        if !output.status.success() || words.len() != ROWS * batch.output_words() {
            return Err(format!("the host's program ended with {}", output.status));
        }
        let row = |row| words[row * batch.output_words()..][..batch.output_words()].to_vec();
        Ok(batch.split(&(0..ROWS).map(row).collect::<Vec<_>>()))
    }

    /// The text that the translator gets.
    pub fn source(&self, batch: Batch) -> Result<String, Failure> {
        if !self.route.source {
            return Ok(batch.device_module());
        }
        tools::run(tools::tool("opt-22").args(["-O3", "-S"]).arg(self.save("plain.ll", batch.device_module())?))
    }

    /// Writes, reads and writes again, and validates both modules.
    pub fn translate(&mut self, batch: Batch) -> Result<Modules, Failure> {
        let library = batch.device_library();
        let text = batch.device_module() + library.as_deref().unwrap_or_default();
        if let Some((_, modules)) = self.latest.as_ref().filter(|latest| latest.0 == text) {
            return Ok(modules.clone());
        }
        self.save("source.ll", self.source(batch)?)?;
        let mut parts = vec!["source.ll"];
        if self.route.split.is_some() {
            stage(
                "split",
                tools::tool("llvm-split-22").args(["-j3", "-o=part", "source.ll"]).current_dir(self.folder.path()),
            )?;
            parts = vec!["part0", "part1", "part2"];
        }
        if let Some(library) = library {
            self.save("library.ll", library)?;
            parts.push("library.ll");
        }
        if self.is_for_vulkan() {
            let written = self.write("write", &parts, None)?;
            let modules = Modules { round_tripped: written.clone(), written };
            self.latest = Some((text, modules.clone()));
            return Ok(modules);
        }
        let written = match (self.route.split, &parts[..]) {
            (Some(Linker::Spivot), _) => self.write("write", &[&parts[..], &["--whole-program"]].concat(), None)?,
            (_, [_]) => self.write("write", &parts, None)?,
            _ => self.link(&parts)?,
        };
        stage("read", self.translator().args(["-r", "--spirv-target-env=SPV-IR", "module.spv", "-o", "read.bc"]))?;
        if self.route.read {
            let path = self.path("read.bc");
            stage("optimise", tools::tool("opt-22").arg("-O2").arg(&path).arg("-o").arg(&path))?;
        }
        let modules = Modules { round_tripped: self.write("rewrite", &["read.bc"], Some(&written))?, written };
        self.latest = Some((text, modules.clone()));
        Ok(modules)
    }

    /// Leaves the result in `module.spv`, as [`Self::write`] does.
    fn link(&self, parts: &[&str]) -> Result<Vec<u8>, Failure> {
        let (mut linker, linked) = (tools::tool("spirv-link"), self.path("module.spv"));
        for part in parts {
            linker.arg(self.save(&format!("{part}.spv"), self.write("write", &[part], None)?)?);
        }
        if self.route.split.is_some() {
            linker.arg("--allow-pointer-mismatch");
        }
        stage("link", linker.args(["--use-highest-version", "-o"]).arg(&linked))?;
        fs::read(linked).map_err(|error| format!("link: no module: {error}"))
    }

    fn write(&self, name: &str, inputs: &[&str], valid: Option<&[u8]>) -> Result<Vec<u8>, Failure> {
        stage(name, self.translator().args(&self.write_flags).args(inputs).args(["-o", "module.spv"]))?;
        let module = fs::read(self.path("module.spv")).map_err(|error| format!("{name}: no module: {error}"))?;
        if valid != Some(&module) {
            let environment = self.is_for_vulkan().then_some(["--target-env", "vulkan1.2"]).into_iter().flatten();
            stage(
                &format!("{name} (invalid)"),
                tools::tool("spirv-val").args(environment).arg(self.path("module.spv")),
            )?;
        }
        Ok(module)
    }

    fn translator(&self) -> Command {
        let mut command = Command::new(&self.translator[0]);
        command.args(&self.translator[1..]).current_dir(self.folder.path());
        command
    }
}

fn stage(name: &str, command: &mut Command) -> Result<(), Failure> {
    let output = tools::attempt(command)?;
    match String::from_utf8_lossy(&output.stderr).trim() {
        _ if output.status.success() => Ok(()),
        "" => Err(format!("{name}: {}", output.status)),
        message => Err(format!("{name}: {message}")),
    }
}

pub fn execute(runner: &mut Runner, options: &str, module: &[u8], batch: Batch) -> Result<Vec<Outputs>, Failure> {
    let launch = |row| Launch { work_items: batch.0.len(), ..Launch::new(batch.input(row), batch.output_words()) };
    let launches: Vec<Launch> = (0..ROWS).map(launch).collect();
    Ok(batch.split(&runner.run_with_options(module, options, &launches)?.outputs))
}

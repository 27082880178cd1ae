//! Reads a case for GPUs, and compiles it.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use spivot_testing::Failure;
use spivot_testing::gpu::{self, Gpu};
use spivot_testing::tools::{attempt, describe, run, tool};

use crate::case::{Case, io, spivot};

impl Case {
    pub fn run_for_gpus(&self) -> Result<(), Failure> {
        self.make_folder()?;
        let module = self.module()?;
        let words = self.variant.words("TARGET");
        let Some((triple, flags)) = words.split_first() else { return self.check_executable(&module) };
        let gpu = Gpu::ALL.into_iter().find(|gpu| gpu.triple == *triple).ok_or(format!("unknown target `{triple}`"))?;
        match self.read_for(gpu, &module, flags)? {
            Err(refusal) if self.variant.has("REFUSED") => self.match_patterns("REFUSED", &refusal),
            Err(refusal) => Err(refusal),
            Ok(_) if self.variant.has("REFUSED") => Err("the case was not refused".into()),
            Ok(ir) => {
                self.match_file("GPU", &ir)?;
                if flags.iter().any(|flag| flag.starts_with("--builtins")) || !self.has_tools {
                    return self.verify(&ir);
                }
                let code = gpu.compile(&self.linked(gpu, &module, flags)?)?;
                self.match_file("PTX", &code)?;
                self.check_back_ends(gpu, &module, flags)
            }
        }
    }

    fn module(&self) -> Result<PathBuf, Failure> {
        let input = match self.kind() {
            "spvasm" => return self.assemble(),
            "hip" => return self.compile_hip(),
            _ => self.inputs()?,
        };
        self.translate("write", &input, "input.spv", &mut String::new())
    }

    /// clang runs `llvm-spirv` with flags of its own, and finds spivot under that name.
    fn compile_hip(&self) -> Result<PathBuf, Failure> {
        let (module, link) = (self.folder.join("input.spv"), self.folder.join("llvm-spirv"));
        io(&link, std::os::unix::fs::symlink(env!("CARGO_BIN_EXE_spivot"), &link))?;
        let mut clang = tool("clang-22");
        clang.args([
            "--offload-arch=amdgcnspirv",
            "--cuda-device-only",
            "--no-gpu-bundle-output",
            "-nogpulib",
            "-nogpuinc",
        ]);
        run(clang.args(["-O2", "-c", "-B"]).arg(&self.folder).arg(&self.file).arg("-o").arg(&module))?;
        Ok(module)
    }

    fn check_executable(&self, module: &Path) -> Result<(), Failure> {
        let Some((launch, expected)) = self.variant.execution()? else { return Ok(()) };
        let mut flags = self.variant.words("READ");
        if !flags.first().is_some_and(|flag| flag.starts_with("--spec-const")) {
            flags.clear();
        }
        // CUDA differs little from NVIDIA's OpenCL, so only the run on a GPU asks for it.
        let mut is_refused = false;
        let with_cuda = std::env::var_os("SPIVOT_WITH_CUDA").is_some();
        for gpu in [Gpu::NVIDIA, Gpu::AMD].into_iter().chain(with_cuda.then_some(Gpu::CUDA)) {
            let flags = [&flags[..], &["--kernel", &launch.kernel]].concat();
            match self.read_for(gpu, module, &flags)? {
                Ok(_) if self.has_tools => drop(gpu.compile(&self.linked(gpu, module, &flags)?)?),
                Ok(_) => {}
                Err(refusal) if self.variant.has("REFUSED") => {
                    self.match_patterns("REFUSED", &refusal)?;
                    is_refused = true;
                }
                Err(refusal) => return Err(refusal),
            }
        }
        if self.variant.has("REFUSED") && !is_refused {
            return Err("the case was not refused".into());
        }
        gpu::save_launch(&self.folder, &launch, &expected, &self.variant.lines("PRINTS"))
    }

    fn reading(&self, gpu: Gpu, module: &Path, flags: &[&str], output: &Path) -> Command {
        let mut command = spivot("read");
        command.args(["--target", gpu.triple]).args(flags).arg(module).arg("-o").arg(output);
        command
    }

    fn linked(&self, gpu: Gpu, module: &Path, flags: &[&str]) -> Result<PathBuf, Failure> {
        let ir = self.folder.join(gpu.triple).with_extension("bc");
        run(self.reading(gpu, module, flags, &ir).args(gpu.library_flags()))?;
        Ok(ir)
    }

    /// The IR, or the message of an orderly refusal.
    fn read_for(&self, gpu: Gpu, module: &Path, flags: &[&str]) -> Result<Result<PathBuf, String>, Failure> {
        let ir = self.folder.join(gpu.triple).with_extension("ll");
        let mut command = self.reading(gpu, module, flags, &ir);
        let output = attempt(&mut command)?;
        let message = String::from_utf8_lossy(&output.stderr).into_owned();
        match output.status.code() {
            Some(0) => Ok(Ok(ir)),
            Some(1) if !ir.exists() && !message.contains("internal error") => Ok(Err(message)),
            _ => Err(describe(&command, &output)),
        }
    }

    /// Each further clang that the case names must have our data layout, and compile what is read for its release.
    fn check_back_ends(&self, gpu: Gpu, module: &Path, flags: &[&str]) -> Result<(), Failure> {
        for clang in self.variant.words("COMPILERS") {
            let flags = [flags, &["--llvm", clang.trim_start_matches("clang-")]].concat();
            let [text, bitcode] = ["ll", "bc"].map(|extension| self.folder.join(clang).with_extension(extension));
            for ir in [&text, &bitcode] {
                run(&mut self.reading(gpu, module, &flags, ir))?;
            }
            let compile = |arguments: &[&str], input: &Path| {
                let mut command = tool(clang);
                command.args(["-cc1", "-triple", gpu.triple, "-target-cpu", gpu.processor, "-o", "-"]);
                if gpu.triple.starts_with("nvptx") {
                    command.args(["-target-feature", "+ptx70"]);
                }
                run(command.args(arguments).arg(input))
            };
            compile(&["-S", "-O1"], &bitcode)?;
            let theirs = compile(&["-emit-llvm", "-xcl"], Path::new("/dev/null"))?;
            let layout = theirs.lines().find(|line| line.starts_with("target datalayout")).ok_or("no data layout")?;
            if !io(&text, fs::read_to_string(&text))?.contains(layout) {
                return Err(format!("{} lacks {clang}'s {layout}", text.display()));
            }
        }
        Ok(())
    }
}

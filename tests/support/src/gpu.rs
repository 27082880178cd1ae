//! Takes the IR for a GPU to that GPU's code, as a user would: through libclc, `opt` and `llc`.

use std::fs;
use std::path::{Path, PathBuf};

use crate::Failure;
use crate::opencl::Launch;
use crate::tools::{self, run, tool};

#[derive(Clone, Copy, Debug)]
pub struct Gpu {
    pub triple: &'static str,
    pub processor: &'static str,
    libclc: &'static str,
}

impl Gpu {
    pub const NVIDIA: Self = Self { triple: "nvptx64-nvidia-nvcl", processor: "sm_80", libclc: "nvptx64--nvidiacl.bc" };
    pub const CUDA: Self = Self { triple: "nvptx64-nvidia-cuda", ..Self::NVIDIA };
    pub const AMD: Self = Self { triple: "amdgcn-amd-amdhsa", processor: "gfx1030", libclc: "amdgcn-amd-amdhsa.bc" };
    pub const ALL: [Self; 3] = [Self::NVIDIA, Self::CUDA, Self::AMD];

    fn is_nvidia(self) -> bool {
        self.triple.starts_with("nvptx")
    }

    pub fn libclc(self) -> PathBuf {
        Path::new("/usr/lib/clc").join(self.libclc)
    }

    /// Gives the flags with which `spivot read` links what the code for this GPU needs.
    pub fn library_flags(self) -> Vec<PathBuf> {
        let mut flags = vec!["--library".into(), self.libclc()];
        if self.is_nvidia() {
            flags.extend(["--library".into(), tools::folder().join("cuda/libdevice.bc")]);
        }
        flags
    }

    /// Links IR that was read without libraries, as LLVM does.
    fn link(self, ir: &Path) -> Result<PathBuf, Failure> {
        let linked = ir.with_extension("linked.bc");
        let mut command = tool("llvm-link-22");
        command.args(["--only-needed", "--internalize"]).arg(ir).arg(self.libclc());
        run(command.args(self.is_nvidia().then(libdevice)).arg("-o").arg(&linked))?;
        Ok(linked)
    }

    /// What neither the libraries define, nor the back end or the driver.
    pub fn undefined(self, ir: &Path) -> Result<Vec<String>, Failure> {
        let names = run(tool("llvm-nm-22").args(["--undefined-only", "--just-symbol-name"]).arg(self.link(ir)?))?;
        Ok(names.lines().filter(|name| *name != "__nvvm_reflect").map(str::to_owned).collect())
    }

    /// Compiles linked IR to PTX that NVIDIA's assembler takes, or to an AMD object without undefined symbols.
    pub fn compile(self, ir: &Path) -> Result<PathBuf, Failure> {
        let (optimized, processor) = (ir.with_extension("opt.bc"), format!("-mcpu={}", self.processor));
        run(tool("opt-22").args(["-O2", &processor]).arg(ir).arg("-o").arg(&optimized))?;
        let (extension, kind) = if self.is_nvidia() { ("ptx", "-filetype=asm") } else { ("o", "-filetype=obj") };
        let code = ir.with_extension(extension);
        run(tool("llc-22").args([&processor, kind]).arg(&optimized).arg("-o").arg(&code))?;
        if self.is_nvidia() {
            run(tool("ptxas").args(["-O0", "-arch", self.processor, "-o", "/dev/null"]).arg(&code))?;
        } else {
            run(tool("ld.lld-22").args(["-shared", "--no-undefined", "-o", "/dev/null"]).arg(&code))?;
        }
        Ok(code)
    }
}

/// NVIDIA's math library, which its libclc calls.
pub fn libdevice() -> PathBuf {
    tools::folder().join("cuda/nvvm/libdevice/libdevice.10.bc")
}

/// Tells `tests/gpu/run.py` how to run the PTX in a folder, and what it must give.
pub fn save_launch(folder: &Path, launch: &Launch, expected: &[u32], printed: &[&str]) -> Result<(), Failure> {
    let description = serde_json::json!({ "launch": launch, "expected": expected, "printed": printed });
    fs::write(folder.join("launch.json"), description.to_string()).map_err(|error| error.to_string())
}

//! Builds the inputs from Debian's packages of two real applications.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use spivot_testing::tools::run;

use crate::Result;

/// The newest compiler whose bitcode all of the translators read.
const CLANG: &str = "clang-22";
const HASHCAT_MODULES: [&str; 3] = ["m00100_a3-optimized", "m06211-pure", "m22000-pure"];
/// What hashcat's host program defines when it builds a module for a generic device.
const HASHCAT_MACROS: &str = "KERNEL_STATIC INCLUDE_PATH=. XM2S(x)=#x M2S(x)=XM2S(x) VENDOR_ID=64 DEVICE_TYPE=4 \
    CUDA_ARCH=0 LOCAL_MEM_TYPE=1 VECT_SIZE=4 FIXED_LOCAL_SIZE=8 FORCE_NO_SHM KERN_TYPE=0 ATTACK_EXEC=11 ATTACK_KERN=0 \
    ATTACK_MODE=0 DGST_ELEM=4 DGST_R0=0 DGST_R1=1 DGST_R2=2 DGST_R3=3";

pub struct Workload {
    pub name: &'static str,
    pub files: Vec<PathBuf>,
    /// Whether to time an OpenCL runtime on its modules. A large one takes a runtime minutes.
    pub is_for_runtime: bool,
}

/// Keeps every `step`th file of each workload. Files that `folder` has already are not built again.
pub fn build(folder: &Path, step: usize) -> Result<Vec<Workload>> {
    fs::create_dir_all(folder)?;
    let hashcat = unpack(folder, "hashcat-data")?.join("usr/share/hashcat/OpenCL");
    let hashcat = HASHCAT_MODULES.map(|module| hashcat.join(format!("{module}.cl")));
    let darktable = files_in(&unpack(folder, "darktable")?.join("usr/share/darktable/kernels"), "cl")?;
    let tiny = [Path::new(env!("CARGO_MANIFEST_DIR")).join("tiny.cl")];
    let macros: Vec<_> = HASHCAT_MACROS.split_whitespace().flat_map(|definition| ["-D", definition]).collect();

    let workload = |name, sources: &[PathBuf], flags: &[&str], is_for_runtime| -> Result<Workload> {
        let files = sources.iter().step_by(step).map(|source| compile(source, flags, &folder.join(name)));
        Ok(Workload { name, files: files.collect::<Result<_>>()?, is_for_runtime })
    };
    Ok(vec![
        workload("large", &hashcat, &[&["-O0"], &macros[..]].concat(), false)?,
        workload("typical", &darktable, &["-O3"], true)?,
        workload("debug", &darktable, &["-O2", "-g"], false)?,
        workload("tiny", &tiny, &["-O2"], true)?,
    ])
}

fn unpack(folder: &Path, package: &str) -> Result<PathBuf> {
    let (download, unpacked) = (folder.join(format!("{package}.download")), folder.join(package));
    if !unpacked.exists() {
        fs::create_dir_all(&download)?;
        run(Command::new("apt-get").args(["download", "-qq", package]).current_dir(&download))?;
        let archive = files_in(&download, "deb")?.pop().ok_or("apt-get downloaded nothing")?;
        run(Command::new("dpkg-deb").arg("-x").arg(archive).arg(download.join("files")))?;
        fs::rename(download.join("files"), &unpacked)?;
        fs::remove_dir_all(download)?;
    }
    Ok(unpacked)
}

fn files_in(folder: &Path, extension: &str) -> Result<Vec<PathBuf>> {
    let mut files = fs::read_dir(folder)?.map(|entry| Ok(entry?.path())).collect::<Result<Vec<_>>>()?;
    files.retain(|file| file.extension().is_some_and(|found| found == extension));
    files.sort();
    Ok(files)
}

fn compile(source: &Path, flags: &[&str], folder: &Path) -> Result<PathBuf> {
    let output = folder.join(source.file_name().ok_or("a source has no name")?).with_extension("bc");
    if !output.exists() {
        eprintln!("compiling {}", output.display());
        fs::create_dir_all(folder)?;
        let mut clang = Command::new(CLANG);
        clang.args(["--target=spir64", "-cl-std=CL1.2", "-emit-llvm", "-c", "-w"]).args(flags);
        run(clang.arg("-I").arg(source.with_file_name("")).arg(source).arg("-o").arg(&output))?;
    }
    Ok(output)
}

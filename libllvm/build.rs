//! Finds LLVM, and links the parts of it that spivot uses.
//!
//! llvm-sys could link too, but it takes all of LLVM, with Polly, and cannot say what to install when LLVM is missing.

use std::env;
use std::path::{Path, PathBuf};
use std::process::Command;

const PREFIX_VARIABLE: &str = "LLVM_SYS_221_PREFIX";
/// The execution engine is never used, but inkwell's modules refer to it.
const COMPONENTS: &[&str] =
    &["asmparser", "bitreader", "bitwriter", "executionengine", "irreader", "linker", "target", "transformutils"];
/// What LLVM may be built with, but only other components call.
const UNUSED_LIBRARIES: &[&str] = &["xml2", "z3"];

fn main() {
    println!("cargo::rerun-if-env-changed={PREFIX_VARIABLE}");
    let candidates = match env::var_os(PREFIX_VARIABLE) {
        Some(prefix) => vec![Path::new(&prefix).join("bin/llvm-config")],
        None => vec![PathBuf::from("llvm-config-22"), PathBuf::from("llvm-config")],
    };
    if candidates.iter().find_map(|llvm_config| build_with(llvm_config)).is_none() {
        println!("cargo::error=spivot needs LLVM 22 with its static libraries, and did not find it.");
        println!("cargo::error=On Debian or Ubuntu: apt-get install g++ llvm-22-dev libzstd-dev zlib1g-dev");
        println!("cargo::error=With --no-default-features, spivot needs no LLVM, and reads only bitcode.");
        println!(
            "cargo::error=Elsewhere: install LLVM 22, and set {PREFIX_VARIABLE} to the folder that holds its bin/."
        );
    }
}

/// `None` if this is not the `llvm-config` of an LLVM 22 with static libraries.
fn build_with(llvm_config: &Path) -> Option<()> {
    let ask = |flag: &str, components: &[&str]| {
        let output = Command::new(llvm_config).args(["--link-static", flag]).args(components).output().ok()?;
        output.status.success().then(|| String::from_utf8_lossy(&output.stdout).trim().to_owned())
    };
    ask("--version", &[]).filter(|version| version.starts_with("22."))?;
    let (own, system) = (ask("--libs", COMPONENTS)?, ask("--system-libs", COMPONENTS)?);

    let folder = ask("--libdir", &[])?;
    println!("cargo::rustc-link-search=native={folder}");
    for name in library_names(&own) {
        println!("cargo::rustc-link-lib=static:-bundle={name}");
    }
    let shared: Vec<_> =
        library_names(&system).filter(|name| !UNUSED_LIBRARIES.contains(name)).chain(["stdc++"]).collect();
    shared.iter().for_each(|name| println!("cargo::rustc-link-lib=dylib={name}"));
    // The build script of the program reads this.
    println!("cargo::metadata=folder={folder}");
    println!("cargo::metadata=shared={}", shared.join(" "));
    Some(())
}

/// `z` of `-lz`, and of `/usr/lib/libz.so`.
fn library_names(flags: &str) -> impl Iterator<Item = &str> {
    flags.split_whitespace().filter_map(|flag| {
        flag.strip_prefix("-l").or_else(|| Path::new(flag).file_stem()?.to_str()?.strip_prefix("lib"))
    })
}

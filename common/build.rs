//! Compiles the C++ shim, which does what LLVM's C API cannot.

use std::process::Command;
use std::{env, fs};

fn main() {
    let llvm_config = env::var("DEP_LLVM_22_CONFIG_PATH").expect(
        "LLVM 22 was not found. On Debian or Ubuntu, install llvm-22-dev libpolly-22-dev libzstd-dev zlib1g-dev; \
         elsewhere, set LLVM_SYS_221_PREFIX to an LLVM 22 installation with static libraries",
    );
    let flags = Command::new(llvm_config).arg("--cxxflags").output().expect("llvm-config runs").stdout;
    let mut sources: Vec<_> = fs::read_dir("shim").expect("shim/ exists").map(|entry| entry.unwrap().path()).collect();
    sources.retain(|path| path.extension().is_some_and(|extension| extension == "cpp"));
    sources.sort();

    let mut build = cc::Build::new();
    for flag in String::from_utf8_lossy(&flags).split_whitespace() {
        match flag.strip_prefix("-I") {
            Some(folder) => build.flag("-isystem").flag(folder),
            None => build.flag(flag),
        };
    }
    build.cpp(true).cpp_link_stdlib(None).opt_level(2).debug(false).define("NDEBUG", None);
    build.files(sources).compile("spivot_shim");
    println!("cargo:rerun-if-changed=shim");
}

//! Links the program statically on x86-64 Linux, which saves a sixth of a typical run.
//!
//! Rust's own way, `-C target-feature=+crt-static`, would reach every crate of a build, and macros and shared libraries
//! cannot have it. So the linker gets a folder in which the names of the shared libraries stand for the static ones.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs, io};

/// Each library that Rust asks for, and the archives that take its place.
const STAND_INS: [(&str, &str); 7] = [
    ("c", "-l:libc.a -l:libgcc_eh.a -l:libgcc.a"),
    ("gcc_s", "-l:libgcc_eh.a"),
    ("m", "-l:libm.a"),
    ("dl", "-l:libdl.a"),
    ("pthread", "-l:libpthread.a"),
    ("rt", "-l:librt.a"),
    ("util", "-l:libutil.a"),
];

fn main() -> io::Result<()> {
    println!("cargo::rerun-if-changed=build.rs");
    if !is_plain_build() || !has_static_libc() {
        return Ok(());
    }
    let folder = PathBuf::from(env::var_os("OUT_DIR").unwrap_or_default());
    for (name, archives) in STAND_INS {
        fs::write(folder.join(format!("lib{name}.so")), format!("GROUP({archives})\n"))?;
    }
    println!("cargo::rustc-link-arg-bins=-L{}", folder.display());
    println!("cargo::rustc-link-arg-bins=-static-pie");
    Ok(())
}

/// Whoever names a linker or passes flags to the compiler keeps the say on how the program is linked. LLVM's library is
/// a shared one.
fn is_plain_build() -> bool {
    let is = |name: &str, value: &str| env::var(name).unwrap_or_default() == value;
    let is_native = ["HOST", "TARGET"].iter().all(|name| is(name, "x86_64-unknown-linux-gnu"));
    is_native && ["RUSTC_LINKER", "CARGO_ENCODED_RUSTFLAGS", "CARGO_FEATURE_LLVM"].iter().all(|name| is(name, ""))
}

/// Some systems have it in a package of its own.
fn has_static_libc() -> bool {
    let answer = Command::new("cc").arg("-print-file-name=libc.a").output();
    answer.is_ok_and(|answer| Path::new(String::from_utf8_lossy(&answer.stdout).trim()).is_absolute())
}

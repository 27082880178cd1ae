//! Links the program for a fast start, which is much of a typical run. A build script, unlike `.cargo/config.toml`,
//! holds under `cargo install` too.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

/// Shared objects that even the tests link statically.
const CXX_LIBRARIES: &[&str] = &["stdc++", "gcc_s", "z", "zstd"];
/// What Rust and llvm-sys ask for. Loading any shared object takes an eighth of a typical run.
const SYSTEM_LIBRARIES: &[&str] = &["c", "m", "dl", "pthread", "rt", "util", "gcc_s"];

/// Keeps the static constructors of LLVM out of the list that runs at every start. `src/cli/llvm.rs` runs them.
const DEFERRING_SCRIPT: &str = "SECTIONS {
  .spivot_llvm_constructors : ALIGN(8) {
    spivot_llvm_constructors_start = .;
    KEEP(*libstdc++.a:*(SORT_BY_INIT_PRIORITY(.init_array.*) .init_array))
    KEEP(*libLLVM*.a:*(SORT_BY_INIT_PRIORITY(.init_array.*) .init_array))
    spivot_llvm_constructors_end = .;
  }
} INSERT AFTER .init_array;";

fn main() {
    println!("cargo:rustc-check-cfg=cfg(defers_llvm)");
    println!("cargo:rerun-if-changed=build.rs");
    let variable = |name| env::var(name).expect("cargo sets it");
    if variable("CARGO_CFG_TARGET_OS") != "linux" || variable("TARGET") != variable("HOST") {
        return;
    }
    let folder = PathBuf::from(variable("OUT_DIR"));
    replace_by_archives(CXX_LIBRARIES, &folder);
    // Tests get it too, so that they can load programs that bring a newer C++ library of their own.
    println!("cargo:rustc-link-arg=-L{}", folder.display());
    if env::var_os("CARGO_FEATURE_LLVM").is_some() {
        let script = folder.join("defer-llvm.ld");
        fs::write(&script, DEFERRING_SCRIPT).expect("OUT_DIR is writable");
        println!("cargo:rustc-link-arg-bins=-Wl,-T,{}", script.display());
        println!("cargo:rustc-cfg=defers_llvm");
    }
    // LLVM's tables would otherwise be relocated at every start.
    println!("cargo:rustc-link-arg-bins=-no-pie");
    if variable("PROFILE") == "release" && variable("CARGO_ENCODED_RUSTFLAGS").is_empty() {
        link_statically(&folder.join("program"));
    }
}

/// Does nothing unless every library has an archive, and no shared object would be found before it.
fn link_statically(folder: &Path) {
    let of_llvm = |key| env::var(format!("DEP_SPIVOT_LIBLLVM_{key}")).ok();
    let shared = of_llvm("SHARED").map(|names| names + " ffi").unwrap_or_default();
    let libraries: Vec<_> = shared.split_whitespace().chain(SYSTEM_LIBRARIES.iter().copied()).collect();
    let is_shadowed =
        |name: &&str| of_llvm("FOLDER").is_some_and(|it| Path::new(&format!("{it}/lib{name}.so")).exists());
    if !libraries.iter().any(is_shadowed) && replace_by_archives(&libraries, folder) {
        println!("cargo:rustc-link-arg-bins=-L{}", folder.display());
        println!("cargo:rustc-link-arg-bins=-static");
    }
}

/// Puts a linker script in the place of each shared object, in a folder that is searched early. It writes those whose
/// archives exist, and tells whether all do.
fn replace_by_archives(libraries: &[&str], folder: &Path) -> bool {
    fs::create_dir_all(folder).expect("OUT_DIR is writable");
    let replace = |library: &&&str| {
        let archives: &[&str] = match **library {
            "gcc_s" => &["gcc_eh", "gcc"],
            "c" => &["c", "gcc_eh", "gcc"],
            _ => &[library],
        };
        let paths: Option<Vec<_>> = archives.iter().map(|name| find_archive(&format!("lib{name}.a"))).collect();
        let write = |paths: Vec<String>| {
            fs::write(folder.join(format!("lib{library}.so")), format!("GROUP({})", paths.join(" ")))
        };
        paths.map(write).transpose().expect("OUT_DIR is writable").is_some()
    };
    libraries.iter().filter(replace).count() == libraries.len()
}

fn find_archive(name: &str) -> Option<String> {
    let output = Command::new("cc").arg(format!("-print-file-name={name}")).output().ok()?;
    let path = String::from_utf8(output.stdout).ok()?;
    Path::new(path.trim()).is_absolute().then(|| format!("\"{}\"", path.trim()))
}

//! Links the program for a fast start, which is much of a typical run. A build script, unlike `.cargo/config.toml`,
//! holds under `cargo install` too.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

/// Libraries that LLVM and Rust ask for as shared objects, and the archives that can stand in for each.
const STATIC_LIBRARIES: &[(&str, &[&str])] = &[
    ("stdc++", &["libstdc++.a"]),
    ("gcc_s", &["libgcc_eh.a", "libgcc.a"]),
    ("z", &["libz.a"]),
    ("zstd", &["libzstd.a"]),
];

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
    // A linker script in a folder that is searched early takes the place of each shared object.
    let folder = PathBuf::from(variable("OUT_DIR"));
    for (library, archives) in STATIC_LIBRARIES {
        if let Some(paths) = archives.iter().map(|name| find_archive(name)).collect::<Option<Vec<_>>>() {
            fs::write(folder.join(format!("lib{library}.so")), format!("GROUP({})", paths.join(" ")))
                .expect("OUT_DIR is writable");
        }
    }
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
}

fn find_archive(name: &str) -> Option<String> {
    let output = Command::new("cc").arg(format!("-print-file-name={name}")).output().ok()?;
    let path = String::from_utf8(output.stdout).ok()?;
    Path::new(path.trim()).is_absolute().then(|| format!("\"{}\"", path.trim()))
}

//! Links the program on x86-64 Linux so that it starts quickly. `docs/performance.md` has the figures.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs, io};

/// The functions, and the members of glibc's archive, that a typical run calls.
/// `scripts/list_usual_functions.py` writes the file.
const USUAL_FUNCTIONS: &str = "src/cli/usual_functions.txt";

const WHOLE_OUTPUT: &str = "-Wl,--mmap-output-file";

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
    println!("cargo::rerun-if-changed={USUAL_FUNCTIONS}");
    println!("cargo::rustc-check-cfg=cfg(usual_functions_together)");
    let folder = PathBuf::from(env::var_os("OUT_DIR").unwrap_or_default());
    if is_plain_build() && has_static_libc() {
        link_statically(&folder)?;
    }
    if is_plain_build() && env::var("PROFILE").as_deref() == Ok("release") {
        put_usual_functions_together(&folder)?;
        // Otherwise Rust's linker leaves the file in the system's cache as single pages, which are slow to map.
        if linker_takes(WHOLE_OUTPUT, &folder)? {
            println!("cargo::rustc-link-arg-bins={WHOLE_OUTPUT}");
        }
    }
    Ok(())
}

/// The system maps a program's code in pieces of 64 kB as it is reached, and this leaves a third of their number.
///
/// Each name ends in a hash, which tells the instances of a generic function apart, and which changes with the compiler
/// and the dependencies. So a second list takes the names with any hash. A name that the program lacks does no harm.
///
/// They start at a huge page, both of the file and in memory, so that one fault maps them all. The constants are padded
/// to fill the one before. What is needed before `main` lies far from both, at the two ends of the file:
/// `src/main.rs` says why.
fn put_usual_functions_together(folder: &Path) -> io::Result<()> {
    let list = fs::read_to_string(USUAL_FUNCTIONS)?;
    let (members, names): (Vec<_>, Vec<_>) = list.lines().partition(|line| line.ends_with(".o"));
    let mut loose: Vec<_> =
        names.iter().filter_map(|name| Some(format!("{}17h*", name.rsplit_once("17h")?.0))).collect();
    loose.dedup();
    let patterns = names.into_iter().chain(loose.iter().map(String::as_str));
    let functions: String = patterns.map(|it| format!("*(.text.{it} .text.unlikely.{it})\n")).collect();
    let of_members = |sections| members.iter().map(|it| format!("*libc.a:{it}({sections})\n")).collect::<String>();
    let (libc_constants, libc_code) = (of_members(".rodata .rodata.*"), of_members(".text .text.*"));
    let script = format!(
        "SECTIONS {{ .rodata.start : {{ {libc_constants} }} }} INSERT AFTER .dynstr;
        SECTIONS {{
            .rodata.libc : {{ *libc.a:*(.rodata .rodata.*) BYTE(0); . = ALIGN(2M); }}
            .rodata : {{ *(.rodata .rodata.*) . = ALIGN(2M); }}
        }} INSERT AFTER .eh_frame;
        SECTIONS {{ .text.usual : {{ {functions} }} }} INSERT BEFORE .text;
        SECTIONS {{
            .text.start : {{ {libc_code} *(.text.main .text.*ARGV_INIT_ARRAY*) *crt*.o(.text) }}
            .init : {{ KEEP(*(.init)) }}
            .fini : {{ KEEP(*(.fini)) }}
        }} INSERT AFTER .text;"
    );
    let path = folder.join("usual.ld");
    fs::write(&path, script)?;
    println!("cargo::rustc-link-arg-bins=-T{}", path.display());
    println!("cargo::rustc-link-arg-bins=-Wl,-z,separate-code");
    println!("cargo::rustc-cfg=usual_functions_together");
    Ok(())
}

/// Rust's own way, `-C target-feature=+crt-static`, would reach every crate of a build, and macros and shared libraries
/// cannot have it. So the linker gets a folder in which the names of the shared libraries stand for the static ones.
fn link_statically(folder: &Path) -> io::Result<()> {
    for (name, archives) in STAND_INS {
        fs::write(folder.join(format!("lib{name}.so")), format!("GROUP({archives})\n"))?;
    }
    println!("cargo::rustc-link-arg-bins=-L{}", folder.display());
    println!("cargo::rustc-link-arg-bins=-static-pie");
    if glibc_version().is_some_and(|version| version >= (2, 36)) {
        // The list of addresses to rewrite at each start shrinks to a hundredth.
        println!("cargo::rustc-link-arg-bins=-Wl,-z,pack-relative-relocs");
    }
    Ok(())
}

/// Whoever names a linker or passes flags to the compiler keeps the say on how the program is linked. LLVM's library is
/// a shared one.
fn is_plain_build() -> bool {
    let is = |name: &str, value: &str| env::var(name).unwrap_or_default() == value;
    let is_native = ["HOST", "TARGET"].iter().all(|name| is(name, "x86_64-unknown-linux-gnu"));
    is_native && ["RUSTC_LINKER", "CARGO_ENCODED_RUSTFLAGS", "CARGO_FEATURE_LLVM"].iter().all(|name| is(name, ""))
}

/// A compiler that a distribution has built may use another linker than Rust's own.
fn linker_takes(flag: &str, folder: &Path) -> io::Result<bool> {
    fs::write(folder.join("probe.rs"), "fn main() {}\n")?;
    let mut compiler = Command::new(env::var_os("RUSTC").unwrap_or_default());
    Ok(compiler.current_dir(folder).args(["probe.rs", &format!("-Clink-arg={flag}")]).output()?.status.success())
}

/// Some systems have it in a package of its own.
fn has_static_libc() -> bool {
    answer_of("cc", "-print-file-name=libc.a").is_some_and(|path| Path::new(&path).is_absolute())
}

fn glibc_version() -> Option<(u32, u32)> {
    let answer = answer_of("getconf", "GNU_LIBC_VERSION")?;
    let (major, minor) = answer.strip_prefix("glibc ")?.split_once('.')?;
    Some((major.parse().ok()?, minor.parse().ok()?))
}

fn answer_of(program: &str, argument: &str) -> Option<String> {
    Some(String::from_utf8(Command::new(program).arg(argument).output().ok()?.stdout).ok()?.trim().to_owned())
}

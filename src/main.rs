//! The `spivot` program.
//!
//! On Linux it has C's entry point, since Rust's reads `/proc/self/maps` to find the stack, which is a twentieth of a
//! typical run.

#![cfg_attr(target_os = "linux", no_main)]

mod cli;

// Loading the shared form of the unwinder would take a twentieth of a typical run. LLVM's C++ needs that form.
#[cfg(all(target_os = "linux", target_env = "gnu", not(feature = "llvm")))]
#[allow(unsafe_code)]
#[link(name = "gcc_eh", kind = "static")]
unsafe extern "C" {}

#[cfg(target_os = "linux")]
#[allow(unsafe_code)]
#[unsafe(no_mangle)]
extern "C" fn main(count: std::ffi::c_int, arguments: *const *const std::ffi::c_char) -> std::ffi::c_int {
    use std::ffi::{CStr, OsStr};
    use std::os::unix::ffi::OsStrExt;

    // SAFETY: the system passes `count` strings, which last as long as the process.
    let argument = |index| unsafe { CStr::from_ptr(*arguments.add(index)) };
    cli::run((0..count as usize).map(|index| OsStr::from_bytes(argument(index).to_bytes()).to_owned()).collect())
}

#[cfg(not(target_os = "linux"))]
fn main() {
    std::process::exit(cli::run(std::env::args_os().collect()));
}

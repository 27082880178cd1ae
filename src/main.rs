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

    #[cfg(usual_functions_together)]
    read_code_in_huge_pages();
    // SAFETY: the system passes `count` strings, which last as long as the process.
    let argument = |index| unsafe { CStr::from_ptr(*arguments.add(index)) };
    cli::run((0..count as usize).map(|index| OsStr::from_bytes(argument(index).to_bytes()).to_owned()))
}

/// Asks the system to read the program's constants and code from the disk in huge pages, which saves every later run
/// about a tenth of its time. That works only where it has read no small page yet, so nothing may use them before.
#[cfg(usual_functions_together)]
#[allow(unsafe_code)]
#[inline(always)]
fn read_code_in_huge_pages() {
    // The linker defines these. They span whole mappings, so the system need not split one.
    unsafe extern "C" {
        static __executable_start: u8;
        static etext: u8;
    }
    let start = &raw const __executable_start;
    let bytes = (&raw const etext).addr().saturating_sub(start.addr());
    // SAFETY: advice changes no memory.
    unsafe { libc::madvise(start.cast_mut().cast(), bytes, libc::MADV_HUGEPAGE) };
}

#[cfg(not(target_os = "linux"))]
fn main() {
    std::process::exit(cli::run(std::env::args_os()));
}

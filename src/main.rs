//! The `spivot` program.
//!
//! It has C's entry point, since Rust's reads `/proc/self/maps` to find the stack, which is a twentieth of a typical
//! run.
#![no_main]
mod cli;

use std::ffi::{CStr, OsStr, c_char, c_int};
use std::os::unix::ffi::OsStrExt;

#[allow(unsafe_code)]
#[unsafe(no_mangle)]
extern "C" fn main(count: c_int, arguments: *const *const c_char) -> c_int {
    // SAFETY: the system passes `count` strings, which last as long as the process.
    let argument = |index| unsafe { CStr::from_ptr(*arguments.add(index)) };
    cli::run((0..count as usize).map(|index| OsStr::from_bytes(argument(index).to_bytes()).to_owned()).collect())
}

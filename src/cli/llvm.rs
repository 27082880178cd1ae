//! Starts LLVM only in a run that needs it.
#![allow(unsafe_code)]

use std::path::{Path, PathBuf};
use std::sync::{Once, OnceLock};

use super::signals;

static INPUT: OnceLock<PathBuf> = OnceLock::new();

/// Call it before any work on LLVM IR.
pub fn start_on_demand(input: &Path) {
    INPUT.get_or_init(|| input.to_owned());
    spivot::before_llvm(|| {
        static STARTED: Once = Once::new();
        STARTED.call_once(|| {
            if let Some(input) = INPUT.get() {
                signals::expect_llvm_crash(input);
            }
            run_constructors();
        });
    });
}

/// `build.rs` has the linker list the static constructors of LLVM apart from those that run at every start.
#[cfg(defers_llvm)]
fn run_constructors() {
    unsafe extern "C" {
        static spivot_llvm_constructors_start: unsafe extern "C" fn();
        static spivot_llvm_constructors_end: unsafe extern "C" fn();
    }
    let (start, end) = (&raw const spivot_llvm_constructors_start, &raw const spivot_llvm_constructors_end);
    for address in (start.expose_provenance()..end.addr()).step_by(size_of::<usize>()) {
        // SAFETY: the two symbols bound a list of constructors, which run once, in order, and before any use of LLVM.
        unsafe { std::ptr::with_exposed_provenance::<unsafe extern "C" fn()>(address).read_volatile()() };
    }
}

#[cfg(not(defers_llvm))]
fn run_constructors() {}

//! Keeps spivot from harming its caller: a panic becomes an error, without a word on standard error, and a small stack
//! does not overflow.

use std::backtrace::{Backtrace, BacktraceStatus};
use std::cell::Cell;
use std::panic::{self, AssertUnwindSafe};
use std::sync::Once;
use std::thread;

use spivot_llvm::parallel::WORKER_PREFIX;

use crate::{Error, ErrorKind, Result};

/// Every stated limit on nesting holds with this much stack. A thread that has less gets another stack for the call.
const STACK_BYTES: usize = 6 << 20;

const SPARE_BYTES: usize = 2 << 20;

thread_local! {
    static GUARDED: Cell<bool> = const { Cell::new(false) };
    static HAS_LARGE_STACK: Cell<bool> = const { Cell::new(false) };
    static PANIC_SITE: Cell<String> = const { Cell::new(String::new()) };
}

/// Says how much stack the calling thread has. To find that out for a main thread takes a twentieth of a typical run.
pub fn state_stack(bytes: u64) {
    HAS_LARGE_STACK.set(bytes >= (STACK_BYTES + SPARE_BYTES) as u64);
}

/// Runs `work`, and gives its panic as an error.
pub fn guarded<T>(work: impl FnOnce() -> Result<T>) -> Result<T> {
    static HOOK: Once = Once::new();
    if !thread::panicking() {
        HOOK.call_once(silence_own_panics);
    }
    let was_guarded = GUARDED.replace(true);
    let with_stack = || match HAS_LARGE_STACK.get() {
        true => work(),
        false => stacker::maybe_grow(STACK_BYTES, STACK_BYTES + SPARE_BYTES, work),
    };
    let result = panic::catch_unwind(AssertUnwindSafe(with_stack));
    GUARDED.set(was_guarded);
    result.unwrap_or_else(|payload| {
        let text = payload.downcast_ref::<String>().map(String::as_str).or(payload.downcast_ref::<&str>().copied());
        if text == Some("capacity overflow") {
            return Err(Error::limit("out of memory: the input needs more than an address space holds"));
        }
        let message = format!("internal error: {}{}", text.unwrap_or("a panic"), PANIC_SITE.take());
        Err(Error::new(ErrorKind::Internal, message)
            .with_help("this is a bug in spivot; please report it with the input"))
    })
}

/// The panic of a worker thread is resumed on the guarded one. Any other panic of the process still reaches the hook
/// that was there before.
fn silence_own_panics() {
    let previous = panic::take_hook();
    panic::set_hook(Box::new(move |panic| {
        if GUARDED.get() {
            let mut site = panic.location().map(|location| format!(" (at {location})")).unwrap_or_default();
            let backtrace = Backtrace::capture();
            if backtrace.status() == BacktraceStatus::Captured {
                site += &format!("\n{backtrace}");
            }
            PANIC_SITE.set(site);
        } else if !thread::current().name().is_some_and(|name| name.starts_with(WORKER_PREFIX)) {
            previous(panic);
        }
    }));
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_request_for_too_much_memory_is_called_that() {
        let error = guarded(|| Ok(Vec::<u64>::with_capacity(usize::MAX))).unwrap_err();
        assert_eq!((error.kind(), &error.message()[..13]), (ErrorKind::Limit, "out of memory"));
    }

    #[test]
    fn a_panic_becomes_an_internal_error_that_says_where() {
        let error = guarded::<()>(|| panic!("index {} is wrong", 7)).unwrap_err();
        assert_eq!(error.kind(), ErrorKind::Internal);
        assert!(error.message().starts_with("internal error: index 7 is wrong (at src/guard.rs:"), "{error}");
    }
}

//! The program's signal handling, which a library must leave to its caller.

#![allow(unsafe_code)]

use std::path::Path;
use std::sync::OnceLock;
use std::{mem, ptr};

use libc::c_int;

use super::report;

static CRASH_MESSAGE: OnceLock<String> = OnceLock::new();

/// Makes a write to a closed pipe an error instead of a signal.
pub fn ignore_broken_pipes() {
    // SAFETY: no handler is involved.
    unsafe { libc::signal(libc::SIGPIPE, libc::SIG_IGN) };
}

/// From now on, a crash is reported as one of LLVM on this input, and ends the program with status 1.
///
/// LLVM's parser is not safe against corrupt input. A handler costs nothing until then, unlike a child process.
pub fn expect_llvm_crash(input: &Path) {
    extern "C" fn on_crash(_signal: c_int) {
        // LLVM aborts when it gets no memory.
        if std::io::Error::last_os_error().raw_os_error() == Some(libc::ENOMEM) {
            super::memory::exit_for_lack_of_memory();
        }
        let message = CRASH_MESSAGE.get().map_or("", String::as_str);
        // SAFETY: both calls are safe in a signal handler, and the message is never changed.
        unsafe {
            libc::write(libc::STDERR_FILENO, message.as_ptr().cast(), message.len());
            libc::_exit(1);
        }
    }
    CRASH_MESSAGE.get_or_init(|| {
        format!(
            "error: crashed on this input, as LLVM's parser does on extremely deep nesting or corrupt old bitcode\n  \
             --> {}\n  help: if `opt-22 -disable-output` accepts the file, this is a bug in spivot; please report it\n",
            report::input_name(input)
        )
    });
    let spare_stack = Vec::leak(vec![0u8; 64 << 10]);
    // SAFETY: the spare stack is never freed, and zeros are a valid `sigaction` with an empty mask.
    unsafe {
        let stack = libc::stack_t { ss_sp: spare_stack.as_mut_ptr().cast(), ss_flags: 0, ss_size: spare_stack.len() };
        libc::sigaltstack(&stack, ptr::null_mut());
        let mut action: libc::sigaction = mem::zeroed();
        action.sa_sigaction = on_crash as extern "C" fn(c_int) as usize;
        // The handler runs on the spare stack, so that a stack overflow is caught too.
        action.sa_flags = libc::SA_ONSTACK;
        for signal in [libc::SIGSEGV, libc::SIGBUS, libc::SIGABRT, libc::SIGILL, libc::SIGFPE, libc::SIGTRAP] {
            libc::sigaction(signal, &action, ptr::null_mut());
        }
    }
}

/// Holds back interrupts until `work` is done, and makes a limit on file size an error instead of a signal.
pub fn uninterrupted<T>(work: impl FnOnce() -> T) -> T {
    // SAFETY: the sets are initialised before use, and the previous mask is restored.
    unsafe {
        let (mut held, mut previous) = (mem::zeroed(), mem::zeroed());
        libc::sigemptyset(&mut held);
        for signal in [libc::SIGINT, libc::SIGTERM, libc::SIGHUP, libc::SIGQUIT] {
            libc::sigaddset(&mut held, signal);
        }
        libc::signal(libc::SIGXFSZ, libc::SIG_IGN);
        libc::pthread_sigmask(libc::SIG_BLOCK, &held, &mut previous);
        let result = work();
        libc::pthread_sigmask(libc::SIG_SETMASK, &previous, ptr::null_mut());
        result
    }
}

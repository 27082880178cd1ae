//! The program's signal handling, which a library must leave to its caller. Only Unix has these signals.

#![allow(unsafe_code)]

/// Makes a write to a closed pipe an error instead of a signal.
pub fn ignore_broken_pipes() {
    // SAFETY: no handler is involved.
    #[cfg(unix)]
    unsafe {
        libc::signal(libc::SIGPIPE, libc::SIG_IGN)
    };
}

#[cfg(not(unix))]
pub fn uninterrupted<T>(work: impl FnOnce() -> T) -> T {
    work()
}

/// Holds back interrupts until `work` is done, and makes a limit on file size an error instead of a signal.
#[cfg(unix)]
pub fn uninterrupted<T>(work: impl FnOnce() -> T) -> T {
    use std::{mem, ptr};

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

//! Gets a new thread onto a core of its own.
//!
//! Linux may leave a new thread on its parent's core for several milliseconds, which is as long as most phases take.

#[cfg(target_os = "linux")]
use nix::sched::{sched_getaffinity, sched_getcpu, sched_setaffinity};

/// The number of the core that a thread runs on, if the system tells it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Core(Option<usize>);

#[cfg(target_os = "linux")]
impl Core {
    pub fn current() -> Self {
        Self(sched_getcpu().ok())
    }

    /// Moves the calling thread off this core, if it may run elsewhere. Afterwards it may run wherever it could before.
    pub fn leave(self) {
        let own_thread = nix::unistd::Pid::from_raw(0);
        if let Some(core) = self.0.filter(|_| self == Self::current())
            && let Ok(allowed) = sched_getaffinity(own_thread)
        {
            let mut others = allowed;
            if others.unset(core).and_then(|()| sched_setaffinity(own_thread, &others)).is_ok() {
                _ = sched_setaffinity(own_thread, &allowed);
            }
        }
    }
}

#[cfg(not(target_os = "linux"))]
impl Core {
    pub fn current() -> Self {
        Self(None)
    }

    pub fn leave(self) {}
}

#[cfg(all(test, target_os = "linux"))]
mod tests {
    use super::*;

    fn allowed_cores() -> String {
        let status = std::fs::read_to_string("/proc/thread-self/status").unwrap();
        status.lines().find(|line| line.starts_with("Cpus_allowed_list")).unwrap().to_owned()
    }

    #[test]
    fn a_thread_that_has_left_a_core_may_come_back() {
        let before = allowed_cores();
        Core::current().leave();
        assert_eq!(allowed_cores(), before);
    }
}

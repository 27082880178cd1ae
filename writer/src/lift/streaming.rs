//! Lifts large bitcode a function at a time, on several threads.
//!
//! Each thread opens the bitcode in an LLVM context of its own. It parses, verifies, lifts and frees one function while
//! that is in its cache, and takes the next that no thread has. Only lifting holds the lock.
//!
//! The numbers of handles depend on the race, and nothing in the output depends on those. On any failure this gives up,
//! and lifting the whole module finds the same failure again, and reports the same first one every time.

use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::thread;

use spivot_common::llvm::{self, Context, Verified};
use spivot_common::{Error, Result};

use super::{Lifter, Progress};
use crate::{Options, ir};

/// Below this many bytes, a second context costs more than it saves.
const LARGE_INPUT: usize = 64 << 10;
/// With more, the threads would only wait for the lock.
const MOST_THREADS: usize = 4;
/// As much as a main thread has, for LLVM's recursion.
const STACK_BYTES: usize = 8 << 20;

struct Work<'a> {
    input: &'a [u8],
    options: &'a Options,
    progress: Mutex<Progress>,
    next_function: AtomicUsize,
}

/// Definitions, with their positions among all functions.
type Share = Vec<(usize, ir::Function)>;

/// `None` if the module is not of this kind, or is not valid. Debug information and auxiliary data span functions.
pub fn lift(input: &[u8], options: &Options) -> Option<ir::Module> {
    let has_debug_info = || memchr::memmem::find(input, b"Debug Info Version").is_some();
    if input.len() < LARGE_INPUT || !llvm::is_bitcode(input) || options.preserve_auxdata || has_debug_info() {
        return None;
    }
    let threads =
        if options.threads == 0 { thread::available_parallelism().map_or(1, usize::from) } else { options.threads };
    let work = Work { input, options, progress: Mutex::default(), next_function: AtomicUsize::new(0) };
    let context = Context::default();
    let lifted = thread::scope(|scope| {
        let (source, mut progress) = (context.open_bitcode(input)?, work.progress.lock().ok()?);
        let definitions = source.all_functions().filter(|function| !function.describe_global().is_declaration);
        let threads = definitions.take(threads.min(MOST_THREADS)).count();
        let builder = || thread::Builder::new().name("spivot-lift".into()).stack_size(STACK_BYTES);
        let helpers: Vec<_> = (1..threads).filter_map(|_| builder().spawn_scoped(scope, || work.help()).ok()).collect();

        work.or_give_up(is_suitable(&source).then_some(()))?;
        let mut lifter = Lifter::new(&source, options);
        work.or_give_up(lifter.begin().ok())?;
        lifter.exchange(&mut progress);
        drop(progress);

        let mut definitions = work.or_give_up(work.take_functions(&mut lifter))?;
        for helper in helpers {
            definitions.extend(helper.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))?);
        }
        lifter.exchange(&mut *work.progress.lock().ok()?);
        definitions.sort_unstable_by_key(|&(position, _)| position);
        let mut definitions = definitions.into_iter().peekable();
        let lifted =
            lifter.finish(|position| definitions.next_if(|&(own, _)| own == position).map(|(_, lifted)| lifted));
        work.dispose(source);
        lifted.ok()
    });
    work.dispose(context);
    lifted
}

fn is_suitable(source: &llvm::Module<'_>) -> bool {
    let has_units = source.all_named_metadata().any(|(name, _)| name == b"llvm.dbg.cu");
    !has_units && matches!(source.verify(), Ok(Verified::Whole))
}

impl Work<'_> {
    fn or_give_up<T>(&self, outcome: Option<T>) -> Option<T> {
        if outcome.is_none() {
            self.next_function.store(usize::MAX / 2, Relaxed);
        }
        outcome
    }

    fn dispose<T>(&self, garbage: T) {
        if self.options.leak_memory {
            std::mem::forget(garbage);
        }
    }

    fn help(&self) -> Option<Share> {
        let context = Context::default();
        let source = self.or_give_up(context.open_bitcode(self.input))?;
        let mut lifter = Lifter::new(&source, self.options);
        // The first thread holds the lock until it has lifted the globals, or has given up.
        drop(self.progress.lock().ok()?);
        self.or_give_up(lifter.adopt_globals().ok())?;
        let share = self.or_give_up(self.take_functions(&mut lifter));
        self.dispose(lifter);
        self.dispose(source);
        self.dispose(context);
        share
    }

    fn take_functions(&self, lifter: &mut Lifter<'_, '_>) -> Option<Share> {
        let mut share = Share::new();
        lifter.is_streaming = true;
        loop {
            let position = self.next_function.fetch_add(1, Relaxed);
            let Some(&function) = lifter.functions.get(position) else { return Some(share) };
            if function.describe_global().is_declaration {
                continue;
            }
            let lifted = function.with_valid_body(|| {
                let mut progress = self.progress.lock().ok()?;
                lifter.exchange(&mut progress);
                let lifted = lifter.function(function);
                lifter.exchange(&mut progress);
                lifted.ok()
            });
            share.push((position, lifted.flatten()?));
        }
    }
}

impl Lifter<'_, '_> {
    /// Ends an attempt to stream.
    pub(super) fn needs_whole_module(&self) -> Result<()> {
        if self.is_streaming {
            Err(Error::unsupported("the module cannot be lifted a function at a time"))
        } else {
            Ok(())
        }
    }
}

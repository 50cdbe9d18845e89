//! What concerns the whole process: whether it may still use the driver, and how it survives a panic.

use std::any::Any;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::{AtomicBool, AtomicU8, AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

/// Anything that is held only to keep it alive.
pub type KeepAlive = Arc<dyn Any + Send + Sync>;

pub(crate) const RUNNING: u8 = 0;
pub(crate) const FORKED: u8 = 1;
pub(crate) const EXITING: u8 = 2;

pub(crate) struct Process {
    pub phase: AtomicU8,
    /// Set once the driver's exit handlers would crash.
    pub damaged: AtomicBool,
    /// The bytes that live objects cost the driver.
    pub charged: AtomicUsize,
    pub unset_user_events: AtomicUsize,
}

pub(crate) static PROCESS: Process = Process {
    phase: AtomicU8::new(RUNNING),
    damaged: AtomicBool::new(false),
    charged: AtomicUsize::new(0),
    unset_user_events: AtomicUsize::new(0),
};

/// False in a child forked after first use, and at the very end of the process. Objects then leak instead of freeing.
pub fn is_live() -> bool {
    PROCESS.phase.load(Relaxed) == RUNNING
}

/// Locks `mutex`, poisoned or not: a panic becomes an exception, and the program goes on.
pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// For code that C calls, where a panic would abort the process. The panic is still printed.
pub fn ignore_panic(work: impl FnOnce()) {
    let _ = catch_unwind(AssertUnwindSafe(work));
}

//! Whether this process may still use the driver, and how it survives a panic.

use std::any::Any;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::{AtomicU8, Ordering::Relaxed};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

/// Anything that is held only to keep it alive.
pub type Keep = Arc<dyn Any + Send + Sync>;

pub(crate) const RUNNING: u8 = 0;
pub(crate) const FORKED: u8 = 1;
pub(crate) const EXITING: u8 = 2;
pub(crate) static PHASE: AtomicU8 = AtomicU8::new(RUNNING);

/// False in a child forked after first use, and at the very end of the process. Objects then leak instead of freeing.
pub fn is_live() -> bool {
    PHASE.load(Relaxed) == RUNNING
}

/// Locks `mutex`, poisoned or not: a panic becomes an exception, and the program goes on.
pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// For code that C calls, where a panic would abort the process. The panic is still printed.
pub fn ignore_panic(work: impl FnOnce()) {
    let _ = catch_unwind(AssertUnwindSafe(work));
}

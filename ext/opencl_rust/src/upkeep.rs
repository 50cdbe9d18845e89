//! Giving memory back in time.

use crate::call::{Fault, Result};
use crate::detour::{self, Attempt};
use crate::sys::{mirror, pin};
use magnus::value::ReprValue;
use magnus::{Ruby, Value, kwargs};
use opencl_core::{Error, Pool, pending, pressure, stall};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

/// How far the driver's memory may grow, at least, between collections.
const SLACK: usize = 128 << 20;

/// The lowest total since the last minor and the last major collection.
static MINOR_FLOOR: AtomicUsize = AtomicUsize::new(0);
static MAJOR_FLOOR: AtomicUsize = AtomicUsize::new(0);

/// Lets go of what finished commands held, and shows the program what they did to its Strings.
pub fn settle(ruby: &Ruby) {
    pending::reap();
    mirror::refresh(ruby);
    pin::settle(ruby);
}

pub fn collect(ruby: &Ruby, full: bool) -> Result<()> {
    settle(ruby);
    let _: Value = ruby.module_gc().funcall("start", (kwargs!(ruby, "full_mark" => full),))?;
    clear_backlog(ruby)
}

/// Like [`settle`], and waits for the releases that need an idle device.
pub fn clear_backlog(ruby: &Ruby) -> Result<()> {
    settle(ruby);
    detour::unstalled(ruby, stall::clear_backlog)?;
    pin::settle(ruby);
    Ok(())
}

/// Collects garbage if dropped objects may be holding much of the driver's memory.
///
/// Ruby's own accounting would sweep them lazily, and leave old ones until a major collection.
fn relieve(ruby: &Ruby) -> Result<()> {
    for (floor, full) in [(&MINOR_FLOOR, false), (&MAJOR_FLOOR, true)] {
        let total = pressure::total();
        let lowest = floor.fetch_min(total, Relaxed).min(total);
        if total - lowest <= SLACK.max(lowest / 4) {
            break;
        }
        collect(ruby, full)?;
        floor.store(pressure::total(), Relaxed);
    }
    Ok(())
}

/// Runs `attempt` without stalling, and once more after freeing all that can be freed if the driver was short of memory.
#[inline]
pub fn retrying<T: Send + 'static>(ruby: &Ruby, attempt: impl Attempt<T>) -> Result<T> {
    attempt().or_else(|error| recover(ruby, error, Arc::new(attempt)))
}

/// The rest of [`retrying`], after a first attempt has failed.
#[cold]
pub fn recover<T: Send + 'static>(ruby: &Ruby, error: Error, attempt: Arc<dyn Attempt<T>>) -> Result<T> {
    match if error.would_stall() { detour::take(ruby, attempt.clone()) } else { Err(error.into()) } {
        Err(Fault::OpenCl(error)) if error.is_shortage() => {
            collect(ruby, true)?;
            Pool::clear_all();
            clear_backlog(ruby)?;
            detour::unstalled(ruby, move || attempt())
        }
        result => result,
    }
}

/// [`retrying`] for a call that makes an object.
pub fn creating<T: Send + 'static>(ruby: &Ruby, attempt: impl Attempt<T>) -> Result<T> {
    pin::settle(ruby);
    relieve(ruby)?;
    retrying(ruby, move || stall::admit_call().and_then(|()| attempt()))
}

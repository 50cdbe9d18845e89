//! Giving memory back in time.

use crate::call::Result;
use crate::sys::pin;
use magnus::value::ReprValue;
use magnus::{Ruby, Value, kwargs};
use opencl_core::{Pool, pending, pressure};
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

/// How far the driver's memory may grow, at least, between collections.
const SLACK: usize = 128 << 20;

/// The lowest total since the last minor and the last major collection.
static MINOR_FLOOR: AtomicUsize = AtomicUsize::new(0);
static MAJOR_FLOOR: AtomicUsize = AtomicUsize::new(0);

/// Lets go of what finished commands held.
pub fn settle(ruby: &Ruby) {
    pending::reap();
    pin::settle(ruby);
}

pub fn collect(ruby: &Ruby, full: bool) -> Result<()> {
    settle(ruby);
    let _: Value = ruby.module_gc().funcall("start", (kwargs!(ruby, "full_mark" => full),))?;
    settle(ruby);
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

/// Runs `attempt`, and once more after freeing all that can be freed if the driver was short of memory.
#[inline]
pub fn retrying<T>(ruby: &Ruby, attempt: impl Fn() -> opencl_core::Result<T>) -> Result<T> {
    match attempt() {
        Err(error) if error.is_shortage() => {
            collect(ruby, true)?;
            Pool::clear_all();
            Ok(attempt()?)
        }
        result => Ok(result?),
    }
}

/// [`retrying`] for a call that makes an object.
pub fn creating<T>(ruby: &Ruby, attempt: impl Fn() -> opencl_core::Result<T>) -> Result<T> {
    pin::settle(ruby);
    relieve(ruby)?;
    retrying(ruby, attempt)
}

//! Collecting garbage before the driver's memory runs out, and after it has.

use super::blocking_call::{self, Attempt};
use super::wait;
use crate::ruby::error::{Error, Result};
use magnus::value::ReprValue;
use magnus::{Ruby, Value, kwargs};
use opencl_core::{Pool, pressure};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

/// How far the driver's memory may grow, at least, between collections.
const SLACK: usize = 128 << 20;

/// The lowest total since the last minor and since the last major collection.
static LOWEST: [AtomicUsize; 2] = [const { AtomicUsize::new(0) }; 2];

pub fn collect(ruby: &Ruby, full: bool) -> Result<()> {
    wait::settle(ruby, &[]);
    let _: Value = ruby
        .module_gc()
        .funcall("start", (kwargs!(ruby, "full_mark" => full),))?;
    blocking_call::finish_releases(ruby)
}

/// Collects garbage if dropped objects may be holding much of the driver's memory.
///
/// Ruby's own accounting would sweep them lazily, and leave old ones until a major collection.
pub fn relieve(ruby: &Ruby) -> Result<()> {
    for (floor, full) in LOWEST.iter().zip([false, true]) {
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

/// Makes a call into the core. It is repeated on the worker if it would block, and once more after freeing all that can
/// be freed if the driver was short of memory.
pub fn call<T: Send + 'static>(ruby: &Ruby, attempt: impl Attempt<T>) -> Result<T> {
    attempt().or_else(|error| recover(ruby, error, Arc::new(attempt)))
}

fn recover<T: Send + 'static>(
    ruby: &Ruby,
    error: opencl_core::Error,
    attempt: Arc<dyn Attempt<T>>,
) -> Result<T> {
    let result = if error.would_block() {
        blocking_call::repeat(ruby, attempt.clone())
    } else {
        Err(error.into())
    };
    match result {
        Err(Error::OpenCl(error)) if error.is_shortage() => {
            collect(ruby, true)?;
            Pool::clear_all();
            opencl_arrays::Device::release_idle_memory();
            blocking_call::finish_releases(ruby)?;
            blocking_call::repeat(ruby, attempt)
        }
        result => result,
    }
}

/// [`call`], for one that makes an object.
pub fn create<T: Send + 'static>(ruby: &Ruby, attempt: impl Attempt<T>) -> Result<T> {
    relieve(ruby)?;
    call(ruby, attempt)
}

//! The calls that NVIDIA's driver would block in. A worker thread makes them while the caller waits.

use super::wait;
use crate::ruby::error::{Error, Result};
use magnus::Ruby;
use opencl_core::command::in_flight;
use opencl_core::lock;
use opencl_core::nvidia::{self, DriverLock};
use std::panic::resume_unwind;
use std::sync::Arc;

/// A call that can be made on any thread, and repeated.
pub trait Attempt<T>: Fn() -> opencl_core::Result<T> + Send + Sync + 'static {}
impl<T, F: Fn() -> opencl_core::Result<T> + Send + Sync + 'static> Attempt<T> for F {}

pub fn is_under_way() -> bool {
    DriverLock::is_taken()
}

/// Waits until the worker is idle. That lasts until the caller next calls Ruby.
#[inline]
pub fn wait_for_worker(ruby: &Ruby) -> Result<()> {
    while is_under_way() {
        wait::until(ruby, || !is_under_way())?;
    }
    Ok(())
}

/// Makes a call that has said it would block. If the wait for it is interrupted, a call that has begun goes on.
pub fn repeat<T: Send + 'static>(ruby: &Ruby, attempt: Arc<dyn Attempt<T>>) -> Result<T> {
    let driver = loop {
        wait_for_worker(ruby)?;
        wait::settle(ruby, &[]);
        match attempt() {
            Err(error) if error.would_block() => {}
            result => return Ok(result?),
        }
        if let Some(driver) = DriverLock::take() {
            break driver;
        }
    };
    let outcome = nvidia::run_on_worker(driver, move || attempt());
    let outcome =
        outcome.map_err(|error| Error::new(ruby.exception_thread_error(), error.to_string()))?;
    wait::until(ruby, || lock(&outcome).is_some())?;
    let result = lock(&outcome).take().expect("the worker has reported");
    Ok(result.unwrap_or_else(|panic| resume_unwind(panic))?)
}

/// Waits for the releases that need an idle device.
pub fn finish_releases(ruby: &Ruby) -> Result<()> {
    in_flight::retire(&[], usize::MAX);
    repeat(ruby, Arc::new(nvidia::finish_releases))
}

/// Runs `release`, and waits if the driver can free that memory only once the device is idle.
pub fn releasing(ruby: &Ruby, release: impl FnOnce()) -> Result<()> {
    let before = nvidia::postponed_releases();
    release();
    wait::settle(ruby, &[]);
    if nvidia::postponed_releases() > before {
        finish_releases(ruby)
    } else {
        Ok(())
    }
}

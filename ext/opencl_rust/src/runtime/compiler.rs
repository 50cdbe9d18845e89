//! The calls that may run the driver's compiler, which takes long and recurses deeply. Each gets a thread of its own.

use super::wait;
use crate::ruby::error::{Error, Result};
use magnus::Ruby;
use opencl_core::Program;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::thread::{self, JoinHandle};

static RUNNING: AtomicUsize = AtomicUsize::new(0);

/// Counts as one running compiler until dropped.
struct Running;

impl Running {
    fn new() -> Self {
        RUNNING.fetch_add(1, Ordering::Relaxed);
        Self
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        RUNNING.fetch_sub(1, Ordering::Release);
    }
}

pub fn is_running() -> bool {
    RUNNING.load(Ordering::Acquire) > 0
}

/// Waits until no build is using any of `programs`. That lasts until the caller next calls Ruby.
pub fn wait_for(ruby: &Ruby, programs: &[Arc<Program>]) -> Result<()> {
    let busy = || programs.iter().any(|program| program.is_busy()) && opencl_core::is_live();
    while busy() {
        wait::until(ruby, || !busy())?;
    }
    Ok(())
}

pub fn with_large_stack<T: Send + 'static>(
    ruby: &Ruby,
    work: impl FnOnce() -> T + Send + 'static,
) -> Result<JoinHandle<T>> {
    let spawned = thread::Builder::new().stack_size(256 << 20).spawn(work);
    spawned.map_err(|error| Error::new(ruby.exception_thread_error(), error.to_string()))
}

pub fn join<T>(thread: JoinHandle<opencl_core::Result<T>>) -> Result<T> {
    Ok(thread
        .join()
        .unwrap_or_else(|panic| std::panic::resume_unwind(panic))?)
}

/// Runs `work`, with `programs` marked busy until it returns. If the wait is interrupted, it goes on.
pub fn run<T: Send + 'static>(
    ruby: &Ruby,
    programs: &[Arc<Program>],
    work: impl FnOnce() -> opencl_core::Result<T> + Send + 'static,
) -> Result<T> {
    wait_for(ruby, programs)?;
    let running = Running::new();
    let busy: Vec<_> = programs.iter().map(Program::mark_busy).collect();
    let thread = with_large_stack(ruby, move || {
        let _running = running;
        let _busy = busy;
        work()
    })?;
    wait::until(ruby, || thread.is_finished())?;
    join(thread)
}

//! What the arrays need from the language that they are used in.

use crate::error::Result;
use crate::host::Interrupt;
use opencl_core::{Event, HostMemory, Mem, Queue};
use std::any::Any;
use std::sync::Arc;

pub type Outcome = Box<dyn Any + Send>;
/// A call into the core that can be made on any thread, and repeated.
pub type Attempt = Box<dyn Fn() -> opencl_core::Result<Outcome> + Send + Sync>;

/// What only the language binding can do. Any of these but `chosen_queue` may let other threads use arrays, or end with
/// an interrupt, so no lock is held across them.
pub trait Runtime {
    /// The current queue. This starts the driver if need be.
    fn queue(&self) -> Result<Arc<Queue>>;

    /// The current queue, if the program has chosen one. This starts nothing.
    fn chosen_queue(&self) -> Option<Arc<Queue>>;

    /// False in a child forked after the driver was started, and on a machine with no device. The first call starts
    /// the driver, so ask only about work that would go to the device.
    fn can_use_driver(&self) -> bool;

    /// Runs large work on the host while other threads run. If the caller is interrupted, the work is asked to stop, and
    /// this fails once it has.
    fn run_on_host(&self, work: &mut (dyn FnMut(&Interrupt) + Send)) -> Result<()>;

    /// Warns, if the program asked for warnings.
    fn warn(&self, text: &str) -> Result<()>;

    /// Makes a call on behalf of `queue`, again if it would block or the driver is short of memory.
    fn call(&self, queue: &Arc<Queue>, attempt: Attempt) -> Result<Outcome>;

    /// Makes a call that runs the compiler. It goes on if the wait for it is interrupted.
    fn compile(&self, attempt: Attempt) -> Result<Outcome>;

    /// Waits for a command to complete or fail.
    fn wait(&self, event: Arc<Event>) -> Result<()>;

    fn wait_until(&self, is_done: &(dyn Fn() -> bool + Sync)) -> Result<()>;

    /// Waits for every command of the queue.
    fn finish(&self, queue: &Arc<Queue>) -> Result<()>;

    /// Reads bytes from a buffer at an offset, after the events, and waits for that.
    fn read(
        &self,
        queue: &Arc<Queue>,
        events: Vec<Arc<Event>>,
        from: (Arc<Mem>, usize),
        size: usize,
        to: HostMemory,
    ) -> Result<()>;

    fn collect_garbage(&self, major: bool) -> Result<()>;
}

pub(super) fn boxed<T: Send + 'static>(
    attempt: impl Fn() -> opencl_core::Result<T> + Send + Sync + 'static,
) -> Attempt {
    Box::new(move || attempt().map(|result| Box::new(result) as Outcome))
}

pub(super) fn unboxed<T: 'static>(outcome: Outcome) -> T {
    *outcome
        .downcast()
        .expect("the runtime gives what the attempt gave")
}

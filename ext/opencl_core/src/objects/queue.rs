//! Command queues.

use super::context::Context;
use super::device::Device;
use super::registry::{Object, object, register, relative};
use super::twin::Twin;
use crate::driver::handle::{HasHandle, RawHandle};
use crate::error::Result;
use crate::generated as cl;
use crate::pressure::{self, Charge};
use crate::process::PROCESS;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

/// Which traces show a queue's commands.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Traced {
    /// None: the queue is the library's own.
    Never,
    /// None, because the program made the queue while no trace was on.
    Missed,
    /// The trace of that number, which was on when the queue was made.
    During(usize),
    /// All, by way of its [`Twin`].
    Always,
}

pub struct Queue {
    handle: RawHandle,
    pub(crate) twin: Twin,
    context: Arc<Context>,
    device: Arc<Device>,
    in_order: bool,
    traced: Traced,
    exposed: AtomicBool,
    broken: AtomicBool,
    _charge: Charge,
}

object! { Queue, QUEUE, |this| &this.handle,
    fn describe(handle: RawHandle) -> Result<Self> {
        let flags = handle.number::<u64>(cl::QUEUE_PROPERTIES)?;
        Ok(Self {
            twin: Twin::default(),
            context: relative(&handle)?,
            device: relative(&handle)?,
            in_order: flags & u64::from(cl::QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE) == 0,
            traced: Traced::Missed,
            exposed: AtomicBool::new(false),
            broken: AtomicBool::new(false),
            _charge: Charge::new(pressure::QUEUE),
            handle,
        })
    }

    fn expose(&self) {
        self.exposed.store(true, Relaxed);
    }
}

impl Context {
    /// `properties` are those other than the flags, as names and values: a size, a priority, a throttle.
    pub fn queue(
        &self,
        device: &Arc<Device>,
        mut flags: u64,
        properties: &[[u64; 2]],
        traced: Traced,
    ) -> Result<Arc<Queue>> {
        if matches!(traced, Traced::During(_)) {
            flags |= u64::from(cl::QUEUE_PROFILING_ENABLE);
        }
        let handle = self
            .handle()
            .new_queue(device.handle(), flags, properties)?;
        let mut queue = Queue::describe(handle)?;
        // PoCL names a sub-device's root instead.
        queue.device = device.clone();
        queue.traced = traced;
        Ok(register(queue))
    }
}

impl Queue {
    pub fn context(&self) -> &Arc<Context> {
        &self.context
    }

    pub fn device(&self) -> &Arc<Device> {
        &self.device
    }

    pub fn is_in_order(&self) -> bool {
        self.in_order
    }

    /// Sends its commands on their way.
    pub fn flush(&self) -> Result<()> {
        self.handle.flush()?;
        self.twin.handle().map_or(Ok(()), RawHandle::flush)
    }

    /// Blocks unless it is idle.
    pub(crate) fn finish(&self) -> Result<()> {
        self.handle.finish()?;
        self.twin.handle().map_or(Ok(()), RawHandle::finish)
    }

    pub(crate) fn traced(&self) -> Traced {
        self.traced
    }

    /// Whether other code may have enqueued commands that this library does not know of.
    pub(crate) fn is_exposed(&self) -> bool {
        self.exposed.load(Relaxed)
    }
    /// Keeps the driver from being asked to enqueue on the queue, finish it or free it, which it also does at exit.
    pub(super) fn mark_broken(self: Arc<Self>) {
        self.broken.store(true, Relaxed);
        PROCESS.damaged.store(true, Relaxed);
        std::mem::forget(self);
    }

    pub(crate) fn is_broken(&self) -> bool {
        self.broken.load(Relaxed)
    }
}

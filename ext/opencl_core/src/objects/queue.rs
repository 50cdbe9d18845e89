//! Command queues.

use super::context::Context;
use super::device::Device;
use super::registry::{Object, object, register, relative};
use crate::driver::handle::{HasHandle, RawHandle};
use crate::error::Result;
use crate::generated as cl;
use crate::pressure::{self, Charge};
use crate::process::PROCESS;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

pub struct Queue {
    handle: RawHandle,
    pub context: Arc<Context>,
    pub device: Arc<Device>,
    pub in_order: bool,
    /// The number of the trace that was on when it was made, or 0. `None` for a queue of the library's own.
    pub(crate) trace: Option<usize>,
    /// Whether other code may have enqueued commands that this library does not know of.
    pub(crate) exposed: AtomicBool,
    broken: AtomicBool,
    _charge: Charge,
}

object! { Queue, QUEUE, |this| &this.handle,
    fn describe(handle: RawHandle) -> Result<Self> {
        let flags = handle.number::<u64>(cl::QUEUE_PROPERTIES)?;
        Ok(Self {
            context: relative(&handle)?,
            device: relative(&handle)?,
            in_order: flags & u64::from(cl::QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE) == 0,
            trace: Some(0),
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
    /// `pairs` are the properties other than the flags: a size, a priority, a throttle. `trace` is the number of the
    /// current trace, or `None` for a queue that no trace is to show.
    pub fn queue(
        &self,
        device: &Arc<Device>,
        flags: u64,
        pairs: &[[u64; 2]],
        trace: Option<usize>,
    ) -> Result<Arc<Queue>> {
        let flags = if matches!(trace, Some(1..)) {
            flags | u64::from(cl::QUEUE_PROFILING_ENABLE)
        } else {
            flags
        };
        let queue = Queue::describe(self.handle().new_queue(device.handle(), flags, pairs)?)?;
        // PoCL names a sub-device's root instead.
        Ok(register(Queue {
            device: device.clone(),
            trace,
            ..queue
        }))
    }
}

impl Queue {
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

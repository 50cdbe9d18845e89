//! The driver's second queue behind one that every trace shows.
//!
//! Profiling nearly doubles the cost of a launch on NVIDIA, and cannot be turned on in a queue that exists. So such a
//! queue does not profile, and during a trace its commands go to a twin that does.

use crate::driver::handle::{HasHandle, RawHandle};
use crate::error::Result;
use crate::generated as cl;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

#[derive(Default)]
pub(crate) struct Twin {
    handle: OnceLock<RawHandle>,
    has_latest_command: AtomicBool,
}

impl Twin {
    /// `None` until a trace has needed it.
    pub fn handle(&self) -> Option<&RawHandle> {
        self.handle.get()
    }

    pub fn open(&self, context: &impl HasHandle, device: &impl HasHandle) -> Result<&RawHandle> {
        if let Some(handle) = self.handle.get() {
            return Ok(handle);
        }
        let flags = cl::QUEUE_PROFILING_ENABLE.into();
        let handle = context.handle().new_queue(device.handle(), flags, &[])?;
        Ok(self.handle.get_or_init(|| handle))
    }

    pub fn has_latest_command(&self) -> bool {
        self.has_latest_command.load(Relaxed)
    }

    pub fn note_command(&self, on_twin: bool) {
        self.has_latest_command.store(on_twin, Relaxed);
    }
}

//! An event, and what its command must not outlive.

use super::handle::{EVENT, HasHandle, RawHandle};
use crate::error::{Error, Result};
use crate::generated as cl;
use crate::process::{KeepAlive, is_live, lock};
use std::mem::{forget, take};
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::{Acquire, Release};
use std::sync::{Arc, Mutex};

/// The host memory, memory objects and kernel that a command uses.
pub(super) type CommandResources = Vec<KeepAlive>;

pub(crate) struct RawEvent {
    handle: RawHandle,
    /// Set once the driver has said so. Each wait would ask several times.
    is_complete: AtomicBool,
    /// Dropped only once the command is known to be done.
    resources: Mutex<CommandResources>,
}

impl RawEvent {
    pub fn new(handle: RawHandle, resources: CommandResources) -> Self {
        Self {
            handle,
            is_complete: AtomicBool::new(false),
            resources: Mutex::new(resources),
        }
    }

    pub fn handle(&self) -> &RawHandle {
        &self.handle
    }

    pub fn status(&self) -> Result<i32> {
        if self.is_complete.load(Acquire) && is_live() {
            return Ok(cl::COMPLETE);
        }
        let status = self.handle.number(cl::EVENT_COMMAND_EXECUTION_STATUS)?;
        self.is_complete.store(status == cl::COMPLETE, Release);
        Ok(status)
    }

    /// Whether the command has completed or failed. A driver that cannot say has lost it.
    pub fn is_done(&self) -> bool {
        !self.status().is_ok_and(|status| status > cl::COMPLETE)
    }

    /// Whether any of the command's resources passes the test.
    pub fn holds(&self, test: impl FnMut(&KeepAlive) -> bool) -> bool {
        lock(&self.resources).iter().any(test)
    }

    /// Drops the command's resources, if it is done.
    pub fn free_resources(&self) {
        if is_live() && self.is_done() {
            let resources = take(&mut *lock(&self.resources));
            drop(resources);
        }
    }

    pub fn set_status(&self, status: i32) -> Result<()> {
        let this = self.handle.address_as(&EVENT)?;
        // SAFETY: only a handle and a number are passed.
        unsafe { call!(self.handle.api, clSetUserEventStatus(this, status)) }
    }

    /// Calls `clWaitForEvents`, which is what makes results visible to the host. It blocks unless all are done.
    pub fn wait(events: &[Arc<impl HasHandle>]) -> Result<()> {
        let first = events
            .first()
            .ok_or_else(|| Error::invalid("there is no event to wait for"))?
            .handle();
        let list = first.peers(events, &EVENT)?;
        // SAFETY: the count is that of the list.
        unsafe { call!(first.api, clWaitForEvents(list.count(), list.pointer())) }
    }
}

impl Drop for RawEvent {
    /// Leaks what a command that may still be running uses.
    fn drop(&mut self) {
        let resources = take(&mut *lock(&self.resources));
        if resources.is_empty() {
            return;
        }
        if !is_live() || !self.is_done() {
            forget(resources);
        }
    }
}

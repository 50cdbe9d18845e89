//! The one way in which a command reaches the driver.
//!
//! A command gets the address of a memory object or of host memory only from the methods here, which also add it to the
//! command's resources. So whatever the driver is given outlives the command.

use super::argument::{Argument, SharedOwner};
use super::event::{CommandResources, RawEvent};
use super::handle::{EVENT, HasHandle, KERNEL, MEM, QUEUE, RawHandle};
use super::host::{HostCopy, HostMemory, HostOrigin};
use super::kernel::LockedKernel;
use super::library::Api;
use super::list::List;
use super::mem::{Memory, RawMem};
use crate::error::{Error, Result};
use crate::generated as cl;
use crate::geometry::linear::Triple;
use crate::nvidia::{Estimate, SlotReservation};
use crate::process::KeepAlive;
use std::ffi::c_void;
use std::sync::Arc;

/// One command about to be enqueued.
pub struct Enqueue<'a> {
    pub(super) queue: &'a RawHandle,
    pub(super) events: List<usize>,
    /// Whether the driver's call is to wait for a transfer.
    pub(super) blocking: u32,
    /// How much the command moves.
    pub(super) bytes: Option<usize>,
    resources: CommandResources,
    estimate: Option<Estimate>,
}

/// A command that the driver has accepted.
pub struct Enqueued {
    pub(crate) event: RawEvent,
    pub(crate) bytes: Option<usize>,
    pub(crate) slots: Option<SlotReservation>,
}

impl RawHandle {
    /// Whether a blocking transfer on this queue should block in the driver, once the queue is idle. NVIDIA's ends a
    /// transfer of ordinary memory much sooner that way.
    pub fn prefers_blocking_calls(&self) -> bool {
        self.api.is_nvidia
    }
}

impl<'a> Enqueue<'a> {
    pub(crate) fn new(
        queue: &'a RawHandle,
        device: &RawHandle,
        events: &[Arc<impl HasHandle>],
    ) -> Result<Self> {
        queue.address_as(&QUEUE)?;
        let estimate = queue.api.is_nvidia.then(|| Estimate::on(device.address()));
        Ok(Self {
            queue,
            events: queue.peers(events, &EVENT)?,
            blocking: cl::FALSE,
            bytes: None,
            resources: vec![],
            estimate,
        })
    }

    /// Whether a transfer blocks in the driver. That cannot be interrupted, so it is for an idle queue.
    pub fn blocking(self, blocking: bool) -> Self {
        Self {
            blocking: blocking.into(),
            ..self
        }
    }

    pub(crate) fn hold(&mut self, keep: KeepAlive) {
        self.resources.push(keep);
    }

    fn begin_copy(&mut self, copy: &Option<Arc<dyn HostCopy>>) {
        if let Some(copy) = copy {
            self.hold(copy.clone().begin_command());
        }
    }

    fn note_mem(&mut self, mem: &RawMem) -> Result<usize> {
        let address = self.queue.peer(&mem.handle, &MEM)?;
        self.begin_copy(&mem.copy);
        if mem.predecessors.has_any() {
            for event in mem.predecessors.pending(self.queue.address()) {
                self.events.0.push(self.queue.peer(event.handle(), &EVENT)?);
                self.hold(event);
            }
        }
        if let Some(estimate) = &mut self.estimate {
            for last_device in &mem.last_devices {
                estimate.uses(last_device);
            }
        }
        Ok(address)
    }

    pub(super) fn mem(&mut self, mem: &Arc<impl Memory>) -> Result<usize> {
        self.hold(mem.clone());
        self.note_mem(mem.raw())
    }

    pub(super) fn migrating(&mut self, mem: &Arc<impl Memory>) -> Result<usize> {
        for last_device in &mem.raw().last_devices {
            last_device.forget();
        }
        self.mem(mem)
    }

    /// A buffer that holds `size` bytes at `offset`.
    pub(super) fn buffer(
        &mut self,
        mem: &Arc<impl Memory>,
        offset: usize,
        size: usize,
    ) -> Result<usize> {
        mem.raw().check_buffer(offset, size)?;
        self.bytes = Some(size);
        self.mem(mem)
    }

    /// An image that holds the region.
    pub(super) fn image(
        &mut self,
        mem: &Arc<impl Memory>,
        origin: Triple,
        region: Triple,
    ) -> Result<usize> {
        self.bytes = Some(mem.raw().shape()?.region_size(origin, region)?);
        self.mem(mem)
    }

    /// Host memory whose first `size` bytes the command reads or `writes`.
    pub(super) fn host(
        &mut self,
        host: &HostMemory,
        size: usize,
        writes: bool,
    ) -> Result<*mut c_void> {
        self.note_host(host);
        host.pointer(size, writes)
    }

    fn note_host(&mut self, host: &HostMemory) {
        self.hold(host.keep());
        self.begin_copy(&host.copy);
        if let Some(estimate) = &mut self.estimate
            && host.origin() != HostOrigin::Driver
        {
            estimate.uses_pageable_memory();
        }
    }

    pub(crate) fn argument(&mut self, argument: &Argument) -> Result<()> {
        match argument {
            Argument::Mem(mem) => {
                mem.check_launch()?;
                self.hold(mem.clone());
                self.note_mem(mem.raw())?;
            }
            Argument::Object(object) => self.hold(object.clone()),
            Argument::Shared(shared) => match &shared.owner {
                SharedOwner::Host(host) => self.note_host(host),
                SharedOwner::Allocation(owner) if owner.strong_count() > 0 => {}
                SharedOwner::Allocation(_) => {
                    return Err(Error::invalid("the shared memory has been freed"));
                }
            },
            Argument::Bytes(_) | Argument::Foreign(_) | Argument::Empty(_) => {}
        }
        Ok(())
    }

    /// A kernel, with all its arguments.
    pub(super) fn kernel(&mut self, locked: &LockedKernel) -> Result<usize> {
        let address = self.queue.peer(locked.kernel.handle(), &KERNEL)?;
        for argument in locked.arguments() {
            self.argument(argument)?;
        }
        if let Some(estimate) = &mut self.estimate {
            estimate.runs_kernel(
                &locked.kernel.last_device,
                locked.kernel.program.calls_printf(),
            );
        }
        Ok(address)
    }

    /// Has `call(api, queue, wait list, event)` enqueue the command through `entry`.
    ///
    /// # Safety
    /// If the call succeeds, it has written a new event.
    pub(super) unsafe fn send(
        self,
        entry: &str,
        call: impl FnOnce(&Api, usize, &List<usize>, *mut usize) -> Result<()>,
    ) -> Result<Enqueued> {
        let queue = self.queue;
        let mut event = 0;
        let enqueue = || call(queue.api, queue.address(), &self.events, &raw mut event);
        let slots = match self.estimate {
            Some(estimate) => {
                let bytes = self.bytes.unwrap_or(0);
                Some(estimate.reserve(entry, bytes, self.blocking != cl::FALSE, enqueue)?)
            }
            None => {
                enqueue()?;
                None
            }
        };
        // SAFETY: the caller vouches for the event.
        match unsafe { queue.created(&EVENT, event) } {
            Ok(event) => Ok(Enqueued {
                event: RawEvent::new(event, self.resources),
                bytes: self.bytes,
                slots,
            }),
            Err(error) => {
                // With no event, nothing will tell when the command is done.
                std::mem::forget(self.resources);
                Err(error)
            }
        }
    }
}

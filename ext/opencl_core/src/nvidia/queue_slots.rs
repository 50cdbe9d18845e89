//! How much of the driver's queue each command takes, as measured on an H100.

use super::state::{DriverLock, MAY_BLOCK, STATE};
use crate::error::{Error, Result};
use crate::process::is_live;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

/// The driver's queue has 1,021 entries, and a quarter is left spare.
const CAPACITY: usize = 760;
/// A call that needs only the driver's lock.
pub(super) const CALL: usize = 1;
/// A launch, copy or fill of what the device has used before.
const COMMAND: usize = 3;
/// A transfer of up to [`MAX_BUFFERED_BYTES`] bytes that are not page-locked. The driver has room for 56.
const BUFFERED: usize = 18;
/// A command that may block unless the device is idle, in the call or later on the driver's own thread.
pub(super) const NEEDS_IDLE: usize = CAPACITY;
/// A command that the driver runs inside the call, for too long to keep other threads waiting.
const ALWAYS_BLOCKS: usize = CAPACITY + 1;

const MAX_BUFFERED_BYTES: usize = 64 << 10;
/// The most bytes that may be copied inside a call on the caller's thread: by a blocking call, and by any other.
const MAX_BLOCKING_BYTES: usize = 1 << 20;
const MAX_PAGEABLE_BYTES: usize = 16 << 20;

/// The calls, other than commands, that take the driver's lock. Programs are made on a thread that may wait.
fn takes_lock(entry: &str) -> bool {
    let prefixes = [
        "clCreate",
        "clClone",
        "clCommand",
        "clFlush",
        "clFinish",
        "clSVMAlloc",
    ];
    prefixes.iter().any(|prefix| entry.starts_with(prefix)) && !entry.starts_with("clCreateProgram")
}

pub(super) fn has_room(slots: usize) -> bool {
    !DriverLock::is_taken() && STATE.reserved.load(Relaxed) + slots <= CAPACITY
}

fn allow_if(cannot_block: bool) -> Result<()> {
    if cannot_block || MAY_BLOCK.get() || !is_live() {
        Ok(())
    } else {
        Err(Error::blocked())
    }
}

pub(super) fn admit(slots: usize) -> Result<()> {
    allow_if(has_room(slots))
}

/// Fails if a call of that entry point might block. Commands are judged by their [`Estimate`] instead.
pub(crate) fn admit_call(entry: &str) -> Result<()> {
    allow_if(has_room(CALL) || !takes_lock(entry))
}

/// Fails while the worker may be reading a kernel's arguments, or about to enqueue a command.
pub(crate) fn check_unlocked() -> Result<()> {
    allow_if(!DriverLock::is_taken())
}

/// The address of the device on which a launch last used a kernel or a memory object; 0 if that is not known.
#[derive(Clone, Default)]
pub(crate) struct LastDevice(Arc<AtomicUsize>);

impl LastDevice {
    pub fn forget(&self) {
        self.0.store(0, Relaxed);
    }
}

/// What one command will ask of the driver, gathered from its arguments.
#[derive(Default)]
pub(crate) struct Estimate {
    device: usize,
    /// The kernel and memory objects that the driver may have yet to move to the device.
    absent: Vec<LastDevice>,
    pageable: bool,
    prints: bool,
}

impl Estimate {
    pub fn on(device: usize) -> Self {
        Self {
            device,
            ..Self::default()
        }
    }

    pub fn uses(&mut self, object: &LastDevice) {
        if object.0.load(Relaxed) != self.device {
            self.absent.push(object.clone());
        }
    }

    pub fn uses_pageable_memory(&mut self) {
        self.pageable = true;
    }

    /// The driver runs a kernel that calls printf inside the call that launches it.
    pub fn runs_kernel(&mut self, kernel: &LastDevice, calls_printf: bool) {
        self.uses(kernel);
        self.prints = calls_printf;
    }

    fn slots(&self, entry: &str, bytes: usize, blocking: bool) -> usize {
        if self.prints
            || (self.pageable && bytes > MAX_PAGEABLE_BYTES)
            || (blocking && bytes > MAX_BLOCKING_BYTES)
        {
            return ALWAYS_BLOCKS;
        }
        // Even an idle queue may share its channel with a busy one.
        if blocking || !self.absent.is_empty() {
            return NEEDS_IDLE;
        }
        match entry {
            "clEnqueueNDRangeKernel" | "clEnqueueCopyBuffer" | "clEnqueueFillBuffer" => COMMAND,
            "clEnqueueMarkerWithWaitList" | "clEnqueueBarrierWithWaitList" => COMMAND,
            "clEnqueueReadBuffer" | "clEnqueueWriteBuffer" if !self.pageable => COMMAND,
            "clEnqueueReadBuffer" | "clEnqueueWriteBuffer" if bytes <= MAX_BUFFERED_BYTES => {
                BUFFERED
            }
            _ => NEEDS_IDLE,
        }
    }

    /// Has `enqueue` make the call, unless it might block.
    pub fn reserve(
        self,
        entry: &str,
        bytes: usize,
        blocking: bool,
        enqueue: impl FnOnce() -> Result<()>,
    ) -> Result<SlotReservation> {
        let slots = self.slots(entry, bytes, blocking);
        admit(slots)?;
        enqueue()?;
        if entry == "clEnqueueNDRangeKernel" {
            for object in &self.absent {
                object.0.store(self.device, Relaxed);
            }
        }
        STATE.reserved.fetch_add(slots, Relaxed);
        Ok(SlotReservation(slots))
    }
}

/// The slots of one pending command, until this is dropped.
pub(crate) struct SlotReservation(usize);

impl Drop for SlotReservation {
    fn drop(&mut self) {
        STATE.reserved.fetch_sub(self.0, Relaxed);
    }
}

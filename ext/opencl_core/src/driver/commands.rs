//! Launches, and the commands that order or move others' work.

use super::callbacks::{self, NativeHeader};
use super::enqueue::{Enqueue, Enqueued};
use super::handle::{QUEUE, RawHandle};
use super::kernel::LockedKernel;
use super::list::{List, optional};
use super::mem::Memory;
use crate::callback::CallbackId;
use crate::error::Result;
use crate::generated as cl;
use crate::geometry::linear::{NdRange, check_bounds};
use std::ffi::c_void;
use std::sync::Arc;

impl RawHandle {
    pub(crate) fn flush(&self) -> Result<()> {
        let queue = self.address_as(&QUEUE)?;
        // SAFETY: only a handle is passed.
        unsafe { call!(self.api, clFlush(queue)) }
    }

    /// Blocks unless the queue is idle.
    pub(crate) fn finish(&self) -> Result<()> {
        let queue = self.address_as(&QUEUE)?;
        // SAFETY: only a handle is passed.
        unsafe { call!(self.api, clFinish(queue)) }
    }
}

impl Enqueue<'_> {
    pub fn marker(self) -> Result<Enqueued> {
        if self.queue.api.has(&cl::clEnqueueMarkerWithWaitList) {
            // SAFETY: the macro supplies every argument.
            return unsafe { enqueue!(self, clEnqueueMarkerWithWaitList()) };
        }
        // SAFETY: the count is that of the list.
        unsafe {
            self.send("clEnqueueMarker", |api, queue, events, event| {
                if events.count() > 0 {
                    call!(
                        api,
                        clEnqueueWaitForEvents(queue, events.count(), events.pointer())
                    )?;
                }
                call!(api, clEnqueueMarker(queue, event))
            })
        }
    }

    /// Before OpenCL 1.2 a barrier has no event, so a marker follows it.
    pub fn barrier(self) -> Result<Enqueued> {
        let api = self.queue.api;
        let queue = self.queue.address();
        // SAFETY: only a handle is passed, besides what the macro supplies.
        unsafe {
            if api.has(&cl::clEnqueueBarrierWithWaitList) {
                return enqueue!(self, clEnqueueBarrierWithWaitList());
            }
            if self.events.count() == 0 {
                call!(api, clEnqueueBarrier(queue))?;
            }
        }
        self.marker()
    }

    /// What the kernel then does with its arguments is beyond any check.
    pub(crate) fn launch(mut self, kernel: &LockedKernel, range: &NdRange) -> Result<Enqueued> {
        let kernel = self.kernel(kernel)?;
        if range.is_task && self.queue.version() < 20 {
            // SAFETY: only a handle is passed.
            return unsafe { enqueue!(self, clEnqueueTask(kernel)) };
        }
        range.check()?;
        let offset = optional(&range.offset);
        let global = range.global.as_ptr();
        let local = optional(&range.local);
        // SAFETY: the arrays have three entries, and a range has at most three dimensions.
        unsafe {
            enqueue!(
                self,
                clEnqueueNDRangeKernel(kernel, range.dimensions() as u32, offset, global, local)
            )
        }
    }

    /// Runs a callback as a kernel. Each buffer's address will stand at its offset in `arguments`.
    pub fn native_kernel(
        mut self,
        id: &Arc<CallbackId>,
        arguments: &[u8],
        buffers: &[(Arc<impl Memory>, usize)],
    ) -> Result<Enqueued> {
        let header: NativeHeader = [id.number, arguments.len()];
        let mut block = [header.map(usize::to_ne_bytes).as_flattened(), arguments].concat();
        let mut mems = List(Vec::new());
        let mut starts = Vec::new();
        for (mem, offset) in buffers {
            check_bounds(
                *offset,
                size_of::<usize>(),
                arguments.len(),
                "the arguments",
            )?;
            let address = self.buffer(mem, 0, 0)?;
            let start = size_of_val(&header) + offset;
            block[start..start + size_of::<usize>()].copy_from_slice(&address.to_ne_bytes());
            mems.0.push(address);
            starts.push(start);
        }
        self.hold(id.clone());
        self.bytes = None;
        let size = block.len();
        let block = block.as_mut_ptr();
        let locations: List<*const c_void> = starts
            .into_iter()
            .map(|start| block.wrapping_add(start).cast_const().cast())
            .collect();
        // SAFETY: each location lies in the block, which the driver copies during the call.
        unsafe {
            enqueue!(
                self,
                clEnqueueNativeKernel(
                    Some(callbacks::native_kernel),
                    block.cast(),
                    size,
                    mems.count(),
                    mems.pointer(),
                    locations.pointer()
                )
            )
        }
    }

    /// Frees nothing itself: it calls the callback, if there is one, with the `addresses`.
    pub(crate) fn free_svm(
        mut self,
        addresses: &[usize],
        id: Option<&Arc<CallbackId>>,
    ) -> Result<Enqueued> {
        let list: List<_> = addresses
            .iter()
            .map(|address| *address as *mut c_void)
            .collect();
        let pointers = list.pointer().cast_mut();
        let number = id.map_or(0, |id| id.number);
        if let Some(id) = id {
            self.hold(id.clone());
        }
        // SAFETY: the driver copies the list. Given a callback, it does not touch the memory.
        unsafe {
            enqueue!(
                self,
                clEnqueueSVMFree(
                    list.count(),
                    pointers,
                    Some(callbacks::svm_free),
                    number as _
                )
            )
        }
    }

    pub fn migrate(mut self, mems: &[Arc<impl Memory>], flags: u64) -> Result<Enqueued> {
        let list: List<_> = mems
            .iter()
            .map(|mem| self.migrating(mem))
            .collect::<Result<_>>()?;
        // SAFETY: the count is that of the list.
        unsafe {
            enqueue!(
                self,
                clEnqueueMigrateMemObjects(list.count(), list.pointer(), flags)
            )
        }
    }
}

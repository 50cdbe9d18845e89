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
use crate::geometry::linear::{NdRange, fit};
use std::ffi::c_void;
use std::sync::Arc;

impl RawHandle {
    pub fn flush(&self) -> Result<()> {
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
        let (api, queue) = (self.queue.api, self.queue.address());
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
        let (offset, global, local) = (
            optional(&range.offset),
            range.global.as_ptr(),
            optional(&range.local),
        );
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
        for (mem, offset) in buffers {
            fit(
                *offset,
                size_of::<usize>(),
                arguments.len(),
                "the arguments",
            )?;
            let address = self.buffer(mem, 0, 0)?;
            block[size_of_val(&header) + offset..][..size_of::<usize>()]
                .copy_from_slice(&address.to_ne_bytes());
            mems.0.push(address);
        }
        self.hold(id.clone());
        self.bytes = None;
        let (size, start, run) = (
            block.len(),
            block.as_mut_ptr(),
            Some(callbacks::native_kernel as _),
        );
        let place = |(_, offset): &(_, usize)| {
            start
                .wrapping_add(size_of_val(&header) + offset)
                .cast_const()
                .cast()
        };
        let places: List<_> = buffers.iter().map(place).collect();
        let (count, mems) = (mems.count(), mems.pointer());
        // SAFETY: each place lies in the block, which the driver copies during the call.
        unsafe {
            enqueue!(
                self,
                clEnqueueNativeKernel(run, start.cast(), size, count, mems, places.pointer())
            )
        }
    }

    /// Frees nothing itself: it calls the callback, if there is one, with the `addresses`.
    pub(crate) fn free_svm(
        mut self,
        addresses: &[usize],
        id: Option<&Arc<CallbackId>>,
    ) -> Result<Enqueued> {
        let starts: List<_> = addresses
            .iter()
            .map(|address| *address as *mut c_void)
            .collect();
        let (count, starts, number) = (
            starts.count(),
            starts.pointer().cast_mut(),
            id.map_or(0, |id| id.number),
        );
        id.into_iter().for_each(|id| self.hold(id.clone()));
        // SAFETY: the driver copies the list. Given a callback, it does not touch the memory.
        unsafe {
            enqueue!(
                self,
                clEnqueueSVMFree(count, starts, Some(callbacks::svm_free), number as _)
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

    /// Takes objects over from GL if `acquire`, and else gives them back.
    pub fn hand_over_gl(mut self, mems: &[Arc<impl Memory>], acquire: bool) -> Result<Enqueued> {
        self.queue
            .require(&["cl_khr_gl_sharing", "cl_APPLE_gl_sharing"])?;
        let list: List<_> = mems
            .iter()
            .map(|mem| self.mem(mem))
            .collect::<Result<_>>()?;
        // SAFETY: the count is that of the list.
        unsafe {
            match acquire {
                true => enqueue!(
                    self,
                    clEnqueueAcquireGLObjects(list.count(), list.pointer())
                ),
                false => enqueue!(
                    self,
                    clEnqueueReleaseGLObjects(list.count(), list.pointer())
                ),
            }
        }
    }
}

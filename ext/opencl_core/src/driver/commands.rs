//! Launches, synchronisation and command buffers.

use super::callbacks::{self, NativeHeader};
use super::handle::Handle;
use super::library::{Api, Entry};
use super::{List, addresses, optional, terminated};
use crate::command_buffer::Revision;
use crate::device::GL_SHARING;
use crate::generated as cl;
use crate::notice::Ticket;
use crate::queue::Outcome;
use crate::stall::toll;
use crate::uses::Uses;
use crate::{Block, CommandBuffer, Enqueue, Error, Event, Kernel, Mem, Queue, Range, Result};
use std::ffi::c_void;
use std::ptr;
use std::sync::Arc;

type Done = Result<Arc<Event>>;

impl Queue {
    pub fn flush(&self) -> Result<()> {
        self.handle.admit(toll::CALL)?;
        // SAFETY: only a handle is passed.
        unsafe { call!(self.handle.api, clFlush(self.handle.address())) }
    }

    /// Blocks unless the queue is idle.
    pub(crate) fn finish_idle(&self) -> Result<()> {
        // SAFETY: only a handle is passed.
        unsafe { call!(self.handle.api, clFinish(self.handle.address())) }
    }

    /// A marker that is neither counted nor traced.
    pub(crate) fn bare_marker(&self) -> Result<Handle> {
        let (api, this, mut event) = (self.handle.api, self.handle.address(), 0);
        // SAFETY: the output is a local.
        unsafe {
            if api.version < 12 {
                call!(api, clEnqueueMarker(this, &raw mut event))
            } else {
                call!(api, clEnqueueMarkerWithWaitList(this, 0, ptr::null(), &raw mut event))
            }
        }?;
        self.handle.child::<Event>(event)
    }

    /// A launch that is neither checked nor counted.
    #[inline(always)]
    pub(crate) fn bare_launch(&self, kernel: &Kernel, range: &Range, events: &[Arc<Event>]) -> Result<Handle> {
        let (this, kernel, events) = (self.handle.address(), self.handle.sibling(&kernel.handle)?, addresses(events));
        let (offset, global, local) = (optional(&range.offset), range.global.as_ptr(), optional(&range.local));
        let (rank, count, list, mut event) = (range.dimensions() as u32, events.count(), events.pointer(), 0);
        // SAFETY: the arrays have three entries, a range has at most three dimensions, and the count is that of the list.
        unsafe {
            call!(
                self.handle.api,
                clEnqueueNDRangeKernel(this, kernel, rank, offset, global, local, count, list, &raw mut event)
            )
        }?;
        self.handle.child::<Event>(event)
    }

    pub(crate) fn command_buffer_handle(&self, properties: Option<&[u64; 2]>) -> Result<Handle> {
        let (this, list) = (self.handle.address(), terminated(properties.map(|pair| &pair[..])));
        // SAFETY: there is one queue, and the list is terminated.
        let address = unsafe { create!(self.handle.api, clCreateCommandBufferKHR(1, &raw const this, list.pointer())) };
        self.handle.child::<CommandBuffer>(address?)
    }
}

impl Event {
    /// Completes a wait for `events`, which must be done: this is what makes their results visible to the host.
    pub fn confirm(events: &[Arc<Self>]) -> Result<()> {
        let first = &events.first().ok_or_else(|| Error::invalid("there is no event to wait for"))?.handle;
        events.iter().try_for_each(|event| first.sibling(&event.handle).map(drop))?;
        if let Some(status) = events.iter().find_map(|event| event.status().ok().filter(|status| *status < 0)) {
            let code = cl::EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST;
            return Err(Error::new(code, format!("a command failed with status {status}")));
        }
        let list = addresses(events);
        // SAFETY: the count is that of the list.
        unsafe { call!(first.api, clWaitForEvents(list.count(), list.pointer())) }
    }

    pub(crate) fn send_status(&self, status: i32) -> Result<()> {
        // SAFETY: only a handle and a number are passed.
        unsafe { call!(self.handle.api, clSetUserEventStatus(self.handle.address(), status)) }
    }
}

impl Enqueue<'_> {
    /// Has `send(api, queue, wait list, event)` enqueue the command.
    #[inline]
    pub(super) fn submit<T: Outcome>(
        &self,
        uses: Uses,
        send: impl FnOnce(&Api, usize, &List<usize>, *mut usize) -> Result<()>,
    ) -> Result<T> {
        self.check(&uses)?;
        let (queue, mut event) = (&self.queue.handle, 0);
        send(queue.api, queue.address(), &addresses(self.events), &raw mut event)?;
        Ok(T::of(self, queue.child::<Event>(event)?, uses))
    }

    pub fn marker(&self) -> Done {
        if self.queue.handle.version() >= 12 {
            // SAFETY: the macro supplies every argument.
            return unsafe { enqueue!(self, Uses::default().owing(toll::ROUTINE), clEnqueueMarkerWithWaitList()) };
        }
        self.check(&Uses::default())?;
        if !self.events.is_empty() {
            self.barrier()?;
        }
        Ok(Outcome::of(self, self.queue.bare_marker()?, Uses::default()))
    }

    /// Gives no event before OpenCL 1.2.
    pub fn barrier(&self) -> Result<Option<Arc<Event>>> {
        if self.queue.handle.version() < 12 {
            self.check(&Uses::default())?;
            // With no event, the command cannot be counted.
            crate::Object::expose(&**self.queue);
        }
        let (api, queue, events) = (self.queue.handle.api, self.queue.handle.address(), addresses(self.events));
        // SAFETY: the count is that of the list.
        unsafe {
            match (api.version, events.count()) {
                (12.., _) => {
                    enqueue!(self, Uses::default().owing(toll::ROUTINE), clEnqueueBarrierWithWaitList()).map(Some)
                }
                (_, 0) => call!(api, clEnqueueBarrier(queue)).map(|()| None),
                (_, count) => call!(api, clEnqueueWaitForEvents(queue, count, events.pointer())).map(|()| None),
            }
        }
    }

    /// With no `range`, a task.
    #[inline]
    pub(crate) fn send_launch<T: Outcome>(&self, kernel: &Kernel, range: Option<&Range>, uses: Uses) -> Result<T> {
        let address = self.queue.handle.sibling(&kernel.handle)?;
        // SAFETY: only a handle is passed.
        let Some(range) = range else { return unsafe { enqueue!(self, uses, clEnqueueTask(address)) } };
        self.check(&uses)?;
        Ok(T::of(self, self.queue.bare_launch(kernel, range, self.events)?, uses))
    }

    /// Runs the callback of `ticket` as a kernel. Each buffer's address will stand at its offset in `arguments`.
    pub fn native_kernel(&self, ticket: &Arc<Ticket>, arguments: &[u8], buffers: &[(Arc<Mem>, usize)]) -> Done {
        let header: NativeHeader = [ticket.id, arguments.len()];
        let mut block = [header.map(usize::to_ne_bytes).as_flattened(), arguments].concat();
        let mut uses = Uses::default().callback(ticket);
        for (mem, offset) in buffers {
            crate::geometry::fit(*offset, size_of::<usize>(), arguments.len(), "the arguments")?;
            block[size_of_val(&header) + offset..][..size_of::<usize>()]
                .copy_from_slice(&mem.buffer(0, 0)?.to_ne_bytes());
            uses = uses.mem(mem).holding(mem.clone());
        }
        let (size, start) = (block.len(), block.as_mut_ptr());
        let place = |(_, offset): &(_, usize)| start.wrapping_add(size_of_val(&header) + offset).cast_const().cast();
        let places = List(buffers.iter().map(place).collect());
        let mems = List(buffers.iter().map(|(mem, _)| mem.handle.address()).collect());
        // SAFETY: each place lies in the block, which the driver copies during the call.
        unsafe {
            enqueue!(
                self,
                uses,
                clEnqueueNativeKernel(
                    Some(callbacks::native_kernel),
                    start.cast(),
                    size,
                    mems.count(),
                    mems.pointer(),
                    places.pointer()
                )
            )
        }
    }

    /// With a `ticket`, its callback is to free the blocks.
    pub fn free_svm(&self, blocks: &[Arc<Block>], ticket: Option<&Arc<Ticket>>) -> Done {
        let starts = List(blocks.iter().map(|block| block.address as *mut c_void).collect());
        let uses = Uses::default().holding(Arc::new(blocks.to_vec()));
        let (uses, id) = match ticket {
            Some(ticket) => (uses.callback(ticket), ticket.id),
            None => (uses, 0),
        };
        let (count, starts) = (starts.count(), starts.pointer().cast_mut());
        // SAFETY: the driver copies the list. Given a callback, it frees nothing itself.
        let event =
            unsafe { enqueue!(self, uses, clEnqueueSVMFree(count, starts, Some(callbacks::svm_free), id as _)) }?;
        blocks.iter().filter(|_| ticket.is_none()).for_each(Block::free);
        Ok(event)
    }

    pub fn migrate(&self, mems: &[Arc<Mem>], flags: u64) -> Done {
        let (list, uses) = (addresses(mems), mems.iter().fold(Uses::default(), Uses::mem));
        // SAFETY: the count is that of the list.
        let event = unsafe { enqueue!(self, uses, clEnqueueMigrateMemObjects(list.count(), list.pointer(), flags)) }?;
        mems.iter().for_each(|mem| mem.set_resident(false));
        Ok(event)
    }

    pub fn hand_over_gl(&self, mems: &[Arc<Mem>], acquire: bool) -> Done {
        self.queue.context.require(GL_SHARING)?;
        let (list, uses) = (addresses(mems), mems.iter().fold(Uses::default(), Uses::mem));
        // SAFETY: the count is that of the list.
        unsafe {
            if acquire {
                enqueue!(self, uses, clEnqueueAcquireGLObjects(list.count(), list.pointer()))
            } else {
                enqueue!(self, uses, clEnqueueReleaseGLObjects(list.count(), list.pointer()))
            }
        }
    }

    pub(crate) fn send_replay(&self, commands: &CommandBuffer, uses: Uses) -> Done {
        // SAFETY: no queues means those it was recorded for.
        self.submit(uses, |api, _, events, event| unsafe {
            let this = commands.handle.address();
            call!(api, clEnqueueCommandBufferKHR(0, ptr::null_mut(), this, events.count(), events.pointer(), event))
        })
    }
}

type Recorder<Second> = unsafe extern "system" fn(
    usize,
    usize,
    usize,
    Second,
    usize,
    usize,
    usize,
    u32,
    *const u32,
    *mut u32,
    *mut usize,
) -> i32;

// The calls as they were before they took a property list.
const OLD_COPY: Entry<Recorder<usize>> = Entry::unlisted("clCommandCopyBufferKHR");
const OLD_FILL: Entry<Recorder<*const c_void>> = Entry::unlisted("clCommandFillBufferKHR");

/// Records a command that waits for the sync points `$after`, and gives its own.
macro_rules! record {
    ($self:ident, $after:ident, $entry:expr $(, $argument:expr)*) => {{
        let (entry, after, mut point) = ($entry, List($after.to_vec()), 0);
        let function = $self.handle.api.get(&entry)?;
        let status = function($self.handle.address(), 0, $($argument,)* after.count(), after.pointer(), &raw mut point, ptr::null_mut());
        Error::check(status, entry.name).map(|()| point)
    }};
}

impl CommandBuffer {
    pub(crate) fn send_launch(&self, kernel: &Kernel, range: &Range, after: &[u32]) -> Result<u32> {
        if !Arc::ptr_eq(&kernel.context, &self.queue.context) {
            return Err(Error::new(cl::INVALID_CONTEXT, "the kernel belongs to another context"));
        }
        let (kernel, count) = (kernel.handle.address(), range.dimensions() as u32);
        let (offset, global, local) = (optional(&range.offset), range.global.as_ptr(), optional(&range.local));
        // SAFETY: this call is the same in every revision; the arrays have three entries.
        unsafe {
            record!(self, after, cl::clCommandNDRangeKernelKHR, ptr::null(), kernel, count, offset, global, local)
        }
    }

    pub(crate) fn send_copy(
        &self,
        from: (&Arc<Mem>, usize),
        to: (&Arc<Mem>, usize),
        size: usize,
        after: &[u32],
    ) -> Result<u32> {
        let (source, target) = (from.0.buffer(from.1, size)?, to.0.buffer(to.1, size)?);
        // SAFETY: the signature is that of the device's revision.
        unsafe {
            if self.revision < Revision::WITH_PROPERTIES {
                record!(self, after, OLD_COPY, source, target, from.1, to.1, size)
            } else {
                record!(self, after, cl::clCommandCopyBufferKHR, ptr::null(), source, target, from.1, to.1, size)
            }
        }
    }

    pub(crate) fn send_fill(
        &self,
        mem: &Mem,
        pattern: &[u8],
        offset: usize,
        size: usize,
        after: &[u32],
    ) -> Result<u32> {
        let (buffer, length, pattern) = (mem.buffer(offset, size)?, pattern.len(), pattern.as_ptr().cast());
        // SAFETY: the signature is that of the device's revision, and the driver copies the pattern.
        unsafe {
            if self.revision < Revision::WITH_PROPERTIES {
                record!(self, after, OLD_FILL, buffer, pattern, length, offset, size)
            } else {
                record!(self, after, cl::clCommandFillBufferKHR, ptr::null(), buffer, pattern, length, offset, size)
            }
        }
    }

    pub(crate) fn send_finalize(&self) -> Result<()> {
        // SAFETY: only a handle is passed.
        unsafe { call!(self.handle.api, clFinalizeCommandBufferKHR(self.handle.address())) }
    }
}

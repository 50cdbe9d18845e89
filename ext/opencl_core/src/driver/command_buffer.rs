//! The calls of `cl_khr_command_buffer`, which differ between its revisions.

use super::enqueue::{Enqueue, Enqueued};
use super::handle::{COMMAND_BUFFER, KERNEL, MEM, QUEUE, RawHandle};
use super::kernel::RawKernel;
use super::list::{List, optional, terminated};
use super::mem::RawMem;
use super::query::Query;
use crate::entry::Entry;
use crate::error::{Error, Result};
use crate::generated as cl;
use crate::geometry::linear::NdRange;
use std::ffi::c_void;
use std::ptr;

const EXTENSION: &str = "cl_khr_command_buffer";

/// From this revision 0.9.x on, commands take a property list.
const WITH_PROPERTIES: u32 = 5;
/// From this one on, an in-order queue can always replay a pending buffer. 1.0 has the same calls.
const FINAL: u32 = 8;
// The registry has moved these two out of the extension; they hold up to revision 0.9.7.
const SIMULTANEOUS_CAPABILITY: u64 = 1 << 2;
const SIMULTANEOUS_FLAG: u64 = 1;

/// A copy or a fill as it was before it took a property list.
type Old<Second> = unsafe extern "system" fn(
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
const OLD_COPY: Entry<Old<usize>> = Entry::unlisted("clCommandCopyBufferKHR");
const OLD_FILL: Entry<Old<*const c_void>> = Entry::unlisted("clCommandFillBufferKHR");

fn revision_of(device: &RawHandle) -> Result<u32> {
    if !device
        .text(cl::DEVICE_EXTENSIONS)?
        .split(' ')
        .any(|name| name == EXTENSION)
    {
        return Err(Error::unsupported(format!(
            "the device does not offer {EXTENSION}"
        )));
    }
    let listed = device
        .info(Query::Object, cl::DEVICE_EXTENSIONS_WITH_VERSION)
        .unwrap_or_default();
    let mut entries = listed.chunks_exact(4 + cl::NAME_VERSION_MAX_NAME_SIZE as usize);
    let entry = entries
        .find(|entry| entry[4..].split(|byte| *byte == 0).next() == Some(EXTENSION.as_bytes()));
    let version = entry
        .and_then(<[u8]>::first_chunk)
        .map_or(0, |bytes| u32::from_ne_bytes(*bytes));
    match (version >> 22, (version >> 12) & 0x3FF, version & 0xFFF) {
        (0, 9, patch @ ..=FINAL) => Ok(patch),
        (1, _, _) => Ok(FINAL),
        (major, minor, patch) => Err(Error::unsupported(format!(
            "{EXTENSION} revision {major}.{minor}.{patch} is unknown; 0.9.0 to 0.9.{FINAL} and 1.x are supported"
        ))),
    }
}

/// Records a command that waits for the sync point `$after`, if there is one, and gives its own.
macro_rules! record {
    ($self:ident, $after:ident, $entry:expr $(, $argument:expr)*) => {{
        let (entry, after, mut point) = ($entry, List::from_iter($after), 0);
        let (function, this, count) = ($self.handle.api.get(&entry)?, $self.handle.address(), after.count());
        let status = function(this, 0, $($argument,)* count, after.pointer(), &raw mut point, ptr::null_mut());
        Error::check(status, entry.name).map(|()| point)
    }};
}

pub(crate) struct RawCommandBuffer {
    pub handle: RawHandle,
    revision: u32,
    /// Whether it can be enqueued while an earlier replay is pending.
    pub simultaneous: bool,
}

impl RawCommandBuffer {
    pub fn new(queue: &RawHandle, device: &RawHandle, in_order: bool) -> Result<Self> {
        let (this, revision) = (queue.address_as(&QUEUE)?, revision_of(device)?);
        let capabilities: u64 = device.number(cl::DEVICE_COMMAND_BUFFER_CAPABILITIES_KHR)?;
        let by_flag = revision < FINAL && capabilities & SIMULTANEOUS_CAPABILITY != 0;
        let list = terminated(
            by_flag.then_some(&[cl::COMMAND_BUFFER_FLAGS_KHR.into(), SIMULTANEOUS_FLAG][..]),
        );
        // SAFETY: there is one queue, the list is terminated, and the result is a new command buffer.
        let handle = unsafe {
            queue.made(
                &COMMAND_BUFFER,
                create!(
                    queue.api,
                    clCreateCommandBufferKHR(1, &raw const this, list.pointer())
                ),
            )
        }?;
        Ok(Self {
            handle,
            revision,
            simultaneous: by_flag || (revision == FINAL && in_order),
        })
    }

    pub fn launch(&self, kernel: &RawKernel, range: &NdRange, after: Option<u32>) -> Result<u32> {
        range.check()?;
        let (kernel, count) = (
            self.handle.peer(kernel.handle(), &KERNEL)?,
            range.dimensions() as u32,
        );
        let (offset, global, local) = (
            optional(&range.offset),
            range.global.as_ptr(),
            optional(&range.local),
        );
        // SAFETY: this call is the same in every revision; the arrays have three entries.
        unsafe {
            record!(
                self,
                after,
                cl::clCommandNDRangeKernelKHR,
                ptr::null(),
                kernel,
                count,
                offset,
                global,
                local
            )
        }
    }

    fn buffer(&self, mem: &RawMem, offset: usize, size: usize) -> Result<usize> {
        mem.check_buffer(offset, size)?;
        self.handle.peer(&mem.handle, &MEM)
    }

    pub fn copy(
        &self,
        (from, a): (&RawMem, usize),
        (to, b): (&RawMem, usize),
        size: usize,
        after: Option<u32>,
    ) -> Result<u32> {
        let (source, target) = (self.buffer(from, a, size)?, self.buffer(to, b, size)?);
        // SAFETY: the signature is that of the device's revision.
        unsafe {
            match self.revision < WITH_PROPERTIES {
                true => record!(self, after, OLD_COPY, source, target, a, b, size),
                false => record!(
                    self,
                    after,
                    cl::clCommandCopyBufferKHR,
                    ptr::null(),
                    source,
                    target,
                    a,
                    b,
                    size
                ),
            }
        }
    }

    pub fn fill(
        &self,
        (mem, at): (&RawMem, usize),
        pattern: &[u8],
        size: usize,
        after: Option<u32>,
    ) -> Result<u32> {
        let (buffer, length, bytes) = (
            self.buffer(mem, at, size)?,
            pattern.len(),
            pattern.as_ptr().cast(),
        );
        // SAFETY: the signature is that of the device's revision, and the driver copies the pattern.
        unsafe {
            match self.revision < WITH_PROPERTIES {
                true => record!(self, after, OLD_FILL, buffer, bytes, length, at, size),
                false => record!(
                    self,
                    after,
                    cl::clCommandFillBufferKHR,
                    ptr::null(),
                    buffer,
                    bytes,
                    length,
                    at,
                    size
                ),
            }
        }
    }

    pub fn finalize(&self) -> Result<()> {
        // SAFETY: only a handle is passed.
        unsafe {
            call!(
                self.handle.api,
                clFinalizeCommandBufferKHR(self.handle.address())
            )
        }
    }

    pub fn replay(&self, command: Enqueue) -> Result<Enqueued> {
        let this = command.queue.peer(&self.handle, &COMMAND_BUFFER)?;
        // SAFETY: no queues means those it was recorded for.
        unsafe {
            command.send("clEnqueueCommandBufferKHR", |api, _, events, event| {
                call!(
                    api,
                    clEnqueueCommandBufferKHR(
                        0,
                        ptr::null_mut(),
                        this,
                        events.count(),
                        events.pointer(),
                        event
                    )
                )
            })
        }
    }
}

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
use std::ffi::{CStr, c_void};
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
type BeforeProperties<Second> = unsafe extern "system" fn(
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
const COPY_BEFORE_PROPERTIES: Entry<BeforeProperties<usize>> =
    Entry::unlisted("clCommandCopyBufferKHR");
const FILL_BEFORE_PROPERTIES: Entry<BeforeProperties<*const c_void>> =
    Entry::unlisted("clCommandFillBufferKHR");

/// The `x` of the device's revision 0.9.x.
fn revision_of(device: &RawHandle) -> Result<u32> {
    let extensions = device.text(cl::DEVICE_EXTENSIONS)?;
    if !extensions.split(' ').any(|name| name == EXTENSION) {
        return Err(Error::unsupported(format!(
            "the device does not offer {EXTENSION}"
        )));
    }
    let version = listed_version(device).unwrap_or(0);
    let major = version >> 22;
    let minor = (version >> 12) & 0x3FF;
    let patch = version & 0xFFF;
    match (major, minor) {
        (0, 9) if patch <= FINAL => Ok(patch),
        (1, _) => Ok(FINAL),
        _ => Err(Error::unsupported(format!(
            "{EXTENSION} revision {major}.{minor}.{patch} is unknown; 0.9.0 to 0.9.{FINAL} and 1.x are supported"
        ))),
    }
}

/// The extension's version in the device's list of `cl_name_version` structs.
fn listed_version(device: &RawHandle) -> Option<u32> {
    let list = device
        .info(Query::Object, cl::DEVICE_EXTENSIONS_WITH_VERSION)
        .ok()?;
    let entry_size = size_of::<u32>() + cl::NAME_VERSION_MAX_NAME_SIZE as usize;
    list.chunks_exact(entry_size).find_map(|entry| {
        let (version, name) = entry.split_first_chunk()?;
        let name = CStr::from_bytes_until_nul(name).ok()?;
        (name.to_bytes() == EXTENSION.as_bytes()).then(|| u32::from_ne_bytes(*version))
    })
}

/// Records a command that waits for the sync point `$after`, if there is one, and gives its own.
macro_rules! record {
    ($self:ident, $after:ident, $entry:expr $(, $argument:expr)*) => {{
        let entry = $entry;
        let function = $self.handle.api.get(&entry)?;
        let after = List::from_iter($after);
        let mut sync_point = 0;
        let status = function(
            $self.handle.address(),
            0,
            $($argument,)*
            after.count(),
            after.pointer(),
            &raw mut sync_point,
            ptr::null_mut(),
        );
        Error::check(status, entry.name).map(|()| sync_point)
    }};
}

pub(crate) struct RawCommandBuffer {
    pub handle: RawHandle,
    revision: u32,
    simultaneous_use: bool,
}

impl RawCommandBuffer {
    pub fn new(queue: &RawHandle, device: &RawHandle, in_order: bool) -> Result<Self> {
        let queues = [queue.address_as(&QUEUE)?];
        let revision = revision_of(device)?;
        let capabilities: u64 = device.number(cl::DEVICE_COMMAND_BUFFER_CAPABILITIES_KHR)?;
        let has_flag = revision < FINAL && capabilities & SIMULTANEOUS_CAPABILITY != 0;
        let flag_property = [cl::COMMAND_BUFFER_FLAGS_KHR.into(), SIMULTANEOUS_FLAG];
        let properties = terminated(has_flag.then_some(flag_property.as_slice()));
        // SAFETY: there is one queue, the list is terminated, and the result is a new command buffer.
        let handle = unsafe {
            let address = create!(
                queue.api,
                clCreateCommandBufferKHR(1, queues.as_ptr(), properties.pointer())
            )?;
            queue.created(&COMMAND_BUFFER, address)?
        };
        Ok(Self {
            handle,
            revision,
            simultaneous_use: has_flag || (revision == FINAL && in_order),
        })
    }

    /// Whether it can be enqueued while an earlier replay is pending.
    pub fn allows_simultaneous_use(&self) -> bool {
        self.simultaneous_use
    }

    pub fn launch(&self, kernel: &RawKernel, range: &NdRange, after: Option<u32>) -> Result<u32> {
        range.check()?;
        let kernel = self.handle.peer(kernel.handle(), &KERNEL)?;
        let dimensions = range.dimensions() as u32;
        let offset = optional(&range.offset);
        let global = range.global.as_ptr();
        let local = optional(&range.local);
        // SAFETY: this call is the same in every revision; the arrays have three entries.
        unsafe {
            record!(
                self,
                after,
                cl::clCommandNDRangeKernelKHR,
                ptr::null(),
                kernel,
                dimensions,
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
        (src, src_offset): (&RawMem, usize),
        (dst, dst_offset): (&RawMem, usize),
        size: usize,
        after: Option<u32>,
    ) -> Result<u32> {
        let src = self.buffer(src, src_offset, size)?;
        let dst = self.buffer(dst, dst_offset, size)?;
        // SAFETY: the signature is that of the device's revision.
        unsafe {
            if self.revision < WITH_PROPERTIES {
                record!(
                    self,
                    after,
                    COPY_BEFORE_PROPERTIES,
                    src,
                    dst,
                    src_offset,
                    dst_offset,
                    size
                )
            } else {
                record!(
                    self,
                    after,
                    cl::clCommandCopyBufferKHR,
                    ptr::null(),
                    src,
                    dst,
                    src_offset,
                    dst_offset,
                    size
                )
            }
        }
    }

    pub fn fill(
        &self,
        (mem, offset): (&RawMem, usize),
        pattern: &[u8],
        size: usize,
        after: Option<u32>,
    ) -> Result<u32> {
        let buffer = self.buffer(mem, offset, size)?;
        let pattern_size = pattern.len();
        let pattern = pattern.as_ptr().cast();
        // SAFETY: the signature is that of the device's revision, and the driver copies the pattern.
        unsafe {
            if self.revision < WITH_PROPERTIES {
                record!(
                    self,
                    after,
                    FILL_BEFORE_PROPERTIES,
                    buffer,
                    pattern,
                    pattern_size,
                    offset,
                    size
                )
            } else {
                record!(
                    self,
                    after,
                    cl::clCommandFillBufferKHR,
                    ptr::null(),
                    buffer,
                    pattern,
                    pattern_size,
                    offset,
                    size
                )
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

//! The functions that drivers call. Each posts a message; none runs the program's code, or lets a panic out.
//!
//! User data is a callback's number, not a pointer, so a late or repeated call does no harm.

use super::handle::{CONTEXT, EVENT, MEM, PROGRAM, RawHandle};
use crate::callback::{CallbackId, CallbackMessage, post, post_and_wait};
use crate::error::{Error, Result};
use crate::generated as cl;
use crate::process::{KeepAlive, ignore_panic};
use std::ffi::{CStr, c_char, c_void};
use std::{ptr, slice};

type Reporter = unsafe extern "system" fn(*const c_char, *const c_void, usize, *mut c_void);

/// The error callback of a context, and its user data.
pub(super) fn reporter(id: Option<&CallbackId>) -> (Option<Reporter>, *mut c_void) {
    match id {
        Some(id) => (Some(report), id.number as *mut c_void),
        None => (None, ptr::null_mut()),
    }
}

unsafe extern "system" fn report(
    text: *const c_char,
    data: *const c_void,
    size: usize,
    id: *mut c_void,
) {
    let text = if text.is_null() {
        &[]
    } else {
        // SAFETY: the specification makes it a C string.
        unsafe { CStr::from_ptr(text) }.to_bytes()
    };
    let data = if data.is_null() {
        &[]
    } else {
        // SAFETY: the specification makes it `size` bytes long.
        unsafe { slice::from_raw_parts(data.cast::<u8>(), size) }
    };
    ignore_panic(|| {
        let message = CallbackMessage::Report(text.to_vec(), data.to_vec());
        post(id as usize, message);
    });
}

/// What precedes a native kernel's own arguments: its callback's number, and their length.
pub(super) type NativeHeader = [usize; 2];

pub(super) unsafe extern "system" fn native_kernel(block: *mut c_void) {
    // SAFETY: this is the driver's copy of the block that `Enqueue::native_kernel` packed, which starts with a header.
    let [id, length] = unsafe { block.cast::<NativeHeader>().read_unaligned() };
    let start = block.cast::<u8>().wrapping_add(size_of::<NativeHeader>());
    // SAFETY: that many bytes of arguments follow the header.
    let arguments = unsafe { slice::from_raw_parts(start, length) };
    ignore_panic(|| post_and_wait(id, CallbackMessage::Run(arguments.to_vec())));
}

/// Number 0 stands for no callback: the allocations then free themselves when nothing uses them.
pub(super) extern "system" fn svm_free(
    _queue: usize,
    _count: u32,
    _pointers: *mut *mut c_void,
    id: *mut c_void,
) {
    if !id.is_null() {
        ignore_panic(|| post_and_wait(id as usize, CallbackMessage::Called(0)));
    }
}

impl RawHandle {
    /// Posts a message when this event's command reaches `status`.
    pub fn notify_at(&self, status: i32, id: usize) -> Result<()> {
        extern "system" fn reached(_event: usize, status: i32, id: *mut c_void) {
            ignore_panic(|| post(id as usize, CallbackMessage::Called(status)));
        }
        let event = self.address_as(&EVENT)?;
        // SAFETY: the callback takes its user data as a number.
        unsafe {
            call!(
                self.api,
                clSetEventCallback(event, status, Some(reached), id as _)
            )
        }
    }

    /// Posts a message when the driver destroys this memory object, context or program.
    pub fn notify_when_destroyed(&self, id: usize) -> Result<()> {
        extern "system" fn destroyed(_object: usize, id: *mut c_void) {
            ignore_panic(|| post(id as usize, CallbackMessage::Called(0)));
        }
        let entry = if self.is(&MEM) {
            cl::clSetMemObjectDestructorCallback
        } else if self.is(&CONTEXT) {
            cl::clSetContextDestructorCallback
        } else if self.is(&PROGRAM) {
            cl::clSetProgramReleaseCallback
        } else {
            let detail = format!("{} has no destructor callback", self.class().noun);
            return Err(Error::unsupported(detail));
        };
        let set_callback = self.api.get(&entry)?;
        // SAFETY: the entry point suits the class, and the callback takes its user data as a number.
        let status = unsafe { set_callback(self.address(), Some(destroyed), id as _) };
        Error::check(status, entry.name)
    }

    /// Holds `keep` until the driver destroys this memory object; for good, if the driver cannot say when that is.
    pub(super) fn keep_until_destroyed(&self, keep: KeepAlive) -> Result<()> {
        unsafe extern "system" fn destroyed(_mem: usize, keep: *mut c_void) {
            // SAFETY: this is the box from below, and the driver calls once.
            ignore_panic(|| drop(unsafe { Box::from_raw(keep.cast::<KeepAlive>()) }));
        }
        let mem = self.address_as(&MEM)?;
        let keep = Box::into_raw(Box::new(keep)).cast();
        // SAFETY: the callback takes the box back.
        let _ = unsafe {
            call!(
                self.api,
                clSetMemObjectDestructorCallback(mem, Some(destroyed), keep)
            )
        };
        Ok(())
    }
}

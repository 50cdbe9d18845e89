//! The functions that drivers call. Each turns its call into a notice, and none runs the program's code.
//!
//! User data is a callback's number, not a pointer, so a late or repeated call does no harm.

use super::handle::{self, Handle};
use crate::notice::{Body, Ticket, post, post_and_wait};
use crate::{Error, Event, Keep, Result, bell, generated as cl};
use std::ffi::{CStr, c_char, c_void};
use std::sync::Arc;
use std::{ptr, slice};

type Reporter = unsafe extern "system" fn(*const c_char, *const c_void, usize, *mut c_void);

pub(super) fn reporter(ticket: &Option<Arc<Ticket>>) -> (Option<Reporter>, *mut c_void) {
    unsafe extern "system" fn report(text: *const c_char, data: *const c_void, size: usize, id: *mut c_void) {
        // SAFETY: the specification makes these a C string and `size` bytes.
        let (text, data) = unsafe {
            let text = if text.is_null() { &[] } else { CStr::from_ptr(text).to_bytes() };
            (text, if data.is_null() { &[] } else { slice::from_raw_parts(data.cast::<u8>(), size) })
        };
        post(id as usize, Body::Report(text.to_vec(), data.to_vec()));
    }
    ticket.as_ref().map_or((None, ptr::null_mut()), |ticket| (Some(report as Reporter), ticket.id as *mut c_void))
}

/// What precedes a native kernel's own arguments: its callback's number, and their length.
pub(super) type NativeHeader = [usize; 2];

pub(super) unsafe extern "system" fn native_kernel(block: *mut c_void) {
    // SAFETY: this is the driver's copy of the header and arguments that `Enqueue::native_kernel` packed.
    let (id, arguments) = unsafe {
        let [id, length] = block.cast::<NativeHeader>().read_unaligned();
        (id, slice::from_raw_parts(block.cast::<u8>().add(size_of::<NativeHeader>()), length))
    };
    post_and_wait(id, Body::Run(arguments.to_vec()));
}

/// Number 0 stands for no callback: the allocations then free themselves when nothing uses them.
pub(super) extern "system" fn svm_free(_queue: usize, _count: u32, _pointers: *mut *mut c_void, id: *mut c_void) {
    if !id.is_null() {
        post_and_wait(id as usize, Body::Fired(0));
    }
}

impl Event {
    pub fn notify_at(&self, status: i32, id: usize) -> Result<()> {
        extern "system" fn reached(_event: usize, status: i32, id: *mut c_void) {
            post(id as usize, Body::Fired(status));
        }
        // SAFETY: the callback takes its user data as a number.
        unsafe { call!(self.handle.api, clSetEventCallback(self.handle.address(), status, Some(reached), id as _)) }
    }

    /// Has the driver ring the [`bell`] when the command completes.
    pub(crate) fn ring_when_complete(&self) -> Result<()> {
        extern "system" fn ring(_event: usize, _status: i32, _data: *mut c_void) {
            bell::ring();
        }
        let (event, none) = (self.handle.address(), ptr::null_mut());
        // SAFETY: the callback takes no user data.
        unsafe { call!(self.handle.api, clSetEventCallback(event, cl::COMPLETE, Some(ring), none)) }
    }
}

impl Handle {
    /// Posts a notice when the driver destroys this memory object, context or program.
    pub fn notify_when_destroyed(&self, id: usize) -> Result<()> {
        extern "system" fn destroyed(_object: usize, id: *mut c_void) {
            post(id as usize, Body::Fired(0));
        }
        let entry = if self.is(&handle::MEM) {
            cl::clSetMemObjectDestructorCallback
        } else if self.is(&handle::CONTEXT) {
            cl::clSetContextDestructorCallback
        } else if self.is(&handle::PROGRAM) {
            cl::clSetProgramReleaseCallback
        } else {
            return Err(Error::unsupported(format!("{} has no destructor callback", self.class().noun)));
        };
        // SAFETY: the entry point suits the class, and the callback takes its user data as a number.
        Error::check(unsafe { self.api.get(&entry)?(self.address(), Some(destroyed), id as _) }, entry.name)
    }

    /// Holds `keep` until the driver destroys this memory object; for good, if the driver cannot say when that is.
    pub(super) fn keep_until_destroyed(&self, keep: Keep) {
        unsafe extern "system" fn destroyed(_mem: usize, keep: *mut c_void) {
            // SAFETY: this is the box from below, and the driver calls once.
            drop(unsafe { Box::from_raw(keep.cast::<Keep>()) });
        }
        let keep = Box::into_raw(Box::new(keep)).cast();
        // SAFETY: the callback takes the box back.
        let _ = unsafe { call!(self.api, clSetMemObjectDestructorCallback(self.address(), Some(destroyed), keep)) };
    }
}

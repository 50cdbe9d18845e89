//! `IO::Buffer`, and its slices.

use super::pin::Pin;
use super::span::{Access, Span};
use super::string;
use crate::ruby::constants::HOST_OBJECTS;
use crate::ruby::error::{Error, Result};
use magnus::rb_sys::{AsRawValue, protect};
use magnus::value::ReprValue;
use magnus::{RString, Ruby, Value};
use opencl_core::HostOrigin;
use rb_sys::VALUE;

// Each checks the class of its argument.
unsafe extern "C" {
    fn rb_io_buffer_lock(buffer: VALUE) -> VALUE;
    fn rb_io_buffer_unlock(buffer: VALUE) -> VALUE;
    fn rb_io_buffer_get_bytes_for_reading(buffer: VALUE, base: *mut usize, size: *mut usize);
    fn rb_io_buffer_get_bytes_for_writing(buffer: VALUE, base: *mut usize, size: *mut usize);
}

fn lock(buffer: Value, pin: &mut Pin) -> Result<()> {
    let raw = buffer.as_raw();
    pin.root(buffer);
    let acquire = || {
        // SAFETY: it is a live object.
        protect(|| unsafe { rb_io_buffer_lock(raw) })?;
        Ok(())
    };
    let release = move |_: &Ruby| {
        // SAFETY: the pin roots the buffer until after the lock is undone.
        let _ = protect(|| unsafe { rb_io_buffer_unlock(raw) });
    };
    pin.lock(raw as usize, acquire, release)
}

pub(super) fn span(buffer: Value, access: Access, pin: &mut Pin) -> Result<Span> {
    let ruby = Ruby::get_with(buffer);
    let writable = access == Access::Target;
    // A slice does not stop what lies under it from being resized or freed.
    let under: Option<Value> = ruby
        .get_inner(&HOST_OBJECTS)
        .funcall("under_buffer", (buffer, writable))?;
    let text = under.and_then(RString::from_value);
    lock(buffer, pin)?;
    if let Some(whole) = under
        && text.is_none()
    {
        lock(whole, pin)?;
    }
    let mut address = 0;
    let mut length = 0;
    let get = if writable {
        rb_io_buffer_get_bytes_for_writing
    } else {
        rb_io_buffer_get_bytes_for_reading
    };
    protect(|| {
        // SAFETY: the outputs are locals.
        unsafe { get(buffer.as_raw(), &raw mut address, &raw mut length) };
        buffer.as_raw()
    })?;
    // Freeing another buffer over the String unlocks it, so its bytes are kept alive by a snapshot.
    if let Some(text) = text {
        let start = string::address(text);
        let snapshot_start = string::address(string::snapshot(text, pin));
        if writable && snapshot_start != start {
            let reason = "a slice of a buffer over a short String cannot be written to; use the buffer or the String";
            return Err(Error::new(ruby.exception_arg_error(), reason));
        }
        address = snapshot_start + (address - start);
    }
    Ok(Span {
        address,
        length,
        writable,
        origin: HostOrigin::Ordinary,
    })
}

//! The one conversion from a Ruby object to host memory, with a file for each kind of object.

mod exit;
pub mod ffi;
mod io_buffer;
pub mod lease;
mod memory_view;
mod mirror;
pub mod narray;
pub mod numo;
mod pin;
mod span;
mod string;

pub use mirror::refresh_watched;
pub use pin::settle;
pub use span::Access;

use crate::ruby::constants::{IO_BUFFER, LEASE};
use crate::ruby::error::{Error, Result, class_name};
use crate::ruby::object::try_send;
use magnus::value::ReprValue;
use magnus::{Class, RArray, RString, Ruby, Value};
use opencl_core::{Allocation, HostMemory, HostOrigin};
use pin::Pin;
use span::Span;
use std::sync::Arc;

const KINDS: &str = "a String, NArray, Numo::NArray, IO::Buffer, FFI pointer, MemoryView, or a struct such as OpenCL::Int1";

pub fn install(ruby: &Ruby) -> std::result::Result<(), magnus::Error> {
    ffi::verify(ruby)?;
    // Before the roots, which are of this class: since 3.2, Ruby warns if it has to do this itself.
    ruby.get_inner(&LEASE).undef_default_alloc_func();
    pin::install(ruby);
    exit::define(ruby)
}

pub fn lend(value: Value, access: Access) -> Result<HostMemory> {
    if value.is_nil() {
        return Err(Error::invalid("nil was given for host memory"));
    }
    if let Some(host) = try_lend(value, access)? {
        return Ok(host);
    }
    let advice = if RArray::from_value(value).is_some() {
        r#"; pack an Array first, as in array.pack("f*")"#
    } else {
        ""
    };
    Err(Error::wrong_type(
        value,
        &format!("host memory ({KINDS}{advice})"),
    ))
}

/// `None` if the object is not memory at all.
pub fn try_lend(value: Value, mut access: Access) -> Result<Option<HostMemory>> {
    if let Some(string) = RString::from_value(value)
        && let Some(host) = mirror::lend(string, access)
    {
        return Ok(Some(host));
    }
    if access == Access::Storage {
        access = Access::Target;
    }
    let mut pin = Pin::default();
    let Some(mut span) = span(value, access, &mut pin)? else {
        return Ok(None);
    };
    if access == Access::Target && !span.writable {
        let message = format!("can't write to a frozen or read-only {}", class_name(value));
        return Err(Error::new(
            Ruby::get_with(value).exception_frozen_error(),
            message,
        ));
    }
    if span.origin == HostOrigin::Foreign
        && let Some(allocation) = Allocation::containing(span.address)
    {
        span.length = span.length.min(allocation.end() - span.address);
    }
    // SAFETY: each kind of span is measured from its object, and has put in the pin what keeps it in place. A bare
    // address is its giver's promise, as it is everywhere in FFI; docs/safety.md says so.
    let host = unsafe {
        HostMemory::new(
            span.address,
            span.length,
            span.writable,
            span.origin,
            Arc::new(pin),
        )
    };
    Ok(Some(host))
}

fn span(value: Value, access: Access, pin: &mut Pin) -> Result<Option<Span>> {
    pin.root(value);
    if let Some(string) = RString::from_value(value) {
        return string::span(string, access, pin).map(Some);
    }
    if value.is_kind_of(Ruby::get_with(value).get_inner(&IO_BUFFER)) {
        return io_buffer::span(value, access, pin).map(Some);
    }
    for kind in [ffi::span, narray::span, numo::span] {
        if let Some(span) = kind(value, access, pin)? {
            return Ok(Some(span));
        }
    }
    let Some(pointer) = try_send(value, id!("to_ptr"))? else {
        return memory_view::span(value, pin);
    };
    ffi::span(pointer, access, pin)?
        .map(Some)
        .ok_or_else(|| Error::wrong_type(pointer, "an FFI pointer from to_ptr"))
}

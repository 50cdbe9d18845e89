//! The one conversion from a Ruby object to host memory.

use super::mirror::{self, Mirror};
use super::pin::{self, Pin, quietly};
use super::{arrays, ffi};
use crate::call::{Fault, Result, class_name};
use crate::convert::{responds, send};
use crate::known;
use magnus::rb_sys::{AsRawValue, protect};
use magnus::value::ReprValue;
use magnus::{RArray, RString, Ruby, Value};
use opencl_core::{Block, Host, Origin};
use rb_sys::VALUE;
use std::ffi::{c_int, c_void};
use std::sync::Arc;

/// Up to this length, a copy of a String costs less than a lock.
const SHORT_STRING: usize = 4096;

#[derive(Clone, Copy, PartialEq)]
pub enum Access {
    /// The driver reads it after the call has returned.
    Source,
    /// The driver reads it while the caller waits.
    BlockingSource,
    /// The driver writes it.
    Target,
    /// The driver reads and writes it for as long as a memory object or a kernel argument lasts.
    Storage,
    /// The binding copies it at once.
    Inspect,
}

pub(super) struct Span {
    pub address: usize,
    pub length: usize,
    pub writable: bool,
    pub origin: Origin,
}

pub fn lend(value: Value, access: Access) -> Result<Host> {
    let wanted = "host memory (a String, NArray, Numo::NArray, IO::Buffer, FFI pointer or struct, or MemoryView)";
    if value.is_nil() {
        return Err(opencl_core::Error::invalid("nil was given for host memory").into());
    }
    try_lend(value, access)?.ok_or_else(|| Fault::wrong_type(value, wanted))
}

/// `None` if the object is not memory at all.
pub fn try_lend(value: Value, access: Access) -> Result<Option<Host>> {
    let ruby = Ruby::get_with(value);
    pin::settle(&ruby);
    let mut pin = Pin::default();
    let mirror = RString::from_value(value).map_or(Ok(None), |string| mirror_of(string, access, &mut pin))?;
    if let Some(mirror) = mirror {
        // SAFETY: the mirror is as long as its String, and lasts until the last pin has unlocked that.
        let host = unsafe { Host::new(mirror.address(), mirror.length, true, Origin::Ordinary, Arc::new(pin)) };
        return Ok(Some(host.watched_by(mirror.watch.clone())));
    }
    let access = if access == Access::Storage { Access::Target } else { access };
    let Some(span) = span(value, access, &mut pin)? else { return Ok(None) };
    if access == Access::Target && !span.writable {
        return Err(Fault::new(
            ruby.exception_frozen_error(),
            format!("can't write to a frozen or read-only {}", class_name(value)),
        ));
    }
    let known_end = (span.origin == Origin::Foreign)
        .then(|| Block::around(span.address))
        .flatten()
        .map(|block| block.rest(span.address));
    let length = span.length.min(known_end.unwrap_or(usize::MAX));
    // SAFETY: each kind of span is measured from its object, and has put in the pin what keeps it in place.
    Ok(Some(unsafe { Host::new(span.address, length, span.writable, span.origin, Arc::new(pin)) }))
}

fn span(value: Value, access: Access, pin: &mut Pin) -> Result<Option<Span>> {
    if let Some(string) = RString::from_value(value) {
        return string_span(string, access, pin).map(Some);
    }
    if let Some(span) = ffi::span(value, access, pin)? {
        return Ok(Some(span));
    }
    pin.root(value);
    loop {
        if let Some(span) = arrays::narray_span(value, access)? {
            return Ok(Some(span));
        }
        if let Some(span) = arrays::numo_span(value, access, pin)? {
            return Ok(Some(span));
        }
        if arrays::IO_BUFFER.has(value) {
            return io_buffer_span(value, access, pin).map(Some);
        }
        if !arrays::discover(value)? {
            break;
        }
    }
    if responds(value, id!("to_ptr"))? {
        let pointer = send(value, id!("to_ptr"))?;
        let span = ffi::span(pointer, access, pin)?;
        return span.map(Some).ok_or_else(|| Fault::wrong_type(pointer, "an FFI pointer from to_ptr"));
    }
    view_span(value, pin)
}

/// A String's mirror, if it has or needs one. A String that a command is already using gets none.
fn mirror_of(string: RString, access: Access, pin: &mut Pin) -> Result<Option<Arc<Mirror>>> {
    let known = Mirror::of(string);
    let is_free = || !string.is_frozen() && !string.is_empty() && !pin::is_locked(string.as_raw() as usize);
    if known.is_none() && !(access == Access::Storage && is_free()) {
        return Ok(None);
    }
    lock_string(string, pin)?;
    // SAFETY: the String has just been rooted and locked, and unlocking it ends the mirror.
    Ok(Some(known.unwrap_or_else(|| unsafe { Mirror::begin(string) })))
}

fn lock_string(string: RString, pin: &mut Pin) -> Result<()> {
    let raw = string.as_raw();
    pin.root(string.as_value());
    // SAFETY: `raw` is a String, which the pin roots until after the lock is undone.
    let (close, unlock) = unsafe {
        let modify = move || (rb_sys::rb_str_modify(raw), raw).1;
        // Modifying it again forgets what Ruby had cached about the validity of its characters.
        let unlock = move || quietly(|| (rb_sys::rb_str_unlocktmp(raw), modify()).1);
        (move || Ok(protect(|| rb_sys::rb_str_locktmp(modify())).map(drop)?), unlock)
    };
    pin.lock(raw as usize, close, move || (mirror::end(raw), unlock()).1)
}

/// A target is unshared and locked. A source is usually a copy-on-write snapshot, which leaves the String free.
fn string_span(mut string: RString, access: Access, pin: &mut Pin) -> Result<Span> {
    let writable = access == Access::Target && !string.is_frozen();
    let long_wait = access == Access::BlockingSource && string.len() > SHORT_STRING && !string.is_frozen();
    if writable || long_wait || pin::is_locked(string.as_raw() as usize) {
        lock_string(string, pin)?;
    } else {
        string = RString::new_frozen(string);
        pin.root(string.as_value());
    }
    let address = super::object::with_bytes(string, |bytes| bytes.as_ptr() as usize);
    Ok(Span { address, length: string.len(), writable, origin: Origin::Ordinary })
}

unsafe extern "C" {
    fn rb_io_buffer_lock(buffer: VALUE) -> VALUE;
    fn rb_io_buffer_unlock(buffer: VALUE) -> VALUE;
    fn rb_io_buffer_get_bytes_for_reading(buffer: VALUE, base: *mut usize, size: *mut usize);
    fn rb_io_buffer_get_bytes_for_writing(buffer: VALUE, base: *mut usize, size: *mut usize);
    fn rb_memory_view_get(object: VALUE, view: *mut View, flags: c_int) -> bool;
    fn rb_memory_view_release(view: *mut View) -> bool;
}

fn io_buffer_span(value: Value, access: Access, pin: &mut Pin) -> Result<Span> {
    let ruby = Ruby::get_with(value);
    // A slice does not stop the buffer under it from being resized or freed.
    let buffers: RArray = ruby.get_inner(&known::NATIVE).funcall("io_buffers", (value,))?;
    for at in 0..buffers.len() {
        let buffer: Value = buffers.entry(at as isize)?;
        let raw = buffer.as_raw();
        pin.root(buffer);
        // SAFETY: these check the class, and the pin roots the buffer until after the lock is undone.
        unsafe {
            let close = || Ok(protect(|| rb_io_buffer_lock(raw)).map(drop)?);
            pin.lock(raw as usize, close, move || quietly(|| rb_io_buffer_unlock(raw)))?;
        }
    }
    let (mut address, mut length, writable) = (0, 0, access == Access::Target);
    let get = if writable { rb_io_buffer_get_bytes_for_writing } else { rb_io_buffer_get_bytes_for_reading };
    // SAFETY: the outputs are locals.
    protect(|| (unsafe { get(value.as_raw(), &raw mut address, &raw mut length) }, value.as_raw()).1)?;
    Ok(Span { address, length, writable, origin: Origin::Ordinary })
}

/// `rb_memory_view_t`
#[repr(C)]
struct View {
    object: VALUE,
    address: usize,
    length: isize,
    read_only: bool,
    format: *const c_void,
    item_size: isize,
    item_description: [usize; 2],
    rank: isize,
    shape: *const isize,
    strides: *const isize,
    sub_offsets: *const isize,
    private: [usize; 2],
}

fn view_span(value: Value, pin: &mut Pin) -> Result<Option<Span>> {
    /// RUBY_MEMORY_VIEW_STRIDES, so that a strided exporter answers and can be refused with the reason.
    const ANY_STRIDES: c_int = 0b1100;
    // SAFETY: zeros are a valid `View`.
    let (mut view, mut exported) = (Box::new(unsafe { std::mem::zeroed::<View>() }), false);
    protect(|| {
        // SAFETY: the view is ours to fill.
        exported = unsafe { rb_memory_view_get(value.as_raw(), &raw mut *view, ANY_STRIDES) };
        value.as_raw()
    })?;
    if !exported {
        return Ok(None);
    }
    let span = Span {
        address: view.address,
        length: view.length.max(0) as usize,
        writable: !view.read_only,
        origin: Origin::Ordinary,
    };
    let contiguous = is_contiguous(&view);
    let view = Box::into_raw(view) as usize;
    // SAFETY: the box is released once, while the pin still roots its exporter.
    let release = move || unsafe { rb_memory_view_release(&raw mut *Box::from_raw(view as *mut View)) }.into();
    pin.on_drop(move || quietly(release));
    if !contiguous {
        let reason = "the memory view is not contiguous: its elements have gaps between them, or are out of order";
        return Err(Fault::new(Ruby::get_with(value).exception_arg_error(), reason));
    }
    Ok(Some(span))
}

/// Whether the elements fill the memory, by rows or by columns.
fn is_contiguous(view: &View) -> bool {
    if view.strides.is_null() || view.shape.is_null() {
        return view.sub_offsets.is_null();
    }
    // SAFETY: the shape and the strides have one entry for each dimension.
    let axes = (0..view.rank).map(|axis| unsafe { (*view.shape.offset(axis), *view.strides.offset(axis)) });
    let packed =
        |step: isize, (size, stride): (isize, isize)| (size <= 1 || stride == step).then(|| step.saturating_mul(size));
    let dense = axes.clone().try_fold(view.item_size, packed).or(axes.rev().try_fold(view.item_size, packed));
    dense.is_some() && view.sub_offsets.is_null()
}

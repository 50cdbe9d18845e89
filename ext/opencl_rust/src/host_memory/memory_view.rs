//! Any object that exports a MemoryView.

use super::pin::Pin;
use super::span::Span;
use crate::ruby::error::{Error, Result};
use magnus::rb_sys::{AsRawValue, protect};
use magnus::{Ruby, Value};
use opencl_core::HostOrigin;
use rb_sys::VALUE;
use std::ffi::{c_int, c_void};

unsafe extern "C" {
    fn rb_memory_view_get(object: VALUE, view: *mut View, flags: c_int) -> bool;
    fn rb_memory_view_release(view: *mut View) -> bool;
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

pub(super) fn span(value: Value, pin: &mut Pin) -> Result<Option<Span>> {
    /// RUBY_MEMORY_VIEW_STRIDES, so that a strided exporter answers and can be refused with the reason.
    const ANY_STRIDES: c_int = 0b1100;
    // SAFETY: zeros are a valid `View`.
    let mut view = Box::new(unsafe { std::mem::zeroed::<View>() });
    let mut exported = false;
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
        origin: HostOrigin::Ordinary,
    };
    let contiguous = is_contiguous(&view);
    let view = Box::into_raw(view) as usize;
    pin.on_drop(move |_| {
        // SAFETY: this is the box from above, and this runs once.
        let mut view = unsafe { Box::from_raw(view as *mut View) };
        // SAFETY: the pin still roots the exporter.
        let _ = protect(|| unsafe { rb_memory_view_release(&raw mut *view) }.into());
    });
    if !contiguous {
        let reason = "the memory view is not contiguous: its elements have gaps between them, or are out of order";
        return Err(Error::new(
            Ruby::get_with(value).exception_arg_error(),
            reason,
        ));
    }
    Ok(Some(span))
}

/// Whether the elements fill the memory, by rows or by columns.
fn is_contiguous(view: &View) -> bool {
    if view.strides.is_null() || view.shape.is_null() {
        return view.sub_offsets.is_null();
    }
    // SAFETY: the shape and the strides have one entry for each dimension.
    let axes = (0..view.rank)
        .map(|axis| unsafe { (*view.shape.offset(axis), *view.strides.offset(axis)) });
    let packed = |step: isize, (size, stride): (isize, isize)| {
        (size <= 1 || stride == step).then(|| step.saturating_mul(size))
    };
    let by_columns = axes.clone().try_fold(view.item_size, packed).is_some();
    let by_rows = axes.rev().try_fold(view.item_size, packed).is_some();
    (by_rows || by_columns) && view.sub_offsets.is_null()
}

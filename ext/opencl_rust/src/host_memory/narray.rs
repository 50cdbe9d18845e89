//! The arrays of the narray gem.

use super::lease::Lease;
use super::pin::Pin;
use super::span::{Access, OptionalClass, Span};
use crate::ruby::error::{Error, Result};
use magnus::rb_sys::FromRawValue;
use magnus::value::ReprValue;
use magnus::{Ruby, Value};
use opencl_core::{HostMemory, HostOrigin};
use rb_sys::VALUE;
use std::ffi::c_int;
use std::sync::OnceLock;

static CLASS: OptionalClass = OptionalClass("NArray", OnceLock::new());

/// `struct NARRAY`
#[repr(C)]
struct NArray {
    rank: c_int,
    total: c_int,
    kind: c_int,
    shape: *mut c_int,
    address: usize,
    /// Nil if the array owns its memory.
    owner: VALUE,
}

/// By type code. The last type holds Ruby objects.
const ELEMENT_SIZES: [usize; 9] = [0, 1, 2, 4, 4, 8, 8, 16, size_of::<VALUE>()];
const OBJECT: c_int = 8;

pub(super) fn span(value: Value, access: Access, _: &mut Pin) -> Result<Option<Span>> {
    // SAFETY: an NArray's struct. Its memory never moves or changes size.
    let Some(array) = (unsafe { CLASS.data(value)?.cast::<NArray>().as_ref() }) else {
        return Ok(None);
    };
    if access == Access::Target && array.kind == OBJECT {
        let message = "an array of Ruby objects cannot be written to";
        return Err(Error::new(
            Ruby::get_with(value).exception_type_error(),
            message,
        ));
    }
    let origin = if array.owner == rb_sys::Qnil as VALUE {
        HostOrigin::Ordinary
    } else {
        HostOrigin::Driver
    };
    let length = array.total as usize * ELEMENT_SIZES[array.kind as usize];
    let (address, writable) = (
        if length == 0 { 0 } else { array.address },
        !value.is_frozen() && array.kind != OBJECT,
    );
    Ok(Some(Span {
        address,
        length,
        writable,
        origin,
    }))
}

/// An array of `shape` over `host`, which it keeps alive. `element` is a new array of one number, of the same rank.
pub fn over(ruby: &Ruby, element: Value, shape: &[c_int], host: &HostMemory) -> Result<Value> {
    let view: Value = element.funcall("refer", ())?;
    // SAFETY: an NArray's struct, to which no other reference is held here.
    let array =
        unsafe { CLASS.data(view)?.cast::<NArray>().as_mut() }.filter(|array| array.kind != OBJECT);
    let array = array.ok_or_else(|| Error::wrong_type(view, "an NArray of numbers"))?;
    let total = shape.iter().try_fold(1, |total: c_int, size| {
        total.checked_mul(*size).filter(|_| *size > 0)
    });
    let bytes = total.map(|total| total as usize * ELEMENT_SIZES[array.kind as usize]);
    // NArray does its own arithmetic in C ints.
    let fits = bytes.is_some_and(|bytes| bytes == host.length() && c_int::try_from(bytes).is_ok());
    if !fits
        || host.address() == 0
        || array.rank as usize != shape.len()
        || array.owner == rb_sys::Qnil as VALUE
    {
        return Err(Error::new(
            ruby.exception_arg_error(),
            "pointer size mismatch",
        ));
    }
    // SAFETY: an array with an owner marks it, and frees no data. The shape has `rank` entries.
    unsafe {
        let lease = ("@opencl_owner", Lease::on(ruby, host.keep()));
        Value::from_raw(array.owner).funcall::<_, _, Value>("instance_variable_set", lease)?;
        array.shape.copy_from(shape.as_ptr(), shape.len());
    }
    (array.total, array.address) = (total.unwrap_or(0), host.address());
    Ok(view)
}

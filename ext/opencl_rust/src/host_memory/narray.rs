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

static CLASS: OptionalClass = OptionalClass::new("NArray");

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
    Ok(Some(Span {
        address: if length == 0 { 0 } else { array.address },
        length,
        writable: !value.is_frozen() && array.kind != OBJECT,
        origin,
    }))
}

/// An array of `shape` over `host`, which it keeps alive. `element` is a new array of one number, of the same rank.
pub fn over(ruby: &Ruby, element: Value, shape: &[c_int], host: &HostMemory) -> Result<Value> {
    let view: Value = element.funcall("refer", ())?;
    // SAFETY: an NArray's struct, to which no other reference is held here.
    let array = unsafe { CLASS.data(view)?.cast::<NArray>().as_mut() };
    let Some(array) = array.filter(|array| array.kind != OBJECT) else {
        return Err(Error::wrong_type(view, "an NArray of numbers"));
    };
    let mismatch = || Error::new(ruby.exception_arg_error(), "pointer size mismatch");
    let total = element_count(shape).ok_or_else(mismatch)?;
    let bytes = total as usize * ELEMENT_SIZES[array.kind as usize];
    // NArray does its own arithmetic in C ints.
    let fits = bytes == host.length() && c_int::try_from(bytes).is_ok();
    if !fits
        || host.address() == 0
        || array.rank as usize != shape.len()
        || array.owner == rb_sys::Qnil as VALUE
    {
        return Err(mismatch());
    }
    // SAFETY: an array with an owner marks it, and frees no data.
    let owner = unsafe { Value::from_raw(array.owner) };
    let lease = Lease::on(ruby, host.keep());
    let _: Value = owner.funcall("instance_variable_set", ("@opencl_owner", lease))?;
    // SAFETY: the shape has `rank` entries.
    unsafe { array.shape.copy_from(shape.as_ptr(), shape.len()) };
    array.total = total;
    array.address = host.address();
    Ok(view)
}

/// `None` if a size is not positive, or the count is too large for NArray.
fn element_count(shape: &[c_int]) -> Option<c_int> {
    if shape.iter().any(|size| *size <= 0) {
        return None;
    }
    shape.iter().copied().try_fold(1, c_int::checked_mul)
}

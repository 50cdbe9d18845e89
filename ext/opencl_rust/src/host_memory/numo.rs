//! The arrays of Numo.

use super::pin::{self, Pin};
use super::span::{Access, OptionalClass, Span};
use crate::ruby::constants::HOST_OBJECTS;
use crate::ruby::error::{Error, Result};
use magnus::rb_sys::{AsRawValue, protect};
use magnus::value::ReprValue;
use magnus::{Ruby, Value};
use opencl_core::HostOrigin;
use rb_sys::VALUE;

static CLASS: OptionalClass = OptionalClass::new("Numo::NArray");

/// Calls one of the functions that Numo exports, all of which take an array and give a word.
fn call(name: &str, array: Value) -> Result<usize> {
    if CLASS.data(array)?.is_null() {
        return Err(Error::wrong_type(array, "a Numo::NArray"));
    }
    let ruby = Ruby::get_with(array);
    let process = libloading::os::unix::Library::this();
    // SAFETY: these functions have that signature, and Numo is never unloaded.
    let function = unsafe { process.get::<unsafe extern "C" fn(VALUE) -> usize>(name) };
    let function =
        function.map_err(|error| Error::new(ruby.exception_load_error(), error.to_string()))?;
    let mut word = 0;
    protect(|| {
        // SAFETY: it is a Numo::NArray.
        word = unsafe { function(array.as_raw()) };
        array.as_raw()
    })?;
    Ok(word)
}

pub(super) fn span(value: Value, access: Access, pin: &mut Pin) -> Result<Option<Span>> {
    if CLASS.data(value)?.is_null() {
        return Ok(None);
    }
    let objects = Ruby::get_with(value).get_inner(&HOST_OBJECTS);
    let writable = access == Access::Target;
    let (array, length, borrowed): (Value, usize, Value) =
        objects.funcall("numo_parts", (value, writable))?;
    pin.root(borrowed);
    let get_pointer = if writable {
        "nary_get_pointer_for_write"
    } else {
        "nary_get_pointer_for_read"
    };
    // A view reports the address of the array that it looks into.
    let base = call(get_pointer, array)?;
    pin.lock(base, || Ok(()), |_| ())?;
    Ok(Some(Span {
        address: base + call("nary_get_offset", array)?,
        length,
        writable,
        origin: HostOrigin::Ordinary,
    }))
}

/// Whether a command or a buffer is using the memory of the array.
pub fn is_in_use(array: Value) -> bool {
    call("nary_get_pointer", array).is_ok_and(|base| base != 0 && pin::is_locked(base))
}

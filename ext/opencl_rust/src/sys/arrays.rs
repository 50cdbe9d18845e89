//! The memory of NArray and Numo::NArray. Neither gem is loaded, or linked against, unless the program loads it.

use super::host::{Access, Span};
use super::object::data;
use super::pin::{self, Pin};
use crate::call::{Fault, Result};
use crate::convert::{number, send};
use crate::known;
use magnus::rb_sys::{AsRawValue, protect};
use magnus::value::{Opaque, ReprValue};
use magnus::{RClass, Ruby, Value};
use opencl_core::Origin;
use rb_sys::VALUE;
use std::ffi::c_int;
use std::sync::OnceLock;

/// A class of another gem's, remembered once an instance has been seen.
pub(super) struct Optional(&'static str, OnceLock<Opaque<RClass>>);

static NARRAY: Optional = Optional::new("NArray");
static NUMO: Optional = Optional::new("Numo::NArray");
pub(super) static IO_BUFFER: Optional = Optional::new("IO::Buffer");

impl Optional {
    const fn new(name: &'static str) -> Self {
        Self(name, OnceLock::new())
    }

    /// Whether `value` is an instance that has its C struct.
    pub(super) fn has(&self, value: Value) -> bool {
        self.1.get().is_some_and(|class| !data(value, Ruby::get_with(value).get_inner(*class)).is_null())
    }
}

/// Looks among the ancestors of `value` for a class not seen before, and says whether there was one.
pub(super) fn discover(value: Value) -> Result<bool> {
    let ruby = Ruby::get_with(value);
    for optional in [&NARRAY, &NUMO, &IO_BUFFER].into_iter().filter(|optional| optional.1.get().is_none()) {
        let found: Option<RClass> = ruby.get_inner(&known::NATIVE).funcall("array_class", (value, optional.0))?;
        if let Some(class) = found {
            ruby.gc_register_mark_object(class);
            let _ = optional.1.set(class.into());
            return Ok(true);
        }
    }
    Ok(false)
}

/// Stops Ruby from freeing the memory of an array as the process ends. The array is unusable afterwards.
pub fn abandon(value: Value) -> Result<()> {
    let known = || [&NARRAY, &NUMO, &IO_BUFFER].iter().any(|optional| optional.has(value));
    if known() || (discover(value)? && known()) {
        // SAFETY: this is a data object, and the last finalizer is running.
        unsafe { pin::abandon(value) };
    }
    Ok(())
}

/// `struct NARRAY`
#[repr(C)]
struct NArray {
    rank: c_int,
    total: c_int,
    kind: c_int,
    shape: *mut c_int,
    address: usize,
    owner: VALUE,
}

/// By type code. The last type holds Ruby objects.
const ELEMENT_SIZES: [usize; 9] = [0, 1, 2, 4, 4, 8, 8, 16, size_of::<VALUE>()];

fn narray(value: Value) -> Option<*mut NArray> {
    // SAFETY: `has` checked that this is a data object.
    NARRAY.has(value).then(|| unsafe { *super::object::slot(value) }.cast())
}

fn objects_refused(value: Value) -> Fault {
    Fault::new(Ruby::get_with(value).exception_type_error(), "an array of Ruby objects cannot be written to")
}

pub(super) fn narray_span(value: Value, access: Access) -> Result<Option<Span>> {
    // SAFETY: an NArray's struct. Its memory never moves or changes size.
    let Some(array) = narray(value).map(|array| unsafe { &*array }) else { return Ok(None) };
    if access == Access::Target && array.kind as usize == ELEMENT_SIZES.len() - 1 {
        return Err(objects_refused(value));
    }
    let origin = if array.owner == rb_sys::Qnil as VALUE { Origin::Ordinary } else { Origin::Lent };
    let length = array.total as usize * ELEMENT_SIZES[array.kind as usize];
    Ok(Some(Span {
        address: if length == 0 { 0 } else { array.address },
        length,
        writable: !value.is_frozen(),
        origin,
    }))
}

/// Turns `view`, a fresh reference to an array of one element, into an array of `shape` over `host`.
/// The caller makes that element hold a lease on the memory.
pub fn narray_over(view: Value, shape: &[c_int], host: &opencl_core::Host) -> Result<()> {
    discover(view)?;
    // SAFETY: an NArray's struct, to which no other reference is held here.
    let array = narray(view).map(|array| unsafe { &mut *array }).ok_or_else(|| Fault::wrong_type(view, "an NArray"))?;
    let total = shape.iter().try_fold(1, |total: c_int, size| total.checked_mul(*size).filter(|_| *size > 0));
    let bytes = total.map(|total| total as usize * ELEMENT_SIZES[array.kind as usize]);
    // NArray does its own arithmetic in C ints.
    let fits = bytes.is_some_and(|bytes| bytes == host.length() && c_int::try_from(bytes).is_ok());
    if !fits || host.address() == 0 || array.rank as usize != shape.len() || array.owner == rb_sys::Qnil as VALUE {
        return Err(Fault::new(Ruby::get_with(view).exception_arg_error(), "pointer size mismatch"));
    }
    // SAFETY: the shape has `rank` entries. An array with an owner marks it and frees no data.
    unsafe { array.shape.copy_from(shape.as_ptr(), shape.len()) };
    (array.total, array.address) = (total.unwrap_or(0), host.address());
    Ok(())
}

/// Calls one of the functions that Numo exports, all of which take an array and give a word.
fn numo(name: &str, value: Value) -> Result<usize> {
    let process = libloading::os::unix::Library::this();
    // SAFETY: these functions have that signature, and Numo is never unloaded.
    let function = unsafe { process.get::<unsafe extern "C" fn(VALUE) -> usize>(name) };
    let function =
        function.map_err(|error| Fault::new(Ruby::get_with(value).exception_load_error(), error.to_string()))?;
    let mut word = 0;
    protect(|| {
        // SAFETY: `value` is a Numo::NArray.
        word = unsafe { function(value.as_raw()) };
        rb_sys::Qnil as VALUE
    })?;
    Ok(word)
}

pub(super) fn numo_span(value: Value, access: Access, pin: &mut Pin) -> Result<Option<Span>> {
    if !NUMO.has(value) {
        return Ok(None);
    }
    let ruby = Ruby::get_with(value);
    let holds_objects: bool = ruby.get_inner(&known::NATIVE).funcall("check_numo", (value,))?;
    if access == Access::Target && holds_objects {
        return Err(objects_refused(value));
    }
    let length = number(send(value, id!("byte_size"))?, "a size")?;
    let writable = access == Access::Target;
    // A view reports the address of the array that it looks into.
    let base = numo(if writable { "nary_get_pointer_for_write" } else { "nary_get_pointer_for_read" }, value)?;
    pin.lock(base, || Ok(()), || ())?;
    Ok(Some(Span { address: base + numo("nary_get_offset", value)?, length, writable, origin: Origin::Ordinary }))
}

/// Whether a command is using the memory of a Numo::NArray.
pub fn numo_in_use(value: Value) -> Result<bool> {
    Ok(NUMO.has(value) && numo("nary_get_pointer", value).is_ok_and(|base| base != 0 && pin::is_locked(base)))
}

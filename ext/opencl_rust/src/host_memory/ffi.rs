//! The ffi gem's pointers and structs, read in place.
//!
//! Its public methods cannot tell whether a MemoryPointer was freed, postpone a free, or revoke a pointer. The C structs
//! below are the same in ffi 1.15 and 1.17, and [`verify`] checks them when the extension loads.

use super::lease::Lease;
use super::narray;
use super::pin::Pin;
use super::span::{Access, Span};
use crate::ruby::constants::{
    FFI_AUTO_POINTER, FFI_MEMORY, FFI_MEMORY_POINTER, FFI_POINTER, FFI_STRUCT, HANDLE, HOST_OBJECTS,
};
use crate::ruby::error::{Error, Result};
use crate::ruby::object::{data, ivar, peek};
use magnus::rb_sys::{AsRawValue, FromRawValue};
use magnus::value::{Lazy, ReprValue};
use magnus::{RClass, Ruby, Value};
use opencl_core::{Bytes, ForeignWord, HostOrigin};
use rb_sys::VALUE;
use std::ffi::{c_int, c_long};
use std::ptr::NonNull;

const READABLE: c_int = 1;
const WRITABLE: c_int = 2;

#[repr(C)]
#[derive(Clone, Copy)]
struct Memory {
    address: usize,
    size: c_long,
    flags: c_int,
    type_size: c_int,
}

#[repr(C)]
#[derive(Clone, Copy)]
struct Pointer {
    memory: Memory,
    parent: VALUE,
    storage: usize,
    autorelease: bool,
    allocated: bool,
}

#[repr(C)]
#[derive(Clone, Copy)]
struct Struct {
    layout: *const Layout,
    memory: *const Memory,
    references: usize,
    layout_object: VALUE,
    pointer: VALUE,
}

#[repr(C)]
struct Layout {
    native_type: c_int,
    /// libffi's `ffi_type`, which starts with the size.
    size: *const usize,
}

fn place<T>(value: Value, class: &Lazy<RClass>) -> Option<NonNull<T>> {
    NonNull::new(data(value, Ruby::get_with(value).get_inner(class)).cast())
}

fn memory(value: Value) -> Option<Memory> {
    // SAFETY: every AbstractMemory starts with this struct.
    place(value, &FFI_MEMORY).map(|place| unsafe { place.read() })
}

fn pointer(value: Value) -> Option<(Pointer, Value)> {
    place(value, &FFI_POINTER).map(read_pointer)
}

/// The fields and the parent of what [`place`] found for a Pointer.
fn read_pointer(place: NonNull<Pointer>) -> (Pointer, Value) {
    // SAFETY: every Pointer starts with this struct, and marks its parent.
    unsafe { (place.read(), Value::from_raw(place.read().parent)) }
}

/// The pointer object, the memory and the size of an initialized struct.
fn parts(value: Value) -> Option<(Value, Memory, usize)> {
    // SAFETY: this is a Struct's C struct; it marks its pointer and its layout, which are checked for null.
    unsafe {
        let fields: Struct = place(value, &FFI_STRUCT)?.read();
        Some((
            Value::from_raw(fields.pointer),
            *fields.memory.as_ref()?,
            *fields.layout.as_ref()?.size,
        ))
    }
}

pub fn struct_size(value: Value) -> Option<usize> {
    parts(value).map(|(.., size)| size)
}

/// The bytes of a struct that has memory of its own, as `Float1.new(2.0)` has.
pub fn struct_bytes(value: Value) -> Option<Bytes> {
    let (owner, memory, size) = parts(value)?;
    // SAFETY: the struct's pointer owns storage that has not been freed, and that is long enough.
    (pointer(owner)?.0.allocated && memory.size as usize >= size).then(|| {
        Bytes::new(unsafe { std::slice::from_raw_parts(memory.address as *const u8, size) })
    })
}

/// The pointer in `bytes`, if they were read from `value` and that is memory for exactly one pointer.
pub fn foreign_word(value: Value, bytes: &[u8]) -> Option<ForeignWord> {
    memory(value).filter(|memory| {
        [memory.size as usize, memory.type_size as usize] == [size_of::<usize>(); 2]
    })?;
    // SAFETY: a bare address is its giver's promise, as it is everywhere in FFI; docs/safety.md says so.
    Some(unsafe { ForeignWord::new(usize::from_ne_bytes(bytes.try_into().ok()?)) })
}

/// The memory of an FFI pointer, buffer or struct.
pub(super) fn span(value: Value, access: Access, pin: &mut Pin) -> Result<Option<Span>> {
    let (value, memory) = match parts(value) {
        Some((pointer, memory, _)) => (pointer, Some(memory)),
        None => (value, memory(value)),
    };
    let Some(Memory {
        address,
        size,
        flags,
        ..
    }) = memory
    else {
        return Ok(None);
    };
    pin.root(value);
    let origin = secure(value, access, pin)?;
    // Device memory is sealed against the host, but commands may still name it.
    let sealed = flags == 0 && origin == HostOrigin::Driver && access != Access::Inspect;
    if address != 0 && flags & READABLE == 0 && !sealed {
        return Err(Error::invalid("the host cannot read the pointer's memory"));
    }
    let (length, writable) = (
        usize::try_from(size).unwrap_or(0),
        flags & WRITABLE != 0 || sealed || address == 0,
    );
    Ok(Some(Span {
        address,
        length,
        writable,
        origin,
    }))
}

/// Follows a pointer up to what owns its memory, and keeps that from being freed.
fn secure(mut value: Value, access: Access, pin: &mut Pin) -> Result<HostOrigin> {
    let ruby = Ruby::get_with(value);
    let freed = || Err(Error::invalid("the pointer's memory has been freed"));
    let mut unowned = HostOrigin::Ordinary;
    while let Some(place) = place::<Pointer>(value, &FFI_POINTER) {
        let (fields, parent) = read_pointer(place);
        if fields.allocated {
            return postpone_free(place, pin).map(|()| HostOrigin::Ordinary);
        }
        if value.is_kind_of(ruby.get_inner(&FFI_MEMORY_POINTER)) {
            return freed();
        }
        if value.is_kind_of(ruby.get_inner(&FFI_AUTO_POINTER)) {
            let Some(hold) = ruby
                .get_inner(&HOST_OBJECTS)
                .funcall("hold_auto_pointer", (value,))?
            else {
                return freed();
            };
            let hold = pin.root(hold);
            pin.may_run_releaser = true;
            pin.on_drop(move |ruby| {
                _ = hold
                    .get(ruby)
                    .funcall::<_, _, Value>("call", ())
                    .map_err(Error::defer)
            });
        }
        let owner = ivar(value, id!("@opencl_owner"));
        if owner.is_kind_of(ruby.get_inner(&HANDLE)) {
            return Err(Error::wrong_type(owner, "host memory"));
        }
        match peek(owner, Lease::get) {
            Some(Some(keep)) => {
                pin.on_drop(move |_| drop(keep));
                return Ok(HostOrigin::Driver);
            }
            Some(None) => return freed(),
            None if owner.is_nil() => (value, unowned) = (parent, HostOrigin::Foreign),
            None => {
                return Ok(narray::span(owner, access, pin)?
                    .map_or(HostOrigin::Ordinary, |span| span.origin));
            }
        }
    }
    Ok(unowned)
}

/// Takes the storage out of a pointer's hands for a while. A `free` meanwhile only marks it, and takes effect after.
fn postpone_free(place: NonNull<Pointer>, pin: &mut Pin) -> Result<()> {
    let key = place.as_ptr() as usize;
    // SAFETY: the pin roots a pointer that leads to this one, until after the lock is undone. The storage is from
    // Ruby's allocator, and ffi frees none that is null.
    unsafe {
        let fields = move || &mut *(key as *mut Pointer);
        let storage = std::mem::take(&mut fields().storage);
        pin.lock(
            key,
            || Ok(()),
            move |_| match fields().allocated {
                true => fields().storage = storage,
                false => rb_sys::ruby_xfree(storage as *mut _),
            },
        )
    }
}

/// Makes every host access through `value` raise.
pub fn seal(value: Value) {
    if let Some(place) = place::<Memory>(value, &FFI_MEMORY) {
        // SAFETY: as in `memory`; ffi checks the flags before each access.
        unsafe { (*place.as_ptr()).flags = 0 };
    }
}

/// Refuses to load with an ffi gem whose structs are not the ones above.
pub fn verify(ruby: &Ruby) -> std::result::Result<(), magnus::Error> {
    let (whole, part, record, address, version): (Value, Value, Value, usize, String) =
        ruby.get_inner(&HOST_OBJECTS).funcall("ffi_samples", ())?;
    let as_expected = || {
        let ((own, _), (slice, parent)) = (pointer(whole)?, pointer(part)?);
        let Memory {
            size,
            flags,
            type_size,
            ..
        } = own.memory;
        let fields = (own.memory.address, size, flags, type_size, own.allocated)
            == (address, 24, READABLE | WRITABLE, 4, true);
        let links = own.storage.abs_diff(address) < 8
            && slice.storage == 0
            && parent.as_raw() == whole.as_raw();
        (fields
            && links
            && parts(record)
                .is_some_and(|(pointer, _, size)| (pointer.as_raw(), size) == (part.as_raw(), 8)))
        .then_some(())
    };
    as_expected().ok_or_else(|| {
        magnus::Error::new(
            ruby.exception_load_error(),
            format!("opencl_ruby_ffi does not support ffi {version}"),
        )
    })
}

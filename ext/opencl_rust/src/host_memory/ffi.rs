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

fn c_struct<T>(value: Value, class: &Lazy<RClass>) -> Option<NonNull<T>> {
    NonNull::new(data(value, Ruby::get_with(value).get_inner(class)).cast())
}

fn memory(value: Value) -> Option<Memory> {
    // SAFETY: every AbstractMemory starts with this struct.
    c_struct(value, &FFI_MEMORY).map(|place| unsafe { place.read() })
}

fn pointer(value: Value) -> Option<(Pointer, Value)> {
    c_struct(value, &FFI_POINTER).map(read_pointer)
}

/// The fields and the parent of what [`c_struct`] found for a Pointer.
fn read_pointer(place: NonNull<Pointer>) -> (Pointer, Value) {
    // SAFETY: every Pointer starts with this struct, and marks its parent.
    unsafe { (place.read(), Value::from_raw(place.read().parent)) }
}

/// What an initialized FFI::Struct consists of.
struct StructParts {
    pointer: Value,
    memory: Memory,
    size: usize,
}

fn struct_parts(value: Value) -> Option<StructParts> {
    // SAFETY: this is a Struct's C struct; it marks its pointer and its layout, which are checked for null.
    unsafe {
        let fields: Struct = c_struct(value, &FFI_STRUCT)?.read();
        Some(StructParts {
            pointer: Value::from_raw(fields.pointer),
            memory: *fields.memory.as_ref()?,
            size: *fields.layout.as_ref()?.size,
        })
    }
}

pub fn struct_size(value: Value) -> Option<usize> {
    struct_parts(value).map(|parts| parts.size)
}

/// The bytes of a struct that has memory of its own, as `Float1.new(2.0)` has.
pub fn struct_bytes(value: Value) -> Option<Bytes> {
    let parts = struct_parts(value)?;
    let (owner, _) = pointer(parts.pointer)?;
    if !owner.allocated || (parts.memory.size as usize) < parts.size {
        return None;
    }
    // SAFETY: the struct's pointer owns storage that has not been freed, and that is long enough.
    let bytes =
        unsafe { std::slice::from_raw_parts(parts.memory.address as *const u8, parts.size) };
    Some(Bytes::new(bytes))
}

/// The pointer in `bytes`, if they were read from `value` and that is memory for exactly one pointer.
pub fn foreign_word(value: Value, bytes: &[u8]) -> Option<ForeignWord> {
    let memory = memory(value)?;
    if memory.size as usize != size_of::<usize>() || memory.type_size as usize != size_of::<usize>()
    {
        return None;
    }
    let word = usize::from_ne_bytes(bytes.try_into().ok()?);
    // SAFETY: a bare address is its giver's promise, as it is everywhere in FFI; docs/safety.md says so.
    Some(unsafe { ForeignWord::new(word) })
}

/// The memory of an FFI pointer, buffer or struct.
pub(super) fn span(value: Value, access: Access, pin: &mut Pin) -> Result<Option<Span>> {
    let (value, memory) = if let Some(parts) = struct_parts(value) {
        (parts.pointer, parts.memory)
    } else if let Some(memory) = memory(value) {
        (value, memory)
    } else {
        return Ok(None);
    };
    pin.root(value);
    let origin = keep_allocated(value, access, pin)?;
    let is_null = memory.address == 0;
    // Device memory is sealed against the host, but commands may still name it.
    let is_sealed = memory.flags == 0 && origin == HostOrigin::Driver && access != Access::Inspect;
    if memory.flags & READABLE == 0 && !is_null && !is_sealed {
        return Err(Error::invalid("the host cannot read the pointer's memory"));
    }
    Ok(Some(Span {
        address: memory.address,
        length: usize::try_from(memory.size).unwrap_or(0),
        writable: memory.flags & WRITABLE != 0 || is_sealed || is_null,
        origin,
    }))
}

/// Follows a pointer up to what owns its memory, and keeps that from being freed.
fn keep_allocated(mut value: Value, access: Access, pin: &mut Pin) -> Result<HostOrigin> {
    let ruby = Ruby::get_with(value);
    let mut origin = HostOrigin::Ordinary;
    while let Some(place) = c_struct::<Pointer>(value, &FFI_POINTER) {
        let (fields, parent) = read_pointer(place);
        if fields.allocated {
            postpone_free(place, pin)?;
            return Ok(HostOrigin::Ordinary);
        }
        if value.is_kind_of(ruby.get_inner(&FFI_MEMORY_POINTER)) {
            return Err(freed());
        }
        if value.is_kind_of(ruby.get_inner(&FFI_AUTO_POINTER)) {
            postpone_releaser(&ruby, value, pin)?;
        }
        let owner = ivar(value, id!("@opencl_owner"));
        if !owner.is_nil() {
            return keep_owner(&ruby, owner, access, pin);
        }
        value = parent;
        origin = HostOrigin::Foreign;
    }
    Ok(origin)
}

fn freed() -> Error {
    Error::invalid("the pointer's memory has been freed")
}

/// For a pointer that this library made into the memory of a lease or of an NArray.
fn keep_owner(ruby: &Ruby, owner: Value, access: Access, pin: &mut Pin) -> Result<HostOrigin> {
    if owner.is_kind_of(ruby.get_inner(&HANDLE)) {
        return Err(Error::wrong_type(owner, "host memory"));
    }
    if let Some(leased) = peek(owner, Lease::get) {
        let keep = leased.ok_or_else(freed)?;
        pin.on_drop(move |_| drop(keep));
        return Ok(HostOrigin::Driver);
    }
    let span = narray::span(owner, access, pin)?;
    Ok(span.map_or(HostOrigin::Ordinary, |span| span.origin))
}

/// Makes the releaser of an AutoPointer wait for the pin.
fn postpone_releaser(ruby: &Ruby, pointer: Value, pin: &mut Pin) -> Result<()> {
    let end_hold: Option<Value> = ruby
        .get_inner(&HOST_OBJECTS)
        .funcall("hold_auto_pointer", (pointer,))?;
    let end_hold = pin.root(end_hold.ok_or_else(freed)?);
    pin.run_last();
    pin.on_drop(move |ruby| {
        if let Err(error) = end_hold.get(ruby).funcall::<_, _, Value>("call", ()) {
            Error::defer(error);
        }
    });
    Ok(())
}

/// Takes the storage out of a pointer's hands for a while. A `free` meanwhile only marks it, and takes effect after.
fn postpone_free(place: NonNull<Pointer>, pin: &mut Pin) -> Result<()> {
    let key = place.as_ptr() as usize;
    // SAFETY: the pin roots a pointer that leads to this one, until after the lock is undone. The storage is from
    // Ruby's allocator, and ffi frees none that is null.
    unsafe {
        let fields = move || &mut *(key as *mut Pointer);
        let storage = std::mem::take(&mut fields().storage);
        let restore = move |_: &Ruby| {
            if fields().allocated {
                fields().storage = storage;
            } else {
                rb_sys::ruby_xfree(storage as *mut _);
            }
        };
        pin.lock(key, || Ok(()), restore)
    }
}

/// Makes every host access through `value` raise.
pub fn seal(value: Value) {
    if let Some(place) = c_struct::<Memory>(value, &FFI_MEMORY) {
        // SAFETY: as in `memory`; ffi checks the flags before each access.
        unsafe { (*place.as_ptr()).flags = 0 };
    }
}

/// Refuses to load with an ffi gem whose structs are not the ones above.
pub fn verify(ruby: &Ruby) -> std::result::Result<(), magnus::Error> {
    let (whole, part, record, address, version): (Value, Value, Value, usize, String) =
        ruby.get_inner(&HOST_OBJECTS).funcall("ffi_samples", ())?;
    if has_expected_layout(whole, part, record, address) {
        return Ok(());
    }
    let message = format!("opencl_ruby_ffi does not support ffi {version}");
    Err(magnus::Error::new(ruby.exception_load_error(), message))
}

/// `whole` is six 32-bit numbers at `address`, `part` a slice of it, and `record` a struct of 8 bytes over that.
fn has_expected_layout(whole: Value, part: Value, record: Value, address: usize) -> bool {
    let Some((owner, _)) = pointer(whole) else {
        return false;
    };
    let Some((slice, parent)) = pointer(part) else {
        return false;
    };
    let owner_matches = owner.memory.address == address
        && owner.memory.size == 24
        && owner.memory.flags == READABLE | WRITABLE
        && owner.memory.type_size == 4
        && owner.allocated
        && owner.storage.abs_diff(address) < 8;
    let slice_matches = slice.storage == 0 && parent.as_raw() == whole.as_raw();
    // A struct is read through pointers, so only once the rest has proved right.
    owner_matches
        && slice_matches
        && struct_parts(record)
            .is_some_and(|parts| parts.pointer.as_raw() == part.as_raw() && parts.size == 8)
}

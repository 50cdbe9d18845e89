//! `OpenCL::Handle`: what every OpenCL object can do.

use crate::convert::handle::{AnyObject, KINDS, RubyHandle, downcast, kind_of};
use crate::convert::values::FromRuby;
use crate::ruby::constants::{BUFFER, HANDLE, IMAGE, PIPE};
use crate::ruby::error::{Error, Result};
use crate::ruby::object::{define_allocator, peek};
use crate::runtime::method::Defined;
use crate::runtime::{blocking_call, compiler};
use magnus::rb_sys::AsRawValue;
use magnus::{Ruby, Value};
use opencl_core::{Context, HasHandle, Mem, Owner, RawHandle};
use std::sync::Arc;

fn with<T>(handle: Value, f: impl FnOnce(&RubyHandle) -> T) -> Result<T> {
    peek(handle, f).ok_or_else(|| Error::wrong_type(handle, "an OpenCL object"))
}

/// Makes `handle` an owner of the object at an address that Ruby code supplied. Rust code cannot call this.
#[allow(unsafe_code)]
fn adopt(
    _: &Ruby,
    handle: Value,
    address: usize,
    retain: bool,
    context: Option<Arc<Context>>,
) -> Result<()> {
    let kind = kind_of(handle)?;
    let peer = context.as_deref().map(Context::handle);
    // SAFETY: a bare address is its giver's promise, as it is everywhere in FFI; docs/safety.md says so.
    let raw = unsafe { RawHandle::foreign((kind.core)(), address, retain, peer) }?;
    let owner = (kind.adopt)(raw)?;
    owner.object().expose();
    with(handle, |handle| handle.replace(Some(owner)))?;
    Ok(())
}

/// Makes `handle` another owner of the object of `other`.
fn share(_: &Ruby, handle: Value, other: Value) -> Result<()> {
    let class = (kind_of(handle)?.core)();
    let AnyObject(object) = AnyObject::from_ruby(other, "")?;
    if !object.handle().is(class) {
        return Err(Error::wrong_type(other, class.noun));
    }
    let owner = Owner::another(object)?;
    with(handle, |handle| handle.replace(Some(owner)))?;
    Ok(())
}

fn release(ruby: &Ruby, handle: Value) -> Result<()> {
    let owner = with(handle, |handle| handle.replace(None))?;
    blocking_call::releasing(ruby, || drop(owner))
}

fn is_released(_: &Ruby, handle: Value) -> Result<bool> {
    with(handle, |handle| handle.any().is_none())
}

fn is_equal(_: &Ruby, this: Value, other: Value) -> Result<bool> {
    if this.as_raw() == other.as_raw() {
        return Ok(true);
    }
    let object_in = |value| peek(value, RubyHandle::any).flatten();
    let Some((this, other)) = object_in(this).zip(object_in(other)) else {
        return Ok(false);
    };
    Ok(this.handle().address() == other.handle().address()
        && this.handle().is(other.handle().class()))
}

fn hash(_: &Ruby, this: Value) -> Result<usize> {
    // The low bits of an address are always zero.
    with(this, |handle| handle.address() >> 3)
}

fn expose(_: &Ruby, AnyObject(object): AnyObject) -> Result<()> {
    object.expose();
    Ok(())
}

fn leak(_: &Ruby, AnyObject(object): AnyObject) -> Result<()> {
    std::mem::forget(object);
    Ok(())
}

fn on_destruction(ruby: &Ruby, AnyObject(object): AnyObject, callback: usize) -> Result<()> {
    compiler::wait_for(ruby, downcast(object.clone()).as_slice())?;
    // A pool would keep the buffer, and the callback would never come.
    if let Some(mem) = downcast::<Mem>(object.clone()) {
        mem.prevent_reuse();
    }
    Ok(object.handle().notify_when_destroyed(callback)?)
}

pub fn define(ruby: &Ruby) -> Defined {
    // Ruby copies an allocator when a subclass is defined, and these were defined first.
    for class in KINDS
        .iter()
        .map(|kind| kind.class)
        .chain([&HANDLE, &BUFFER, &IMAGE, &PIPE])
    {
        define_allocator::<RubyHandle>(ruby.get_inner(class));
    }
    methods!(ruby, HANDLE,
        "==" => is_equal,
        "eql?" => is_equal,
        "hash" => hash,
    )?;
    methods!(ruby, Native,
        "adopt" => adopt,
        "share" => share,
        "release" => release,
        "released?" => is_released,
        "address" => |_: &Ruby, this: AnyObject| Ok(this.0.handle().address()),
        "version" => |_: &Ruby, this: AnyObject| Ok(this.0.handle().version()),
        "expose" => expose,
        "leak" => leak,
        "on_destruction" => on_destruction,
    )
}

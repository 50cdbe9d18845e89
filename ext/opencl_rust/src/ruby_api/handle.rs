//! `OpenCL::Handle`: what every OpenCL object can do, queries included.

use crate::convert::handle::{AnyObject, KINDS, RubyHandle, downcast, kind_of};
use crate::convert::text::Binary;
use crate::convert::values::FromRuby;
use crate::host_memory::lease::Lease;
use crate::ruby::constants::{BUFFER, HANDLE, IMAGE, PIPE};
use crate::ruby::error::{Error, Result};
use crate::ruby::object::{define_allocator, peek};
use crate::runtime::method::Defined;
use crate::runtime::{blocking_call, compiler};
use magnus::rb_sys::AsRawValue;
use magnus::{Ruby, Symbol, TryConvert, Value};
use opencl_core::generated as cl;
use opencl_core::{Binaries, Context, Device, HasHandle, Mem, Owner, Program, Query, RawHandle};
use std::ffi::CString;
use std::sync::Arc;

fn with<T>(handle: Value, use_it: impl FnOnce(&RubyHandle) -> T) -> Result<T> {
    peek(handle, use_it).ok_or_else(|| Error::wrong_type(handle, "an OpenCL object"))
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
    // SAFETY: a bare address is its giver's promise, as it is everywhere in FFI; docs/safety.md says so.
    let raw = unsafe {
        RawHandle::foreign(
            (kind.core)(),
            address,
            retain,
            context.as_deref().map(Context::handle),
        )
    }?;
    let owner = (kind.adopt)(raw)?;
    owner.object().expose();
    with(handle, |handle| handle.replace(Some(owner))).map(drop)
}

/// Makes `handle` another owner of the object of `other`.
fn share(_: &Ruby, handle: Value, other: Value) -> Result<()> {
    let (class, AnyObject(object)) = ((kind_of(handle)?.core)(), AnyObject::from_ruby(other, "")?);
    if !object.handle().is(class) {
        return Err(Error::wrong_type(other, class.noun));
    }
    let owner = Owner::another(object)?;
    with(handle, |handle| handle.replace(Some(owner))).map(drop)
}

fn release(ruby: &Ruby, handle: Value) -> Result<()> {
    let owner = with(handle, |handle| handle.replace(None))?;
    blocking_call::releasing(ruby, || drop(owner))
}

fn same(_: &Ruby, this: Value, other: Value) -> Result<bool> {
    let identity = |value| {
        peek(value, RubyHandle::any)?.map(|it| (it.handle().address(), it.handle().class().noun))
    };
    Ok(this.as_raw() == other.as_raw()
        || identity(this).is_some_and(|this| Some(this) == identity(other)))
}

/// The bytes of a query's answer. `function` names the `clGet...Info`; its `subject` is a device or an index.
fn info(
    ruby: &Ruby,
    AnyObject(this): AnyObject,
    function: Value,
    param: u32,
    subject: Value,
) -> Result<Binary> {
    let name = Symbol::try_convert(function)?.name()?;
    let per_device = ["build", "work_group"].contains(&&*name);
    let device = per_device
        .then(|| Option::<Arc<Device>>::from_ruby(subject, ""))
        .transpose()?
        .flatten();
    let query = match (&*name, device.as_deref().map(Device::handle)) {
        ("own", _) => Query::Object,
        ("image", _) => Query::Image,
        ("profiling", _) => Query::Profiling,
        ("arg", _) => Query::Arg(u32::from_ruby(subject, "an argument index")?),
        ("work_group", device) => Query::WorkGroup(device),
        (_, Some(device)) => Query::Build(device),
        (_, None) => {
            return Err(Error::refusal(
                cl::INVALID_DEVICE,
                "nil or a null pointer was given for a device",
            ));
        }
    };
    let program = downcast::<Program>(this.clone());
    if param == cl::PROGRAM_BINARY_SIZES {
        // Drivers compile to answer this.
        return compiler::run(ruby, program.as_slice(), move || {
            this.handle().info(Query::Object, param).map(Binary)
        });
    }
    compiler::wait_for(ruby, program.as_slice())?;
    downcast::<Mem>(this.clone())
        .filter(|_| param == cl::MEM_HOST_PTR)
        .inspect(|mem| mem.watch_forever());
    Ok(Binary(this.handle().info(query, param)?))
}

/// `kind` is :program, :debug_info or :kernel.
fn binaries(ruby: &Ruby, AnyObject(this): AnyObject, kind: Value) -> Result<Vec<Binary>> {
    let kind = match &*Symbol::try_convert(kind)?.name()? {
        "program" => Binaries::PROGRAM,
        "debug_info" => Binaries::DEBUG_INFO_INTEL,
        _ => Binaries::KERNEL_INTEL,
    };
    let found = compiler::run(ruby, downcast(this.clone()).as_slice(), move || {
        this.handle().binaries(kind)
    })?;
    Ok(found.into_iter().map(Binary).collect())
}

/// For `OpenCL::DriverCall`: the address of an entry point, and a lease that keeps the handles' objects alive.
fn entry_point(
    ruby: &Ruby,
    handles: Vec<AnyObject>,
    name: CString,
    since: Option<u32>,
) -> Result<(usize, Value)> {
    blocking_call::wait_for_worker(ruby)?;
    let raw: Vec<_> = handles.iter().map(|object| object.0.handle()).collect();
    Ok((
        RawHandle::entry_point(&raw, &name.to_string_lossy(), since)?,
        Lease::on(ruby, Arc::new(handles)),
    ))
}

fn on_destruction(ruby: &Ruby, AnyObject(this): AnyObject, callback: usize) -> Result<()> {
    compiler::wait_for(ruby, downcast(this.clone()).as_slice())?;
    // A pool would keep the buffer, and the callback would never come.
    downcast::<Mem>(this.clone()).inspect(|mem| mem.prevent_reuse());
    Ok(this.handle().notify_when_destroyed(callback)?)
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
        "==" => same,
        "eql?" => same,
        "hash" => |_: &Ruby, this: Value| with(this, |handle| handle.address.get() >> 3),
    )?;
    methods!(ruby, Native,
        "adopt" => adopt,
        "share" => share,
        "release" => release,
        "released?" => |_: &Ruby, handle: Value| with(handle, |handle| handle.any().is_none()),
        "address" => |_: &Ruby, this: AnyObject| Ok(this.0.handle().address()),
        "version" => |_: &Ruby, this: AnyObject| Ok(this.0.handle().version()),
        "expose" => |_: &Ruby, this: AnyObject| { this.0.expose(); Ok(()) },
        "leak" => |_: &Ruby, this: AnyObject| { std::mem::forget(this); Ok(()) },
        "info" => info,
        "binaries" => binaries,
        "entry_point" => entry_point,
        "on_destruction" => on_destruction,
    )
}

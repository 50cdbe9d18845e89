//! `OpenCL::Mem`: making buffers and images.

use crate::convert::lists::Flags;
use crate::convert::values::number;
use crate::host_memory::{Access, lend};
use crate::ruby::error::Result;
use crate::runtime::gc_pressure::create;
use crate::runtime::method::Defined;
use magnus::value::ReprValue;
use magnus::{RString, Ruby, Value};
use opencl_core::generated as cl;
use opencl_core::{Context, HasHandle, HostMemory, ImageDesc, ImageFormat, Mem, MemFlags};
use std::sync::Arc;

options! {
    struct StorageOptions { flags: Flags, host_ptr: Option<Value>, properties: Option<Vec<u64>> }
}

/// The host memory that an object with these flags is made from.
fn storage(value: Value, flags: MemFlags) -> Result<HostMemory> {
    match RString::from_value(value) {
        _ if !flags.contains(MemFlags::USE_HOST_PTR) => lend(value, Access::BlockingSource),
        // A frozen String cannot change, so a copy serves, and the host may still write to the buffer.
        Some(text) if text.is_frozen() && flags.contains(MemFlags::READ_ONLY) => {
            lend(text.funcall("dup", ())?, Access::Target)
        }
        _ => lend(value, Access::Storage),
    }
}

pub fn buffer_size(value: Value) -> Result<usize> {
    number(value, "a buffer's size", cl::INVALID_BUFFER_SIZE)
}

fn buffer(
    ruby: &Ruby,
    context: Arc<Context>,
    size: Value,
    options: StorageOptions,
) -> Result<Arc<Mem>> {
    let (size, flags) = (buffer_size(size)?, options.flags.for_memory());
    let host = options
        .host_ptr
        .map(|host| storage(host, flags))
        .transpose()?;
    create(ruby, move || {
        context.buffer(options.properties.as_deref(), flags, size, host.as_ref())
    })
}

fn sub_buffer(
    ruby: &Ruby,
    parent: Arc<Mem>,
    flags: Flags,
    kind: u32,
    origin: usize,
    size: usize,
) -> Result<Arc<Mem>> {
    create(ruby, move || {
        parent.sub_buffer(flags.for_memory(), kind, [origin, size])
    })
}

/// `fields` are those of an `ImageFormat` and then of an `ImageDesc`.
fn image(
    ruby: &Ruby,
    context: Arc<Context>,
    fields: Vec<usize>,
    options: StorageOptions,
) -> Result<Arc<Mem>> {
    let [
        order,
        data_type,
        kind,
        width,
        height,
        depth,
        array_size,
        row_pitch,
        slice_pitch,
        levels,
        samples,
        buffer,
    ] = fields.try_into().expect("every field is given");
    let [order, data_type, kind, mip_levels, samples] =
        [order, data_type, kind, levels, samples].map(|it| it as u32);
    let desc = ImageDesc {
        kind,
        width,
        height,
        depth,
        array_size,
        row_pitch,
        slice_pitch,
        mip_levels,
        samples,
        buffer,
    };
    let (format, flags) = (ImageFormat { order, data_type }, options.flags.for_memory());
    let host = options
        .host_ptr
        .map(|host| storage(host, flags))
        .transpose()?;
    create(ruby, move || {
        context.image(
            options.properties.as_deref(),
            flags,
            (format, &desc),
            host.as_ref(),
        )
    })
}

pub fn define(ruby: &Ruby) -> Defined {
    methods!(ruby, MEM,
        "size" => |_: &Ruby, mem: Arc<Mem>| Ok(mem.size()),
        "reference_count" => |_: &Ruby, mem: Arc<Mem>| Ok(mem.handle().reference_count()?),
    )?;
    methods!(ruby, Native, "create_buffer" => buffer, "create_sub_buffer" => sub_buffer, "create_image" => image,)
}

//! `OpenCL::Mem`: making buffers, images and pipes.

use crate::convert::lists::Flags;
use crate::convert::values::number;
use crate::host_memory::{Access, lend};
use crate::ruby::error::Result;
use crate::runtime::gc_pressure::{call, create};
use crate::runtime::method::Defined;
use magnus::value::ReprValue;
use magnus::{RString, Ruby, Value};
use opencl_core::generated as cl;
use opencl_core::{Context, HasHandle, HostMemory, ImageDesc, ImageFormat, Mem, MemFlags};
use std::sync::Arc;

options! {
    struct StorageOptions {
        flags: Flags,
        host_ptr: Option<Value>,
        properties: Option<Vec<u64>>,
    }
}

impl StorageOptions {
    /// The host memory that the object is made from.
    fn host(&self) -> Result<Option<HostMemory>> {
        let Some(value) = self.host_ptr else {
            return Ok(None);
        };
        let flags = self.flags.for_memory();
        let is_frozen_string = RString::from_value(value).is_some_and(ReprValue::is_frozen);
        let host = if !flags.contains(MemFlags::USE_HOST_PTR) {
            lend(value, Access::BlockingSource)?
        } else if is_frozen_string && flags.contains(MemFlags::READ_ONLY) {
            // It cannot change, so a copy serves, and the host may still write to the buffer.
            lend(value.funcall("dup", ())?, Access::Target)?
        } else {
            lend(value, Access::Storage)?
        };
        Ok(Some(host))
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
    let size = buffer_size(size)?;
    let flags = options.flags.for_memory();
    let host = options.host()?;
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

/// `format` holds the fields of an `ImageFormat`, and `desc` those of an `ImageDesc`.
fn image(
    ruby: &Ruby,
    context: Arc<Context>,
    format: Vec<u32>,
    desc: Vec<usize>,
    options: StorageOptions,
) -> Result<Arc<Mem>> {
    let format = ImageFormat {
        order: format[0],
        data_type: format[1],
    };
    let desc = ImageDesc {
        kind: desc[0] as u32,
        width: desc[1],
        height: desc[2],
        depth: desc[3],
        array_size: desc[4],
        row_pitch: desc[5],
        slice_pitch: desc[6],
        mip_levels: desc[7] as u32,
        samples: desc[8] as u32,
        buffer: desc[9],
    };
    let flags = options.flags.for_memory();
    let host = options.host()?;
    create(ruby, move || {
        let properties = options.properties.as_deref();
        context.image(properties, flags, format, desc, host.as_ref())
    })
}

/// `[channel order, data type]` for each.
fn image_formats(
    ruby: &Ruby,
    context: Arc<Context>,
    flags: Flags,
    kind: u32,
) -> Result<Vec<(u32, u32)>> {
    let flags = flags.for_memory();
    let formats = call(ruby, move || {
        context.handle().supported_image_formats(flags, kind)
    })?;
    Ok(formats
        .iter()
        .map(|format| (format.order, format.data_type))
        .collect())
}

fn pipe(
    ruby: &Ruby,
    context: Arc<Context>,
    flags: Flags,
    packet_size: Value,
    max_packets: Value,
) -> Result<Arc<Mem>> {
    let packet_size = number(packet_size, "a pipe's packet size", cl::INVALID_PIPE_SIZE)?;
    let max_packets = number(max_packets, "a pipe's packet count", cl::INVALID_PIPE_SIZE)?;
    create(ruby, move || {
        context.pipe(flags.for_memory(), packet_size, max_packets)
    })
}

pub fn define(ruby: &Ruby) -> Defined {
    methods!(ruby, MEM,
        "size" => |_: &Ruby, mem: Arc<Mem>| Ok(mem.size()),
        "reference_count" => |_: &Ruby, mem: Arc<Mem>| Ok(mem.handle().reference_count()?),
    )?;
    methods!(ruby, Native,
        "create_buffer" => buffer,
        "create_sub_buffer" => sub_buffer,
        "create_image" => image,
        "image_formats" => image_formats,
        "create_pipe" => pipe,
    )
}

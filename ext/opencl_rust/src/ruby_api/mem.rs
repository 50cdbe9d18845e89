//! `OpenCL::Mem`: making buffers, images and pipes.

use crate::convert::lists::{Flags, Properties, longs};
use crate::convert::text::bytes;
use crate::convert::values::number;
use crate::host_memory::{Access, ffi, lend};
use crate::ruby::error::{Error, Result};
use crate::ruby::object::responds;
use crate::runtime::gc_pressure::create;
use crate::runtime::method::Defined;
use magnus::value::ReprValue;
use magnus::{RString, Ruby, Value};
use opencl_core::generated as cl;
use opencl_core::{Context, GlSource, HasHandle, HostMemory, ImageDesc, ImageFormat, Mem, MemFlags};
use std::mem::offset_of;
use std::sync::Arc;

options! {
    struct StorageOptions { flags: Flags, host_ptr: Option<Value>, properties: Properties }
    struct FlagOptions { flags: Flags }
    struct TextureOptions { flags: Flags, miplevel: i32 }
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

/// `source` is a size, or host memory whose size and content the buffer is to have.
fn buffer(ruby: &Ruby, context: Arc<Context>, source: Value, options: StorageOptions) -> Result<Arc<Mem>> {
    let (mut flags, properties) = (options.flags.for_memory(), longs(options.properties));
    let is_size = source.is_nil() || options.host_ptr.is_some() || responds(source, id!("to_int"))?;
    let content = (!is_size).then(|| lend(source, Access::Inspect)).transpose()?;
    let (size, host) = match content.map(|content| ffi::struct_size(source).unwrap_or(content.length())) {
        None => (buffer_size(source)?, options.host_ptr),
        Some(size) if size >= isize::MAX as usize => return Err(Error::invalid("the pointer's size is unknown")),
        Some(size) => {
            flags.set(MemFlags::COPY_HOST_PTR, !flags.contains(MemFlags::USE_HOST_PTR));
            (size, Some(source))
        }
    };
    let host = host.map(|host| storage(host, flags)).transpose()?;
    create(ruby, move || context.buffer(properties.as_deref(), flags, size, host.as_ref()))
}

/// The field at `offset` in the bytes of a C struct.
fn field<const N: usize>(bytes: &[u8], offset: usize) -> [u8; N] {
    *bytes[offset..].first_chunk().expect("the field lies in the struct")
}

fn sub_buffer(ruby: &Ruby, parent: Arc<Mem>, kind: u32, region: Value, options: FlagOptions) -> Result<Arc<Mem>> {
    let region = bytes(region, Some(size_of::<[usize; 2]>()))?;
    let region = [0, size_of::<usize>()].map(|offset| usize::from_ne_bytes(field(&region, offset)));
    create(ruby, move || parent.sub_buffer(options.flags.for_memory(), kind, region))
}

fn image(ruby: &Ruby, context: Arc<Context>, format: Value, desc: Value, options: StorageOptions) -> Result<Arc<Mem>> {
    macro_rules! read {
        ($value:ident as $struct:ident { $($field:ident: $type:ty),* }) => {{
            let bytes = bytes($value, Some(size_of::<$struct>()))?;
            $struct { $($field: <$type>::from_ne_bytes(field(&bytes, offset_of!($struct, $field)))),* }
        }};
    }
    let format = read!(format as ImageFormat { order: u32, data_type: u32 });
    let desc = read! { desc as ImageDesc { kind: u32, width: usize, height: usize, depth: usize, array_size: usize,
    row_pitch: usize, slice_pitch: usize, mip_levels: u32, samples: u32, buffer: usize } };
    let (flags, properties) = (options.flags.for_memory(), longs(options.properties));
    let host = options.host_ptr.map(|host| storage(host, flags)).transpose()?;
    create(ruby, move || context.image(properties.as_deref(), flags, (format, &desc), host.as_ref()))
}

fn pipe(
    ruby: &Ruby,
    context: Arc<Context>,
    packet_size: Value,
    packets: Value,
    options: FlagOptions,
) -> Result<Arc<Mem>> {
    let size = |value| number(value, "a pipe's packet size or count", cl::INVALID_PIPE_SIZE);
    let (packet_size, packets) = (size(packet_size)?, size(packets)?);
    create(ruby, move || context.pipe(options.flags.for_memory(), packet_size, packets))
}

fn gl_buffer(ruby: &Ruby, context: Arc<Context>, name: u32, options: FlagOptions) -> Result<Arc<Mem>> {
    create(ruby, move || context.share_gl(options.flags.for_memory(), GlSource::Buffer(name)))
}

fn gl_renderbuffer(ruby: &Ruby, context: Arc<Context>, name: u32, options: FlagOptions) -> Result<Arc<Mem>> {
    create(ruby, move || context.share_gl(options.flags.for_memory(), GlSource::Renderbuffer(name)))
}

/// `D` is the number of dimensions, or 0 for any.
fn gl_texture<const D: u32>(
    ruby: &Ruby,
    context: Arc<Context>,
    target: u32,
    name: u32,
    options: TextureOptions,
) -> Result<Arc<Mem>> {
    let texture = GlSource::Texture { target, level: options.miplevel, name, dimensions: (D > 0).then_some(D) };
    create(ruby, move || context.share_gl(options.flags.for_memory(), texture))
}

pub fn define(ruby: &Ruby) -> Defined {
    methods!(ruby, CONTEXT,
        "create_buffer" => buffer,
        "create_pipe" => pipe,
        "create_from_gl_buffer" => gl_buffer,
        "create_from_gl_renderbuffer" => gl_renderbuffer,
        "create_from_gl_texture" => gl_texture::<0>,
        "create_from_gl_texture_2d" => gl_texture::<2>,
        "create_from_gl_texture_3d" => gl_texture::<3>,
    )?;
    methods!(ruby, MEM,
        "size" => |_: &Ruby, mem: Arc<Mem>| Ok(mem.size()),
        "reference_count" => |_: &Ruby, mem: Arc<Mem>| Ok(mem.handle().reference_count()?),
    )?;
    methods!(ruby, BUFFER, "create_sub_buffer" => sub_buffer,)?;
    methods!(ruby, Native,
        "create_image" => image,
        "gl_object" => |_: &Ruby, mem: Arc<Mem>| Ok(mem.handle().gl_object()?),
    )
}

//! Making buffers, images and pipes.

use super::create;
use crate::call::{Call, Defined, Result};
use crate::convert::{bytes, mem_flags, number, number_or, optional, properties};
use crate::handle::object;
use crate::options::{Options, key};
use crate::sys::host::{self, Access};
use crate::upkeep;
use magnus::value::ReprValue;
use magnus::{RString, Ruby, Value};
use opencl_core::generated as cl;
use opencl_core::{Context, GlSource, Host, ImageDesc, ImageFormat, Mem, MemFlags};
use std::mem::offset_of;

type Made = opencl_core::Result<std::sync::Arc<Mem>>;

/// The options that buffers and images share.
struct Storage {
    flags: MemFlags,
    properties: Option<Vec<u64>>,
    host: Option<Host>,
}

impl Storage {
    fn new(options: Value) -> Result<Self> {
        let options = Options::new(options)?;
        let flags = MemFlags::from_bits_retain(options.flags()?);
        let lend = |value: Value| match RString::from_value(value) {
            _ if !flags.contains(MemFlags::USE_HOST_PTR) => host::lend(value, Access::BlockingSource),
            // A frozen String cannot change, so a copy serves, and the host may still write to the buffer.
            Some(text) if text.is_frozen() && flags.contains(MemFlags::READ_ONLY) => {
                host::lend(text.funcall("dup", ())?, Access::Target)
            }
            _ => {
                // A String that a finished command still locks would get no mirror.
                upkeep::settle(&Ruby::get_with(value));
                host::lend(value, Access::Storage)
            }
        };
        let properties = properties(options.get(key!("properties"))?)?;
        Ok(Self { flags, properties, host: optional(options.get(key!("host_ptr"))?, lend)? })
    }

    /// Makes the object, then unlocks host memory that was only copied.
    fn create(self, call: &Call, make: impl Fn(&Self) -> Made + Send + Sync + 'static) -> Result<Value> {
        create(call, move || make(&self)).inspect(|_| crate::sys::pin::settle(call.ruby))
    }
}

pub fn buffer_size(value: Value) -> Result<usize> {
    number_or(cl::INVALID_BUFFER_SIZE, value, "a buffer's size")
}

fn buffer(call: &Call) -> Result<Value> {
    let (context, size) = (object::<Context>(call.this)?, buffer_size(call.arg(0))?);
    Storage::new(call.arg(1))?
        .create(call, move |it| context.buffer(it.properties.as_deref(), it.flags, size, it.host.as_ref()))
}

/// The fields of a C struct that was given as an FFI struct or a pointer.
struct Fields(Vec<u8>);

impl Fields {
    fn of<T>(value: Value) -> Result<Self> {
        bytes(value, Some(size_of::<T>())).map(Self)
    }

    fn at<const N: usize>(&self, offset: usize) -> [u8; N] {
        *self.0[offset..].first_chunk().expect("the field lies in the struct")
    }
}

fn sub_buffer(call: &Call) -> Result<Value> {
    let (parent, kind) = (object::<Mem>(call.this)?, number(call.arg(0), "a buffer creation type")?);
    let (fields, flags) = (Fields::of::<[usize; 2]>(call.arg(1))?, Options::new(call.arg(2))?.flags()?);
    let region = [0, size_of::<usize>()].map(|offset| usize::from_ne_bytes(fields.at(offset)));
    create(call, move || parent.sub_buffer(MemFlags::from_bits_retain(flags), kind, region))
}

fn image(call: &Call) -> Result<Value> {
    let (context, format) = (object::<Context>(call.arg(0))?, Fields::of::<ImageFormat>(call.arg(1))?);
    let format = ImageFormat { order: u32::from_ne_bytes(format.at(0)), data_type: u32::from_ne_bytes(format.at(4)) };
    let fields = Fields::of::<ImageDesc>(call.arg(2))?;
    macro_rules! read {
        ($($field:ident: $type:ty),*) => {
            ImageDesc { $($field: <$type>::from_ne_bytes(fields.at(offset_of!(ImageDesc, $field)))),* }
        };
    }
    let desc = read!(kind: u32, width: usize, height: usize, depth: usize, array_size: usize, row_pitch: usize,
        slice_pitch: usize, mip_levels: u32, samples: u32, buffer: usize);
    Storage::new(call.arg(3))?
        .create(call, move |it| context.image(it.properties.as_deref(), it.flags, format, &desc, it.host.as_ref()))
}

fn pipe(call: &Call) -> Result<Value> {
    let (context, flags) = (object::<Context>(call.this)?, Options::new(call.arg(2))?.get(key!("flags"))?);
    let size = |at| number_or(cl::INVALID_PIPE_SIZE, call.arg(at), "a pipe's packet size or count");
    let (flags, packet_size, packets) = (mem_flags(flags)?, size(0)?, size(1)?);
    create(call, move || context.pipe(flags, packet_size, packets))
}

fn share_gl(call: &Call, source: GlSource, options: Options) -> Result<Value> {
    let (context, flags) = (object::<Context>(call.this)?, MemFlags::from_bits_retain(options.flags()?));
    create(call, move || context.share_gl(flags, source))
}

fn gl_object(call: &Call, source: fn(u32) -> GlSource) -> Result<Value> {
    share_gl(call, source(number(call.arg(0), "a GL name")?), Options::new(call.arg(1))?)
}

fn gl_texture(call: &Call, dimensions: Option<u32>) -> Result<Value> {
    let (target, name) = (number(call.arg(0), "a texture target")?, number(call.arg(1), "a GL name")?);
    let options = Options::new(call.arg(2))?;
    let level = optional(options.get(key!("miplevel"))?, |level| number(level, ":miplevel"))?.unwrap_or(0);
    share_gl(call, GlSource::Texture { target, level, name, dimensions }, options)
}

pub fn define(ruby: &Ruby) -> Defined {
    methods!(ruby, CONTEXT,
        "create_buffer" 1..=2 => buffer,
        "create_pipe" 2..=3 => pipe,
        "create_from_gl_buffer" 1..=2 => |call| gl_object(call, GlSource::Buffer),
        "create_from_gl_renderbuffer" 1..=2 => |call| gl_object(call, GlSource::Renderbuffer),
        "create_from_gl_texture" 2..=3 => |call| gl_texture(call, None),
        "create_from_gl_texture_2d" 2..=3 => |call| gl_texture(call, Some(2)),
        "create_from_gl_texture_3d" 2..=3 => |call| gl_texture(call, Some(3)),
    )?;
    methods!(ruby, MEM, "size" 0..=0 => |call| Ok(object::<Mem>(call.this)?.size()),)?;
    methods!(ruby, BUFFER, "create_sub_buffer" 2..=3 => sub_buffer,)?;
    methods!(ruby, Native,
        "create_image" 4..=4 => image,
        "gl_object" 1..=1 => |call| Ok(object::<Mem>(call.arg(0))?.gl_object()?),
    )
}

//! `OpenCL::CommandQueue`: copies, fills and maps of buffers and images.

use super::lease::Lease;
use super::queue::{conclude, enqueue, submit};
use crate::call::{Call, Defined, Result};
use crate::convert::{bytes, flags, region};
use crate::handle::object;
use crate::options::{Key, Options, key};
use crate::sys::host::{self, Access};
use magnus::{Ruby, Value};
use opencl_core::Direction::{self, Read, Write};
use opencl_core::{Error, Mapping, Mem, Triple};
use std::sync::Arc;

/// A buffer and an offset in it.
type Place = (Arc<Mem>, usize);

/// An image, an origin, and the region, which by default reaches the far corner.
pub fn area(image: Value, options: Options, origin: Key) -> Result<(Arc<Mem>, Triple, Triple)> {
    let (image, origin) = (object::<Mem>(image)?, options.origin(origin)?);
    let region = options.region()?.unwrap_or(image.shape()?.rest(origin));
    Ok((image, origin, region))
}

pub fn copy_arguments(call: &Call) -> Result<(Options, Place, Place, usize)> {
    let options = Options::new(call.arg(2))?;
    let place = |at, key| -> Result<Place> { Ok((object(call.arg(at))?, options.offset(key)?)) };
    let (from, to) = (place(0, key!("src_offset"))?, place(1, key!("dst_offset"))?);
    let rest = |(mem, offset): &Place| mem.size().saturating_sub(*offset);
    let size = options.size(key!("size"))?.unwrap_or(rest(&from).min(rest(&to)));
    Ok((options, from, to, size))
}

fn copy(call: &Call) -> Result<Value> {
    let (options, (from, at), (to, offset), size) = copy_arguments(call)?;
    enqueue(call, options, move |next| next.copy((&from, at), (&to, offset), size))
}

fn copy_rect(call: &Call) -> Result<Value> {
    let (from, to, region, options) =
        (object(call.arg(0))?, object(call.arg(1))?, region(call.arg(2))?, Options::new(call.arg(3))?);
    let a = options.layout([key!("src_origin"), key!("src_row_pitch"), key!("src_slice_pitch")])?;
    let b = options.layout([key!("dst_origin"), key!("dst_row_pitch"), key!("dst_slice_pitch")])?;
    enqueue(call, options, move |next| next.copy_rect((&from, a), (&to, b), region))
}

fn copy_image(call: &Call) -> Result<Value> {
    let options = Options::new(call.arg(2))?;
    let (from, a, available) = area(call.arg(0), options, key!("src_origin"))?;
    let (to, b, room) = area(call.arg(1), options, key!("dst_origin"))?;
    let region = [0, 1, 2].map(|axis| available[axis].min(room[axis]));
    enqueue(call, options, move |next| next.copy_image((&from, a), (&to, b), region))
}

fn copy_image_and_buffer(call: &Call, direction: Direction) -> Result<Value> {
    let options = Options::new(call.arg(2))?;
    let (image, buffer, origin, offset) = match direction {
        Read => (call.arg(0), call.arg(1), key!("src_origin"), key!("dst_offset")),
        Write => (call.arg(1), call.arg(0), key!("dst_origin"), key!("src_offset")),
    };
    let ((image, origin, region), buffer, offset) =
        (area(image, options, origin)?, object(buffer)?, options.offset(offset)?);
    enqueue(call, options, move |next| {
        next.copy_image_and_buffer(direction, (&image, origin), (&buffer, offset), region)
    })
}

pub fn pattern(value: Value, options: Options) -> Result<Vec<u8>> {
    let pattern = bytes(value, options.size(key!("pattern_size"))?)?;
    if !pattern.len().is_power_of_two() || pattern.len() > 128 {
        return Err(Error::invalid(format!("a pattern is 1, 2, 4 ... or 128 bytes long, not {}", pattern.len())).into());
    }
    Ok(pattern)
}

pub fn fill_arguments(call: &Call) -> Result<(Options, Place, Vec<u8>, usize)> {
    let (mem, options) = (object::<Mem>(call.arg(0))?, Options::new(call.arg(2))?);
    let (pattern, offset) = (pattern(call.arg(1), options)?, options.offset(key!("offset"))?);
    let size = options.size(key!("size"))?.unwrap_or(mem.fillable(offset, pattern.len()));
    Ok((options, (mem, offset), pattern, size))
}

fn fill(call: &Call) -> Result<Value> {
    let (options, (mem, offset), pattern, size) = fill_arguments(call)?;
    enqueue(call, options, move |next| next.fill(&mem, &pattern, offset, size))
}

fn fill_image(call: &Call) -> Result<Value> {
    let options = Options::new(call.arg(2))?;
    let (image, origin, region) = area(call.arg(0), options, key!("origin"))?;
    // A color for an image with fewer channels may be short; the rest is zero.
    let given = bytes(call.arg(1), Some(host::lend(call.arg(1), Access::Inspect)?.length().clamp(4, 16)))?;
    let color = [0, 1, 2, 3].map(|at| given.as_chunks().0.get(at).map_or(0, |word| u32::from_ne_bytes(*word)));
    enqueue(call, options, move |next| next.fill_image(&image, color, origin, region))
}

/// `Native.map(queue, mem, flags, options, image?)`, which gives `[event, lease, address, size, pitches...]`.
fn map(call: &Call) -> Result<(Value, Value, usize, usize, usize, usize)> {
    let (mem, flags, options) = (object::<Mem>(call.arg(1))?, flags(call.arg(2))?, Options::new(call.arg(3))?);
    let blocking = options.is_set(key!("blocking", "blocking_map"))?;
    let lease = mem.clone();
    let Mapping { event, address, size, row_pitch, slice_pitch } = if magnus::value::ReprValue::to_bool(call.arg(4)) {
        let (_, origin, region) = area(call.arg(1), options, key!("origin"))?;
        submit(call.arg(0), options, move |next| next.map_image(&mem, flags, origin, region))?
    } else {
        let offset = options.offset(key!("offset"))?;
        let size = options.size(key!("size"))?.unwrap_or(mem.size().saturating_sub(offset));
        submit(call.arg(0), options, move |next| next.map(&mem, flags, offset, size))?
    };
    Ok((conclude(call.ruby, event, blocking)?, Lease::on(call.ruby, lease), address, size, row_pitch, slice_pitch))
}

/// `Native.unmap(queue, mem, pointer, options)`
fn unmap(call: &Call) -> Result<Value> {
    let (mem, host) = (object(call.arg(1))?, host::lend(call.arg(2), Access::Source)?);
    let event = submit(call.arg(0), Options::new(call.arg(3))?, move |next| next.unmap(&mem, &host))?;
    conclude(call.ruby, event, false)
}

pub fn define(ruby: &Ruby) -> Defined {
    methods!(ruby, QUEUE,
        "enqueue_copy_buffer" 2..=3 => copy,
        "enqueue_copy_buffer_rect" 3..=4 => copy_rect,
        "enqueue_copy_image" 2..=3 => copy_image,
        "enqueue_copy_image_to_buffer" 2..=3 => |call| copy_image_and_buffer(call, Read),
        "enqueue_copy_buffer_to_image" 2..=3 => |call| copy_image_and_buffer(call, Write),
        "enqueue_fill_buffer" 2..=3 => fill,
        "enqueue_fill_image" 2..=3 => fill_image,
    )?;
    methods!(ruby, Native,
        "map" 5..=5 => map,
        "unmap" 4..=4 => unmap,
    )
}

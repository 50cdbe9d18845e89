//! Copies, fills and maps of buffers and images.

use crate::convert::lists::{Flags, Origin, Region, WaitList};
use crate::convert::text::{bytes, pattern};
use crate::convert::values::ToRuby;
use crate::host_memory::lease::Lease;
use crate::host_memory::{Access, lend};
use crate::ruby::error::Result;
use crate::runtime::commands::{enqueue, submit, wait_if};
use crate::runtime::method::Defined;
use magnus::{Ruby, Value};
use opencl_core::Direction::{Read, Write};
use opencl_core::{Event, Mapping, Mem, Memory, Queue, RectLayout, Triple, command};
use std::sync::Arc;

options! {
    pub struct WaitOptions {
        event_wait_list: WaitList,
    }

    pub struct CopyOptions {
        src_offset: usize,
        dst_offset: usize,
        size: Option<usize>,
        event_wait_list: WaitList,
    }

    pub struct FillOptions {
        offset: usize,
        size: Option<usize>,
        pattern_size: Option<usize>,
        event_wait_list: WaitList,
    }

    struct CopyRectOptions {
        src_origin: Origin,
        src_row_pitch: usize,
        src_slice_pitch: usize,
        dst_origin: Origin,
        dst_row_pitch: usize,
        dst_slice_pitch: usize,
        event_wait_list: WaitList,
    }

    struct CopyImageOptions {
        src_origin: Origin,
        dst_origin: Origin,
        region: Option<Region>,
        event_wait_list: WaitList,
    }

    struct FromImageOptions {
        src_origin: Origin,
        dst_offset: usize,
        region: Option<Region>,
        event_wait_list: WaitList,
    }

    struct ToImageOptions {
        src_offset: usize,
        dst_origin: Origin,
        region: Option<Region>,
        event_wait_list: WaitList,
    }

    struct FillImageOptions {
        origin: Origin,
        region: Option<Region>,
        event_wait_list: WaitList,
    }

    struct MapOptions {
        offset: usize,
        size: Option<usize>,
        blocking | blocking_map: bool,
        event_wait_list: WaitList,
    }

    struct MapImageOptions {
        origin: Origin,
        region: Option<Region>,
        blocking | blocking_map: bool,
        event_wait_list: WaitList,
    }
}

impl CopyOptions {
    /// By default, what fits both buffers.
    pub fn size_for(&self, src: &Mem, dst: &Mem) -> usize {
        let available = src.size().saturating_sub(self.src_offset);
        let room = dst.size().saturating_sub(self.dst_offset);
        self.size.unwrap_or(available.min(room))
    }
}

impl FillOptions {
    /// The pattern, and the size of the fill: by default, whole patterns up to the end.
    pub fn pattern_for(&self, mem: &Mem, value: Value) -> Result<(Vec<u8>, usize)> {
        let pattern = pattern(value, self.pattern_size)?;
        let rest = mem.size().saturating_sub(self.offset);
        let size = self.size.unwrap_or(rest - rest % pattern.len());
        Ok((pattern, size))
    }
}

/// By default, a region reaches the image's far corner.
pub fn region_in(image: &Mem, origin: Origin, region: Option<Region>) -> Result<Triple> {
    let shape = image.raw().shape()?;
    Ok(region.map_or(shape.region_from(origin.0), |region| region.0))
}

pub fn layout(origin: Origin, row_pitch: usize, slice_pitch: usize) -> RectLayout {
    RectLayout {
        origin: origin.0,
        row_pitch,
        slice_pitch,
    }
}

fn copy(
    ruby: &Ruby,
    queue: Arc<Queue>,
    src: Arc<Mem>,
    dst: Arc<Mem>,
    options: CopyOptions,
) -> Result<Arc<Event>> {
    let size = options.size_for(&src, &dst);
    enqueue(ruby, queue, options.event_wait_list, move |command| {
        command.copy((&src, options.src_offset), (&dst, options.dst_offset), size)
    })
}

fn copy_rect(
    ruby: &Ruby,
    queue: Arc<Queue>,
    src: Arc<Mem>,
    dst: Arc<Mem>,
    region: Region,
    options: CopyRectOptions,
) -> Result<Arc<Event>> {
    let src_layout = layout(
        options.src_origin,
        options.src_row_pitch,
        options.src_slice_pitch,
    );
    let dst_layout = layout(
        options.dst_origin,
        options.dst_row_pitch,
        options.dst_slice_pitch,
    );
    enqueue(ruby, queue, options.event_wait_list, move |command| {
        command.copy_rect((&src, src_layout), (&dst, dst_layout), region.0)
    })
}

fn copy_image(
    ruby: &Ruby,
    queue: Arc<Queue>,
    src: Arc<Mem>,
    dst: Arc<Mem>,
    options: CopyImageOptions,
) -> Result<Arc<Event>> {
    let available = region_in(&src, options.src_origin, options.region)?;
    let room = region_in(&dst, options.dst_origin, options.region)?;
    let region = [0, 1, 2].map(|axis| available[axis].min(room[axis]));
    enqueue(ruby, queue, options.event_wait_list, move |command| {
        command.copy_image(
            (&src, options.src_origin.0),
            (&dst, options.dst_origin.0),
            region,
        )
    })
}

fn image_to_buffer(
    ruby: &Ruby,
    queue: Arc<Queue>,
    image: Arc<Mem>,
    buffer: Arc<Mem>,
    options: FromImageOptions,
) -> Result<Arc<Event>> {
    let region = region_in(&image, options.src_origin, options.region)?;
    enqueue(ruby, queue, options.event_wait_list, move |command| {
        command.copy_image_and_buffer(
            Read,
            (&image, options.src_origin.0),
            (&buffer, options.dst_offset),
            region,
        )
    })
}

fn buffer_to_image(
    ruby: &Ruby,
    queue: Arc<Queue>,
    buffer: Arc<Mem>,
    image: Arc<Mem>,
    options: ToImageOptions,
) -> Result<Arc<Event>> {
    let region = region_in(&image, options.dst_origin, options.region)?;
    enqueue(ruby, queue, options.event_wait_list, move |command| {
        command.copy_image_and_buffer(
            Write,
            (&image, options.dst_origin.0),
            (&buffer, options.src_offset),
            region,
        )
    })
}

fn fill(
    ruby: &Ruby,
    queue: Arc<Queue>,
    mem: Arc<Mem>,
    pattern: Value,
    options: FillOptions,
) -> Result<Arc<Event>> {
    let (pattern, size) = options.pattern_for(&mem, pattern)?;
    enqueue(ruby, queue, options.event_wait_list, move |command| {
        command.fill((&mem, options.offset), &pattern, size)
    })
}

fn fill_image(
    ruby: &Ruby,
    queue: Arc<Queue>,
    image: Arc<Mem>,
    color: Value,
    options: FillImageOptions,
) -> Result<Arc<Event>> {
    let region = region_in(&image, options.origin, options.region)?;
    let color = fill_color(color)?;
    enqueue(ruby, queue, options.event_wait_list, move |command| {
        command.fill_image((&image, options.origin.0), color, region)
    })
}

/// A color for an image with fewer channels may be short; the rest is zero.
fn fill_color(value: Value) -> Result<[u32; 4]> {
    let size = lend(value, Access::Inspect)?.length().clamp(4, 16);
    let bytes = bytes(value, Some(size))?;
    let (words, _) = bytes.as_chunks();
    let mut color = [0; 4];
    for (channel, word) in color.iter_mut().zip(words) {
        *channel = u32::from_ne_bytes(*word);
    }
    Ok(color)
}

/// `[event, lease, address, size, row pitch, slice pitch]`
fn describe_mapping(ruby: &Ruby, event: Arc<Event>, mem: Arc<Mem>, mapping: Mapping) -> Value {
    let event = event.to_ruby(ruby);
    let lease = Lease::on(ruby, mem);
    ruby.into_value((
        event,
        lease,
        mapping.address,
        mapping.size,
        mapping.row_pitch,
        mapping.slice_pitch,
    ))
}

fn map(
    ruby: &Ruby,
    queue: Arc<Queue>,
    mem: Arc<Mem>,
    flags: Flags,
    options: MapOptions,
) -> Result<Value> {
    let size = options
        .size
        .unwrap_or(mem.size().saturating_sub(options.offset));
    let leased = mem.clone();
    let map = move |queue: &_, events: &_| {
        command::map(queue, events, &mem, |command, mapping| {
            command.map((&mem, options.offset), flags.0, size, mapping)
        })
    };
    let (event, mapping) = submit(ruby, queue, options.event_wait_list, map)?;
    let event = wait_if(ruby, options.blocking, event)?;
    Ok(describe_mapping(ruby, event, leased, mapping))
}

fn map_image(
    ruby: &Ruby,
    queue: Arc<Queue>,
    mem: Arc<Mem>,
    flags: Flags,
    options: MapImageOptions,
) -> Result<Value> {
    let region = region_in(&mem, options.origin, options.region)?;
    let leased = mem.clone();
    let map = move |queue: &_, events: &_| {
        command::map(queue, events, &mem, |command, mapping| {
            command.map_image((&mem, options.origin.0), flags.0, region, mapping)
        })
    };
    let (event, mapping) = submit(ruby, queue, options.event_wait_list, map)?;
    let event = wait_if(ruby, options.blocking, event)?;
    Ok(describe_mapping(ruby, event, leased, mapping))
}

fn unmap(
    ruby: &Ruby,
    queue: Arc<Queue>,
    mem: Arc<Mem>,
    pointer: Value,
    options: WaitOptions,
) -> Result<Arc<Event>> {
    let host = lend(pointer, Access::Source)?;
    submit(
        ruby,
        queue,
        options.event_wait_list,
        move |queue, events| command::unmap(queue, events, &mem, &host),
    )
}

pub fn define(ruby: &Ruby) -> Defined {
    methods!(ruby, QUEUE,
        "enqueue_copy_buffer" => copy,
        "enqueue_copy_buffer_rect" => copy_rect,
        "enqueue_copy_image" => copy_image,
        "enqueue_copy_image_to_buffer" => image_to_buffer,
        "enqueue_copy_buffer_to_image" => buffer_to_image,
        "enqueue_fill_buffer" => fill,
        "enqueue_fill_image" => fill_image,
    )?;
    methods!(ruby, Native,
        "map" => map,
        "map_image" => map_image,
        "unmap" => unmap,
    )
}

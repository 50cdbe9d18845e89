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

type Done = Result<Arc<Event>>;

options! {
    pub struct WaitOptions { event_wait_list: WaitList }
    pub struct CopyOptions { src_offset: usize, dst_offset: usize, size: Option<usize>, event_wait_list: WaitList }
    pub struct FillOptions { offset: usize, size: Option<usize>, pattern_size: Option<usize>, event_wait_list: WaitList }
    struct CopyRectOptions {
        src_origin: Origin, src_row_pitch: usize, src_slice_pitch: usize,
        dst_origin: Origin, dst_row_pitch: usize, dst_slice_pitch: usize, event_wait_list: WaitList
    }
    struct CopyImageOptions { src_origin: Origin, dst_origin: Origin, region: Option<Region>, event_wait_list: WaitList }
    struct FromImageOptions { src_origin: Origin, dst_offset: usize, region: Option<Region>, event_wait_list: WaitList }
    struct ToImageOptions { src_offset: usize, dst_origin: Origin, region: Option<Region>, event_wait_list: WaitList }
    struct FillImageOptions { origin: Origin, region: Option<Region>, event_wait_list: WaitList }
    struct MapOptions { offset: usize, size: Option<usize>, blocking | blocking_map: bool, event_wait_list: WaitList }
    struct MapImageOptions {
        origin: Origin, region: Option<Region>, blocking | blocking_map: bool, event_wait_list: WaitList
    }
}

impl CopyOptions {
    /// By default, what fits both buffers.
    pub fn size_for(&self, from: &Mem, to: &Mem) -> usize {
        self.size.unwrap_or(
            from.size()
                .saturating_sub(self.src_offset)
                .min(to.size().saturating_sub(self.dst_offset)),
        )
    }
}

impl FillOptions {
    /// The pattern, and the size of the fill: by default, whole patterns up to the end.
    pub fn pattern_for(&self, mem: &Mem, value: Value) -> Result<(Vec<u8>, usize)> {
        let (pattern, rest) = (
            pattern(value, self.pattern_size)?,
            mem.size().saturating_sub(self.offset),
        );
        let size = self.size.unwrap_or(rest - rest % pattern.len());
        Ok((pattern, size))
    }
}

/// By default, a region reaches the image's far corner.
pub fn region_in(image: &Mem, origin: Origin, region: Option<Region>) -> Result<Triple> {
    Ok(region.map_or(image.raw().shape()?.rest(origin.0), |region| region.0))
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
    from: Arc<Mem>,
    to: Arc<Mem>,
    options: CopyOptions,
) -> Done {
    let (
        size,
        CopyOptions {
            src_offset,
            dst_offset,
            event_wait_list,
            ..
        },
    ) = (options.size_for(&from, &to), options);
    enqueue(ruby, queue, event_wait_list, move |command| {
        command.copy((&from, src_offset), (&to, dst_offset), size)
    })
}

fn copy_rect(
    ruby: &Ruby,
    queue: Arc<Queue>,
    from: Arc<Mem>,
    to: Arc<Mem>,
    region: Region,
    options: CopyRectOptions,
) -> Done {
    let a = layout(
        options.src_origin,
        options.src_row_pitch,
        options.src_slice_pitch,
    );
    let b = layout(
        options.dst_origin,
        options.dst_row_pitch,
        options.dst_slice_pitch,
    );
    enqueue(ruby, queue, options.event_wait_list, move |command| {
        command.copy_rect((&from, a), (&to, b), region.0)
    })
}

fn copy_image(
    ruby: &Ruby,
    queue: Arc<Queue>,
    from: Arc<Mem>,
    to: Arc<Mem>,
    options: CopyImageOptions,
) -> Done {
    let CopyImageOptions {
        src_origin: a,
        dst_origin: b,
        region,
        event_wait_list,
    } = options;
    let (available, room) = (region_in(&from, a, region)?, region_in(&to, b, region)?);
    let region = [0, 1, 2].map(|axis| available[axis].min(room[axis]));
    enqueue(ruby, queue, event_wait_list, move |command| {
        command.copy_image((&from, a.0), (&to, b.0), region)
    })
}

fn image_to_buffer(
    ruby: &Ruby,
    queue: Arc<Queue>,
    image: Arc<Mem>,
    buffer: Arc<Mem>,
    options: FromImageOptions,
) -> Done {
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
) -> Done {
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
) -> Done {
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
) -> Done {
    let (origin, region) = (
        options.origin.0,
        region_in(&image, options.origin, options.region)?,
    );
    // A color for an image with fewer channels may be short; the rest is zero.
    let given = bytes(
        color,
        Some(lend(color, Access::Inspect)?.length().clamp(4, 16)),
    )?;
    let color = [0, 1, 2, 3].map(|at| {
        given
            .as_chunks()
            .0
            .get(at)
            .map_or(0, |word| u32::from_ne_bytes(*word))
    });
    enqueue(ruby, queue, options.event_wait_list, move |command| {
        command.fill_image((&image, origin), color, region)
    })
}

/// `[event, lease, address, size, row pitch, slice pitch]`
fn mapped(
    ruby: &Ruby,
    mem: Arc<Mem>,
    (event, it): (Arc<Event>, Mapping),
    blocking: bool,
) -> Result<Value> {
    let event = wait_if(ruby, blocking, event)?.to_ruby(ruby);
    Ok(ruby.into_value((
        event,
        Lease::on(ruby, mem),
        it.address,
        it.size,
        it.row_pitch,
        it.slice_pitch,
    )))
}

fn map(
    ruby: &Ruby,
    queue: Arc<Queue>,
    mem: Arc<Mem>,
    flags: Flags,
    options: MapOptions,
) -> Result<Value> {
    let (size, same) = (
        options
            .size
            .unwrap_or(mem.size().saturating_sub(options.offset)),
        mem.clone(),
    );
    let mapping = submit(
        ruby,
        queue,
        options.event_wait_list,
        move |queue, events| {
            command::map(queue, events, &mem, |command, mapping| {
                command.map((&mem, options.offset), flags.0, size, mapping)
            })
        },
    )?;
    mapped(ruby, same, mapping, options.blocking)
}

fn map_image(
    ruby: &Ruby,
    queue: Arc<Queue>,
    mem: Arc<Mem>,
    flags: Flags,
    options: MapImageOptions,
) -> Result<Value> {
    let (origin, region, same) = (
        options.origin.0,
        region_in(&mem, options.origin, options.region)?,
        mem.clone(),
    );
    let mapping = submit(
        ruby,
        queue,
        options.event_wait_list,
        move |queue, events| {
            command::map(queue, events, &mem, |command, mapping| {
                command.map_image((&mem, origin), flags.0, region, mapping)
            })
        },
    )?;
    mapped(ruby, same, mapping, options.blocking)
}

fn unmap(
    ruby: &Ruby,
    queue: Arc<Queue>,
    mem: Arc<Mem>,
    pointer: Value,
    options: WaitOptions,
) -> Done {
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
    methods!(ruby, Native, "map" => map, "map_image" => map_image, "unmap" => unmap,)
}

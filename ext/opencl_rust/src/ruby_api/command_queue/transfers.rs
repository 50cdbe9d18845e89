//! Reads and writes of buffers and images.

use super::contents::{layout, region_in};
use crate::convert::lists::{Origin, Region, WaitList};
use crate::convert::mistakes;
use crate::host_memory::{Access, lend};
use crate::ruby::error::Result;
use crate::runtime::commands::transfer;
use crate::runtime::method::Defined;
use magnus::{Ruby, Value};
use opencl_core::Direction::{Read, Write};
use opencl_core::{Event, HostMemory, Mem, Queue};
use std::sync::Arc;

type Done = Result<Arc<Event>>;

options! {
    struct ReadOptions { offset: usize, size: Option<usize>, blocking | blocking_read: bool, event_wait_list: WaitList }
    struct WriteOptions { offset: usize, size: Option<usize>, blocking | blocking_write: bool, event_wait_list: WaitList }
    struct ReadRectOptions {
        src_origin | buffer_origin: Origin, src_row_pitch | buffer_row_pitch: usize,
        src_slice_pitch | buffer_slice_pitch: usize, dst_origin | host_origin: Origin,
        dst_row_pitch | host_row_pitch: usize, dst_slice_pitch | host_slice_pitch: usize,
        blocking | blocking_read: bool, event_wait_list: WaitList
    }
    struct WriteRectOptions {
        dst_origin | buffer_origin: Origin, dst_row_pitch | buffer_row_pitch: usize,
        dst_slice_pitch | buffer_slice_pitch: usize, src_origin | host_origin: Origin,
        src_row_pitch | host_row_pitch: usize, src_slice_pitch | host_slice_pitch: usize,
        blocking | blocking_write: bool, event_wait_list: WaitList
    }
    struct ReadImageOptions {
        origin: Origin, region: Option<Region>, row_pitch: usize, slice_pitch: usize,
        blocking | blocking_read: bool, event_wait_list: WaitList
    }
    struct WriteImageOptions {
        origin: Origin, region: Option<Region>, input_row_pitch: usize, input_slice_pitch: usize,
        blocking | blocking_write: bool, event_wait_list: WaitList
    }
}

fn source(value: Value, blocking: bool) -> Result<HostMemory> {
    lend(value, if blocking { Access::BlockingSource } else { Access::Source })
}

fn read(ruby: &Ruby, queue: Arc<Queue>, mem: Arc<Mem>, target: Value, options: ReadOptions) -> Done {
    let ReadOptions { offset, size, blocking, event_wait_list } = options;
    let (host, available) = (lend(target, Access::Target)?, mem.size().saturating_sub(offset));
    if size.is_none() && host.length() == 0 && host.address() != 0 {
        mistakes::report(ruby, format!("the target is empty, so none of the buffer's {available} bytes are read"))?;
    }
    let size = size.unwrap_or(available.min(host.length()));
    transfer(ruby, queue, event_wait_list, blocking, move |command| command.transfer(Read, (&mem, offset), size, &host))
}

fn write(ruby: &Ruby, queue: Arc<Queue>, mem: Arc<Mem>, from: Value, options: WriteOptions) -> Done {
    let WriteOptions { offset, size, blocking, event_wait_list } = options;
    let (host, room) = (source(from, blocking)?, mem.size().saturating_sub(offset));
    // A pointer of unknown size claims the largest.
    if size.is_none() && (room + 1..isize::MAX as usize).contains(&host.length()) {
        let length = host.length();
        mistakes::report(
            ruby,
            format!("only {room} of the source's {length} bytes fit the buffer; give :size if that is meant"),
        )?;
    }
    let size = size.unwrap_or(room.min(host.length()));
    transfer(ruby, queue, event_wait_list, blocking, move |command| {
        command.transfer(Write, (&mem, offset), size, &host)
    })
}

fn read_rect(
    ruby: &Ruby,
    queue: Arc<Queue>,
    mem: Arc<Mem>,
    target: Value,
    region: Region,
    options: ReadRectOptions,
) -> Done {
    let at = layout(options.src_origin, options.src_row_pitch, options.src_slice_pitch);
    let (host, to) =
        (lend(target, Access::Target)?, layout(options.dst_origin, options.dst_row_pitch, options.dst_slice_pitch));
    transfer(ruby, queue, options.event_wait_list, options.blocking, move |command| {
        command.transfer_rect(Read, (&mem, at), (&host, to), region.0)
    })
}

fn write_rect(
    ruby: &Ruby,
    queue: Arc<Queue>,
    mem: Arc<Mem>,
    from: Value,
    region: Region,
    options: WriteRectOptions,
) -> Done {
    let to = layout(options.dst_origin, options.dst_row_pitch, options.dst_slice_pitch);
    let (host, at) =
        (source(from, options.blocking)?, layout(options.src_origin, options.src_row_pitch, options.src_slice_pitch));
    transfer(ruby, queue, options.event_wait_list, options.blocking, move |command| {
        command.transfer_rect(Write, (&mem, to), (&host, at), region.0)
    })
}

fn read_image(ruby: &Ruby, queue: Arc<Queue>, image: Arc<Mem>, target: Value, options: ReadImageOptions) -> Done {
    let at = layout(options.origin, options.row_pitch, options.slice_pitch);
    let (region, host) = (region_in(&image, options.origin, options.region)?, lend(target, Access::Target)?);
    transfer(ruby, queue, options.event_wait_list, options.blocking, move |command| {
        command.transfer_image(Read, (&image, at), region, &host)
    })
}

fn write_image(ruby: &Ruby, queue: Arc<Queue>, image: Arc<Mem>, from: Value, options: WriteImageOptions) -> Done {
    let at = layout(options.origin, options.input_row_pitch, options.input_slice_pitch);
    let (region, host) = (region_in(&image, options.origin, options.region)?, source(from, options.blocking)?);
    transfer(ruby, queue, options.event_wait_list, options.blocking, move |command| {
        command.transfer_image(Write, (&image, at), region, &host)
    })
}

pub fn define(ruby: &Ruby) -> Defined {
    methods!(ruby, QUEUE,
        "enqueue_read_buffer" => read,
        "enqueue_write_buffer" => write,
        "enqueue_read_buffer_rect" => read_rect,
        "enqueue_write_buffer_rect" => write_rect,
        "enqueue_read_image" => read_image,
        "enqueue_write_image" => write_image,
    )
}

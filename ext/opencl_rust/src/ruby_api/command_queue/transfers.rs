//! Reads and writes of buffers and images.

use super::contents::{layout, region_in};
use crate::convert::lists::{Origin, Region, WaitList};
use crate::convert::mistakes;
use crate::host_memory::{Access, lend};
use crate::ruby::error::Result;
use crate::runtime::commands::transfer;
use crate::runtime::method::Defined;
use magnus::{Ruby, Value};
use opencl_core::Direction::{self, Read, Write};
use opencl_core::{Event, HostMemory, Mem, Queue};
use std::sync::Arc;

type Done = Result<Arc<Event>>;

options! {
    struct ReadOptions { offset: usize, size: Option<usize>, blocking | blocking_read: bool, event_wait_list: WaitList }
    struct WriteOptions { offset: usize, size: Option<usize>, blocking | blocking_write: bool, event_wait_list: WaitList }
    struct RectOptions {
        buffer_origin: Origin, buffer_row_pitch: usize, buffer_slice_pitch: usize,
        host_origin: Origin, host_row_pitch: usize, host_slice_pitch: usize, blocking: bool, event_wait_list: WaitList
    }
    struct ImageOptions {
        origin: Origin, region: Option<Region>, row_pitch: usize, slice_pitch: usize,
        blocking: bool, event_wait_list: WaitList
    }
}

fn source(value: Value, blocking: bool) -> Result<HostMemory> {
    lend(
        value,
        if blocking {
            Access::BlockingSource
        } else {
            Access::Source
        },
    )
}

fn read(
    ruby: &Ruby,
    queue: Arc<Queue>,
    mem: Arc<Mem>,
    target: Value,
    options: ReadOptions,
) -> Done {
    let ReadOptions {
        offset,
        size,
        blocking,
        event_wait_list,
    } = options;
    let (host, available) = (
        lend(target, Access::Target)?,
        mem.size().saturating_sub(offset),
    );
    if size.is_none() && host.length() == 0 && host.address() != 0 {
        mistakes::report(
            ruby,
            format!("the target is empty, so none of the buffer's {available} bytes are read"),
        )?;
    }
    let size = size.unwrap_or(available.min(host.length()));
    transfer(ruby, queue, event_wait_list, blocking, move |command| {
        command.transfer(Read, (&mem, offset), size, &host)
    })
}

fn write(
    ruby: &Ruby,
    queue: Arc<Queue>,
    mem: Arc<Mem>,
    from: Value,
    options: WriteOptions,
) -> Done {
    let WriteOptions {
        offset,
        size,
        blocking,
        event_wait_list,
    } = options;
    let (host, room) = (source(from, blocking)?, mem.size().saturating_sub(offset));
    // A pointer of unknown size claims the largest.
    if size.is_none() && (room + 1..isize::MAX as usize).contains(&host.length()) {
        let length = host.length();
        mistakes::report(
            ruby,
            format!(
                "only {room} of the source's {length} bytes fit the buffer; give :size if that is meant"
            ),
        )?;
    }
    let size = size.unwrap_or(room.min(host.length()));
    transfer(ruby, queue, event_wait_list, blocking, move |command| {
        command.transfer(Write, (&mem, offset), size, &host)
    })
}

fn host_side(value: Value, reads: bool, blocking: bool) -> Result<(Direction, HostMemory)> {
    Ok(if reads {
        (Read, lend(value, Access::Target)?)
    } else {
        (Write, source(value, blocking)?)
    })
}

fn rect(
    ruby: &Ruby,
    on: Arc<Queue>,
    reads: bool,
    mem: Arc<Mem>,
    host: Value,
    size: Region,
    it: RectOptions,
) -> Done {
    let (direction, host) = host_side(host, reads, it.blocking)?;
    let in_buffer = layout(it.buffer_origin, it.buffer_row_pitch, it.buffer_slice_pitch);
    let in_host = layout(it.host_origin, it.host_row_pitch, it.host_slice_pitch);
    transfer(ruby, on, it.event_wait_list, it.blocking, move |command| {
        command.transfer_rect(direction, (&mem, in_buffer), (&host, in_host), size.0)
    })
}

fn image(
    ruby: &Ruby,
    queue: Arc<Queue>,
    reads: bool,
    image: Arc<Mem>,
    host: Value,
    options: ImageOptions,
) -> Done {
    let at = layout(options.origin, options.row_pitch, options.slice_pitch);
    let region = region_in(&image, options.origin, options.region)?;
    let (direction, host) = host_side(host, reads, options.blocking)?;
    transfer(
        ruby,
        queue,
        options.event_wait_list,
        options.blocking,
        move |command| command.transfer_image(direction, (&image, at), region, &host),
    )
}

pub fn define(ruby: &Ruby) -> Defined {
    methods!(ruby, QUEUE, "enqueue_read_buffer" => read, "enqueue_write_buffer" => write,)?;
    methods!(ruby, Native, "transfer_rect" => rect, "transfer_image" => image,)
}

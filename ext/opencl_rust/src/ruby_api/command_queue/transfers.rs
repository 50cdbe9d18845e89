//! Reads and writes of buffers and images.

use super::contents::{layout, region_in};
use crate::convert::lists::{Origin, Region, WaitList};
use crate::convert::mistakes;
use crate::host_memory::{Access, lend};
use crate::ruby::error::Result;
use crate::runtime::commands::transfer;
use crate::runtime::method::Defined;
use magnus::{Ruby, Value};
use opencl_core::Direction;
use opencl_core::{Event, HostMemory, Mem, Queue};
use std::sync::Arc;

options! {
    struct ReadOptions {
        offset: usize,
        size: Option<usize>,
        blocking | blocking_read: bool,
        event_wait_list: WaitList,
    }

    struct WriteOptions {
        offset: usize,
        size: Option<usize>,
        blocking | blocking_write: bool,
        event_wait_list: WaitList,
    }

    struct RectOptions {
        buffer_origin: Origin,
        buffer_row_pitch: usize,
        buffer_slice_pitch: usize,
        host_origin: Origin,
        host_row_pitch: usize,
        host_slice_pitch: usize,
        blocking: bool,
        event_wait_list: WaitList,
    }

    struct ImageOptions {
        origin: Origin,
        region: Option<Region>,
        row_pitch: usize,
        slice_pitch: usize,
        blocking: bool,
        event_wait_list: WaitList,
    }
}

fn lend_for(direction: Direction, value: Value, blocking: bool) -> Result<HostMemory> {
    let access = match direction {
        Direction::Read => Access::Target,
        Direction::Write if blocking => Access::BlockingSource,
        Direction::Write => Access::Source,
    };
    lend(value, access)
}

fn read(
    ruby: &Ruby,
    queue: Arc<Queue>,
    mem: Arc<Mem>,
    target: Value,
    options: ReadOptions,
) -> Result<Arc<Event>> {
    let ReadOptions {
        offset,
        size,
        blocking,
        event_wait_list,
    } = options;
    let host = lend_for(Direction::Read, target, blocking)?;
    let available = mem.size().saturating_sub(offset);
    if size.is_none() && host.length() == 0 && host.address() != 0 {
        let mistake =
            format!("the target is empty, so none of the buffer's {available} bytes are read");
        mistakes::report(ruby, mistake)?;
    }
    let size = size.unwrap_or(available.min(host.length()));
    transfer(ruby, queue, event_wait_list, blocking, move |command| {
        command.transfer(Direction::Read, (&mem, offset), size, &host)
    })
}

fn write(
    ruby: &Ruby,
    queue: Arc<Queue>,
    mem: Arc<Mem>,
    source: Value,
    options: WriteOptions,
) -> Result<Arc<Event>> {
    let WriteOptions {
        offset,
        size,
        blocking,
        event_wait_list,
    } = options;
    let host = lend_for(Direction::Write, source, blocking)?;
    let length = host.length();
    let room = mem.size().saturating_sub(offset);
    // A pointer of unknown size claims the largest.
    let is_length_known = length < isize::MAX as usize;
    if size.is_none() && is_length_known && length > room {
        let mistake = format!(
            "only {room} of the source's {length} bytes fit the buffer; give :size if that is meant"
        );
        mistakes::report(ruby, mistake)?;
    }
    let size = size.unwrap_or(room.min(length));
    transfer(ruby, queue, event_wait_list, blocking, move |command| {
        command.transfer(Direction::Write, (&mem, offset), size, &host)
    })
}

fn rect(
    ruby: &Ruby,
    queue: Arc<Queue>,
    direction: Direction,
    mem: Arc<Mem>,
    host: Value,
    region: Region,
    options: RectOptions,
) -> Result<Arc<Event>> {
    let blocking = options.blocking;
    let host = lend_for(direction, host, blocking)?;
    let in_buffer = layout(
        options.buffer_origin,
        options.buffer_row_pitch,
        options.buffer_slice_pitch,
    );
    let in_host = layout(
        options.host_origin,
        options.host_row_pitch,
        options.host_slice_pitch,
    );
    let events = options.event_wait_list;
    transfer(ruby, queue, events, blocking, move |command| {
        command.transfer_rect(direction, (&mem, in_buffer), (&host, in_host), region.0)
    })
}

fn image(
    ruby: &Ruby,
    queue: Arc<Queue>,
    direction: Direction,
    image: Arc<Mem>,
    host: Value,
    options: ImageOptions,
) -> Result<Arc<Event>> {
    let blocking = options.blocking;
    let layout = layout(options.origin, options.row_pitch, options.slice_pitch);
    let region = region_in(&image, options.origin, options.region)?;
    let host = lend_for(direction, host, blocking)?;
    let events = options.event_wait_list;
    transfer(ruby, queue, events, blocking, move |command| {
        command.transfer_image(direction, (&image, layout), region, &host)
    })
}

pub fn define(ruby: &Ruby) -> Defined {
    methods!(ruby, QUEUE,
        "enqueue_read_buffer" => read,
        "enqueue_write_buffer" => write,
    )?;
    methods!(ruby, Native,
        "transfer_rect" => rect,
        "transfer_image" => image,
    )
}

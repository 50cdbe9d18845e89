//! `OpenCL::CommandQueue`: reads and writes of buffers and images.

use super::contents::area;
use crate::call::{Call, Defined, Result};
use crate::convert::region;
use crate::handle::{object, wrap, wrap_issued};
use crate::options::{Options, key};
use crate::sys::gvl;
use crate::sys::host::{self, Access};
use crate::{upkeep, wait};
use magnus::{Ruby, Value};
use opencl_core::Direction::{self, Read, Write};
use opencl_core::generated as cl;
use opencl_core::stall::Turn;
use opencl_core::{Enqueue, Event, Host, Mem, Object, Origin, Queue, pending};
use std::slice;
use std::sync::Arc;

/// Up to this size a driver's copy is too short to give the GVL up for.
const SMALL: usize = 1 << 20;
/// Up to this size a copy ends well within the time that an interrupt may take.
const BRIEF: usize = 256 << 20;

/// A transfer between the memory object and the host memory that are a call's first two arguments.
struct Transfer {
    queue: Arc<Queue>,
    events: Vec<Arc<Event>>,
    mem: Arc<Mem>,
    host: Host,
    blocking: bool,
}

impl Transfer {
    fn new(call: &Call, direction: Direction, options: Options) -> Result<Self> {
        let (blocking, access) = match direction {
            Read => (options.is_set(key!("blocking", "blocking_read"))?, Access::Target),
            Write if options.is_set(key!("blocking", "blocking_write"))? => (true, Access::BlockingSource),
            Write => (false, Access::Source),
        };
        let (queue, mem, events) = (object(call.this)?, object(call.arg(0))?, options.events()?);
        Ok(Self { queue, events, mem, host: host::lend(call.arg(1), access)?, blocking })
    }

    /// Runs `command`, which moves at most `limit` bytes.
    fn run(
        self,
        ruby: &Ruby,
        limit: Option<usize>,
        command: impl Fn(Enqueue, &Arc<Mem>, &Host) -> opencl_core::Result<Arc<Event>> + Send + Sync + 'static,
    ) -> Result<Arc<Event>> {
        let Self { queue, events, mem, host, blocking } = self;
        let size = limit.unwrap_or(mem.size()).min(host.length());
        // NVIDIA's driver ends a transfer much sooner if the call blocks. What comes before is awaited here instead,
        // where it can be interrupted.
        let in_call = blocking && size <= BRIEF && queue.handle().stalls() && !pending::needs_caller();
        if in_call {
            wait::done(ruby, &events)?;
            wait::drain(ruby, &queue)?;
            queue.prepare_staging();
        }
        let send = move || {
            let (next, waits) = (queue.after(&events), in_call && !queue.is_busy());
            command(if waits { next.blocking() } else { next }, &mem, &host).map(|event| (event, waits))
        };
        let turn = (in_call && size > SMALL).then(Turn::take_if_idle).flatten();
        let (event, waited) = match turn.and_then(|turn| gvl::without(|| turn.run(&send))) {
            Some(Ok(sent)) => (drop(send), sent).1,
            _ => upkeep::retrying(ruby, send)?,
        };
        if waited {
            upkeep::settle(ruby);
        } else if blocking {
            wait::events(ruby, slice::from_ref(&event))?;
        }
        Ok(event)
    }

    /// A blocking read by way of `staging`.
    fn read_through(self, ruby: &Ruby, staging: Host, offset: usize, size: usize) -> Result<Arc<Event>> {
        let (Self { queue, events, mem, host, .. }, target) = (self, staging.clone());
        let event = upkeep::retrying(ruby, move || queue.after(&events).transfer(Read, &mem, offset, size, &target))?;
        let events = slice::from_ref(&event);
        wait::done(ruby, events)?;
        let copied = Event::confirm(events).and_then(|()| host.copy_from(&staging, size));
        drop(host);
        upkeep::settle(ruby);
        Ok(copied.map(|()| event)?)
    }
}

fn linear(call: &Call, direction: Direction) -> Result<Value> {
    let options = Options::new(call.arg(2))?;
    let (offset, size) = (options.offset(key!("offset"))?, options.size(key!("size"))?);
    let transfer = Transfer::new(call, direction, options)?;
    let Transfer { queue, mem, host, blocking, .. } = &transfer;
    let size = size.unwrap_or(mem.size().saturating_sub(offset).min(host.length()));
    let stageable = direction == Read && *blocking && size <= host.length() && host.origin() == Origin::Ordinary;
    let queue = queue.clone();
    let event = match stageable.then(|| queue.staging(size)).flatten() {
        Some(staging) => transfer.read_through(call.ruby, staging, offset, size),
        None => transfer
            .run(call.ruby, Some(size), move |next, mem, host| next.transfer(direction, mem, offset, size, host)),
    }?;
    let command_type = if direction == Read { cl::COMMAND_READ_BUFFER } else { cl::COMMAND_WRITE_BUFFER };
    let issued = queue.enter(event);
    Ok(wrap_issued(call.ruby, call.this, &queue, issued, command_type))
}

fn rect(call: &Call, direction: Direction) -> Result<Value> {
    let (region, options) = (region(call.arg(2))?, Options::new(call.arg(3))?);
    let (buffer, host) = match direction {
        Read => (
            [
                key!("src_origin", "buffer_origin"),
                key!("src_row_pitch", "buffer_row_pitch"),
                key!("src_slice_pitch", "buffer_slice_pitch"),
            ],
            [
                key!("dst_origin", "host_origin"),
                key!("dst_row_pitch", "host_row_pitch"),
                key!("dst_slice_pitch", "host_slice_pitch"),
            ],
        ),
        Write => (
            [
                key!("dst_origin", "buffer_origin"),
                key!("dst_row_pitch", "buffer_row_pitch"),
                key!("dst_slice_pitch", "buffer_slice_pitch"),
            ],
            [
                key!("src_origin", "host_origin"),
                key!("src_row_pitch", "host_row_pitch"),
                key!("src_slice_pitch", "host_slice_pitch"),
            ],
        ),
    };
    let (at, to) = (options.layout(buffer)?, options.layout(host)?);
    let event = Transfer::new(call, direction, options)?
        .run(call.ruby, None, move |next, mem, host| next.transfer_rect(direction, (mem, at), (host, to), region))?;
    Ok(wrap(call.ruby, event))
}

fn pixels(call: &Call, direction: Direction) -> Result<Value> {
    let options = Options::new(call.arg(2))?;
    let layout = options.layout(match direction {
        Read => [key!("origin"), key!("row_pitch"), key!("slice_pitch")],
        Write => [key!("origin"), key!("input_row_pitch"), key!("input_slice_pitch")],
    })?;
    let (_, _, region) = area(call.arg(0), options, key!("origin"))?;
    let event = Transfer::new(call, direction, options)?
        .run(call.ruby, None, move |next, mem, host| next.transfer_image(direction, mem, layout, region, host))?;
    Ok(wrap(call.ruby, event))
}

pub fn define(ruby: &Ruby) -> Defined {
    methods!(ruby, QUEUE,
        "enqueue_read_buffer" 2..=3 => |call| linear(call, Read),
        "enqueue_write_buffer" 2..=3 => |call| linear(call, Write),
        "enqueue_read_buffer_rect" 3..=4 => |call| rect(call, Read),
        "enqueue_write_buffer_rect" 3..=4 => |call| rect(call, Write),
        "enqueue_read_image" 2..=3 => |call| pixels(call, Read),
        "enqueue_write_image" 2..=3 => |call| pixels(call, Write),
    )
}

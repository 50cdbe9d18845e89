//! `OpenCL::Event`

use crate::convert::lists::WaitList;
use crate::ruby::error::Result;
use crate::runtime::method::Defined;
use crate::runtime::{compiler, wait};
use magnus::Ruby;
use opencl_core::{Event, HasHandle, command};
use std::sync::Arc;

fn status(ruby: &Ruby, event: Arc<Event>) -> Result<i32> {
    let status = event.status()?;
    // A program that sees its command complete will go on to use the host memory.
    if status <= 0 {
        wait::settle(ruby, &[event])
    } else {
        flush_queue_of(&event)
    }
    Ok(status)
}

/// A driver may run nothing until it is flushed, and a program that polls or waits for a callback would wait for ever.
fn flush_queue_of(event: &Event) {
    if let Some(queue) = event.queue() {
        command::try_flush(queue);
    }
}

fn on_status(_: &Ruby, event: Arc<Event>, status: i32, callback: usize) -> Result<()> {
    event.handle().notify_at(status, callback)?;
    flush_queue_of(&event);
    Ok(())
}

fn set_status(ruby: &Ruby, event: Arc<Event>, status: i32) -> Result<()> {
    if status >= 0 {
        return Ok(event.set_status(status)?);
    }
    // PoCL fails a chain of commands recursively, which needs more stack than a Ruby thread has.
    let thread = compiler::with_large_stack(ruby, move || event.set_status(status))?;
    compiler::join(thread)?;
    wait::settle(ruby, &[]);
    Ok(())
}

pub fn define(ruby: &Ruby) -> Defined {
    methods!(ruby, Native,
        "status" => status,
        "set_status" => set_status,
        "owners_while_unset" => |_: &Ruby, event: Arc<Event>| Ok(event.owners_while_unset()),
        "on_status" => on_status,
        "wait" => |ruby: &Ruby, events: WaitList| wait::events(ruby, &events.0),
        "wait_quietly" => |ruby: &Ruby, events: WaitList| wait::done(ruby, &events.0),
    )
}

//! `OpenCL::CommandBuffer`

use super::contents::{copy_arguments, fill_arguments};
use crate::call::{Call, Defined, Result};
use crate::handle::{object, wrap};
use crate::options::Options;
use crate::{upkeep, wait};
use magnus::{Ruby, Value};
use opencl_core::{CommandBuffer, Error, Event};
use std::sync::Arc;

pub fn refuse_events(events: &[Arc<Event>]) -> Result<()> {
    if events.is_empty() {
        return Ok(());
    }
    Err(Error::invalid("a recorded command cannot wait for events; give them to replay").into())
}

fn copy(call: &Call) -> Result<Value> {
    let (options, (from, at), (to, offset), size) = copy_arguments(call)?;
    refuse_events(&options.events()?)?;
    object::<CommandBuffer>(call.this)?.copy((&from, at), (&to, offset), size)?;
    Ok(call.this)
}

fn fill(call: &Call) -> Result<Value> {
    let (options, (mem, offset), pattern, size) = fill_arguments(call)?;
    refuse_events(&options.events()?)?;
    object::<CommandBuffer>(call.this)?.fill(&mem, &pattern, offset, size)?;
    Ok(call.this)
}

fn replay(call: &Call) -> Result<Value> {
    let (commands, events) = (object::<CommandBuffer>(call.this)?, Options::new(call.arg(0))?.events()?);
    while let Some(earlier) = commands.obstacle() {
        wait::done(call.ruby, &[earlier])?;
    }
    Ok(wrap(call.ruby, upkeep::retrying(call.ruby, move || commands.replay(&events))?))
}

pub fn define(ruby: &Ruby) -> Defined {
    methods!(ruby, COMMAND_BUFFER,
        "enqueue_copy_buffer" 2..=3 => copy,
        "enqueue_fill_buffer" 2..=3 => fill,
        "replay" 0..=1 => replay,
    )?;
    methods!(ruby, Native,
        "start_recording" 1..=1 => |call| Ok(wrap(call.ruby, CommandBuffer::new(&object(call.arg(0))?)?)),
        "finalize" 1..=1 => |call| Ok(object::<CommandBuffer>(call.arg(0))?.finalize()?),
    )
}

//! `OpenCL::CommandBuffer`

use super::command_queue::WaitOptions;
use super::command_queue::contents::{CopyOptions, FillOptions};
use super::kernel::refuse_events;
use crate::convert::values::FromRuby;
use crate::ruby::error::Result;
use crate::runtime::gc_pressure::call;
use crate::runtime::method::Defined;
use crate::runtime::wait;
use magnus::{Ruby, Value};
use opencl_core::command::CommandBuffer;
use opencl_core::{Event, Mem, Queue};
use std::sync::Arc;

fn copy(
    ruby: &Ruby,
    this: Value,
    src: Arc<Mem>,
    dst: Arc<Mem>,
    options: CopyOptions,
) -> Result<Value> {
    refuse_events(&options.event_wait_list)?;
    let commands = Arc::<CommandBuffer>::from_ruby(this, "")?;
    let size = options.size_for(&src, &dst);
    call(ruby, move || {
        commands.copy((&src, options.src_offset), (&dst, options.dst_offset), size)
    })?;
    Ok(this)
}

fn fill(
    ruby: &Ruby,
    this: Value,
    mem: Arc<Mem>,
    pattern: Value,
    options: FillOptions,
) -> Result<Value> {
    refuse_events(&options.event_wait_list)?;
    let commands = Arc::<CommandBuffer>::from_ruby(this, "")?;
    let (pattern, size) = options.pattern_for(&mem, pattern)?;
    call(ruby, move || {
        commands.fill((&mem, options.offset), &pattern, size)
    })?;
    Ok(this)
}

fn replay(ruby: &Ruby, commands: Arc<CommandBuffer>, options: WaitOptions) -> Result<Arc<Event>> {
    while let Some(earlier) = commands.pending_replay() {
        wait::done(ruby, &[earlier])?;
    }
    call(ruby, move || commands.replay(&options.event_wait_list.0))
}

fn start_recording(ruby: &Ruby, queue: Arc<Queue>) -> Result<Arc<CommandBuffer>> {
    call(ruby, move || CommandBuffer::new(&queue))
}

fn finalize(_: &Ruby, commands: Arc<CommandBuffer>) -> Result<()> {
    Ok(commands.finalize()?)
}

pub fn define(ruby: &Ruby) -> Defined {
    methods!(ruby, COMMAND_BUFFER,
        "enqueue_copy_buffer" => copy,
        "enqueue_fill_buffer" => fill,
        "replay" => replay,
    )?;
    methods!(ruby, Native,
        "start_recording" => start_recording,
        "finalize" => finalize,
    )
}

//! `OpenCL::CommandQueue`. Launches are with `Kernel`; here are the commands that order or move others' work.

pub mod contents;
mod shared_memory;
mod transfers;

use crate::convert::lists::{Flags, WaitList};
use crate::convert::text::bytes;
use crate::convert::values::FromRuby;
use crate::ruby::error::Result;
use crate::runtime::commands::{self, enqueue};
use crate::runtime::method::Defined;
use crate::runtime::{gc_pressure, wait};
pub use contents::WaitOptions;
use magnus::{Ruby, Value};
use opencl_core::callback::CallbackId;
use opencl_core::{Event, HasHandle, Mem, Queue};
use std::sync::Arc;

options! {
    struct MigrateOptions {
        flags: Flags,
        event_wait_list: WaitList,
    }
}

fn finish(ruby: &Ruby, this: Value) -> Result<Value> {
    let queue = Arc::<Queue>::from_ruby(this, "")?;
    commands::finish(ruby, &queue)?;
    Ok(this)
}

fn flush(ruby: &Ruby, this: Value) -> Result<Value> {
    let queue = Arc::<Queue>::from_ruby(this, "")?;
    match wait::flush(ruby, &queue)? {
        Err(error) if error.would_block() => gc_pressure::call(ruby, move || queue.flush())?,
        flushed => flushed?,
    }
    Ok(this)
}

fn marker(ruby: &Ruby, queue: Arc<Queue>, events: WaitList) -> Result<Arc<Event>> {
    enqueue(ruby, queue, events, |command| command.marker())
}

/// Gives no event before OpenCL 1.2.
fn barrier(ruby: &Ruby, queue: Arc<Queue>, events: WaitList) -> Result<Option<Arc<Event>>> {
    let has_event = queue.handle().version() >= 12;
    let event = enqueue(ruby, queue, events, |command| command.barrier())?;
    Ok(has_event.then_some(event))
}

fn migrate(
    ruby: &Ruby,
    queue: Arc<Queue>,
    mems: Vec<Arc<Mem>>,
    options: MigrateOptions,
) -> Result<Arc<Event>> {
    enqueue(ruby, queue, options.event_wait_list, move |command| {
        command.migrate(&mems, options.flags.0)
    })
}

fn native_kernel(
    ruby: &Ruby,
    queue: Arc<Queue>,
    options: WaitOptions,
    callback: usize,
    arguments: Value,
    buffers: Vec<Arc<Mem>>,
    offsets: Vec<usize>,
) -> Result<Arc<Event>> {
    let callback = Arc::new(CallbackId::blocking(callback));
    let arguments = bytes(arguments, None)?;
    let buffers: Vec<_> = buffers.into_iter().zip(offsets).collect();
    enqueue(ruby, queue, options.event_wait_list, move |command| {
        command.native_kernel(&callback, &arguments, &buffers)
    })
}

pub fn define(ruby: &Ruby) -> Defined {
    contents::define(ruby)?;
    shared_memory::define(ruby)?;
    transfers::define(ruby)?;
    methods!(ruby, QUEUE,
        "finish" => finish,
        "flush" => flush,
        "enqueue_marker" => marker,
        "enqueue_barrier" => barrier,
        "enqueue_wait_for_events" => barrier,
        "enqueue_migrate_mem_objects" => migrate,
    )?;
    methods!(ruby, Native, "native_kernel" => native_kernel,)
}

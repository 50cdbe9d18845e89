//! `OpenCL::CommandQueue`: tasks and synchronisation.

use crate::call::{Call, Defined, Result};
use crate::convert::{bytes, list, number, objects};
use crate::handle::{object, wrap};
use crate::options::{Options, wait_list};
use crate::{upkeep, wait};
use magnus::{Ruby, Value};
use opencl_core::notice::Ticket;
use opencl_core::{Enqueue, Event, Kernel, Mem, Queue};
use std::slice;
use std::sync::Arc;

/// What enqueues one command, on any thread.
pub trait Command<T>: Fn(Enqueue) -> opencl_core::Result<T> + Send + Sync + 'static {}
impl<T, F: Fn(Enqueue) -> opencl_core::Result<T> + Send + Sync + 'static> Command<T> for F {}

/// Enqueues a command on `queue` behind the options' wait list.
pub fn submit<T: Send + 'static>(queue: Value, options: Options, command: impl Command<T>) -> Result<T> {
    let (ruby, queue, events) = (Ruby::get_with(queue), object::<Queue>(queue)?, options.events()?);
    upkeep::retrying(&ruby, move || command(queue.after(&events)))
}

/// [`submit`] on the receiver, for a command that gives only an event.
pub fn enqueue(call: &Call, options: Options, command: impl Command<Arc<Event>>) -> Result<Value> {
    submit(call.this, options, command).map(|event| wrap(call.ruby, event))
}

/// Gives the event of a command, after waiting for it if it is `blocking`. Its host memory must be dropped by now,
/// so that the end of the wait unlocks it.
pub fn conclude(ruby: &Ruby, event: Arc<Event>, blocking: bool) -> Result<Value> {
    if blocking {
        wait::events(ruby, slice::from_ref(&event))?;
    }
    Ok(wrap(ruby, event))
}

fn task(call: &Call) -> Result<Value> {
    let (kernel, options) = (object::<Kernel>(call.arg(0))?, Options::new(call.arg(1))?);
    let offset = options.range(call.ruby.into_value(1))?.offset;
    enqueue(call, options, move |next| next.task(&kernel, offset))
}

fn marker(call: &Call) -> Result<Value> {
    let (queue, events) = (object::<Queue>(call.this)?, wait_list(call.arg(0))?);
    Ok(wrap(call.ruby, upkeep::retrying(call.ruby, move || queue.after(&events).marker())?))
}

fn barrier(call: &Call) -> Result<Option<Value>> {
    let (queue, events) = (object::<Queue>(call.this)?, wait_list(call.arg(0))?);
    Ok(upkeep::retrying(call.ruby, move || queue.after(&events).barrier())?.map(|event| wrap(call.ruby, event)))
}

fn migrate(call: &Call) -> Result<Value> {
    let (mems, options) = (objects(call.arg(0))?, Options::new(call.arg(1))?);
    let flags = options.flags()?;
    enqueue(call, options, move |next| next.migrate(&mems, flags))
}

fn hand_over_gl(call: &Call, acquire: bool) -> Result<Value> {
    let mems = objects(call.arg(0))?;
    enqueue(call, Options::new(call.arg(1))?, move |next| next.hand_over_gl(&mems, acquire))
}

/// `Native.native_kernel(queue, options, callback, arguments, buffers, offsets)`
fn native_kernel(call: &Call) -> Result<Value> {
    let (ticket, arguments) =
        (Arc::new(Ticket::blocking(number(call.arg(2), "a callback")?)), bytes(call.arg(3), None)?);
    let offsets = list(call.arg(5), |offset| number(offset, "an offset"))?;
    let buffers: Vec<_> = objects::<Mem>(call.arg(4))?.into_iter().zip(offsets).collect();
    let event =
        submit(call.arg(0), Options::new(call.arg(1))?, move |next| next.native_kernel(&ticket, &arguments, &buffers))?;
    Ok(wrap(call.ruby, event))
}

pub fn define(ruby: &Ruby) -> Defined {
    methods!(ruby, QUEUE,
        "finish" 0..=0 => |call| wait::finish(call.ruby, &object(call.this)?).map(|()| call.this),
        "flush" 0..=0 => |call| wait::flush(call.ruby, object(call.this)?).map(|()| call.this),
        "enqueue_task" 1..=2 => task,
        "enqueue_marker" 0..=1 => marker,
        "enqueue_barrier" 0..=1 => barrier,
        "enqueue_wait_for_events" 0..=1 => barrier,
        "enqueue_migrate_mem_objects" 1..=2 => migrate,
        "enqueue_acquire_gl_objects" 1..=2 => |call| hand_over_gl(call, true),
        "enqueue_release_gl_objects" 1..=2 => |call| hand_over_gl(call, false),
    )?;
    methods!(ruby, Native,
        "native_kernel" 6..=6 => native_kernel,
        "bytes" 1..=1 => |call| Ok(call.ruby.str_from_slice(&bytes(call.arg(0), None)?)),
    )
}

//! Enqueueing a command, and waiting for a queue.

use super::gc_pressure::call;
use super::wait;
use crate::convert::lists::WaitList;
use crate::convert::mistakes;
use crate::convert::values::ToRuby;
use crate::ruby::constants::NATIVE;
use crate::ruby::error::{Error, Result};
use magnus::value::ReprValue;
use magnus::{Ruby, Value};
use opencl_core::command::{self, in_flight, trace};
use opencl_core::{Enqueue, Enqueued, Event, HasHandle, Queue};
use std::slice;
use std::sync::Arc;

/// What enqueues one command, on any thread.
pub trait Command: Fn(Enqueue) -> opencl_core::Result<Enqueued> + Send + Sync + 'static {}
impl<F: Fn(Enqueue) -> opencl_core::Result<Enqueued> + Send + Sync + 'static> Command for F {}

/// Has `send(queue, events)` submit a command of the program's.
pub fn submit<T: Send + 'static>(
    ruby: &Ruby,
    queue: Arc<Queue>,
    WaitList(events): WaitList,
    send: impl Fn(&Arc<Queue>, &[Arc<Event>]) -> opencl_core::Result<T> + Send + Sync + 'static,
) -> Result<T> {
    if trace::misses(&queue) {
        mistakes::report(
            ruby,
            "OpenCL.trace does not show this queue: create the queue inside the block".into(),
        )?;
    }
    call(ruby, move || send(&queue, &events))
}

/// [`submit`] for a command that needs no more than the driver's call.
pub fn enqueue(
    ruby: &Ruby,
    queue: Arc<Queue>,
    events: WaitList,
    command: impl Command,
) -> Result<Arc<Event>> {
    submit(ruby, queue, events, move |queue, events| {
        command::submit(queue, events, &command)
    })
}

/// [`enqueue`] for a transfer, which is waited for if it is `blocking`.
pub fn transfer(
    ruby: &Ruby,
    queue: Arc<Queue>,
    events: WaitList,
    blocking: bool,
    command: impl Command,
) -> Result<Arc<Event>> {
    // Where the driver is to block, what comes before is waited for here, where that can be interrupted.
    let in_driver = blocking && queue.handle().prefers_blocking_calls() && !command::needs_caller();
    if in_driver {
        wait::done(ruby, &events.0)?;
        drain(ruby, &queue)?;
    }
    let event = submit(ruby, queue, events, move |queue, events| {
        let block = in_driver && in_flight::newest(queue, None).is_none();
        command::submit(queue, events, |enqueue| command(enqueue.blocking(block)))
    })?;
    wait_if(ruby, blocking, event)
}

/// Gives the event of a command, after waiting for it if it is `blocking`.
pub fn wait_if(ruby: &Ruby, blocking: bool, event: Arc<Event>) -> Result<Arc<Event>> {
    if !blocking {
        return Ok(event);
    }
    match wait::events(ruby, slice::from_ref(&event)) {
        Ok(()) => Ok(event),
        Err(Error::Ruby(interrupt)) => {
            // The program never gets the event of an interrupted call, so another thread must see the command end.
            let event = event.to_ruby(ruby);
            let _ = ruby
                .get_inner(&NATIVE)
                .funcall::<_, _, Value>("unlock_after", (event,));
            Err(interrupt.into())
        }
        Err(failure) => Err(failure),
    }
}

/// Waits for the commands that `queue` has now.
pub fn drain(ruby: &Ruby, queue: &Arc<Queue>) -> Result<()> {
    let mut newest = call(ruby, {
        let queue = queue.clone();
        move || command::last_command(&queue)
    })?;
    // Earlier ones may be left on an out-of-order queue, or after a failure.
    while let Some(event) = newest {
        wait::done(ruby, slice::from_ref(&event))?;
        newest = in_flight::newest(queue, Some(&event));
    }
    Ok(())
}

pub fn finish(ruby: &Ruby, queue: &Arc<Queue>) -> Result<()> {
    drain(ruby, queue)?;
    let finished = command::finish_if_idle(queue);
    wait::settle(ruby, &[]);
    Ok(finished?)
}

//! The one path that every command takes.

use super::{in_flight, trace};
use crate::callback;
use crate::driver::enqueue::{Enqueue, Enqueued};
use crate::driver::handle::HasHandle;
use crate::error::{Error, Result};
use crate::generated as cl;
use crate::nvidia;
use crate::objects::event::Event;
use crate::objects::queue::Queue;
use std::borrow::Cow;
use std::sync::Arc;

/// Has `command` enqueue one command on `queue`, to run after `events`, and keeps track of it.
pub fn submit(
    queue: &Arc<Queue>,
    events: &[Arc<Event>],
    command: impl FnOnce(Enqueue) -> Result<Enqueued>,
) -> Result<Arc<Event>> {
    let on_twin = trace::needs_twin(queue);
    // Other code enqueues on the queue's own handle, so there a marker goes on either side of the twin's command.
    let needs_markers = on_twin && queue.is_exposed();
    let marker = || submit_on(queue, false, &[], |command| command.marker());
    if needs_markers {
        marker()?;
    }
    let event = submit_on(queue, on_twin, events, command)?;
    if needs_markers {
        // The command cannot be taken back, so this must not be refused.
        nvidia::allow_blocking(|| drop(marker()));
    }
    Ok(event)
}

/// [`submit`], to the queue's twin or to its own handle.
pub(super) fn submit_on(
    queue: &Arc<Queue>,
    on_twin: bool,
    events: &[Arc<Event>],
    command: impl FnOnce(Enqueue) -> Result<Enqueued>,
) -> Result<Arc<Event>> {
    let handle = if on_twin {
        queue.twin.open(&**queue.context(), &**queue.device())?
    } else {
        queue.handle()
    };
    let mut events = Cow::Borrowed(events);
    if on_twin != queue.twin.has_latest_command()
        && let Some(latest) = in_flight::newest(queue, None).filter(|event| !event.is_done())
    {
        try_flush(queue);
        events.to_mut().push(latest);
    }
    let events = &*events;
    let enqueue = Enqueue::new(handle, queue.device().handle(), events)?;
    if queue.is_broken() {
        return Err(Error::unsupported(
            "this driver cannot use an out-of-order queue after a failed user event",
        ));
    }
    // PoCL would accept the command and never run it.
    if events.iter().any(|event| event.failure().is_some()) {
        return Err(Error::new(
            cl::EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST,
            "an event in the wait list has failed",
        ));
    }
    // A wait flushes only this queue, so commands on other queues must already be on their way.
    for event in events {
        if let Some(other) = event.queue()
            && !Arc::ptr_eq(other, queue)
        {
            try_flush(other);
        }
    }
    let enqueued = command(enqueue)?;
    for event in events {
        event.note_waiter(queue);
    }
    let bytes = enqueued.bytes;
    let event = in_flight::add(queue, enqueued, events);
    queue.twin.note_command(on_twin);
    if on_twin == trace::needs_twin(queue) {
        trace::record(queue, &event, bytes);
    }
    Ok(event)
}

/// Whether some command cannot finish until the program acts: sets a user event, or runs a native kernel.
pub fn needs_caller() -> bool {
    Event::any_unset() || callback::any_blocking()
}

/// Whether a flush of `queue` might wait for the program.
pub fn flush_may_wait(queue: &Queue) -> bool {
    needs_caller() && queue.device().runs_commands_in_flush()
}

/// Flushes, unless that might wait.
pub fn try_flush(queue: &Queue) {
    if !flush_may_wait(queue) {
        let _ = queue.flush();
    }
}

/// The newest command of `queue` that may be pending. Once other code can enqueue too, that is a new marker.
pub fn last_command(queue: &Arc<Queue>) -> Result<Option<Arc<Event>>> {
    queue.handle().check_no_other_call()?;
    if queue.is_exposed() && !queue.is_broken() {
        return submit(queue, &[], |command| command.marker()).map(Some);
    }
    Ok(in_flight::newest(queue, None))
}

/// Lets the driver tidy up after a finish (printf, reference counts), unless that would block.
pub fn finish_if_idle(queue: &Queue) -> Result<()> {
    if in_flight::newest(queue, None).is_some() || queue.is_broken() {
        return Ok(());
    }
    match queue.finish() {
        Err(error) if error.would_block() => Ok(()),
        result => result,
    }
}

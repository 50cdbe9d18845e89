//! Launches.

use super::submit::submit;
use super::trace;
use crate::driver::argument::Argument;
use crate::driver::handle::HasHandle;
use crate::error::Result;
use crate::geometry::linear::{Range, Triple};
use crate::objects::event::Event;
use crate::objects::kernel::Kernel;
use crate::objects::queue::Queue;
use std::sync::Arc;

/// Launches `kernel`, after setting `arguments` if they are given.
pub fn launch(
    queue: &Arc<Queue>,
    events: &[Arc<Event>],
    kernel: &Arc<Kernel>,
    range: &Range,
    arguments: Option<&[Argument]>,
) -> Result<Arc<Event>> {
    launch_as(queue, events, kernel, (range, false), arguments)
}

/// Launches one work item, as a task where the platform still has them.
pub fn task(
    queue: &Arc<Queue>,
    events: &[Arc<Event>],
    kernel: &Arc<Kernel>,
    offset: Option<Triple>,
) -> Result<Arc<Event>> {
    let mut range = Range::new(1, [1; 3])?;
    (range.local, range.offset) = (Some([1; 3]), offset);
    launch_as(queue, events, kernel, (&range, queue.handle().version() < 20), None)
}

fn launch_as(
    queue: &Arc<Queue>,
    events: &[Arc<Event>],
    kernel: &Arc<Kernel>,
    (range, as_task): (&Range, bool),
    arguments: Option<&[Argument]>,
) -> Result<Arc<Event>> {
    let event = submit(queue, events, |mut command| {
        command.hold(kernel.clone());
        kernel.with_arguments(arguments, |locked| {
            let checked = kernel.check_launch(locked, &queue.device);
            let launched = checked.and_then(|()| command.launch(locked, (!as_task).then_some(range)));
            launched.map_err(|error| kernel.explain(error, locked, &queue.device, range))
        })
    })?;
    trace::name(queue, &event, kernel.name(), range);
    Ok(event)
}

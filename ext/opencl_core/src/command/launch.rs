//! Launches.

use super::submit::submit;
use super::trace;
use crate::driver::argument::Argument;
use crate::error::Result;
use crate::geometry::linear::NdRange;
use crate::objects::event::Event;
use crate::objects::kernel::Kernel;
use crate::objects::queue::Queue;
use std::sync::Arc;

/// Launches `kernel`, after setting `arguments` if they are given.
pub fn launch(
    queue: &Arc<Queue>,
    events: &[Arc<Event>],
    kernel: &Arc<Kernel>,
    range: &NdRange,
    arguments: Option<&[Argument]>,
) -> Result<Arc<Event>> {
    let event = submit(queue, events, |mut command| {
        command.hold(kernel.clone());
        kernel.with_arguments(arguments, |locked| {
            kernel
                .check_launch(locked, queue.device())
                .and_then(|()| command.launch(locked, range))
                .map_err(|error| kernel.explain(error, locked, queue.device(), range))
        })
    })?;
    trace::record_kernel(queue, &event, kernel.name(), range);
    Ok(event)
}

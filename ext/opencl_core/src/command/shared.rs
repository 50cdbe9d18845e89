//! Freeing SVM and USM.

use super::in_flight;
use super::submit::{submit, try_flush};
use crate::callback::CallbackId;
use crate::driver::handle::HasHandle;
use crate::error::Result;
use crate::objects::event::Event;
use crate::objects::queue::Queue;
use crate::objects::shared::Allocation;
use crate::process::KeepAlive;
use std::sync::Arc;

/// Other shared memory may hold its address, so any pending command may use it. It goes once they are all done.
pub fn free(allocation: &Arc<Allocation>) -> Result<()> {
    let context = allocation.context();
    context.handle().check_no_other_call()?;
    let keep: KeepAlive = allocation.clone();
    for queue in in_flight::outlast(context, &keep) {
        try_flush(&queue);
    }
    allocation.mark_freed();
    Ok(())
}

/// With a `callback`, freeing is left to that.
pub fn enqueue_free(
    queue: &Arc<Queue>,
    events: &[Arc<Event>],
    allocations: &[Arc<Allocation>],
    callback: Option<&Arc<CallbackId>>,
) -> Result<Arc<Event>> {
    let addresses: Vec<_> = allocations
        .iter()
        .map(|allocation| allocation.address())
        .collect();
    let event = submit(queue, events, |mut command| {
        command.hold(Arc::new(allocations.to_vec()));
        command.free_svm(&addresses, callback)
    })?;
    if callback.is_none() {
        for allocation in allocations {
            free(allocation)?;
        }
    }
    Ok(event)
}

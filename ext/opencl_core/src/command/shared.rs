//! Freeing SVM and USM.

use super::in_flight;
use super::submit::{submit, try_flush};
use crate::callback::CallbackId;
use crate::driver::handle::HasHandle;
use crate::error::Result;
use crate::objects::event::Event;
use crate::objects::queue::Queue;
use crate::objects::shared::Allocation;
use crate::process::{KeepAlive, lock};
use std::sync::Arc;

/// Other shared memory may hold its address, so any pending command may use it. It goes once they are all done.
pub fn free(allocation: &Arc<Allocation>) -> Result<()> {
    allocation.context.handle().check_no_other_call()?;
    in_flight::outlast(&allocation.context, &(allocation.clone() as KeepAlive))
        .iter()
        .for_each(|queue| try_flush(queue));
    lock(&allocation.until_freed).take();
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
    allocations
        .iter()
        .filter(|_| callback.is_none())
        .try_for_each(free)?;
    Ok(event)
}

//! Ordering a command on a buffer against those that the program enqueues on it without naming any event.

use super::in_flight;
use super::submit::try_flush;
use crate::driver::handle::HasHandle;
use crate::driver::mem::Memory;
use crate::objects::event::Event;
use crate::objects::mem::Mem;
use crate::objects::queue::Queue;
use crate::process::KeepAlive;
use std::sync::Arc;

/// The pending commands of other queues on `mem`, or on anything else over the same buffer. Of a queue that runs its
/// commands in order, only the last.
pub fn earlier_commands(mem: &Mem, queue: &Arc<Queue>) -> Vec<Arc<Event>> {
    let shares_buffer = |resource: &KeepAlive| {
        let other = resource.downcast_ref::<Mem>();
        other.is_some_and(|other| Arc::ptr_eq(&other.raw().predecessors, &mem.raw().predecessors))
    };
    let mut events = Vec::new();
    for other in in_flight::busy_queues() {
        if Arc::ptr_eq(&other, queue) || !Arc::ptr_eq(other.context(), mem.context()) {
            continue;
        }
        let mut next = in_flight::newest(&other, None);
        while let Some(event) = next {
            next = in_flight::newest(&other, Some(&event));
            if event.raw.holds(shares_buffer) && !event.is_done() {
                events.push(event);
                if other.is_in_order() {
                    break;
                }
            }
        }
    }
    events
}

/// Has every later command on `mem`, or on anything else over the same buffer, wait for that of `event`.
pub fn precede_later_commands(mem: &Mem, event: &Arc<Event>) {
    let Some(queue) = event.queue() else { return };
    let ordered_queue = queue.is_in_order().then(|| queue.handle().address());
    let event = Arc::downgrade(event);
    mem.raw().predecessors.add(event, ordered_queue);
    // Those who wait for it will not know which queue to flush.
    try_flush(queue);
}

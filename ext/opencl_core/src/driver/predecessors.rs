//! The commands that every later one on a memory object follows, whatever its queue.

use super::handle::HasHandle;
use crate::generated as cl;
use crate::process::lock;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, Mutex, Weak};

struct Predecessor {
    event: Weak<dyn HasHandle>,
    /// The address of its queue, if that runs its commands in order.
    ordered_queue: Option<usize>,
}

/// A buffer shares them with its sub-buffers and images. Only arrays that wrap the buffer add any.
#[derive(Default)]
pub(crate) struct Predecessors {
    /// Spares other commands the lock.
    has_any: AtomicBool,
    list: Mutex<Vec<Predecessor>>,
}

impl Predecessors {
    pub fn add(&self, event: Weak<dyn HasHandle>, ordered_queue: Option<usize>) {
        let mut list = lock(&self.list);
        list.retain(|earlier| {
            let is_implied = ordered_queue.is_some() && earlier.ordered_queue == ordered_queue;
            !is_implied && earlier.event.strong_count() > 0
        });
        list.push(Predecessor {
            event,
            ordered_queue,
        });
        self.has_any.store(true, Relaxed);
    }

    #[inline]
    pub(super) fn has_any(&self) -> bool {
        self.has_any.load(Relaxed)
    }

    /// The events that a command on the queue at that address must wait for.
    pub(super) fn pending(&self, queue: usize) -> Vec<Arc<dyn HasHandle>> {
        let is_pending = |event: &Arc<dyn HasHandle>| {
            let status = event
                .handle()
                .number::<i32>(cl::EVENT_COMMAND_EXECUTION_STATUS);
            status.is_ok_and(|status| status > cl::COMPLETE)
        };
        let mut events: Vec<_> = lock(&self.list)
            .iter()
            .filter(|earlier| earlier.ordered_queue != Some(queue))
            .filter_map(|earlier| earlier.event.upgrade())
            .collect();
        events.retain(is_pending);
        events
    }
}

//! Events, and the count of user events that may be holding commands back.

use super::context::Context;
use super::queue::Queue;
use super::registry::{object, own, relative, relatives};
use crate::driver::event::RawEvent;
use crate::driver::handle::{HasHandle, RawHandle};
use crate::error::{Error, Result};
use crate::generated as cl;
use crate::process::{PROCESS, lock};
use std::sync::atomic::{AtomicBool, AtomicIsize, Ordering::Relaxed};
use std::sync::{Arc, Mutex};

pub struct Event {
    pub(crate) raw: RawEvent,
    /// The specification does not make an event keep its queue or context alive.
    queue: Option<Arc<Queue>>,
    /// The command's place among all that this library has enqueued; 0 for any other event.
    number: u64,
    user: Option<Box<UserEvent>>,
}

/// The state of an event that has no queue.
struct UserEvent {
    _context: Arc<Context>,
    unset: AtomicBool,
    exposed: AtomicBool,
    owners: AtomicIsize,
    /// The queues that its failure would break.
    at_risk: Mutex<Vec<Arc<Queue>>>,
}

object! { Event, EVENT, |this| this.raw.handle(),
    fn describe(handle: RawHandle) -> Result<Self> {
        let queue = relatives(&handle)?.pop();
        let raw = RawEvent::new(handle, Vec::new());
        let user = match queue {
            Some(_) => None,
            None => Some(Box::new(UserEvent::of(&raw)?)),
        };
        Ok(Self { raw, queue, number: 0, user })
    }

    fn expose(&self) {
        if let Some(user) = &self.user {
            user.exposed.store(true, Relaxed);
        }
    }

    fn count_owner(&self, change: isize) {
        if let Some(user) = &self.user {
            user.owners.fetch_add(change, Relaxed);
        }
    }
}

impl Context {
    pub fn user_event(&self) -> Result<Arc<Event>> {
        own(self.handle().new_user_event()?)
    }

    /// An event that completes with the `GLsync` at that address.
    pub fn gl_event(&self, sync: usize) -> Result<Arc<Event>> {
        own(self.handle().new_gl_event(sync)?)
    }
}

impl Event {
    pub(crate) fn of_command(raw: RawEvent, queue: Arc<Queue>, number: u64) -> Arc<Self> {
        Arc::new(Self {
            raw,
            queue: Some(queue),
            number,
            user: None,
        })
    }

    /// Whether any user event has yet to be set.
    pub(crate) fn any_unset() -> bool {
        PROCESS.unset_user_events.load(Relaxed) > 0
    }

    /// `None` for a user event.
    pub fn queue(&self) -> Option<&Arc<Queue>> {
        self.queue.as_ref()
    }

    pub(crate) fn number(&self) -> u64 {
        self.number
    }

    pub fn status(&self) -> Result<i32> {
        self.raw.status()
    }

    /// Whether the command has completed or failed.
    pub fn is_done(&self) -> bool {
        self.raw.is_done()
    }

    /// The status, if the command has failed.
    pub fn failure(&self) -> Option<i32> {
        self.status().ok().filter(|status| *status < cl::COMPLETE)
    }

    /// Completes a wait for `events`, which must be done: this is what makes their results visible to the host.
    pub fn confirm(events: &[Arc<Self>]) -> Result<()> {
        if let Some(status) = events.iter().find_map(|event| event.failure()) {
            let code = cl::EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST;
            return Err(Error::new(
                code,
                format!("a command failed with status {status}"),
            ));
        }
        RawEvent::wait(events)
    }

    pub fn set_status(&self, status: i32) -> Result<()> {
        self.raw.set_status(status)?;
        if let Some(user) = &self.user {
            user.mark_set();
            let at_risk = std::mem::take(&mut *lock(&user.at_risk));
            if status < cl::COMPLETE {
                for queue in at_risk {
                    queue.mark_broken();
                }
            }
        }
        Ok(())
    }

    /// Notes that a command of `queue` waits for this event.
    pub(crate) fn note_waiter(&self, queue: &Arc<Queue>) {
        if let Some(user) = &self.user
            && user.unset.load(Relaxed)
            && !queue.is_in_order()
            && queue.device().breaks_queues_on_failure()
        {
            lock(&user.at_risk).push(queue.clone());
        }
    }

    /// For an unset user event that no other library could set, how many [`super::registry::Owner`]s it has.
    pub fn owners_while_unset(&self) -> Option<isize> {
        let user = self.user.as_ref()?;
        if !user.unset.load(Relaxed) || user.exposed.load(Relaxed) {
            return None;
        }
        Some(user.owners.load(Relaxed))
    }
}

impl UserEvent {
    fn of(raw: &RawEvent) -> Result<Self> {
        let context = relative(raw.handle())?;
        let command_type: u32 = raw.handle().number(cl::EVENT_COMMAND_TYPE)?;
        let unset = command_type == cl::COMMAND_USER && !raw.is_done();
        if unset {
            PROCESS.unset_user_events.fetch_add(1, Relaxed);
        }
        Ok(Self {
            _context: context,
            unset: AtomicBool::new(unset),
            exposed: AtomicBool::new(false),
            owners: AtomicIsize::new(0),
            at_risk: Mutex::default(),
        })
    }

    fn mark_set(&self) {
        if self.unset.swap(false, Relaxed) {
            PROCESS.unset_user_events.fetch_sub(1, Relaxed);
        }
    }
}

impl Drop for UserEvent {
    /// A command that waits for the event holds it, so none does now.
    fn drop(&mut self) {
        self.mark_set();
    }
}

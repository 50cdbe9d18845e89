//! Events, and the count of user events that may be holding commands back.

use crate::generated as cl;
use crate::object::{object, register};
use crate::{Context, Error, Handle, Queue, Result, bell, stall};
use std::num::NonZeroU32;
use std::sync::Arc;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicBool, AtomicUsize};
use std::time::Duration;

static GATES: AtomicUsize = AtomicUsize::new(0);
static FAILURES: AtomicUsize = AtomicUsize::new(0);

/// Whether some user event is still unset.
pub(crate) fn any_gate() -> bool {
    GATES.load(Relaxed) > 0
}

/// Whether a user event was ever failed; until then, wait lists need no checking.
pub(crate) fn any_failed() -> bool {
    failures() > 0
}

pub(crate) fn failures() -> usize {
    FAILURES.load(Relaxed)
}

pub struct Event {
    pub(crate) handle: Handle,
    /// The specification does not make an event keep its queue or context alive.
    pub(crate) queue: Option<Arc<Queue>>,
    _context: Option<Arc<Context>>,
    /// The type of the command, if the driver's object is a user event that stands in for its event.
    stands_in_for: Option<NonZeroU32>,
    /// Set once the driver has said so. Each wait would ask several times.
    is_complete: AtomicBool,
    is_gate: AtomicBool,
    awaited: AtomicBool,
    exposed: AtomicBool,
    /// Whether the driver was asked to ring the [`bell`].
    rings: AtomicBool,
}

object! { Event, EVENT,
    fn describe(handle: Handle) -> Result<Self> {
        let mut event = Self::of(handle, None);
        event.queue = event.handle.relatives(cl::EVENT_COMMAND_QUEUE)?.pop();
        if event.queue.is_none() {
            event._context = Some(event.handle.context()?);
        }
        if event.handle.number::<u32>(cl::EVENT_COMMAND_TYPE)? == cl::COMMAND_USER && !event.is_done() {
            event.is_gate.store(true, Relaxed);
            GATES.fetch_add(1, Relaxed);
        }
        Ok(event)
    }

    fn expose(&self) {
        if self.is_private_gate() {
            stall::unpark();
        }
        self.exposed.store(true, Relaxed);
    }

    fn own_answer(&self, param: u32) -> Option<Vec<u8>> {
        match (param, self.stands_in_for?) {
            (cl::EVENT_COMMAND_TYPE, command_type) => Some(command_type.get().to_ne_bytes().into()),
            (cl::EVENT_COMMAND_QUEUE, _) => Some(self.queue.as_ref()?.handle.address().to_ne_bytes().into()),
            _ => None,
        }
    }
}

impl Event {
    pub(crate) fn of(handle: Handle, queue: Option<Arc<Queue>>) -> Self {
        let [is_complete, is_gate, awaited, exposed, rings] = Default::default();
        Self { handle, queue, _context: None, stands_in_for: None, is_complete, is_gate, awaited, exposed, rings }
    }

    /// An event like that of a command of `queue` that has ended with `status`.
    pub(crate) fn standing_in(queue: &Arc<Queue>, command_type: u32, status: i32) -> Result<Arc<Self>> {
        let mut event = Self::of(queue.context.user_event_handle()?, Some(queue.clone()));
        event.send_status(status)?;
        event.stands_in_for = NonZeroU32::new(command_type);
        Ok(register(event))
    }

    /// The command's queue, if it runs on this program's cores.
    pub(crate) fn cpu_queue(&self) -> Option<&Arc<Queue>> {
        self.queue.as_ref().filter(|queue| queue.device.is_cpu)
    }

    /// Sleeps until the command is done, but perhaps less, and at most for `longest`. Says whether it could: only a CPU
    /// driver is asked, since a GPU's callbacks come late.
    pub fn sleep_on(&self, longest: Duration) -> bool {
        let rings = self.rings.load(Relaxed) || (self.cpu_queue().is_some() && self.ring_when_complete().is_ok());
        if rings {
            self.rings.store(true, Relaxed);
            bell::sleep(longest, || self.is_done());
        }
        rings
    }

    pub(crate) fn note_awaited(&self) {
        self.awaited.store(true, Relaxed);
    }

    pub fn status(&self) -> Result<i32> {
        if self.is_complete.load(Acquire) && crate::is_live() {
            return Ok(cl::COMPLETE);
        }
        let status = self.handle.number(cl::EVENT_COMMAND_EXECUTION_STATUS)?;
        self.is_complete.store(status == cl::COMPLETE, Release);
        Ok(status)
    }

    /// Whether the command has completed or failed. A driver that cannot say has lost it.
    pub fn is_done(&self) -> bool {
        !self.status().is_ok_and(|status| status > cl::COMPLETE)
    }

    pub(crate) fn has_failed(&self) -> bool {
        self.status().is_ok_and(|status| status < cl::COMPLETE)
    }

    /// Sends the command on its way, without which a wait might never end.
    pub fn flush(&self) -> Result<()> {
        self.queue.as_ref().map_or(Ok(()), |queue| queue.flush())
    }

    pub fn set_status(&self, status: i32) -> Result<()> {
        if self.stands_in_for.is_some() {
            return Err(Error::new(cl::INVALID_EVENT, "it is not a user event"));
        }
        stall::unpark();
        FAILURES.fetch_add(usize::from(status < cl::COMPLETE), Relaxed);
        self.send_status(status)?;
        self.close_gate();
        Ok(())
    }

    /// Whether this is an unset user event that no other library could set.
    pub fn is_private_gate(&self) -> bool {
        self.is_gate.load(Relaxed) && !self.exposed.load(Relaxed)
    }

    fn close_gate(&self) {
        if self.is_gate.load(Relaxed) && self.is_gate.swap(false, Relaxed) {
            GATES.fetch_sub(1, Relaxed);
        }
    }
}

impl Drop for Event {
    /// Commands behind a user event that nobody can set any more stay blocked, so it goes on counting.
    fn drop(&mut self) {
        if *self.is_gate.get_mut() && (!*self.awaited.get_mut() || self.is_done()) {
            self.close_gate();
        }
    }
}

//! Command queues, and the bookkeeping that every command shares.

use crate::event::{any_failed, any_gate};
use crate::flags::QueueFlags;
use crate::generated as cl;
use crate::object::{self, object};
use crate::pressure::{self, Charge};
use crate::trace::Trace;
use crate::{Context, Device, Error, Event, Handle, Host, Keep, Mem, Result, Triple, notice, pending};
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, Weak};

pub struct Queue {
    pub(crate) handle: Handle,
    pub(crate) context: Arc<Context>,
    pub(crate) device: Arc<Device>,
    pub(crate) in_order: bool,
    pub(crate) trace: Option<Weak<Trace>>,
    /// Commands enqueued so far, and how many of them are known to be done.
    enqueued: AtomicU64,
    drained: AtomicU64,
    _charge: Charge,
}

object! { Queue, QUEUE,
    fn describe(handle: Handle) -> Result<Self> {
        let flags = QueueFlags::from_bits_retain(handle.number(cl::QUEUE_PROPERTIES)?);
        Ok(Self {
            context: handle.context()?,
            device: handle.relative(cl::QUEUE_DEVICE)?,
            in_order: !flags.contains(QueueFlags::OUT_OF_ORDER),
            trace: None,
            enqueued: AtomicU64::new(0),
            drained: AtomicU64::new(0),
            _charge: Charge::new(pressure::QUEUE),
            handle,
        })
    }
}

impl Queue {
    pub fn context(&self) -> &Arc<Context> {
        &self.context
    }

    /// The start of one command, which waits for `events`.
    pub fn after<'a>(self: &'a Arc<Self>, events: &'a [Arc<Event>]) -> Enqueue<'a> {
        Enqueue { queue: self, events }
    }

    /// An event for the end of everything enqueued so far, and the count to give [`Self::confirm`].
    pub fn fence(self: &Arc<Self>) -> Result<(Arc<Event>, u64)> {
        let event = Arc::new(Event::of(self.bare_marker()?, Some(self.clone())));
        if any_gate() {
            pending::hold(event.clone(), Vec::new());
        }
        Ok((event, self.enqueued.load(Relaxed)))
    }

    /// Completes a finish whose fence is done.
    pub fn confirm(&self, count: u64) -> Result<()> {
        self.drained.fetch_max(count, Relaxed);
        // The driver tidies up (printf, reference counts) in clFinish, but newer commands would make that block.
        if self.is_busy() { Ok(()) } else { self.finish_idle() }
    }

    fn is_busy(&self) -> bool {
        self.enqueued.load(Relaxed) > self.drained.load(Relaxed)
    }

    /// Holds `keep` until the queues that `wanted` selects have run what they have now.
    pub(crate) fn outlast(keep: &Keep, wanted: impl Fn(&Self) -> bool) {
        for queue in object::all::<Self>().iter().filter(|queue| queue.is_busy() && wanted(queue)) {
            if let Ok((fence, _)) = queue.fence() {
                pending::hold(fence, vec![keep.clone()]);
                queue.nudge();
            }
        }
        pending::extend_orphans(keep);
    }

    /// Flushes, unless a driver that runs commands inside clFlush (Oclgrind) might wait for the caller.
    fn nudge(&self) {
        if !pending::needs_caller() {
            let _ = self.flush();
        }
    }
}

impl Drop for Queue {
    /// The last release of a busy queue may block, so it is put off until the queue is idle.
    fn drop(&mut self) {
        if self.is_busy()
            && crate::is_live()
            && let (Ok(marker), Ok(reference)) = (self.bare_marker(), self.handle.retain())
        {
            self.nudge();
            let keep: Keep = Arc::new((reference, self.context.clone(), self.device.clone()));
            pending::hold(Arc::new(Event::of(marker, None)), vec![keep]);
        }
    }
}

/// One command about to be enqueued.
#[derive(Clone, Copy)]
pub struct Enqueue<'a> {
    pub(crate) queue: &'a Arc<Queue>,
    pub(crate) events: &'a [Arc<Event>],
}

/// What a command needs while it is pending, and what a trace says of it.
#[derive(Default)]
pub(crate) struct Uses<'a> {
    pub keep: Vec<Keep>,
    pub bytes: Option<usize>,
    pub kernel: Option<(&'a str, Triple, usize)>,
}

impl Uses<'_> {
    pub fn moving(bytes: usize) -> Self {
        Self { bytes: Some(bytes), ..Self::default() }
    }

    pub fn mem(self, mem: &Arc<Mem>) -> Self {
        if mem.is_pooled() { self.holding(mem.clone()) } else { self }
    }

    pub fn host(self, host: &Host) -> Self {
        self.holding(host.keep())
    }

    pub fn holding(mut self, keep: Keep) -> Self {
        self.keep.push(keep);
        self
    }

    pub fn callback(self, ticket: &Arc<notice::Ticket>) -> Self {
        self.holding(ticket.clone())
    }
}

impl Enqueue<'_> {
    pub(crate) fn check_wait_list(&self) -> Result<()> {
        // PoCL would accept the command and never run it.
        if any_failed() && self.events.iter().any(|event| event.has_failed()) {
            let code = cl::EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST;
            return Err(Error::new(code, "an event in the wait list has failed"));
        }
        // Waits poll this queue only, so commands on other queues must already be on their way.
        let queues = self.events.iter().filter_map(|event| event.queue.as_ref());
        queues.filter(|queue| !Arc::ptr_eq(queue, self.queue)).for_each(|queue| queue.nudge());
        Ok(())
    }

    /// Records a command that the driver has accepted.
    pub(crate) fn accepted(&self, handle: Handle, uses: Uses) -> Arc<Event> {
        let event = Arc::new(Event::of(handle, Some(self.queue.clone())));
        self.queue.enqueued.fetch_add(1, Relaxed);
        if let Some(trace) = self.queue.trace.as_ref().and_then(Weak::upgrade) {
            trace.record(&event, &uses);
        }
        // PoCL aborts if a user event fails a command whose event nobody holds.
        if !uses.keep.is_empty() || any_gate() {
            pending::hold(event.clone(), uses.keep);
        }
        event
    }
}

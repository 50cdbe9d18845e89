//! Command queues, and the bookkeeping that every command shares.

use crate::event::{any_failed, any_gate, failures};
use crate::flags::QueueFlags;
use crate::generated as cl;
use crate::ledger::Ledger;
use crate::object::{self, object};
use crate::pace::Waits;
use crate::pressure::{self, Charge};
use crate::staging::Staging;
use crate::stall::{self, toll};
use crate::trace::Trace;
use crate::uses::Uses;
use crate::{Context, Device, Error, Event, Handle, Keep, Result, lock, pending};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, Mutex, Weak};

pub struct Queue {
    pub(crate) handle: Handle,
    pub(crate) context: Arc<Context>,
    pub(crate) device: Arc<Device>,
    pub(crate) in_order: bool,
    pub(crate) trace: Option<Weak<Trace>>,
    pub(crate) staging: Mutex<Staging>,
    pub(crate) progress: Mutex<Progress>,
    /// Set once another library may enqueue commands that are not counted.
    exposed: AtomicBool,
    _charge: Charge,
}

#[derive(Default)]
pub(crate) struct Progress {
    /// Commands enqueued so far, and how many of them are known to be done.
    pub enqueued: u64,
    pub drained: u64,
    /// Dangling if only the ledger has the newest command's event.
    pub newest: Weak<Event>,
    pub ledger: Ledger,
    pub waits: Waits,
}

impl Progress {
    #[inline]
    pub fn count(&mut self, event: Option<&Arc<Event>>) {
        (self.enqueued, self.newest) = (self.enqueued + 1, event.map_or_else(Weak::new, Arc::downgrade));
    }

    fn newest(&mut self, queue: &Arc<Queue>) -> Option<Arc<Event>> {
        self.newest.upgrade().or_else(|| self.ledger.event_at(self.enqueued, queue))
    }
}

/// The end of what a queue held at some moment.
pub struct Fence {
    /// `None` if the queue was idle.
    pub event: Option<Arc<Event>>,
    count: u64,
    failures: usize,
}

object! { Queue, QUEUE,
    fn describe(handle: Handle) -> Result<Self> {
        let flags = QueueFlags::from_bits_retain(handle.number(cl::QUEUE_PROPERTIES)?);
        let plain = !flags.intersects(QueueFlags::OUT_OF_ORDER | QueueFlags::PROFILING) && handle.version() >= 11;
        Ok(Self {
            context: handle.context()?,
            device: handle.relative(cl::QUEUE_DEVICE)?,
            in_order: !flags.contains(QueueFlags::OUT_OF_ORDER),
            trace: None,
            staging: Mutex::default(),
            progress: Mutex::new(Progress { ledger: Ledger::new(plain), ..Progress::default() }),
            exposed: AtomicBool::new(false),
            _charge: Charge::new(pressure::QUEUE),
            handle,
        })
    }

    fn expose(&self) {
        self.exposed.store(true, Relaxed);
    }
}

impl Queue {
    pub fn context(&self) -> &Arc<Context> {
        &self.context
    }

    /// The start of one command, which waits for `events`.
    pub fn after<'a>(self: &'a Arc<Self>, events: &'a [Arc<Event>]) -> Enqueue<'a> {
        Enqueue { queue: self, events, blocking: cl::FALSE }
    }

    pub fn fence(self: &Arc<Self>) -> Result<Fence> {
        // A command whose call was interrupted is not counted yet.
        self.handle.check_turn()?;
        let mut progress = lock(&self.progress);
        let (count, idle, newest) = (progress.enqueued, progress.enqueued == progress.drained, progress.newest(self));
        drop(progress);
        let counted = !self.exposed.load(Relaxed) && crate::is_live();
        let event = match newest {
            _ if counted && idle => None,
            Some(newest) if counted && self.in_order && !any_failed() => Some(newest),
            _ => Some(self.marker()?),
        };
        Ok(Fence { event, count, failures: failures() })
    }

    fn marker(self: &Arc<Self>) -> Result<Arc<Event>> {
        self.handle.admit(toll::CALL)?;
        let marker = Arc::new(Event::of(self.bare_marker()?, Some(self.clone())));
        if any_gate() || self.handle.stalls() {
            pending::hold(marker.clone(), Vec::new(), toll::CALL);
        }
        Ok(marker)
    }

    /// Notes that `fence` is done, and says whether the commands before it are. They may not be if a user event failed.
    pub fn pass(&self, fence: &Fence) -> bool {
        let passed = fence.failures == failures();
        if passed {
            let mut progress = lock(&self.progress);
            progress.drained = progress.drained.max(fence.count);
        }
        passed
    }

    /// Lets the driver tidy up (printf, reference counts), unless other commands would make that block.
    pub fn conclude(&self) -> Result<()> {
        if self.is_busy() || self.handle.admit(toll::CALL).is_err() { Ok(()) } else { self.finish_idle() }
    }

    pub fn is_busy(&self) -> bool {
        let progress = lock(&self.progress);
        progress.enqueued > progress.drained
    }

    /// Holds `keep` until the queues that `wanted` selects have run what they have now.
    pub(crate) fn outlast(keep: &Keep, wanted: impl Fn(&Self) -> bool) {
        for queue in object::all::<Self>().iter().filter(|queue| queue.is_busy() && wanted(queue)) {
            if queue.handle.stalls() {
                // A marker might stall, and every command is in the ledger or on the pending list.
                pending::extend(Some(queue), keep);
                let newest = lock(&queue.progress).newest(queue);
                newest.into_iter().for_each(|event| pending::hold_behind(event, keep.clone()));
            } else if let Ok(marker) = queue.marker() {
                pending::hold_behind(marker, keep.clone());
                queue.nudge();
            }
        }
        pending::extend(None, keep);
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
    /// Where the driver stalls, every pending command holds its queue.
    fn drop(&mut self) {
        if crate::is_live()
            && !self.handle.stalls()
            && self.is_busy()
            && let (Ok(marker), Ok(reference)) = (self.bare_marker(), self.handle.retain())
        {
            self.nudge();
            let keep: Keep = Arc::new((reference, self.context.clone(), self.device.clone()));
            pending::hold_behind(Arc::new(Event::of(marker, None)), keep);
        }
    }
}

/// One command about to be enqueued.
#[derive(Clone, Copy)]
pub struct Enqueue<'a> {
    pub(crate) queue: &'a Arc<Queue>,
    pub(crate) events: &'a [Arc<Event>],
    pub(crate) blocking: u32,
}

impl Enqueue<'_> {
    /// Makes a transfer block in the driver. That cannot be interrupted, so it is for a short one on an idle queue.
    pub fn blocking(self) -> Self {
        Self { blocking: cl::TRUE, ..self }
    }

    #[inline]
    pub(crate) fn check(&self, uses: &Uses) -> Result<()> {
        let events = self.events.iter().map(|event| event.handle.platform());
        uses.platforms
            .into_iter()
            .filter(|it| *it != 0)
            .chain(events)
            .try_for_each(|it| self.queue.handle.check_platform(it))?;
        // Even an idle queue may share its channel with a busy one.
        self.queue.handle.admit(uses.toll().max(if self.blocking == cl::TRUE { toll::UNKNOWN } else { 0 }))?;
        self.events.iter().for_each(|event| event.note_awaited());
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
}

/// What a command gives once the driver has accepted it.
pub(crate) trait Outcome {
    fn of(next: &Enqueue, handle: Handle, uses: Uses) -> Self;
}

impl Outcome for Arc<Event> {
    fn of(next: &Enqueue, handle: Handle, uses: Uses) -> Self {
        let event = Arc::new(Event::of(handle, Some(next.queue.clone())));
        lock(&next.queue.progress).count(Some(&event));
        if let Some(trace) = next.queue.trace.as_ref().and_then(Weak::upgrade) {
            trace.record(&event, &uses);
        }
        uses.strangers.iter().filter(|_| uses.kernel.is_some()).for_each(|mem| mem.set_resident(true));
        if any_gate() && next.queue.handle.stalls() && next.queue.in_order {
            stall::park(&next.queue.handle, next.events.iter().any(|event| event.is_private_gate()), uses.toll());
        }
        // PoCL aborts if a user event fails a command whose event nobody holds.
        if !uses.keep.is_empty() || any_gate() || next.queue.handle.stalls() {
            let toll = uses.toll();
            pending::hold(event.clone(), uses.keep, toll);
        }
        event
    }
}

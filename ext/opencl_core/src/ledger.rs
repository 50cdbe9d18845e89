//! Early release of the events that a program ignores.
//!
//! Left to the garbage collector, thousands of driver events pile up, and push the driver's and the program's own data
//! out of the cache. So in a long run of commands the program holds a [`Receipt`] for each, and the event itself is
//! released as soon as it is known to be done. A receipt that is presented after that gets a stand-in.

use crate::event::{any_failed, any_gate};
use crate::generated as cl;
use crate::queue::{Outcome, Progress};
use crate::stall::Debt;
use crate::uses::Uses;
use crate::{Enqueue, Event, Handle, Queue, Result, lock};
use std::collections::{BTreeMap, VecDeque};
use std::mem::take;
use std::sync::{Arc, Mutex};

/// How many commands get their events outright: at first, and after a stand-in was needed.
const FIRST_GRACE: u32 = 1 << 10;
const LATER_GRACE: u32 = 1 << 20;
/// A program that never waits has its events looked at this often.
const BATCH: usize = 256;
/// This many small commands run for as long as it takes to wake up and release the events of a batch.
const LEAD: usize = 20;
/// With fewer entries there is too little to release to be worth waking for.
const WORTH_WAKING: usize = 64;

/// The queues whose ledgers may have entries.
static OPEN: Mutex<Vec<Arc<Queue>>> = Mutex::new(Vec::new());

/// The events of one queue for which receipts are out, in the queue's order.
#[derive(Default)]
pub(crate) struct Ledger {
    /// `None` for a queue whose events have more to tell than that they are done, or may end in any order.
    grace: Option<u32>,
    is_open: bool,
    /// The number of the receipt for the first entry, and the last entry's position in the queue.
    first: u64,
    last_position: u64,
    entries: VecDeque<Entry>,
    /// The statuses of the released events that had failed.
    failures: BTreeMap<u64, i32>,
}

/// A command has an [`Event`] only once something needs it.
struct Entry {
    debt: Debt,
    bare: Option<Handle>,
    event: Option<Arc<Event>>,
}

/// What stands for a command.
pub enum Issued {
    Event(Arc<Event>),
    /// The number of a [`Receipt`].
    Number(u64),
}

pub struct Receipt {
    pub queue: Arc<Queue>,
    pub number: u64,
    pub command_type: u32,
}

impl Entry {
    fn status(&self) -> i32 {
        let handle = self.bare.as_ref().or(self.event.as_ref().map(|event| &event.handle));
        let status = handle.map(|handle| handle.number(cl::EVENT_COMMAND_EXECUTION_STATUS));
        status.expect("an entry has one or the other").unwrap_or_else(|error| error.code())
    }

    fn event(&mut self, queue: &Arc<Queue>) -> Option<Arc<Event>> {
        if let Some(handle) = self.bare.take() {
            self.event = Some(Arc::new(Event::of(handle, Some(queue.clone()))));
        }
        self.event.clone()
    }
}

impl Ledger {
    pub fn new(suitable: bool) -> Self {
        Self { grace: suitable.then_some(FIRST_GRACE), ..Self::default() }
    }

    /// Whether commands get receipts now. Where user events can fail, a complete event vouches for no other.
    #[inline]
    pub fn is_taking(&self) -> bool {
        self.grace == Some(0) && !any_gate() && !any_failed()
    }

    /// The same, for a command that counts towards the grace.
    #[inline]
    fn takes_next(&mut self) -> bool {
        let taking = self.is_taking();
        self.grace = self.grace.map(|grace| grace.saturating_sub(1));
        taking
    }

    /// The event of the last entry, if its command is at `position`.
    pub fn event_at(&mut self, position: u64, queue: &Arc<Queue>) -> Option<Arc<Event>> {
        self.entries.back_mut().filter(|_| position == self.last_position)?.event(queue)
    }
}

impl Progress {
    /// Counts and enters a command that has only the driver's `event`.
    #[inline]
    pub fn enter_bare(&mut self, queue: &Arc<Queue>, event: Handle, toll: usize) -> u64 {
        self.count(None);
        self.enter(queue, Entry { debt: Debt::new(&event, toll), bare: Some(event), event: None })
    }

    /// Enters the newest command, and gives the number of its receipt.
    #[inline]
    fn enter(&mut self, queue: &Arc<Queue>, entry: Entry) -> u64 {
        let ledger = &mut self.ledger;
        if !ledger.is_open {
            ledger.is_open = true;
            lock(&OPEN).push(queue.clone());
        }
        let number = ledger.first + ledger.entries.len() as u64;
        ledger.last_position = self.enqueued;
        ledger.entries.push_back(entry);
        if ledger.entries.len().is_multiple_of(BATCH) {
            self.retire();
        }
        number
    }

    /// If `awaited` ends a long run, the event of a command shortly before it.
    pub fn herald(&mut self, awaited: &Event, queue: &Arc<Queue>) -> Option<Arc<Event>> {
        let entries = &mut self.ledger.entries;
        let last = entries.back().filter(|_| entries.len() >= WORTH_WAKING)?.event.as_ref().map(Arc::as_ptr);
        let is_last = [last, Some(self.newest.as_ptr())].contains(&Some(awaited));
        entries.iter_mut().nth_back(LEAD).filter(|_| is_last)?.event(queue)
    }

    #[inline(never)]
    pub fn retire(&mut self) {
        let ledger = &mut self.ledger;
        let complete = |entry: &Entry| entry.status() == cl::COMPLETE;
        let mut count = match ledger.entries.back() {
            Some(last) if complete(last) => ledger.entries.len(),
            _ => ledger.entries.partition_point(complete),
        };
        while let Some(status) = ledger.entries.get(count).map(Entry::status).filter(|status| *status < cl::COMPLETE) {
            ledger.failures.insert(ledger.first + count as u64, status);
            count += 1;
        }
        Debt::settle(ledger.entries.range_mut(..count).map(|entry| &mut entry.debt));
        ledger.entries.drain(..count);
        ledger.first += count as u64;
        if ledger.entries.is_empty() {
            self.drained = self.drained.max(ledger.last_position);
        }
    }
}

/// Releases the events that are done.
pub(crate) fn retire_all() {
    let mut open = take(&mut *lock(&OPEN));
    open.retain(|queue| {
        let mut progress = lock(&queue.progress);
        progress.retire();
        progress.ledger.is_open = !progress.ledger.entries.is_empty();
        progress.ledger.is_open
    });
    if !open.is_empty() {
        lock(&OPEN).append(&mut open);
    }
}

impl Outcome for Issued {
    #[inline]
    fn of(next: &Enqueue, handle: Handle, uses: Uses) -> Self {
        let mut progress = lock(&next.queue.progress);
        if !(uses.keep.is_empty() && uses.strangers.is_empty() && progress.ledger.takes_next()) {
            drop(progress);
            return Self::Event(Outcome::of(next, handle, uses));
        }
        Self::Number(progress.enter_bare(next.queue, handle, uses.toll()))
    }
}

impl Queue {
    /// Takes the event of a command in exchange for a receipt, or hands it back.
    pub fn enter(self: &Arc<Self>, event: Arc<Event>) -> Issued {
        let mut progress = lock(&self.progress);
        if !(std::ptr::eq(progress.newest.as_ptr(), &*event) && progress.ledger.takes_next()) {
            return Issued::Event(event);
        }
        Issued::Number(progress.enter(self, Entry { debt: Debt::default(), bare: None, event: Some(event) }))
    }
}

impl Receipt {
    pub fn redeem(&self) -> Result<Arc<Event>> {
        let ledger = &mut lock(&self.queue.progress).ledger;
        if let Some(at) = self.number.checked_sub(ledger.first) {
            return Ok(ledger.entries[at as usize].event(&self.queue).expect("an entry has one or the other"));
        }
        ledger.grace = Some(LATER_GRACE);
        let status = ledger.failures.get(&self.number).copied().unwrap_or(cl::COMPLETE);
        Event::standing_in(&self.queue, self.command_type, status)
    }
}

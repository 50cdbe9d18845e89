//! Early release of the events that a program ignores.
//!
//! Left to the garbage collector, thousands of driver events pile up, and push the driver's and the program's own data
//! out of the cache. So in a long run of commands the program holds a [`Receipt`] for each, and the event itself is
//! released as soon as it is known to be complete. A receipt that is presented after that gets a stand-in.

use crate::event::any_failed;
use crate::generated as cl;
use crate::{Event, Queue, Result, lock};
use std::collections::VecDeque;
use std::sync::{Arc, Mutex};

/// How many commands get their events outright: at first, and after a stand-in was needed.
const FIRST_GRACE: u32 = 1 << 10;
const LATER_GRACE: u32 = 1 << 20;
/// A program that never waits has its events looked at this often.
const BATCH: usize = 256;

pub struct Ledger {
    queue: Arc<Queue>,
    book: Mutex<Book>,
}

struct Book {
    grace: u32,
    /// The number of the receipt for the first of `events`.
    first: u64,
    events: VecDeque<Arc<Event>>,
}

pub struct Receipt {
    ledger: Arc<Ledger>,
    number: u64,
    command_type: u32,
}

impl Ledger {
    /// `None` for a queue whose events have more to tell than that they are complete, or may end in any order.
    pub fn of(queue: &Arc<Queue>) -> Option<Arc<Self>> {
        let book = || Mutex::new(Book { grace: FIRST_GRACE, first: 0, events: VecDeque::new() });
        let suitable = queue.in_order && !queue.profiles && queue.handle.version() >= 11;
        suitable.then(|| Arc::new(Self { queue: queue.clone(), book: book() }))
    }

    /// Takes the event of a command in exchange for a receipt, or hands it back.
    #[inline]
    pub fn enter(self: &Arc<Self>, event: Arc<Event>, command_type: u32) -> std::result::Result<Receipt, Arc<Event>> {
        let mut book = lock(&self.book);
        // A complete event must vouch for all before it: they are in the queue's order, and no user event has failed.
        let in_order = event.queue.as_ref().is_some_and(|queue| Arc::ptr_eq(queue, &self.queue))
            && book.events.back().is_none_or(|last| last.position < event.position);
        if book.grace > 0 || !in_order || any_failed() {
            book.grace = book.grace.saturating_sub(1);
            return Err(event);
        }
        let number = book.first + book.events.len() as u64;
        book.events.push_back(event);
        if book.events.len().is_multiple_of(BATCH) {
            book.retire();
        }
        Ok(Receipt { ledger: self.clone(), number, command_type })
    }

    /// Releases the events that are complete.
    pub fn retire(&self) {
        lock(&self.book).retire();
    }
}

impl Book {
    fn retire(&mut self) {
        let complete = |event: &Arc<Event>| event.status().is_ok_and(|status| status == cl::COMPLETE);
        let count = match self.events.back() {
            _ if any_failed() => 0,
            Some(last) if complete(last) => self.events.len(),
            _ => self.events.partition_point(complete),
        };
        self.events.drain(..count);
        self.first += count as u64;
    }
}

impl Receipt {
    pub fn redeem(&self) -> Result<Arc<Event>> {
        let mut book = lock(&self.ledger.book);
        if let Some(at) = self.number.checked_sub(book.first) {
            return Ok(book.events[at as usize].clone());
        }
        book.grace = LATER_GRACE;
        Event::standing_in(&self.ledger.queue, self.command_type)
    }
}

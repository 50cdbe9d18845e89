//! What unfinished commands hold.
//!
//! Completion is found by asking, since drivers drop the callbacks of failed commands. Each new entry retires up to
//! two old ones, so a command costs the same however many are pending.

use crate::event::{any_failed, any_gate};
use crate::stall::{self, Debt};
use crate::{Event, Keep, Queue, ledger, lock, notice};
use std::collections::VecDeque;
use std::sync::{Arc, Mutex};

/// Out-of-order lanes up to this long are searched whole after every wait.
const SHORT: usize = 256;

struct Entry {
    /// Declared first, so that it does not put off the release of the rest.
    _debt: Debt,
    event: Arc<Event>,
    keep: Vec<Keep>,
    /// The event stands for all the commands before it.
    is_fence: bool,
}

/// The entries of one queue, oldest first. Queues that are gone share the lane with no key.
struct Lane {
    queue: Option<usize>,
    in_order: bool,
    entries: VecDeque<Entry>,
    search_at: usize,
}

static LANES: Mutex<Vec<Lane>> = Mutex::new(Vec::new());

impl Lane {
    fn retire(&mut self, most: usize, done: &mut Vec<Entry>) {
        for _ in 0..most {
            if !self.entries.front().is_some_and(|entry| entry.event.is_done()) {
                break;
            }
            done.extend(self.entries.pop_front());
        }
    }

    fn search(&mut self, done: &mut Vec<Entry>) {
        let (finished, waiting): (VecDeque<_>, _) = self.entries.drain(..).partition(|entry| entry.event.is_done());
        done.extend(finished);
        self.entries = waiting;
        self.search_at = SHORT.max(2 * self.entries.len());
    }
}

/// Holds `event` and `keep` until the command is done.
pub(crate) fn hold(event: Arc<Event>, keep: Vec<Keep>, toll: usize) {
    let _debt = Debt::new(&event.handle, toll);
    push(Entry { _debt, event, keep, is_fence: false });
}

/// Holds `keep` until the commands before `marker` are done.
pub(crate) fn hold_behind(marker: Arc<Event>, keep: Keep) {
    push(Entry { _debt: Debt::default(), event: marker, keep: vec![keep], is_fence: true });
}

fn push(entry: Entry) {
    let event = &entry.event;
    let mut done = Vec::new();
    let mut lanes = lock(&LANES);
    let queue = event.queue.as_ref().map(|queue| queue.handle.address());
    let at = lanes.iter().position(|lane| lane.queue == queue).unwrap_or_else(|| {
        // Otherwise a program that uses each queue once, and never waits, would keep them all.
        sweep(&mut lanes, &mut done);
        let in_order = event.queue.as_ref().is_some_and(|queue| queue.in_order);
        lanes.push(Lane { queue, in_order, entries: VecDeque::new(), search_at: SHORT });
        lanes.len() - 1
    });
    let lane = &mut lanes[at];
    // Entries that only owe a toll are retired together, when the tolls have added up.
    if !(entry.keep.is_empty() && event.handle.stalls()) {
        lane.retire(2, &mut done);
    }
    if !lane.in_order && lane.entries.len() >= lane.search_at {
        lane.search(&mut done);
    }
    lane.entries.push_back(entry);
    drop(lanes);
    discard(done);
}

/// Makes the listed commands of `queue`, or of the dropped queues, hold `keep` too.
pub(crate) fn extend(queue: Option<&Queue>, keep: &Keep) {
    for lane in lock(&LANES).iter_mut().filter(|lane| lane.queue == queue.map(|queue| queue.handle.address())) {
        for entry in lane.entries.iter_mut().rev().take(if lane.in_order { 1 } else { usize::MAX }) {
            entry.keep.push(keep.clone());
            entry.is_fence |= lane.in_order;
        }
    }
}

/// Lets go of what finished commands held.
pub fn reap() {
    if crate::is_live() {
        ledger::retire_all();
        let mut done = Vec::new();
        sweep(&mut lock(&LANES), &mut done);
        discard(done);
        stall::catch_up();
    }
}

fn sweep(lanes: &mut Vec<Lane>, done: &mut Vec<Entry>) {
    lanes.retain_mut(|lane| {
        if lane.in_order && !any_failed() && lane.entries.back().is_some_and(|last| last.event.is_done()) {
            done.extend(lane.entries.drain(..));
        }
        lane.retire(usize::MAX, done);
        if (!lane.in_order || any_failed()) && (2..=SHORT).contains(&lane.entries.len()) {
            lane.search(done);
        }
        !lane.entries.is_empty()
    });
}

/// Runs with the lanes unlocked, since dropping a queue or a mapped buffer enqueues.
fn discard(done: Vec<Entry>) {
    for entry in done.iter().filter(|entry| any_failed() && entry.event.has_failed()) {
        // PoCL leaves a failed event listed under the others it waited for, and touches it when they end.
        std::mem::forget(entry.event.handle.retain());
        // A marker fails with the first command before it that does, while the others may still be pending.
        std::mem::forget(entry.is_fence.then(|| entry.keep.clone()));
    }
}

/// Whether some command cannot finish until the program acts: sets a user event, or runs a native kernel.
pub fn needs_caller() -> bool {
    any_gate() || notice::any_blocking()
}

/// Starts to track the commands of every queue, so that [`is_empty`] speaks for them all.
pub fn track_all() {
    Queue::outlast(&(Arc::new(()) as Keep), |_| true);
}

pub fn is_empty() -> bool {
    reap();
    lock(&LANES).is_empty()
}

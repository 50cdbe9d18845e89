//! The commands that are not yet known to be done. The list holds their events, and so all that they use.
//!
//! Completion is found by asking, since drivers drop the callbacks of failed commands. A wait retires its own commands
//! and all that they waited for, and a sweep goes round the rest a few at a time. So nothing costs more because much is
//! pending.

use crate::driver::enqueue::Enqueued;
use crate::driver::handle::HasHandle;
use crate::nvidia::{self, SlotReservation};
use crate::objects::context::Context;
use crate::objects::event::Event;
use crate::objects::queue::Queue;
use crate::process::{KeepAlive, is_live, lock};
use std::collections::BTreeMap;
use std::ops::RangeInclusive;
use std::sync::{Arc, Mutex};

/// How many commands are added between two sweeps.
const SWEEP_INTERVAL: usize = 32;
/// The most finished commands that room is kept for between two updates.
const MAX_SPARE: usize = 1024;

/// A queue's address, and a command's number.
type Key = (usize, u64);

struct Command {
    /// Declared first, so that it does not postpone the release of the rest.
    slots: Option<SlotReservation>,
    event: Arc<Event>,
    awaited: Box<[Arc<Event>]>,
    /// What must outlast the earlier commands of the queue too.
    outlasting: Vec<KeepAlive>,
}

struct InFlight {
    commands: BTreeMap<Key, Command>,
    count: u64,
    /// Where the next sweep starts.
    cursor: Key,
    /// Empty, and reused by [`update`]: a large allocation makes glibc merge the small blocks that launches reuse.
    spare: Vec<Command>,
}

static IN_FLIGHT: Mutex<InFlight> = Mutex::new(InFlight {
    commands: BTreeMap::new(),
    count: 0,
    cursor: (0, 0),
    spare: Vec::new(),
});

fn key_of(event: &Event) -> Option<Key> {
    let queue = event.queue()?;
    Some((queue.handle().address(), event.number()))
}

/// The keys of a queue's commands, up to and including `key`.
fn up_to((queue, number): Key) -> RangeInclusive<Key> {
    (queue, 0)..=(queue, number)
}

/// The keys of all the commands of the queue at that address.
fn all_of(queue: usize) -> RangeInclusive<Key> {
    up_to((queue, u64::MAX))
}

impl InFlight {
    /// Moves to `done` the finished commands at the front of a queue, the one at `key` if it is finished, and likewise
    /// for all that those waited for.
    fn retire(&mut self, mut key: Key, done: &mut Vec<Command>) {
        let mut awaited = Vec::new();
        loop {
            let first_new = done.len();
            let (queue, _) = key;
            if let Some(oldest_pending) = self.retire_front(queue, done)
                && oldest_pending < key
                && let Some(command) = self.remove_out_of_order(key)
            {
                done.push(command);
            }
            for command in &done[first_new..] {
                awaited.extend(command.awaited.iter().filter_map(|event| key_of(event)));
            }
            match awaited.pop() {
                Some(next) => key = next,
                None => return,
            }
        }
    }

    /// Moves to `done` the finished commands at the front of a queue, and gives the first that is left.
    fn retire_front(&mut self, queue: usize, done: &mut Vec<Command>) -> Option<Key> {
        loop {
            let (&oldest, command) = self.commands.range(all_of(queue)).next()?;
            if !command.event.is_done() {
                return Some(oldest);
            }
            done.extend(self.commands.remove(&oldest));
        }
    }

    /// Removes a finished command that has overtaken others. The one before it takes over what must outlast them.
    fn remove_out_of_order(&mut self, key: Key) -> Option<Command> {
        if !self.commands.get(&key)?.event.is_done() {
            return None;
        }
        let mut command = self.commands.remove(&key)?;
        let (_, earlier) = self.commands.range_mut(up_to(key)).next_back()?;
        earlier.outlasting.append(&mut command.outlasting);
        Some(command)
    }

    /// Looks at up to `limit` places: the front of an in-order queue, or any command of another.
    fn sweep(&mut self, limit: usize, done: &mut Vec<Command>) {
        let mut has_wrapped = false;
        for _ in 0..limit {
            let last = self.commands.last_key_value();
            if last.is_none_or(|(key, _)| *key < self.cursor) {
                if has_wrapped {
                    return;
                }
                has_wrapped = true;
                self.cursor = (0, 0);
            }
            let Some((&(queue, number), command)) = self.commands.range(self.cursor..).next()
            else {
                return;
            };
            let in_order = command
                .event
                .queue()
                .is_some_and(|queue| queue.is_in_order());
            let next_number = if in_order { u64::MAX } else { number + 1 };
            self.cursor = (queue, next_number);
            self.retire((queue, number), done);
        }
    }
}

/// Changes the list, then lets go of the commands that were found done. Dropping what they held may enqueue.
fn update<T>(change: impl FnOnce(&mut InFlight, &mut Vec<Command>) -> T) -> T {
    let mut list = lock(&IN_FLIGHT);
    let mut done = std::mem::take(&mut list.spare);
    let result = change(&mut list, &mut done);
    drop(list);
    for Command { slots, event, .. } in done.drain(..) {
        drop(slots);
        event.raw.free_resources();
        if event.failure().is_some() {
            // PoCL leaves a failed event listed under the others that it waited for, and touches it when they end.
            std::mem::forget(event.handle().retain());
        }
    }
    done.shrink_to(MAX_SPARE);
    lock(&IN_FLIGHT).spare = done;
    nvidia::catch_up();
    result
}

/// Lists a command that the driver has accepted. PoCL aborts if a command fails whose event nobody holds.
pub(super) fn add(queue: &Arc<Queue>, enqueued: Enqueued, awaited: &[Arc<Event>]) -> Arc<Event> {
    update(|list, done| {
        // Asking about the command just before is slow on a GPU, and seldom finds it done.
        if list.count % SWEEP_INTERVAL as u64 == 0 {
            list.sweep(2 * SWEEP_INTERVAL, done);
        }
        list.count += 1;
        let event = Event::of_command(enqueued.event, queue.clone(), list.count);
        let command = Command {
            slots: enqueued.slots,
            event: event.clone(),
            awaited: awaited.into(),
            outlasting: vec![],
        };
        list.commands
            .insert((queue.handle().address(), list.count), command);
        event
    })
}

/// Lets go of `events` that are done, and of all that this shows to be done. Then looks at up to `limit` other places.
pub fn retire(events: &[Arc<Event>], limit: usize) {
    if !is_live() {
        return;
    }
    update(|list, done| {
        for key in events.iter().filter_map(|event| key_of(event)) {
            list.retire(key, done);
        }
        list.sweep(limit, done);
    });
}

/// The newest listed command of `queue`; given an event, the newest that was enqueued `before` that.
pub fn newest(queue: &Queue, before: Option<&Event>) -> Option<Arc<Event>> {
    if !is_live() {
        return None;
    }
    let last_number = before.map_or(u64::MAX, |event| event.number().saturating_sub(1));
    let keys = up_to((queue.handle().address(), last_number));
    let list = lock(&IN_FLIGHT);
    let (_, command) = list.commands.range(keys).next_back()?;
    Some(command.event.clone())
}

/// The queues that have listed commands.
pub fn busy_queues() -> Vec<Arc<Queue>> {
    let list = lock(&IN_FLIGHT);
    let mut queues = Vec::new();
    let mut start = (0, 0);
    while let Some((&(queue, _), command)) = list.commands.range(start..).next() {
        queues.extend(command.event.queue().cloned());
        start = (queue, u64::MAX);
    }
    queues
}

/// Holds `keep` until every command that `context` has now is done. Gives the queues that have any.
pub(super) fn outlast(context: &Arc<Context>, keep: &KeepAlive) -> Vec<Arc<Queue>> {
    let mut queues = busy_queues();
    queues.retain(|queue| Arc::ptr_eq(queue.context(), context));
    let mut list = lock(&IN_FLIGHT);
    for queue in &queues {
        let keys = all_of(queue.handle().address());
        if let Some((_, newest)) = list.commands.range_mut(keys).next_back() {
            newest.outlasting.push(keep.clone());
        }
    }
    queues
}

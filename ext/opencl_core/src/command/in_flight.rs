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
const SWEEP_EVERY: usize = 32;

/// A queue's address, and a command's number.
type Key = (usize, u64);

struct Command {
    /// Declared first, so that it does not postpone the release of the rest.
    _slots: Option<SlotReservation>,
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
    event
        .queue()
        .map(|queue| (queue.handle().address(), event.number()))
}

fn up_to((queue, number): Key) -> RangeInclusive<Key> {
    (queue, 0)..=(queue, number)
}

impl InFlight {
    /// Moves to `done` the finished commands at the front of a queue, the one at `key` if it is finished, and likewise
    /// for all that those waited for.
    fn retire(&mut self, key: Key, done: &mut Vec<Command>) {
        let (mut next, mut followed, mut awaited) = (Some(key), done.len(), Vec::new());
        while let Some(key) = next {
            let mut pending = None;
            while let Some((&oldest, command)) =
                self.commands.range(up_to((key.0, u64::MAX))).next()
            {
                if !command.event.is_done() {
                    pending = Some(oldest);
                    break;
                }
                done.extend(self.commands.remove(&oldest));
            }
            if pending.is_some_and(|oldest| oldest < key) {
                done.extend(self.remove_out_of_order(key));
            }
            awaited.extend(
                done[followed..]
                    .iter()
                    .flat_map(|command| &command.awaited)
                    .filter_map(|it| key_of(it)),
            );
            (next, followed) = (awaited.pop(), done.len());
        }
    }

    fn remove_out_of_order(&mut self, key: Key) -> Option<Command> {
        self.commands
            .get(&key)
            .filter(|command| command.event.is_done())?;
        let mut command = self.commands.remove(&key)?;
        let (_, earlier) = self.commands.range_mut(up_to(key)).next_back()?;
        earlier.outlasting.append(&mut command.outlasting);
        Some(command)
    }

    /// Looks at up to `most` places: the front of an in-order queue, or any command of another.
    fn sweep(&mut self, most: usize, done: &mut Vec<Command>) {
        let mut wrapped = false;
        for _ in 0..most {
            if self
                .commands
                .last_key_value()
                .is_none_or(|(last, _)| *last < self.cursor)
            {
                if std::mem::replace(&mut wrapped, true) {
                    return;
                }
                self.cursor = (0, 0);
            }
            let Some((&key, command)) = self.commands.range(self.cursor..).next() else {
                return;
            };
            let in_order = command
                .event
                .queue()
                .is_some_and(|queue| queue.is_in_order());
            self.cursor = (key.0, if in_order { u64::MAX } else { key.1 + 1 });
            self.retire(key, done);
        }
    }
}

/// Changes the list, then lets go of the commands that were found done. Dropping what they held may enqueue.
fn update<T>(change: impl FnOnce(&mut InFlight, &mut Vec<Command>) -> T) -> T {
    let mut list = lock(&IN_FLIGHT);
    let mut done = std::mem::take(&mut list.spare);
    let result = change(&mut list, &mut done);
    drop(list);
    for Command { _slots, event, .. } in done.drain(..) {
        drop(_slots);
        event.raw.free_resources();
        if event.failure().is_some() {
            // PoCL leaves a failed event listed under the others that it waited for, and touches it when they end.
            std::mem::forget(event.handle().retain());
        }
    }
    done.shrink_to(1024);
    lock(&IN_FLIGHT).spare = done;
    nvidia::catch_up();
    result
}

/// Lists a command that the driver has accepted. PoCL aborts if a command fails whose event nobody holds.
pub(super) fn add(queue: &Arc<Queue>, enqueued: Enqueued, awaited: &[Arc<Event>]) -> Arc<Event> {
    update(|list, done| {
        // Asking about the command just before is slow on a GPU, and seldom finds it done.
        if list.count % SWEEP_EVERY as u64 == 0 {
            list.sweep(2 * SWEEP_EVERY, done);
        }
        list.count += 1;
        let event = Event::of_command(enqueued.event, queue.clone(), list.count);
        let command = Command {
            _slots: enqueued.slots,
            event: event.clone(),
            awaited: awaited.into(),
            outlasting: vec![],
        };
        list.commands
            .insert((queue.handle().address(), list.count), command);
        event
    })
}

/// Lets go of `events` that are done, and of all that this shows to be done. Then looks at up to `most` other places.
pub fn retire(events: &[Arc<Event>], most: usize) {
    if is_live() {
        update(|list, done| {
            events
                .iter()
                .filter_map(|event| key_of(event))
                .for_each(|key| list.retire(key, done));
            list.sweep(most, done);
        });
    }
}

/// The newest listed command of `queue`; with an `earlier` event, the newest that was enqueued before that.
pub fn newest(queue: &Queue, earlier: Option<&Event>) -> Option<Arc<Event>> {
    let last = (
        queue.handle().address(),
        earlier.map_or(u64::MAX, |event| event.number().saturating_sub(1)),
    );
    is_live().then(|| {
        lock(&IN_FLIGHT)
            .commands
            .range(up_to(last))
            .next_back()
            .map(|(_, it)| it.event.clone())
    })?
}

/// The queues that have listed commands.
pub fn busy_queues() -> Vec<Arc<Queue>> {
    let list = lock(&IN_FLIGHT);
    let after = |key| {
        list.commands
            .range(key..)
            .next()
            .and_then(|(_, command)| command.event.queue().cloned())
    };
    std::iter::successors(after((0, 0)), |queue| {
        after((queue.handle().address(), u64::MAX))
    })
    .collect()
}

/// Holds `keep` until every command that `context` has now is done. Gives the queues that have any.
pub(super) fn outlast(context: &Arc<Context>, keep: &KeepAlive) -> Vec<Arc<Queue>> {
    let mut queues = busy_queues();
    queues.retain(|queue| Arc::ptr_eq(queue.context(), context));
    let mut list = lock(&IN_FLIGHT);
    for queue in &queues {
        let newest = list
            .commands
            .range_mut(up_to((queue.handle().address(), u64::MAX)))
            .next_back();
        newest
            .into_iter()
            .for_each(|(_, command)| command.outlasting.push(keep.clone()));
    }
    queues
}

//! The commands on a device's blocks that have yet to be seen to end, and what their failures spoil.
//!
//! Drivers need not fail the commands that follow a failed one. So each command is listed with its blocks, and when it
//! has ended, its own failure or that of a block it used passes to the blocks that it wrote.

use super::block::{Access, Block, BlockId};
use opencl_core::generated as cl;
use opencl_core::{Error, Event, Queue, Result, command, lock};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use std::sync::{Arc, Mutex, Weak};

/// After this many commands, the next waits until no more than this many are pending on its queue. A loop that never
/// waits would otherwise fill the host's memory with them.
const MAX_PENDING: usize = 64;

struct Command {
    event: Arc<Event>,
    blocks: SmallVec<[(BlockId, Access); 6]>,
    is_done: bool,
}

impl Command {
    fn queue(&self) -> &Arc<Queue> {
        self.event.queue().expect("a command has a queue")
    }
}

#[derive(Default)]
pub(super) struct Pending(Mutex<State>);

#[derive(Default)]
struct State {
    /// In the order of their submission.
    commands: Vec<Command>,
    /// How many were added since [`State::settle`].
    added: usize,
    /// The blocks whose contents depend on a failed command, with its status.
    spoiled: FxHashMap<BlockId, i32>,
    /// The queues with a failure that no finish has reported.
    failed_queues: Vec<(Weak<Queue>, i32)>,
}

impl State {
    /// Marks the commands that have ended, and says whether there were any.
    fn find_done(&mut self) -> bool {
        let mut busy_queues = SmallVec::<[*const Queue; 4]>::new();
        let mut found = false;
        for command in &mut self.commands {
            let queue = Arc::as_ptr(command.queue());
            if command.is_done || busy_queues.contains(&queue) {
                continue;
            }
            command.is_done = command.event.is_done();
            found |= command.is_done;
            if !command.is_done && command.queue().is_in_order() {
                busy_queues.push(queue);
            }
        }
        found
    }

    /// Removes the commands that have ended, and passes their failures on.
    fn settle(&mut self) {
        // One that ends during a pass may have waited for one that the pass had already looked at.
        while self.find_done() {}
        self.added = 0;
        for command in self.commands.extract_if(.., |command| command.is_done) {
            let own_failure = command.event.failure();
            if let Some(status) = own_failure {
                let queue = Arc::downgrade(command.queue());
                if !self.failed_queues.iter().any(|(it, _)| it.ptr_eq(&queue)) {
                    self.failed_queues.push((queue, status));
                }
            }
            let mut ids = command.blocks.iter().map(|(id, _)| id);
            let failure = own_failure.or_else(|| ids.find_map(|id| self.spoiled.get(id).copied()));
            let Some(status) = failure else { continue };
            for (id, access) in command.blocks {
                if access == Access::Write {
                    self.spoiled.insert(id, status);
                }
            }
        }
    }
}

impl Pending {
    /// Has `enqueue` submit a command on `blocks`, after `events` and the commands of other queues on those blocks.
    pub fn submit<'a>(
        &self,
        queue: &Arc<Queue>,
        events: &[Arc<Event>],
        blocks: impl Iterator<Item = (&'a Block, Access)> + Clone,
        enqueue: impl FnOnce(&[Arc<Event>]) -> Result<Arc<Event>>,
    ) -> Result<Arc<Event>> {
        let mut events = events.to_vec();
        for (block, access) in blocks.clone() {
            block.add_conflicts(queue, access, &mut events);
        }
        let event = enqueue(&events)?;
        for (block, access) in blocks.clone() {
            block.add_use(queue, access, &event);
        }
        let mut state = lock(&self.0);
        state.commands.push(Command {
            event: event.clone(),
            blocks: blocks.map(|(block, access)| (block.id, access)).collect(),
            is_done: false,
        });
        state.added += 1;
        let added = state.added;
        drop(state);
        // Some drivers start nothing until a flush, and charge much for each.
        if added.is_power_of_two() {
            command::try_flush(queue);
        }
        Ok(event)
    }

    /// Now and then, lets go of the commands that have ended. If `queue` then has too many, gives one to wait for.
    pub fn limit(&self, queue: &Arc<Queue>) -> Option<Arc<Event>> {
        if !opencl_core::is_live() {
            return None;
        }
        let mut state = lock(&self.0);
        if state.added < MAX_PENDING {
            return None;
        }
        state.settle();
        let mut own = state
            .commands
            .iter()
            .filter(|command| Arc::ptr_eq(command.queue(), queue));
        own.nth_back(MAX_PENDING)
            .map(|command| command.event.clone())
    }

    /// Fails if the contents of a block that has just been read depend on a failed command.
    pub fn check_block(&self, block: &Block) -> Result<()> {
        let mut state = lock(&self.0);
        state.settle();
        // Nothing replaces a lent block, so it would be of no use ever again.
        let status = if block.is_lent() {
            state.spoiled.remove(&block.id)
        } else {
            state.spoiled.get(&block.id).copied()
        };
        match status {
            Some(status) => Err(failure(
                "the array's values depend on a command that",
                status,
            )),
            None => Ok(()),
        }
    }

    /// Fails, once, if a command has failed on a queue that has just been finished.
    pub fn check_queue(&self, queue: &Arc<Queue>) -> Result<()> {
        let mut state = lock(&self.0);
        state.settle();
        let queue = Arc::downgrade(queue);
        let mut own = state
            .failed_queues
            .extract_if(.., |(failed, _)| failed.ptr_eq(&queue));
        match own.next() {
            Some((_, status)) => Err(failure("a command on arrays", status)),
            None => Ok(()),
        }
    }
}

fn failure(subject: &str, status: i32) -> Error {
    Error::new(
        cl::EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST,
        format!("{subject} failed with status {status}"),
    )
}

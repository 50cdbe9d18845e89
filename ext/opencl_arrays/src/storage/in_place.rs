//! Writes to memory on the device.
//!
//! At a write nobody knows whether the pending results that read the old value will ever be used. So the write saves only
//! the elements that it replaces, and the old value is put together again if it does turn out to be needed.

use super::{LAUNCH_COST, Storage, Write};
use crate::Session;
use crate::error::Result;
use crate::graph::{Node, Operand, State, Undo, View};
use crate::run::{Outcome, Target};
use crate::runtime::{Arg, Block, Claim, Loan};
use crate::schedule::{self, Goals, Steps, Urgency};
use crate::shape::SmallVec;
use opencl_core::{Queue, lock};
use std::sync::{Arc, Mutex};

/// Once saving old values has cost as much as this many copies of the array, or launches, the array moves to a copy.
/// That bounds what an old value keeps alive, and the time to put it together.
const MAX_UNDO_COPIES: usize = 4;
const MAX_UNDO_LAUNCHES: usize = 64;

/// Takes a node's memory over at the moment of the launch, if nothing has changed since the write was planned.
struct Takeover {
    storage: Arc<Storage>,
    write: Write,
    queue: Arc<Queue>,
    /// The node that the write was planned for.
    serial: u64,
    /// The references to its block that the write itself accounts for.
    own_references: usize,
    /// The view that is written, and the node that gets its old values.
    saved: Option<(View, Arc<Node>)>,
    /// The old node and its state, to put back if the launch fails.
    taken: Mutex<Option<(Arc<Node>, State)>>,
}

impl Claim for Takeover {
    fn acquire(&self) -> Option<Arc<Block>> {
        let mut contents = lock(&self.storage.contents);
        let old = contents
            .node
            .as_ref()
            .filter(|node| node.serial == self.serial && contents.admits(self.write))?;
        let is_shared = Arc::strong_count(old) > 1;
        let old = old.clone();
        let block = old.block()?;
        if !block.is_lent() {
            // Any other reference is that of a thread that is about to read the old values.
            if Arc::strong_count(&block) > 2 + self.own_references {
                return None;
            }
            let new = Node::new(
                old.ty,
                &old.shape,
                State::Device(block.clone()),
                Some(self.queue.clone()),
            );
            let left_behind = match (old.buffer(), self.saved.clone()) {
                (Some(buffer), _) => State::Host(buffer),
                (None, Some((written, saved))) => State::Overwritten(Arc::new(Undo {
                    newer: new.clone(),
                    written,
                    saved,
                })),
                (None, None) if is_shared => return None,
                (None, None) => old.state(),
            };
            let state = old.replace_state(left_behind);
            *lock(&self.taken) = Some((old, state));
            contents.node = Some(new);
        }
        contents.version += 1;
        Some(block)
    }

    fn revert(&self) {
        let mut contents = lock(&self.storage.contents);
        contents.version -= 1;
        if let Some((old, state)) = lock(&self.taken).take() {
            old.replace_state(state);
            contents.node = Some(old);
        }
    }
}

impl Storage {
    /// No two elements of the view may have one position.
    pub(super) fn write_in_place(
        self: &Arc<Self>,
        session: &Session,
        view: &View,
        source: &Operand,
        write: Write,
    ) -> Result<bool> {
        let reads_lent = source.nodes().any(|node| node.is_lent());
        let source = session.untracked_copy(source, self.ty)?;
        // Two wrapped buffers may be the same one.
        if reads_lent {
            session.compute(&[&source])?;
        }
        let mut outcome = self.launch_write(session, view, &source, write)?;
        if outcome == Outcome::Overlaps {
            session.compute(&[&source])?;
            outcome = self.launch_write(session, view, &source, write)?;
        }
        Ok(outcome == Outcome::Launched)
    }

    fn launch_write(
        self: &Arc<Self>,
        session: &Session,
        view: &View,
        source: &Arc<Node>,
        write: Write,
    ) -> Result<Outcome> {
        let old = self.writable_node(session, view.size())?;
        let must_save = Arc::strong_count(&old) > 2 && old.buffer().is_none() && !old.is_lent();
        let saved = must_save
            .then(|| session.untracked_copy(&Operand::new(old.clone(), view.clone()), self.ty));
        let saved = saved.transpose()?;
        // A kernel that scatters cannot also gather from its target.
        if let Some(saved) = saved.as_ref().filter(|_| !view.lists.is_empty()) {
            let lists: SmallVec<_> = view.list_nodes().chain([saved]).collect();
            session.compute(&lists)?;
        }

        let roots: SmallVec<_> = view.list_nodes().chain([source]).chain(&saved).collect();
        let graph = session.graph_under(&roots)?;
        let id = graph.find(&old);
        let serial = old.serial;
        drop(old);
        let pending_save = saved
            .iter()
            .map(|saved| graph.id(saved))
            .filter(|id| graph.entries[*id].expr().is_some());
        let goals = Goals {
            nodes: &pending_save.collect::<SmallVec<_>>(),
            write: Some(schedule::Write {
                source: graph.id(source),
                view,
            }),
            keeps_only_goals: false,
        };
        let queue = session.stream()?.queue();
        let argument = |saved_block: Option<Arc<Block>>| {
            let saved = match saved_block {
                Some(block) => Some(Node::new(
                    self.ty,
                    &view.shape,
                    State::Device(block),
                    Some(queue.clone()),
                )),
                None => saved.clone(),
            };
            Arg::Claim(Arc::new(Takeover {
                storage: self.clone(),
                write,
                queue: queue.clone(),
                serial,
                own_references: usize::from(id.is_some()),
                saved: saved.map(|node| (view.clone(), node)),
                taken: Mutex::default(),
            }))
        };
        let target = Target {
            id,
            size: self.size,
            argument: &argument,
        };
        session.launch(
            &graph,
            &Steps::find(&graph, Urgency::Read),
            &goals,
            Some(&target),
        )
    }

    /// The storage's node, with memory on the device that a write of `count` elements can take over.
    fn writable_node(&self, session: &Session, count: usize) -> Result<Arc<Node>> {
        let max_cost = (MAX_UNDO_COPIES * self.size).max(MAX_UNDO_LAUNCHES * LAUNCH_COST);
        let is_over_budget = {
            let mut contents = lock(&self.contents);
            let is_over_budget = contents.undo_cost > max_cost;
            contents.undo_cost = if is_over_budget {
                0
            } else {
                contents.undo_cost
            } + count
                + LAUNCH_COST;
            is_over_budget
        };
        self.node_on_device(session, is_over_budget)
    }

    /// The storage's node, with memory on the device that no other node has. If it `must_be_unshared`, nothing else holds
    /// the node either. Another thread may change that at any time, so the last check is the caller's.
    fn node_on_device(&self, session: &Session, must_be_unshared: bool) -> Result<Arc<Node>> {
        let version = lock(&self.contents).version;
        let old = self.node();
        if let Some(node) = old.as_ref().filter(|node| node.constant().is_none()) {
            let block = session.block_of(node)?;
            let is_exclusive = node.block().is_some() && Arc::strong_count(&block) == 2;
            let is_unshared = Arc::strong_count(node) == 2;
            if block.is_lent() || (is_exclusive && (is_unshared || !must_be_unshared)) {
                return Ok(node.clone());
            }
        }
        let whole = self.operand_of(old.clone(), View::row_major(&[self.size]));
        let copy = session.device_operand(
            session.private_copy(&whole, self.ty)?,
            self.ty,
            &[self.size],
        )?;
        let copy = session.node_of(&copy, self.ty)?;
        let mut contents = lock(&self.contents);
        if contents.version == version
            && contents.holds(old.as_ref())
            && !old.as_ref().is_some_and(|old| old.is_lent())
        {
            contents.node = Some(copy.clone());
        }
        Ok(copy)
    }

    /// The memory, for a kernel of the program's to read and write.
    pub fn lend(&self, session: &Session) -> Result<Loan> {
        let stream = session.stream()?;
        stream.check_type(self.ty)?;
        loop {
            let node = self.node_on_device(session, true)?;
            let mut contents = lock(&self.contents);
            let Some(block) = node.block().filter(|_| contents.holds(Some(&node))) else {
                continue;
            };
            if block.is_lent() {
                return Ok(Loan::new(block));
            }
            if Arc::strong_count(&node) == 2 && Arc::strong_count(&block) == 2 {
                // A new node, since the kernel may outdate all that is known of this one.
                let state = State::Device(block.clone());
                contents.node = Some(Node::new(
                    self.ty,
                    &node.shape,
                    state,
                    Some(stream.queue().clone()),
                ));
                return Ok(Loan::new(block));
            }
        }
    }
}

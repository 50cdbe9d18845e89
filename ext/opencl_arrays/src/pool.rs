//! Device memory for arrays, the order of the commands that use it, and its reuse.
//!
//! A dropped block can be handed out again at once, though commands that use it are pending: later ones on the same
//! queue follow them anyway, and those on another queue wait for their events.

use opencl_core::{
    Argument, Event, HasHandle, Kernel, Mem, Memory, NdRange, Queue, RawHandle, RawMem, command,
    lock,
};
use std::collections::BTreeMap;
use std::mem::take;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Mutex, Weak};

/// Sizes are rounded up to one of eight steps between two powers of two, so that near ones share buffers.
pub fn size_class(bytes: usize) -> usize {
    bytes
        .max(1)
        .next_multiple_of((bytes.next_power_of_two() / 16).max(256))
}

/// The latest write of a block, or the latest read of it on one queue. Its event lives while it is pending.
struct Use {
    queue: usize,
    event: Weak<Event>,
    writes: bool,
}

pub struct Block {
    pub(crate) mem: Arc<Mem>,
    uses: Mutex<Vec<Use>>,
    /// How many holders may read or write it unseen: kernels that have it as an argument, or the owner of a buffer.
    loans: AtomicUsize,
    pool: Weak<Pool>,
}

impl Block {
    /// A block over a buffer of the program's.
    pub(crate) fn wrap(mem: Arc<Mem>) -> Arc<Self> {
        Arc::new(Self {
            mem,
            uses: Mutex::default(),
            loans: 1.into(),
            pool: Weak::new(),
        })
    }

    pub(crate) fn is_lent(&self) -> bool {
        self.loans.load(Relaxed) > 0
    }

    /// Adds the events that a command on `queue` must wait for before it reads or `writes` the block.
    pub(crate) fn add_awaited(&self, queue: &Queue, writes: bool, events: &mut Vec<Arc<Event>>) {
        let uses = lock(&self.uses);
        let others = uses
            .iter()
            .filter(|it| it.queue != queue.handle().address() && (writes || it.writes));
        events.extend(
            others
                .filter_map(|it| it.event.upgrade())
                .filter(|event| !event.is_done()),
        );
    }

    pub(crate) fn record(&self, queue: &Queue, writes: bool, event: &Arc<Event>) {
        let (mut uses, queue) = (lock(&self.uses), queue.handle().address());
        uses.retain(|it| {
            !writes && (it.writes || it.queue != queue) && it.event.strong_count() > 0
        });
        uses.push(Use {
            queue,
            event: Arc::downgrade(event),
            writes,
        });
    }
}

impl Drop for Block {
    fn drop(&mut self) {
        if let Some(pool) = self.pool.upgrade().filter(|_| opencl_core::is_live()) {
            pool.take_back(self.mem.clone(), take(&mut *lock(&self.uses)));
        }
    }
}

/// An array's memory as an argument of a program's own kernel. While it lives, the array stays in that memory.
pub struct Loan {
    /// The block's buffer, or a part of it.
    mem: Arc<Mem>,
    block: Arc<Block>,
}

impl Loan {
    pub(crate) fn new(block: Arc<Block>) -> Self {
        block.loans.fetch_add(1, Relaxed);
        Self {
            mem: block.mem.clone(),
            block,
        }
    }

    pub(crate) fn buffer(&self) -> &Arc<Mem> {
        &self.mem
    }

    pub(crate) fn narrow(&mut self, part: Arc<Mem>) {
        self.mem = part;
    }

    /// [`command::launch`], in order with the commands of other queues on the arrays among the kernel's arguments.
    pub fn launch(
        queue: &Arc<Queue>,
        events: &[Arc<Event>],
        kernel: &Arc<Kernel>,
        range: &NdRange,
        given: Option<&[Argument]>,
    ) -> opencl_core::Result<Arc<Event>> {
        let loans = kernel.memory_of::<Self>(given)?;
        let mut events = events.to_vec();
        loans
            .iter()
            .for_each(|loan| loan.block.add_awaited(queue, true, &mut events));
        command::launch(queue, &events, kernel, range, given).inspect(|event| {
            loans
                .iter()
                .for_each(|loan| loan.block.record(queue, true, event))
        })
    }
}

impl HasHandle for Loan {
    fn handle(&self) -> &RawHandle {
        self.mem.handle()
    }
}

impl Memory for Loan {
    fn raw(&self) -> &RawMem {
        self.mem.raw()
    }
}

impl Drop for Loan {
    fn drop(&mut self) {
        self.block.loans.fetch_sub(1, Relaxed);
    }
}

/// A block counts as at least this share of the budget, which bounds the number of small ones.
const LEAST_SHARE: usize = 1024;
/// How many budgets' worth of idle memory is kept.
const IDLE_BUDGETS: usize = 3;

pub struct Pool {
    /// How many bytes may be handed out between two garbage collections.
    budget: usize,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    /// By size, then by the time of their return.
    idle: BTreeMap<(usize, u64), (Arc<Mem>, Vec<Use>)>,
    returns: u64,
    /// These count each block as [`Pool::cost`] does.
    idle_bytes: usize,
    live_bytes: usize,
    /// The fewest live bytes since the last minor and since the last major collection.
    lowest: [usize; 2],
}

impl Pool {
    pub fn new(budget: usize) -> Arc<Self> {
        Arc::new(Self {
            budget,
            state: Mutex::default(),
        })
    }

    fn cost(&self, bytes: usize) -> usize {
        bytes.max(self.budget / LEAST_SHARE)
    }

    /// The idle block of that size that was returned last, and so is likeliest to be in a cache.
    pub fn reuse(self: &Arc<Self>, bytes: usize) -> Option<Arc<Block>> {
        let mut state = lock(&self.state);
        let key = *state
            .idle
            .range((bytes, 0)..=(bytes, u64::MAX))
            .next_back()?
            .0;
        let (mem, uses) = state.idle.remove(&key)?;
        state.idle_bytes -= self.cost(bytes);
        Some(self.hand_out(&mut state, mem, uses))
    }

    pub fn add(self: &Arc<Self>, mem: Arc<Mem>) -> Arc<Block> {
        self.hand_out(&mut lock(&self.state), mem, Vec::new())
    }

    fn hand_out(self: &Arc<Self>, state: &mut State, mem: Arc<Mem>, uses: Vec<Use>) -> Arc<Block> {
        state.live_bytes += self.cost(mem.size());
        Arc::new(Block {
            mem,
            uses: Mutex::new(uses),
            loans: 0.into(),
            pool: Arc::downgrade(self),
        })
    }

    fn take_back(&self, mem: Arc<Mem>, uses: Vec<Use>) {
        // Declared before the lock, so that the buffers are released after it.
        let mut released = Vec::new();
        let (state, cost) = (&mut *lock(&self.state), self.cost(mem.size()));
        state.live_bytes -= cost;
        state.lowest = state.lowest.map(|lowest| lowest.min(state.live_bytes));
        state.idle_bytes += cost;
        state.returns += 1;
        state.idle.insert((mem.size(), state.returns), (mem, uses));
        let largest = state
            .idle
            .last_key_value()
            .map_or(0, |((size, _), _)| *size);
        while state.idle_bytes > (IDLE_BUDGETS * self.budget).max(2 * largest) {
            let Some(&oldest) = state.idle.keys().min_by_key(|(_, returned)| returned) else {
                break;
            };
            released.extend(state.idle.remove(&oldest));
            state.idle_bytes -= self.cost(oldest.0);
        }
    }

    /// Whether so much has been handed out since the last minor or `major` collection that another is due.
    pub fn wants_collection(&self, major: bool) -> bool {
        let state = lock(&self.state);
        let lowest = state.lowest[usize::from(major)];
        state.live_bytes - lowest >= self.budget.max(lowest / if major { 2 } else { 8 })
    }

    pub fn note_collection(&self, major: bool) {
        let mut state = lock(&self.state);
        state.lowest[usize::from(major)] = state.live_bytes;
    }

    /// Gives the idle buffers back to the driver.
    pub fn clear(&self) {
        let mut state = lock(&self.state);
        state.idle_bytes = 0;
        let idle = take(&mut state.idle);
        drop(state);
        drop(idle);
    }
}

#[cfg(test)]
mod tests {
    use super::size_class;

    #[test]
    fn a_size_class_wastes_at_most_an_eighth() {
        assert_eq!(
            [0, 1, 257, 1 << 20, (1 << 20) + 1].map(size_class),
            [256, 256, 512, 1 << 20, 9 << 17]
        );
    }
}

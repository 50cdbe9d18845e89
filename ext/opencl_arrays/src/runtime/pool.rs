//! The reuse of device memory.
//!
//! A dropped block can be handed out again at once on the same queue, though commands that use it are pending: later
//! ones follow them anyway.

use super::block::{Access, Block, Uses};
use super::limits::Limits;
use opencl_core::{Mem, Queue, lock};
use std::collections::{BTreeMap, VecDeque};
use std::mem::take;
use std::sync::{Arc, Mutex};
use std::time::Duration;

/// Every block of the pool has this many bytes after those asked for, unless the device allows no buffer that large.
/// Kernels may read whole vectors past the last element.
pub const PADDING: usize = 128;

/// The share of the device's memory that dropped results may hold until the next garbage collection.
const BUDGET_SHARE: usize = 16;
/// A CPU's memory is the host's, which the rest of the program needs too.
const MAX_CPU_BUDGET: usize = 256 << 20;
/// On a CPU, new memory costs page faults and old memory cache misses. So there a minor collection is due as soon as it
/// is worth its time: after this many bytes for each microsecond that the last one took.
const BYTES_PER_COLLECTION_MICROSECOND: usize = 32 << 10;
const MIN_CPU_MINOR_BUDGET: usize = 32 << 20;
/// How many budgets' worth of idle memory is kept.
const IDLE_BUDGETS: usize = 3;
/// What the smallest buffer costs the driver.
const MIN_COST: usize = 4 << 10;

/// Sizes are rounded up to one of eight steps between two powers of two, so that near ones share buffers.
pub(super) fn size_class(bytes: usize) -> usize {
    let step = (bytes.next_power_of_two() / 16).max(256);
    bytes.max(1).next_multiple_of(step) + PADDING
}

fn cost(bytes: usize) -> usize {
    bytes.max(MIN_COST)
}

pub(super) struct Pool {
    /// How many bytes may be handed out between two garbage collections.
    budget: usize,
    is_cpu: bool,
    state: Mutex<State>,
}

struct Idle {
    mem: Arc<Mem>,
    uses: Uses,
    /// The count of returns at its own.
    returned: u64,
}

/// Its bytes count each block at its [`cost`].
#[derive(Default)]
struct State {
    /// By size, oldest first.
    idle: BTreeMap<usize, VecDeque<Idle>>,
    returns: u64,
    idle_bytes: usize,
    live_bytes: usize,
    /// The fewest live bytes since the last minor and since the last major collection.
    lowest: [usize; 2],
    /// Takes the place of the budget for minor collections.
    minor_budget: usize,
}

impl State {
    fn largest_idle(&self) -> usize {
        let mut classes = self.idle.iter().rev();
        classes
            .find(|(_, class)| !class.is_empty())
            .map_or(0, |(size, _)| *size)
    }

    fn remove_oldest(&mut self) -> Option<Idle> {
        let classes = self.idle.values_mut().filter(|class| !class.is_empty());
        let oldest = classes.min_by_key(|class| class[0].returned)?.pop_front()?;
        self.idle_bytes -= cost(oldest.mem.size());
        Some(oldest)
    }
}

impl Pool {
    pub fn new(limits: &Limits) -> Arc<Self> {
        let mut budget = limits.global_memory / BUDGET_SHARE;
        let mut minor_budget = budget;
        if limits.is_cpu {
            budget = budget.min(MAX_CPU_BUDGET);
            minor_budget = budget.min(MIN_CPU_MINOR_BUDGET);
        }
        Arc::new(Self {
            budget,
            is_cpu: limits.is_cpu,
            state: Mutex::new(State {
                minor_budget,
                ..State::default()
            }),
        })
    }

    /// The idle block of that size that was returned last, and so is likeliest to be in a cache. One that another queue
    /// is still using is passed over, since that queue may never get to it.
    pub fn reuse(self: &Arc<Self>, bytes: usize, queue: &Arc<Queue>) -> Option<Arc<Block>> {
        let mut state = lock(&self.state);
        let class = state.idle.get_mut(&bytes)?;
        let is_free = |idle: &Idle| idle.uses.conflicts(queue, Access::Write).next().is_none();
        let idle = class.remove(class.iter().rposition(is_free)?)?;
        state.idle_bytes -= cost(bytes);
        Some(self.hand_out(&mut state, idle.mem, idle.uses))
    }

    /// A block over a new buffer.
    pub fn add(self: &Arc<Self>, mem: Arc<Mem>) -> Arc<Block> {
        self.hand_out(&mut lock(&self.state), mem, Uses::default())
    }

    fn hand_out(self: &Arc<Self>, state: &mut State, mem: Arc<Mem>, uses: Uses) -> Arc<Block> {
        state.live_bytes += cost(mem.size());
        Block::new(mem, uses, Some(Arc::downgrade(self)))
    }

    pub fn take_back(&self, mem: Arc<Mem>, uses: Uses) {
        // Declared before the lock, so that the buffers are released after it.
        let mut released = Vec::new();
        let mut guard = lock(&self.state);
        let state = &mut *guard;
        let size = mem.size();
        state.live_bytes -= cost(size);
        state.lowest = state.lowest.map(|lowest| lowest.min(state.live_bytes));
        state.idle_bytes += cost(size);
        state.returns += 1;
        state.idle.entry(size).or_default().push_back(Idle {
            mem,
            uses,
            returned: state.returns,
        });
        while state.idle_bytes > IDLE_BUDGETS * self.budget
            && state.idle_bytes > 2 * cost(state.largest_idle())
            && let Some(oldest) = state.remove_oldest()
        {
            released.push(oldest);
        }
    }

    /// Whether so much has been handed out since the last minor or `major` collection that another is due.
    pub fn wants_collection(&self, major: bool) -> bool {
        let state = lock(&self.state);
        let lowest = state.lowest[usize::from(major)];
        let allowed = if major {
            self.budget.max(lowest / 2)
        } else {
            state.minor_budget.max(lowest / 8)
        };
        state.live_bytes - lowest >= allowed
    }

    pub fn note_collection(&self, major: bool, took: Duration) {
        let mut state = lock(&self.state);
        state.lowest[usize::from(major)] = state.live_bytes;
        if self.is_cpu && !major {
            let worthwhile = took.as_micros() as usize * BYTES_PER_COLLECTION_MICROSECOND;
            // One collection may have been slow only because the process was not running.
            let limit = self.budget.min(2 * state.minor_budget);
            state.minor_budget = worthwhile.max(MIN_CPU_MINOR_BUDGET).min(limit);
        }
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
    use super::{PADDING, size_class};

    #[test]
    fn a_size_class_wastes_at_most_an_eighth_and_the_padding() {
        assert_eq!(
            [0, 1, 257, 1 << 20, (1 << 20) + 1].map(|bytes| size_class(bytes) - PADDING),
            [256, 256, 512, 1 << 20, 9 << 17]
        );
    }
}

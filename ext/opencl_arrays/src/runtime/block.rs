//! The device memory of an array, and the order of the commands that use it.

use super::pool::Pool;
use opencl_core::{Event, Mem, Queue, command, lock};
use smallvec::SmallVec;
use std::mem::take;
use std::sync::atomic::{AtomicU64, AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Mutex, Weak};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Access {
    Read,
    /// A command that writes may read too.
    Write,
}

/// Tells a block from every other, also from one that gets its buffer later.
pub(super) type BlockId = u64;

/// A command that used a block. Its event lives while it is pending.
struct Use {
    /// The address of its queue.
    queue: usize,
    event: Weak<Event>,
    access: Access,
}

/// The commands that a later one on a block may have to wait for.
#[derive(Default)]
pub(super) struct Uses(SmallVec<[Use; 2]>);

fn address(queue: &Arc<Queue>) -> usize {
    Arc::as_ptr(queue) as usize
}

impl Uses {
    /// The pending commands of other queues that one on `queue` must follow.
    pub fn conflicts(
        &self,
        queue: &Arc<Queue>,
        access: Access,
    ) -> impl Iterator<Item = Arc<Event>> {
        self.0
            .iter()
            .filter(|earlier| earlier.queue != address(queue))
            .filter(move |earlier| access == Access::Write || earlier.access == Access::Write)
            .filter_map(|earlier| earlier.event.upgrade())
            .filter(|event| !event.is_done())
    }

    /// Adds a command that has waited for its conflicts, and forgets the earlier ones that must end before it does.
    /// On an out-of-order queue all are kept, since that queue's next command must wait for them too.
    fn add(&mut self, queue: &Arc<Queue>, access: Access, event: &Arc<Event>) {
        self.0.retain(|earlier| {
            let is_own_read = earlier.queue == address(queue) && earlier.access == Access::Read;
            let is_implied = queue.is_in_order() && (access == Access::Write || is_own_read);
            !is_implied && earlier.event.strong_count() > 0
        });
        self.0.push(Use {
            queue: address(queue),
            event: Arc::downgrade(event),
            access,
        });
    }
}

pub struct Block {
    pub(super) id: BlockId,
    pub(super) mem: Arc<Mem>,
    uses: Mutex<Uses>,
    /// How many kernels and commands of the program's have it as an argument.
    pub(super) loans: AtomicUsize,
    /// `None` if the buffer is the program's.
    pool: Option<Weak<Pool>>,
}

impl Block {
    pub(super) fn new(mem: Arc<Mem>, uses: Uses, pool: Option<Weak<Pool>>) -> Arc<Self> {
        static NEXT_ID: AtomicU64 = AtomicU64::new(0);
        Arc::new(Self {
            id: NEXT_ID.fetch_add(1, Relaxed),
            mem,
            uses: Mutex::new(uses),
            loans: AtomicUsize::new(0),
            pool,
        })
    }

    /// A block over a buffer of the program's.
    pub fn wrap(mem: Arc<Mem>) -> Arc<Self> {
        Self::new(mem, Uses::default(), None)
    }

    /// The size of its buffer.
    pub fn bytes(&self) -> usize {
        self.mem.size()
    }

    fn is_wrapped(&self) -> bool {
        self.pool.is_none()
    }

    /// Whether the program can read or write it unseen, through a kernel or as a buffer.
    pub fn is_lent(&self) -> bool {
        self.is_wrapped() || self.loans.load(Relaxed) > 0
    }

    /// Adds the events that a command on `queue` must wait for.
    pub(super) fn add_conflicts(
        &self,
        queue: &Arc<Queue>,
        access: Access,
        events: &mut Vec<Arc<Event>>,
    ) {
        events.extend(lock(&self.uses).conflicts(queue, access));
        if self.is_wrapped() {
            events.extend(command::earlier_commands(&self.mem, queue));
        }
    }

    pub(super) fn add_use(&self, queue: &Arc<Queue>, access: Access, event: &Arc<Event>) {
        lock(&self.uses).add(queue, access, event);
        if self.is_wrapped() {
            command::precede_later_commands(&self.mem, event);
        }
    }
}

impl Drop for Block {
    fn drop(&mut self) {
        if opencl_core::is_live()
            && let Some(pool) = self.pool.as_ref().and_then(Weak::upgrade)
        {
            let uses = take(&mut *lock(&self.uses));
            pool.take_back(self.mem.clone(), uses);
        }
    }
}

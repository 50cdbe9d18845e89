//! Reuse of buffers.
//!
//! Commands, kernels and mappings hold a pooled [`Mem`], so it comes back only when the last of them is done with it.

use crate::object::register;
use crate::{Context, Handle, Mem, MemFlags, Object, Result, lock, pending};
use std::collections::VecDeque;
use std::mem::take;
use std::sync::{Arc, Mutex, Weak};

/// Keeps the search for a size short.
const MOST_IDLE: usize = 1024;

static POOLS: Mutex<Vec<Weak<Pool>>> = Mutex::new(Vec::new());

pub struct Pool {
    idle: Mutex<Idle>,
    context: Arc<Context>,
    limit: usize,
}

#[derive(Default)]
struct Idle {
    /// Oldest first.
    buffers: VecDeque<(usize, Handle)>,
    bytes: usize,
}

impl Pool {
    /// A pool that keeps at most `limit` idle bytes.
    pub fn new(context: Arc<Context>, limit: usize) -> Arc<Self> {
        let pool = Arc::new(Self { idle: Mutex::default(), context, limit });
        let mut pools = lock(&POOLS);
        pools.retain(|pool| pool.strong_count() > 0);
        pools.push(Arc::downgrade(&pool));
        pool
    }

    /// An idle buffer of exactly `size` bytes.
    pub fn reuse(self: &Arc<Self>, size: usize) -> Result<Option<Arc<Mem>>> {
        pending::reap();
        let mut idle = lock(&self.idle);
        let at = idle.buffers.iter().rposition(|(held, _)| *held == size);
        let Some((_, handle)) = at.and_then(|at| idle.buffers.remove(at)) else { return Ok(None) };
        idle.bytes -= size;
        drop(idle);
        self.lend(handle).map(Some)
    }

    pub fn allocate(self: &Arc<Self>, size: usize) -> Result<Arc<Mem>> {
        self.lend(self.context.buffer_handle(None, MemFlags::empty(), size, None)?)
    }

    fn lend(self: &Arc<Self>, handle: Handle) -> Result<Arc<Mem>> {
        let mut mem = Mem::describe(handle)?;
        mem.pool = Some(Arc::downgrade(self));
        Ok(register(mem))
    }

    pub(crate) fn take_back(&self, handle: &Handle, size: usize) {
        let Some(handle) = (size <= self.limit).then(|| handle.retain().ok()).flatten() else { return };
        let mut idle = lock(&self.idle);
        idle.buffers.push_back((size, handle));
        idle.bytes += size;
        while idle.bytes > self.limit || idle.buffers.len() > MOST_IDLE {
            idle.bytes -= idle.buffers.pop_front().map_or(0, |(size, _)| size);
        }
    }

    pub fn idle_bytes(&self) -> usize {
        pending::reap();
        lock(&self.idle).bytes
    }

    /// Gives the idle buffers back to the driver.
    pub fn clear(&self) {
        pending::reap();
        take(&mut *lock(&self.idle));
    }

    pub fn clear_all() {
        let pools: Vec<_> = lock(&POOLS).iter().filter_map(Weak::upgrade).collect();
        pools.iter().for_each(|pool| pool.clear());
    }
}

//! Reuse of buffers.
//!
//! Commands, kernels and mappings hold a [`Mem`], so it comes back only when the last of them is done with it.

use super::context::Context;
use super::mem::Mem;
use super::registry::{at_or_below, register, register_at};
use crate::driver::handle::{HasHandle, RawHandle};
use crate::driver::mem::RawMem;
use crate::error::Result;
use crate::flags::MemFlags;
use crate::process::lock;
use std::collections::VecDeque;
use std::mem::take;
use std::sync::{Arc, Mutex};

/// Keeps the search for a size short.
const MOST_IDLE: usize = 1024;

pub struct Pool {
    idle: Mutex<Idle>,
    context: Arc<Context>,
    limit: usize,
}

#[derive(Default)]
struct Idle {
    /// Oldest first.
    buffers: VecDeque<(usize, RawHandle)>,
    bytes: usize,
}

impl Pool {
    /// A pool that keeps at most `limit` idle bytes.
    pub fn new(context: Arc<Context>, limit: usize) -> Arc<Self> {
        let pool = Arc::new(Self {
            idle: Mutex::default(),
            context,
            limit,
        });
        register_at(Arc::as_ptr(&pool) as usize, &pool);
        pool
    }

    /// An idle buffer of exactly `size` bytes.
    pub fn reuse(self: &Arc<Self>, size: usize) -> Result<Option<Arc<Mem>>> {
        let mut idle = lock(&self.idle);
        let at = idle.buffers.iter().rposition(|(held, _)| *held == size);
        let Some((_, handle)) = at.and_then(|at| idle.buffers.remove(at)) else {
            return Ok(None);
        };
        idle.bytes -= size;
        drop(idle);
        self.lend(RawMem::new(handle)?).map(Some)
    }

    pub fn allocate(self: &Arc<Self>, size: usize) -> Result<Arc<Mem>> {
        self.lend(
            self.context
                .handle()
                .new_buffer(None, MemFlags::empty(), size, None)?,
        )
    }

    fn lend(self: &Arc<Self>, raw: RawMem) -> Result<Arc<Mem>> {
        let (mut mem, pool) = (Mem::new(raw, None)?, Arc::downgrade(self));
        mem.recycle = Some(Box::new(move |raw| {
            pool.upgrade().iter().for_each(|pool| pool.take_back(raw))
        }));
        Ok(register(mem))
    }

    fn take_back(&self, raw: &RawMem) {
        let Some(handle) = (raw.size() <= self.limit)
            .then(|| raw.handle.retain().ok())
            .flatten()
        else {
            return;
        };
        let mut idle = lock(&self.idle);
        idle.buffers.push_back((raw.size(), handle));
        idle.bytes += raw.size();
        while idle.bytes > self.limit || idle.buffers.len() > MOST_IDLE {
            idle.bytes -= idle.buffers.pop_front().map_or(0, |(size, _)| size);
        }
    }

    pub fn idle_bytes(&self) -> usize {
        lock(&self.idle).bytes
    }

    /// Gives the idle buffers back to the driver.
    pub fn clear(&self) {
        take(&mut *lock(&self.idle));
    }

    pub fn clear_all() {
        at_or_below::<Self>(usize::MAX, usize::MAX)
            .iter()
            .for_each(|pool| pool.clear());
    }
}

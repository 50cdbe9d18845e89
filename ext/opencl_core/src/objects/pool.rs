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
const MAX_IDLE_BUFFERS: usize = 1024;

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
        let position = idle
            .buffers
            .iter()
            .rposition(|(idle_size, _)| *idle_size == size);
        let Some((_, handle)) = position.and_then(|position| idle.buffers.remove(position)) else {
            return Ok(None);
        };
        idle.bytes -= size;
        drop(idle);
        self.lend(RawMem::new(handle)?).map(Some)
    }

    pub fn allocate(self: &Arc<Self>, size: usize) -> Result<Arc<Mem>> {
        let context = self.context.handle();
        self.lend(context.new_buffer(None, MemFlags::empty(), size, None)?)
    }

    fn lend(self: &Arc<Self>, raw: RawMem) -> Result<Arc<Mem>> {
        let mut mem = Mem::new(raw, None)?;
        let pool = Arc::downgrade(self);
        mem.recycle = Some(Box::new(move |raw| {
            if let Some(pool) = pool.upgrade() {
                pool.take_back(raw);
            }
        }));
        Ok(register(mem))
    }

    fn take_back(&self, raw: &RawMem) {
        if raw.size() > self.limit {
            return;
        }
        let Ok(handle) = raw.handle.retain() else {
            return;
        };
        let mut idle = lock(&self.idle);
        idle.buffers.push_back((raw.size(), handle));
        idle.bytes += raw.size();
        while idle.bytes > self.limit || idle.buffers.len() > MAX_IDLE_BUFFERS {
            if let Some((size, _oldest)) = idle.buffers.pop_front() {
                idle.bytes -= size;
            }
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
        for pool in at_or_below::<Self>(usize::MAX, usize::MAX) {
            pool.clear();
        }
    }
}

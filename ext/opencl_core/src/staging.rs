//! A queue's own page-locked memory, through which short blocking reads go on a driver that stalls.
//!
//! NVIDIA's driver ends a read into ordinary memory promptly only if the call blocks, which cannot be interrupted.

use crate::generated as cl;
use crate::stall::{self, toll};
use crate::{Host, MemFlags, Queue, Result, lock};

/// Page-locked memory takes as long to make as this many reads save.
const WORTHWHILE: u32 = 64;

#[derive(Default)]
pub(crate) struct Staging {
    requests: u32,
    memory: Option<Host>,
}

impl Queue {
    /// Memory for a read of `size` bytes, if there is some and no other read has it.
    pub fn staging(&self, size: usize) -> Option<Host> {
        if !self.handle.stalls() || size > toll::STAGED_BYTES {
            return None;
        }
        let mut staging = lock(&self.staging);
        staging.requests = staging.requests.saturating_add(1);
        staging.memory.clone().filter(|memory| memory.holders() == 2)
    }

    /// Makes the memory if it has been asked for often enough, and the device is idle.
    pub fn prepare_staging(&self) {
        let mut staging = lock(&self.staging);
        if staging.memory.is_none() && staging.requests >= WORTHWHILE && stall::admit(toll::UNKNOWN).is_ok() {
            *staging = Staging { requests: 0, memory: self.page_locked().ok() };
        }
    }

    /// A mapping holds its queue, so this one gets another.
    fn page_locked(&self) -> Result<Host> {
        let queue = self.context.queue(&self.device, 0, &[], false)?;
        let mem = self.context.buffer(None, MemFlags::ALLOC_HOST_PTR, toll::STAGED_BYTES, None)?;
        queue.after(&[]).map_for_good(mem, (cl::MAP_READ | cl::MAP_WRITE).into())
    }
}

//! Moving elements between the host and a block.

use super::block::{Access, Block};
use super::stream::Stream;
use crate::error::Result;
use crate::types::{Number, Type};
use opencl_core::{Direction, Event, HostMemory, command, lock};
use std::iter::once;
use std::sync::Arc;

/// A read into the arrays' own memory passes through this many bytes at a time, which on a GPU are page-locked.
const STAGING_BYTES: usize = 1 << 20;

impl Stream<'_> {
    /// A block with the first `count` elements of `host`. Unless that will never change, the caller must `wait`.
    pub fn upload(
        &self,
        ty: Type,
        count: usize,
        host: HostMemory,
        wait: bool,
    ) -> Result<Arc<Block>> {
        let block = self.allocate(ty, count)?;
        if count == 0 {
            return Ok(block);
        }
        self.limit_pending()?;
        let size = count * ty.size();
        let pending = self.device.pending.clone();
        let queue = self.queue.clone();
        let target = block.clone();
        let event = self.call(move || {
            pending.submit(&queue, &[], once((&*target, Access::Write)), |events| {
                command::submit(&queue, events, |enqueue| {
                    enqueue.transfer(Direction::Write, (&target.mem, 0), size, &host)
                })
            })
        })?;
        if wait {
            self.runtime.wait(event)?;
        }
        Ok(block)
    }

    /// A block with a copy of `bytes`. This does not wait for the device.
    pub fn upload_bytes(&self, bytes: &[u8]) -> Result<Arc<Block>> {
        let copy = HostMemory::owned(bytes.to_vec());
        self.upload(Type::UInt8, bytes.len(), copy, false)
    }

    /// Copies `size` bytes at `offset` to the host, and waits for that.
    pub fn copy_to_host(
        &self,
        block: &Block,
        offset: usize,
        size: usize,
        host: HostMemory,
    ) -> Result<()> {
        if size == 0 {
            return Ok(());
        }
        let mut events = Vec::new();
        block.add_conflicts(&self.queue, Access::Read, &mut events);
        let source = (block.mem.clone(), offset);
        self.runtime.read(&self.queue, events, source, size, host)?;
        Ok(self.device.pending.check_block(block)?)
    }

    /// Fills `bytes` from the block at `offset`, and waits for that.
    pub fn read_bytes(&self, block: &Block, offset: usize, bytes: &mut [u8]) -> Result<()> {
        if bytes.is_empty() {
            return Ok(());
        }
        // After an interrupt the device may still write to it, so only a read that has ended puts it back.
        let staging = self.take_staging()?;
        for (number, chunk) in bytes.chunks_mut(STAGING_BYTES).enumerate() {
            let start = offset + number * STAGING_BYTES;
            self.read_to_staging(block, start, chunk.len(), staging.clone())?;
            staging.read_into(chunk)?;
        }
        let _replaced = lock(&self.device.staging).replace(staging);
        Ok(self.device.pending.check_block(block)?)
    }

    fn take_staging(&self) -> Result<HostMemory> {
        self.check_driver()?;
        if let Some(staging) = lock(&self.device.staging).take() {
            return Ok(staging);
        }
        if self.limits().is_cpu {
            return Ok(HostMemory::owned(vec![0; STAGING_BYTES]));
        }
        let queue = self.queue.clone();
        self.call(move || command::pinned_memory(&queue, STAGING_BYTES))
    }

    fn read_to_staging(
        &self,
        block: &Block,
        offset: usize,
        size: usize,
        staging: HostMemory,
    ) -> Result<()> {
        let mut events = Vec::new();
        block.add_conflicts(&self.queue, Access::Read, &mut events);
        let queue = self.queue.clone();
        let mem = block.mem.clone();
        let event = self.call(move || {
            command::submit(&queue, &events, |enqueue| {
                enqueue.transfer(Direction::Read, (&mem, offset), size, &staging)
            })
        })?;
        self.runtime.wait(event.clone())?;
        Ok(Event::confirm(&[event])?)
    }

    /// Waits for one element.
    pub fn read(&self, block: &Block, ty: Type, index: usize) -> Result<Number> {
        let mut buffer = [0; 16];
        let bytes = &mut buffer[..ty.size()];
        self.read_bytes(block, index * ty.size(), bytes)?;
        Ok(Number::from_bytes(ty, bytes))
    }
}

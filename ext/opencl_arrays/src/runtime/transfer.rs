//! Moving elements between the host and a block.

use super::block::{Access, Block};
use super::stream::Stream;
use crate::error::{Error, Kind, Result};
use crate::types::{Number, Type};
use opencl_core::{Direction, Event, HostMemory, command, lock};
use std::iter::once;
use std::sync::Arc;

/// Borrowed bytes pass through staging memory, this many at a time. On a GPU that memory is page-locked.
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
        if count > 0 {
            let event = self.start_write(&block, 0, count * ty.size(), host)?;
            if wait {
                self.runtime.wait(event)?;
            }
        }
        Ok(block)
    }

    /// A block with a copy of `bytes`. This waits for the device only if they are many, so as not to copy them whole.
    pub fn upload_bytes(&self, bytes: &[u8]) -> Result<Arc<Block>> {
        if bytes.len() <= STAGING_BYTES || command::needs_caller() {
            return self.upload(Type::UInt8, bytes.len(), copy_of(bytes)?, false);
        }
        let block = self.allocate(Type::UInt8, bytes.len())?;
        self.with_staging(|staging| {
            for (number, chunk) in bytes.chunks(STAGING_BYTES).enumerate() {
                staging.write(chunk)?;
                let offset = number * STAGING_BYTES;
                self.complete(self.start_write(&block, offset, chunk.len(), staging.clone())?)?;
            }
            Ok(())
        })?;
        Ok(block)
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
        self.with_staging(|staging| {
            for (number, chunk) in bytes.chunks_mut(STAGING_BYTES).enumerate() {
                let start = offset + number * STAGING_BYTES;
                self.complete(self.start_read(block, start, chunk.len(), staging.clone())?)?;
                staging.read_into(chunk)?;
            }
            Ok(())
        })?;
        Ok(self.device.pending.check_block(block)?)
    }

    /// Waits for one element.
    pub fn read(&self, block: &Block, ty: Type, index: usize) -> Result<Number> {
        let mut buffer = [0; 16];
        let bytes = &mut buffer[..ty.size()];
        self.read_bytes(block, index * ty.size(), bytes)?;
        Ok(Number::from_bytes(ty, bytes))
    }

    /// Gives `work` the device's staging memory, or new memory if another thread has that. After an error a command may
    /// still be using it, so then it is not kept.
    fn with_staging(&self, work: impl FnOnce(&HostMemory) -> Result<()>) -> Result<()> {
        self.check_driver()?;
        let kept = lock(&self.device.staging).take();
        let staging = match kept {
            Some(staging) => staging,
            None if self.limits().is_cpu => HostMemory::owned(vec![0; STAGING_BYTES]),
            None => {
                let queue = self.queue.clone();
                let (staging, mapped) =
                    self.call(move || command::pinned_memory(&queue, STAGING_BYTES))?;
                self.complete(mapped)?;
                staging
            }
        };
        work(&staging)?;
        let _replaced = lock(&self.device.staging).replace(staging);
        Ok(())
    }

    fn start_write(
        &self,
        block: &Arc<Block>,
        offset: usize,
        size: usize,
        host: HostMemory,
    ) -> Result<Arc<Event>> {
        self.limit_pending()?;
        let pending = self.device.pending.clone();
        let queue = self.queue.clone();
        let block = block.clone();
        self.call(move || {
            pending.submit(&queue, &[], once((&*block, Access::Write)), |events| {
                command::submit(&queue, events, |enqueue| {
                    enqueue.transfer(Direction::Write, (&block.mem, offset), size, &host)
                })
            })
        })
    }

    fn start_read(
        &self,
        block: &Block,
        offset: usize,
        size: usize,
        host: HostMemory,
    ) -> Result<Arc<Event>> {
        let mut events = Vec::new();
        block.add_conflicts(&self.queue, Access::Read, &mut events);
        let queue = self.queue.clone();
        let mem = block.mem.clone();
        self.call(move || {
            command::submit(&queue, &events, |enqueue| {
                enqueue.transfer(Direction::Read, (&mem, offset), size, &host)
            })
        })
    }

    /// Waits for a command, and fails if it did.
    fn complete(&self, event: Arc<Event>) -> Result<()> {
        self.runtime.wait(event.clone())?;
        Ok(Event::confirm(&[event])?)
    }
}

fn copy_of(bytes: &[u8]) -> Result<HostMemory> {
    let mut copy = Vec::new();
    copy.try_reserve_exact(bytes.len())
        .map_err(|_| Error::new(Kind::NoMemory, "failed to allocate memory"))?;
    copy.extend_from_slice(bytes);
    Ok(HostMemory::owned(copy))
}

//! SVM and USM allocations.
//!
//! An allocation lives until it is freed, never until it is collected: other shared memory may hold its address.
//! For the same reason any pending command may use it, so the driver frees it only once the queues have moved on.

use crate::generated as cl;
use crate::{Context, Error, Host, Keep, Origin, Queue, Result, lock};
use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, Weak};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Sharing {
    Svm,
    Usm,
}

pub struct Block {
    pub(crate) address: usize,
    size: usize,
    pub(crate) sharing: Sharing,
    pub(crate) context: Arc<Context>,
    /// The block holds itself until it is freed.
    allocated: Mutex<Option<Arc<Block>>>,
}

static BLOCKS: Mutex<BTreeMap<usize, Weak<Block>>> = Mutex::new(BTreeMap::new());

impl Block {
    pub(crate) fn new(context: &Arc<Context>, sharing: Sharing, address: usize, size: usize) -> Arc<Self> {
        let block = Arc::new(Self { address, size, sharing, context: context.clone(), allocated: Mutex::default() });
        *lock(&block.allocated) = Some(block.clone());
        lock(&BLOCKS).insert(address, Arc::downgrade(&block));
        block
    }

    pub fn address(&self) -> usize {
        self.address
    }

    pub fn sharing(&self) -> Sharing {
        self.sharing
    }

    /// The allocation that `address` points into.
    pub fn around(address: usize) -> Option<Arc<Self>> {
        let nearest = lock(&BLOCKS).range(..=address).next_back()?.1.upgrade();
        nearest.filter(|block| address - block.address < block.size)
    }

    /// The bytes from `address` to the end of the allocation.
    pub fn rest(&self, address: usize) -> usize {
        self.size - (address - self.address)
    }

    pub(crate) fn check_allocated(block: Option<&Self>) -> Result<()> {
        match block {
            Some(block) if lock(&block.allocated).is_some() => Ok(()),
            _ => Err(Error::invalid("the shared memory has been freed")),
        }
    }

    /// Checks that `context` can reach `host` by its address, and gives its allocation if this library made it.
    pub(crate) fn reached_by(context: &Arc<Context>, host: &Host) -> Result<Option<Arc<Self>>> {
        let Some(block) = Self::around(host.address()) else {
            if host.origin() == Origin::Foreign || context.devices.iter().all(|device| device.shares_system_memory()) {
                return Ok(None);
            }
            return Err(Error::invalid("ordinary host memory was given where SVM or USM is needed"));
        };
        Self::check_allocated(Some(&block))?;
        if !Arc::ptr_eq(&block.context, context) {
            return Err(Error::new(cl::INVALID_CONTEXT, "the allocation belongs to another context"));
        }
        Ok(Some(block))
    }

    /// The allocation that starts at `host`. One made through the raw functions is taken on trust.
    pub fn starting_at(context: &Arc<Context>, sharing: Sharing, host: &Host) -> Result<Arc<Self>> {
        match (Self::reached_by(context, host)?, host.address()) {
            (Some(block), address) if block.address == address && block.sharing == sharing => Ok(block),
            (None, address @ 1..) if host.origin() == Origin::Foreign => Ok(Self::new(context, sharing, address, 1)),
            _ => Err(Error::invalid("the pointer is not the start of an allocation that this call frees")),
        }
    }

    pub fn free(self: &Arc<Self>) {
        Queue::outlast(&(self.clone() as Keep), |queue| Arc::ptr_eq(&queue.context, &self.context));
        lock(&self.allocated).take();
    }
}

impl Drop for Block {
    fn drop(&mut self) {
        if crate::is_live() {
            lock(&BLOCKS).remove(&self.address);
            self.give_back();
        }
    }
}

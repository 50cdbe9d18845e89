//! A running total of what live objects cost the driver, which no garbage collector can see.

use crate::process::PROCESS;
use std::sync::atomic::Ordering::Relaxed;

// Rough costs of the objects that have no size to ask for.
pub(crate) const CONTEXT: usize = 32 << 20;
pub(crate) const PROGRAM: usize = 1 << 20;
pub(crate) const QUEUE: usize = 256 << 10;
/// The least that a memory object costs.
pub(crate) const MEM: usize = 4 << 10;

/// Bytes held by live objects.
pub fn total() -> usize {
    PROCESS.charged.load(Relaxed)
}

/// Counts towards [`total`] until dropped.
pub(crate) struct Charge(usize);

impl Charge {
    pub fn new(bytes: usize) -> Self {
        PROCESS.charged.fetch_add(bytes, Relaxed);
        Self(bytes)
    }
}

impl Drop for Charge {
    fn drop(&mut self) {
        PROCESS.charged.fetch_sub(self.0, Relaxed);
    }
}

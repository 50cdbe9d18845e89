//! A short way for the launches of a long run, which is where a binding's own time shows.
//!
//! It takes only a launch that holds nothing, waits for nothing and cannot stall. Whatever it declines, or the driver
//! refuses, the caller repeats through [`crate::Enqueue::launch`], which knows every case and explains every error.

use crate::queue::Progress;
use crate::stall::{self, toll};
use crate::{Kernel, Mem, Queue, Range, lock};
use std::sync::{Arc, MutexGuard};

/// A launch in the making. Until it is made, no other thread may use the kernel or drop a buffer that it was given.
pub struct Routine<'a> {
    queue: &'a Arc<Queue>,
    progress: MutexGuard<'a, Progress>,
    kernel: &'a Kernel,
    /// How many of the arguments are set.
    set: usize,
}

impl<'a> Routine<'a> {
    /// With the arguments that the kernel holds.
    #[inline]
    pub fn as_set(queue: &'a Arc<Queue>, kernel: &'a Kernel) -> Option<Self> {
        Self::new(queue, kernel, kernel.params().len()).filter(|_| kernel.holds_only_routine())
    }

    /// With each argument yet to be given, in order.
    #[inline]
    pub fn unset(queue: &'a Arc<Queue>, kernel: &'a Kernel) -> Option<Self> {
        Self::new(queue, kernel, 0).filter(|_| kernel.is_programs_own())
    }

    #[inline(always)]
    fn new(queue: &'a Arc<Queue>, kernel: &'a Kernel, set: usize) -> Option<Self> {
        let clear = kernel.toll() == toll::ROUTINE && (!kernel.handle.stalls() || stall::affords(toll::ROUTINE));
        let progress = lock(&queue.progress);
        (clear && progress.ledger.is_taking()).then_some(Self { queue, progress, kernel, set })
    }

    #[inline]
    pub fn number(&mut self, bytes: &[u8]) -> Option<()> {
        self.kernel.set_number(self.set, bytes).then(|| self.set += 1)
    }

    #[inline]
    pub fn buffer(&mut self, mem: &Mem) -> Option<()> {
        (mem.is_routine() && self.kernel.leave_buffer(self.set, mem)).then(|| self.set += 1)
    }

    /// Gives the number of the command's receipt.
    #[inline(always)]
    pub fn launch(mut self, range: &Range) -> Option<u64> {
        if self.set < self.kernel.params().len() || range.check().is_err() {
            return None;
        }
        let event = self.queue.bare_launch(self.kernel, range, &[]).ok()?;
        Some(self.progress.enter_bare(self.queue, event, toll::ROUTINE))
    }
}

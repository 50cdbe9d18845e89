//! Blocks as arguments of the program's own kernels.

use super::block::{Access, Block};
use super::device::Device;
use opencl_core::{
    Argument, Event, HasHandle, Kernel, Mem, Memory, NdRange, Queue, RawHandle, RawMem, command,
};
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

/// An array's memory as an argument of a program's own kernel. While it lives, the array stays in that memory.
pub struct Loan {
    /// The block's buffer, or a part of it.
    mem: Arc<Mem>,
    block: Arc<Block>,
    access: Access,
    check: Option<Box<dyn Fn() -> opencl_core::Result<()> + Send + Sync>>,
}

impl Loan {
    pub fn new(block: Arc<Block>) -> Self {
        block.loans.fetch_add(1, Relaxed);
        Self {
            mem: block.mem.clone(),
            block,
            access: Access::Write,
            check: None,
        }
    }

    pub fn buffer(&self) -> &Arc<Mem> {
        &self.mem
    }

    /// Lends only a sub-buffer of [`Self::buffer`].
    pub fn narrow(&mut self, part: Arc<Mem>) {
        self.mem = part;
    }

    /// Says that the kernel will not write.
    pub fn make_read_only(&mut self) {
        self.access = Access::Read;
    }

    /// Has each launch with this argument ask `check` first.
    pub fn check_launches(
        &mut self,
        check: impl Fn() -> opencl_core::Result<()> + Send + Sync + 'static,
    ) {
        self.check = Some(Box::new(check));
    }

    /// [`command::launch`], in order with the commands of other queues on the arrays among the kernel's arguments.
    pub fn launch(
        queue: &Arc<Queue>,
        events: &[Arc<Event>],
        kernel: &Arc<Kernel>,
        range: &NdRange,
        given: Option<&[Argument]>,
    ) -> opencl_core::Result<Arc<Event>> {
        let launch = |events: &[Arc<Event>]| command::launch(queue, events, kernel, range, given);
        let loans = kernel.memory_of::<Self>(given)?;
        if loans.is_empty() {
            return launch(events);
        }
        let pending = &Device::of(queue)?.pending;
        // The program's own launches never wait.
        pending.limit(queue);
        let blocks = loans.iter().map(|loan| (&*loan.block, loan.access));
        pending.submit(queue, events, blocks, launch)
    }
}

impl HasHandle for Loan {
    fn handle(&self) -> &RawHandle {
        self.mem.handle()
    }
}

impl Memory for Loan {
    fn raw(&self) -> &RawMem {
        self.mem.raw()
    }

    fn check_launch(&self) -> opencl_core::Result<()> {
        self.check.as_ref().map_or(Ok(()), |check| check())
    }
}

impl Drop for Loan {
    fn drop(&mut self) {
        self.block.loans.fetch_sub(1, Relaxed);
    }
}

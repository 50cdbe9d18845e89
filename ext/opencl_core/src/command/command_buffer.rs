//! Recorded command sequences (`cl_khr_command_buffer`).

use super::submit::submit_on;
use crate::driver::argument::Argument;
use crate::driver::command_buffer::RawCommandBuffer;
use crate::driver::handle::{HasHandle, RawHandle};
use crate::driver::mem::Memory;
use crate::error::{Error, Result};
use crate::generated as cl;
use crate::geometry::linear::NdRange;
use crate::objects::event::Event;
use crate::objects::kernel::Kernel;
use crate::objects::mem::Mem;
use crate::objects::queue::Queue;
use crate::objects::registry::object;
use crate::process::lock;
use std::sync::{Arc, Mutex, Weak};

pub struct CommandBuffer {
    raw: RawCommandBuffer,
    queue: Arc<Queue>,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    /// The newest command's sync point. Each command waits for the one before.
    last: Option<u32>,
    finalized: bool,
    /// What the commands use, which the specification does not make the driver retain.
    used: Vec<Argument>,
    kernels: Vec<Arc<Kernel>>,
    /// The newest replay, on a device that allows one at a time.
    replay: Weak<Event>,
}

object! { CommandBuffer, COMMAND_BUFFER, |this| &this.raw.handle,
    fn describe(_: RawHandle) -> Result<Self> {
        Err(Error::unsupported("a command buffer cannot be made from an address"))
    }
}

impl CommandBuffer {
    pub fn new(queue: &Arc<Queue>) -> Result<Arc<Self>> {
        let raw =
            RawCommandBuffer::new(queue.handle(), queue.device().handle(), queue.is_in_order())?;
        Ok(Arc::new(Self {
            raw,
            queue: queue.clone(),
            state: Mutex::default(),
        }))
    }

    fn record(
        &self,
        used: Vec<Argument>,
        command: impl FnOnce(Option<u32>) -> Result<u32>,
    ) -> Result<()> {
        self.handle().check_no_other_call()?;
        let mut state = lock(&self.state);
        if state.finalized {
            return Err(Error::unsupported(
                "the command buffer is no longer recording",
            ));
        }
        state.last = Some(command(state.last)?);
        state.used.extend(used);
        Ok(())
    }

    pub fn launch(
        &self,
        kernel: &Arc<Kernel>,
        range: &NdRange,
        arguments: Option<&[Argument]>,
    ) -> Result<()> {
        if !Arc::ptr_eq(kernel.context(), self.queue.context()) {
            return Err(Error::new(
                cl::INVALID_CONTEXT,
                "the kernel belongs to another context",
            ));
        }
        kernel.with_arguments(arguments, |locked| {
            kernel.check_launch(locked, self.queue.device())?;
            // PoCL 3.1 reads a kernel's arguments at each replay, so each launch gets a kernel of its own.
            let recorded = if self.handle().version() >= 21 {
                Arc::new(kernel.duplicate_locked(locked)?)
            } else {
                kernel.clone()
            };
            let used = locked.arguments().cloned().collect();
            self.record(used, |after| self.raw.launch(&recorded.raw, range, after))
                .map_err(|error| kernel.explain(error, locked, self.queue.device(), range))?;
            lock(&self.state).kernels.push(recorded);
            Ok(())
        })
    }

    pub fn copy(
        &self,
        (src, src_offset): (&Arc<Mem>, usize),
        (dst, dst_offset): (&Arc<Mem>, usize),
        size: usize,
    ) -> Result<()> {
        let used = vec![Argument::Mem(src.clone()), Argument::Mem(dst.clone())];
        self.record(used, |after| {
            self.raw.copy(
                (src.raw(), src_offset),
                (dst.raw(), dst_offset),
                size,
                after,
            )
        })
    }

    pub fn fill(
        &self,
        (mem, offset): (&Arc<Mem>, usize),
        pattern: &[u8],
        size: usize,
    ) -> Result<()> {
        self.record(vec![Argument::Mem(mem.clone())], |after| {
            self.raw.fill((mem.raw(), offset), pattern, size, after)
        })
    }

    pub fn finalize(&self) -> Result<()> {
        let mut state = lock(&self.state);
        if !state.finalized {
            self.raw.finalize()?;
            state.finalized = true;
        }
        Ok(())
    }

    /// The replay that must end before the next can be enqueued.
    pub fn pending_replay(&self) -> Option<Arc<Event>> {
        let replay = lock(&self.state).replay.upgrade();
        replay.filter(|event| !event.is_done())
    }

    pub fn replay(self: &Arc<Self>, events: &[Arc<Event>]) -> Result<Arc<Event>> {
        // It runs on the handle that it was recorded for.
        let event = submit_on(&self.queue, false, events, |mut command| {
            let state = lock(&self.state);
            if !state.finalized {
                return Err(Error::unsupported("the command buffer is still recording"));
            }
            for argument in &state.used {
                command.argument(argument)?;
            }
            drop(state);
            command.hold(self.clone());
            self.raw.replay(command)
        })?;
        if !self.raw.allows_simultaneous_use() {
            lock(&self.state).replay = Arc::downgrade(&event);
        }
        Ok(event)
    }
}

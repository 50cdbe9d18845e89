//! Recorded command sequences (`cl_khr_command_buffer`).

use crate::argument::SharedOwner;
use crate::generated as cl;
use crate::object::object;
use crate::stall::toll;
use crate::uses::Uses;
use crate::{Argument, Block, Error, Event, Handle, Keep, Kernel, Mem, Query, Queue, Range, Result, device, lock};
use std::slice;
use std::sync::{Arc, Mutex, Weak};

const EXTENSION: &str = "cl_khr_command_buffer";

/// The extension is provisional, and its calls differ between the revisions 0.9.x.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Revision(u32);

impl Revision {
    /// Commands take a property list from here on.
    pub const WITH_PROPERTIES: Self = Self(5);
    /// From here on an in-order queue can always replay a pending buffer.
    const ALWAYS_SIMULTANEOUS: Self = Self(8);
    const NEWEST: Self = Self(8);

    fn of(queue: &Queue) -> Result<Self> {
        device::require(slice::from_ref(&queue.device), &[EXTENSION])?;
        let listed = queue.device.handle.info(Query::Own, cl::DEVICE_EXTENSIONS_WITH_VERSION, None).unwrap_or_default();
        let mut entries = listed.chunks_exact(4 + cl::NAME_VERSION_MAX_NAME_SIZE as usize);
        let entry = entries.find(|entry| entry[4..].split(|byte| *byte == 0).next() == Some(EXTENSION.as_bytes()));
        let version = entry.and_then(<[u8]>::first_chunk).map_or(0, |bytes| u32::from_ne_bytes(*bytes));
        match (version >> 22, (version >> 12) & 0x3FF, version & 0xFFF) {
            (0, 9, patch) if Self(patch) <= Self::NEWEST => Ok(Self(patch)),
            (major, minor, patch) => Err(Error::unsupported(format!(
                "{EXTENSION} revision {major}.{minor}.{patch} is unknown; 0.9.0 to 0.9.{} are supported",
                Self::NEWEST.0
            ))),
        }
    }
}

pub struct CommandBuffer {
    pub(crate) handle: Handle,
    pub(crate) queue: Arc<Queue>,
    pub(crate) revision: Revision,
    simultaneous: bool,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    /// The newest command's sync point. Each command waits for the one before.
    last: Option<u32>,
    finalized: bool,
    keep: Vec<Keep>,
    blocks: Vec<Weak<Block>>,
    replay: Option<Arc<Event>>,
}

object! { CommandBuffer, COMMAND_BUFFER,
    fn describe(_: Handle) -> Result<Self> {
        Err(Error::unsupported("a command buffer cannot be made from an address"))
    }
}

impl CommandBuffer {
    pub fn new(queue: &Arc<Queue>) -> Result<Arc<Self>> {
        let revision = Revision::of(queue)?;
        let capabilities: u64 = queue.device.handle.number(cl::DEVICE_COMMAND_BUFFER_CAPABILITIES_KHR)?;
        let always = revision >= Revision::ALWAYS_SIMULTANEOUS;
        let by_flag = !always && capabilities & SIMULTANEOUS_CAPABILITY != 0;
        let properties = [cl::COMMAND_BUFFER_FLAGS_KHR.into(), SIMULTANEOUS_FLAG];
        let handle = queue.command_buffer_handle(by_flag.then_some(&properties))?;
        let simultaneous = by_flag || (always && queue.in_order);
        Ok(Arc::new(Self { handle, queue: queue.clone(), revision, simultaneous, state: Mutex::default() }))
    }

    fn record(&self, keep: Vec<Keep>, send: impl FnOnce(&[u32]) -> Result<u32>) -> Result<()> {
        let mut state = lock(&self.state);
        if state.finalized {
            return Err(Error::unsupported("the command buffer is no longer recording"));
        }
        state.last = Some(send(state.last.as_slice())?);
        state.keep.extend(keep);
        Ok(())
    }

    pub fn launch(&self, kernel: &Arc<Kernel>, range: &Range, given: Option<&[Argument]>) -> Result<()> {
        self.handle.admit(toll::CALL)?;
        let mut arguments = Vec::new();
        let uses = kernel.uses(&self.queue.device, range, given, |argument| arguments.push(argument.clone()))?.keep;
        let blocks: Vec<_> = arguments.iter().filter_map(block_of).collect();
        // PoCL 3.1 reads a kernel's arguments at each replay, so each launch gets a kernel of its own.
        let kernel = if self.handle.version() >= 21 { kernel.duplicate()? } else { kernel.clone() };
        self.record(vec![kernel.clone(), Arc::new((arguments, uses))], |after| {
            self.send_launch(&kernel, range, after)
        })?;
        lock(&self.state).blocks.extend(blocks);
        Ok(())
    }

    pub fn copy(&self, from: (&Arc<Mem>, usize), to: (&Arc<Mem>, usize), size: usize) -> Result<()> {
        [from.0, to.0].iter().try_for_each(|mem| self.handle.check_platform(mem.handle.platform()))?;
        self.record(vec![from.0.clone(), to.0.clone(), Arc::new(to.0.touch())], |after| {
            self.send_copy(from, to, size, after)
        })
    }

    pub fn fill(&self, mem: &Arc<Mem>, pattern: &[u8], offset: usize, size: usize) -> Result<()> {
        self.handle.check_platform(mem.handle.platform())?;
        self.record(vec![mem.clone(), Arc::new(mem.touch())], |after| self.send_fill(mem, pattern, offset, size, after))
    }

    pub fn finalize(&self) -> Result<()> {
        let mut state = lock(&self.state);
        if !state.finalized {
            self.send_finalize()?;
            state.finalized = true;
        }
        Ok(())
    }

    /// The replay that must end before the next can be enqueued, on a device that allows one at a time.
    pub fn obstacle(&self) -> Option<Arc<Event>> {
        lock(&self.state).replay.clone().filter(|event| !event.is_done())
    }

    pub fn replay(self: &Arc<Self>, events: &[Arc<Event>]) -> Result<Arc<Event>> {
        let state = lock(&self.state);
        if !state.finalized {
            return Err(Error::unsupported("the command buffer is still recording"));
        }
        state.blocks.iter().try_for_each(|block| Block::check_allocated(block.upgrade().as_deref()))?;
        drop(state);
        let event = self.queue.after(events).send_replay(self, Uses::default().holding(self.clone()))?;
        if !self.simultaneous {
            lock(&self.state).replay = Some(event.clone());
        }
        Ok(event)
    }
}

// The registry has moved these two out of the extension; they hold up to revision 0.9.7.
const SIMULTANEOUS_CAPABILITY: u64 = 1 << 2;
const SIMULTANEOUS_FLAG: u64 = 1;

fn block_of(argument: &Argument) -> Option<Weak<Block>> {
    let Argument::Shared(shared) = argument else { return None };
    let SharedOwner::Block(block) = &shared.owner else { return None };
    Some(block.clone())
}

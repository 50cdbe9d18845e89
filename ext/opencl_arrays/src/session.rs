//! Allocating, compiling, launching and reading, on the queue of one call of the program's.

use crate::device::Device;
use crate::error::{Error, Kind, Result};
use crate::pool::{Block, size_class};
use crate::types::{Number, Type};
use opencl_core::command;
use opencl_core::{
    Argument, Build, Direction, Event, HostMemory, MemFlags, NdRange, Program, Queue, lock,
};
use std::any::Any;
use std::hash::{Hash, Hasher};
use std::sync::Arc;

/// How many commands may be pending before the next waits for half of them. A loop that never waits would otherwise
/// fill the host's memory with them.
const MOST_PENDING: usize = 128;

pub type Outcome = Box<dyn Any + Send>;
/// A call into the core that can be made on any thread, and repeated.
pub type Attempt = Box<dyn Fn() -> opencl_core::Result<Outcome> + Send + Sync>;

/// What only the language binding can do. Each of these may let other threads use arrays, or end with an interrupt, so
/// no lock is held across them.
pub trait Runtime {
    fn call(&self, attempt: Attempt) -> Result<Outcome>;
    /// As `call`, for one that runs the compiler.
    fn compile(&self, attempt: Attempt) -> Result<Outcome>;
    fn wait(&self, event: Arc<Event>) -> Result<()>;
    /// Reads bytes from a buffer at an offset, after the events, and waits for that.
    fn read(
        &self,
        events: Vec<Arc<Event>>,
        from: (Arc<opencl_core::Mem>, usize),
        size: usize,
        to: HostMemory,
    ) -> Result<()>;
    fn collect_garbage(&self, major: bool) -> Result<()>;
}

pub struct Session<'a> {
    pub device: Arc<Device>,
    pub(crate) queue: Arc<Queue>,
    runtime: &'a dyn Runtime,
}

/// Gives the block to write, at the last moment; or `None`, which calls the launch off.
pub type Claim = Box<dyn Fn() -> Option<Arc<Block>> + Send + Sync>;

pub enum Arg {
    Read(Arc<Block>),
    Write(Arc<Block>),
    Claim(Claim),
    Number(Number),
}

impl Arg {
    pub fn uint(value: usize) -> Self {
        Self::Number(Number::integer(Type::UInt32, value as i128))
    }

    pub fn ulong(value: usize) -> Self {
        Self::Number(Number::integer(Type::UInt64, value as i128))
    }
}

/// Gathers the bytes that a value hashes, which unlike their hash cannot be those of another value.
struct Key(Vec<u8>);

impl Hasher for Key {
    fn write(&mut self, bytes: &[u8]) {
        self.0.extend_from_slice(bytes);
    }

    fn finish(&self) -> u64 {
        unreachable!("a key is compared whole")
    }
}

fn boxed<T: Send + 'static>(
    attempt: impl Fn() -> opencl_core::Result<T> + Send + Sync + 'static,
) -> Attempt {
    Box::new(move || attempt().map(|result| Box::new(result) as Outcome))
}

fn unboxed<T: 'static>(outcome: Outcome) -> T {
    *outcome
        .downcast()
        .expect("the runtime gives what the attempt gave")
}

/// Has `enqueue` submit a command that reads or writes `blocks`, after their commands on other queues.
fn ordered(
    queue: &Queue,
    blocks: &[(Arc<Block>, bool)],
    enqueue: impl FnOnce(&[Arc<Event>]) -> opencl_core::Result<Arc<Event>>,
) -> opencl_core::Result<Arc<Event>> {
    let mut events = Vec::new();
    blocks
        .iter()
        .for_each(|(block, writes)| block.add_awaited(queue, *writes, &mut events));
    enqueue(&events).inspect(|event| {
        blocks
            .iter()
            .for_each(|(block, writes)| block.record(queue, *writes, event))
    })
}

impl<'a> Session<'a> {
    pub fn new(queue: Arc<Queue>, runtime: &'a dyn Runtime) -> Result<Self> {
        if !queue.is_in_order() {
            return Err(Error::new(Kind::Argument, "arrays need an in-order queue"));
        }
        Ok(Self {
            device: Device::of(&queue)?,
            queue,
            runtime,
        })
    }

    pub(crate) fn call<T: Send + 'static>(
        &self,
        attempt: impl Fn() -> opencl_core::Result<T> + Send + Sync + 'static,
    ) -> Result<T> {
        self.runtime.call(boxed(attempt)).map(unboxed)
    }

    /// Memory for `count` elements. It is not cleared.
    pub fn allocate(&self, ty: Type, count: usize) -> Result<Arc<Block>> {
        let Device {
            pool,
            context,
            most_allocation,
            ..
        } = &*self.device;
        let bytes = size_class(self.device.bytes(ty, count)?).min(*most_allocation);
        for major in [false, true] {
            if let Some(block) = pool.reuse(bytes) {
                return Ok(block);
            }
            if !pool.wants_collection(major) {
                break;
            }
            self.runtime.collect_garbage(major)?;
            pool.note_collection(major);
        }
        let context = context.clone();
        let create = || {
            Ok(pool.add(self.call(move || context.buffer(None, MemFlags::empty(), bytes, None))?))
        };
        pool.reuse(bytes).map_or_else(create, Ok)
    }

    /// The program with that `key`, which must tell its source from every other. It follows kernels/prelude.cl.
    pub fn program(&self, key: impl Hash, source: impl FnOnce() -> String) -> Result<Arc<Program>> {
        let mut bytes = Key(Vec::with_capacity(256));
        key.hash(&mut bytes);
        if let Some(program) = self.device.known_program(&bytes.0) {
            return Ok(program);
        }
        let (device, sources) = (
            self.device.clone(),
            [
                include_str!("../kernels/prelude.cl").into(),
                source().into(),
            ],
        );
        let options = match device.divides_exactly {
            true => c"-w -cl-kernel-arg-info -cl-fp32-correctly-rounded-divide-sqrt",
            false => c"-w -cl-kernel-arg-info",
        };
        // The compiler's thread keeps the program, so that an interrupt does not waste the build.
        let build = move || {
            let program = device.context.program_from_source(&sources)?;
            program.build(&Build {
                devices: vec![device.device.clone()],
                options: options.into(),
            })?;
            device.keep_program(bytes.0.clone(), program.clone());
            Ok(program)
        };
        self.runtime.compile(boxed(build)).map(unboxed)
    }

    /// Launches `groups` work-groups, if there are any. Gives false if a [`Claim`] called it off.
    pub fn try_launch(
        &self,
        program: &Arc<Program>,
        name: &'static str,
        [groups, group_size]: [usize; 2],
        args: Vec<Arg>,
    ) -> Result<bool> {
        if groups == 0 {
            return Ok(true);
        }
        let (program, queue) = (program.clone(), self.queue.clone());
        let mut range = NdRange::new(1, [groups * group_size, 1, 1])?;
        range.local = Some([group_size, 1, 1]);
        let launch = move || {
            let kernel = program
                .cached_kernel(name.as_bytes())
                .map_or_else(|| program.create_cached_kernel(name.as_bytes()), Ok)?;
            let (mut blocks, mut arguments) = (
                Vec::with_capacity(args.len()),
                Vec::with_capacity(args.len()),
            );
            for arg in &args {
                let (block, writes) = match arg {
                    Arg::Number(number) => {
                        arguments.push(Argument::Bytes(number.bytes()));
                        continue;
                    }
                    Arg::Read(block) => (Some(block.clone()), false),
                    Arg::Write(block) => (Some(block.clone()), true),
                    Arg::Claim(claim) => (claim(), true),
                };
                let Some(block) = block else { return Ok(None) };
                arguments.push(Argument::Mem(block.mem.clone()));
                blocks.push((block, writes));
            }
            ordered(&queue, &blocks, |events| {
                command::launch(&queue, events, &kernel, &range, Some(&arguments))
            })
            .map(Some)
        };
        self.limit_pending()?;
        Ok(self
            .call(launch)?
            .inspect(|event| self.note_pending(event))
            .is_some())
    }

    pub fn launch(
        &self,
        program: &Arc<Program>,
        name: &'static str,
        groups: usize,
        group_size: usize,
        args: Vec<Arg>,
    ) -> Result<()> {
        self.try_launch(program, name, [groups, group_size], args)
            .map(drop)
    }

    fn note_pending(&self, event: &Arc<Event>) {
        lock(&self.device.recent).push_back(Arc::downgrade(event));
    }

    /// Never waits for another queue, nor while a command may be waiting for the program.
    fn limit_pending(&self) -> Result<()> {
        let mut recent = lock(&self.device.recent);
        let oldest = (recent.len() >= MOST_PENDING)
            .then(|| recent.drain(..MOST_PENDING / 2).next_back()?.upgrade());
        drop(recent);
        let is_ours = |event: &Arc<Event>| {
            event
                .queue()
                .is_some_and(|queue| Arc::ptr_eq(queue, &self.queue))
        };
        match oldest
            .flatten()
            .filter(|event| is_ours(event) && !command::needs_caller())
        {
            Some(event) => self.runtime.wait(event),
            None => Ok(()),
        }
    }

    /// A block with the first `count` elements of `host`. Unless that will never change, the caller must `wait`.
    pub fn upload(
        &self,
        ty: Type,
        count: usize,
        host: HostMemory,
        wait: bool,
    ) -> Result<Arc<Block>> {
        let (block, size, queue) = (
            self.allocate(ty, count)?,
            count * ty.size(),
            self.queue.clone(),
        );
        if size > 0 {
            let blocks = [(block.clone(), true)];
            self.limit_pending()?;
            let event = self.call(move || {
                let write = |it: opencl_core::Enqueue| {
                    it.transfer(Direction::Write, (&blocks[0].0.mem, 0), size, &host)
                };
                ordered(&queue, &blocks, |events| {
                    command::submit(&queue, events, write)
                })
            })?;
            self.note_pending(&event);
            if wait {
                self.runtime.wait(event)?;
            }
        }
        Ok(block)
    }

    /// Copies `size` bytes at `offset` to the host, and waits for that.
    pub(crate) fn copy_to_host(
        &self,
        block: &Block,
        offset: usize,
        size: usize,
        host: HostMemory,
    ) -> Result<()> {
        let mut events = Vec::new();
        block.add_awaited(&self.queue, false, &mut events);
        self.runtime
            .read(events, (block.mem.clone(), offset), size, host)
    }

    /// Waits for one element.
    pub fn read(&self, block: &Block, ty: Type, index: usize) -> Result<Number> {
        let host = HostMemory::owned(vec![0; ty.size()]);
        self.copy_to_host(block, index * ty.size(), ty.size(), host.clone())?;
        Ok(Number::from_bytes(ty, &host.read(ty.size())?))
    }
}

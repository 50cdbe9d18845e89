//! The queue of one call of the program's, with the memory and the programs of its device.

use super::binding::{Runtime, boxed, unboxed};
use super::block::Block;
use super::device::Device;
use super::limits::Limits;
use super::pool::size_class;
use super::programs::{Compiled, KernelSource};
use crate::error::{Error, Kind, Result};
use crate::types::Type;
use opencl_core::command::{self, trace};
use opencl_core::generated as cl;
use opencl_core::{MemFlags, Program, Queue};
use std::hash::Hash;
use std::sync::Arc;
use std::time::Instant;

pub struct Stream<'a> {
    pub(super) device: Arc<Device>,
    pub(super) queue: Arc<Queue>,
    pub(super) runtime: &'a dyn Runtime,
}

impl<'a> Stream<'a> {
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

    pub fn queue(&self) -> &Arc<Queue> {
        &self.queue
    }

    pub fn runtime(&self) -> &'a dyn Runtime {
        self.runtime
    }

    pub fn limits(&self) -> Limits {
        self.device.limits()
    }

    /// How many programs have been built for the device.
    pub fn builds(&self) -> u64 {
        self.device.programs.compiler.builds()
    }

    /// Makes a call into the core. The runtime is needed only if that would block or finds memory short, or to say that
    /// a trace misses the queue.
    pub(crate) fn call<T: Send + 'static>(
        &self,
        attempt: impl Fn() -> opencl_core::Result<T> + Send + Sync + 'static,
    ) -> Result<T> {
        if !trace::misses(&self.queue) {
            match attempt() {
                Err(error) if error.would_block() || error.is_shortage() => {}
                result => return Ok(result?),
            }
        }
        self.runtime.call(&self.queue, boxed(attempt)).map(unboxed)
    }

    pub fn check_type(&self, ty: Type) -> Result<()> {
        if ty.needs_doubles() && !self.limits().has_doubles {
            let text = format!(
                "this device has no doubles, so it cannot compute with {ty:?}; use SFloat or SComplex"
            );
            return Err(Error::new(Kind::Type, text));
        }
        Ok(())
    }

    /// The bytes of `count` elements, if the device can hold them.
    pub fn bytes(&self, ty: Type, count: usize) -> Result<usize> {
        self.check_type(ty)?;
        let bytes = count as u128 * ty.size() as u128;
        let max = self.limits().max_allocation;
        if bytes > max as u128 {
            let text = format!(
                "an array of {bytes} bytes is too large for this device, which allows {max} in one"
            );
            return Err(Error::new(Kind::Range, text));
        }
        Ok(bytes as usize)
    }

    /// Memory for `count` elements. It is not cleared.
    pub fn allocate(&self, ty: Type, count: usize) -> Result<Arc<Block>> {
        let limits = self.limits();
        let pool = &self.device.pool;
        let bytes = size_class(self.bytes(ty, count)?).min(limits.max_allocation);
        if let Some(block) = pool.reuse(bytes, &self.queue) {
            return Ok(block);
        }
        for major in [false, true] {
            if !pool.wants_collection(major) {
                break;
            }
            let start = Instant::now();
            self.runtime.collect_garbage(major)?;
            pool.note_collection(major, start.elapsed());
            if let Some(block) = pool.reuse(bytes, &self.queue) {
                return Ok(block);
            }
        }
        // PoCL otherwise gets the memory at the buffer's first use, and ends the process if there is none.
        let flags = if limits.is_cpu {
            MemFlags::from_bits_retain(cl::MEM_ALLOC_HOST_PTR.into())
        } else {
            MemFlags::empty()
        };
        let context = self.device.context().clone();
        let mem = self.call(move || context.buffer(None, flags, bytes, None))?;
        Ok(pool.add(mem))
    }

    /// The program with that `key`, which must tell its source from every other. It follows kernels/prelude.cl.
    pub fn program(&self, key: impl Hash, source: impl FnOnce() -> String) -> Result<Arc<Program>> {
        self.check_driver()?;
        self.device.programs.program(self.runtime, key, source)
    }

    /// The kernels, in order. Those that are missing are built as one program.
    pub fn kernels<K: KernelSource>(&self, wanted: &[&K]) -> Result<Vec<Arc<Compiled>>> {
        let programs = &self.device.programs;
        if let Some(kernels) = programs.ready_kernels(wanted) {
            return Ok(kernels);
        }
        self.check_driver()?;
        programs.build_kernels(self.runtime, wanted, |program, name| {
            let program = program.clone();
            let name = name.to_owned();
            let device = self.queue.device().clone();
            self.call(move || Compiled::new(&program, &name, &device))
        })
    }

    /// Fails in a forked child, where what another thread of the parent had begun would never end.
    pub(super) fn check_driver(&self) -> Result<()> {
        if !opencl_core::is_live() {
            self.queue.flush()?;
        }
        Ok(())
    }

    /// Keeps the number of pending commands bounded. Never waits while a command may be waiting for the program.
    pub(super) fn limit_pending(&self) -> Result<()> {
        match self.device.pending.limit(&self.queue) {
            Some(event) if !command::needs_caller() => self.runtime.wait(event),
            _ => Ok(()),
        }
    }

    /// Sends the queue's commands on their way.
    pub fn flush(&self) {
        command::try_flush(&self.queue);
    }

    /// Waits for the queue's commands, and fails if one on arrays has failed since the last time.
    pub fn finish(&self) -> Result<()> {
        self.runtime.finish(&self.queue)?;
        Ok(self.device.pending.check_queue(&self.queue)?)
    }
}

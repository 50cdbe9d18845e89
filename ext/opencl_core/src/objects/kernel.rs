//! Kernels, and what the host can know is wrong with a launch.

use super::context::Context;
use super::device::Device;
use super::mem::Mem;
use super::queue::Queue;
use super::registry::{Object, find, object, register, relative, relatives};
use crate::driver::argument::Argument;
use crate::driver::handle::{HasHandle, PROGRAM, RawHandle};
use crate::driver::host::HostMemory;
use crate::driver::kernel::{LockedKernel, RawKernel};
use crate::driver::program::{RawProgram, TypeInfo};
use crate::driver::query::Query;
use crate::driver::shared::Sharing;
use crate::driver::signature::Param;
use crate::error::{Error, Result};
use crate::generated as cl;
use crate::geometry::linear::NdRange;
use crate::process::lock;
use std::any::Any;
use std::collections::BTreeMap;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, Mutex};

pub struct Kernel {
    pub(crate) raw: RawKernel,
    context: Arc<Context>,
    /// Whether it holds its arguments between launches. Those that a program keeps for calls by name do not.
    keeps_arguments: bool,
    /// For each root device that it can run on, the local memory that it declares.
    declared_local_memory: BTreeMap<usize, u64>,
    /// The devices that it has been found to be built for.
    built_for: Mutex<Vec<usize>>,
    /// Set once launches that this library cannot see may use the arguments.
    exposed: AtomicBool,
}

object! { Kernel, KERNEL, |this| this.raw.handle(),
    fn describe(handle: RawHandle) -> Result<Self> {
        let Some(program) = handle.relatives(&PROGRAM, RawHandle::retain)?.pop() else {
            return Err(Error::new(cl::INVALID_KERNEL, "the kernel has no program"));
        };
        Self::new(handle, RawProgram::new(program), true)
    }

    fn expose(&self) {
        self.exposed.store(true, Relaxed);
        if let Ok(locked) = self.raw.lock() {
            for argument in locked.arguments() {
                expose(argument);
            }
        }
    }
}

fn expose(argument: &Argument) {
    if let Argument::Mem(mem) = argument
        && let Some(mem) = (&**mem as &dyn Any).downcast_ref::<Mem>()
    {
        mem.expose();
    }
}

impl Kernel {
    pub(super) fn new(
        handle: RawHandle,
        program: Arc<RawProgram>,
        keeps_arguments: bool,
    ) -> Result<Self> {
        let context: Arc<Context> = relative(&handle)?;
        let mut declared_local_memory = BTreeMap::new();
        for device in &context.devices {
            // Asked now, since later the answer includes the arguments.
            let query = Query::WorkGroup(Some(device.handle()));
            if let Ok(bytes) = handle.info_number::<u64>(query, cl::KERNEL_LOCAL_MEM_SIZE) {
                // Some drivers add a few bytes of their own.
                declared_local_memory.insert(device.root, bytes - bytes % 16);
            }
        }
        Ok(Self {
            raw: RawKernel::new(handle, program)?,
            context,
            keeps_arguments,
            declared_local_memory,
            built_for: Mutex::default(),
            exposed: AtomicBool::new(false),
        })
    }

    /// A kernel with the same arguments, which can then be changed apart.
    pub fn duplicate(&self) -> Result<Arc<Self>> {
        Ok(register(self.duplicate_locked(&self.raw.lock()?)?))
    }

    pub(crate) fn duplicate_locked(&self, locked: &LockedKernel) -> Result<Self> {
        Ok(Self {
            raw: locked.duplicate()?,
            context: self.context.clone(),
            keeps_arguments: true,
            declared_local_memory: self.declared_local_memory.clone(),
            built_for: Mutex::default(),
            exposed: AtomicBool::new(self.exposed.load(Relaxed)),
        })
    }

    pub fn context(&self) -> &Arc<Context> {
        &self.context
    }

    pub fn name(&self) -> &str {
        &self.raw.name
    }

    pub fn params(&self) -> &[Param] {
        self.raw.params()
    }

    pub fn param(&self, index: usize) -> Result<&Param> {
        self.raw.param(index)
    }

    /// How messages refer to a parameter.
    pub fn label(&self, index: usize) -> String {
        self.raw.label(index)
    }

    pub fn program_handle(&self) -> &RawHandle {
        &self.raw.program.handle
    }

    /// What the compiler makes of a type's name in this kernel's program. `ask` is called once for each build.
    pub fn type_info<E>(
        &self,
        name: &str,
        ask: impl FnOnce() -> std::result::Result<Option<TypeInfo>, E>,
    ) -> std::result::Result<Option<TypeInfo>, E> {
        let facts = &self.raw.program.facts;
        if let Some(known) = lock(facts).types.get(name) {
            return Ok(*known);
        }
        let info = ask()?;
        lock(facts).types.insert(name.into(), info);
        Ok(info)
    }

    #[inline(always)]
    pub fn set(&self, index: usize, argument: Argument) -> Result<()> {
        self.set_locked(&mut self.raw.lock()?, index, argument)
    }

    /// The memory of type `T` among the `given` arguments, or else among those that are set.
    pub fn memory_of<T: Any + Send + Sync>(
        &self,
        given: Option<&[Argument]>,
    ) -> Result<Vec<Arc<T>>> {
        let of_type = |argument: &Argument| match argument {
            Argument::Mem(mem) if (&**mem as &dyn Any).is::<T>() => Arc::downcast(mem.clone()).ok(),
            _ => None,
        };
        match given {
            Some(given) => Ok(given.iter().filter_map(of_type).collect()),
            None => Ok(self.raw.lock()?.arguments().filter_map(of_type).collect()),
        }
    }

    /// Sets every argument, with no other thread's in between.
    pub fn set_all(&self, arguments: &[Argument]) -> Result<()> {
        self.with_arguments(Some(arguments), |_| Ok(()))
    }

    #[inline(always)]
    fn set_locked(
        &self,
        locked: &mut LockedKernel,
        index: usize,
        mut argument: Argument,
    ) -> Result<()> {
        // A program may give a memory object as the bytes of its handle.
        if let Some(word) = argument.word()
            && !self.param(index)?.kind.is_by_value()
            && let Some(mem) = find::<Mem>(word)
        {
            argument = Argument::Mem(mem);
        }
        if let Argument::Empty(size) = argument
            && let Some(device) = self
                .context
                .devices
                .iter()
                .max_by_key(|device| device.local_memory)
        {
            device
                .check_local_memory(size as u64)
                .map_err(|error| error.about(&self.label(index)))?;
        }
        if self.exposed.load(Relaxed) {
            expose(&argument);
        }
        locked.set(index, argument)
    }

    /// The local work size that the driver would choose for a launch with the arguments that are set.
    pub fn suggested_local_size(&self, queue: &Queue, range: &NdRange) -> Result<Vec<usize>> {
        self.raw.lock()?.suggested_local_size(queue.handle(), range)
    }

    /// Sets one of the kernel's exec-info flags.
    pub fn set_flag(&self, name: u32, sharing: Sharing, flag: u32) -> Result<()> {
        self.raw
            .lock()?
            .set_exec_info(name, sharing, &flag.to_ne_bytes(), Vec::new())
    }

    /// Declares the shared memory that the kernel reaches without an argument.
    pub fn set_indirect(&self, name: u32, sharing: Sharing, hosts: &[HostMemory]) -> Result<()> {
        let addresses: Vec<u8> = hosts
            .iter()
            .flat_map(|host| host.address().to_ne_bytes())
            .collect();
        let reached = hosts
            .iter()
            .map(|host| self.context.shared_argument(host.clone(), sharing))
            .collect::<Result<_>>()?;
        self.raw
            .lock()?
            .set_exec_info(name, sharing, &addresses, reached)
    }

    /// Sets the `given` arguments, if there are any, and calls `then` before another thread can change them.
    pub(crate) fn with_arguments<T>(
        &self,
        given: Option<&[Argument]>,
        then: impl FnOnce(&LockedKernel) -> Result<T>,
    ) -> Result<T> {
        let mut locked = self.raw.lock()?;
        let result = self
            .set_each(&mut locked, given.unwrap_or_default())
            .and_then(|()| then(&locked));
        if !self.keeps_arguments {
            locked.clear();
        }
        result
    }

    #[inline]
    fn set_each(&self, locked: &mut LockedKernel, arguments: &[Argument]) -> Result<()> {
        for (index, argument) in arguments.iter().enumerate() {
            self.set_locked(locked, index, argument.clone())?;
        }
        Ok(())
    }

    /// Refuses the launches on which drivers end the process.
    pub(crate) fn check_launch(&self, locked: &LockedKernel, device: &Device) -> Result<()> {
        self.check_built_for(device)?;
        let declared = self.declared_local_memory.get(&device.root);
        let mut local_memory = declared.copied().unwrap_or(0);
        for argument in locked.arguments() {
            if let Argument::Empty(size) = argument {
                local_memory = local_memory.saturating_add(*size as u64);
            }
        }
        device.check_local_memory(local_memory)
    }

    fn check_built_for(&self, device: &Device) -> Result<()> {
        let address = device.handle().address();
        let mut built_for = lock(&self.built_for);
        if built_for.contains(&address) {
            return Ok(());
        }
        if self.is_program_built_for(device)? {
            built_for.push(address);
            return Ok(());
        }
        let mut members = self.context.devices.iter();
        let code = if members.any(|member| member.root == device.root) {
            cl::INVALID_PROGRAM_EXECUTABLE
        } else {
            cl::INVALID_CONTEXT
        };
        Err(Error::new(
            code,
            "its program was not built for the queue's device",
        ))
    }

    fn is_program_built_for(&self, device: &Device) -> Result<bool> {
        let program = &self.raw.program;
        let only_for = lock(&program.facts).only_for.clone();
        let is_listed = match only_for {
            Some(roots) => roots.contains(&device.root),
            None => relatives::<Device>(&program.handle)?
                .iter()
                .any(|listed| listed.root == device.root),
        };
        let query = Query::Build(device.handle());
        let status = program.handle.info_number(query, cl::PROGRAM_BUILD_STATUS);
        Ok(is_listed && !matches!(status, Ok(cl::BUILD_NONE | cl::BUILD_ERROR)))
    }

    /// Adds to the error of a launch the kernel's name, and the cause if that can be found.
    pub(crate) fn explain(
        &self,
        mut error: Error,
        locked: &LockedKernel,
        device: &Device,
        range: &NdRange,
    ) -> Error {
        let cause = match error.code() {
            cl::INVALID_KERNEL_ARGS => locked
                .first_unset()
                .map(|index| format!("{} has not been set", self.label(index))),
            cl::INVALID_WORK_GROUP_SIZE | cl::INVALID_WORK_ITEM_SIZE | cl::OUT_OF_RESOURCES => {
                self.local_size_fault(device, range)
            }
            _ => None,
        };
        if let Some(cause) = cause {
            error = error.about(&cause);
        }
        error.about(&format!("kernel {}", self.name()))
    }

    /// What is wrong with the local work size, if anything can be found.
    fn local_size_fault(&self, device: &Device, range: &NdRange) -> Option<String> {
        let kernel = self.handle();
        let device = device.handle();
        let query = Query::WorkGroup(Some(device));
        let dimensions = range.dimensions();
        let global = &range.global[..dimensions];
        let local = range.local.as_ref().map(|local| &local[..dimensions]);

        let required = kernel
            .sizes(query, cl::KERNEL_COMPILE_WORK_GROUP_SIZE)
            .ok()?;
        if let Some(required) = required.get(..dimensions)
            && !required.contains(&0)
            && local != Some(required)
        {
            return Some(format!(
                "it is declared with reqd_work_group_size, so local_work_size must be {required:?}"
            ));
        }

        let local = local?;
        let kernel_max: usize = kernel.info_number(query, cl::KERNEL_WORK_GROUP_SIZE).ok()?;
        let device_max: usize = device.number(cl::DEVICE_MAX_WORK_GROUP_SIZE).ok()?;
        let max_sizes = device
            .sizes(Query::Object, cl::DEVICE_MAX_WORK_ITEM_SIZES)
            .ok()?;
        let items = local.iter().copied().fold(1, usize::saturating_mul);
        // Some drivers take larger groups than they say that a kernel allows, so that limit comes last.
        let fault = if items == 0 {
            "is empty".to_owned()
        } else if items > device_max {
            format!("makes {items} work-items in a group; the device allows {device_max}")
        } else if local.iter().zip(&max_sizes).any(|(size, max)| size > max) {
            format!("exceeds the device's {max_sizes:?}")
        } else if global
            .iter()
            .zip(local)
            .any(|(global, local)| global % local != 0)
        {
            format!(
                "does not divide the global size {global:?}; pass round_up: true, and have the kernel skip the extra work-items"
            )
        } else if items > kernel_max {
            format!("makes {items} work-items in a group; this kernel allows {kernel_max}")
        } else {
            return None;
        };
        Some(format!("local_work_size {local:?} {fault}"))
    }
}

//! Kernels, and what the host can know is wrong with a launch.

use super::context::Context;
use super::device::Device;
use super::mem::Mem;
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
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, Mutex};

pub struct Kernel {
    pub(crate) raw: RawKernel,
    context: Arc<Context>,
    /// Whether it holds its arguments between launches. Those that a program keeps for calls by name do not.
    keeps_arguments: bool,
    /// For each device of the context that it can run on, the local memory that it declares.
    declared: Vec<(usize, u64)>,
    /// The devices that it has been found to be built for.
    built_for: Mutex<Vec<usize>>,
    /// Set once launches that this library cannot see may use the arguments.
    exposed: AtomicBool,
}

object! { Kernel, KERNEL, |this| this.raw.handle(),
    fn describe(handle: RawHandle) -> Result<Self> {
        let program = handle.relatives(&PROGRAM, RawHandle::retain)?.pop();
        let program = program.ok_or_else(|| Error::new(cl::INVALID_KERNEL, "the kernel has no program"))?;
        Self::new(handle, RawProgram::new(program), true)
    }

    fn expose(&self) {
        self.exposed.store(true, Relaxed);
        self.raw.lock().iter().flat_map(LockedKernel::arguments).for_each(expose);
    }
}

fn expose(argument: &Argument) {
    if let Argument::Mem(mem) = argument {
        (&**mem as &dyn Any)
            .downcast_ref::<Mem>()
            .inspect(|mem| mem.expose());
    }
}

impl Kernel {
    pub(super) fn new(
        handle: RawHandle,
        program: Arc<RawProgram>,
        keeps_arguments: bool,
    ) -> Result<Self> {
        let context: Arc<Context> = relative(&handle)?;
        // Asked now, since later the answer includes the arguments. Some drivers add a few bytes of their own.
        let declared = |device: &Arc<Device>| {
            let bytes: u64 = handle
                .info_number(
                    Query::WorkGroup(Some(device.handle())),
                    cl::KERNEL_LOCAL_MEM_SIZE,
                )
                .ok()?;
            Some((device.root, bytes - bytes % 16))
        };
        let (declared, (built_for, exposed)) = (
            context.devices.iter().filter_map(declared).collect(),
            Default::default(),
        );
        Ok(Self {
            raw: RawKernel::new(handle, program)?,
            context,
            keeps_arguments,
            declared,
            built_for,
            exposed,
        })
    }

    /// A kernel with the same arguments, which can then be changed apart.
    pub fn duplicate(&self) -> Result<Arc<Self>> {
        Ok(register(self.duplicate_locked(&self.raw.lock()?)?))
    }

    pub(crate) fn duplicate_locked(&self, locked: &LockedKernel) -> Result<Self> {
        let (context, declared) = (self.context.clone(), self.declared.clone());
        let (built_for, exposed) = (Mutex::default(), self.exposed.load(Relaxed).into());
        Ok(Self {
            raw: locked.duplicate()?,
            context,
            keeps_arguments: true,
            declared,
            built_for,
            exposed,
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
        let known = lock(facts).types.get(name).copied();
        known.map_or_else(
            || ask().inspect(|info| _ = lock(facts).types.insert(name.into(), *info)),
            Ok,
        )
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
        let set = || Ok(self.raw.lock()?.arguments().filter_map(of_type).collect());
        given.map_or_else(set, |given| Ok(given.iter().filter_map(of_type).collect()))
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
            .map(|host| self.context.shared_argument(host.clone(), sharing));
        self.raw
            .lock()?
            .set_exec_info(name, sharing, &addresses, reached.collect::<Result<_>>()?)
    }

    /// Sets the `given` arguments, if there are any, and calls `then` before another thread can change them.
    pub(crate) fn with_arguments<T>(
        &self,
        given: Option<&[Argument]>,
        then: impl FnOnce(&LockedKernel) -> Result<T>,
    ) -> Result<T> {
        let mut locked = self.raw.lock()?;
        let mut numbered = given.unwrap_or_default().iter().cloned().enumerate();
        let set = numbered
            .try_for_each(|(index, argument)| self.set_locked(&mut locked, index, argument));
        let result = set.and_then(|()| then(&locked));
        if !self.keeps_arguments {
            locked.clear();
        }
        result
    }

    /// Refuses the launches on which drivers end the process.
    pub(crate) fn check_launch(&self, locked: &LockedKernel, device: &Device) -> Result<()> {
        self.check_built_for(device)?;
        let declared = self
            .declared
            .iter()
            .find(|(root, _)| *root == device.root)
            .map_or(0, |(_, bytes)| *bytes);
        let add = |bytes: u64, argument: &Argument| match argument {
            Argument::Empty(size) => bytes.saturating_add(*size as u64),
            _ => bytes,
        };
        device.check_local_memory(locked.arguments().fold(declared, add))
    }

    fn check_built_for(&self, device: &Device) -> Result<()> {
        let (program, mut built_for) = (&self.raw.program, lock(&self.built_for));
        if built_for.contains(&device.handle().address()) {
            return Ok(());
        }
        let only_for = lock(&program.facts).only_for.clone();
        let listed = || {
            Ok(relatives::<Device>(&program.handle)?
                .iter()
                .map(|device| device.root)
                .collect())
        };
        let status = program
            .handle
            .info_number(Query::Build(device.handle()), cl::PROGRAM_BUILD_STATUS);
        if !only_for.map_or_else(listed, Ok)?.contains(&device.root)
            || matches!(status, Ok(cl::BUILD_NONE | cl::BUILD_ERROR))
        {
            let is_member = self
                .context
                .devices
                .iter()
                .any(|member| member.root == device.root);
            let code = if is_member {
                cl::INVALID_PROGRAM_EXECUTABLE
            } else {
                cl::INVALID_CONTEXT
            };
            return Err(Error::new(
                code,
                "its program was not built for the queue's device",
            ));
        }
        built_for.push(device.handle().address());
        Ok(())
    }

    /// Adds to the error of a launch the kernel's name, and the cause if that can be found.
    pub(crate) fn explain(
        &self,
        error: Error,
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
        cause
            .iter()
            .fold(error, |error, cause| error.about(cause))
            .about(&format!("kernel {}", self.name()))
    }

    fn local_size_fault(&self, device: &Device, range: &NdRange) -> Option<String> {
        let (query, count) = (Query::WorkGroup(Some(device.handle())), range.dimensions());
        let required = self
            .handle()
            .sizes(query, cl::KERNEL_COMPILE_WORK_GROUP_SIZE)
            .ok()?;
        let required = required.get(..count).filter(|sizes| !sizes.contains(&0));
        let (global, local) = (
            &range.global[..count],
            range.local.as_ref().map(|local| &local[..count]),
        );
        if let Some(required) = required.filter(|required| local != Some(required)) {
            return Some(format!(
                "it is declared with reqd_work_group_size, so local_work_size must be {required:?}"
            ));
        }
        let (local, most) = (
            local?,
            self.handle()
                .info_number::<usize>(query, cl::KERNEL_WORK_GROUP_SIZE)
                .ok()?,
        );
        let widest = device
            .handle()
            .sizes(Query::Object, cl::DEVICE_MAX_WORK_ITEM_SIZES)
            .ok()?;
        let items = local
            .iter()
            .fold(1_usize, |items, size| items.saturating_mul(*size));
        let device_most = device
            .handle()
            .number::<usize>(cl::DEVICE_MAX_WORK_GROUP_SIZE)
            .ok()?;
        let divides = || {
            global
                .iter()
                .zip(local)
                .all(|(global, local)| global % local == 0)
        };
        // Some drivers take larger groups than they say that a kernel allows, so that limit comes last.
        let fault = match items {
            0 => "is empty".to_owned(),
            _ if items > device_most => {
                format!("makes {items} work-items in a group; the device allows {device_most}")
            }
            _ if local.iter().zip(&widest).any(|(size, most)| size > most) => {
                format!("exceeds the device's {widest:?}")
            }
            _ if !divides() => format!(
                "does not divide the global size {global:?}; pass round_up: true, and have the kernel skip the extra work-items"
            ),
            _ if items > most => {
                format!("makes {items} work-items in a group; this kernel allows {most}")
            }
            _ => return None,
        };
        Some(format!("local_work_size {local:?} {fault}"))
    }
}

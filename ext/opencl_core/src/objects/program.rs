//! Programs, and the kernels that they keep for calls by name.
//!
//! Making or building one runs the compiler, so callers do it on a thread with a large stack.

use super::context::Context;
use super::device::Device;
use super::kernel::Kernel;
use super::registry::{object, own, register, relative, relatives};
use crate::driver::handle::{HasHandle, RawHandle};
use crate::driver::program::RawProgram;
use crate::driver::query::Query;
use crate::error::{Error, Result};
use crate::generated as cl;
use crate::pressure::{self, Charge};
use crate::process::lock;
use std::collections::BTreeMap;
use std::ffi::{CStr, CString};
use std::mem::take;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};

pub type Build = crate::driver::program::Build<Device>;

pub struct Program {
    /// Declared first, so that the kernels are released before the program.
    by_name: Mutex<BTreeMap<Box<[u8]>, Arc<Kernel>>>,
    raw: Arc<RawProgram>,
    _context: Arc<Context>,
    busy: AtomicBool,
    _charge: Charge,
}

object! { Program, PROGRAM, |this| &this.raw.handle,
    fn describe(handle: RawHandle) -> Result<Self> {
        let (_context, (by_name, busy)) = (relative(&handle)?, Default::default());
        Ok(Self { by_name, raw: RawProgram::new(handle), _context, busy, _charge: Charge::new(pressure::PROGRAM) })
    }
}

/// Marks a program as being worked on by another thread, until dropped.
pub struct BusyGuard(Arc<Program>);

impl Drop for BusyGuard {
    fn drop(&mut self) {
        self.0.busy.store(false, Ordering::Release);
    }
}

impl Context {
    pub fn program_from_source(&self, sources: &[Vec<u8>]) -> Result<Arc<Program>> {
        own(self.handle().program_from_source(sources)?)
    }

    /// Gives each binary's load status too.
    pub fn program_from_binaries(
        &self,
        devices: &[Arc<Device>],
        binaries: &[Vec<u8>],
    ) -> Result<(Arc<Program>, Vec<i32>)> {
        let (handle, statuses) = self.handle().program_from_binaries(devices, binaries)?;
        Ok((own(handle)?, statuses))
    }

    pub fn program_from_il(&self, il: &[u8]) -> Result<Arc<Program>> {
        own(self.handle().program_from_il(il)?)
    }

    pub fn program_from_built_ins(
        &self,
        devices: &[Arc<Device>],
        names: &CStr,
    ) -> Result<Arc<Program>> {
        own(self.handle().program_from_built_ins(devices, names)?)
    }

    pub fn link(&self, build: &Build, inputs: &[Arc<Program>]) -> Result<Arc<Program>> {
        let (outcome, handle) = self.handle().link(build, inputs)?;
        match handle.and_then(own::<Program>) {
            Ok(program) => program.conclude(build, outcome).map(|()| program),
            Err(error) => outcome.and(Err(error)),
        }
    }
}

impl Program {
    /// Whether a build is under way. Drivers block or crash if the program is used meanwhile.
    pub fn is_busy(&self) -> bool {
        self.busy.load(Ordering::Acquire)
    }

    pub fn mark_busy(self: &Arc<Self>) -> BusyGuard {
        self.busy.store(true, Ordering::Release);
        BusyGuard(self.clone())
    }

    pub fn build(&self, build: &Build) -> Result<()> {
        self.conclude(build, self.handle().build(build))
    }

    pub fn compile(&self, build: &Build, headers: &[(CString, Arc<Self>)]) -> Result<()> {
        self.conclude(build, self.handle().compile(build, headers))
    }

    /// Forgets what was known of the last build, or adds the compiler's log to the error of this one.
    fn conclude(&self, build: &Build, outcome: Result<()>) -> Result<()> {
        let devices = relatives::<Device>(self.handle()).unwrap_or_default();
        let log = |device: &Arc<Device>| {
            let log = self
                .handle()
                .info_text(Query::Build(device.handle()), cl::PROGRAM_BUILD_LOG)
                .ok()?;
            let name = device.handle().text(cl::DEVICE_NAME).ok()?;
            (!log.trim().is_empty()).then(|| format!("the log for {name}:\n{}", log.trim()))
        };
        outcome.map_err(|error| {
            error.about(
                &devices
                    .iter()
                    .filter_map(log)
                    .collect::<Vec<_>>()
                    .join("\n"),
            )
        })?;
        let partial = !build.devices.is_empty()
            && self
                .handle()
                .binary_count()
                .is_ok_and(|count| count < devices.len());
        let mut facts = lock(&self.raw.facts);
        *facts = Default::default();
        facts.only_for = partial.then(|| build.devices.iter().map(|device| device.root).collect());
        Ok(())
    }

    /// For each binary that the driver gives, the place of its device in the program's list.
    pub fn binary_owners(&self) -> Result<Vec<usize>> {
        let devices = relatives::<Device>(self.handle())?;
        let place = |root| devices.iter().position(|device| device.root == root);
        let only_for = lock(&self.raw.facts).only_for.clone();
        Ok(only_for.map_or((0..devices.len()).collect(), |roots| {
            roots.into_iter().filter_map(place).collect()
        }))
    }

    pub fn kernel(&self, name: &CStr) -> Result<Arc<Kernel>> {
        Kernel::new(self.handle().new_kernel(name)?, self.raw.clone(), true).map(register)
    }

    pub fn kernels(&self) -> Result<Vec<Arc<Kernel>>> {
        let describe = |handle| Kernel::new(handle, self.raw.clone(), true).map(register);
        self.handle()
            .new_kernels()?
            .into_iter()
            .map(describe)
            .collect()
    }

    /// The program's own kernel of that name, if it has been made and can be used now.
    pub fn cached_kernel(&self, name: &[u8]) -> Option<Arc<Kernel>> {
        (!self.is_busy()).then(|| lock(&self.by_name).get(name).cloned())?
    }

    /// Makes the program's own kernel of that name. Every launch of it must give all its arguments.
    pub fn create_cached_kernel(&self, name: &[u8]) -> Result<Arc<Kernel>> {
        let text = CString::new(name)
            .map_err(|_| Error::new(cl::INVALID_KERNEL_NAME, "the name holds a NUL"))?;
        let kernel = Arc::new(Kernel::new(
            self.handle().new_kernel(&text)?,
            self.raw.clone(),
            false,
        )?);
        lock(&self.by_name).insert(name.into(), kernel.clone());
        Ok(kernel)
    }

    /// A program cannot be rebuilt while it has kernels.
    pub fn forget_kernels(&self) {
        take(&mut *lock(&self.by_name));
    }
}

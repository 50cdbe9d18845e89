//! Programs, and the kernels that they keep for calls by name.
//!
//! Making or building one runs the compiler, so callers do it on a thread with a large stack.

use super::context::Context;
use super::device::Device;
use super::kernel::Kernel;
use super::registry::{object, own, register, relative, relatives};
use crate::driver::handle::{HasHandle, RawHandle};
use crate::driver::program::{BuildFacts, RawProgram};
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
        Ok(Self {
            by_name: Mutex::default(),
            _context: relative(&handle)?,
            raw: RawProgram::new(handle),
            busy: AtomicBool::new(false),
            _charge: Charge::new(pressure::PROGRAM),
        })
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
        let linked = self.handle().link(build, inputs)?;
        match linked.program.and_then(own::<Program>) {
            Ok(program) => {
                program.finish_build(build, linked.outcome)?;
                Ok(program)
            }
            // The link's own error says more than the lack of a program.
            Err(error) => linked.outcome.and(Err(error)),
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
        self.finish_build(build, self.handle().build(build))
    }

    pub fn compile(&self, build: &Build, headers: &[(CString, Arc<Self>)]) -> Result<()> {
        self.finish_build(build, self.handle().compile(build, headers))
    }

    /// Forgets what was known of the last build, or adds the compiler's log to the error of this one.
    fn finish_build(&self, build: &Build, outcome: Result<()>) -> Result<()> {
        let devices = relatives::<Device>(self.handle()).unwrap_or_default();
        if let Err(error) = outcome {
            let logs: Vec<_> = devices
                .iter()
                .filter_map(|device| self.log(device))
                .collect();
            return Err(error.about(&logs.join("\n")));
        }
        let mut facts = BuildFacts::default();
        if !build.devices.is_empty()
            && let Ok(count) = self.handle().binary_count()
            && count < devices.len()
        {
            facts.only_for = Some(build.devices.iter().map(|device| device.root).collect());
        }
        *lock(&self.raw.facts) = facts;
        Ok(())
    }

    /// The compiler's log for a device, under its name, unless it is empty.
    fn log(&self, device: &Device) -> Option<String> {
        let query = Query::Build(device.handle());
        let log = self.handle().info_text(query, cl::PROGRAM_BUILD_LOG).ok()?;
        if log.trim().is_empty() {
            return None;
        }
        let name = device.handle().text(cl::DEVICE_NAME).ok()?;
        Some(format!("the log for {name}:\n{}", log.trim()))
    }

    /// For each binary that the driver gives, the place of its device in the program's list.
    pub fn binary_owners(&self) -> Result<Vec<usize>> {
        let devices = relatives::<Device>(self.handle())?;
        let Some(roots) = lock(&self.raw.facts).only_for.clone() else {
            return Ok((0..devices.len()).collect());
        };
        let position = |root| devices.iter().position(|device| device.root == root);
        Ok(roots.into_iter().filter_map(position).collect())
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
        if self.is_busy() {
            return None;
        }
        lock(&self.by_name).get(name).cloned()
    }

    /// Makes the program's own kernel of that name. Every launch of it must give all its arguments.
    pub fn create_cached_kernel(&self, name: &[u8]) -> Result<Arc<Kernel>> {
        let text = CString::new(name)
            .map_err(|_| Error::new(cl::INVALID_KERNEL_NAME, "the name holds a NUL"))?;
        let handle = self.handle().new_kernel(&text)?;
        let kernel = Arc::new(Kernel::new(handle, self.raw.clone(), false)?);
        lock(&self.by_name).insert(name.into(), kernel.clone());
        Ok(kernel)
    }

    /// A program cannot be rebuilt while it has kernels.
    pub fn forget_kernels(&self) {
        take(&mut *lock(&self.by_name));
    }
}

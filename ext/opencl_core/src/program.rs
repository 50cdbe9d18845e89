//! Programs, and the kernels that they keep for calls by name.

use crate::generated as cl;
use crate::object::object;
use crate::pressure::{self, Charge};
use crate::{Context, Device, Error, Handle, Kernel, Query, Result, lock};
use std::collections::BTreeMap;
use std::ffi::CString;
use std::mem::take;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};

pub struct Program {
    /// Declared first, so that the kernels are released before the program.
    named: Mutex<Named>,
    pub(crate) handle: Handle,
    pub(crate) context: Arc<Context>,
    busy: AtomicBool,
    prints: Mutex<Option<bool>>,
    _charge: Charge,
}

#[derive(Default)]
struct Named {
    by_name: BTreeMap<Box<[u8]>, Arc<Kernel>>,
    /// The same kernels, under numbers that the caller uses for their names.
    by_tag: BTreeMap<usize, Arc<Kernel>>,
}

object! { Program, PROGRAM,
    fn describe(handle: Handle) -> Result<Self> {
        let (context, busy) = (handle.context()?, AtomicBool::new(false));
        let (named, prints) = Default::default();
        Ok(Self { named, handle, context, busy, prints, _charge: Charge::new(pressure::PROGRAM) })
    }
}

/// The arguments that build, compile and link have in common.
pub struct Build {
    pub devices: Vec<Arc<Device>>,
    pub options: CString,
}

/// Marks a program as being worked on by another thread, until dropped.
pub struct Busy(Arc<Program>);

impl Drop for Busy {
    fn drop(&mut self) {
        self.0.busy.store(false, Ordering::Release);
    }
}

impl Program {
    /// Whether a build is under way. Drivers block or crash if the program is used meanwhile.
    pub fn is_busy(&self) -> bool {
        self.busy.load(Ordering::Acquire)
    }

    pub fn occupy(self: &Arc<Self>) -> Busy {
        self.busy.store(true, Ordering::Release);
        Busy(self.clone())
    }

    /// The program's own kernel of that name, if it has been made and can be used now. It takes on the `tag`.
    pub fn known_kernel(&self, name: &[u8], tag: Option<usize>) -> Option<Arc<Kernel>> {
        let mut named = (!self.is_busy()).then(|| lock(&self.named))?;
        let kernel = named.by_name.get(name)?.clone();
        named.by_tag.extend(tag.map(|tag| (tag, kernel.clone())));
        Some(kernel)
    }

    /// A quicker [`Self::known_kernel`], once that has been given the tag. `look` must not use the program.
    #[inline(always)]
    pub fn with_tagged_kernel<R>(&self, tag: usize, look: impl FnOnce(&Arc<Kernel>) -> R) -> Option<R> {
        (!self.is_busy()).then(|| lock(&self.named).by_tag.get(&tag).map(look))?
    }

    /// Makes the program's own kernel of that name.
    pub fn kernel_named(&self, name: &[u8]) -> Result<Arc<Kernel>> {
        let kernel = Arc::new(Kernel::new(self.kernel_handle(name)?, None)?);
        lock(&self.named).by_name.insert(name.into(), kernel.clone());
        Ok(kernel)
    }

    /// A program cannot be rebuilt while it has kernels.
    pub fn forget_kernels(&self) {
        take(&mut *lock(&self.named));
        *lock(&self.prints) = None;
    }

    /// Whether the built program calls printf. NVIDIA's driver runs such a kernel inside the call that launches it.
    pub(crate) fn may_print(&self) -> bool {
        *lock(&self.prints).get_or_insert_with(|| {
            let binaries = self.handle.binaries(cl::PROGRAM_BINARY_SIZES, cl::PROGRAM_BINARIES);
            binaries.ok().is_none_or(|all| all.iter().any(|binary| binary.windows(6).any(|name| name == b"printf")))
        })
    }

    /// Adds the compiler's log to `error`.
    pub(crate) fn explain(&self, error: Error) -> Error {
        let devices = self.handle.relatives::<Device>(cl::PROGRAM_DEVICES).unwrap_or_default();
        let logs = devices.iter().filter_map(|device| {
            let log = self.handle.ask_text(Query::Build(device), cl::PROGRAM_BUILD_LOG).ok()?;
            let name = device.handle.text(cl::DEVICE_NAME).ok()?;
            (!log.trim().is_empty()).then(|| format!("the log for {name}:\n{}", log.trim()))
        });
        error.about(&logs.collect::<Vec<_>>().join("\n"))
    }
}

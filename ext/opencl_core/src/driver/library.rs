//! The OpenCL library and its entry points.

use crate::entry::Entry;
use crate::error::{Error, Result};
use crate::generated::{self as cl, ENTRY_COUNT};
use crate::nvidia;
use crate::process::{EXITING, FORKED, PROCESS, is_live};
use libloading::Library;
use std::ffi::{CString, c_int, c_void};
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Once, OnceLock};

static LIBRARY: OnceLock<Library> = OnceLock::new();

/// Opens the library at `path`, and calls nothing in it.
pub fn open(path: &str) -> std::result::Result<(), libloading::Error> {
    // SAFETY: the user chose this library as their OpenCL loader, and it is never closed.
    let _ = LIBRARY.set(unsafe { Library::new(path) }?);
    Ok(())
}

unsafe extern "C" {
    fn pthread_atfork(
        prepare: Option<extern "C" fn()>,
        parent: Option<extern "C" fn()>,
        child: extern "C" fn(),
    ) -> c_int;
}

/// The effective user of the process.
pub fn user_id() -> u32 {
    unsafe extern "C" {
        safe fn geteuid() -> u32;
    }
    geteuid()
}

/// A child inherits none of the driver's threads, so its first command would hang.
fn watch_forks() {
    extern "C" fn in_child() {
        PROCESS.phase.store(FORKED, Relaxed);
    }
    static ONCE: Once = Once::new();
    // SAFETY: the handler only stores to an atomic, and Ruby never unloads an extension.
    ONCE.call_once(|| unsafe {
        pthread_atfork(None, None, in_child);
    });
}

/// Ends all use of the driver. If it is still `busy`, the process will exit without running C++ destructors,
/// which would pull the compiler out from under the driver's threads.
pub fn shut_down(busy: bool) {
    PROCESS.phase.store(EXITING, Relaxed);
    #[cfg(target_env = "gnu")]
    if busy || PROCESS.damaged.load(Relaxed) {
        unsafe extern "C" {
            fn on_exit(handler: extern "C" fn(c_int, *mut c_void), argument: *mut c_void) -> c_int;
            fn fflush(stream: *mut c_void) -> c_int;
            safe fn _exit(status: c_int) -> !;
        }
        extern "C" fn leave(status: c_int, _: *mut c_void) {
            // SAFETY: null asks for every stream.
            unsafe { fflush(std::ptr::null_mut()) };
            _exit(status)
        }
        // SAFETY: the handler ignores its argument. It was registered last, so it runs first.
        unsafe { on_exit(leave, std::ptr::null_mut()) };
    }
}

/// The entry points that one platform offers, each looked up on first use.
pub struct Api {
    pub(super) platform: usize,
    pub(super) version: u32,
    pub(super) is_nvidia: bool,
    /// The extensions of the platform and of all its devices, once they have been asked for.
    pub(super) extensions: OnceLock<String>,
    slots: [AtomicUsize; ENTRY_COUNT],
}

/// For the calls that come before a platform is known.
pub(super) static LOADER: Api = Api::new(0, 10, false);

impl Api {
    const fn new(platform: usize, version: u32, is_nvidia: bool) -> Self {
        let slots = [const { AtomicUsize::new(0) }; ENTRY_COUNT];
        Self {
            platform,
            version,
            is_nvidia,
            extensions: OnceLock::new(),
            slots,
        }
    }

    /// `version` is as the platform gives it: "OpenCL 3.0 and so on".
    pub(super) fn of_platform(platform: usize, version: &str, vendor: &str) -> &'static Self {
        let version = version
            .split(' ')
            .nth(1)
            .and_then(|number| number.replace('.', "").parse().ok());
        Box::leak(Box::new(Self::new(
            platform,
            version.unwrap_or(10),
            nvidia::is_vendor(vendor),
        )))
    }

    /// Whether the entry point exists. The library may be older than the platform.
    pub(super) fn has<F: Copy>(&self, entry: &Entry<F>) -> bool {
        self.find(entry).is_ok()
    }

    /// The function, if it can be called now.
    #[inline(always)]
    pub(super) fn get<F: Copy>(&self, entry: &Entry<F>) -> Result<F> {
        if self.is_nvidia {
            nvidia::admit_call(entry.name)?;
        }
        self.find(entry)
    }

    #[inline]
    fn find<F: Copy>(&self, entry: &Entry<F>) -> Result<F> {
        const { assert!(size_of::<F>() == size_of::<usize>()) };
        let mut address = entry.slot.map_or(0, |slot| self.slots[slot].load(Relaxed));
        if address == 0 || !is_live() {
            address = self
                .resolve(entry.name, entry.since)
                .map_err(|error| error.instead_of(entry.name))?;
            if let Some(slot) = entry.slot {
                self.slots[slot].store(address, Relaxed);
            }
        }
        // SAFETY: the address is that of the named function, and `F` is its pointer type.
        Ok(unsafe { std::mem::transmute_copy(&address) })
    }

    #[cold]
    fn resolve(&self, name: &str, since: Option<u32>) -> Result<usize> {
        let phase = PROCESS.phase.load(Relaxed);
        if phase == FORKED {
            return Err(Error::unsupported(
                "OpenCL was in use before this process was forked; fork first, or start a new process",
            ));
        }
        if phase == EXITING {
            return Err(Error::unsupported("the process is exiting"));
        }
        let Some(since) = since else {
            let address = self.extension(name)?;
            return address.ok_or_else(|| Error::unsupported("the platform does not offer it"));
        };
        if since > self.version {
            let needed = f64::from(since) / 10.0;
            let offered = f64::from(self.version) / 10.0;
            let detail =
                format!("it needs OpenCL {needed:.1}, and the platform offers {offered:.1}");
            return Err(Error::unsupported(detail));
        }
        exported(name).ok_or_else(|| Error::unsupported("the OpenCL library does not export it"))
    }

    /// The address of an extension function.
    fn extension(&self, name: &str) -> Result<Option<usize>> {
        let Ok(name) = CString::new(name) else {
            return Ok(None);
        };
        // SAFETY: the name is a C string, and a version of 1.2 or more belongs to a real platform.
        let address = unsafe {
            if self.has(&cl::clGetExtensionFunctionAddressForPlatform) {
                self.get(&cl::clGetExtensionFunctionAddressForPlatform)?(
                    self.platform,
                    name.as_ptr(),
                )
            } else {
                self.get(&cl::clGetExtensionFunctionAddress)?(name.as_ptr())
            }
        };
        Ok((!address.is_null()).then_some(address as usize))
    }
}

fn exported(name: &str) -> Option<usize> {
    watch_forks();
    // SAFETY: the symbol is only read as an address.
    let symbol = unsafe { LIBRARY.get()?.get::<*mut c_void>(name) };
    symbol.ok().map(|symbol| *symbol as usize)
}

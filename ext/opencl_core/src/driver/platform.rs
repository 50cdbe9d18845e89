//! Finding platforms and devices, and the calls on them and on contexts that make no object.

use super::handle::{CONTEXT, Class, DEVICE, EVENT, PLATFORM, PROGRAM, QUEUE, RawHandle};
use super::library::{Api, LOADER};
use super::list::query_list;
use super::shared::USM;
use crate::entry::Entry;
use crate::error::{Error, Result};
use crate::flags::MemFlags;
use crate::generated as cl;
use crate::geometry::image::ImageFormat;
use std::ffi::{CStr, c_char};
use std::sync::OnceLock;

/// Lets every platform free its compiler.
pub fn unload_compilers() -> Result<()> {
    // SAFETY: nothing is passed.
    unsafe { call!(LOADER, clUnloadCompiler()) }
}

/// The address of an extension function of `platform` or else of the loader, for a program to call by itself.
pub fn extension_function(platform: Option<&RawHandle>, name: &CStr) -> Result<Option<usize>> {
    let address = match platform {
        Some(platform) => {
            let find = platform
                .api
                .get(&cl::clGetExtensionFunctionAddressForPlatform)?;
            // SAFETY: the name is a C string.
            unsafe { find(platform.address_as(&PLATFORM)?, name.as_ptr()) }
        }
        // SAFETY: likewise.
        None => unsafe { LOADER.get(&cl::clGetExtensionFunctionAddress)?(name.as_ptr()) },
    };
    Ok((!address.is_null()).then_some(address as usize))
}

impl RawHandle {
    /// Every platform, of which there is at least one. The first call starts the drivers.
    pub(crate) fn platforms() -> Result<&'static [Self]> {
        static ALL: OnceLock<Vec<RawHandle>> = OnceLock::new();
        if let Some(all) = ALL.get() {
            return Ok(all);
        }
        // SAFETY: see `query_list`.
        let addresses = query_list(|capacity, items, count| unsafe {
            call!(LOADER, clGetPlatformIDs(capacity, items, count))
        })?;
        if addresses.is_empty() {
            return Err(Error::from_driver(
                cl::PLATFORM_NOT_FOUND_KHR,
                "clGetPlatformIDs",
            ));
        }
        let mut all = Vec::new();
        for address in addresses {
            // SAFETY: the loader has listed it as a platform, and those are never destroyed.
            let platform = unsafe { Self::borrowed(&LOADER, &PLATFORM, address) }?;
            let version = platform.text(cl::PLATFORM_VERSION)?;
            let vendor = platform.text(cl::PLATFORM_VENDOR)?;
            let api = Api::of_platform(address, &version, &vendor);
            // SAFETY: likewise.
            all.push(unsafe { Self::new(api, &PLATFORM, address) }?);
        }
        Ok(ALL.get_or_init(|| all))
    }

    fn platform_at(address: usize) -> Result<&'static Self> {
        Self::platforms()?
            .iter()
            .find(|platform| platform.address() == address)
            .ok_or_else(|| {
                Error::new(
                    cl::INVALID_PLATFORM,
                    format!("{address:#x} is not a platform"),
                )
            })
    }

    /// Checks the platform in a list of context properties, since loaders follow it blindly.
    pub(super) fn platform_named_in(properties: &[usize]) -> Result<Option<&'static Self>> {
        let mut platform = None;
        for pair in properties.chunks(2).take_while(|pair| pair[0] != 0) {
            if pair[0] == cl::CONTEXT_PLATFORM as usize {
                let address = pair.get(1).copied().unwrap_or(0);
                platform = Some(Self::platform_at(address)?);
            }
        }
        Ok(platform)
    }

    /// A reference to an object that came from outside this library. Without `retain`, the caller's is taken over.
    /// An extension's object needs a `peer` from the same platform.
    ///
    /// # Safety
    /// `address` is null or a live object of `class`.
    pub unsafe fn foreign(
        class: &'static Class,
        address: usize,
        retain: bool,
        peer: Option<&Self>,
    ) -> Result<Self> {
        if address == 0 {
            let detail = format!("nil or a null pointer was given for {}", class.noun);
            return Err(Error::new(class.invalid, detail));
        }
        // SAFETY: the caller vouches for the object, and the loader dispatches to its platform.
        unsafe {
            let api = match peer {
                Some(peer) => peer.api,
                None => Self::borrowed(&LOADER, class, address)?.find_api()?,
            };
            if retain {
                Self::borrowed(api, class, address)?.retain()
            } else {
                Self::new(api, class, address)
            }
        }
    }

    /// Walks up to the platform, by queries that OpenCL 1.0 has where possible.
    fn find_api(&self) -> Result<&'static Api> {
        if self.is(&PLATFORM) {
            return Ok(Self::platform_at(self.address())?.api);
        }
        let parent = if self.is(&DEVICE) {
            &PLATFORM
        } else if self.is(&CONTEXT) {
            &DEVICE
        } else if self.is(&EVENT) && self.number::<usize>(cl::EVENT_COMMAND_QUEUE)? != 0 {
            &QUEUE
        } else {
            &CONTEXT
        };
        self.relatives(parent, Self::find_api)?
            .pop()
            .ok_or_else(|| {
                Error::new(
                    self.class().invalid,
                    format!("the object lacks {}", parent.noun),
                )
            })
    }

    /// Calls `map` with each of the platform's devices of that type.
    pub(crate) fn devices<T>(&self, kind: u64, map: impl Fn(&Self) -> Result<T>) -> Result<Vec<T>> {
        let api = self.api;
        // SAFETY: see `query_list`.
        let addresses = query_list(|capacity, items, count| unsafe {
            call!(
                api,
                clGetDeviceIDs(api.platform, kind, capacity, items, count)
            )
        })?;
        let mut results = Vec::new();
        for address in addresses {
            // SAFETY: it is a device, and those are never destroyed.
            let device = unsafe { Self::borrowed(api, &DEVICE, address) }?;
            results.push(map(&device)?);
        }
        Ok(results)
    }

    /// Checks that the platform or one of its devices offers an extension under one of its `names`.
    ///
    /// Finding the entry point proves nothing: loaders hand out stubs that crash, and PoCL's exit the process.
    pub(crate) fn require(&self, names: &[&str]) -> Result<()> {
        if self
            .all_extensions()?
            .split(' ')
            .any(|name| names.contains(&name))
        {
            return Ok(());
        }
        Err(Error::unsupported(format!(
            "the device does not offer {}",
            names[0]
        )))
    }

    fn all_extensions(&self) -> Result<&'static str> {
        if let Some(known) = self.api.extensions.get() {
            return Ok(known);
        }
        let mut lists = self.devices(cl::DEVICE_TYPE_ALL.into(), |device| {
            device.text(cl::DEVICE_EXTENSIONS)
        })?;
        let platform = Self::platform_at(self.api.platform)?;
        lists.push(platform.text(cl::PLATFORM_EXTENSIONS)?);
        Ok(self.api.extensions.get_or_init(|| lists.join(" ")))
    }

    /// Lets this platform free its compiler.
    pub fn unload_compiler(&self) -> Result<()> {
        let platform = self.address_as(&PLATFORM)?;
        // SAFETY: only a handle is passed.
        unsafe { call!(self.api, clUnloadPlatformCompiler(platform)) }
    }

    /// The host's clock as this device sees it, in nanoseconds.
    pub fn host_timer(&self) -> Result<u64> {
        let device = self.address_as(&DEVICE)?;
        let mut host_time = 0;
        // SAFETY: the output is a local.
        unsafe { call!(self.api, clGetHostTimer(device, &raw mut host_time)) }?;
        Ok(host_time)
    }

    /// This device's clock and the host's at one moment, in nanoseconds.
    pub fn device_and_host_timer(&self) -> Result<(u64, u64)> {
        let device = self.address_as(&DEVICE)?;
        let mut device_time = 0;
        let mut host_time = 0;
        // SAFETY: the outputs are locals.
        unsafe {
            call!(
                self.api,
                clGetDeviceAndHostTimer(device, &raw mut device_time, &raw mut host_time)
            )
        }?;
        Ok((device_time, host_time))
    }

    /// The address and size of a program-scope variable on this device.
    pub fn global_variable(&self, program: &Self, name: &CStr) -> Result<(usize, usize)> {
        type Find =
            unsafe extern "system" fn(usize, usize, *const c_char, *mut usize, *mut usize) -> i32;
        const ENTRY: Entry<Find> = Entry::unlisted("clGetDeviceGlobalVariablePointerINTEL");
        self.require(USM)?;
        let find = self.api.get(&ENTRY)?;
        let device = self.address_as(&DEVICE)?;
        let program = self.peer(program, &PROGRAM)?;
        let mut size = 0;
        let mut address = 0;
        // SAFETY: the name is a C string, and the outputs are locals.
        let status = unsafe {
            find(
                device,
                program,
                name.as_ptr(),
                &raw mut size,
                &raw mut address,
            )
        };
        Error::check(status, ENTRY.name)?;
        Ok((address, size))
    }

    /// The formats that this context has for images of the type `kind`.
    pub fn supported_image_formats(&self, flags: MemFlags, kind: u32) -> Result<Vec<ImageFormat>> {
        let context = self.address_as(&CONTEXT)?;
        // SAFETY: see `query_list`; the struct has C's layout.
        query_list(|capacity, items: *mut ImageFormat, count| unsafe {
            call!(
                self.api,
                clGetSupportedImageFormats(
                    context,
                    flags.bits(),
                    kind,
                    capacity,
                    items.cast(),
                    count
                )
            )
        })
    }

    /// Chooses the queue that this context's kernels on `device` enqueue to by default.
    pub fn set_default_device_queue(&self, device: &Self, queue: &Self) -> Result<()> {
        let context = self.address_as(&CONTEXT)?;
        let device = self.peer(device, &DEVICE)?;
        let queue = self.peer(queue, &QUEUE)?;
        // SAFETY: only handles are passed.
        unsafe {
            call!(
                self.api,
                clSetDefaultDeviceCommandQueue(context, device, queue)
            )
        }
    }

    /// Abandons every command of this context.
    pub fn terminate(&self) -> Result<()> {
        self.require(&["cl_khr_terminate_context"])?;
        let context = self.address_as(&CONTEXT)?;
        // SAFETY: only a handle is passed.
        unsafe { call!(self.api, clTerminateContextKHR(context)) }
    }
}

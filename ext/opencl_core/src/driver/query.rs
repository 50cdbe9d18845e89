//! Questions to the driver.

use super::handle::{self, Handle};
use super::library::{Api, LOADER};
use super::{List, terminated};
use crate::device::{self, GL_SHARING, USM};
use crate::generated as cl;
use crate::{
    Context, Device, Error, ImageFormat, Kernel, Mem, MemFlags, Platform, Program, Queue, Range, Result, find,
};
use std::ffi::{CStr, CString, c_void};
use std::sync::Arc;
use std::{ptr, slice};

/// Which of the `clGet...Info` functions answers a query.
#[derive(Clone, Copy)]
pub enum Query<'a> {
    /// The one for the handle's class.
    Own,
    Image,
    Pipe,
    GlTexture,
    Profiling,
    Build(&'a Device),
    WorkGroup(Option<&'a Device>),
    Arg(u32),
    SubGroup {
        device: &'a Arc<Device>,
        input: &'a [usize],
        khr: bool,
    },
    /// A USM allocation, by an address in it.
    Allocation(usize),
}

/// An integer type, for which any bytes are a value.
pub trait Number: Copy + Default {}
impl Number for i32 {}
impl Number for u32 {}
impl Number for u64 {}
impl Number for usize {}

impl Handle {
    /// # Safety
    /// `value` is null or has room for `size` bytes, and `returned` is null or writable.
    #[inline]
    unsafe fn get(
        &self,
        query: Query,
        param: u32,
        size: usize,
        value: *mut c_void,
        returned: *mut usize,
    ) -> Result<()> {
        let (api, this) = (self.api, self.address());
        let class = match query {
            Query::Own => self.class(),
            Query::Image | Query::Pipe | Query::GlTexture => &handle::MEM,
            Query::Profiling => &handle::EVENT,
            Query::Build(_) => &handle::PROGRAM,
            Query::WorkGroup(_) | Query::Arg(_) | Query::SubGroup { .. } => &handle::KERNEL,
            Query::Allocation(_) => &handle::CONTEXT,
        };
        if !self.is(class) {
            return Err(Error::new(class.invalid, format!("the query needs {}", class.noun)));
        }
        macro_rules! ask {
            ($entry:ident($($subject:expr),*) $(, $input:expr)*) => {
                call!(api, $entry(this, $($subject,)* param, $($input,)* size, value, returned))
            };
        }
        // SAFETY: the handle is of the class that the function takes; the caller vouches for the outputs.
        unsafe {
            match query {
                Query::Own => Error::check(api.get(&class.info)?(this, param, size, value, returned), class.info.name),
                Query::Image => ask!(clGetImageInfo()),
                Query::Pipe => ask!(clGetPipeInfo()),
                Query::GlTexture => self.context()?.require(GL_SHARING).and_then(|()| ask!(clGetGLTextureInfo())),
                Query::Profiling => ask!(clGetEventProfilingInfo()),
                Query::Build(device) => ask!(clGetProgramBuildInfo(self.sibling(&device.handle)?)),
                Query::WorkGroup(device) => {
                    let on = device.map_or(Ok(0), |device| self.sibling(&device.handle))?;
                    ask!(clGetKernelWorkGroupInfo(on))
                }
                Query::Arg(index) => ask!(clGetKernelArgInfo(index)),
                Query::SubGroup { device, input, khr } => {
                    let (on, list) = (self.sibling(&device.handle)?, List(input.to_vec()));
                    if khr {
                        device::require(slice::from_ref(device), &["cl_khr_subgroups"])?;
                        ask!(clGetKernelSubGroupInfoKHR(on), size_of_val(input), list.pointer().cast())
                    } else {
                        ask!(clGetKernelSubGroupInfo(on), size_of_val(input), list.pointer().cast())
                    }
                }
                Query::Allocation(address) => {
                    find::<Context>(this).map_or(Ok(()), |context| context.require(USM))?;
                    ask!(clGetMemAllocInfoINTEL(address as *const c_void))
                }
            }
        }
    }

    /// The bytes of an answer. With no `size`, the driver is asked for that first.
    pub fn info(&self, query: Query, param: u32, size: Option<usize>) -> Result<Vec<u8>> {
        // SAFETY: `answer` passes a buffer of the stated size, or none.
        answer(size, |size, value, returned| unsafe { self.get(query, param, size, value, returned) })
    }

    #[inline]
    pub(crate) fn ask<T: Number>(&self, query: Query, param: u32) -> Result<T> {
        let mut value = T::default();
        // SAFETY: the size is that of `value`.
        unsafe { self.get(query, param, size_of::<T>(), (&raw mut value).cast(), ptr::null_mut()) }?;
        Ok(value)
    }

    #[inline]
    pub(crate) fn number<T: Number>(&self, param: u32) -> Result<T> {
        self.ask(Query::Own, param)
    }

    pub(crate) fn ask_text(&self, query: Query, param: u32) -> Result<String> {
        Ok(String::from_utf8_lossy(&self.info(query, param, None)?).trim_end_matches('\0').to_owned())
    }

    pub(crate) fn text(&self, param: u32) -> Result<String> {
        self.ask_text(Query::Own, param)
    }

    /// An answer that the driver writes into one buffer for each device, of the sizes that `sizes_param` gives.
    pub fn binaries(&self, sizes_param: u32, param: u32) -> Result<Vec<Vec<u8>>> {
        let sizes = self.info(Query::Own, sizes_param, None)?;
        let mut binaries: Vec<_> =
            sizes.as_chunks().0.iter().map(|size| vec![0; usize::from_ne_bytes(*size)]).collect();
        let start = |binary: &mut Vec<u8>| if binary.is_empty() { ptr::null_mut() } else { binary.as_mut_ptr() };
        let mut starts: Vec<_> = binaries.iter_mut().map(start).collect();
        // SAFETY: each buffer has the size that the driver asked for.
        unsafe { self.get(Query::Own, param, size_of_val(&*starts), starts.as_mut_ptr().cast(), ptr::null_mut()) }?;
        Ok(binaries)
    }

    /// An answer that is a list of pointers to strings.
    ///
    /// # Panics
    /// If `param` is not one of the queries that answer so.
    pub fn strings(&self, param: u32) -> Result<Vec<Vec<u8>>> {
        assert!([cl::DEVICE_SPIRV_EXTENDED_INSTRUCTION_SETS, cl::DEVICE_SPIRV_EXTENSIONS].contains(&param));
        let pointers = self.info(Query::Own, param, None)?;
        // SAFETY: the specification makes these C strings that live as long as the device.
        let read = |word: &_| unsafe { CStr::from_ptr(usize::from_ne_bytes(*word) as _) }.to_bytes().to_vec();
        Ok(pointers.as_chunks().0.iter().map(read).collect())
    }
}

/// Gets an answer of unknown size from `ask(size, value, returned)`.
fn answer(size: Option<usize>, ask: impl Fn(usize, *mut c_void, *mut usize) -> Result<()>) -> Result<Vec<u8>> {
    let mut needed = size.unwrap_or(0);
    if size.is_none() {
        ask(0, ptr::null_mut(), &raw mut needed)?;
    }
    let mut bytes = vec![0_u8; needed];
    if needed > 0 {
        ask(needed, bytes.as_mut_ptr().cast(), ptr::null_mut())?;
    }
    Ok(bytes)
}

/// Gets a list of unknown length from `ask(room, items, count)`.
pub(super) fn listing<T: Copy + Default>(ask: impl Fn(u32, *mut T, *mut u32) -> Result<()>) -> Result<Vec<T>> {
    let mut count = 0;
    ask(0, ptr::null_mut(), &raw mut count)?;
    let mut items = vec![T::default(); count as usize];
    if count > 0 {
        ask(count, items.as_mut_ptr(), ptr::null_mut())?;
    }
    Ok(items)
}

impl Platform {
    pub(crate) fn handles() -> Result<Vec<Handle>> {
        // SAFETY: `listing` passes an array with the stated room, or none.
        let found = listing(|room, items, count| unsafe { call!(LOADER, clGetPlatformIDs(room, items, count)) })?;
        if found.is_empty() {
            return Err(Error::new(cl::PLATFORM_NOT_FOUND_KHR, "").during("clGetPlatformIDs"));
        }
        let handle = |address| {
            let text = |param| Handle::view(&LOADER, &handle::PLATFORM, address).text(param);
            // "OpenCL 3.0 and so on"
            let version = text(cl::PLATFORM_VERSION)?.split(' ').nth(1).and_then(|it| it.replace('.', "").parse().ok());
            let stalls = text(cl::PLATFORM_VENDOR)?.starts_with("NVIDIA");
            let api = Box::leak(Box::new(Api::new(address, version.unwrap_or(10), stalls)));
            Ok(Handle::new(api, &handle::PLATFORM, address))
        };
        found.into_iter().map(handle).collect()
    }

    pub fn devices(&self, kind: u64) -> Result<Vec<Arc<Device>>> {
        let (api, this) = (self.handle.api, self.handle.address());
        // SAFETY: `listing` passes an array with the stated room, or none.
        let found =
            listing(|room, items, count| unsafe { call!(api, clGetDeviceIDs(this, kind, room, items, count)) })?;
        found.into_iter().map(|address| self.handle.borrowed(address)).collect()
    }

    /// The address of an extension function, of one platform or of the loader.
    pub fn extension_function(platform: Option<&Self>, name: &str) -> Result<Option<usize>> {
        let Some(api) = platform.map(|platform| platform.handle.api) else { return LOADER.extension(name) };
        api.get(&cl::clGetExtensionFunctionAddressForPlatform)?;
        api.extension(name)
    }

    /// The devices that can share with the GL context that `properties` describe.
    pub fn gl_devices(properties: &[usize], param: u32) -> Result<Vec<Arc<Device>>> {
        let platform = Self::named_in(properties)?.unwrap_or(&Self::all()?[0]);
        device::require(&platform.devices(cl::DEVICE_TYPE_ALL.into())?, GL_SHARING)?;
        let (api, list) = (platform.handle.api, terminated(Some(properties)));
        // SAFETY: the list is terminated, and `answer` passes a buffer of the stated size, or none.
        let bytes = answer(None, |size, value, returned| unsafe {
            call!(api, clGetGLContextInfoKHR(list.pointer(), param, size, value, returned))
        })?;
        bytes.as_chunks().0.iter().map(|word| platform.handle.borrowed(usize::from_ne_bytes(*word))).collect()
    }
}

impl Device {
    pub fn host_timer(&self) -> Result<u64> {
        let mut host = 0;
        // SAFETY: the output is a local.
        unsafe { call!(self.handle.api, clGetHostTimer(self.handle.address(), &raw mut host)) }?;
        Ok(host)
    }

    pub fn device_and_host_timer(&self) -> Result<(u64, u64)> {
        let (mut device, mut host) = (0, 0);
        // SAFETY: the outputs are locals.
        unsafe {
            call!(self.handle.api, clGetDeviceAndHostTimer(self.handle.address(), &raw mut device, &raw mut host))
        }?;
        Ok((device, host))
    }

    /// The address and size of a program-scope variable.
    pub fn global_variable(self: &Arc<Self>, program: &Program, name: &CString) -> Result<(usize, usize)> {
        type Find = unsafe extern "system" fn(usize, usize, *const std::ffi::c_char, *mut usize, *mut usize) -> i32;
        let entry = super::library::Entry::<Find>::unlisted("clGetDeviceGlobalVariablePointerINTEL");
        device::require(slice::from_ref(self), USM)?;
        let (find, mut size, mut address) = (self.handle.api.get(&entry)?, 0, 0);
        let (device, program) = (self.handle.address(), self.handle.sibling(&program.handle)?);
        // SAFETY: the name is a C string, and the outputs are locals.
        Error::check(unsafe { find(device, program, name.as_ptr(), &raw mut size, &raw mut address) }, entry.name)?;
        Ok((address, size))
    }
}

impl Context {
    pub fn image_formats(&self, flags: MemFlags, kind: u32) -> Result<Vec<ImageFormat>> {
        let (api, this) = (self.handle.api, self.handle.address());
        // SAFETY: `listing` passes an array with the stated room, or none.
        listing(|room, items: *mut ImageFormat, count| unsafe {
            call!(api, clGetSupportedImageFormats(this, flags.bits(), kind, room, items.cast(), count))
        })
    }
}

impl Mem {
    /// The type and the name of the GL object behind this one.
    pub fn gl_object(&self) -> Result<(u32, u32)> {
        self.context.require(GL_SHARING)?;
        let (mut kind, mut name) = (0, 0);
        // SAFETY: the outputs are locals.
        unsafe { call!(self.handle.api, clGetGLObjectInfo(self.handle.address(), &raw mut kind, &raw mut name)) }?;
        Ok((kind, name))
    }
}

impl Kernel {
    pub fn suggested_local_size(&self, queue: &Queue, range: &Range) -> Result<Vec<usize>> {
        range.check()?;
        let api = self.handle.api;
        let by_extension = api.version < 31 && queue.device.offers("cl_khr_suggested_local_work_size");
        let entry =
            if by_extension { cl::clGetKernelSuggestedLocalWorkSizeKHR } else { cl::clGetKernelSuggestedLocalWorkSize };
        let (suggest, mut local) = (api.get(&entry)?, [0; 3]);
        let (queue, kernel, count) = (self.handle.sibling(&queue.handle)?, self.handle.address(), range.dimensions());
        // SAFETY: the arrays have three entries, and a range has at most three dimensions.
        let status = unsafe {
            suggest(
                queue,
                kernel,
                count as u32,
                super::optional(&range.offset),
                range.global.as_ptr(),
                local.as_mut_ptr(),
            )
        };
        Error::check(status, entry.name).map(|()| local[..count].to_vec())
    }
}

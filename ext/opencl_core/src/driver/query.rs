//! Questions to the driver.

use super::handle::{
    CONTEXT, Class, DEVICE, EVENT, KERNEL, MEM, Number, PLATFORM, PROGRAM, QUEUE, RawHandle,
};
use super::library::{Api, LOADER};
use super::list::{listing, words};
use crate::entry::Entry;
use crate::error::{Error, Result};
use crate::generated as cl;
use std::ffi::{CStr, c_char, c_void};
use std::ptr;
use std::sync::OnceLock;

pub(crate) const USM: &[&str] = &[
    "cl_intel_unified_shared_memory",
    "cl_intel_unified_shared_memory_preview",
];

/// Which of the `clGet...Info` functions answers a query. The handles are those of devices.
#[derive(Clone, Copy)]
pub enum Query<'a> {
    /// The one for the handle's class.
    Object,
    Image,
    Profiling,
    Build(&'a RawHandle),
    WorkGroup(Option<&'a RawHandle>),
    Arg(u32),
}

/// The answers that the driver writes into one buffer for each device: the queries for their sizes and for them.
#[derive(Clone, Copy)]
pub struct Binaries(u32, u32);

impl Binaries {
    pub const PROGRAM: Self = Self(cl::PROGRAM_BINARY_SIZES, cl::PROGRAM_BINARIES);
    pub const DEBUG_INFO_INTEL: Self = Self(0x4101, 0x4100);
    pub const KERNEL_INTEL: Self = Self(0x4103, 0x4102);
}

/// The queries whose answers are handles: the class that is asked, the query, and the class of the answer.
static RELATIONS: [(&Class, u32, &Class); 7] = [
    (&DEVICE, cl::DEVICE_PLATFORM, &PLATFORM),
    (&CONTEXT, cl::CONTEXT_DEVICES, &DEVICE),
    (&QUEUE, cl::QUEUE_DEVICE, &DEVICE),
    (&MEM, cl::MEM_ASSOCIATED_MEMOBJECT, &MEM),
    (&PROGRAM, cl::PROGRAM_DEVICES, &DEVICE),
    (&KERNEL, cl::KERNEL_PROGRAM, &PROGRAM),
    (&EVENT, cl::EVENT_COMMAND_QUEUE, &QUEUE),
];

impl RawHandle {
    /// # Safety
    /// `value` is null or has room for `size` bytes, and `returned` is null or writable. For a query of
    /// [`Binaries`], `value` holds pointers that are null or have the room that the driver asked for.
    unsafe fn get(
        &self,
        query: Query,
        param: u32,
        size: usize,
        value: *mut c_void,
        returned: *mut usize,
    ) -> Result<()> {
        let (api, info) = (self.api, &self.class().info);
        macro_rules! ask {
            ($class:ident, $entry:ident($($subject:expr),*)) => {{
                let this = self.address_as(&$class)?;
                call!(api, $entry(this, $($subject,)* param, size, value, returned))
            }};
        }
        // SAFETY: the caller vouches for the outputs.
        unsafe {
            match query {
                Query::Object => Error::check(
                    api.get(info)?(self.address(), param, size, value, returned),
                    info.name,
                ),
                Query::Image => ask!(MEM, clGetImageInfo()),
                Query::Profiling => ask!(EVENT, clGetEventProfilingInfo()),
                Query::Build(device) => {
                    ask!(PROGRAM, clGetProgramBuildInfo(self.peer(device, &DEVICE)?))
                }
                Query::WorkGroup(device) => {
                    let on = device.map_or(Ok(0), |device| self.peer(device, &DEVICE))?;
                    ask!(KERNEL, clGetKernelWorkGroupInfo(on))
                }
                Query::Arg(index) => ask!(KERNEL, clGetKernelArgInfo(index)),
            }
        }
    }

    fn answer_size(&self, query: Query, param: u32) -> Result<usize> {
        let mut size = 0;
        // SAFETY: the only output is a local.
        unsafe { self.get(query, param, 0, ptr::null_mut(), &raw mut size) }.map(|()| size)
    }

    /// The bytes of an answer.
    pub fn info(&self, query: Query, param: u32) -> Result<Vec<u8>> {
        let mut bytes = vec![0_u8; self.answer_size(query, param)?];
        if !bytes.is_empty() {
            // SAFETY: the size is that of the bytes, which are zeros.
            unsafe {
                self.get(
                    query,
                    param,
                    bytes.len(),
                    bytes.as_mut_ptr().cast(),
                    ptr::null_mut(),
                )
            }?;
        }
        Ok(bytes)
    }

    pub fn info_number<T: Number>(&self, query: Query, param: u32) -> Result<T> {
        let mut value = T::default();
        // SAFETY: the size is that of `value`, which is zero.
        unsafe {
            self.get(
                query,
                param,
                size_of::<T>(),
                (&raw mut value).cast(),
                ptr::null_mut(),
            )
        }?;
        Ok(value)
    }

    pub fn info_text(&self, query: Query, param: u32) -> Result<String> {
        Ok(String::from_utf8_lossy(&self.info(query, param)?)
            .trim_end_matches('\0')
            .to_owned())
    }

    pub(crate) fn text(&self, param: u32) -> Result<String> {
        self.info_text(Query::Object, param)
    }

    pub fn sizes(&self, query: Query, param: u32) -> Result<Vec<usize>> {
        Ok(words(&self.info(query, param)?).collect())
    }

    /// How many binaries a program has. Unlike a query of their sizes, this compiles nothing.
    pub(crate) fn binary_count(&self) -> Result<usize> {
        Ok(self.answer_size(Query::Object, cl::PROGRAM_BINARY_SIZES)? / size_of::<usize>())
    }

    pub fn binaries(&self, Binaries(sizes, param): Binaries) -> Result<Vec<Vec<u8>>> {
        let mut binaries: Vec<_> = self
            .sizes(Query::Object, sizes)?
            .into_iter()
            .map(|size| vec![0; size])
            .collect();
        let start = |binary: &mut Vec<u8>| {
            if binary.is_empty() {
                ptr::null_mut()
            } else {
                binary.as_mut_ptr()
            }
        };
        let mut starts: Vec<_> = binaries.iter_mut().map(start).collect();
        // SAFETY: each buffer has the size that the driver asked for.
        unsafe {
            self.get(
                Query::Object,
                param,
                size_of_val(&*starts),
                starts.as_mut_ptr().cast(),
                ptr::null_mut(),
            )
        }?;
        Ok(binaries)
    }

    /// Shows `look` each object of `class` that this one belongs to: its context, its device, and so on.
    pub(crate) fn relatives<T>(
        &self,
        class: &'static Class,
        look: impl Fn(&Self) -> Result<T>,
    ) -> Result<Vec<T>> {
        let listed = RELATIONS
            .iter()
            .find(|(asked, _, answer)| self.is(asked) && ptr::eq(*answer, class));
        let param = if ptr::eq(class, &CONTEXT) {
            self.class().context_query
        } else {
            listed.map_or(0, |it| it.1)
        };
        let addresses = self
            .sizes(Query::Object, param)?
            .into_iter()
            .filter(|address| *address != 0);
        // SAFETY: the query answers with objects of that class, which live as long as this one.
        addresses
            .map(|address| look(&*unsafe { Self::borrowed(self.api, class, address) }?))
            .collect()
    }

    /// Every platform. The first call starts the drivers.
    pub(crate) fn platforms() -> Result<&'static [Self]> {
        static ALL: OnceLock<Vec<RawHandle>> = OnceLock::new();
        if let Some(all) = ALL.get() {
            return Ok(all);
        }
        // SAFETY: see `listing`.
        let found = listing(|room, items, count| unsafe {
            call!(LOADER, clGetPlatformIDs(room, items, count))
        })?;
        if found.is_empty() {
            return Err(Error::new(cl::PLATFORM_NOT_FOUND_KHR, "").during("clGetPlatformIDs"));
        }
        // SAFETY: the loader has listed these as platforms, which are never destroyed.
        let platform = |address| unsafe {
            let text = |param| Self::borrowed(&LOADER, &PLATFORM, address)?.text(param);
            let api = Api::of_platform(
                address,
                &text(cl::PLATFORM_VERSION)?,
                &text(cl::PLATFORM_VENDOR)?,
            );
            Self::new(api, &PLATFORM, address)
        };
        let all = found.into_iter().map(platform).collect::<Result<_>>()?;
        Ok(ALL.get_or_init(|| all))
    }

    pub(crate) fn platform_at(address: usize) -> Result<&'static Self> {
        let found = Self::platforms()?
            .iter()
            .find(|platform| platform.address() == address);
        found.ok_or_else(|| {
            Error::new(
                cl::INVALID_PLATFORM,
                format!("{address:#x} is not a platform"),
            )
        })
    }

    /// Checks the platform in a list of context properties, since loaders follow it blindly.
    pub(super) fn platform_named_in(properties: &[usize]) -> Result<Option<&'static Self>> {
        let pairs = properties.chunks(2).take_while(|pair| pair[0] != 0);
        let mut named = pairs.filter(|pair| pair[0] == cl::CONTEXT_PLATFORM as usize);
        named.try_fold(None, |_, pair| {
            Self::platform_at(pair.get(1).copied().unwrap_or(0)).map(Some)
        })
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
            return Err(Error::new(
                class.invalid,
                format!("nil or a null pointer was given for {}", class.noun),
            ));
        }
        // SAFETY: the caller vouches for the object, and the loader dispatches to its platform.
        unsafe {
            let api = peer.map_or_else(
                || Self::borrowed(&LOADER, class, address)?.find_api(),
                |peer| Ok(peer.api),
            )?;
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
        let above = match self {
            _ if self.is(&DEVICE) => &PLATFORM,
            _ if self.is(&CONTEXT) => &DEVICE,
            _ if self.is(&EVENT) && self.number::<usize>(cl::EVENT_COMMAND_QUEUE)? != 0 => &QUEUE,
            _ => &CONTEXT,
        };
        let found = self.relatives(above, Self::find_api)?.pop();
        found.ok_or_else(|| {
            Error::new(
                self.class().invalid,
                format!("the object lacks {}", above.noun),
            )
        })
    }

    /// Shows `look` each of the platform's devices of that type.
    pub(crate) fn devices<T>(
        &self,
        kind: u64,
        look: impl Fn(&Self) -> Result<T>,
    ) -> Result<Vec<T>> {
        let (api, platform) = (self.api, self.api.platform);
        // SAFETY: see `listing`. The results are devices, which are never destroyed.
        unsafe {
            let found = listing(|room, items, count| {
                call!(api, clGetDeviceIDs(platform, kind, room, items, count))
            })?;
            found
                .into_iter()
                .map(|address| look(&*Self::borrowed(api, &DEVICE, address)?))
                .collect()
        }
    }

    /// Checks that the platform or one of its devices offers an extension under one of its `names`.
    ///
    /// Finding the entry point proves nothing: loaders hand out stubs that crash, and PoCL's exit the process.
    pub(crate) fn require(&self, names: &[&str]) -> Result<()> {
        if self.api.extensions.get().is_none() {
            let mut lists = self.devices(cl::DEVICE_TYPE_ALL.into(), |device| {
                device.text(cl::DEVICE_EXTENSIONS)
            })?;
            lists.push(Self::platform_at(self.api.platform)?.text(cl::PLATFORM_EXTENSIONS)?);
            let _ = self.api.extensions.set(lists.join(" "));
        }
        match self
            .api
            .extensions
            .get()
            .is_some_and(|all| all.split(' ').any(|name| names.contains(&name)))
        {
            true => Ok(()),
            false => Err(Error::unsupported(format!(
                "the device does not offer {}",
                names[0]
            ))),
        }
    }

    /// The address of an entry point, for a call on `handles` that other code makes. `since` is as in [`Entry`].
    pub fn entry_point(handles: &[&Self], name: &str, since: Option<u32>) -> Result<usize> {
        handles
            .iter()
            .try_for_each(|other| handles[0].peer(other, other.class()).map(drop))?;
        handles
            .first()
            .map_or(&LOADER, |first| first.api)
            .resolve(name, since)
            .map_err(|error| error.about(name))
    }

    /// The address and size of a program-scope variable on this device.
    pub fn global_variable(&self, program: &Self, name: &CStr) -> Result<(usize, usize)> {
        type Find =
            unsafe extern "system" fn(usize, usize, *const c_char, *mut usize, *mut usize) -> i32;
        let entry = Entry::<Find>::unlisted("clGetDeviceGlobalVariablePointerINTEL");
        self.require(USM)?;
        let (find, mut size, mut address) = (self.api.get(&entry)?, 0, 0);
        let (device, program) = (self.address_as(&DEVICE)?, self.peer(program, &PROGRAM)?);
        // SAFETY: the name is a C string, and the outputs are locals.
        Error::check(
            unsafe {
                find(
                    device,
                    program,
                    name.as_ptr(),
                    &raw mut size,
                    &raw mut address,
                )
            },
            entry.name,
        )?;
        Ok((address, size))
    }
}

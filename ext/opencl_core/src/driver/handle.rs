//! Counted references to the driver's objects.

use super::library::{Api, Entry, LOADER};
use super::query::Query;
use crate::generated as cl;
use crate::object::own;
use crate::pressure::{self, Charge};
use crate::stall::{self, Turn, Weight};
use crate::{Context, Error, Object, ParamKind, Platform, Result, find};
use std::ffi::c_void;
use std::mem::ManuallyDrop;
use std::ptr;
use std::sync::Arc;

type Count = Entry<unsafe extern "system" fn(usize) -> i32>;
pub(super) type Info = Entry<unsafe extern "system" fn(usize, u32, usize, *mut c_void, *mut usize) -> i32>;

/// What the kinds of handle differ in.
pub struct Class {
    pub noun: &'static str,
    /// The error for a handle that is not of this class.
    pub invalid: i32,
    pub(super) info: Info,
    /// Retain and release.
    counting: Option<[Count; 2]>,
    /// The queries for the reference count and for the context; 0 where there is none.
    count_query: u32,
    context_query: u32,
    /// The kernel parameter that takes it, memory objects aside.
    pub(crate) argument: Option<ParamKind>,
    /// What its last release waits for, on a driver that stalls.
    weight: Option<Weight>,
}

macro_rules! classes {
    ($($name:ident: $noun:literal $invalid:ident $info:ident $counting:expr, $count:expr, $context:expr, $argument:expr, $weight:expr;)*) => {
        $(pub static $name: Class = {
            #[allow(unused_imports)]
            use {ParamKind::*, Weight::*, cl::*};
            Class {
                noun: $noun,
                invalid: $invalid,
                info: $info,
                counting: $counting,
                count_query: $count,
                context_query: $context,
                argument: $argument,
                weight: $weight,
            }
        };)*
    };
}

classes! {
    PLATFORM: "a platform" INVALID_PLATFORM clGetPlatformInfo None, 0, 0, None, None;
    DEVICE: "a device" INVALID_DEVICE clGetDeviceInfo
        Some([clRetainDevice, clReleaseDevice]), DEVICE_REFERENCE_COUNT, 0, None, None;
    CONTEXT: "a context" INVALID_CONTEXT clGetContextInfo
        Some([clRetainContext, clReleaseContext]), CONTEXT_REFERENCE_COUNT, 0, None, Some(Heavy);
    QUEUE: "a command queue" INVALID_COMMAND_QUEUE clGetCommandQueueInfo
        Some([clRetainCommandQueue, clReleaseCommandQueue]),
        QUEUE_REFERENCE_COUNT, QUEUE_CONTEXT, Some(Queue), Some(Light);
    MEM: "a memory object" INVALID_MEM_OBJECT clGetMemObjectInfo
        Some([clRetainMemObject, clReleaseMemObject]), MEM_REFERENCE_COUNT, MEM_CONTEXT, None, Some(Heavy);
    PROGRAM: "a program" INVALID_PROGRAM clGetProgramInfo
        Some([clRetainProgram, clReleaseProgram]), PROGRAM_REFERENCE_COUNT, PROGRAM_CONTEXT, None, Some(Heavy);
    KERNEL: "a kernel" INVALID_KERNEL clGetKernelInfo
        Some([clRetainKernel, clReleaseKernel]), KERNEL_REFERENCE_COUNT, KERNEL_CONTEXT, None, None;
    EVENT: "an event" INVALID_EVENT clGetEventInfo
        Some([clRetainEvent, clReleaseEvent]), EVENT_REFERENCE_COUNT, EVENT_CONTEXT, None, Some(Light);
    SAMPLER: "a sampler" INVALID_SAMPLER clGetSamplerInfo
        Some([clRetainSampler, clReleaseSampler]), SAMPLER_REFERENCE_COUNT, SAMPLER_CONTEXT, Some(Sampler), Some(Light);
    ACCELERATOR: "an accelerator" INVALID_ACCELERATOR_INTEL clGetAcceleratorInfoINTEL
        Some([clRetainAcceleratorINTEL, clReleaseAcceleratorINTEL]),
        ACCELERATOR_REFERENCE_COUNT_INTEL, ACCELERATOR_CONTEXT_INTEL, Some(Sampler), None;
    COMMAND_BUFFER: "a command buffer" INVALID_COMMAND_BUFFER_KHR clGetCommandBufferInfoKHR
        Some([clRetainCommandBufferKHR, clReleaseCommandBufferKHR]), COMMAND_BUFFER_REFERENCE_COUNT_KHR, 0, None, None;
}

static FISSION: [Count; 2] = [cl::clRetainDeviceEXT, cl::clReleaseDeviceEXT];

/// One reference to a driver object, released when dropped.
pub struct Handle {
    pub(super) api: &'static Api,
    class: &'static Class,
    address: usize,
}

impl Handle {
    /// Takes over a reference to `address`, which the driver has just returned as an object of `class`.
    pub(super) fn new(api: &'static Api, class: &'static Class, address: usize) -> Self {
        Self { api, class, address }
    }

    /// The same for an object that a call on this one created. Drivers have been seen to report success with null.
    pub(super) fn child<T: Object>(&self, address: usize) -> Result<Self> {
        if address == 0 {
            return Err(Error::new(T::class().invalid, "the driver returned a null handle"));
        }
        Ok(Self::new(self.api, T::class(), address))
    }

    /// A reference to an object that came from outside this library. Without `retain`, the caller's is taken over.
    /// An extension's object needs a `sibling` from the same platform.
    ///
    /// # Safety
    /// `address` is null or a live object of `class`.
    pub unsafe fn foreign(class: &'static Class, address: usize, retain: bool, sibling: Option<&Self>) -> Result<Self> {
        if address == 0 {
            return Err(Error::new(class.invalid, format!("nil or a null pointer was given for {}", class.noun)));
        }
        let api = sibling.map_or_else(|| Self::view(&LOADER, class, address).find_api(), |sibling| Ok(sibling.api))?;
        if retain { Self::view(api, class, address).retain() } else { Ok(Self::new(api, class, address)) }
    }

    /// A handle that holds no reference.
    pub(super) fn view(api: &'static Api, class: &'static Class, address: usize) -> ManuallyDrop<Self> {
        ManuallyDrop::new(Self::new(api, class, address))
    }

    /// Walks up to the platform, by queries that OpenCL 1.0 has where possible.
    fn find_api(&self) -> Result<&'static Api> {
        let up = |class, address| Self::view(&LOADER, class, address).find_api();
        if self.is(&PLATFORM) {
            Ok(Platform::at(self.address)?.handle.api)
        } else if self.is(&DEVICE) {
            up(&PLATFORM, self.number(cl::DEVICE_PLATFORM)?)
        } else if self.is(&CONTEXT) {
            let first = self.addresses(cl::CONTEXT_DEVICES)?.first().copied();
            up(&DEVICE, first.ok_or_else(|| Error::new(cl::INVALID_CONTEXT, "the context has no device"))?)
        } else if self.is(&EVENT) && self.number::<usize>(cl::EVENT_COMMAND_QUEUE)? != 0 {
            up(&QUEUE, self.number(cl::EVENT_COMMAND_QUEUE)?)
        } else {
            up(&CONTEXT, self.number(self.class.context_query)?)
        }
    }

    pub fn address(&self) -> usize {
        self.address
    }

    pub fn class(&self) -> &'static Class {
        self.class
    }

    pub fn is(&self, class: &Class) -> bool {
        ptr::eq(self.class, class)
    }

    /// The platform's OpenCL version: 12 for 1.2.
    pub fn version(&self) -> u32 {
        self.api.version
    }

    pub(crate) fn platform(&self) -> usize {
        self.api.platform
    }

    /// Whether the driver's calls may wait for running kernels.
    #[inline]
    pub fn stalls(&self) -> bool {
        self.api.stalls
    }

    /// Fails if a call that owes `toll` might stall.
    #[inline]
    pub(crate) fn admit(&self, toll: usize) -> Result<()> {
        if self.stalls() { stall::admit(toll) } else { Ok(()) }
    }

    /// Fails while a call on another thread may be about to enqueue a command, or reading a kernel's arguments.
    #[inline]
    pub(crate) fn check_turn(&self) -> Result<()> {
        if self.stalls() && Turn::is_anothers() { Err(Error::stall()) } else { Ok(()) }
    }

    /// Runs `release`, at once unless it might stall. The `bytes` that it frees go on counting until then.
    pub(crate) fn when_safe(&self, bytes: usize, release: impl FnOnce() + Send + 'static) {
        if !self.stalls() {
            return release();
        }
        let charge = Charge::new(bytes);
        stall::when_safe(Weight::Heavy, move || (release(), drop(charge)).0);
    }

    /// Roughly what the object costs the driver.
    fn cost(&self) -> usize {
        match self {
            _ if self.is(&MEM) => self.number(cl::MEM_SIZE).unwrap_or(0).max(pressure::MEM),
            _ if self.is(&CONTEXT) => pressure::CONTEXT,
            _ => pressure::PROGRAM,
        }
    }

    /// What the release of this reference would wait for.
    #[inline]
    fn weight(&self) -> Option<Weight> {
        match self.class.weight.filter(|_| self.stalls()) {
            Some(Weight::Heavy) if self.is(&MEM) && self.reference_count().is_ok_and(|count| count > 1) => None,
            weight => weight,
        }
    }

    /// A driver would read another driver's object as one of its own.
    #[inline]
    pub(crate) fn check_platform(&self, platform: usize) -> Result<()> {
        if self.platform() == platform {
            return Ok(());
        }
        Err(Error::new(cl::INVALID_CONTEXT, "the objects belong to different platforms"))
    }

    /// The address of `other`, to pass in a call on this handle.
    #[inline]
    pub(super) fn sibling(&self, other: &Self) -> Result<usize> {
        self.check_platform(other.platform()).map(|()| other.address)
    }

    pub fn reference_count(&self) -> Result<u32> {
        self.number(self.class.count_query)
    }

    /// Another reference to the same object.
    pub fn retain(&self) -> Result<Self> {
        self.count(0)?;
        Ok(Self::new(self.api, self.class, self.address))
    }

    fn count(&self, which: usize) -> Result<()> {
        let mut counting = self.class.counting.as_ref();
        if self.api.version < 12 && self.is(&DEVICE) {
            counting = self.text(cl::DEVICE_EXTENSIONS)?.contains("cl_ext_device_fission").then_some(&FISSION);
        }
        let Some(entry) = counting.map(|entries| &entries[which]) else { return Ok(()) };
        // SAFETY: each release pairs with the creation or retain that made this `Handle`.
        Error::check(unsafe { self.api.get(entry)?(self.address) }, entry.name)
    }

    fn addresses(&self, param: u32) -> Result<Vec<usize>> {
        let bytes = self.info(Query::Own, param, None)?;
        Ok(bytes.as_chunks().0.iter().map(|word| usize::from_ne_bytes(*word)).filter(|word| *word != 0).collect())
    }

    /// The object at an address that the driver lent, as the answer to a query on this handle.
    pub(super) fn borrowed<T: Object>(&self, address: usize) -> Result<Arc<T>> {
        find(address).map_or_else(|| own(ManuallyDrop::new(self.child::<T>(address)?).retain()?), Ok)
    }

    /// The objects that query `param` lists, which must be of class `T`.
    pub(crate) fn relatives<T: Object>(&self, param: u32) -> Result<Vec<Arc<T>>> {
        self.addresses(param)?.into_iter().map(|address| self.borrowed(address)).collect()
    }

    pub(crate) fn relative<T: Object>(&self, param: u32) -> Result<Arc<T>> {
        self.borrowed(self.number(param)?)
    }

    pub(crate) fn context(&self) -> Result<Arc<Context>> {
        self.relative(self.class.context_query)
    }
}

impl Drop for Handle {
    fn drop(&mut self) {
        let this = Self::view(self.api, self.class, self.address);
        let release = move || _ = this.count(1);
        match crate::is_live().then(|| self.weight()) {
            Some(Some(Weight::Heavy)) => self.when_safe(self.cost(), release),
            Some(Some(Weight::Light)) => stall::when_safe(Weight::Light, release),
            Some(None) => release(),
            None => {}
        }
    }
}

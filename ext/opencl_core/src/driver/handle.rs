//! Counted references to the driver's objects.

use super::library::Api;
use crate::entry::Entry;
use crate::error::{Error, Result};
use crate::generated as cl;
use crate::process::is_live;
use crate::{nvidia, pressure};
use std::any::Any;
use std::ffi::c_void;
use std::mem::ManuallyDrop;
use std::ptr;

type CountEntry = Entry<unsafe extern "system" fn(usize) -> i32>;
type InfoEntry =
    Entry<unsafe extern "system" fn(usize, u32, usize, *mut c_void, *mut usize) -> i32>;

/// What the kinds of handle differ in.
pub struct Class {
    pub noun: &'static str,
    /// The error for a handle that is not of this class.
    pub invalid: i32,
    pub(super) info: InfoEntry,
    /// Retain and release.
    counting: Option<[CountEntry; 2]>,
    /// The queries for the reference count and for the context; 0 where there is none.
    pub(super) count_query: u32,
    pub(super) context_query: u32,
}

pub static PLATFORM: Class = Class {
    noun: "a platform",
    invalid: cl::INVALID_PLATFORM,
    info: cl::clGetPlatformInfo,
    counting: None,
    count_query: 0,
    context_query: 0,
};

pub static DEVICE: Class = Class {
    noun: "a device",
    invalid: cl::INVALID_DEVICE,
    info: cl::clGetDeviceInfo,
    counting: Some([cl::clRetainDevice, cl::clReleaseDevice]),
    count_query: cl::DEVICE_REFERENCE_COUNT,
    context_query: 0,
};

pub static CONTEXT: Class = Class {
    noun: "a context",
    invalid: cl::INVALID_CONTEXT,
    info: cl::clGetContextInfo,
    counting: Some([cl::clRetainContext, cl::clReleaseContext]),
    count_query: cl::CONTEXT_REFERENCE_COUNT,
    context_query: 0,
};

pub static QUEUE: Class = Class {
    noun: "a command queue",
    invalid: cl::INVALID_COMMAND_QUEUE,
    info: cl::clGetCommandQueueInfo,
    counting: Some([cl::clRetainCommandQueue, cl::clReleaseCommandQueue]),
    count_query: cl::QUEUE_REFERENCE_COUNT,
    context_query: cl::QUEUE_CONTEXT,
};

pub static MEM: Class = Class {
    noun: "a memory object",
    invalid: cl::INVALID_MEM_OBJECT,
    info: cl::clGetMemObjectInfo,
    counting: Some([cl::clRetainMemObject, cl::clReleaseMemObject]),
    count_query: cl::MEM_REFERENCE_COUNT,
    context_query: cl::MEM_CONTEXT,
};

pub static PROGRAM: Class = Class {
    noun: "a program",
    invalid: cl::INVALID_PROGRAM,
    info: cl::clGetProgramInfo,
    counting: Some([cl::clRetainProgram, cl::clReleaseProgram]),
    count_query: cl::PROGRAM_REFERENCE_COUNT,
    context_query: cl::PROGRAM_CONTEXT,
};

pub static KERNEL: Class = Class {
    noun: "a kernel",
    invalid: cl::INVALID_KERNEL,
    info: cl::clGetKernelInfo,
    counting: Some([cl::clRetainKernel, cl::clReleaseKernel]),
    count_query: cl::KERNEL_REFERENCE_COUNT,
    context_query: cl::KERNEL_CONTEXT,
};

pub static EVENT: Class = Class {
    noun: "an event",
    invalid: cl::INVALID_EVENT,
    info: cl::clGetEventInfo,
    counting: Some([cl::clRetainEvent, cl::clReleaseEvent]),
    count_query: cl::EVENT_REFERENCE_COUNT,
    context_query: cl::EVENT_CONTEXT,
};

pub static SAMPLER: Class = Class {
    noun: "a sampler",
    invalid: cl::INVALID_SAMPLER,
    info: cl::clGetSamplerInfo,
    counting: Some([cl::clRetainSampler, cl::clReleaseSampler]),
    count_query: cl::SAMPLER_REFERENCE_COUNT,
    context_query: cl::SAMPLER_CONTEXT,
};

pub static ACCELERATOR: Class = Class {
    noun: "an accelerator",
    invalid: cl::INVALID_ACCELERATOR_INTEL,
    info: cl::clGetAcceleratorInfoINTEL,
    counting: Some([cl::clRetainAcceleratorINTEL, cl::clReleaseAcceleratorINTEL]),
    count_query: cl::ACCELERATOR_REFERENCE_COUNT_INTEL,
    context_query: cl::ACCELERATOR_CONTEXT_INTEL,
};

pub static COMMAND_BUFFER: Class = Class {
    noun: "a command buffer",
    invalid: cl::INVALID_COMMAND_BUFFER_KHR,
    info: cl::clGetCommandBufferInfoKHR,
    counting: Some([cl::clRetainCommandBufferKHR, cl::clReleaseCommandBufferKHR]),
    count_query: cl::COMMAND_BUFFER_REFERENCE_COUNT_KHR,
    context_query: 0,
};

/// How `cl_ext_device_fission` counts its sub-devices.
static FISSION: [CountEntry; 2] = [cl::clRetainDeviceEXT, cl::clReleaseDeviceEXT];

/// Which of a class's two counting functions to call.
#[derive(Clone, Copy)]
enum Counting {
    Retain,
    Release,
}

/// An object of a higher layer, which the functions here can pass to the driver and keep alive.
pub trait HasHandle: Any + Send + Sync {
    fn handle(&self) -> &RawHandle;
}

/// One reference to a driver object, released when dropped.
pub struct RawHandle {
    pub(super) api: &'static Api,
    class: &'static Class,
    address: usize,
}

/// An integer type, for which any bytes are a value.
pub trait Number: Copy + Default {}
impl Number for i32 {}
impl Number for u32 {}
impl Number for u64 {}
impl Number for usize {}

impl RawHandle {
    /// Takes over a reference. Drivers have been seen to report success with null.
    ///
    /// # Safety
    /// `address` is null or a live object of `class`, on the platform of `api`.
    pub(super) unsafe fn new(
        api: &'static Api,
        class: &'static Class,
        address: usize,
    ) -> Result<Self> {
        if address == 0 {
            return Err(Error::new(
                class.invalid,
                "the driver returned a null handle",
            ));
        }
        Ok(Self {
            api,
            class,
            address,
        })
    }

    /// A handle that holds no reference.
    ///
    /// # Safety
    /// As for [`Self::new`], for as long as the result is used.
    pub(super) unsafe fn borrowed(
        api: &'static Api,
        class: &'static Class,
        address: usize,
    ) -> Result<ManuallyDrop<Self>> {
        // SAFETY: the caller's promise is the same.
        unsafe { Self::new(api, class, address) }.map(ManuallyDrop::new)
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

    /// The address, to pass where the driver expects an object of `class`.
    pub(super) fn address_as(&self, class: &Class) -> Result<usize> {
        if !self.is(class) {
            return Err(Error::new(
                class.invalid,
                format!("it needs {}", class.noun),
            ));
        }
        Ok(self.address)
    }

    /// The address of `other`, to pass in a call on this handle. A driver would read another's object as its own.
    pub(super) fn peer(&self, other: &Self, class: &Class) -> Result<usize> {
        if self.api.platform != other.api.platform {
            return Err(Error::new(
                cl::INVALID_CONTEXT,
                "the objects belong to different platforms",
            ));
        }
        other.address_as(class)
    }

    /// [`Self::peer`] for a handle that may be left out, which C passes as null.
    pub(super) fn optional_peer(&self, other: Option<&Self>, class: &Class) -> Result<usize> {
        other.map_or(Ok(0), |other| self.peer(other, class))
    }

    /// The answer to a query of the handle's own class.
    pub fn number<T: Number>(&self, param: u32) -> Result<T> {
        let entry = &self.class.info;
        let get_info = self.api.get(entry)?;
        let mut number = T::default();
        let value = (&raw mut number).cast();
        // SAFETY: the size is that of `number`. It starts as zero, so a query for binaries finds no pointer to write to.
        let status =
            unsafe { get_info(self.address, param, size_of::<T>(), value, ptr::null_mut()) };
        Error::check(status, entry.name)?;
        Ok(number)
    }

    pub fn reference_count(&self) -> Result<u32> {
        self.number(self.class.count_query)
    }

    /// Another reference to the same object.
    pub fn retain(&self) -> Result<Self> {
        self.count(Counting::Retain)?;
        Ok(Self { ..*self })
    }

    fn count(&self, change: Counting) -> Result<()> {
        let mut entries = self.class.counting.as_ref();
        if self.is(&DEVICE) && !self.api.has(&cl::clRetainDevice) && is_live() {
            // Before OpenCL 1.2, only the sub-devices of an extension are counted.
            let parent = self.number::<usize>(cl::DEVICE_PARENT_DEVICE_EXT);
            let is_sub_device = parent.is_ok_and(|parent| parent != 0);
            entries = is_sub_device.then_some(&FISSION);
        }
        let Some([retain, release]) = entries else {
            return Ok(());
        };
        let entry = match change {
            Counting::Retain => retain,
            Counting::Release => release,
        };
        // SAFETY: each release pairs with the creation or retain that made this handle.
        let status = unsafe { self.api.get(entry)?(self.address) };
        Error::check(status, entry.name)
    }

    /// Fails while a call on another thread may be reading a kernel's arguments, or about to enqueue a command.
    pub(crate) fn check_no_other_call(&self) -> Result<()> {
        if self.api.is_nvidia {
            nvidia::check_unlocked()
        } else {
            Ok(())
        }
    }

    /// Runs `free`, which gives `bytes` back to this handle's driver, as soon as that cannot block.
    pub(crate) fn free_soon(&self, bytes: usize, free: impl FnOnce() + Send + 'static) {
        if self.api.is_nvidia {
            nvidia::release(Some(bytes), free)
        } else {
            free()
        }
    }

    /// Roughly how much memory the release of this reference frees, if any.
    fn freed_bytes(&self) -> Option<usize> {
        if self.is(&MEM) && !self.reference_count().is_ok_and(|count| count > 1) {
            let size = self.number(cl::MEM_SIZE).unwrap_or(0);
            Some(size.max(pressure::MEM))
        } else if self.is(&CONTEXT) {
            Some(pressure::CONTEXT)
        } else if self.is(&PROGRAM) {
            Some(pressure::PROGRAM)
        } else {
            None
        }
    }
}

impl Drop for RawHandle {
    fn drop(&mut self) {
        if !is_live() {
            return;
        }
        let this = ManuallyDrop::new(Self { ..*self });
        let release = move || {
            // Nothing can be done about a release that fails.
            let _ = this.count(Counting::Release);
        };
        if self.api.is_nvidia {
            nvidia::release(self.freed_bytes(), release)
        } else {
            release()
        }
    }
}

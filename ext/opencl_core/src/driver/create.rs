//! Making sub-devices, contexts and what a context holds.
//!
//! In each block, what the entry point returns is a new reference to an object of the class that is named.

use super::callbacks;
use super::handle::{
    ACCELERATOR, CONTEXT, Class, DEVICE, EVENT, HasHandle, MEM, QUEUE, RawHandle, SAMPLER,
};
use super::host::HostMemory;
use super::library::LOADER;
use super::list::{List, query_list, terminated};
use super::mem::RawMem;
use crate::callback::CallbackId;
use crate::error::{Error, Result};
use crate::flags::MemFlags;
use crate::generated as cl;
use crate::geometry::image::{ImageDesc, ImageFormat};
use std::ffi::c_void;
use std::ptr;
use std::sync::Arc;

impl RawHandle {
    /// The object that a call on this handle has made.
    ///
    /// # Safety
    /// An address is null or a new reference to an object of `class`.
    pub(super) unsafe fn created(&self, class: &'static Class, address: usize) -> Result<Self> {
        // SAFETY: the caller vouches for the object, which is of this handle's platform.
        unsafe { Self::new(self.api, class, address) }
    }

    /// [`Self::peer`] for each of `objects`.
    pub(super) fn peers(
        &self,
        objects: &[Arc<impl HasHandle>],
        class: &Class,
    ) -> Result<List<usize>> {
        objects
            .iter()
            .map(|object| self.peer(object.handle(), class))
            .collect()
    }

    /// Splits a device, by the core call or by that of `cl_ext_device_fission`.
    pub(crate) fn partition(&self, properties: &[usize], fission: bool) -> Result<Vec<Self>> {
        let device = self.address_as(&DEVICE)?;
        let properties = terminated(Some(properties));
        let addresses = if fission {
            self.require(&["cl_ext_device_fission"])?;
            // The extension's properties are 64 bits wide on any host, and one of them is -1.
            let wide: Vec<_> = properties
                .0
                .iter()
                .map(|word| *word as isize as u64)
                .collect();
            // SAFETY: the properties are terminated; see `query_list`.
            query_list(|capacity, items, count| unsafe {
                call!(
                    self.api,
                    clCreateSubDevicesEXT(device, wide.as_ptr(), capacity, items, count)
                )
            })?
        } else {
            // SAFETY: likewise.
            query_list(|capacity, items, count| unsafe {
                call!(
                    self.api,
                    clCreateSubDevices(device, properties.pointer(), capacity, items, count)
                )
            })?
        };
        addresses
            .into_iter()
            // SAFETY: see the module's comment.
            .map(|address| unsafe { self.created(&DEVICE, address) })
            .collect()
    }

    pub(crate) fn new_context(
        properties: Option<&[usize]>,
        devices: &[Arc<impl HasHandle>],
        on_error: Option<&CallbackId>,
    ) -> Result<Self> {
        let first = devices
            .first()
            .ok_or_else(|| Error::invalid("a context needs a device"))?
            .handle();
        let platform = Self::platform_named_in(properties.unwrap_or_default())?.unwrap_or(first);
        let Ok(devices) = platform.peers(devices, &DEVICE) else {
            let detail = "the devices of a context must belong to its platform";
            return Err(Error::new(cl::INVALID_DEVICE, detail));
        };
        let properties = terminated(properties);
        let (report, user_data) = callbacks::reporter(on_error);
        // SAFETY: the properties are terminated, and the callback takes its user data as a number.
        unsafe {
            let address = create!(
                first.api,
                clCreateContext(
                    properties.pointer(),
                    devices.count(),
                    devices.pointer(),
                    report,
                    user_data
                )
            )?;
            first.created(&CONTEXT, address)
        }
    }

    pub(crate) fn context_of_type(
        properties: Option<&[usize]>,
        kind: u64,
        on_error: Option<&CallbackId>,
    ) -> Result<Self> {
        Self::platforms()?;
        Self::platform_named_in(properties.unwrap_or_default())?;
        let properties = terminated(properties);
        let (report, user_data) = callbacks::reporter(on_error);
        // SAFETY: as in `new_context`. `first` keeps the context alive while its platform is found.
        unsafe {
            let address = create!(
                LOADER,
                clCreateContextFromType(properties.pointer(), kind, report, user_data)
            )?;
            let first = Self::new(&LOADER, &CONTEXT, address)?;
            Self::foreign(&CONTEXT, first.address(), true, None)
        }
    }

    /// `pairs` are the properties other than the flags: a size, a priority, a throttle.
    pub(crate) fn new_queue(&self, device: &Self, flags: u64, pairs: &[[u64; 2]]) -> Result<Self> {
        let context = self.address_as(&CONTEXT)?;
        let device = self.peer(device, &DEVICE)?;
        let mut properties = Vec::new();
        if flags != 0 {
            properties.extend([cl::QUEUE_PROPERTIES.into(), flags]);
        }
        properties.extend(pairs.as_flattened());
        let properties = terminated((!properties.is_empty()).then_some(properties.as_slice()));
        // SAFETY: the properties are terminated.
        unsafe {
            let address = if self.api.has(&cl::clCreateCommandQueueWithProperties) {
                create!(
                    self.api,
                    clCreateCommandQueueWithProperties(context, device, properties.pointer())
                )?
            } else {
                create!(self.api, clCreateCommandQueue(context, device, flags))?
            };
            self.created(&QUEUE, address)
        }
    }

    pub(crate) fn new_user_event(&self) -> Result<Self> {
        let context = self.address_as(&CONTEXT)?;
        // SAFETY: only a handle is passed.
        unsafe {
            let address = create!(self.api, clCreateUserEvent(context))?;
            self.created(&EVENT, address)
        }
    }

    /// `more` holds further properties, each name followed by its value.
    pub(crate) fn new_sampler(
        &self,
        normalized: u32,
        addressing: u32,
        filter: u32,
        more: &[u64],
    ) -> Result<Self> {
        let context = self.address_as(&CONTEXT)?;
        let mut properties = Vec::new();
        for (name, value) in [
            (cl::SAMPLER_NORMALIZED_COORDS, normalized),
            (cl::SAMPLER_ADDRESSING_MODE, addressing),
            (cl::SAMPLER_FILTER_MODE, filter),
        ] {
            properties.extend([u64::from(name), u64::from(value)]);
        }
        properties.extend(more);
        let properties = terminated(Some(&properties));
        // SAFETY: the properties are terminated.
        unsafe {
            let address = if self.api.has(&cl::clCreateSamplerWithProperties) {
                create!(
                    self.api,
                    clCreateSamplerWithProperties(context, properties.pointer())
                )?
            } else {
                create!(
                    self.api,
                    clCreateSampler(context, normalized, addressing, filter)
                )?
            };
            self.created(&SAMPLER, address)
        }
    }

    pub(crate) fn new_accelerator(&self, kind: u32, descriptor: &[u8]) -> Result<Self> {
        self.require(&["cl_intel_accelerator"])?;
        let context = self.address_as(&CONTEXT)?;
        let size = descriptor.len();
        let descriptor = descriptor.as_ptr().cast();
        // SAFETY: the size is that of the descriptor, which the driver copies during the call.
        unsafe {
            let address = create!(
                self.api,
                clCreateAcceleratorINTEL(context, kind, size, descriptor)
            )?;
            self.created(&ACCELERATOR, address)
        }
    }

    pub(crate) fn new_pipe(
        &self,
        flags: MemFlags,
        packet_size: u32,
        max_packets: u32,
    ) -> Result<Self> {
        let context = self.address_as(&CONTEXT)?;
        // SAFETY: the properties may be null.
        unsafe {
            let address = create!(
                self.api,
                clCreatePipe(context, flags.bits(), packet_size, max_packets, ptr::null())
            )?;
            self.created(&MEM, address)
        }
    }

    /// Has `make` create a memory object from `size` bytes of `host`, and keeps them for as long as it uses them.
    fn new_mem(
        &self,
        host: Option<&HostMemory>,
        flags: MemFlags,
        size: usize,
        make: impl FnOnce(*mut c_void) -> Result<Self>,
    ) -> Result<RawMem> {
        let Some(host) = host.filter(|host| host.address() != 0) else {
            return RawMem::new(make(ptr::null_mut())?);
        };
        let uses_host = flags.contains(MemFlags::USE_HOST_PTR);
        let handle = make(host.pointer(size, uses_host)?)?;
        if !uses_host {
            return RawMem::new(handle);
        }
        handle.keep_until_destroyed(host.keep())?;
        let mut mem = RawMem::new(handle)?;
        mem.copy = host.copy.clone();
        Ok(mem)
    }

    /// Whether to use the call of OpenCL 3.0 that takes `properties`. Where the library is older than the platform, that
    /// call is still chosen if there are any, so that they are not silently lost.
    fn takes_properties(&self, properties: Option<&[u64]>) -> bool {
        let any = properties.is_some_and(|list| list.first().is_some_and(|name| *name != 0));
        self.api.has(&cl::clCreateBufferWithProperties) || (any && self.api.version >= 30)
    }

    pub(crate) fn new_buffer(
        &self,
        properties: Option<&[u64]>,
        flags: MemFlags,
        size: usize,
        host: Option<&HostMemory>,
    ) -> Result<RawMem> {
        let context = self.address_as(&CONTEXT)?;
        let list = terminated(properties);
        // SAFETY: the list is terminated, and `new_mem` vouches for the host memory.
        self.new_mem(host, flags, size, |host_ptr| unsafe {
            let flags = flags.bits();
            let address = if self.takes_properties(properties) {
                create!(
                    self.api,
                    clCreateBufferWithProperties(context, list.pointer(), flags, size, host_ptr)
                )?
            } else {
                create!(self.api, clCreateBuffer(context, flags, size, host_ptr))?
            };
            self.created(&MEM, address)
        })
    }

    /// The image lies on `parent`, whatever buffer `desc` names.
    pub(crate) fn new_image(
        &self,
        properties: Option<&[u64]>,
        flags: MemFlags,
        format: ImageFormat,
        mut desc: ImageDesc,
        parent: Option<&RawMem>,
        host: Option<&HostMemory>,
    ) -> Result<RawMem> {
        let context = self.address_as(&CONTEXT)?;
        let list = terminated(properties);
        let size = desc
            .storage_size(format)
            .map_err(|error| Error::new(cl::INVALID_IMAGE_SIZE, error.detail()))?;
        self.check_image(&desc, size, parent)?;
        desc.buffer = self.optional_peer(parent.map(|parent| &parent.handle), &MEM)?;
        // SAFETY: the structs have C's layout, the list is terminated, and `new_mem` vouches for the host memory.
        self.new_mem(host, flags, size, |host_ptr| unsafe {
            let api = self.api;
            let flags = flags.bits();
            let format = (&raw const format).cast();
            let desc_ptr = (&raw const desc).cast();
            let before_1_2 = !api.has(&cl::clCreateImage);
            let address = if before_1_2 && desc.kind == cl::MEM_OBJECT_IMAGE2D {
                create!(
                    api,
                    clCreateImage2D(
                        context,
                        flags,
                        format,
                        desc.width,
                        desc.height,
                        desc.row_pitch,
                        host_ptr
                    )
                )?
            } else if before_1_2 && desc.kind == cl::MEM_OBJECT_IMAGE3D {
                create!(
                    api,
                    clCreateImage3D(
                        context,
                        flags,
                        format,
                        desc.width,
                        desc.height,
                        desc.depth,
                        desc.row_pitch,
                        desc.slice_pitch,
                        host_ptr
                    )
                )?
            } else if self.takes_properties(properties) {
                create!(
                    api,
                    clCreateImageWithProperties(
                        context,
                        list.pointer(),
                        flags,
                        format,
                        desc_ptr,
                        host_ptr
                    )
                )?
            } else {
                create!(
                    api,
                    clCreateImage(context, flags, format, desc_ptr, host_ptr)
                )?
            };
            self.created(&MEM, address)
        })
    }

    /// Refuses the images on which PoCL ends the process.
    fn check_image(&self, desc: &ImageDesc, size: usize, parent: Option<&RawMem>) -> Result<()> {
        let lacks_mipmaps = desc.mip_levels != 0 && self.require(&["cl_khr_mipmap_image"]).is_err();
        if lacks_mipmaps || desc.samples != 0 {
            let detail = "the device offers neither mipmap levels nor samples";
            return Err(Error::new(cl::INVALID_IMAGE_DESCRIPTOR, detail));
        }
        if let Some(parent) = parent
            && parent.kind() == cl::MEM_OBJECT_BUFFER
            && parent.size() < size
        {
            let detail = "the descriptor's buffer is smaller than the image";
            return Err(Error::new(cl::INVALID_IMAGE_DESCRIPTOR, detail));
        }
        Ok(())
    }
}

impl RawMem {
    pub(crate) fn sub_buffer(
        &self,
        flags: MemFlags,
        kind: u32,
        origin: usize,
        size: usize,
    ) -> Result<RawHandle> {
        self.check_buffer(origin, size)?;
        let parent = &self.handle;
        let region = [origin, size];
        // SAFETY: two sizes are a cl_buffer_region, the only kind of creation info there is.
        unsafe {
            let address = create!(
                parent.api,
                clCreateSubBuffer(parent.address(), flags.bits(), kind, region.as_ptr().cast())
            )?;
            parent.created(&MEM, address)
        }
    }
}

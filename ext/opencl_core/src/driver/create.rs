//! Making sub-devices, contexts and what a context holds.

use super::handle::Handle;
use super::library::LOADER;
use super::query::listing;
use super::{addresses, callbacks, terminated};
use crate::device::{self, GL_SHARING, USM};
use crate::flags::QueueFlags;
use crate::generated as cl;
use crate::notice::Ticket;
use crate::object::{own, register};
use crate::{
    Accelerator, Block, Context, Device, Error, Event, Host, ImageDesc, ImageFormat, Mem, MemFlags, Object, Platform,
    Queue, Result, Sampler, Sharing, find, trace,
};
use std::ffi::c_void;
use std::sync::Arc;
use std::{ptr, slice};

/// A GL object to share: its name, after a texture's target and mipmap level.
#[derive(Clone, Copy)]
pub enum GlSource {
    Buffer(u32),
    Renderbuffer(u32),
    /// `dimensions` picks the call of OpenCL 1.1, on a platform that old.
    Texture {
        target: u32,
        level: i32,
        name: u32,
        dimensions: Option<u32>,
    },
}

impl Device {
    /// Splits the device, by the core call or by that of `cl_ext_device_fission`.
    pub fn partition(self: &Arc<Self>, properties: &[usize], fission: bool) -> Result<Vec<Arc<Self>>> {
        let (api, this) = (self.handle.api, self.handle.address());
        if fission {
            device::require(slice::from_ref(self), &["cl_ext_device_fission"])?;
        }
        if properties.first() == Some(&(cl::DEVICE_PARTITION_BY_NAMES_EXT as usize))
            && !properties.contains(&usize::MAX)
        {
            return Err(Error::invalid("a list of compute unit names must end with -1"));
        }
        let list = terminated(Some(properties));
        let wide: Vec<_> = list.0.iter().map(|word| *word as isize as u64).collect();
        // SAFETY: the lists are terminated, and `listing` passes an array with the stated room, or none.
        let made = listing(|room, items, count| unsafe {
            if fission {
                call!(api, clCreateSubDevicesEXT(this, wide.as_ptr(), room, items, count))
            } else {
                call!(api, clCreateSubDevices(this, list.pointer(), room, items, count))
            }
        })?;
        let handles: Vec<_> = made.into_iter().map(|address| self.handle.child::<Self>(address)).collect();
        let part = |handle: Result<_>| Ok(register(Self::describe(handle?)?.under(self)));
        handles.into_iter().map(part).collect()
    }
}

impl Context {
    pub fn new(
        properties: Option<&[usize]>,
        devices: &[Arc<Device>],
        notify: Option<Arc<Ticket>>,
    ) -> Result<Arc<Self>> {
        let first = devices.first().ok_or_else(|| Error::invalid("a context needs a device"))?;
        let named = Platform::named_in(properties.unwrap_or_default())?.unwrap_or(&first.platform);
        if !devices.iter().all(|device| Arc::ptr_eq(&device.platform, named)) {
            return Err(Error::new(cl::INVALID_DEVICE, "the devices of a context must belong to its platform"));
        }
        let (list, on, (report, id)) = (terminated(properties), addresses(devices), callbacks::reporter(&notify));
        // SAFETY: the list is terminated, and the callback takes its user data as a number.
        let address = unsafe {
            create!(first.handle.api, clCreateContext(list.pointer(), on.count(), on.pointer(), report, id))
        }?;
        let mut context = Self::describe(first.handle.child::<Self>(address)?)?;
        // PoCL lists a sub-device's root instead, and does not retain the sub-device.
        context.devices.extend_from_slice(devices);
        context.error_callback = notify;
        Ok(register(context))
    }

    pub fn of_type(properties: Option<&[usize]>, kind: u64, notify: Option<Arc<Ticket>>) -> Result<Arc<Self>> {
        Platform::all()?;
        Platform::named_in(properties.unwrap_or_default())?;
        let (list, (report, id)) = (terminated(properties), callbacks::reporter(&notify));
        // SAFETY: as in `new`.
        let address = unsafe { create!(LOADER, clCreateContextFromType(list.pointer(), kind, report, id)) }?;
        let first = Handle::new(&LOADER, Self::class(), address);
        // SAFETY: `first` keeps the context alive while its platform is found.
        let mut context = Self::describe(unsafe { Handle::foreign(Self::class(), first.address(), true, None) }?)?;
        context.error_callback = notify;
        Ok(register(context))
    }

    fn made<T: Object>(&self, address: Result<usize>) -> Result<Arc<T>> {
        own(self.handle.child::<T>(address?)?)
    }

    /// `pairs` are the properties other than the flags: a size, a priority, a throttle.
    pub fn queue(&self, device: &Arc<Device>, flags: u64, pairs: &[[u64; 2]], traced: bool) -> Result<Arc<Queue>> {
        let (api, this, on) = (self.handle.api, self.handle.address(), self.handle.sibling(&device.handle)?);
        let trace = trace::current().filter(|_| traced);
        let mut flags = QueueFlags::from_bits_retain(flags);
        device.check_queue_properties(flags, pairs)?;
        flags.set(QueueFlags::PROFILING, flags.contains(QueueFlags::PROFILING) || trace.is_some());
        let first = [[cl::QUEUE_PROPERTIES.into(), flags.bits()]];
        let properties = [&first[..usize::from(!flags.is_empty())], pairs].concat().concat();
        let list = terminated((!properties.is_empty()).then_some(&*properties));
        // SAFETY: the list is terminated.
        let address = unsafe {
            if api.version < 20 {
                create!(api, clCreateCommandQueue(this, on, flags.bits()))
            } else {
                create!(api, clCreateCommandQueueWithProperties(this, on, list.pointer()))
            }
        }?;
        let mut queue = Queue::describe(self.handle.child::<Queue>(address)?)?;
        (queue.device, queue.trace) = (device.clone(), trace);
        Ok(register(queue))
    }

    pub fn set_default_queue(&self, device: &Device, queue: &Queue) -> Result<()> {
        let (device, queue) = (self.handle.sibling(&device.handle)?, self.handle.sibling(&queue.handle)?);
        // SAFETY: only handles are passed.
        unsafe { call!(self.handle.api, clSetDefaultDeviceCommandQueue(self.handle.address(), device, queue)) }
    }

    pub fn terminate(&self) -> Result<()> {
        self.require(&["cl_khr_terminate_context"])?;
        // SAFETY: only a handle is passed.
        unsafe { call!(self.handle.api, clTerminateContextKHR(self.handle.address())) }
    }

    pub fn user_event(&self) -> Result<Arc<Event>> {
        own(self.user_event_handle()?)
    }

    pub(crate) fn user_event_handle(&self) -> Result<Handle> {
        // SAFETY: only a handle is passed.
        self.handle.child::<Event>(unsafe { create!(self.handle.api, clCreateUserEvent(self.handle.address())) }?)
    }

    pub fn event_from_gl(&self, sync: usize) -> Result<Arc<Event>> {
        self.require(&["cl_khr_gl_event"])?;
        // SAFETY: the driver has GL check the sync object.
        self.made(unsafe { create!(self.handle.api, clCreateEventFromGLsyncKHR(self.handle.address(), sync)) })
    }

    /// `basic` is whether coordinates are normalized, the addressing mode and the filter mode; `more` are pairs.
    pub fn sampler(&self, basic: [u32; 3], more: &[u64]) -> Result<Arc<Sampler>> {
        let (api, this) = (self.handle.api, self.handle.address());
        let names = [cl::SAMPLER_NORMALIZED_COORDS, cl::SAMPLER_ADDRESSING_MODE, cl::SAMPLER_FILTER_MODE];
        let pairs = names.into_iter().zip(basic).flat_map(|(name, value)| [name.into(), value.into()]);
        let list = terminated(Some(&pairs.chain(more.iter().copied()).collect::<Vec<u64>>()));
        // SAFETY: the list is terminated.
        self.made(unsafe {
            if api.version < 20 {
                create!(api, clCreateSampler(this, basic[0], basic[1], basic[2]))
            } else {
                create!(api, clCreateSamplerWithProperties(this, list.pointer()))
            }
        })
    }

    pub fn accelerator(&self, kind: u32, descriptor: &[u8]) -> Result<Arc<Accelerator>> {
        self.require(&["cl_intel_accelerator"])?;
        let (this, start) = (self.handle.address(), descriptor.as_ptr().cast());
        // SAFETY: the size is that of the descriptor.
        self.made(unsafe { create!(self.handle.api, clCreateAcceleratorINTEL(this, kind, descriptor.len(), start)) })
    }

    pub fn buffer(
        &self,
        properties: Option<&[u64]>,
        flags: MemFlags,
        size: usize,
        host: Option<&Host>,
    ) -> Result<Arc<Mem>> {
        Ok(own::<Mem>(self.buffer_handle(properties, flags, size, host)?)?.watching(flags, host))
    }

    pub(crate) fn buffer_handle(
        &self,
        more: Option<&[u64]>,
        flags: MemFlags,
        size: usize,
        host: Option<&Host>,
    ) -> Result<Handle> {
        let (api, this, list) = (self.handle.api, self.handle.address(), terminated(more));
        // SAFETY: the list is terminated, and `over` vouches for the host memory.
        self.over(host, flags, size, |start| unsafe {
            if api.version < 30 {
                create!(api, clCreateBuffer(this, flags.bits(), size, start))
            } else {
                create!(api, clCreateBufferWithProperties(this, list.pointer(), flags.bits(), size, start))
            }
        })
    }

    /// Has `make` create a memory object from `size` bytes of `host`, and keeps them for as long as it uses them.
    fn over(
        &self,
        host: Option<&Host>,
        flags: MemFlags,
        size: usize,
        make: impl FnOnce(*mut c_void) -> Result<usize>,
    ) -> Result<Handle> {
        let used = flags.contains(MemFlags::USE_HOST_PTR);
        let host = host.filter(|host| host.address() != 0);
        let start = host.map_or(Ok(ptr::null_mut()), |host| host.reach(size, used))?;
        let handle = self.handle.child::<Mem>(make(start)?)?;
        if let Some(host) = host.filter(|_| used) {
            handle.keep_until_destroyed(host.keep());
        }
        Ok(handle)
    }

    pub fn image(
        &self,
        more: Option<&[u64]>,
        flags: MemFlags,
        format: ImageFormat,
        desc: &ImageDesc,
        host: Option<&Host>,
    ) -> Result<Arc<Mem>> {
        let (api, this, list, bits) = (self.handle.api, self.handle.address(), terminated(more), flags.bits());
        let size = desc.storage(format).map_err(|error| Error::new(cl::INVALID_IMAGE_SIZE, error.detail()))?;
        let parent = self.check_image(desc, size)?;
        let (format, described) = ((&raw const format).cast(), ptr::from_ref(desc).cast());
        let ImageDesc { width, height, depth, row_pitch, slice_pitch, .. } = *desc;
        // SAFETY: the structs have C's layout, the list is terminated, and `over` vouches for the host memory.
        let handle = self.over(host, flags, size, |start| unsafe {
            match (api.version, desc.kind) {
                (..12, cl::MEM_OBJECT_IMAGE2D) => {
                    create!(api, clCreateImage2D(this, bits, format, width, height, row_pitch, start))
                }
                (..12, cl::MEM_OBJECT_IMAGE3D) => {
                    create!(
                        api,
                        clCreateImage3D(this, bits, format, width, height, depth, row_pitch, slice_pitch, start)
                    )
                }
                (..30, _) => create!(api, clCreateImage(this, bits, format, described, start)),
                _ => create!(api, clCreateImageWithProperties(this, list.pointer(), bits, format, described, start)),
            }
        })?;
        let mut image = Mem::describe(handle)?;
        image.parent = parent;
        Ok(register(image).watching(flags, host))
    }

    /// Refuses the descriptors on which PoCL ends the process, and gives the object that the image is to lie on.
    fn check_image(&self, desc: &ImageDesc, size: usize) -> Result<Option<Arc<Mem>>> {
        let refuse = |reason| Err(Error::new(cl::INVALID_IMAGE_DESCRIPTOR, reason));
        if desc.samples != 0 || (desc.mip_levels != 0 && self.require(&["cl_khr_mipmap_image"]).is_err()) {
            return refuse("the device offers neither mipmap levels nor samples");
        }
        match find::<Mem>(desc.buffer) {
            None if desc.buffer != 0 => refuse("the descriptor's buffer is not a live OpenCL::Mem"),
            Some(parent) if !ptr::eq(&*parent.context, self) => refuse("the descriptor's buffer has another context"),
            Some(parent) if parent.kind == cl::MEM_OBJECT_BUFFER && parent.size() < size => {
                refuse("the descriptor's buffer is smaller than the image")
            }
            parent => Ok(parent),
        }
    }

    pub fn pipe(&self, flags: MemFlags, packet_size: u32, packets: u32) -> Result<Arc<Mem>> {
        let this = self.handle.address();
        // SAFETY: the property list may be null.
        self.made(unsafe {
            create!(self.handle.api, clCreatePipe(this, flags.bits(), packet_size, packets, ptr::null()))
        })
    }

    pub fn share_gl(&self, flags: MemFlags, source: GlSource) -> Result<Arc<Mem>> {
        self.require(GL_SHARING)?;
        let (api, this, flags) = (self.handle.api, self.handle.address(), flags.bits());
        // SAFETY: only a handle and numbers are passed.
        self.made(unsafe {
            match source {
                GlSource::Buffer(name) => create!(api, clCreateFromGLBuffer(this, flags, name)),
                GlSource::Renderbuffer(name) => create!(api, clCreateFromGLRenderbuffer(this, flags, name)),
                GlSource::Texture { target, level, name, dimensions } => match (api.version, dimensions) {
                    (..12, Some(2)) => create!(api, clCreateFromGLTexture2D(this, flags, target, level, name)),
                    (..12, Some(3)) => create!(api, clCreateFromGLTexture3D(this, flags, target, level, name)),
                    _ => create!(api, clCreateFromGLTexture(this, flags, target, level, name)),
                },
            }
        })
    }

    pub fn svm(self: &Arc<Self>, flags: u64, size: usize, alignment: u32) -> Result<Arc<Block>> {
        // SAFETY: only a handle and numbers are passed.
        let start = unsafe { self.handle.api.get(&cl::clSVMAlloc)?(self.handle.address(), flags, size, alignment) };
        self.block(Sharing::Svm, start, size, "clSVMAlloc")
    }

    /// Unified shared memory: the host's with no `device`, else that device's own, or `shared` with it.
    pub fn usm(
        self: &Arc<Self>,
        device: Option<&Device>,
        shared: bool,
        more: Option<&[u64]>,
        size: usize,
        alignment: u32,
    ) -> Result<Arc<Block>> {
        self.require(USM)?;
        let (api, this, list) = (self.handle.api, self.handle.address(), terminated(more));
        let on = device.map_or(Ok(0), |device| self.handle.sibling(&device.handle))?;
        // SAFETY: the list is terminated.
        let start = unsafe {
            match (device, shared) {
                (_, true) => create!(api, clSharedMemAllocINTEL(this, on, list.pointer(), size, alignment)),
                (Some(_), _) => create!(api, clDeviceMemAllocINTEL(this, on, list.pointer(), size, alignment)),
                (None, _) => create!(api, clHostMemAllocINTEL(this, list.pointer(), size, alignment)),
            }
        }?;
        self.block(Sharing::Usm, start, size, "a USM allocation")
    }

    fn block(
        self: &Arc<Self>,
        sharing: Sharing,
        start: *mut c_void,
        size: usize,
        call: &'static str,
    ) -> Result<Arc<Block>> {
        if start.is_null() {
            return Err(Error::new(cl::MEM_OBJECT_ALLOCATION_FAILURE, format!("{size} bytes")).during(call));
        }
        Ok(Block::new(self, sharing, start as usize, size))
    }
}

impl Block {
    /// Frees the allocation; for `Drop` alone.
    pub(crate) fn give_back(&mut self) {
        let (context, sharing, address) = (self.context.clone(), self.sharing, self.address);
        self.context.handle.when_safe(self.rest(address), move || {
            let (api, this, start) = (context.handle.api, context.handle.address(), address as *mut c_void);
            // SAFETY: the block has been dropped, so no command, pointer or view holds it.
            let _ = unsafe {
                match sharing {
                    Sharing::Svm => api.get(&cl::clSVMFree).map(|free| free(this, start)),
                    Sharing::Usm => call!(api, clMemFreeINTEL(this, start)),
                }
            };
        });
    }
}

impl Mem {
    pub fn sub_buffer(&self, flags: MemFlags, kind: u32, region: [usize; 2]) -> Result<Arc<Self>> {
        let this = self.buffer(region[0], region[1])?;
        // SAFETY: two sizes are a cl_buffer_region, the only kind of creation info there is.
        let address =
            unsafe { create!(self.handle.api, clCreateSubBuffer(this, flags.bits(), kind, region.as_ptr().cast())) };
        self.context.made(address)
    }
}

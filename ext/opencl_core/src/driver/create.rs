//! Making sub-devices, contexts and what a context holds.
//!
//! In each block, what the entry point returns is a new reference to an object of the class that is named.

use super::callbacks;
use super::handle::{CONTEXT, Class, DEVICE, EVENT, HasHandle, MEM, QUEUE, RawHandle, SAMPLER};
use super::host::HostMemory;
use super::library::LOADER;
use super::list::{List, listing, terminated};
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
    pub(super) unsafe fn made(
        &self,
        class: &'static Class,
        address: Result<usize>,
    ) -> Result<Self> {
        // SAFETY: the caller vouches for the object, which is of this handle's platform.
        unsafe { Self::new(self.api, class, address?) }
    }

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
        let (api, this) = (self.api, self.address_as(&DEVICE)?);
        if fission {
            self.require(&["cl_ext_device_fission"])?;
        }
        let list = terminated(Some(properties));
        let wide: Vec<_> = list.0.iter().map(|word| *word as isize as u64).collect();
        // SAFETY: the lists are terminated; see `listing`.
        unsafe {
            let made = listing(|room, items, count| match fission {
                true => call!(
                    api,
                    clCreateSubDevicesEXT(this, wide.as_ptr(), room, items, count)
                ),
                false => call!(
                    api,
                    clCreateSubDevices(this, list.pointer(), room, items, count)
                ),
            })?;
            made.into_iter()
                .map(|address| self.made(&DEVICE, Ok(address)))
                .collect()
        }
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
        let on = platform.peers(devices, &DEVICE).map_err(|_| {
            Error::new(
                cl::INVALID_DEVICE,
                "the devices of a context must belong to its platform",
            )
        })?;
        let (list, (report, id)) = (terminated(properties), callbacks::reporter(on_error));
        // SAFETY: the list is terminated, and the callback takes its user data as a number.
        unsafe {
            let address = create!(
                first.api,
                clCreateContext(list.pointer(), on.count(), on.pointer(), report, id)
            );
            first.made(&CONTEXT, address)
        }
    }

    pub(crate) fn context_of_type(
        properties: Option<&[usize]>,
        kind: u64,
        on_error: Option<&CallbackId>,
    ) -> Result<Self> {
        Self::platforms()?;
        Self::platform_named_in(properties.unwrap_or_default())?;
        let (list, (report, id)) = (terminated(properties), callbacks::reporter(on_error));
        // SAFETY: as in `new_context`. `first` keeps the context alive while its platform is found.
        unsafe {
            let address = create!(
                LOADER,
                clCreateContextFromType(list.pointer(), kind, report, id)
            )?;
            let first = Self::new(&LOADER, &CONTEXT, address)?;
            Self::foreign(&CONTEXT, first.address(), true, None)
        }
    }

    /// `pairs` are the properties other than the flags: a size, a priority, a throttle.
    pub(crate) fn new_queue(&self, device: &Self, flags: u64, pairs: &[[u64; 2]]) -> Result<Self> {
        let (api, this, on) = (
            self.api,
            self.address_as(&CONTEXT)?,
            self.peer(device, &DEVICE)?,
        );
        let first = [[cl::QUEUE_PROPERTIES.into(), flags]];
        let properties = [&first[..usize::from(flags != 0)], pairs].concat().concat();
        let list = terminated((!properties.is_empty()).then_some(&*properties));
        // SAFETY: the list is terminated.
        unsafe {
            let address = match api.has(&cl::clCreateCommandQueueWithProperties) {
                true => create!(
                    api,
                    clCreateCommandQueueWithProperties(this, on, list.pointer())
                ),
                false => create!(api, clCreateCommandQueue(this, on, flags)),
            };
            self.made(&QUEUE, address)
        }
    }

    pub(crate) fn new_user_event(&self) -> Result<Self> {
        let this = self.address_as(&CONTEXT)?;
        // SAFETY: only a handle is passed.
        unsafe { self.made(&EVENT, create!(self.api, clCreateUserEvent(this))) }
    }

    /// `basic` is whether coordinates are normalized, the addressing mode and the filter mode; `more` are pairs.
    pub(crate) fn new_sampler(&self, basic: [u32; 3], more: &[u64]) -> Result<Self> {
        let (api, this) = (self.api, self.address_as(&CONTEXT)?);
        let names = [
            cl::SAMPLER_NORMALIZED_COORDS,
            cl::SAMPLER_ADDRESSING_MODE,
            cl::SAMPLER_FILTER_MODE,
        ];
        let pairs = names
            .into_iter()
            .zip(basic)
            .flat_map(|(name, value)| [name.into(), value.into()]);
        let list = terminated(Some(
            &pairs.chain(more.iter().copied()).collect::<Vec<u64>>(),
        ));
        // SAFETY: the list is terminated.
        unsafe {
            let address = match api.has(&cl::clCreateSamplerWithProperties) {
                true => create!(api, clCreateSamplerWithProperties(this, list.pointer())),
                false => create!(api, clCreateSampler(this, basic[0], basic[1], basic[2])),
            };
            self.made(&SAMPLER, address)
        }
    }

    /// Has `make` create a memory object from `size` bytes of `host`, and keeps them for as long as it uses them.
    fn over(
        &self,
        host: Option<&HostMemory>,
        flags: MemFlags,
        size: usize,
        make: impl FnOnce(*mut c_void) -> Result<Self>,
    ) -> Result<RawMem> {
        let used = flags.contains(MemFlags::USE_HOST_PTR);
        let host = host.filter(|host| host.address() != 0);
        let handle = make(host.map_or(Ok(ptr::null_mut()), |host| host.reach(size, used))?)?;
        let Some(host) = host.filter(|_| used) else {
            return RawMem::new(handle);
        };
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
        let (api, this, list) = (self.api, self.address_as(&CONTEXT)?, terminated(properties));
        // SAFETY: the list is terminated, and `over` vouches for the host memory.
        self.over(host, flags, size, |start| unsafe {
            let address = match self.takes_properties(properties) {
                true => create!(
                    api,
                    clCreateBufferWithProperties(this, list.pointer(), flags.bits(), size, start)
                ),
                false => create!(api, clCreateBuffer(this, flags.bits(), size, start)),
            };
            self.made(&MEM, address)
        })
    }

    /// The image lies on `parent`, whatever buffer `desc` names.
    pub(crate) fn new_image(
        &self,
        properties: Option<&[u64]>,
        flags: MemFlags,
        (format, desc): (ImageFormat, &ImageDesc),
        parent: Option<&RawMem>,
        host: Option<&HostMemory>,
    ) -> Result<RawMem> {
        let (api, this, list, bits) = (
            self.api,
            self.address_as(&CONTEXT)?,
            terminated(properties),
            flags.bits(),
        );
        let size = desc
            .storage(format)
            .map_err(|error| Error::new(cl::INVALID_IMAGE_SIZE, error.detail()))?;
        // PoCL ends the process on these.
        let refuse = |reason| Err(Error::new(cl::INVALID_IMAGE_DESCRIPTOR, reason));
        if desc.samples != 0
            || (desc.mip_levels != 0 && self.require(&["cl_khr_mipmap_image"]).is_err())
        {
            return refuse("the device offers neither mipmap levels nor samples");
        }
        if parent
            .is_some_and(|parent| parent.kind() == cl::MEM_OBJECT_BUFFER && parent.size() < size)
        {
            return refuse("the descriptor's buffer is smaller than the image");
        }
        let desc = ImageDesc {
            buffer: parent.map_or(Ok(0), |parent| self.peer(&parent.handle, &MEM))?,
            ..*desc
        };
        let (format, described) = ((&raw const format).cast(), (&raw const desc).cast());
        let ImageDesc {
            width,
            height,
            depth,
            row_pitch: row,
            slice_pitch: slice,
            ..
        } = desc;
        // SAFETY: the structs have C's layout, the list is terminated, and `over` vouches for the host memory.
        self.over(host, flags, size, |start| unsafe {
            let address = match (api.has(&cl::clCreateImage), desc.kind) {
                (false, cl::MEM_OBJECT_IMAGE2D) => {
                    create!(
                        api,
                        clCreateImage2D(this, bits, format, width, height, row, start)
                    )
                }
                (false, cl::MEM_OBJECT_IMAGE3D) => {
                    create!(
                        api,
                        clCreateImage3D(
                            this, bits, format, width, height, depth, row, slice, start
                        )
                    )
                }
                _ if self.takes_properties(properties) => {
                    create!(
                        api,
                        clCreateImageWithProperties(
                            this,
                            list.pointer(),
                            bits,
                            format,
                            described,
                            start
                        )
                    )
                }
                _ => create!(api, clCreateImage(this, bits, format, described, start)),
            };
            self.made(&MEM, address)
        })
    }
}

impl RawMem {
    pub(crate) fn sub_buffer(
        &self,
        flags: MemFlags,
        kind: u32,
        region: [usize; 2],
    ) -> Result<RawHandle> {
        self.check_buffer(region[0], region[1])?;
        let (this, region) = (&self.handle, region.as_ptr().cast());
        // SAFETY: two sizes are a cl_buffer_region, the only kind of creation info there is.
        unsafe {
            this.made(
                &MEM,
                create!(
                    this.api,
                    clCreateSubBuffer(this.address(), flags.bits(), kind, region)
                ),
            )
        }
    }
}

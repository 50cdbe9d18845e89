//! Buffers, images and pipes.

use super::context::Context;
use super::event::Event;
use super::registry::{find, object, own, register, relative, relatives};
use crate::driver::handle::{HasHandle, RawHandle};
use crate::driver::host::HostMemory;
use crate::driver::mem::{Memory, RawMem};
use crate::error::{Error, Result};
use crate::flags::MemFlags;
use crate::generated as cl;
use crate::geometry::image::{ImageDesc, ImageFormat};
use crate::pressure::{self, Charge};
use crate::process::{KeepAlive, is_live, lock};
use std::mem::{forget, take};
use std::ptr;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, Mutex};

type Recycle = Box<dyn FnOnce(&RawMem) + Send + Sync>;

pub struct Mem {
    raw: RawMem,
    context: Arc<Context>,
    /// The buffer under a sub-buffer or an image.
    parent: Option<Arc<Mem>>,
    /// Gives the memory back to its pool.
    pub(super) recycle: Option<Recycle>,
    reusable: AtomicBool,
    pub(crate) mappings: Mutex<Vec<Mapped>>,
    _charge: Charge,
}

/// A mapping that has not been ended.
pub(crate) struct Mapped {
    pub address: usize,
    pub event: Arc<Event>,
    /// Ends it, if the object is dropped first. Drivers never free an object that is still mapped.
    pub unmap: fn(&RawHandle, &Mapped),
    pub _watch: Option<KeepAlive>,
}

object! { Mem, MEM, |this| &this.raw.handle,
    fn describe(handle: RawHandle) -> Result<Self> {
        Self::new(RawMem::new(handle)?, None)
    }

    fn expose(&self) {
        self.prevent_reuse();
        self.watch_forever();
    }
}

impl Memory for Mem {
    fn raw(&self) -> &RawMem {
        &self.raw
    }
}

impl Context {
    pub fn buffer(
        &self,
        properties: Option<&[u64]>,
        flags: MemFlags,
        size: usize,
        host: Option<&HostMemory>,
    ) -> Result<Arc<Mem>> {
        Mem::new(
            self.handle().new_buffer(properties, flags, size, host)?,
            None,
        )
        .map(register)
    }

    pub fn image(
        &self,
        properties: Option<&[u64]>,
        flags: MemFlags,
        (format, desc): (ImageFormat, &ImageDesc),
        host: Option<&HostMemory>,
    ) -> Result<Arc<Mem>> {
        let refuse = |reason| Err(Error::new(cl::INVALID_IMAGE_DESCRIPTOR, reason));
        let parent = match find::<Mem>(desc.buffer) {
            None if desc.buffer != 0 => refuse("the descriptor's buffer is not a live OpenCL::Mem"),
            Some(parent) if !ptr::eq(&*parent.context, self) => {
                refuse("the descriptor's buffer has another context")
            }
            parent => Ok(parent),
        }?;
        let raw = self.handle().new_image(
            properties,
            flags,
            (format, desc),
            parent.as_deref().map(Mem::raw),
            host,
        )?;
        Mem::new(raw, parent).map(register)
    }
}

impl Mem {
    /// Unless the `parent` is given, the driver is asked for it.
    pub(super) fn new(mut raw: RawMem, mut parent: Option<Arc<Self>>) -> Result<Self> {
        if parent.is_none() && raw.handle.version() >= 11 {
            parent = relatives(&raw.handle)?.pop();
        }
        parent.iter().for_each(|parent| raw.set_parent(&parent.raw));
        let _charge = Charge::new(pressure::MEM.max(if parent.is_none() { raw.size() } else { 0 }));
        let (context, mappings) = (relative(&raw.handle)?, Mutex::default());
        Ok(Self {
            raw,
            context,
            parent,
            recycle: None,
            reusable: AtomicBool::new(true),
            mappings,
            _charge,
        })
    }

    pub fn sub_buffer(&self, flags: MemFlags, kind: u32, region: [usize; 2]) -> Result<Arc<Self>> {
        own(self.raw.sub_buffer(flags, kind, region)?)
    }

    pub fn context(&self) -> &Arc<Context> {
        &self.context
    }

    pub fn size(&self) -> usize {
        self.raw.size()
    }

    /// Keeps a pool from taking the memory back.
    pub fn prevent_reuse(&self) {
        self.reusable.store(false, Relaxed);
        self.parent.iter().for_each(|parent| parent.prevent_reuse());
    }

    /// Notes that the host memory under it may change at any time from now on.
    pub fn watch_forever(&self) {
        forget(self.raw.watch());
    }
}

impl Drop for Mem {
    fn drop(&mut self) {
        if !is_live() {
            return;
        }
        let mappings = take(&mut *lock(&self.mappings));
        if mappings.is_empty() {
            self.recycle
                .take()
                .filter(|_| *self.reusable.get_mut())
                .into_iter()
                .for_each(|recycle| recycle(&self.raw));
        } else if let Ok(handle) = self.handle().retain() {
            self.handle().free_soon(self.size(), move || {
                mappings.iter().for_each(|it| (it.unmap)(&handle, it))
            });
        }
    }
}

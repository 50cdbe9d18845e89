//! Buffers, images and pipes.

use super::context::Context;
use super::event::Event;
use super::registry::{find, object, own, register, relative, relatives};
use crate::driver::gl::GlObject;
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
        let raw = self.handle().new_buffer(properties, flags, size, host)?;
        Mem::new(raw, None).map(register)
    }

    pub fn image(
        &self,
        properties: Option<&[u64]>,
        flags: MemFlags,
        format: ImageFormat,
        desc: ImageDesc,
        host: Option<&HostMemory>,
    ) -> Result<Arc<Mem>> {
        let parent = self.buffer_under(&desc)?;
        let raw_parent = parent.as_deref().map(Mem::raw);
        let raw = self
            .handle()
            .new_image(properties, flags, format, desc, raw_parent, host)?;
        Mem::new(raw, parent).map(register)
    }

    fn buffer_under(&self, desc: &ImageDesc) -> Result<Option<Arc<Mem>>> {
        if desc.buffer == 0 {
            return Ok(None);
        }
        let Some(buffer) = find::<Mem>(desc.buffer) else {
            let detail = "the descriptor's buffer is not a live OpenCL::Mem";
            return Err(Error::new(cl::INVALID_IMAGE_DESCRIPTOR, detail));
        };
        if !ptr::eq(&*buffer.context, self) {
            let detail = "the descriptor's buffer has another context";
            return Err(Error::new(cl::INVALID_IMAGE_DESCRIPTOR, detail));
        }
        Ok(Some(buffer))
    }

    pub fn pipe(&self, flags: MemFlags, packet_size: u32, max_packets: u32) -> Result<Arc<Mem>> {
        own(self.handle().new_pipe(flags, packet_size, max_packets)?)
    }

    pub fn gl_mem(&self, flags: MemFlags, object: GlObject) -> Result<Arc<Mem>> {
        own(self.handle().new_gl_mem(flags, object)?)
    }
}

impl Mem {
    /// Unless the `parent` is given, the driver is asked for it.
    pub(super) fn new(mut raw: RawMem, mut parent: Option<Arc<Self>>) -> Result<Self> {
        if parent.is_none() && raw.handle.version() >= 11 {
            parent = relatives(&raw.handle)?.pop();
        }
        if let Some(parent) = &parent {
            raw.set_parent(&parent.raw);
        }
        let own_bytes = if parent.is_none() { raw.size() } else { 0 };
        Ok(Self {
            context: relative(&raw.handle)?,
            raw,
            parent,
            recycle: None,
            reusable: AtomicBool::new(true),
            mappings: Mutex::default(),
            _charge: Charge::new(own_bytes.max(pressure::MEM)),
        })
    }

    pub fn sub_buffer(
        &self,
        flags: MemFlags,
        kind: u32,
        [origin, size]: [usize; 2],
    ) -> Result<Arc<Self>> {
        own(self.raw.sub_buffer(flags, kind, origin, size)?)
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
        if let Some(parent) = &self.parent {
            parent.prevent_reuse();
        }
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
            if let Some(recycle) = self.recycle.take()
                && *self.reusable.get_mut()
            {
                recycle(&self.raw);
            }
        } else if let Ok(handle) = self.handle().retain() {
            self.handle().free_soon(self.size(), move || {
                for mapped in &mappings {
                    (mapped.unmap)(&handle, mapped);
                }
            });
        }
    }
}

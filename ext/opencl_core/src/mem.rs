//! Buffers, images and pipes.

use crate::generated as cl;
use crate::geometry::fit;
use crate::object::object;
use crate::pressure::{self, Charge};
use crate::uses::Uses;
use crate::{
    Context, Error, Event, Handle, Host, ImageDesc, ImageShape, Keep, MemFlags, Pool, Query, Result, Watch, lock,
};
use std::mem::take;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, Mutex, OnceLock, Weak};

static SERIALS: AtomicU64 = AtomicU64::new(1);

pub struct Mem {
    pub(crate) handle: Handle,
    pub(crate) context: Arc<Context>,
    pub kind: u32,
    /// Never 0, and unlike an address never used again.
    pub(crate) serial: u64,
    size: usize,
    shape: Option<ImageShape>,
    /// The buffer under a sub-buffer or an image.
    pub(crate) parent: Option<Arc<Mem>>,
    pub(crate) pool: Option<Weak<Pool>>,
    /// Set once commands that this library cannot see may use the memory, which bars its reuse.
    exposed: AtomicBool,
    /// Whether a kernel has used it where it now is.
    resident: AtomicBool,
    pub(crate) mappings: Mutex<Vec<Mapped>>,
    /// That of the host memory that it lies over.
    watch: OnceLock<Arc<Watch>>,
    _charge: Charge,
}

pub(crate) struct Mapped {
    pub address: usize,
    pub map: Arc<Event>,
    _touch: Option<Keep>,
}

object! { Mem, MEM,
    fn describe(handle: Handle) -> Result<Self> {
        let (kind, size) = (handle.number(cl::MEM_TYPE)?, handle.number(cl::MEM_SIZE)?);
        let is_image = ![cl::MEM_OBJECT_BUFFER, cl::MEM_OBJECT_PIPE].contains(&kind);
        let parents = if handle.version() >= 11 { handle.relatives(cl::MEM_ASSOCIATED_MEMOBJECT)? } else { vec![] };
        Ok(Self {
            context: handle.context()?,
            serial: SERIALS.fetch_add(1, Relaxed),
            shape: is_image.then(|| shape_of(&handle, kind)).transpose()?,
            _charge: Charge::new(pressure::MEM.max(if parents.is_empty() { size } else { 0 })),
            parent: parents.into_iter().next(),
            pool: None,
            exposed: AtomicBool::new(false),
            resident: AtomicBool::new(false),
            mappings: Mutex::default(),
            watch: OnceLock::new(),
            kind,
            size,
            handle,
        })
    }

    fn expose(&self) {
        self.bar_reuse();
        self.lose_track();
    }
}

fn shape_of(image: &Handle, kind: u32) -> Result<ImageShape> {
    let size = |param| image.ask::<usize>(Query::Image, param);
    let modern = image.version() >= 12;
    let desc = ImageDesc {
        kind,
        width: size(cl::IMAGE_WIDTH)?,
        height: size(cl::IMAGE_HEIGHT)?,
        depth: size(cl::IMAGE_DEPTH)?,
        array_size: if modern { size(cl::IMAGE_ARRAY_SIZE)? } else { 0 },
        mip_levels: if modern { image.ask(Query::Image, cl::IMAGE_NUM_MIP_LEVELS)? } else { 0 },
        ..ImageDesc::default()
    };
    Ok(desc.shape(size(cl::IMAGE_ELEMENT_SIZE)?))
}

impl Mem {
    pub fn size(&self) -> usize {
        self.size
    }

    pub fn shape(&self) -> Result<&ImageShape> {
        self.shape.as_ref().ok_or_else(|| Error::new(cl::INVALID_MEM_OBJECT, "the memory object is not an image"))
    }

    /// The handle, once it is known to be a buffer that holds `size` bytes at `offset`.
    pub(crate) fn buffer(&self, offset: usize, size: usize) -> Result<usize> {
        if self.kind != cl::MEM_OBJECT_BUFFER {
            return Err(Error::new(cl::INVALID_MEM_OBJECT, "the memory object is not a buffer"));
        }
        fit(offset, size, self.size, "the buffer")?;
        Ok(self.handle.address())
    }

    /// The bytes that a fill from `offset` covers by default: whole patterns up to the end.
    pub fn fillable(&self, offset: usize, pattern: usize) -> usize {
        self.size.saturating_sub(offset) / pattern.max(1) * pattern
    }

    pub(crate) fn note_mapping(&self, address: usize, map: &Arc<Event>) -> usize {
        lock(&self.mappings).push(Mapped { address, map: map.clone(), _touch: self.touch() });
        address
    }

    /// Takes on the watch of the `host` memory that the object was made with, if it goes on using that.
    pub(crate) fn watching(self: Arc<Self>, flags: MemFlags, host: Option<&Host>) -> Arc<Self> {
        let used = host.filter(|_| flags.contains(MemFlags::USE_HOST_PTR));
        let _ = used.and_then(|host| host.watch.clone()).map(|watch| self.watch.set(watch));
        self
    }

    /// Keeps a pool from taking the memory back.
    pub fn bar_reuse(&self) {
        self.exposed.store(true, Relaxed);
        self.parent.iter().for_each(|parent| parent.bar_reuse());
    }

    /// Notes that the host memory under it may change at any time from now on.
    pub fn lose_track(&self) {
        std::mem::forget(self.touch());
    }

    /// See [`Watch::touch`].
    #[inline]
    pub(crate) fn touch(&self) -> Option<Keep> {
        self.watch.get().map(|watch| watch.touch()).or_else(|| self.parent.as_ref()?.touch())
    }

    #[inline]
    pub(crate) fn is_resident(&self) -> bool {
        self.resident.load(Relaxed) && self.parent.as_ref().is_none_or(|parent| parent.is_resident())
    }

    /// In a context of several devices, the driver may move the object at any use.
    pub(crate) fn set_resident(&self, resident: bool) {
        let devices = &self.context.devices;
        self.resident.store(resident && devices.iter().all(|device| Arc::ptr_eq(device, &devices[0])), Relaxed);
        self.parent.iter().for_each(|parent| parent.set_resident(resident));
    }

    /// Whether nothing needs to know of the commands that use it, and using it cannot stall.
    #[inline]
    pub(crate) fn is_routine(&self) -> bool {
        let simple = self.pool.is_none() && self.parent.is_none() && self.watch.get().is_none();
        simple && (self.resident.load(Relaxed) || !self.handle.stalls())
    }

    /// Whether commands must hold the object. The driver keeps the memory itself, but a pool must know when it is idle.
    pub(crate) fn is_pooled(&self) -> bool {
        self.pool.is_some() || self.parent.as_ref().is_some_and(|parent| parent.is_pooled())
    }
}

impl Drop for Mem {
    fn drop(&mut self) {
        if !crate::is_live() {
            return;
        }
        let mappings = take(&mut *lock(&self.mappings));
        let reusable = mappings.is_empty() && !self.exposed.load(Relaxed);
        // Drivers never free an object that is still mapped.
        if let Some(handle) = (!mappings.is_empty()).then(|| self.handle.retain().ok()).flatten() {
            self.handle.when_safe(self.size, move || mappings.iter().for_each(|mapping| unmap(&handle, mapping)));
        }
        if let Some(pool) = self.pool.as_ref().filter(|_| reusable).and_then(Weak::upgrade) {
            pool.take_back(&self.handle, self.size);
        }
    }
}

fn unmap(mem: &Handle, Mapped { address, map, .. }: &Mapped) {
    let _ = map.queue.as_ref().map(|queue| queue.after(&[]).send_unmap(mem, *address, Some(map), Uses::default()));
}

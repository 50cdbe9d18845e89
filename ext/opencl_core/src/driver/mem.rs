//! What the bounds checks need to know of a memory object.

use super::handle::{HasHandle, MEM, RawHandle};
use super::host::HostCopy;
use super::predecessors::Predecessors;
use super::query::Query;
use crate::error::{Error, Result};
use crate::generated as cl;
use crate::geometry::image::{ImageDesc, ImageShape};
use crate::geometry::linear::check_bounds;
use crate::nvidia::LastDevice;
use crate::process::KeepAlive;
use std::sync::Arc;

pub trait Memory: HasHandle {
    fn raw(&self) -> &RawMem;

    /// Asked before each launch that has it as an argument.
    fn check_launch(&self) -> Result<()> {
        Ok(())
    }
}

pub struct RawMem {
    pub(crate) handle: RawHandle,
    kind: u32,
    size: usize,
    shape: Option<ImageShape>,
    /// Its own, and then that of the buffer under a sub-buffer or an image.
    pub(super) last_devices: Vec<LastDevice>,
    /// That of the host memory that it lies over.
    pub(super) copy: Option<Arc<dyn HostCopy>>,
    pub(crate) predecessors: Arc<Predecessors>,
}

impl RawMem {
    pub(crate) fn new(handle: RawHandle) -> Result<Self> {
        handle.address_as(&MEM)?;
        let kind = handle.number(cl::MEM_TYPE)?;
        let size = handle.number(cl::MEM_SIZE)?;
        let shape = match kind {
            cl::MEM_OBJECT_BUFFER | cl::MEM_OBJECT_PIPE => None,
            _ => Some(shape_of(&handle, kind)?),
        };
        Ok(Self {
            handle,
            kind,
            size,
            shape,
            last_devices: vec![LastDevice::default()],
            copy: None,
            predecessors: Arc::default(),
        })
    }

    pub(crate) fn set_parent(&mut self, parent: &Self) {
        self.last_devices.extend_from_slice(&parent.last_devices);
        self.copy = parent.copy.clone();
        self.predecessors = parent.predecessors.clone();
    }

    /// `MEM_OBJECT_BUFFER`, `MEM_OBJECT_PIPE`, or a type of image.
    pub fn kind(&self) -> u32 {
        self.kind
    }

    pub fn size(&self) -> usize {
        self.size
    }

    pub fn shape(&self) -> Result<&ImageShape> {
        self.shape
            .as_ref()
            .ok_or_else(|| Error::new(cl::INVALID_MEM_OBJECT, "the memory object is not an image"))
    }

    /// Checks that this is a buffer which holds `size` bytes at `offset`.
    pub(super) fn check_buffer(&self, offset: usize, size: usize) -> Result<()> {
        if self.kind != cl::MEM_OBJECT_BUFFER {
            return Err(Error::new(
                cl::INVALID_MEM_OBJECT,
                "the memory object is not a buffer",
            ));
        }
        check_bounds(offset, size, self.size, "the buffer")
    }

    /// See [`HostCopy::watch`].
    pub(crate) fn watch(&self) -> Option<KeepAlive> {
        self.copy.clone().map(HostCopy::watch)
    }
}

fn shape_of(image: &RawHandle, kind: u32) -> Result<ImageShape> {
    let size = |param| image.info_number::<usize>(Query::Image, param);
    let mut desc = ImageDesc {
        kind,
        width: size(cl::IMAGE_WIDTH)?,
        height: size(cl::IMAGE_HEIGHT)?,
        depth: size(cl::IMAGE_DEPTH)?,
        ..ImageDesc::default()
    };
    if image.version() >= 12 {
        desc.array_size = size(cl::IMAGE_ARRAY_SIZE)?;
        desc.mip_levels = image.info_number(Query::Image, cl::IMAGE_NUM_MIP_LEVELS)?;
    }
    Ok(desc.shape(size(cl::IMAGE_ELEMENT_SIZE)?))
}

//! Commands that move the contents of buffers and images.
//!
//! Each pointer comes from `Enqueue::host` with the command's whole extent, and each origin and region is an array of
//! three.

use super::enqueue::{Enqueue, Enqueued};
use super::handle::{MEM, RawHandle};
use super::host::{HostMemory, HostOrigin};
use super::mem::Memory;
use crate::error::Result;
use crate::generated as cl;
use crate::geometry::linear::{RectLayout, Triple, product};
use std::sync::Arc;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Direction {
    /// From the memory object to the host, or from an image to a buffer.
    Read,
    Write,
}

/// Where a mapping lies.
#[derive(Default)]
pub struct Mapping {
    pub address: usize,
    pub size: usize,
    pub row_pitch: usize,
    pub slice_pitch: usize,
}

/// A memory object and a place in it.
type At<'a, M, Place> = (&'a Arc<M>, Place);

impl Enqueue<'_> {
    pub fn transfer(
        mut self,
        direction: Direction,
        (mem, offset): At<impl Memory, usize>,
        size: usize,
        host: &HostMemory,
    ) -> Result<Enqueued> {
        let buffer = self.buffer(mem, offset, size)?;
        let host_ptr = self.host(host, size, direction == Direction::Read)?;
        let blocking = self.blocking;
        // SAFETY: see the module's comment.
        unsafe {
            match direction {
                Direction::Read => enqueue!(
                    self,
                    clEnqueueReadBuffer(buffer, blocking, offset, size, host_ptr)
                ),
                Direction::Write => enqueue!(
                    self,
                    clEnqueueWriteBuffer(buffer, blocking, offset, size, host_ptr)
                ),
            }
        }
    }

    pub fn transfer_rect(
        mut self,
        direction: Direction,
        (mem, in_buffer): At<impl Memory, RectLayout>,
        (host, in_host): (&HostMemory, RectLayout),
        region: Triple,
    ) -> Result<Enqueued> {
        let buffer = self.buffer(mem, 0, in_buffer.end(region)?)?;
        let host_ptr = self.host(host, in_host.end(region)?, direction == Direction::Read)?;
        let blocking = self.blocking;
        self.bytes = Some(product(&region)?);
        macro_rules! transfer {
            ($entry:ident) => {
                enqueue!(
                    self,
                    $entry(
                        buffer,
                        blocking,
                        in_buffer.origin.as_ptr(),
                        in_host.origin.as_ptr(),
                        region.as_ptr(),
                        in_buffer.row_pitch,
                        in_buffer.slice_pitch,
                        in_host.row_pitch,
                        in_host.slice_pitch,
                        host_ptr
                    )
                )
            };
        }
        // SAFETY: see the module's comment.
        unsafe {
            match direction {
                Direction::Read => transfer!(clEnqueueReadBufferRect),
                Direction::Write => transfer!(clEnqueueWriteBufferRect),
            }
        }
    }

    /// `layout` gives the origin in the image, and the pitches of the host memory.
    pub fn transfer_image(
        mut self,
        direction: Direction,
        (mem, layout): At<impl Memory, RectLayout>,
        region: Triple,
        host: &HostMemory,
    ) -> Result<Enqueued> {
        let image = self.image(mem, layout.origin, region)?;
        let size = mem
            .raw()
            .shape()?
            .host_span(region, layout.row_pitch, layout.slice_pitch)?;
        let host_ptr = self.host(host, size, direction == Direction::Read)?;
        let blocking = self.blocking;
        macro_rules! transfer {
            ($entry:ident) => {
                enqueue!(
                    self,
                    $entry(
                        image,
                        blocking,
                        layout.origin.as_ptr(),
                        region.as_ptr(),
                        layout.row_pitch,
                        layout.slice_pitch,
                        host_ptr
                    )
                )
            };
        }
        // SAFETY: see the module's comment.
        unsafe {
            match direction {
                Direction::Read => transfer!(clEnqueueReadImage),
                Direction::Write => transfer!(clEnqueueWriteImage),
            }
        }
    }

    pub fn copy<M: Memory>(
        mut self,
        (src, src_offset): At<M, usize>,
        (dst, dst_offset): At<M, usize>,
        size: usize,
    ) -> Result<Enqueued> {
        let src = self.buffer(src, src_offset, size)?;
        let dst = self.buffer(dst, dst_offset, size)?;
        // SAFETY: only handles and numbers are passed.
        unsafe {
            enqueue!(
                self,
                clEnqueueCopyBuffer(src, dst, src_offset, dst_offset, size)
            )
        }
    }

    pub fn copy_rect<M: Memory>(
        mut self,
        (src, src_layout): At<M, RectLayout>,
        (dst, dst_layout): At<M, RectLayout>,
        region: Triple,
    ) -> Result<Enqueued> {
        let src = self.buffer(src, 0, src_layout.end(region)?)?;
        let dst = self.buffer(dst, 0, dst_layout.end(region)?)?;
        self.bytes = Some(product(&region)?);
        // SAFETY: see the module's comment.
        unsafe {
            enqueue!(
                self,
                clEnqueueCopyBufferRect(
                    src,
                    dst,
                    src_layout.origin.as_ptr(),
                    dst_layout.origin.as_ptr(),
                    region.as_ptr(),
                    src_layout.row_pitch,
                    src_layout.slice_pitch,
                    dst_layout.row_pitch,
                    dst_layout.slice_pitch
                )
            )
        }
    }

    pub fn copy_image<M: Memory>(
        mut self,
        (src, src_origin): At<M, Triple>,
        (dst, dst_origin): At<M, Triple>,
        region: Triple,
    ) -> Result<Enqueued> {
        let src = self.image(src, src_origin, region)?;
        let dst = self.image(dst, dst_origin, region)?;
        // SAFETY: see the module's comment.
        unsafe {
            enqueue!(
                self,
                clEnqueueCopyImage(
                    src,
                    dst,
                    src_origin.as_ptr(),
                    dst_origin.as_ptr(),
                    region.as_ptr()
                )
            )
        }
    }

    pub fn copy_image_and_buffer<M: Memory>(
        mut self,
        direction: Direction,
        (image, origin): At<M, Triple>,
        (buffer, offset): At<M, usize>,
        region: Triple,
    ) -> Result<Enqueued> {
        let size = image.raw().shape()?.region_size(origin, region)?;
        let image = self.image(image, origin, region)?;
        let buffer = self.buffer(buffer, offset, size)?;
        let origin = origin.as_ptr();
        let region = region.as_ptr();
        // SAFETY: see the module's comment.
        unsafe {
            match direction {
                Direction::Read => enqueue!(
                    self,
                    clEnqueueCopyImageToBuffer(image, buffer, origin, region, offset)
                ),
                Direction::Write => enqueue!(
                    self,
                    clEnqueueCopyBufferToImage(buffer, image, offset, origin, region)
                ),
            }
        }
    }

    pub fn fill(
        mut self,
        (mem, offset): At<impl Memory, usize>,
        pattern: &[u8],
        size: usize,
    ) -> Result<Enqueued> {
        let buffer = self.buffer(mem, offset, size)?;
        // SAFETY: the driver copies the pattern during the call.
        unsafe {
            enqueue!(
                self,
                clEnqueueFillBuffer(buffer, pattern.as_ptr().cast(), pattern.len(), offset, size)
            )
        }
    }

    pub fn fill_image(
        mut self,
        (mem, origin): At<impl Memory, Triple>,
        color: [u32; 4],
        region: Triple,
    ) -> Result<Enqueued> {
        // PoCL loads the color as an aligned vector.
        #[repr(align(16))]
        struct Aligned([u32; 4]);
        let image = self.image(mem, origin, region)?;
        let color = Aligned(color);
        // SAFETY: a color is at most four words, which the driver copies during the call.
        unsafe {
            enqueue!(
                self,
                clEnqueueFillImage(
                    image,
                    color.0.as_ptr().cast(),
                    origin.as_ptr(),
                    region.as_ptr()
                )
            )
        }
    }

    pub fn map(
        mut self,
        (mem, offset): At<impl Memory, usize>,
        flags: u64,
        size: usize,
        mapping: &mut Mapping,
    ) -> Result<Enqueued> {
        let buffer = self.buffer(mem, offset, size)?;
        // SAFETY: only handles and numbers are passed.
        unsafe {
            self.send("clEnqueueMapBuffer", |api, queue, events, event| {
                let start = create!(
                    api,
                    clEnqueueMapBuffer(
                        queue,
                        buffer,
                        cl::FALSE,
                        flags,
                        offset,
                        size,
                        events.count(),
                        events.pointer(),
                        event
                    )
                )?;
                mapping.address = start as usize;
                mapping.size = size;
                Ok(())
            })
        }
    }

    /// [`Self::map`] for all of a buffer that nothing else can reach, and so nothing unmaps before it is dropped.
    pub(crate) fn map_private(
        self,
        mem: &Arc<impl Memory>,
        mapping: &mut Mapping,
    ) -> Result<(Enqueued, HostMemory)> {
        let flags = (cl::MAP_READ | cl::MAP_WRITE).into();
        let enqueued = self.map((mem, 0), flags, mem.raw().size(), mapping)?;
        let Mapping { address, size, .. } = *mapping;
        // SAFETY: the driver has set this memory aside, and it stays mapped while the buffer lives.
        let host = unsafe { HostMemory::new(address, size, true, HostOrigin::Driver, mem.clone()) };
        Ok((enqueued, host))
    }

    pub fn map_image(
        mut self,
        (mem, origin): At<impl Memory, Triple>,
        flags: u64,
        region: Triple,
        mapping: &mut Mapping,
    ) -> Result<Enqueued> {
        let image = self.image(mem, origin, region)?;
        let shape = mem.raw().shape()?;
        // SAFETY: see the module's comment; the pitches are written during the call.
        let enqueued = unsafe {
            self.send("clEnqueueMapImage", |api, queue, events, event| {
                let row_pitch = &raw mut mapping.row_pitch;
                let slice_pitch = &raw mut mapping.slice_pitch;
                let start = create!(
                    api,
                    clEnqueueMapImage(
                        queue,
                        image,
                        cl::FALSE,
                        flags,
                        origin.as_ptr(),
                        region.as_ptr(),
                        row_pitch,
                        slice_pitch,
                        events.count(),
                        events.pointer(),
                        event
                    )
                )?;
                mapping.address = start as usize;
                Ok(())
            })
        }?;
        mapping.size = shape
            .mapped_span(origin, region, mapping.row_pitch, mapping.slice_pitch)
            .unwrap_or(0);
        Ok(enqueued)
    }

    pub(crate) fn unmap(mut self, mem: &Arc<impl Memory>, address: usize) -> Result<Enqueued> {
        self.mem(mem)?;
        self.unmap_dropped(mem.handle(), address)
    }

    /// For an object that nothing holds any more, and that the driver keeps until it is unmapped.
    pub(crate) fn unmap_dropped(self, mem: &RawHandle, address: usize) -> Result<Enqueued> {
        let mem = self.queue.peer(mem, &MEM)?;
        // SAFETY: the driver looks the address up among the object's mappings.
        unsafe { enqueue!(self, clEnqueueUnmapMemObject(mem, address as _)) }
    }
}

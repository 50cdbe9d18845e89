//! Commands that move the contents of buffers, images and shared memory.
//!
//! Each pointer comes from `Enqueue::host` with the command's whole extent, and each origin and region is an array of
//! three.

use super::enqueue::{Enqueue, Enqueued};
use super::handle::{MEM, RawHandle};
use super::host::HostMemory;
use super::list::List;
use super::mem::Memory;
use super::query::USM;
use super::shared::Sharing;
use crate::error::{Error, Result};
use crate::generated as cl;
use crate::geometry::linear::{RectLayout, Triple, product};
use std::ffi::c_void;
use std::sync::Arc;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Direction {
    /// From the memory object to the host, or from an image to a buffer.
    Read,
    Write,
}

use Direction::{Read, Write};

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
type Done = Result<Enqueued>;

impl Enqueue<'_> {
    pub fn transfer(
        mut self,
        direction: Direction,
        (mem, at): At<impl Memory, usize>,
        size: usize,
        host: &HostMemory,
    ) -> Done {
        let (buffer, start) = (
            self.buffer(mem, at, size)?,
            self.host(host, size, direction == Read)?,
        );
        let blocking = self.blocking;
        // SAFETY: see the module's comment.
        unsafe {
            match direction {
                Read => enqueue!(self, clEnqueueReadBuffer(buffer, blocking, at, size, start)),
                Write => enqueue!(
                    self,
                    clEnqueueWriteBuffer(buffer, blocking, at, size, start)
                ),
            }
        }
    }

    pub fn transfer_rect(
        mut self,
        direction: Direction,
        (mem, at): At<impl Memory, RectLayout>,
        (host, to): (&HostMemory, RectLayout),
        region: Triple,
    ) -> Done {
        let (buffer, start) = (
            self.buffer(mem, 0, at.end(region)?)?,
            self.host(host, to.end(region)?, direction == Read)?,
        );
        self.bytes = Some(product(&region)?);
        let (blocking, a, b, region) = (
            self.blocking,
            at.origin.as_ptr(),
            to.origin.as_ptr(),
            region.as_ptr(),
        );
        let [a_row, a_slice, b_row, b_slice] =
            [at.row_pitch, at.slice_pitch, to.row_pitch, to.slice_pitch];
        macro_rules! rect {
            ($entry:ident) => {
                enqueue!(
                    self,
                    $entry(
                        buffer, blocking, a, b, region, a_row, a_slice, b_row, b_slice, start
                    )
                )
            };
        }
        // SAFETY: see the module's comment.
        unsafe {
            if direction == Read {
                rect!(clEnqueueReadBufferRect)
            } else {
                rect!(clEnqueueWriteBufferRect)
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
    ) -> Done {
        let RectLayout {
            origin,
            row_pitch: row,
            slice_pitch: slice,
        } = layout;
        let image = self.image(mem, origin, region)?;
        let start = self.host(
            host,
            mem.raw().shape()?.host_span(region, row, slice)?,
            direction == Read,
        )?;
        let (blocking, origin, region) = (self.blocking, origin.as_ptr(), region.as_ptr());
        // SAFETY: see the module's comment.
        unsafe {
            match direction {
                Read => enqueue!(
                    self,
                    clEnqueueReadImage(image, blocking, origin, region, row, slice, start)
                ),
                Write => enqueue!(
                    self,
                    clEnqueueWriteImage(image, blocking, origin, region, row, slice, start)
                ),
            }
        }
    }

    pub fn copy<M: Memory>(
        mut self,
        (from, a): At<M, usize>,
        (to, b): At<M, usize>,
        size: usize,
    ) -> Done {
        let (source, target) = (self.buffer(from, a, size)?, self.buffer(to, b, size)?);
        // SAFETY: only handles and numbers are passed.
        unsafe { enqueue!(self, clEnqueueCopyBuffer(source, target, a, b, size)) }
    }

    pub fn copy_rect<M: Memory>(
        mut self,
        (from, a): At<M, RectLayout>,
        (to, b): At<M, RectLayout>,
        region: Triple,
    ) -> Done {
        let (from, to) = (
            self.buffer(from, 0, a.end(region)?)?,
            self.buffer(to, 0, b.end(region)?)?,
        );
        self.bytes = Some(product(&region)?);
        let [a_row, a_slice, b_row, b_slice] =
            [a.row_pitch, a.slice_pitch, b.row_pitch, b.slice_pitch];
        let (a, b, region) = (a.origin.as_ptr(), b.origin.as_ptr(), region.as_ptr());
        // SAFETY: see the module's comment.
        unsafe {
            enqueue!(
                self,
                clEnqueueCopyBufferRect(from, to, a, b, region, a_row, a_slice, b_row, b_slice)
            )
        }
    }

    pub fn copy_image<M: Memory>(
        mut self,
        (from, a): At<M, Triple>,
        (to, b): At<M, Triple>,
        region: Triple,
    ) -> Done {
        let (source, target) = (self.image(from, a, region)?, self.image(to, b, region)?);
        // SAFETY: see the module's comment.
        unsafe {
            enqueue!(
                self,
                clEnqueueCopyImage(source, target, a.as_ptr(), b.as_ptr(), region.as_ptr())
            )
        }
    }

    pub fn copy_image_and_buffer<M: Memory>(
        mut self,
        direction: Direction,
        (pixels, origin): At<M, Triple>,
        (bytes, offset): At<M, usize>,
        region: Triple,
    ) -> Done {
        let image = self.image(pixels, origin, region)?;
        let buffer = self.buffer(
            bytes,
            offset,
            pixels.raw().shape()?.measure(origin, region)?,
        )?;
        let (origin, region) = (origin.as_ptr(), region.as_ptr());
        // SAFETY: see the module's comment.
        unsafe {
            match direction {
                Read => enqueue!(
                    self,
                    clEnqueueCopyImageToBuffer(image, buffer, origin, region, offset)
                ),
                Write => enqueue!(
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
    ) -> Done {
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
    ) -> Done {
        // PoCL loads the color as an aligned vector.
        #[repr(align(16))]
        struct Aligned([u32; 4]);
        let (image, color) = (self.image(mem, origin, region)?, Aligned(color));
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
        (mem, at): At<impl Memory, usize>,
        flags: u64,
        size: usize,
        mapping: &mut Mapping,
    ) -> Done {
        let buffer = self.buffer(mem, at, size)?;
        // SAFETY: only handles and numbers are passed.
        unsafe {
            self.send("clEnqueueMapBuffer", |api, queue, events, event| {
                let (count, events) = (events.count(), events.pointer());
                let start = create!(
                    api,
                    clEnqueueMapBuffer(queue, buffer, 0, flags, at, size, count, events, event)
                )?;
                (mapping.address, mapping.size) = (start as usize, size);
                Ok(())
            })
        }
    }

    pub fn map_image(
        mut self,
        (mem, origin): At<impl Memory, Triple>,
        flags: u64,
        region: Triple,
        mapping: &mut Mapping,
    ) -> Done {
        let (image, shape) = (self.image(mem, origin, region)?, mem.raw().shape()?);
        let (at, size, row, slice) = (
            origin.as_ptr(),
            region.as_ptr(),
            &raw mut mapping.row_pitch,
            &raw mut mapping.slice_pitch,
        );
        // SAFETY: see the module's comment; the pitches are written during the call.
        let enqueued = unsafe {
            self.send("clEnqueueMapImage", |api, queue, events, event| {
                let (count, events) = (events.count(), events.pointer());
                create!(
                    api,
                    clEnqueueMapImage(
                        queue, image, 0, flags, at, size, row, slice, count, events, event
                    )
                )
                .map(|start| mapping.address = start as usize)
            })
        }?;
        mapping.size = shape
            .mapped_span(origin, region, mapping.row_pitch, mapping.slice_pitch)
            .unwrap_or(0);
        Ok(enqueued)
    }

    pub(crate) fn unmap(mut self, mem: &Arc<impl Memory>, address: usize) -> Done {
        self.mem(mem)?;
        self.unmap_dropped(mem.handle(), address)
    }

    /// For an object that nothing holds any more, and that the driver keeps until it is unmapped.
    pub(crate) fn unmap_dropped(self, mem: &RawHandle, address: usize) -> Done {
        let mem = self.queue.peer(mem, &MEM)?;
        // SAFETY: the driver looks the address up among the object's mappings.
        unsafe { enqueue!(self, clEnqueueUnmapMemObject(mem, address as _)) }
    }

    /// The address of `size` bytes that a command on shared memory reads or `writes`.
    fn shared(
        &mut self,
        sharing: Sharing,
        host: &HostMemory,
        size: usize,
        writes: bool,
    ) -> Result<*mut c_void> {
        match sharing {
            Sharing::Svm => self.queue.api.get(&cl::clEnqueueSVMMap).map(drop)?,
            Sharing::Usm => self.queue.require(USM)?,
        }
        self.bytes = Some(size).filter(|size| *size > 0);
        self.host(host, size, writes)
    }

    pub fn copy_shared(
        mut self,
        sharing: Sharing,
        to: &HostMemory,
        from: &HostMemory,
        size: usize,
    ) -> Done {
        let (target, source) = (
            self.shared(sharing, to, size, true)?,
            self.shared(sharing, from, size, false)?,
        );
        if to.address().abs_diff(from.address()) < size {
            return Err(Error::new(
                cl::MEM_COPY_OVERLAP,
                "the source and the target overlap",
            ));
        }
        // SAFETY: see the module's comment.
        unsafe {
            match sharing {
                Sharing::Svm => enqueue!(self, clEnqueueSVMMemcpy(cl::FALSE, target, source, size)),
                Sharing::Usm => {
                    enqueue!(self, clEnqueueMemcpyINTEL(cl::FALSE, target, source, size))
                }
            }
        }
    }

    pub fn fill_shared(
        mut self,
        sharing: Sharing,
        host: &HostMemory,
        pattern: &[u8],
        size: usize,
    ) -> Done {
        let (start, length, pattern) = (
            self.shared(sharing, host, size, true)?,
            pattern.len(),
            pattern.as_ptr().cast(),
        );
        // SAFETY: see the module's comment; the driver copies the pattern during the call.
        unsafe {
            match sharing {
                Sharing::Svm => enqueue!(self, clEnqueueSVMMemFill(start, pattern, length, size)),
                Sharing::Usm => enqueue!(self, clEnqueueMemFillINTEL(start, pattern, length, size)),
            }
        }
    }

    pub fn map_svm(mut self, host: &HostMemory, flags: u64, size: usize) -> Done {
        let start = self.shared(Sharing::Svm, host, size, true)?;
        // SAFETY: see the module's comment.
        unsafe { enqueue!(self, clEnqueueSVMMap(cl::FALSE, flags, start, size)) }
    }

    pub fn unmap_svm(mut self, host: &HostMemory) -> Done {
        let start = self.shared(Sharing::Svm, host, 0, true)?;
        // SAFETY: see the module's comment.
        unsafe { enqueue!(self, clEnqueueSVMUnmap(start)) }
    }

    /// A size of 0 means the whole allocation.
    pub fn migrate_svm(mut self, parts: &[(HostMemory, usize)], flags: u64) -> Done {
        let start =
            |(host, size): &(HostMemory, usize)| self.shared(Sharing::Svm, host, *size, true);
        let starts: List<_> = parts.iter().map(start).collect::<Result<_>>()?;
        let sizes: List<_> = parts.iter().map(|(_, size)| *size).collect();
        // SAFETY: see the module's comment; the two lists are equally long.
        unsafe {
            enqueue!(
                self,
                clEnqueueSVMMigrateMem(
                    starts.count(),
                    starts.pointer().cast(),
                    sizes.pointer(),
                    flags
                )
            )
        }
    }

    pub fn migrate_usm(mut self, host: &HostMemory, size: usize, flags: u64) -> Done {
        let start = self.shared(Sharing::Usm, host, size, true)?;
        // SAFETY: see the module's comment.
        unsafe { enqueue!(self, clEnqueueMigrateMemINTEL(start, size, flags)) }
    }

    pub fn advise_usm(mut self, host: &HostMemory, size: usize, advice: u32) -> Done {
        let start = self.shared(Sharing::Usm, host, size, true)?;
        // SAFETY: see the module's comment.
        unsafe { enqueue!(self, clEnqueueMemAdviseINTEL(start, size, advice)) }
    }
}

//! Commands that move the contents of buffers, images and shared memory.
//!
//! Each pointer comes from `Host::reach` with the command's whole extent, and the command holds that
//! memory until it is done; each origin and region is an array of three.

use super::List;
use crate::device::USM;
use crate::generated as cl;
use crate::geometry::product;
use crate::mem::Mapped;
use crate::stall::toll;
use crate::uses::Uses;
use crate::{Block, Enqueue, Error, Event, Handle, Host, Layout, Mem, Origin, Result, Sharing, Triple, lock};
use std::ffi::c_void;
use std::sync::Arc;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Direction {
    /// From the memory object to the host, or from an image to a buffer.
    Read,
    Write,
}

use Direction::{Read, Write};

pub struct Mapping {
    pub event: Arc<Event>,
    pub address: usize,
    pub size: usize,
    pub row_pitch: usize,
    pub slice_pitch: usize,
}

type Done = Result<Arc<Event>>;

impl Enqueue<'_> {
    /// The handle of an image that holds the region, and the size of that in bytes.
    fn image(&self, mem: &Mem, origin: Triple, region: Triple) -> Result<(usize, usize)> {
        Ok((mem.handle.address(), mem.shape()?.measure(origin, region)?))
    }

    pub fn transfer(&self, direction: Direction, mem: &Arc<Mem>, offset: usize, size: usize, host: &Host) -> Done {
        let (buffer, start) = (mem.buffer(offset, size)?, host.reach(size, direction == Read)?);
        let uses = Uses::transferring(size, host).mem(mem);
        // SAFETY: see the module's comment.
        unsafe {
            match direction {
                Read => enqueue!(self, uses, clEnqueueReadBuffer(buffer, self.blocking, offset, size, start)),
                Write => enqueue!(self, uses, clEnqueueWriteBuffer(buffer, self.blocking, offset, size, start)),
            }
        }
    }

    pub fn transfer_rect(
        &self,
        direction: Direction,
        (mem, at): (&Arc<Mem>, Layout),
        (host, to): (&Host, Layout),
        region: Triple,
    ) -> Done {
        let (buffer, start) = (mem.buffer(0, at.end(region)?)?, host.reach(to.end(region)?, direction == Read)?);
        let uses = Uses::moving(product(&region)?).mem(mem).host(host);
        macro_rules! rect {
            ($entry:ident) => {
                enqueue!(
                    self,
                    uses,
                    $entry(
                        buffer,
                        self.blocking,
                        at.origin.as_ptr(),
                        to.origin.as_ptr(),
                        region.as_ptr(),
                        at.row_pitch,
                        at.slice_pitch,
                        to.row_pitch,
                        to.slice_pitch,
                        start
                    )
                )
            };
        }
        // SAFETY: see the module's comment.
        unsafe { if direction == Read { rect!(clEnqueueReadBufferRect) } else { rect!(clEnqueueWriteBufferRect) } }
    }

    /// `layout` gives the origin in the image, and the pitches of the host memory.
    pub fn transfer_image(
        &self,
        direction: Direction,
        mem: &Arc<Mem>,
        layout: Layout,
        region: Triple,
        host: &Host,
    ) -> Done {
        let Layout { origin, row_pitch: row, slice_pitch: slice } = layout;
        let (image, size) = self.image(mem, origin, region)?;
        let start = host.reach(mem.shape()?.host_span(region, row, slice)?, direction == Read)?;
        let (uses, origin, region) = (Uses::moving(size).mem(mem).host(host), origin.as_ptr(), region.as_ptr());
        // SAFETY: see the module's comment.
        unsafe {
            match direction {
                Read => {
                    enqueue!(self, uses, clEnqueueReadImage(image, self.blocking, origin, region, row, slice, start))
                }
                Write => {
                    enqueue!(self, uses, clEnqueueWriteImage(image, self.blocking, origin, region, row, slice, start))
                }
            }
        }
    }

    pub fn copy(&self, (from, at): (&Arc<Mem>, usize), (to, offset): (&Arc<Mem>, usize), size: usize) -> Done {
        let (source, target) = (from.buffer(at, size)?, to.buffer(offset, size)?);
        let uses = Uses::moving(size).owing(toll::ROUTINE).mem(from).mem(to);
        // SAFETY: only handles and numbers are passed.
        unsafe { enqueue!(self, uses, clEnqueueCopyBuffer(source, target, at, offset, size)) }
    }

    pub fn copy_rect(&self, (from, a): (&Arc<Mem>, Layout), (to, b): (&Arc<Mem>, Layout), region: Triple) -> Done {
        let (source, target) = (from.buffer(0, a.end(region)?)?, to.buffer(0, b.end(region)?)?);
        let uses = Uses::moving(product(&region)?).mem(from).mem(to);
        // SAFETY: see the module's comment.
        unsafe {
            enqueue!(
                self,
                uses,
                clEnqueueCopyBufferRect(
                    source,
                    target,
                    a.origin.as_ptr(),
                    b.origin.as_ptr(),
                    region.as_ptr(),
                    a.row_pitch,
                    a.slice_pitch,
                    b.row_pitch,
                    b.slice_pitch
                )
            )
        }
    }

    pub fn copy_image(&self, (from, a): (&Arc<Mem>, Triple), (to, b): (&Arc<Mem>, Triple), region: Triple) -> Done {
        let ((source, size), (target, _)) = (self.image(from, a, region)?, self.image(to, b, region)?);
        let uses = Uses::moving(size).mem(from).mem(to);
        // SAFETY: see the module's comment.
        unsafe { enqueue!(self, uses, clEnqueueCopyImage(source, target, a.as_ptr(), b.as_ptr(), region.as_ptr())) }
    }

    pub fn copy_image_and_buffer(
        &self,
        direction: Direction,
        (pixels, origin): (&Arc<Mem>, Triple),
        (bytes, offset): (&Arc<Mem>, usize),
        region: Triple,
    ) -> Done {
        let (image, size) = self.image(pixels, origin, region)?;
        let (buffer, uses) = (bytes.buffer(offset, size)?, Uses::moving(size).mem(pixels).mem(bytes));
        let (origin, region) = (origin.as_ptr(), region.as_ptr());
        // SAFETY: see the module's comment.
        unsafe {
            match direction {
                Read => enqueue!(self, uses, clEnqueueCopyImageToBuffer(image, buffer, origin, region, offset)),
                Write => enqueue!(self, uses, clEnqueueCopyBufferToImage(buffer, image, offset, origin, region)),
            }
        }
    }

    pub fn fill(&self, mem: &Arc<Mem>, pattern: &[u8], offset: usize, size: usize) -> Done {
        let (buffer, uses) = (mem.buffer(offset, size)?, Uses::moving(size).owing(toll::ROUTINE).mem(mem));
        // SAFETY: the driver copies the pattern during the call.
        unsafe {
            enqueue!(self, uses, clEnqueueFillBuffer(buffer, pattern.as_ptr().cast(), pattern.len(), offset, size))
        }
    }

    pub fn fill_image(&self, mem: &Arc<Mem>, color: [u32; 4], origin: Triple, region: Triple) -> Done {
        // PoCL loads the color as an aligned vector.
        #[repr(align(16))]
        struct Aligned([u32; 4]);
        let ((image, size), color) = (self.image(mem, origin, region)?, Aligned(color));
        let (uses, color) = (Uses::moving(size).mem(mem), color.0.as_ptr().cast());
        // SAFETY: a color is at most four words, which the driver copies during the call.
        unsafe { enqueue!(self, uses, clEnqueueFillImage(image, color, origin.as_ptr(), region.as_ptr())) }
    }

    pub fn map(&self, mem: &Arc<Mem>, flags: u64, offset: usize, size: usize) -> Result<Mapping> {
        let (buffer, mut start) = (mem.buffer(offset, size)?, std::ptr::null_mut());
        // SAFETY: only handles and numbers are passed.
        let event = self.submit(Uses::moving(size).mem(mem), |api, queue, events, event| unsafe {
            let (count, events) = (events.count(), events.pointer());
            let blocking = self.blocking;
            start =
                create!(api, clEnqueueMapBuffer(queue, buffer, blocking, flags, offset, size, count, events, event))?;
            Ok(())
        })?;
        Ok(Mapping { address: mem.note_mapping(start as usize, &event), event, size, row_pitch: 0, slice_pitch: 0 })
    }

    /// Maps all of `mem`, which nothing else may hold, for as long as the result lives. It blocks until that is done.
    pub(crate) fn map_for_good(&self, mem: Arc<Mem>, flags: u64) -> Result<Host> {
        let Mapping { address, size, .. } = self.blocking().map(&mem, flags, 0, mem.size())?;
        // SAFETY: the mapping is complete, and only the drop of `mem` can end it.
        Ok(unsafe { Host::new(address, size, true, Origin::Lent, mem) })
    }

    pub fn map_image(&self, mem: &Arc<Mem>, flags: u64, origin: Triple, region: Triple) -> Result<Mapping> {
        let (image, size) = self.image(mem, origin, region)?;
        let (mut start, mut row_pitch, mut slice_pitch) = (std::ptr::null_mut(), 0, 0);
        // SAFETY: see the module's comment; the pitches are written during the call.
        let event = self.submit(Uses::moving(size).mem(mem), |api, queue, events, event| unsafe {
            start = create!(
                api,
                clEnqueueMapImage(
                    queue,
                    image,
                    cl::FALSE,
                    flags,
                    origin.as_ptr(),
                    region.as_ptr(),
                    &raw mut row_pitch,
                    &raw mut slice_pitch,
                    events.count(),
                    events.pointer(),
                    event
                )
            )?;
            Ok(())
        })?;
        let address = mem.note_mapping(start as usize, &event);
        let size = mem.shape()?.mapped_span(origin, region, row_pitch, slice_pitch)?;
        Ok(Mapping { event, address, size, row_pitch, slice_pitch })
    }

    pub fn unmap(&self, mem: &Arc<Mem>, host: &Host) -> Done {
        let address = host.address();
        let found = lock(&mem.mappings).iter().rfind(|it| it.address == address).map(|it| it.map.clone());
        if found.is_none() && host.origin() != Origin::Foreign {
            return Err(Error::invalid("the pointer is not a current mapping of the memory object"));
        }
        let event = self.send_unmap(&mem.handle, address, found.as_ref(), Uses::default().mem(mem))?;
        let is_ended = |it: &mut Mapped| found.as_ref().is_some_and(|map| Arc::ptr_eq(map, &it.map));
        let _ended: Vec<_> = lock(&mem.mappings).extract_if(.., is_ended).collect();
        Ok(event)
    }

    /// An unmap that overtook its `map` would crash PoCL, so it waits for it.
    pub(crate) fn send_unmap(&self, mem: &Handle, address: usize, map: Option<&Arc<Event>>, uses: Uses) -> Done {
        let events: Vec<_> = self.events.iter().chain(map.filter(|map| !map.is_done())).cloned().collect();
        // SAFETY: the driver looks the address up among the object's mappings.
        unsafe { enqueue!(self.queue.after(&events), uses, clEnqueueUnmapMemObject(mem.address(), address as _)) }
    }

    /// The address of `size` bytes that must be shared memory.
    fn shared(&self, sharing: Sharing, host: &Host, size: usize) -> Result<*mut c_void> {
        self.check_sharing(sharing)?;
        Block::reached_by(&self.queue.context, host)?;
        host.reach(size, true)
    }

    fn check_sharing(&self, sharing: Sharing) -> Result<()> {
        match sharing {
            Sharing::Svm => self.queue.handle.api.get(&cl::clEnqueueSVMMap).map(drop),
            Sharing::Usm => self.queue.context.require(USM),
        }
    }

    pub fn copy_shared(&self, sharing: Sharing, to: &Host, from: &Host, size: usize) -> Done {
        self.check_sharing(sharing)?;
        let (target, source) = (to.reach(size, true)?, from.reach(size, false)?);
        if to.address().abs_diff(from.address()) < size {
            return Err(Error::new(cl::MEM_COPY_OVERLAP, "the source and the target overlap"));
        }
        let uses = Uses::moving(size).host(to).host(from);
        // SAFETY: see the module's comment.
        unsafe {
            match sharing {
                Sharing::Svm => enqueue!(self, uses, clEnqueueSVMMemcpy(cl::FALSE, target, source, size)),
                Sharing::Usm => enqueue!(self, uses, clEnqueueMemcpyINTEL(cl::FALSE, target, source, size)),
            }
        }
    }

    pub fn fill_shared(&self, sharing: Sharing, host: &Host, pattern: &[u8], size: usize) -> Done {
        let (start, uses) = (self.shared(sharing, host, size)?, Uses::moving(size).host(host));
        let (length, pattern) = (pattern.len(), pattern.as_ptr().cast());
        // SAFETY: see the module's comment; the driver copies the pattern during the call.
        unsafe {
            match sharing {
                Sharing::Svm => enqueue!(self, uses, clEnqueueSVMMemFill(start, pattern, length, size)),
                Sharing::Usm => enqueue!(self, uses, clEnqueueMemFillINTEL(start, pattern, length, size)),
            }
        }
    }

    pub fn map_svm(&self, host: &Host, flags: u64, size: usize) -> Done {
        let start = self.shared(Sharing::Svm, host, size)?;
        // SAFETY: see the module's comment.
        unsafe { enqueue!(self, Uses::moving(size).host(host), clEnqueueSVMMap(cl::FALSE, flags, start, size)) }
    }

    pub fn unmap_svm(&self, host: &Host) -> Done {
        let start = self.shared(Sharing::Svm, host, 0)?;
        // SAFETY: see the module's comment.
        unsafe { enqueue!(self, Uses::default().host(host), clEnqueueSVMUnmap(start)) }
    }

    /// A size of 0 means the whole allocation.
    pub fn migrate_svm(&self, parts: &[(Host, usize)], flags: u64) -> Done {
        let start = |(host, size): &(Host, usize)| self.shared(Sharing::Svm, host, *size).map(<*mut _>::cast_const);
        let starts = List(parts.iter().map(start).collect::<Result<_>>()?);
        let sizes = List(parts.iter().map(|(_, size)| *size).collect());
        let uses = parts.iter().fold(Uses::default(), |uses, (host, _)| uses.host(host));
        // SAFETY: see the module's comment; the two lists are equally long.
        unsafe {
            enqueue!(self, uses, clEnqueueSVMMigrateMem(starts.count(), starts.pointer(), sizes.pointer(), flags))
        }
    }

    pub fn migrate_usm(&self, host: &Host, size: usize, flags: u64) -> Done {
        let start = self.shared(Sharing::Usm, host, size)?;
        // SAFETY: see the module's comment.
        unsafe { enqueue!(self, Uses::moving(size).host(host), clEnqueueMigrateMemINTEL(start, size, flags)) }
    }

    pub fn advise_usm(&self, host: &Host, size: usize, advice: u32) -> Done {
        let start = self.shared(Sharing::Usm, host, size)?;
        // SAFETY: see the module's comment.
        unsafe { enqueue!(self, Uses::default().host(host), clEnqueueMemAdviseINTEL(start, size, advice)) }
    }
}

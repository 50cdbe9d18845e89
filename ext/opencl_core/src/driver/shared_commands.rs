//! Commands on SVM and USM.
//!
//! Each pointer comes from `Enqueue::shared` with the command's whole extent.

use super::enqueue::{Enqueue, Enqueued};
use super::host::HostMemory;
use super::list::List;
use super::shared::{Sharing, USM};
use crate::error::{Error, Result};
use crate::generated as cl;
use std::ffi::c_void;

impl Enqueue<'_> {
    /// The address of `size` bytes that a command on shared memory reads or `writes`.
    fn shared(
        &mut self,
        sharing: Sharing,
        host: &HostMemory,
        size: usize,
        writes: bool,
    ) -> Result<*mut c_void> {
        match sharing {
            Sharing::Svm => {
                // Fails on a platform that is too old for SVM.
                self.queue.api.get(&cl::clEnqueueSVMMap)?;
            }
            Sharing::Usm => self.queue.require(USM)?,
        }
        self.bytes = (size > 0).then_some(size);
        self.host(host, size, writes)
    }

    pub fn copy_shared(
        mut self,
        sharing: Sharing,
        dst: &HostMemory,
        src: &HostMemory,
        size: usize,
    ) -> Result<Enqueued> {
        let dst_ptr = self.shared(sharing, dst, size, true)?;
        let src_ptr = self.shared(sharing, src, size, false)?;
        if dst.address().abs_diff(src.address()) < size {
            return Err(Error::new(
                cl::MEM_COPY_OVERLAP,
                "the source and the target overlap",
            ));
        }
        // SAFETY: see the module's comment.
        unsafe {
            match sharing {
                Sharing::Svm => {
                    enqueue!(self, clEnqueueSVMMemcpy(cl::FALSE, dst_ptr, src_ptr, size))
                }
                Sharing::Usm => enqueue!(
                    self,
                    clEnqueueMemcpyINTEL(cl::FALSE, dst_ptr, src_ptr, size)
                ),
            }
        }
    }

    pub fn fill_shared(
        mut self,
        sharing: Sharing,
        host: &HostMemory,
        pattern: &[u8],
        size: usize,
    ) -> Result<Enqueued> {
        let start = self.shared(sharing, host, size, true)?;
        let pattern_size = pattern.len();
        let pattern = pattern.as_ptr().cast();
        // SAFETY: see the module's comment; the driver copies the pattern during the call.
        unsafe {
            match sharing {
                Sharing::Svm => enqueue!(
                    self,
                    clEnqueueSVMMemFill(start, pattern, pattern_size, size)
                ),
                Sharing::Usm => enqueue!(
                    self,
                    clEnqueueMemFillINTEL(start, pattern, pattern_size, size)
                ),
            }
        }
    }

    pub fn map_svm(mut self, host: &HostMemory, flags: u64, size: usize) -> Result<Enqueued> {
        let start = self.shared(Sharing::Svm, host, size, true)?;
        // SAFETY: see the module's comment.
        unsafe { enqueue!(self, clEnqueueSVMMap(cl::FALSE, flags, start, size)) }
    }

    pub fn unmap_svm(mut self, host: &HostMemory) -> Result<Enqueued> {
        let start = self.shared(Sharing::Svm, host, 0, true)?;
        // SAFETY: see the module's comment.
        unsafe { enqueue!(self, clEnqueueSVMUnmap(start)) }
    }

    /// A size of 0 means the whole allocation.
    pub fn migrate_svm(mut self, parts: &[(HostMemory, usize)], flags: u64) -> Result<Enqueued> {
        let starts: List<_> = parts
            .iter()
            .map(|(host, size)| self.shared(Sharing::Svm, host, *size, true))
            .collect::<Result<_>>()?;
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

    pub fn migrate_usm(mut self, host: &HostMemory, size: usize, flags: u64) -> Result<Enqueued> {
        let start = self.shared(Sharing::Usm, host, size, true)?;
        // SAFETY: see the module's comment.
        unsafe { enqueue!(self, clEnqueueMigrateMemINTEL(start, size, flags)) }
    }

    pub fn advise_usm(mut self, host: &HostMemory, size: usize, advice: u32) -> Result<Enqueued> {
        let start = self.shared(Sharing::Usm, host, size, true)?;
        // SAFETY: see the module's comment.
        unsafe { enqueue!(self, clEnqueueMemAdviseINTEL(start, size, advice)) }
    }
}

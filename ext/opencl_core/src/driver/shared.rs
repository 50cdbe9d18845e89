//! Making and freeing SVM and USM allocations.

use super::handle::{CONTEXT, DEVICE, HasHandle, RawHandle};
use super::host::{HostMemory, HostOrigin};
use super::list::terminated;
use crate::error::{Error, Result};
use crate::generated as cl;
use crate::process::is_live;
use std::ffi::c_void;
use std::sync::Arc;

pub(super) const USM: &[&str] = &[
    "cl_intel_unified_shared_memory",
    "cl_intel_unified_shared_memory_preview",
];

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Sharing {
    Svm,
    Usm,
}

/// Where unified shared memory lies.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum UsmKind {
    Host,
    Device,
    /// It migrates between the two.
    Shared,
}

/// Shared memory, which is freed when this is dropped.
pub(crate) struct RawAllocation {
    context: Arc<dyn HasHandle>,
    sharing: Sharing,
    address: usize,
    size: usize,
}

impl RawAllocation {
    pub fn svm(
        context: Arc<dyn HasHandle>,
        flags: u64,
        size: usize,
        alignment: u32,
    ) -> Result<Self> {
        let handle = context.handle();
        let allocate = handle.api.get(&cl::clSVMAlloc)?;
        // SAFETY: only a handle and numbers are passed.
        let start = unsafe { allocate(handle.address_as(&CONTEXT)?, flags, size, alignment) };
        Self::new(context, Sharing::Svm, start, size)
            .ok_or_else(|| allocation_failure("clSVMAlloc", size))
    }

    /// Memory on the host needs no `device`.
    pub fn usm(
        context: Arc<dyn HasHandle>,
        kind: UsmKind,
        device: Option<&RawHandle>,
        properties: Option<&[u64]>,
        size: usize,
        alignment: u32,
    ) -> Result<Self> {
        let handle = context.handle();
        handle.require(USM)?;
        let api = handle.api;
        let address = handle.address_as(&CONTEXT)?;
        let device = handle.optional_peer(device, &DEVICE)?;
        let properties = terminated(properties);
        // SAFETY: the properties are terminated.
        let start = unsafe {
            match kind {
                UsmKind::Host => create!(
                    api,
                    clHostMemAllocINTEL(address, properties.pointer(), size, alignment)
                )?,
                UsmKind::Device => create!(
                    api,
                    clDeviceMemAllocINTEL(address, device, properties.pointer(), size, alignment)
                )?,
                UsmKind::Shared => create!(
                    api,
                    clSharedMemAllocINTEL(address, device, properties.pointer(), size, alignment)
                )?,
            }
        };
        Self::new(context, Sharing::Usm, start, size)
            .ok_or_else(|| allocation_failure("a USM allocation", size))
    }

    /// Takes over an allocation made through the raw functions, if `host` is an address from C.
    pub fn foreign(
        context: Arc<dyn HasHandle>,
        sharing: Sharing,
        host: &HostMemory,
    ) -> Option<Self> {
        if !context.handle().is(&CONTEXT) || host.origin() != HostOrigin::Foreign {
            return None;
        }
        Self::new(context, sharing, host.address() as _, 1)
    }

    /// `None` for a null pointer.
    fn new(
        context: Arc<dyn HasHandle>,
        sharing: Sharing,
        start: *mut c_void,
        size: usize,
    ) -> Option<Self> {
        if start.is_null() {
            return None;
        }
        Some(Self {
            context,
            sharing,
            address: start as usize,
            size,
        })
    }

    pub fn sharing(&self) -> Sharing {
        self.sharing
    }

    pub fn range(&self) -> std::ops::Range<usize> {
        self.address..self.address + self.size
    }
}

fn allocation_failure(call: &'static str, size: usize) -> Error {
    Error::from_driver(cl::MEM_OBJECT_ALLOCATION_FAILURE, call).about(&format!("{size} bytes"))
}

impl Drop for RawAllocation {
    fn drop(&mut self) {
        if !is_live() {
            return;
        }
        let context = self.context.clone();
        let sharing = self.sharing;
        let address = self.address;
        self.context.handle().free_soon(self.size, move || {
            let api = context.handle().api;
            let context = context.handle().address();
            let start = address as *mut c_void;
            // SAFETY: whatever may still use the memory holds this allocation, and it has been dropped.
            let _ = unsafe {
                match sharing {
                    Sharing::Svm => api.get(&cl::clSVMFree).map(|free| free(context, start)),
                    Sharing::Usm => call!(api, clMemFreeINTEL(context, start)),
                }
            };
        });
    }
}

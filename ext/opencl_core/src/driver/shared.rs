//! Making and freeing SVM and USM allocations.

use super::handle::{CONTEXT, DEVICE, HasHandle, RawHandle};
use super::host::{HostMemory, HostOrigin};
use super::list::terminated;
use super::query::USM;
use crate::error::{Error, Result};
use crate::generated as cl;
use crate::process::is_live;
use std::ffi::c_void;
use std::sync::Arc;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Sharing {
    Svm,
    Usm,
}

impl Sharing {
    pub fn usm_if(usm: bool) -> Self {
        if usm { Self::Usm } else { Self::Svm }
    }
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
        let (api, this) = (context.handle().api, context.handle().address_as(&CONTEXT)?);
        // SAFETY: only a handle and numbers are passed.
        let start = unsafe { api.get(&cl::clSVMAlloc)?(this, flags, size, alignment) };
        Self::new(context, Sharing::Svm, start, size).map_err(|error| error.during("clSVMAlloc"))
    }

    /// Unified shared memory: the host's with no `device`, else that device's own, or `shared` with it.
    pub fn usm(
        context: Arc<dyn HasHandle>,
        (device, shared): (Option<&RawHandle>, bool),
        properties: Option<&[u64]>,
        size: usize,
        alignment: u32,
    ) -> Result<Self> {
        let handle = context.handle();
        handle.require(USM)?;
        let (api, this, list) = (
            handle.api,
            handle.address_as(&CONTEXT)?,
            terminated(properties),
        );
        let on = device.map_or(Ok(0), |device| handle.peer(device, &DEVICE))?;
        // SAFETY: the list is terminated.
        let start = unsafe {
            match (device, shared) {
                (_, true) => create!(
                    api,
                    clSharedMemAllocINTEL(this, on, list.pointer(), size, alignment)
                ),
                (Some(_), _) => create!(
                    api,
                    clDeviceMemAllocINTEL(this, on, list.pointer(), size, alignment)
                ),
                (None, _) => create!(
                    api,
                    clHostMemAllocINTEL(this, list.pointer(), size, alignment)
                ),
            }
        }?;
        Self::new(context, Sharing::Usm, start, size)
            .map_err(|error| error.during("a USM allocation"))
    }

    /// Takes over an allocation made through the raw functions, if `host` is an address from C.
    pub fn foreign(
        context: Arc<dyn HasHandle>,
        sharing: Sharing,
        host: &HostMemory,
    ) -> Option<Self> {
        context
            .handle()
            .address_as(&CONTEXT)
            .ok()
            .filter(|_| host.origin() == HostOrigin::Foreign)?;
        Self::new(context, sharing, host.address() as _, 1).ok()
    }

    fn new(
        context: Arc<dyn HasHandle>,
        sharing: Sharing,
        start: *mut c_void,
        size: usize,
    ) -> Result<Self> {
        if start.is_null() {
            return Err(Error::new(
                cl::MEM_OBJECT_ALLOCATION_FAILURE,
                format!("{size} bytes"),
            ));
        }
        Ok(Self {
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

impl Drop for RawAllocation {
    fn drop(&mut self) {
        let (context, sharing, address) = (self.context.clone(), self.sharing, self.address);
        let free = move || {
            let (api, this, start) = (
                context.handle().api,
                context.handle().address(),
                address as *mut c_void,
            );
            // SAFETY: whatever may still use the memory holds this allocation, and it has been dropped.
            let _ = unsafe {
                match sharing {
                    Sharing::Svm => api.get(&cl::clSVMFree).map(|free| free(this, start)),
                    Sharing::Usm => call!(api, clMemFreeINTEL(this, start)),
                }
            };
        };
        if is_live() {
            self.context.handle().free_soon(self.size, free);
        }
    }
}

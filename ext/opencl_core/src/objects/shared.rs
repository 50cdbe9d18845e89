//! SVM and USM allocations.
//!
//! An allocation lives until it is freed, never until it is collected: other shared memory may hold its address.

use super::context::Context;
use super::device::Device;
use super::registry::{at_or_below, register_at};
use crate::driver::argument::{Argument, SharedArgument, SharedOwner};
use crate::driver::handle::HasHandle;
use crate::driver::host::{HostMemory, HostOrigin};
use crate::driver::shared::{RawAllocation, Sharing, UsmKind};
use crate::error::{Error, Result};
use crate::generated as cl;
use crate::process::{KeepAlive, lock};
use std::any::Any;
use std::sync::{Arc, Mutex, Weak};

pub struct Allocation {
    raw: RawAllocation,
    context: Arc<Context>,
    /// Holds this allocation until it is freed.
    until_freed: Mutex<Option<KeepAlive>>,
}

impl Context {
    pub fn svm(
        self: &Arc<Self>,
        flags: u64,
        size: usize,
        alignment: u32,
    ) -> Result<Arc<Allocation>> {
        let raw = RawAllocation::svm(self.clone(), flags, size, alignment)?;
        Ok(Allocation::new(self, raw))
    }

    /// Memory on the host needs no `device`.
    pub fn usm(
        self: &Arc<Self>,
        kind: UsmKind,
        device: Option<&Device>,
        properties: Option<&[u64]>,
        size: usize,
        alignment: u32,
    ) -> Result<Arc<Allocation>> {
        let device = device.map(Device::handle);
        let raw = RawAllocation::usm(self.clone(), kind, device, properties, size, alignment)?;
        Ok(Allocation::new(self, raw))
    }

    /// Checks that the devices can reach `host` by its address, and gives its allocation if this library made it.
    pub fn check_shared(self: &Arc<Self>, host: &HostMemory) -> Result<Option<Arc<Allocation>>> {
        let Some(allocation) = Allocation::containing(host.address()) else {
            let is_foreign = host.origin() == HostOrigin::Foreign;
            if is_foreign
                || self
                    .devices
                    .iter()
                    .all(|device| device.shares_system_memory())
            {
                return Ok(None);
            }
            return Err(Error::invalid(
                "ordinary host memory was given where SVM or USM is needed",
            ));
        };
        if allocation.liveness().is_none() {
            return Err(Error::invalid("the shared memory has been freed"));
        }
        if !Arc::ptr_eq(&allocation.context, self) {
            return Err(Error::new(
                cl::INVALID_CONTEXT,
                "the allocation belongs to another context",
            ));
        }
        Ok(Some(allocation))
    }

    /// `host` as a kernel argument that passes its address.
    pub fn shared_argument(
        self: &Arc<Self>,
        host: HostMemory,
        sharing: Sharing,
    ) -> Result<Argument> {
        let address = host.address();
        let owner = if address != 0
            && let Some(allocation) = self.check_shared(&host)?
            && let Some(liveness) = allocation.liveness()
        {
            SharedOwner::Allocation(liveness)
        } else {
            SharedOwner::Host(host)
        };
        Ok(Argument::Shared(Box::new(SharedArgument {
            address,
            sharing,
            owner,
        })))
    }

    /// The allocation that starts at `host`. One made through the raw functions is taken on trust.
    pub fn allocation_at(
        self: &Arc<Self>,
        sharing: Sharing,
        host: &HostMemory,
    ) -> Result<Arc<Allocation>> {
        if let Some(known) = self.check_shared(host)? {
            if known.address() == host.address() && known.sharing() == sharing {
                return Ok(known);
            }
        } else if let Some(raw) = RawAllocation::foreign(self.clone(), sharing, host) {
            return Ok(Allocation::new(self, raw));
        }
        Err(Error::invalid(
            "the pointer is not the start of an allocation that this call frees",
        ))
    }
}

impl Allocation {
    fn new(context: &Arc<Context>, raw: RawAllocation) -> Arc<Self> {
        let allocation = Arc::new(Self {
            raw,
            context: context.clone(),
            until_freed: Mutex::default(),
        });
        *lock(&allocation.until_freed) = Some(Arc::new(allocation.clone()));
        register_at(allocation.address(), &allocation);
        allocation
    }

    pub(crate) fn context(&self) -> &Arc<Context> {
        &self.context
    }

    /// A reference that is dead once the allocation is freed; `None` if it already is.
    fn liveness(&self) -> Option<Weak<dyn Any + Send + Sync>> {
        lock(&self.until_freed).as_ref().map(Arc::downgrade)
    }

    /// Lets the memory go as soon as no command holds it.
    pub(crate) fn mark_freed(&self) {
        lock(&self.until_freed).take();
    }

    pub fn address(&self) -> usize {
        self.raw.range().start
    }

    pub fn end(&self) -> usize {
        self.raw.range().end
    }

    pub fn sharing(&self) -> Sharing {
        self.raw.sharing()
    }

    /// The allocation that `address` points into.
    pub fn containing(address: usize) -> Option<Arc<Self>> {
        at_or_below::<Self>(address, 1)
            .pop()
            .filter(|allocation| address < allocation.end())
    }
}

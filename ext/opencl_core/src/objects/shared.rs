//! SVM and USM allocations.
//!
//! An allocation lives until it is freed, never until it is collected: other shared memory may hold its address.

use super::context::Context;
use super::device::Device;
use super::registry::{at_or_below, register_at};
use crate::driver::argument::{Argument, SharedArgument, SharedOwner};
use crate::driver::handle::HasHandle;
use crate::driver::host::{HostMemory, HostOrigin};
use crate::driver::shared::{RawAllocation, Sharing};
use crate::error::{Error, Result};
use crate::generated as cl;
use crate::process::{KeepAlive, lock};
use std::sync::{Arc, Mutex};

pub struct Allocation {
    raw: RawAllocation,
    pub(crate) context: Arc<Context>,
    /// Holds this allocation until it is freed.
    pub(crate) until_freed: Mutex<Option<KeepAlive>>,
}

impl Context {
    pub fn svm(
        self: &Arc<Self>,
        flags: u64,
        size: usize,
        alignment: u32,
    ) -> Result<Arc<Allocation>> {
        Ok(Allocation::new(
            self,
            RawAllocation::svm(self.clone(), flags, size, alignment)?,
        ))
    }

    /// Unified shared memory: the host's with no `device`, else that device's own, or `shared` with it.
    pub fn usm(
        self: &Arc<Self>,
        (device, shared): (Option<&Device>, bool),
        properties: Option<&[u64]>,
        size: usize,
        alignment: u32,
    ) -> Result<Arc<Allocation>> {
        let place = (device.map(Device::handle), shared);
        Ok(Allocation::new(
            self,
            RawAllocation::usm(self.clone(), place, properties, size, alignment)?,
        ))
    }

    /// Checks that the devices can reach `host` by its address, and gives its allocation if this library made it.
    pub fn reach(self: &Arc<Self>, host: &HostMemory) -> Result<Option<Arc<Allocation>>> {
        let Some(allocation) = Allocation::around(host.address()) else {
            if host.origin() == HostOrigin::Foreign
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
        if lock(&allocation.until_freed).is_none() {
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
        let allocation = if address == 0 {
            None
        } else {
            self.reach(&host)?
        };
        let alive = allocation
            .and_then(|allocation| lock(&allocation.until_freed).as_ref().map(Arc::downgrade));
        let owner = alive.map_or(SharedOwner::Host(host), SharedOwner::Allocation);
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
        let found = match self.reach(host)? {
            Some(known) => {
                Some(known).filter(|it| it.address() == host.address() && it.sharing() == sharing)
            }
            None => RawAllocation::foreign(self.clone(), sharing, host)
                .map(|raw| Allocation::new(self, raw)),
        };
        found.ok_or_else(|| {
            Error::invalid("the pointer is not the start of an allocation that this call frees")
        })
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
    pub fn around(address: usize) -> Option<Arc<Self>> {
        at_or_below::<Self>(address, 1)
            .pop()
            .filter(|allocation| address < allocation.end())
    }
}

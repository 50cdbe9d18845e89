//! Contexts, and the objects that need nothing but their context.

use super::device::Device;
use super::registry::{Object, object, own, register, relative, relatives};
use crate::callback::CallbackId;
use crate::driver::handle::RawHandle;
use crate::error::Result;
use crate::pressure::{self, Charge};
use std::sync::Arc;

pub struct Context {
    handle: RawHandle,
    pub(super) devices: Vec<Arc<Device>>,
    _on_error: Option<Arc<CallbackId>>,
    _charge: Charge,
}

object! { Context, CONTEXT, |this| &this.handle,
    fn describe(handle: RawHandle) -> Result<Self> {
        Ok(Self {
            devices: relatives(&handle)?,
            handle,
            _on_error: None,
            _charge: Charge::new(pressure::CONTEXT),
        })
    }
}

impl Context {
    pub fn new(
        properties: Option<&[usize]>,
        devices: &[Arc<Device>],
        on_error: Option<Arc<CallbackId>>,
    ) -> Result<Arc<Self>> {
        let handle = RawHandle::new_context(properties, devices, on_error.as_deref())?;
        let mut context = Self::describe(handle)?;
        // PoCL lists a sub-device's root instead, and does not retain the sub-device.
        context.devices.extend_from_slice(devices);
        context._on_error = on_error;
        Ok(register(context))
    }

    pub fn of_type(
        properties: Option<&[usize]>,
        kind: u64,
        on_error: Option<Arc<CallbackId>>,
    ) -> Result<Arc<Self>> {
        let handle = RawHandle::context_of_type(properties, kind, on_error.as_deref())?;
        let mut context = Self::describe(handle)?;
        context._on_error = on_error;
        Ok(register(context))
    }

    /// `more` holds further properties, each name followed by its value.
    pub fn sampler(
        &self,
        normalized: u32,
        addressing: u32,
        filter: u32,
        more: &[u64],
    ) -> Result<Arc<Sampler>> {
        own(self
            .handle
            .new_sampler(normalized, addressing, filter, more)?)
    }

    pub fn accelerator(&self, kind: u32, descriptor: &[u8]) -> Result<Arc<Accelerator>> {
        own(self.handle.new_accelerator(kind, descriptor)?)
    }
}

/// For the objects that need only keep their context alive. An accelerator is of `cl_intel_accelerator`.
macro_rules! stateless_objects {
    ($($type:ident $class:ident),*) => {$(
        pub struct $type {
            handle: RawHandle,
            _context: Arc<Context>,
        }

        object! { $type, $class, |this| &this.handle,
            fn describe(handle: RawHandle) -> Result<Self> {
                Ok(Self { _context: relative(&handle)?, handle })
            }
        }
    )*};
}
stateless_objects!(Sampler SAMPLER, Accelerator ACCELERATOR);

//! Contexts, and the objects that need nothing but their context.

use crate::generated as cl;
use crate::notice::Ticket;
use crate::object::object;
use crate::pressure::{self, Charge};
use crate::{Device, Handle, Result, device};
use std::sync::Arc;

pub struct Context {
    pub(crate) handle: Handle,
    pub(crate) devices: Vec<Arc<Device>>,
    pub(crate) error_callback: Option<Arc<Ticket>>,
    _charge: Charge,
}

object! { Context, CONTEXT,
    fn describe(handle: Handle) -> Result<Self> {
        let devices = handle.relatives(cl::CONTEXT_DEVICES)?;
        Ok(Self { handle, devices, error_callback: None, _charge: Charge::new(pressure::CONTEXT) })
    }
}

impl Context {
    pub(crate) fn require(&self, extension: &[&str]) -> Result<()> {
        device::require(&self.devices, extension)
    }
}

pub struct Sampler {
    handle: Handle,
    _context: Arc<Context>,
}

object! { Sampler, SAMPLER,
    fn describe(handle: Handle) -> Result<Self> {
        Ok(Self { _context: handle.context()?, handle })
    }
}

/// An object of `cl_intel_accelerator`.
pub struct Accelerator {
    handle: Handle,
    _context: Arc<Context>,
}

object! { Accelerator, ACCELERATOR,
    fn describe(handle: Handle) -> Result<Self> {
        Ok(Self { _context: handle.context()?, handle })
    }
}

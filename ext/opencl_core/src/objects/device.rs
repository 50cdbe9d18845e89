//! Devices and sub-devices.

use super::platform::Platform;
use super::registry::{Object, borrow, find, object, register, relative};
use crate::driver::handle::{HasHandle, RawHandle};
use crate::error::{Error, Result};
use crate::generated as cl;
use std::sync::Arc;

pub struct Device {
    handle: RawHandle,
    platform: Arc<Platform>,
    pub(super) local_memory: u64,
    extensions: String,
    /// The address of the whole device that this is, or is a part of.
    pub(super) root: usize,
    /// Declared last, so that a sub-device is released before its parent.
    _parent: Option<Arc<Device>>,
}

object! { Device, DEVICE, |this| &this.handle,
    fn describe(handle: RawHandle) -> Result<Self> {
        let root = match handle.number(cl::DEVICE_PARENT_DEVICE) {
            Ok(0) | Err(_) => handle.address(),
            Ok(parent) => find::<Self>(parent).map_or(parent, |parent| parent.root),
        };
        Ok(Self {
            platform: relative(&handle)?,
            local_memory: handle.number(cl::DEVICE_LOCAL_MEM_SIZE)?,
            extensions: handle.text(cl::DEVICE_EXTENSIONS)?,
            root,
            _parent: None,
            handle,
        })
    }
}

impl Platform {
    pub fn devices(&self, kind: u64) -> Result<Vec<Arc<Device>>> {
        self.handle().devices(kind, borrow)
    }
}

impl Device {
    /// Splits the device, by the core call or by that of `cl_ext_device_fission`.
    pub fn partition(
        self: &Arc<Self>,
        properties: &[usize],
        fission: bool,
    ) -> Result<Vec<Arc<Self>>> {
        let mut sub_devices = Vec::new();
        for handle in self.handle.partition(properties, fission)? {
            let mut sub_device = Self::describe(handle)?;
            sub_device.root = self.root;
            sub_device._parent = Some(self.clone());
            sub_devices.push(register(sub_device));
        }
        Ok(sub_devices)
    }

    pub fn platform(&self) -> &Arc<Platform> {
        &self.platform
    }

    /// Whether the device or its platform lists `extension`.
    pub fn has_extension(&self, extension: &str) -> bool {
        [&self.extensions, &self.platform.extensions]
            .iter()
            .any(|list| list.split(' ').any(|name| name == extension))
    }

    /// Whether `clFlush` runs the commands, and so waits for any user event that they wait for.
    pub(crate) fn runs_commands_in_flush(&self) -> bool {
        self.platform.name.starts_with("Oclgrind")
    }

    /// Whether a command that fails leaves an out-of-order queue in a state where any further call may crash.
    pub(super) fn breaks_queues_on_failure(&self) -> bool {
        self.platform.name == "Intel(R) OpenCL"
    }

    /// PoCL and Oclgrind abort on too much local memory instead of refusing it.
    pub(super) fn check_local_memory(&self, bytes: u64) -> Result<()> {
        if bytes <= self.local_memory {
            return Ok(());
        }
        let detail = format!(
            "{bytes} bytes of local memory were asked of the device's {}",
            self.local_memory
        );
        Err(Error::new(cl::OUT_OF_RESOURCES, detail))
    }

    /// Whether kernels and SVM commands may use ordinary host memory.
    pub(super) fn shares_system_memory(&self) -> bool {
        let capabilities = self
            .handle
            .number::<u64>(cl::DEVICE_SVM_CAPABILITIES)
            .unwrap_or(0);
        capabilities & u64::from(cl::DEVICE_SVM_FINE_GRAIN_SYSTEM) != 0
    }
}

//! Devices and sub-devices.

use crate::flags::QueueFlags;
use crate::generated as cl;
use crate::object::object;
use crate::{Error, Handle, Platform, Result};
use std::sync::Arc;

pub struct Device {
    pub(crate) handle: Handle,
    pub(crate) platform: Arc<Platform>,
    pub(crate) local_memory: u64,
    /// And nothing else: Oclgrind claims every type.
    pub(crate) is_cpu: bool,
    extensions: String,
    /// Declared last, so that a sub-device is released before its parent.
    _parent: Option<Arc<Device>>,
}

object! { Device, DEVICE,
    fn describe(handle: Handle) -> Result<Self> {
        let kind = handle.number::<u64>(cl::DEVICE_TYPE).unwrap_or(0);
        Ok(Self {
            platform: Platform::at(handle.number(cl::DEVICE_PLATFORM)?)?.clone(),
            local_memory: handle.number(cl::DEVICE_LOCAL_MEM_SIZE)?,
            is_cpu: kind & !u64::from(cl::DEVICE_TYPE_DEFAULT) == cl::DEVICE_TYPE_CPU.into(),
            extensions: handle.text(cl::DEVICE_EXTENSIONS)?,
            _parent: None,
            handle,
        })
    }
}

impl Device {
    pub(crate) fn under(self, parent: &Arc<Self>) -> Self {
        Self { _parent: Some(parent.clone()), ..self }
    }

    /// Refuses the properties on which PoCL ends the process instead of returning an error.
    pub(crate) fn check_queue_properties(self: &Arc<Self>, flags: QueueFlags, pairs: &[[u64; 2]]) -> Result<()> {
        let supported = |param| QueueFlags::from_bits_retain(self.handle.number(param).unwrap_or(0));
        if !(QueueFlags::all() | supported(cl::DEVICE_QUEUE_PROPERTIES)).contains(flags) {
            return Err(Error::invalid(format!("{:#x} holds an unknown queue property", flags.bits())));
        }
        let mut on_device = flags.intersects(QueueFlags::ON_DEVICE | QueueFlags::ON_DEVICE_DEFAULT);
        for [name, _] in pairs {
            match *name as u32 {
                cl::QUEUE_PRIORITY_KHR => require(std::slice::from_ref(self), &["cl_khr_priority_hints"])?,
                cl::QUEUE_THROTTLE_KHR => require(std::slice::from_ref(self), &["cl_khr_throttle_hints"])?,
                _ => on_device |= self.handle.version() >= 20,
            }
        }
        if on_device && supported(cl::DEVICE_QUEUE_ON_DEVICE_PROPERTIES).is_empty() {
            return Err(Error::new(cl::INVALID_QUEUE_PROPERTIES, "the device has no device-side queues"));
        }
        Ok(())
    }

    /// Whether the device or its platform lists `extension`.
    pub fn offers(&self, extension: &str) -> bool {
        [&self.extensions, &self.platform.extensions].iter().any(|list| list.split(' ').any(|name| name == extension))
    }

    /// PoCL and Oclgrind abort on too much local memory instead of refusing it.
    #[inline]
    pub(crate) fn check_local_memory(&self, bytes: u64) -> Result<()> {
        if bytes <= self.local_memory {
            return Ok(());
        }
        let detail = format!("{bytes} bytes of local memory were asked of the device's {}", self.local_memory);
        Err(Error::new(cl::OUT_OF_RESOURCES, detail))
    }

    /// Whether kernels and SVM commands may use ordinary host memory.
    pub(crate) fn shares_system_memory(&self) -> bool {
        let capabilities = self.handle.number::<u64>(cl::DEVICE_SVM_CAPABILITIES).unwrap_or(0);
        capabilities & u64::from(cl::DEVICE_SVM_FINE_GRAIN_SYSTEM) != 0
    }
}

pub(crate) const GL_SHARING: &[&str] = &["cl_khr_gl_sharing", "cl_APPLE_gl_sharing"];
pub(crate) const USM: &[&str] = &["cl_intel_unified_shared_memory", "cl_intel_unified_shared_memory_preview"];

/// Checks that some device offers an extension under one of its `names`.
///
/// Finding the entry point proves nothing: loaders hand out stubs that crash, and PoCL's exit the process.
pub(crate) fn require(devices: &[Arc<Device>], names: &[&str]) -> Result<()> {
    if devices.iter().any(|device| names.iter().any(|name| device.offers(name))) {
        return Ok(());
    }
    Err(Error::unsupported(format!("the device does not offer {}", names[0])))
}

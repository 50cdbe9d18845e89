//! `OpenCL::Platform` and `OpenCL::Device`

use crate::convert::lists::{Flags, Properties, words};
use crate::ruby::error::Result;
use crate::runtime::method::Defined;
use crate::runtime::{compiler, gc_pressure};
use magnus::Ruby;
use opencl_core::{Device, HasHandle, Platform, Program, RawHandle};
use std::ffi::CString;
use std::sync::Arc;

fn unload_compiler(_: &Ruby, platform: Option<Arc<Platform>>) -> Result<()> {
    Ok(RawHandle::unload_compiler(platform.as_deref().map(Platform::handle))?)
}

fn extension_function(_: &Ruby, platform: Option<Arc<Platform>>, name: CString) -> Result<Option<usize>> {
    Ok(RawHandle::extension_function(platform.as_deref().map(Platform::handle), &name.to_string_lossy())?)
}

fn gl_devices(_: &Ruby, properties: Properties, param: u32) -> Result<Vec<Arc<Device>>> {
    Ok(Device::for_gl(&words(properties).unwrap_or_default(), param)?)
}

fn partition(ruby: &Ruby, device: Arc<Device>, properties: Properties, fission: bool) -> Result<Vec<Arc<Device>>> {
    let properties = words(properties).unwrap_or_default();
    gc_pressure::create(ruby, move || device.partition(&properties, fission))
}

fn global_variable(ruby: &Ruby, device: Arc<Device>, program: Arc<Program>, name: CString) -> Result<(usize, usize)> {
    let busy = [program.clone()];
    compiler::run(ruby, &busy, move || device.handle().global_variable(program.handle(), &name))
}

pub fn define(ruby: &Ruby) -> Defined {
    methods!(ruby, Native,
        "platforms" => |_: &Ruby| Ok(Platform::all()?),
        "devices" => |_: &Ruby, platform: Arc<Platform>, kind: Flags| Ok(platform.devices(kind.0)?),
        "unload_compiler" => unload_compiler,
        "extension_function" => extension_function,
        "gl_devices" => gl_devices,
        "partition" => partition,
        "host_timer" => |_: &Ruby, device: Arc<Device>| Ok(device.handle().host_timer()?),
        "device_and_host_timer" => |_: &Ruby, device: Arc<Device>| Ok(device.handle().device_and_host_timer()?),
        "global_variable" => global_variable,
    )
}

//! `OpenCL::Platform` and `OpenCL::Device`

use crate::convert::lists::Flags;
use crate::ruby::error::Result;
use crate::runtime::method::Defined;
use crate::runtime::{compiler, gc_pressure};
use magnus::Ruby;
use opencl_core::{Device, HasHandle, Platform, Program};
use std::ffi::CString;
use std::sync::Arc;

fn partition(
    ruby: &Ruby,
    device: Arc<Device>,
    properties: Vec<usize>,
    fission: bool,
) -> Result<Vec<Arc<Device>>> {
    gc_pressure::create(ruby, move || device.partition(&properties, fission))
}

fn global_variable(
    ruby: &Ruby,
    device: Arc<Device>,
    program: Arc<Program>,
    name: CString,
) -> Result<(usize, usize)> {
    let busy = [program.clone()];
    compiler::run(ruby, &busy, move || {
        device.handle().global_variable(program.handle(), &name)
    })
}

pub fn define(ruby: &Ruby) -> Defined {
    methods!(ruby, Native,
        "platforms" => |_: &Ruby| Ok(Platform::all()?),
        "devices" => |_: &Ruby, platform: Arc<Platform>, kind: Flags| Ok(platform.devices(kind.0)?),
        "partition" => partition,
        "global_variable" => global_variable,
    )
}

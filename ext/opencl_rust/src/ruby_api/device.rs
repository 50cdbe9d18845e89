//! `OpenCL::Device`
use crate::ruby::error::Result;
use crate::runtime::method::Defined;
use crate::runtime::{compiler, gc_pressure};
use magnus::Ruby;
use opencl_core::{Device, HasHandle, Program};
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

fn host_timer(ruby: &Ruby, device: Arc<Device>) -> Result<u64> {
    gc_pressure::call(ruby, move || device.handle().host_timer())
}

fn device_and_host_timer(ruby: &Ruby, device: Arc<Device>) -> Result<(u64, u64)> {
    gc_pressure::call(ruby, move || device.handle().device_and_host_timer())
}

pub fn define(ruby: &Ruby) -> Defined {
    methods!(ruby, Native,
        "partition" => partition,
        "global_variable" => global_variable,
        "host_timer" => host_timer,
        "device_and_host_timer" => device_and_host_timer,
    )
}

//! Platforms and devices.

use crate::call::{Call, Defined, Result};
use crate::convert::{c_string, flags, number, optional, words};
use crate::handle::{object, wrap_all};
use crate::upkeep;
use magnus::value::ReprValue;
use magnus::{RArray, Ruby};
use opencl_core::{Device, Platform, Program};

fn partition(call: &Call) -> Result<RArray> {
    let (device, properties) = (object::<Device>(call.arg(0))?, words(call.arg(1))?.unwrap_or_default());
    let fission = call.arg(2).to_bool();
    Ok(wrap_all(call.ruby, upkeep::creating(call.ruby, move || device.partition(&properties, fission))?))
}

fn extension_function(call: &Call) -> Result<Option<usize>> {
    let (platform, name) = (optional(call.arg(0), object)?, c_string(call.arg(1), "a function's name")?);
    Ok(Platform::extension_function(platform.as_deref(), &name.to_string_lossy())?)
}

fn gl_devices(call: &Call) -> Result<RArray> {
    let (properties, param) = (words(call.arg(0))?.unwrap_or_default(), number(call.arg(1), "a query")?);
    Ok(wrap_all(call.ruby, Platform::gl_devices(&properties, param)?))
}

fn global_variable(call: &Call) -> Result<(usize, usize)> {
    let (device, program) = (object::<Device>(call.arg(0))?, [object::<Program>(call.arg(1))?]);
    let name = c_string(call.arg(2), "a variable's name")?;
    crate::wait::idle(call.ruby, &program)?;
    Ok(device.global_variable(&program[0], &name)?)
}

pub fn define(ruby: &Ruby) -> Defined {
    methods!(ruby, Native,
        "platforms" 0..=0 => |call| Ok(wrap_all(call.ruby, Platform::all()?.iter().cloned())),
        "devices" 2..=2 => |call| Ok(wrap_all(call.ruby, object::<Platform>(call.arg(0))?.devices(flags(call.arg(1))?)?)),
        "unload_compiler" 1..=1 => |call| Ok(Platform::unload_compiler(optional(call.arg(0), object)?.as_deref())?),
        "extension_function" 2..=2 => extension_function,
        "gl_devices" 2..=2 => gl_devices,
        "partition" 3..=3 => partition,
        "host_timer" 1..=1 => |call| Ok(object::<Device>(call.arg(0))?.host_timer()?),
        "device_and_host_timer" 1..=1 => |call| Ok(object::<Device>(call.arg(0))?.device_and_host_timer()?),
        "global_variable" 3..=3 => global_variable,
    )
}

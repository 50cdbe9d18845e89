//! `OpenCL::Platform`

use crate::convert::lists::Flags;
use crate::ruby::error::Result;
use crate::runtime::compiler;
use crate::runtime::method::Defined;
use magnus::Ruby;
use opencl_core::{Device, HasHandle, Platform};
use std::ffi::CString;
use std::sync::Arc;

fn platforms(_: &Ruby) -> Result<Vec<Arc<Platform>>> {
    Ok(Platform::all()?)
}

fn devices(_: &Ruby, platform: Arc<Platform>, kind: Flags) -> Result<Vec<Arc<Device>>> {
    Ok(platform.devices(kind.0)?)
}

/// With no platform, every compiler. The driver may wait for a build that is under way.
fn unload_compiler(ruby: &Ruby, platform: Option<Arc<Platform>>) -> Result<()> {
    compiler::run(ruby, &[], move || match platform {
        Some(platform) => platform.handle().unload_compiler(),
        None => opencl_core::unload_compilers(),
    })
}

/// The address of one of a platform's extension functions, or of the loader's.
fn extension_function(
    _: &Ruby,
    platform: Option<Arc<Platform>>,
    name: CString,
) -> Result<Option<usize>> {
    let platform = platform.as_deref().map(Platform::handle);
    Ok(opencl_core::extension_function(platform, &name)?)
}

pub fn define(ruby: &Ruby) -> Defined {
    methods!(ruby, Native,
        "platforms" => platforms,
        "devices" => devices,
        "unload_compiler" => unload_compiler,
        "extension_function" => extension_function,
    )
}

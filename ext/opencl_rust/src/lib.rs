//! The Ruby face of `opencl_core` and `opencl_arrays`.
//!
//! Methods that run once per command are defined here, on their classes. The rest are shaped in Ruby, and reach the
//! core through the private module `OpenCL::Native`. Each module imports only from those listed before it.

#[allow(unsafe_code)]
#[macro_use]
mod ruby;

#[allow(unsafe_code)]
mod host_memory;

#[macro_use]
mod convert;

#[macro_use]
mod runtime;

mod arrays;

mod ruby_api;

#[magnus::init]
fn init(ruby: &magnus::Ruby) -> Result<(), magnus::Error> {
    ruby::constants::load(ruby);
    host_memory::install(ruby)?;
    runtime::callbacks::install();
    arrays::define(ruby)?;
    ruby_api::define(ruby)
}

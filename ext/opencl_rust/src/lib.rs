//! The Ruby face of `opencl_core`.
//!
//! Methods that run once per command are defined here, on their classes. The rest are shaped in Ruby, and reach the
//! core through the private module `OpenCL::Native`.

#[macro_use]
mod call;
mod arguments;
mod classes;
mod convert;
mod detour;
mod handle;
mod known;
mod options;
#[allow(unsafe_code)]
mod sys;
mod upkeep;
mod wait;

use magnus::{Error, Ruby};

#[magnus::init]
fn init(ruby: &Ruby) -> Result<(), Error> {
    known::load(ruby);
    sys::ffi::verify(ruby)?;
    // Before the roots, which are of this class: since 3.2, Ruby warns if it has to do this itself.
    magnus::Class::undef_default_alloc_func(ruby.get_inner(&known::LEASE));
    sys::pin::install(ruby);
    handle::define(ruby)?;
    classes::define(ruby)
}

//! `OpenCL::Arrays::Native`: the functions over `opencl_arrays` that lib/opencl_ruby_ffi/arrays/ is written with.
//!
//! They check all that safety needs. Numo's many forms of indexes, axes and operands are converted in Ruby.

#[macro_use]
mod object;
mod queues;
mod session;

mod algorithms;
mod argument;
mod compute;
mod contents;
mod linalg;
mod views;

pub use argument::argument;

use crate::ruby::error::Result;
use crate::runtime::method::Defined;
use magnus::Ruby;

/// The Ruby side calls this once it has defined the classes.
fn load(ruby: &Ruby) -> Result<()> {
    object::load(ruby);
    let tables = [
        algorithms::define,
        compute::define,
        contents::define,
        linalg::define,
        queues::define,
        views::define,
    ];
    Ok(tables.iter().try_for_each(|define| define(ruby))?)
}

pub fn define(ruby: &Ruby) -> Defined {
    methods!(ruby, Native, "load_arrays" => load,)
}

//! The methods of `OpenCL::Arrays` that programs call often, and `Native`, the functions that the others are written
//! with in lib/opencl_ruby_ffi/arrays/.
//!
//! The common kinds of argument are read here. A rarer one goes to a module of lib's `internal/`, which turns it into
//! a common one or raises.

#[macro_use]
mod classes;
mod numbers;
mod object;
mod session;

mod ranges;
mod selectors;
mod term;

mod algorithms;
mod argument;
mod attributes;
mod axes;
mod binary;
mod creation;
mod dot;
mod fft;
mod host_work;
mod indexing;
mod joining;
mod linalg;
mod math;
mod moments;
mod operators;
mod packing;
mod queues;
mod reductions;
mod storing;
mod views;

pub use argument::argument;

use crate::ruby::error::Result;
use crate::runtime::method::Defined;
use magnus::Ruby;

/// The Ruby side calls this once it has declared the classes.
fn load(ruby: &Ruby) -> Result<()> {
    classes::load(ruby);
    object::define_allocators(ruby);
    algorithms::define(ruby)?;
    attributes::define(ruby)?;
    axes::define(ruby)?;
    binary::define(ruby)?;
    creation::define(ruby)?;
    dot::define(ruby)?;
    indexing::define(ruby)?;
    joining::define(ruby)?;
    fft::define(ruby)?;
    linalg::define(ruby)?;
    math::define(ruby)?;
    moments::define(ruby)?;
    operators::define(ruby)?;
    packing::define(ruby)?;
    reductions::define(ruby)?;
    queues::define(ruby)?;
    storing::define(ruby)?;
    views::define(ruby)?;
    Ok(())
}

pub fn define(ruby: &Ruby) -> Defined {
    methods!(ruby, Native, "load_arrays" => load,)
}

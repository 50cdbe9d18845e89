//! The raw answers that `OpenCL::Queries` decodes.

use crate::call::{Call, Defined, Fault, Result};
use crate::convert::{list, number, optional};
use crate::handle::{Handle, any, object, reference_count};
use crate::sys::object::peek;
use crate::wait;
use magnus::{RArray, RString, Ruby, Symbol, TryConvert};
use opencl_core::generated as cl;
use opencl_core::{Device, Mem, Object, Program, Query};
use std::any::Any;
use std::sync::Arc;

fn as_program(object: &Arc<dyn Object>) -> Option<Arc<Program>> {
    (object.clone() as Arc<dyn Any + Send + Sync>).downcast().ok()
}

pub fn idle_if_program(call: &Call, object: &Arc<dyn Object>) -> Result<()> {
    wait::idle(call.ruby, as_program(object).as_slice())
}

/// `Native.info(handle, function, param, size, subject, input)`. The subject is a device, an index or an address.
fn info(call: &Call) -> Result<RString> {
    let (this, function, subject) = (any(call.arg(0))?, Symbol::try_convert(call.arg(1))?.name()?, call.arg(4));
    let (param, size) = (number(call.arg(2), "a query")?, optional(call.arg(3), |size| number(size, "a size"))?);
    let device: Arc<Device>;
    let input = optional(call.arg(5), |sizes| list(sizes, |size| number(size, "a size")))?.unwrap_or_default();
    let query = match &*function {
        "own" => Query::Own,
        "image" => Query::Image,
        "pipe" => Query::Pipe,
        "gl_texture" => Query::GlTexture,
        "profiling" => Query::Profiling,
        "arg" => Query::Arg(number(subject, "an argument index")?),
        "allocation" => Query::Allocation(number(subject, "an address")?),
        "work_group" if !magnus::value::ReprValue::to_bool(subject) => Query::WorkGroup(None),
        per_device => {
            device = object(subject)?;
            match per_device {
                "build" => Query::Build(&device),
                "work_group" => Query::WorkGroup(Some(&device)),
                "sub_group" | "sub_group_khr" => {
                    Query::SubGroup { device: &device, input: &input, khr: per_device != "sub_group" }
                }
                _ => return Err(Fault::wrong_type(call.arg(1), "the name of a query function")),
            }
        }
    };
    idle_if_program(call, &this)?;
    if param == cl::MEM_HOST_PTR {
        peek(call.arg(0), |handle: &Handle| handle.look(Mem::lose_track));
    }
    let own = matches!(query, Query::Own).then(|| this.own_answer(param)).flatten();
    Ok(call.ruby.str_from_slice(&own.map_or_else(|| this.handle().info(query, param, size), Ok)?))
}

fn strings(ruby: &Ruby, strings: Vec<Vec<u8>>) -> RArray {
    ruby.ary_from_iter(strings.iter().map(|bytes| ruby.str_from_slice(bytes)))
}

/// `Native.binaries(handle, sizes_param, param)`. Drivers compile to answer this.
fn binaries(call: &Call) -> Result<RArray> {
    let (this, sizes, param) = (any(call.arg(0))?, number(call.arg(1), "a query")?, number(call.arg(2), "a query")?);
    let found = wait::offload(call.ruby, as_program(&this).as_slice(), move || this.handle().binaries(sizes, param))?;
    Ok(strings(call.ruby, found))
}

pub fn define(ruby: &Ruby) -> Defined {
    methods!(ruby, Native,
        "info" 3..=6 => info,
        "binaries" 3..=3 => binaries,
        "strings" 2..=2 => |call| Ok(strings(call.ruby, any(call.arg(0))?.handle().strings(number(call.arg(1), "a query")?)?)),
        "version" 1..=1 => |call| Ok(any(call.arg(0))?.handle().version()),
    )?;
    methods!(ruby, MEM, "reference_count" 0..=0 => reference_count,)
}

//! Queries. lib/ has the tables that say which function answers each, and reads the bytes.

use crate::convert::handle::{AnyObject, downcast};
use crate::convert::text::Binary;
use crate::convert::values::FromRuby;
use crate::ruby::error::{Error, Result};
use crate::runtime::compiler;
use crate::runtime::method::Defined;
use magnus::{Ruby, Value};
use opencl_core::generated as cl;
use opencl_core::{Binaries, Device, HasHandle, Mem, Object, Program, Query, SubGroupQuery};
use std::sync::Arc;

/// The `clGet...Info` function of a table of queries.
#[derive(Clone, Copy, PartialEq)]
enum Function {
    Object,
    Image,
    Pipe,
    GlTexture,
    Profiling,
    Build,
    WorkGroup,
    SubGroup,
    SubGroupKhr,
    Arg,
    Allocation,
}

from_symbols!(Function {
    "object" => Function::Object,
    "image" => Function::Image,
    "pipe" => Function::Pipe,
    "gl_texture" => Function::GlTexture,
    "profiling" => Function::Profiling,
    "build" => Function::Build,
    "work_group" => Function::WorkGroup,
    "sub_group" => Function::SubGroup,
    "sub_group_khr" => Function::SubGroupKhr,
    "arg" => Function::Arg,
    "allocation" => Function::Allocation,
});

/// The bytes of a query's answer. Its `subject` is a device, an index or an address. A query about sub-groups may
/// take an `input`, and the `size` of its answer.
fn info(
    ruby: &Ruby,
    AnyObject(object): AnyObject,
    function: Function,
    param: u32,
    subject: Value,
    size: Option<usize>,
    input: Option<Vec<usize>>,
) -> Result<Binary> {
    let device: Option<Arc<Device>>;
    let query = match function {
        Function::Object => return object_info(ruby, object, param),
        Function::Image => Query::Image,
        Function::Pipe => Query::Pipe,
        Function::GlTexture => Query::GlTexture,
        Function::Profiling => Query::Profiling,
        Function::Arg => Query::Arg(u32::from_ruby(subject, "an argument index")?),
        Function::Allocation => Query::Allocation(usize::from_ruby(subject, "an address")?),
        Function::Build => {
            device = FromRuby::from_ruby(subject, "")?;
            let Some(device) = &device else {
                let detail = "nil or a null pointer was given for a device";
                return Err(Error::refusal(cl::INVALID_DEVICE, detail));
            };
            compiler::wait_for(ruby, downcast(object.clone()).as_slice())?;
            Query::Build(device.handle())
        }
        Function::WorkGroup => {
            device = FromRuby::from_ruby(subject, "")?;
            Query::WorkGroup(device.as_deref().map(Device::handle))
        }
        Function::SubGroup | Function::SubGroupKhr => {
            device = FromRuby::from_ruby(subject, "")?;
            Query::SubGroup(SubGroupQuery {
                device: device.as_deref().map(Device::handle),
                input: input.as_deref().unwrap_or_default(),
                khr: function == Function::SubGroupKhr,
            })
        }
    };
    let bytes = match size {
        Some(size) => object.handle().info_of_size(query, param, size)?,
        None => object.handle().info(query, param)?,
    };
    Ok(Binary(bytes))
}

fn object_info(ruby: &Ruby, object: Arc<dyn Object>, param: u32) -> Result<Binary> {
    let program = downcast::<Program>(object.clone());
    if param == cl::PROGRAM_BINARY_SIZES {
        // Drivers compile to answer this.
        let query = move || object.handle().info(Query::Object, param);
        return compiler::run(ruby, program.as_slice(), query).map(Binary);
    }
    compiler::wait_for(ruby, program.as_slice())?;
    if param == cl::MEM_HOST_PTR
        && let Some(mem) = downcast::<Mem>(object.clone())
    {
        mem.watch_forever();
    }
    Ok(Binary(object.handle().info(Query::Object, param)?))
}

fn binaries(ruby: &Ruby, AnyObject(object): AnyObject, kind: Binaries) -> Result<Vec<Binary>> {
    let program = downcast::<Program>(object.clone());
    let query = move || object.handle().binaries(kind);
    let binaries = compiler::run(ruby, program.as_slice(), query)?;
    Ok(binaries.into_iter().map(Binary).collect())
}

pub fn define(ruby: &Ruby) -> Defined {
    methods!(ruby, Native,
        "info" => info,
        "binaries" => binaries,
    )
}

//! Making and building programs.

use super::create;
use crate::call::{Call, Defined, Result};
use crate::convert::{bytes, c_string, list, number, objects, optional, text};
use crate::handle::{object, wrap, wrap_all};
use crate::{detour, upkeep, wait};
use magnus::value::ReprValue;
use magnus::{RArray, Ruby, Value};
use opencl_core::generated as cl;
use opencl_core::{Build, Context, Program};
use std::slice;
use std::sync::Arc;

fn from_source(call: &Call) -> Result<Value> {
    let (context, sources) =
        (object::<Context>(call.arg(0))?, list(call.arg(1), |source| text(source, "kernel source"))?);
    create(call, move || context.program_from_source(&sources))
}

/// The program, and the status of each binary.
fn from_binaries(call: &Call) -> Result<(Value, Vec<i32>)> {
    let (context, devices) = (object::<Context>(call.arg(0))?, objects(call.arg(1))?);
    let binaries = list(call.arg(2), |binary| text(binary, "a binary"))?;
    let (program, statuses) = upkeep::creating(call.ruby, move || context.program_from_binaries(&devices, &binaries))?;
    Ok((wrap(call.ruby, program), statuses))
}

fn from_il(call: &Call) -> Result<Value> {
    let (context, il) = (object::<Context>(call.this)?, text(call.arg(0), "IL")?);
    create(call, move || context.program_from_il(&il))
}

fn from_built_ins(call: &Call) -> Result<Value> {
    let (context, devices) = (object::<Context>(call.arg(0))?, objects(call.arg(1))?);
    let names = c_string(call.arg(2), "the kernels' names")?;
    create(call, move || context.program_from_built_ins(&devices, &names))
}

/// The devices and the options, which come second and third.
fn build_of(call: &Call) -> Result<Build> {
    Ok(Build {
        devices: optional(call.arg(1), objects)?.unwrap_or_default(),
        options: c_string(call.arg(2), "the options")?,
    })
}

/// `Native.build(program, devices, options, header names, headers)`. With a list of names, this only compiles.
fn build(call: &Call) -> Result<()> {
    let (program, build) = (object::<Program>(call.arg(0))?, Arc::new(build_of(call)?));
    let names = optional(call.arg(3), |names| list(names, |name| c_string(name, "a header's name")))?;
    let mut programs = optional(call.arg(4), objects)?.unwrap_or_default();
    let headers = Arc::new(names.map(|names| names.into_iter().zip(programs.clone()).collect::<Vec<_>>()));
    programs.push(program.clone());
    let attempt = || {
        let (program, build, headers) = (program.clone(), build.clone(), headers.clone());
        wait::idle(call.ruby, &programs)?;
        program.forget_kernels();
        wait::offload(call.ruby, &programs, move || match &*headers {
            Some(headers) => program.compile(&build, headers),
            None => program.build(&build),
        })
    };
    match attempt() {
        // Kernels that the program has dropped stand in the way until they are collected.
        Err(crate::call::Fault::OpenCl(error)) if error.code() == cl::INVALID_OPERATION => {
            upkeep::collect(call.ruby, true)?;
            attempt()
        }
        result => result,
    }
}

/// `Native.link(context, devices, options, programs)`
fn link(call: &Call) -> Result<Value> {
    let (context, build, inputs) = (object::<Context>(call.arg(0))?, build_of(call)?, objects::<Program>(call.arg(3))?);
    wait::offload(call.ruby, &inputs.clone(), move || context.link(&build, &inputs))
        .map(|program| wrap(call.ruby, program))
}

/// The receiver of a `Native` function, once no build is using it.
fn idle(call: &Call) -> Result<Arc<Program>> {
    let program = object(call.arg(0))?;
    wait::idle(call.ruby, slice::from_ref(&program)).map(|()| program)
}

fn specialize(call: &Call) -> Result<()> {
    let id = number(call.arg(1), "a specialization id")?;
    let value = bytes(call.arg(2), optional(call.arg(3), |size| number(size, "a size"))?)?;
    Ok(idle(call)?.specialize(id, &value)?)
}

fn kernel(call: &Call) -> Result<Value> {
    let name = text(call.arg(1).to_r_string()?.as_value(), "a kernel's name")?;
    let program = idle(call)?;
    Ok(wrap(call.ruby, detour::unstalled(call.ruby, move || program.kernel(&name))?))
}

fn kernels(call: &Call) -> Result<RArray> {
    let program = idle(call)?;
    Ok(wrap_all(call.ruby, detour::unstalled(call.ruby, move || program.kernels())?))
}

pub fn define(ruby: &Ruby) -> Defined {
    methods!(ruby, CONTEXT, "create_program_with_il" 1..=1 => from_il,)?;
    methods!(ruby, Native,
        "program_from_source" 2..=2 => from_source,
        "program_from_binaries" 3..=3 => from_binaries,
        "program_from_built_ins" 3..=3 => from_built_ins,
        "build" 3..=5 => build,
        "link" 4..=4 => link,
        "specialize" 4..=4 => specialize,
        "create_kernel" 2..=2 => kernel,
        "create_kernels" 1..=1 => kernels,
    )
}

//! `OpenCL::Program`: making and building one, and calling its kernels by name.

use super::kernel::launch_with;
use crate::convert::handle::object_in;
use crate::convert::text::{Binary, bytes};
use crate::convert::values::FromRuby;
use crate::ruby::error::{Error, Result};
use crate::runtime::method::{Defined, Variadic};
use crate::runtime::{blocking_call, compiler, gc_pressure};
use magnus::value::ReprValue;
use magnus::{Ruby, Symbol, Value};
use opencl_core::generated as cl;
use opencl_core::{Build, Context, Device, HasHandle, Kernel, Program};
use std::ffi::CString;
use std::slice;
use std::sync::Arc;

type Devices = Vec<Arc<Device>>;

fn create<T: Send + 'static>(
    ruby: &Ruby,
    make: impl FnOnce() -> opencl_core::Result<T> + Send + 'static,
) -> Result<T> {
    gc_pressure::relieve(ruby)?;
    compiler::run(ruby, &[], make)
}

fn from_source(ruby: &Ruby, context: Arc<Context>, sources: Vec<CString>) -> Result<Arc<Program>> {
    let sources: Vec<_> = sources.into_iter().map(CString::into_bytes).collect();
    create(ruby, move || context.program_from_source(&sources))
}

/// The program, and the status of each binary.
fn from_binaries(
    ruby: &Ruby,
    context: Arc<Context>,
    devices: Devices,
    binaries: Vec<Binary>,
) -> Result<(Arc<Program>, Vec<i32>)> {
    let binaries: Vec<_> = binaries.into_iter().map(|Binary(bytes)| bytes).collect();
    create(ruby, move || {
        context.program_from_binaries(&devices, &binaries)
    })
}

fn from_il(ruby: &Ruby, context: Arc<Context>, il: Binary) -> Result<Arc<Program>> {
    create(ruby, move || context.program_from_il(&il.0))
}

fn from_built_ins(
    ruby: &Ruby,
    context: Arc<Context>,
    devices: Devices,
    names: CString,
) -> Result<Arc<Program>> {
    create(ruby, move || {
        context.program_from_built_ins(&devices, &names)
    })
}

/// With a list of `header_names`, this only compiles.
fn build(
    ruby: &Ruby,
    program: Arc<Program>,
    devices: Option<Devices>,
    options: CString,
    header_names: Option<Vec<CString>>,
    headers: Option<Vec<Arc<Program>>>,
) -> Result<()> {
    let mut programs = headers.unwrap_or_default();
    let headers =
        header_names.map(|names| names.into_iter().zip(programs.clone()).collect::<Vec<_>>());
    let build = Build {
        devices: devices.unwrap_or_default(),
        options,
    };
    programs.push(program.clone());
    compiler::wait_for(ruby, &programs)?;
    blocking_call::releasing(ruby, || program.forget_kernels())?;
    compiler::run(ruby, &programs, move || match headers {
        Some(headers) => program.compile(&build, &headers),
        None => program.build(&build),
    })
}

fn link(
    ruby: &Ruby,
    context: Arc<Context>,
    devices: Option<Devices>,
    options: CString,
    inputs: Vec<Arc<Program>>,
) -> Result<Arc<Program>> {
    let build = Build {
        devices: devices.unwrap_or_default(),
        options,
    };
    compiler::run(ruby, &inputs.clone(), move || context.link(&build, &inputs))
}

fn specialize(
    ruby: &Ruby,
    program: Arc<Program>,
    id: u32,
    value: Value,
    size: Option<usize>,
) -> Result<()> {
    let value = bytes(value, size)?;
    when_built(ruby, program, move |program| {
        program.handle().specialize(id, &value)
    })
}

/// Makes a call on a program, once no build is using it.
fn when_built<T: Send + 'static>(
    ruby: &Ruby,
    program: Arc<Program>,
    call: impl Fn(&Program) -> opencl_core::Result<T> + Send + Sync + 'static,
) -> Result<T> {
    compiler::wait_for(ruby, slice::from_ref(&program))?;
    gc_pressure::call(ruby, move || call(&program))
}

fn create_kernel(ruby: &Ruby, program: Arc<Program>, name: Value) -> Result<Arc<Kernel>> {
    let name = CString::from_ruby(name.to_r_string()?.as_value(), "")?;
    when_built(ruby, program, move |program| program.kernel(&name))
}

fn create_kernels(ruby: &Ruby, program: Arc<Program>) -> Result<Vec<Arc<Kernel>>> {
    when_built(ruby, program, Program::kernels)
}

fn binary_owners(ruby: &Ruby, program: Arc<Program>) -> Result<Vec<usize>> {
    when_built(ruby, program, Program::binary_owners)
}

/// The program's kernel for a method name, if it has one.
fn kernel_named(ruby: &Ruby, program: Value, name: Value) -> Result<Option<Arc<Kernel>>> {
    let Some(program) = object_in::<Program>(program) else {
        return Ok(None);
    };
    let Some(Ok(name)) = Symbol::from_value(name).map(Symbol::name) else {
        return Ok(None);
    };
    if let Some(kernel) = program.cached_kernel(name.as_bytes()) {
        return Ok(Some(kernel));
    }
    let name = name.as_bytes().to_vec();
    // Another thread may make it during the wait.
    let kernel = when_built(ruby, program, move |program| {
        match program.cached_kernel(&name) {
            Some(kernel) => Ok(kernel),
            None => program.create_cached_kernel(&name),
        }
    });
    let no_such_kernel = [cl::INVALID_KERNEL_NAME, cl::INVALID_PROGRAM_EXECUTABLE];
    match kernel {
        Ok(kernel) => Ok(Some(kernel)),
        Err(Error::OpenCl(error)) if no_such_kernel.contains(&error.code()) => Ok(None),
        Err(error) => Err(error),
    }
}

fn has_kernel(ruby: &Ruby, program: Value, name: Value) -> Result<bool> {
    Ok(kernel_named(ruby, program, name)?.is_some())
}

fn method_missing(ruby: &Ruby, this: Value, args: &[Value]) -> Result<Value> {
    let [name, rest @ ..] = args else {
        return Ok(ruby.call_super(args)?);
    };
    if !rest.is_empty()
        && let Some(kernel) = kernel_named(ruby, this, *name)?
    {
        return launch_with(ruby, kernel, rest);
    }
    if rest.len() > 1 {
        // Raises if the program has been released.
        Arc::<Program>::from_ruby(this, "")?;
    }
    Ok(this.funcall("missing_kernel!", args)?)
}

pub fn define(ruby: &Ruby) -> Defined {
    methods!(ruby, CONTEXT, "create_program_with_il" => from_il,)?;
    methods!(ruby, PROGRAM, "method_missing" => Variadic(method_missing),)?;
    methods!(ruby, Native,
        "program_from_source" => from_source,
        "program_from_binaries" => from_binaries,
        "program_from_built_ins" => from_built_ins,
        "build" => build,
        "link" => link,
        "specialize" => specialize,
        "binary_owners" => binary_owners,
        "create_kernel" => create_kernel,
        "create_kernels" => create_kernels,
        "kernel?" => has_kernel,
    )
}

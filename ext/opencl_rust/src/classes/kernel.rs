//! Kernel arguments and launches.

use crate::arguments::{Slot, split};
use crate::call::{Call, Defined, Fault, Result};
use crate::convert::{boolean, list, number_or};
use crate::handle::{Handle, object, wrap, wrap_issued};
use crate::options::Options;
use crate::sys::ffi;
use crate::sys::host::{self, Access};
use crate::sys::object::{peek, symbol_name, with_bytes};
use crate::{detour, upkeep, wait};
use magnus::value::ReprValue;
use magnus::{Fixnum, RString, Ruby, Value};
use opencl_core::generated as cl;
use opencl_core::stall::Turn;
use opencl_core::{Argument, CommandBuffer, Host, Kernel, Program, Queue, Sharing};
use std::slice;
use std::sync::Arc;

fn index(value: Value) -> Result<usize> {
    number_or(cl::INVALID_ARG_INDEX, value, "an argument index")
}

fn set_arg(call: &Call) -> Result<()> {
    // Loops set a number, or the same buffer again and again.
    let quickly = |kernel: &Kernel| {
        let index = Fixnum::from_value(call.arg(0))?.to_i64() as usize;
        match peek(call.arg(1), |handle: &Handle| handle.look(|mem| kernel.set_again(index, mem))) {
            Some(done) => done,
            None => (call.args.len() == 2).then(|| ffi::with_struct(call.arg(1), |it| kernel.set_number(index, it)))?,
        }
    };
    if !Turn::is_taken() && peek(call.this, |handle: &Handle| handle.look(quickly)) == Some(Some(Some(true))) {
        return Ok(());
    }
    let (kernel, index) = (object::<Kernel>(call.this)?, index(call.arg(0))?);
    let argument = Slot::new(&kernel, index)?.take(call.arg(1), call.arg(2))?;
    Ok(changeable(call.ruby, &kernel)?.set(index, argument)?)
}

/// The kernel, once no launch on a detour may be reading its arguments.
#[inline]
fn changeable<'a>(ruby: &Ruby, kernel: &'a Kernel) -> Result<&'a Kernel> {
    wait::idle(ruby, &[]).map(|()| kernel)
}

/// Converts every value before it sets any, since a conversion may let another thread run.
fn set_args(call: &Call) -> Result<usize> {
    let kernel = object::<Kernel>(call.this)?;
    let count = kernel.params().len();
    let (arguments, _) = split(call.ruby, &kernel, &call.args[..count.min(call.args.len())])?;
    let kernel = changeable(call.ruby, &kernel)?;
    arguments.into_iter().enumerate().try_for_each(|(index, argument)| kernel.set(index, argument))?;
    Ok(count)
}

fn pointer(value: Value, access: Access) -> Result<Host> {
    let null = || Ruby::get_with(value).get_inner(&crate::known::FFI_POINTER).funcall("new", (0,));
    host::lend(if value.is_nil() { null()? } else { value }, access)
}

fn set_pointer(call: &Call, sharing: Sharing) -> Result<Value> {
    let (kernel, index) = (object::<Kernel>(call.this)?, index(call.arg(0))?);
    let argument = kernel.shared(pointer(call.arg(1), Access::Storage)?, sharing)?;
    changeable(call.ruby, &kernel)?.set(index, argument)?;
    Ok(call.this)
}

fn set_pointers(call: &Call, name: u32, sharing: Sharing) -> Result<Value> {
    let (kernel, hosts) = (object(call.this)?, list(call.arg(0), |value| pointer(value, Access::Target))?);
    changeable(call.ruby, &kernel)?.set_indirect(name, sharing, hosts)?;
    Ok(call.this)
}

fn set_flag(call: &Call, name: u32, sharing: Sharing) -> Result<Value> {
    let (kernel, flag) = (object(call.this)?, boolean(call.arg(0), "the flag")?);
    changeable(call.ruby, &kernel)?.set_exec_info(name, sharing, &flag.to_ne_bytes())?;
    Ok(call.this)
}

/// Launches on a queue, or records on a command buffer. Nothing between setting the arguments and the launch calls
/// Ruby, so no other thread can come between them.
#[inline]
pub fn launch(
    ruby: &Ruby,
    on: Value,
    kernel: Arc<Kernel>,
    size: Value,
    given: Option<Vec<Argument>>,
    options: Value,
) -> Result<Value> {
    let options = Options::new(options)?;
    let range = options.range(size)?;
    let queue = match peek(on, Handle::get::<Queue>).flatten() {
        Some(queue) => queue,
        None if on.is_kind_of(ruby.get_inner(&crate::known::COMMAND_BUFFER)) => {
            super::command_buffer::refuse_events(options)?;
            let commands = object::<CommandBuffer>(on)?;
            return detour::unstalled(ruby, move || commands.launch(&kernel, &range, given.as_deref())).map(|()| on);
        }
        None => object(on)?,
    };
    let events = options.events()?;
    // As in `upkeep::retrying`, but the queue is not shared with a closure unless that is needed.
    let issued = queue.after(&events).launch(&kernel, &range, given.as_deref()).or_else(|error| {
        let queue = queue.clone();
        upkeep::recover(ruby, error, Arc::new(move || queue.after(&events).launch(&kernel, &range, given.as_deref())))
    })?;
    Ok(wrap_issued(ruby, queue, issued, cl::COMMAND_NDRANGE_KERNEL))
}

/// `values` are the queue, the work size, the arguments, and perhaps options.
#[inline]
fn launch_with(ruby: &Ruby, kernel: Arc<Kernel>, values: &[Value]) -> Result<Value> {
    let [on, size, rest @ ..] = values else {
        let message = format!("kernel {} is called with a queue, a work size and its arguments", kernel.name());
        return Err(Fault::new(ruby.exception_arg_error(), message));
    };
    let (arguments, options) = split(ruby, &kernel, rest)?;
    launch(ruby, *on, kernel, *size, Some(arguments), options)
}

/// The program's kernel for a method name, if it has one.
#[inline]
fn named(ruby: &Ruby, program: Value, name: Value) -> Result<Option<Arc<Kernel>>> {
    let Some(name) = symbol_name(name) else { return Ok(None) };
    let known = |program: &Program| with_bytes(name, |name| program.known_kernel(name));
    match peek(program, |handle: &Handle| handle.look(known)).flatten().flatten() {
        None => first_named(ruby, program, name),
        kernel => Ok(kernel),
    }
}

#[cold]
fn first_named(ruby: &Ruby, program: Value, name: RString) -> Result<Option<Arc<Kernel>>> {
    // Ruby probes any object for these, and must not be made to wait or fail.
    let is_probe = |name: &[u8]| matches!(name, b"to_ary" | b"to_a" | b"to_str" | b"to_hash" | b"to_io" | b"to_int");
    let Some(program) = peek(program, Handle::get::<Program>).flatten() else { return Ok(None) };
    if (program.is_busy() || Turn::is_taken()) && with_bytes(name, is_probe) {
        return Ok(None);
    }
    wait::idle(ruby, slice::from_ref(&program))?;
    if let Some(kernel) = with_bytes(name, |name| program.known_kernel(name)) {
        return Ok(Some(kernel));
    }
    let name = with_bytes(name, <[u8]>::to_vec);
    match detour::unstalled(ruby, move || program.kernel_named(&name)) {
        Err(Fault::OpenCl(error))
            if matches!(error.code(), cl::INVALID_KERNEL_NAME | cl::INVALID_PROGRAM_EXECUTABLE) =>
        {
            Ok(None)
        }
        made => made.map(Some),
    }
}

fn clone(call: &Call) -> Result<Value> {
    let kernel = object::<Kernel>(call.arg(0))?;
    Ok(wrap(call.ruby, detour::unstalled(call.ruby, move || kernel.duplicate())?))
}

fn method_missing(call: &Call) -> Result<Value> {
    match named(call.ruby, call.this, call.arg(0))? {
        Some(kernel) => launch_with(call.ruby, kernel, &call.args[1..]),
        None if call.args.len() > 2 => {
            object::<Program>(call.this).and_then(|_| Ok(call.ruby.call_super(call.args)?))
        }
        None => Ok(call.ruby.call_super(call.args)?),
    }
}

fn suggested_local_work_size(call: &Call) -> Result<Vec<usize>> {
    let (queue, range) = (object::<Queue>(call.arg(0))?, Options::new(call.arg(2))?.range(call.arg(1))?);
    Ok(object::<Kernel>(call.this)?.suggested_local_size(&queue, &range)?)
}

pub fn define(ruby: &Ruby) -> Defined {
    use Sharing::{Svm, Usm};
    methods!(ruby, KERNEL,
        "set_arg" 2..=3 => set_arg,
        "set_args" 0..=usize::MAX => set_args,
        "enqueue_with_args" 2..=usize::MAX => |call| launch_with(call.ruby, object(call.this)?, call.args),
        "suggested_local_work_size" 2..=3 => suggested_local_work_size,
        "set_arg_svm_pointer" 2..=2 => |call| set_pointer(call, Svm),
        "set_svm_ptrs" 1..=1 => |call| set_pointers(call, cl::KERNEL_EXEC_INFO_SVM_PTRS, Svm),
        "set_svm_fine_grain_system" 1..=1 => |call| set_flag(call, cl::KERNEL_EXEC_INFO_SVM_FINE_GRAIN_SYSTEM, Svm),
        "set_arg_mem_pointer_intel" 2..=2 => |call| set_pointer(call, Usm),
        "set_usm_ptrs_intel" 1..=1 => |call| set_pointers(call, cl::KERNEL_EXEC_INFO_USM_PTRS_INTEL, Usm),
        "set_indirect_host_access_intel" 1..=1 => |call| set_flag(call, cl::KERNEL_EXEC_INFO_INDIRECT_HOST_ACCESS_INTEL, Usm),
        "set_indirect_device_access_intel" 1..=1 => |call| set_flag(call, cl::KERNEL_EXEC_INFO_INDIRECT_DEVICE_ACCESS_INTEL, Usm),
        "set_shared_device_access_intel" 1..=1 => |call| set_flag(call, cl::KERNEL_EXEC_INFO_INDIRECT_SHARED_ACCESS_INTEL, Usm),
    )?;
    methods!(ruby, PROGRAM, "method_missing" 1..=usize::MAX => method_missing,)?;
    methods!(ruby, Native,
        "clone_kernel" 1..=1 => clone,
        "kernel?" 2..=2 => |call| Ok(named(call.ruby, call.arg(0), call.arg(1))?.is_some()),
    )
}

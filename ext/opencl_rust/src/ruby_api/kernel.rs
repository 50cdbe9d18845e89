//! `OpenCL::Kernel`: its arguments, and launching it.

use super::arguments::{self, Parameter};
use crate::convert::handle::object_in;
use crate::convert::lists::{WaitList, list, sizes};
use crate::convert::options::is_options;
use crate::convert::values::{FromRuby, ToRuby, number};
use crate::host_memory::{Access, lend};
use crate::ruby::constants::{COMMAND_BUFFER, FFI_POINTER};
use crate::ruby::error::{Error, Result};
use crate::runtime::blocking_call::wait_for_worker;
use crate::runtime::commands::submit;
use crate::runtime::gc_pressure::call;
use crate::runtime::method::{Defined, Variadic};
use magnus::value::ReprValue;
use magnus::{Ruby, Value};
use opencl_arrays::Loan;
use opencl_core::command::CommandBuffer;
use opencl_core::generated as cl;
use opencl_core::{Argument, HostMemory, Kernel, Mem, NdRange, Queue, Sharing, Triple};
use std::sync::Arc;

options! {
    struct LaunchOptions {
        local_work_size: Option<Value>,
        global_work_offset: Option<Value>,
        round_up: bool,
        event_wait_list: WaitList,
    }
}

impl LaunchOptions {
    fn range(&self, global: Value) -> Result<NdRange> {
        let code = cl::INVALID_GLOBAL_WORK_SIZE;
        let (global, dimensions) = sizes(global, 3, 1, "a global work size", code)?;
        let mut range = NdRange::new(dimensions, global)?;
        if let Some(local) = self.local_work_size {
            let code = cl::INVALID_WORK_GROUP_SIZE;
            range.local = Some(matching_sizes(
                local,
                dimensions,
                "a local work size",
                code,
            )?);
        }
        if let Some(offset) = self.global_work_offset {
            let code = cl::INVALID_GLOBAL_OFFSET;
            range.offset = Some(matching_sizes(
                offset,
                dimensions,
                "a global work offset",
                code,
            )?);
        }
        if self.round_up {
            range.round_up();
        }
        Ok(range)
    }
}

/// A size for each of the global size's dimensions. Any further ones are ignored.
fn matching_sizes(value: Value, dimensions: usize, what: &str, code: i32) -> Result<Triple> {
    let (sizes, length) = sizes(value, dimensions, 1, what, code)?;
    if length < dimensions {
        let detail = format!("{what} has {length} of {dimensions} dimensions");
        return Err(Error::refusal(code, detail));
    }
    Ok(sizes)
}

pub fn refuse_events(events: &WaitList) -> Result<()> {
    if events.0.is_empty() {
        Ok(())
    } else {
        Err(Error::invalid(
            "a recorded command cannot wait for events; give them to replay",
        ))
    }
}

/// `target` is a queue, which gives the event, or a command buffer, which records the launch and gives itself.
fn launch(
    ruby: &Ruby,
    target: Value,
    kernel: Arc<Kernel>,
    size: Value,
    given: Option<Vec<Argument>>,
    options: LaunchOptions,
) -> Result<Value> {
    let range = options.range(size)?;
    let events = options.event_wait_list;
    if object_in::<Queue>(target).is_none() && target.is_kind_of(ruby.get_inner(&COMMAND_BUFFER)) {
        refuse_events(&events)?;
        let commands = Arc::<CommandBuffer>::from_ruby(target, "")?;
        call(ruby, move || {
            commands.launch(&kernel, &range, given.as_deref())
        })?;
        return Ok(target);
    }
    let queue = Arc::<Queue>::from_ruby(target, "")?;
    let event = submit(ruby, queue, events, move |queue, events| {
        Loan::launch(queue, events, &kernel, &range, given.as_deref())
    })?;
    Ok(event.to_ruby(ruby))
}

fn ndrange(
    ruby: &Ruby,
    target: Value,
    kernel: Arc<Kernel>,
    size: Value,
    options: LaunchOptions,
) -> Result<Value> {
    launch(ruby, target, kernel, size, None, options)
}

fn task(
    ruby: &Ruby,
    queue: Arc<Queue>,
    kernel: Arc<Kernel>,
    options: LaunchOptions,
) -> Result<Value> {
    let mut range = options.range(ruby.into_value(1))?;
    range.local = Some([1; 3]);
    range.is_task = true;
    let event = submit(
        ruby,
        queue,
        options.event_wait_list,
        move |queue, events| Loan::launch(queue, events, &kernel, &range, None),
    )?;
    Ok(event.to_ruby(ruby))
}

/// `values` are the queue, the work size, the arguments, and perhaps options. All are converted before any is set,
/// since a conversion may let another thread run.
pub fn launch_with(ruby: &Ruby, kernel: Arc<Kernel>, values: &[Value]) -> Result<Value> {
    let [target, size, given @ ..] = values else {
        let usage = format!(
            "kernel {} is called with a queue, a work size and its arguments",
            kernel.name()
        );
        return Err(Error::new(ruby.exception_arg_error(), usage));
    };
    let (given, options) = match given.split_last() {
        Some((last, rest)) if rest.len() == kernel.params().len() && is_options(*last)? => {
            (rest, *last)
        }
        _ => (given, ruby.qnil().as_value()),
    };
    let options = LaunchOptions::from_ruby(options, "")?;
    let arguments = arguments::all(ruby, &kernel, given)?;
    launch(ruby, *target, kernel, *size, Some(arguments), options)
}

fn enqueue_with_args(ruby: &Ruby, this: Value, values: &[Value]) -> Result<Value> {
    launch_with(ruby, FromRuby::from_ruby(this, "")?, values)
}

fn suggested_local_size(
    ruby: &Ruby,
    kernel: Arc<Kernel>,
    queue: Arc<Queue>,
    size: Value,
    options: LaunchOptions,
) -> Result<Vec<usize>> {
    let range = options.range(size)?;
    call(ruby, move || kernel.suggested_local_size(&queue, &range))
}

#[inline(always)]
fn argument_index(value: Value) -> Result<usize> {
    number(value, "an argument index", cl::INVALID_ARG_INDEX)
}

#[inline(always)]
fn set_arg(
    ruby: &Ruby,
    kernel: Arc<Kernel>,
    index: Value,
    value: Value,
    size: Option<Value>,
) -> Result<()> {
    let index = argument_index(index)?;
    // The same as below, but compiled for a memory object, which saves a tenth of the time.
    if let Some(mem) = object_in::<Mem>(value) {
        wait_for_worker(ruby)?;
        return Ok(kernel.set(index, Argument::Mem(mem))?);
    }
    let argument = Parameter::new(ruby, &kernel, index)?.convert(value, size)?;
    wait_for_worker(ruby)?;
    Ok(kernel.set(index, argument)?)
}

/// Values beyond the kernel's parameters are ignored.
fn set_args(ruby: &Ruby, this: Value, values: &[Value]) -> Result<usize> {
    let kernel = Arc::<Kernel>::from_ruby(this, "")?;
    let count = values.len().min(kernel.params().len());
    let arguments = arguments::all(ruby, &kernel, &values[..count])?;
    wait_for_worker(ruby)?;
    kernel.set_all(&arguments)?;
    Ok(count)
}

/// Makes a change to the kernel in `this`, and gives `this`.
fn change(
    ruby: &Ruby,
    this: Value,
    change: impl FnOnce(&Kernel) -> opencl_core::Result<()>,
) -> Result<Value> {
    let kernel = Arc::<Kernel>::from_ruby(this, "")?;
    wait_for_worker(ruby)?;
    change(&kernel)?;
    Ok(this)
}

/// [`lend`], with nil for a null pointer.
fn lend_pointer(ruby: &Ruby, mut value: Value, access: Access) -> Result<HostMemory> {
    if value.is_nil() {
        value = ruby.get_inner(&FFI_POINTER).funcall("new", (0,))?;
    }
    lend(value, access)
}

fn set_pointer(
    ruby: &Ruby,
    this: Value,
    sharing: Sharing,
    index: Value,
    pointer: Value,
) -> Result<Value> {
    let index = argument_index(index)?;
    let host = lend_pointer(ruby, pointer, Access::Storage)?;
    change(ruby, this, |kernel| {
        let argument = kernel.context().shared_argument(host, sharing)?;
        kernel.set(index, argument)
    })
}

fn set_svm_pointer(ruby: &Ruby, this: Value, index: Value, pointer: Value) -> Result<Value> {
    set_pointer(ruby, this, Sharing::Svm, index, pointer)
}

fn set_usm_pointer(ruby: &Ruby, this: Value, index: Value, pointer: Value) -> Result<Value> {
    set_pointer(ruby, this, Sharing::Usm, index, pointer)
}

fn set_indirect(
    ruby: &Ruby,
    this: Value,
    name: u32,
    sharing: Sharing,
    pointers: Value,
) -> Result<Value> {
    let hosts = list(pointers, |value| lend_pointer(ruby, value, Access::Target))?;
    change(ruby, this, |kernel| {
        kernel.set_indirect(name, sharing, &hosts)
    })
}

fn set_flag(ruby: &Ruby, this: Value, name: u32, sharing: Sharing, flag: u32) -> Result<Value> {
    change(ruby, this, |kernel| kernel.set_flag(name, sharing, flag))
}

fn duplicate(ruby: &Ruby, kernel: Arc<Kernel>) -> Result<Arc<Kernel>> {
    call(ruby, move || kernel.duplicate())
}

pub fn define(ruby: &Ruby) -> Defined {
    methods!(ruby, QUEUE,
        "enqueue_ndrange_kernel" => ndrange,
        "enqueue_task" => task,
    )?;
    methods!(ruby, COMMAND_BUFFER, "enqueue_ndrange_kernel" => ndrange,)?;
    methods!(ruby, KERNEL,
        "set_arg" => set_arg,
        "set_args" => Variadic(set_args),
        "enqueue_with_args" => Variadic(enqueue_with_args),
        "set_arg_svm_pointer" => set_svm_pointer,
        "set_arg_mem_pointer_intel" => set_usm_pointer,
    )?;
    methods!(ruby, Native,
        "set_indirect" => set_indirect,
        "set_flag" => set_flag,
        "clone_kernel" => duplicate,
        "suggested_local_size" => suggested_local_size,
    )
}

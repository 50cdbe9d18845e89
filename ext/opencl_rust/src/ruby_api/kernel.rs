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
use opencl_core::{Argument, HostMemory, Kernel, Mem, NdRange, Queue, Sharing};
use std::sync::Arc;

options! {
    struct LaunchOptions {
        local_work_size: Option<Value>, global_work_offset: Option<Value>, round_up: bool, event_wait_list: WaitList
    }
}

impl LaunchOptions {
    /// Local sizes and offsets beyond the global size's dimensions are ignored.
    fn range(&self, global: Value) -> Result<NdRange> {
        let (global, count) = sizes(
            global,
            3,
            1,
            "a global work size",
            cl::INVALID_GLOBAL_WORK_SIZE,
        )?;
        let matching = |value, what: &str, code| match sizes(value, count, 1, what, code)? {
            (sizes, length) if length >= count => Ok(sizes),
            (_, length) => Err(Error::refusal(
                code,
                format!("{what} has {length} of {count} dimensions"),
            )),
        };
        let mut range = NdRange::new(count, global)?;
        range.local = self
            .local_work_size
            .map(|it| matching(it, "a local work size", cl::INVALID_WORK_GROUP_SIZE))
            .transpose()?;
        range.offset = self
            .global_work_offset
            .map(|it| matching(it, "a global work offset", cl::INVALID_GLOBAL_OFFSET))
            .transpose()?;
        if self.round_up {
            range.round_up();
        }
        Ok(range)
    }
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

/// Launches `on` a queue, which gives the event, or records on a command buffer, which gives that.
fn launch(
    ruby: &Ruby,
    on: Value,
    kernel: Arc<Kernel>,
    size: Value,
    given: Option<Vec<Argument>>,
    options: LaunchOptions,
) -> Result<Value> {
    let (range, events) = (options.range(size)?, options.event_wait_list);
    if object_in::<Queue>(on).is_none() && on.is_kind_of(ruby.get_inner(&COMMAND_BUFFER)) {
        let commands =
            refuse_events(&events).and_then(|()| Arc::<CommandBuffer>::from_ruby(on, ""))?;
        return call(ruby, move || {
            commands.launch(&kernel, &range, given.as_deref())
        })
        .map(|()| on);
    }
    let send =
        move |queue: &_, events: &_| Loan::launch(queue, events, &kernel, &range, given.as_deref());
    submit(ruby, FromRuby::from_ruby(on, "")?, events, send).map(|event| event.to_ruby(ruby))
}

fn ndrange(
    ruby: &Ruby,
    on: Value,
    kernel: Arc<Kernel>,
    size: Value,
    options: LaunchOptions,
) -> Result<Value> {
    launch(ruby, on, kernel, size, None, options)
}

fn task(
    ruby: &Ruby,
    queue: Arc<Queue>,
    kernel: Arc<Kernel>,
    options: LaunchOptions,
) -> Result<Value> {
    let mut range = options.range(ruby.into_value(1))?;
    (range.local, range.is_task) = (Some([1; 3]), true);
    let send = move |queue: &_, events: &_| Loan::launch(queue, events, &kernel, &range, None);
    submit(ruby, queue, options.event_wait_list, send).map(|event| event.to_ruby(ruby))
}

/// `values` are the queue, the work size, the arguments, and perhaps options. All are converted before any is set,
/// since a conversion may let another thread run.
pub fn launch_with(ruby: &Ruby, kernel: Arc<Kernel>, values: &[Value]) -> Result<Value> {
    let [on, size, given @ ..] = values else {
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
    let (options, given) = (
        LaunchOptions::from_ruby(options, "")?,
        arguments::all(ruby, &kernel, given)?,
    );
    launch(ruby, *on, kernel, *size, Some(given), options)
}

#[inline(always)]
fn index(value: Value) -> Result<usize> {
    number(value, "an argument index", cl::INVALID_ARG_INDEX)
}

#[inline(always)]
fn set_arg(
    ruby: &Ruby,
    kernel: Arc<Kernel>,
    at: Value,
    value: Value,
    size: Option<Value>,
) -> Result<()> {
    let at = index(at)?;
    // The same as below, but compiled for a memory object, which saves a tenth of the time.
    if let Some(mem) = object_in::<Mem>(value) {
        wait_for_worker(ruby)?;
        return Ok(kernel.set(at, Argument::Mem(mem))?);
    }
    let argument = Parameter::new(ruby, &kernel, at)?.take(value, size)?;
    wait_for_worker(ruby)?;
    Ok(kernel.set(at, argument)?)
}

/// Values beyond the kernel's parameters are ignored.
fn set_args(ruby: &Ruby, this: Value, values: &[Value]) -> Result<usize> {
    let kernel = Arc::<Kernel>::from_ruby(this, "")?;
    let arguments = arguments::all(
        ruby,
        &kernel,
        &values[..values.len().min(kernel.params().len())],
    )?;
    wait_for_worker(ruby)?;
    Ok(kernel.set_all(&arguments).map(|()| arguments.len())?)
}

/// Makes a change to the kernel in `this`, and gives `this`.
fn change(
    ruby: &Ruby,
    this: Value,
    change: impl FnOnce(&Kernel) -> opencl_core::Result<()>,
) -> Result<Value> {
    let kernel = Arc::<Kernel>::from_ruby(this, "")?;
    wait_for_worker(ruby)?;
    Ok(change(&kernel).map(|()| this)?)
}

fn pointer(ruby: &Ruby, value: Value, access: Access) -> Result<HostMemory> {
    lend(
        if value.is_nil() {
            ruby.get_inner(&FFI_POINTER).funcall("new", (0,))?
        } else {
            value
        },
        access,
    )
}

fn set_pointer<const USM: bool>(
    ruby: &Ruby,
    this: Value,
    at: Value,
    value: Value,
) -> Result<Value> {
    let (at, host) = (index(at)?, pointer(ruby, value, Access::Storage)?);
    change(ruby, this, |kernel| {
        kernel.set(
            at,
            kernel
                .context()
                .shared_argument(host, Sharing::usm_if(USM))?,
        )
    })
}

fn set_indirect(ruby: &Ruby, this: Value, name: u32, usm: bool, pointers: Value) -> Result<Value> {
    let hosts = list(pointers, |value| pointer(ruby, value, Access::Target))?;
    change(ruby, this, |kernel| {
        kernel.set_indirect(name, Sharing::usm_if(usm), &hosts)
    })
}

fn set_flag(ruby: &Ruby, this: Value, name: u32, usm: bool, flag: u32) -> Result<Value> {
    change(ruby, this, |kernel| {
        kernel.set_flag(name, Sharing::usm_if(usm), flag)
    })
}

pub fn define(ruby: &Ruby) -> Defined {
    methods!(ruby, QUEUE, "enqueue_ndrange_kernel" => ndrange, "enqueue_task" => task,)?;
    methods!(ruby, COMMAND_BUFFER, "enqueue_ndrange_kernel" => ndrange,)?;
    methods!(ruby, KERNEL,
        "set_arg" => set_arg,
        "set_args" => Variadic(set_args),
        "enqueue_with_args" => Variadic(|ruby, this, values| launch_with(ruby, FromRuby::from_ruby(this, "")?, values)),
        "set_arg_svm_pointer" => set_pointer::<false>,
        "set_arg_mem_pointer_intel" => set_pointer::<true>,
    )?;
    methods!(ruby, Native,
        "set_indirect" => set_indirect,
        "set_flag" => set_flag,
        "clone_kernel" => |ruby: &Ruby, kernel: Arc<Kernel>| call(ruby, move || kernel.duplicate()),
    )
}

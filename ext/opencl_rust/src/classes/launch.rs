//! Launches: of a Kernel, and of a Program's kernel by its name.

use crate::arguments::{self, with_number};
use crate::call::{Call, Defined, Fault, Result};
use crate::convert::plain_sizes;
use crate::handle::{Handle, object, wrap_issued};
use crate::options::Options;
use crate::sys::object::{peek, symbol_name, symbol_tag, with_bytes};
use crate::sys::wrapper::Stub;
use crate::{detour, known, upkeep, wait};
use magnus::value::ReprValue;
use magnus::{Ruby, Value};
use opencl_core::generated as cl;
use opencl_core::stall::Turn;
use opencl_core::{Argument, CommandBuffer, Event, Kernel, ParamKind, Program, Queue, Range, Routine};
use std::slice;
use std::sync::Arc;

/// What a launch needs besides its kernel and arguments. It goes `on` a queue or a command buffer.
struct Plan {
    on: Value,
    range: Range,
    events: Vec<Arc<Event>>,
}

impl Plan {
    #[inline(always)]
    fn new(on: Value, size: Value, options: Value) -> Result<Self> {
        let options = Options::new(options)?;
        Ok(Self { on, range: options.range(size)?, events: options.events()? })
    }

    /// Takes the short way if that is open.
    #[inline(always)]
    fn routine(&self, kernel: &Kernel, values: Option<&[Value]>) -> Option<Stub> {
        let launch = |queue: &Arc<Queue>| routine(queue, kernel, &self.range, values);
        if self.events.is_empty() { peek(self.on, |on: &Handle| on.continue_run(launch))? } else { None }
    }

    /// Nothing between setting the arguments and the launch calls Ruby, so no other thread can come between them.
    #[inline(never)]
    fn general(self, ruby: &Ruby, kernel: Arc<Kernel>, given: Option<Vec<Argument>>) -> Result<Value> {
        let Self { on, range, events } = self;
        let queue = match peek(on, Handle::get::<Queue>).flatten() {
            Some(queue) => queue,
            None if on.is_kind_of(ruby.get_inner(&known::COMMAND_BUFFER)) => {
                super::command_buffer::refuse_events(&events)?;
                let commands = object::<CommandBuffer>(on)?;
                detour::unstalled(ruby, move || commands.launch(&kernel, &range, given.as_deref()))?;
                return Ok(on);
            }
            None => object(on)?,
        };
        // As in `upkeep::retrying`, but the queue is not shared with a closure unless that is needed.
        let issued = queue.after(&events).launch(&kernel, &range, given.as_deref()).or_else(|error| {
            let queue = queue.clone();
            let again = move || queue.after(&events).launch(&kernel, &range, given.as_deref());
            upkeep::recover(ruby, error, Arc::new(again))
        })?;
        Ok(wrap_issued(ruby, on, &queue, issued, cl::COMMAND_NDRANGE_KERNEL))
    }
}

/// `values` stand in place of the arguments that the kernel holds.
#[inline(always)]
fn routine(queue: &Arc<Queue>, kernel: &Kernel, range: &Range, values: Option<&[Value]>) -> Option<u64> {
    let Some(values) = values else { return Routine::as_set(queue, kernel)?.launch(range) };
    let mut routine = Routine::unset(queue, kernel)?;
    for (param, value) in kernel.params().iter().zip(values) {
        match param.kind {
            ParamKind::Scalar(scalar) => with_number(scalar, *value, |bytes| routine.number(bytes))??,
            _ => peek(*value, |handle: &Handle| handle.look(|mem| routine.buffer(mem)))???,
        }
    }
    routine.launch(range)
}

/// The short way for a call by name without options. Nothing in it calls Ruby, so the kernel is only borrowed.
#[inline(always)]
fn routine_by_name(call: &Call) -> Option<Stub> {
    let [name, on, size, values @ ..] = call.args else { return None };
    let launch = |queue: &Arc<Queue>| {
        let (tag, (global, dimensions)) = (symbol_tag(*name)?, plain_sizes(*size, 3, 1)?);
        let range = Range::new(dimensions, global).ok()?;
        let launch = |kernel: &Arc<Kernel>| {
            (values.len() == kernel.params().len()).then(|| routine(queue, kernel, &range, Some(values)))?
        };
        peek(call.this, |this: &Handle| this.look(|program: &Program| program.with_tagged_kernel(tag, launch)))???
    };
    peek(*on, |on: &Handle| on.continue_run(launch))?
}

fn ndrange(call: &Call) -> Result<Value> {
    let (kernel, plan) = (call.arg(0), Plan::new(call.this, call.arg(1), call.arg(2))?);
    match peek(kernel, |handle: &Handle| handle.look(|kernel| plan.routine(kernel, None))) {
        Some(Some(Some(stub))) => Ok(stub.wrap(call.ruby)),
        _ => plan.general(call.ruby, object(kernel)?, None),
    }
}

/// `values` are the queue, the work size, the arguments, and perhaps options.
fn launch_with(ruby: &Ruby, kernel: Arc<Kernel>, values: &[Value]) -> Result<Value> {
    let [on, size, rest @ ..] = values else {
        let message = format!("kernel {} is called with a queue, a work size and its arguments", kernel.name());
        return Err(Fault::new(ruby.exception_arg_error(), message));
    };
    let (values, options) = arguments::split(ruby, &kernel, rest)?;
    let plan = Plan::new(*on, *size, options)?;
    if let Some(stub) = plan.routine(&kernel, Some(values)) {
        return Ok(stub.wrap(ruby));
    }
    let given = arguments::convert(&kernel, values)?;
    plan.general(ruby, kernel, Some(given))
}

/// The program's kernel for a method name, if it has one.
#[inline]
fn named(ruby: &Ruby, program: Value, name: Value) -> Result<Option<Arc<Kernel>>> {
    let tagged = |program: &Program| program.with_tagged_kernel(symbol_tag(name)?, Arc::clone);
    match peek(program, |handle: &Handle| handle.look(tagged)).flatten().flatten() {
        None => untagged(ruby, program, name),
        kernel => Ok(kernel),
    }
}

#[cold]
fn untagged(ruby: &Ruby, program: Value, symbol: Value) -> Result<Option<Arc<Kernel>>> {
    // Ruby probes any object for these, and must not be made to wait or fail.
    let is_probe = |name: &[u8]| matches!(name, b"to_ary" | b"to_a" | b"to_str" | b"to_hash" | b"to_io" | b"to_int");
    let (Some(program), Some(name)) = (peek(program, Handle::get::<Program>).flatten(), symbol_name(symbol)) else {
        return Ok(None);
    };
    let known = || with_bytes(name, |name| program.known_kernel(name, symbol_tag(symbol)));
    if let Some(kernel) = known() {
        return Ok(Some(kernel));
    }
    if (program.is_busy() || Turn::is_taken()) && with_bytes(name, is_probe) {
        return Ok(None);
    }
    wait::idle(ruby, slice::from_ref(&program))?;
    if let Some(kernel) = known() {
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

fn method_missing(call: &Call) -> Result<Value> {
    if let Some(stub) = routine_by_name(call) {
        return Ok(stub.wrap(call.ruby));
    }
    match named(call.ruby, call.this, call.arg(0))? {
        Some(kernel) => launch_with(call.ruby, kernel, &call.args[1..]),
        None if call.args.len() > 2 => {
            object::<Program>(call.this).and_then(|_| Ok(call.ruby.call_super(call.args)?))
        }
        None => Ok(call.ruby.call_super(call.args)?),
    }
}

pub fn define(ruby: &Ruby) -> Defined {
    methods!(ruby, QUEUE, "enqueue_ndrange_kernel" 2..=3 => ndrange,)?;
    methods!(ruby, COMMAND_BUFFER, "enqueue_ndrange_kernel" 2..=3 => ndrange,)?;
    methods!(ruby, KERNEL,
        "enqueue_with_args" 2..=usize::MAX => |call| launch_with(call.ruby, object(call.this)?, call.args),
    )?;
    methods!(ruby, PROGRAM, "method_missing" 1..=usize::MAX => method_missing,)?;
    methods!(ruby, Native, "kernel?" 2..=2 => |call| Ok(named(call.ruby, call.arg(0), call.arg(1))?.is_some()),)
}

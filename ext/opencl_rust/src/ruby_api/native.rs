//! `OpenCL::Native`: what concerns the whole process, and the conversions that Ruby code shares.

use crate::convert::lists::Flags;
use crate::convert::mistakes::STRICT;
use crate::convert::options::Reader;
use crate::convert::text::{Binary, bytes};
use crate::convert::values::ToRuby;
use crate::host_memory::lease::Lease;
use crate::host_memory::{Access, ffi, lend, narray, numo};
use crate::ruby::error::{Error, Result};
use crate::ruby::object::peek;
use crate::runtime::method::Defined;
use crate::runtime::{blocking_call, callbacks, compiler, gc_pressure, wait};
use magnus::{Ruby, Value};
use opencl_core::command::{self, in_flight, trace};
use std::ffi::CString;
use std::sync::atomic::Ordering::Relaxed;
use std::time::{Duration, Instant};

fn open(ruby: &Ruby, path: CString) -> Result<()> {
    opencl_core::open(&path.to_string_lossy())
        .map_err(|error| Error::new(ruby.exception_runtime_error(), error.to_string()))
}

/// Ends the trace, and gives `[event, bytes, [kernel name, work size]]` for each command.
fn stop_trace(ruby: &Ruby) -> Result<magnus::RArray> {
    let rows = ruby.ary_new();
    for record in trace::stop() {
        rows.push((record.event.to_ruby(ruby), record.bytes, record.kernel))?;
    }
    Ok(rows)
}

/// Waits up to that long for the driver to become idle, and says whether it is.
fn quiesce(_: &Ruby, milliseconds: u64) -> Result<bool> {
    if !opencl_core::is_live() {
        return Ok(true);
    }
    for queue in in_flight::busy_queues() {
        command::try_flush(&queue);
    }
    let mut is_idle = || {
        in_flight::retire(&[], usize::MAX);
        in_flight::busy_queues().is_empty()
            && !blocking_call::is_under_way()
            && !compiler::is_running()
    };
    let timeout = Duration::from_millis(milliseconds);
    Ok(wait::poll(Instant::now(), timeout, &mut is_idle))
}

fn shut_down(_: &Ruby, busy: bool) -> Result<()> {
    opencl_core::shut_down(busy);
    Ok(())
}

fn settle(ruby: &Ruby) -> Result<()> {
    wait::settle(ruby, &[]);
    Ok(())
}

fn reply(_: &Ruby, callback: usize) -> Result<()> {
    opencl_core::callback::reply(callback);
    Ok(())
}

/// The options, once they are known to be such; an empty Hash for nil.
fn options(ruby: &Ruby, options: Value) -> Result<Value> {
    match Reader::new(options)? {
        Some(_) => Ok(options),
        None => Ok(ruby.into_value(ruby.hash_new())),
    }
}

/// `[address, size]`
fn extent(_: &Ruby, memory: Value) -> Result<(usize, usize)> {
    let host = lend(memory, Access::Inspect)?;
    Ok((host.address(), host.length()))
}

fn shared_address(_: &Ruby, pointer: Value) -> Result<usize> {
    Ok(lend(pointer, Access::Source)?.address())
}

fn seal(_: &Ruby, pointer: Value) -> Result<()> {
    ffi::seal(pointer);
    Ok(())
}

fn is_numo_in_use(ruby: &Ruby, array: Value) -> Result<bool> {
    wait::settle(ruby, &[]);
    Ok(numo::is_in_use(array))
}

fn end_lease(ruby: &Ruby, lease: Value) -> Result<()> {
    let leased = peek(lease, Lease::end).ok_or_else(|| Error::wrong_type(lease, "a lease"))?;
    drop(leased);
    wait::settle(ruby, &[]);
    Ok(())
}

fn narray_over(ruby: &Ruby, element: Value, shape: Vec<i32>, pointer: Value) -> Result<Value> {
    // Refuses memory that only the device can reach.
    lend(pointer, Access::Inspect)?;
    narray::over(ruby, element, &shape, &lend(pointer, Access::Target)?)
}

pub fn define(ruby: &Ruby) -> Defined {
    methods!(ruby, Native,
        "open" => open,
        "live?" => |_: &Ruby| Ok(opencl_core::is_live()),
        "strict" => |_: &Ruby, strict: bool| Ok(STRICT.swap(strict, Relaxed)),
        "settle" => settle,
        "collect" => |ruby: &Ruby| gc_pressure::collect(ruby, true),
        "needs_caller?" => |_: &Ruby| Ok(command::needs_caller()),
        "start_trace" => |_: &Ruby| Ok(trace::start()?),
        "stop_trace" => stop_trace,
        "quiesce" => quiesce,
        "shut_down" => shut_down,
        "take_message" => callbacks::take,
        "await_message" => callbacks::pause,
        "reply" => reply,
        "flags" => |_: &Ruby, flags: Flags| Ok(flags.0),
        "options" => options,
        "bytes" => |_: &Ruby, memory: Value, size: Option<usize>| bytes(memory, size).map(Binary),
        "extent" => extent,
        "shared_address" => shared_address,
        "end_lease" => end_lease,
        "seal" => seal,
        "narray_over" => narray_over,
        "numo_in_use?" => is_numo_in_use,
    )
}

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
    let row = |record: trace::Record| (record.event.to_ruby(ruby), record.bytes, record.kernel);
    trace::stop()
        .into_iter()
        .try_fold(ruby.ary_new(), |rows, record| {
            Ok(rows.push(row(record)).map(|()| rows)?)
        })
}

/// Waits up to that long for the driver to become idle, and says whether it is.
fn quiesce(_: &Ruby, milliseconds: u64) -> Result<bool> {
    if !opencl_core::is_live() {
        return Ok(true);
    }
    in_flight::busy_queues()
        .iter()
        .for_each(|queue| command::try_flush(queue));
    Ok(wait::poll(
        Instant::now(),
        Duration::from_millis(milliseconds),
        &mut || {
            in_flight::retire(&[], usize::MAX);
            in_flight::busy_queues().is_empty()
                && !blocking_call::is_under_way()
                && !compiler::is_running()
        },
    ))
}

fn options(ruby: &Ruby, options: Value) -> Result<Value> {
    Ok(Reader::new(options)?.map_or_else(|| ruby.into_value(ruby.hash_new()), |_| options))
}

fn end_lease(ruby: &Ruby, lease: Value) -> Result<()> {
    drop(peek(lease, Lease::end).ok_or_else(|| Error::wrong_type(lease, "a lease"))?);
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
        "settle" => |ruby: &Ruby| { wait::settle(ruby, &[]); Ok(()) },
        "collect" => |ruby: &Ruby| gc_pressure::collect(ruby, true),
        "relieve" => gc_pressure::relieve,
        "needs_caller?" => |_: &Ruby| Ok(command::needs_caller()),
        "start_trace" => |_: &Ruby| Ok(trace::start()?),
        "stop_trace" => stop_trace,
        "quiesce" => quiesce,
        "shut_down" => |_: &Ruby, busy: bool| { opencl_core::shut_down(busy); Ok(()) },
        "take_message" => callbacks::take,
        "await_message" => callbacks::pause,
        "reply" => |_: &Ruby, callback: usize| { opencl_core::callback::reply(callback); Ok(()) },
        "flags" => |_: &Ruby, flags: Flags| Ok(flags.0),
        "options" => options,
        "bytes" => |_: &Ruby, memory: Value, size: Option<usize>| bytes(memory, size).map(Binary),
        "extent" => |_: &Ruby, memory: Value| lend(memory, Access::Inspect).map(|host| (host.address(), host.length())),
        "shared_address" => |_: &Ruby, pointer: Value| Ok(lend(pointer, Access::Source)?.address()),
        "end_lease" => end_lease,
        "seal" => |_: &Ruby, pointer: Value| { ffi::seal(pointer); Ok(()) },
        "narray_over" => narray_over,
        "numo_in_use?" => |ruby: &Ruby, array: Value| { wait::settle(ruby, &[]); Ok(numo::is_in_use(array)) },
    )
}

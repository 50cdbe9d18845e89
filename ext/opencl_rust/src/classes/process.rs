//! What concerns the whole process: the library, traces, and the exit.

use crate::call::{Call, Defined, Fault, Result};
use crate::convert::c_string;
use crate::handle::wrap;
use crate::sys::arrays;
use crate::{upkeep, wait};
use magnus::{RArray, Ruby, TryConvert};
use opencl_core::{pending, trace};
use std::time::Duration;

fn open(call: &Call) -> Result<()> {
    let path = c_string(call.arg(0), "the library's path")?;
    opencl_core::open(&path.to_string_lossy())
        .map_err(|error| Fault::new(call.ruby.exception_runtime_error(), error.to_string()))
}

/// Ends the trace, and gives `[event, bytes, [kernel name, work size]]` for each command.
fn stop_trace(call: &Call) -> Result<RArray> {
    let rows = call.ruby.ary_new();
    for record in trace::stop() {
        rows.push((wrap(call.ruby, record.event), record.bytes, record.kernel))?;
    }
    Ok(rows)
}

/// Waits up to that many seconds for the driver to become idle, and says whether it is.
fn quiesce(call: &Call) -> Result<bool> {
    if !opencl_core::is_live() {
        return Ok(true);
    }
    pending::track_all();
    Ok(wait::quiesce(Duration::from_secs_f64(f64::try_convert(call.arg(0))?)))
}

pub fn define(ruby: &Ruby) -> Defined {
    use magnus::value::ReprValue;
    methods!(ruby, Native,
        "open" 1..=1 => open,
        "live?" 0..=0 => |_| Ok(opencl_core::is_live()),
        "settle" 0..=0 => |call| { upkeep::settle(call.ruby); Ok(()) },
        "needs_caller?" 0..=0 => |_| Ok(pending::needs_caller()),
        "start_trace" 0..=0 => |_| Ok(trace::start()?),
        "stop_trace" 0..=0 => stop_trace,
        "quiesce" 1..=1 => quiesce,
        "shut_down" 1..=1 => |call| { opencl_core::shut_down(call.arg(0).to_bool()); Ok(()) },
        "abandon" 1..=1 => |call| arrays::abandon(call.arg(0)),
    )
}

//! Events.

use crate::call::{Call, Defined, Result};
use crate::convert::number;
use crate::handle::object;
use crate::options::wait_list;
use crate::{upkeep, wait};
use magnus::Ruby;
use opencl_core::Event;
use std::sync::Arc;

fn status(call: &Call) -> Result<i32> {
    let status = object::<Event>(call.arg(0))?.status()?;
    // A program that sees its command complete will go on to use the host memory.
    if status <= 0 {
        upkeep::settle(call.ruby);
    }
    Ok(status)
}

fn set_status(call: &Call) -> Result<()> {
    let (event, status) = (object::<Event>(call.arg(0))?, number(call.arg(1), "an execution status")?);
    if status >= 0 {
        return Ok(event.set_status(status)?);
    }
    // PoCL fails a chain of commands recursively, which needs more stack than a Ruby thread has.
    let worker = std::thread::Builder::new().stack_size(wait::STACK).spawn(move || event.set_status(status));
    worker.expect("no thread could be started").join().expect("the thread panicked")?;
    upkeep::settle(call.ruby);
    Ok(())
}

/// Whether this handle is the only way left to set a user event that is still unset.
fn last_key(call: &Call) -> Result<bool> {
    let event = object::<Event>(call.arg(0))?;
    Ok(event.is_private_gate() && Arc::strong_count(&event) == 2)
}

pub fn define(ruby: &Ruby) -> Defined {
    methods!(ruby, Native,
        "status" 1..=1 => status,
        "set_status" 2..=2 => set_status,
        "last_key?" 1..=1 => last_key,
        "wait" 1..=1 => |call| wait::events(call.ruby, &wait_list(call.arg(0))?),
        "wait_quietly" 1..=1 => |call| wait::done(call.ruby, &wait_list(call.arg(0))?),
    )
}

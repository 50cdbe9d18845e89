//! Hands the core's callback messages to `OpenCL::Dispatcher`, which knows the blocks.

use super::wait;
use crate::convert::text::Binary;
use crate::convert::values::ToRuby;
use crate::ruby::constants::NATIVE;
use crate::ruby::error::{Error, Result};
use crate::ruby::gvl;
use magnus::value::ReprValue;
use magnus::{Ruby, Value};
use opencl_core::callback::{self, CallbackMessage, InPlace};
use opencl_core::command::in_flight;
use std::time::Duration;

/// Some drivers run a native kernel inside the very call that enqueues or frees it, while this thread has the GVL.
pub fn install() {
    callback::install(InPlace {
        is_needed: || gvl::held().is_some(),
        deliver,
    });
}

fn deliver() {
    if let Some(ruby) = gvl::held()
        && let Err(error) = ruby
            .get_inner(&NATIVE)
            .funcall::<_, _, Value>("deliver_own", ())
    {
        Error::defer(error);
    }
}

/// The next message as `[number, message]`, or nil; with `own`, the next that this thread posted. That of a callback
/// which will not be called again is nil.
pub fn take(ruby: &Ruby, own: bool) -> Result<Option<(usize, Value)>> {
    let taken = if own {
        callback::take_own()
    } else {
        callback::take()
    };
    let Some((id, message)) = taken else {
        return Ok(None);
    };
    wait::settle(ruby, &[]);
    let message = match message {
        CallbackMessage::Ended => ().to_ruby(ruby),
        CallbackMessage::Called(status) => status.to_ruby(ruby),
        CallbackMessage::Report(text, data) => (Binary(text), Binary(data)).to_ruby(ruby),
        CallbackMessage::Run(arguments) => Binary(arguments).to_ruby(ruby),
    };
    Ok(Some((id, message)))
}

/// Sleeps a little while for a message, and says whether there is one.
pub fn pause(ruby: &Ruby) -> Result<bool> {
    let posted = gvl::without(ruby, || callback::wait(Duration::from_millis(50))) == Some(true);
    // A destructor callback cannot come while a finished command still holds its object.
    in_flight::retire(&[], if posted { 1 } else { 1024 });
    Ok(posted)
}

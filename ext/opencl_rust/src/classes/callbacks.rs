//! Hands the core's notices to `OpenCL::Callbacks`, which knows the blocks.

use crate::call::{Call, Defined, Result};
use crate::convert::number;
use crate::handle::{Handle, any, object};
use crate::sys::object::peek;
use crate::sys::{gvl, pin};
use crate::{known, upkeep};
use magnus::value::ReprValue;
use magnus::{IntoValue, Ruby, Value};
use opencl_core::notice::{self, Body};
use opencl_core::{Event, Mem, lock, pending};
use std::collections::BTreeMap;
use std::sync::{Mutex, mpsc};
use std::time::Duration;

/// The driver threads that are waiting for a block, by callback number.
static WAITING: Mutex<BTreeMap<usize, mpsc::Sender<()>>> = Mutex::new(BTreeMap::new());

/// The next notice as `[number, message]`, or nil. The message of a retired callback is nil.
fn take(call: &Call) -> Result<Option<(usize, Value)>> {
    let Some(notice) = notice::take(call.arg(0).to_bool()) else { return Ok(None) };
    let ruby = call.ruby;
    lock(&WAITING).extend(notice.reply.map(|reply| (notice.id, reply)));
    upkeep::settle(ruby);
    let message = match notice.body {
        Body::Retired => ruby.qnil().as_value(),
        Body::Fired(status) => status.into_value_with(ruby),
        Body::Report(text, data) => (ruby.str_from_slice(&text), ruby.str_from_slice(&data)).into_value_with(ruby),
        Body::Run(arguments) => ruby.str_from_slice(&arguments).as_value(),
    };
    Ok(Some((notice.id, message)))
}

/// Sleeps a little while for a notice, and says whether there is one.
fn pause(call: &Call) -> Result<bool> {
    let posted = gvl::without(|| notice::wait(Duration::from_millis(50)));
    // Not `upkeep::settle`: the program has waited for nothing, so its Strings need no refreshing.
    pending::reap();
    pin::settle(call.ruby);
    Ok(posted.unwrap_or(false))
}

fn on_destruction(call: &Call) -> Result<()> {
    let (object, id) = (any(call.arg(0))?, number(call.arg(1), "a callback")?);
    super::queries::idle_if_program(call, &object)?;
    // A pool would keep the buffer, and the callback would never come.
    peek(call.arg(0), |handle: &Handle| handle.look(Mem::bar_reuse));
    Ok(object.handle().notify_when_destroyed(id)?)
}

fn on_status(call: &Call) -> Result<()> {
    let (event, status) = (object::<Event>(call.arg(0))?, number(call.arg(1), "an execution status")?);
    Ok(event.notify_at(status, number(call.arg(2), "a callback")?)?)
}

/// Some drivers run a native kernel inside the very call that enqueues or frees it, while this thread has the GVL.
fn deliver_here() {
    let _ = Ruby::get().map(|ruby| ruby.get_inner(&known::NATIVE).funcall::<_, _, Value>("deliver_own", ()));
}

pub fn define(ruby: &Ruby) -> Defined {
    notice::install(notice::InPlace { is_needed: gvl::is_held, deliver: deliver_here });
    methods!(ruby, Native,
        "take_notice" 1..=1 => take,
        "await_notice" 0..=0 => pause,
        "reply" 1..=1 => |call| number::<usize>(call.arg(0), "a callback").map(|id| drop(lock(&WAITING).remove(&id))),
        "on_destruction" 2..=2 => on_destruction,
        "on_status" 3..=3 => on_status,
    )
}

//! Contexts, and what they make other than memory and programs.

use super::create;
use crate::call::{Call, Defined, Result};
use crate::convert::{boolean, bytes, flags, list, mem_flags, number, objects, optional, properties, words};
use crate::handle::object;
use crate::options::Options;
use magnus::value::ReprValue;
use magnus::{Ruby, Value};
use opencl_core::notice::Ticket;
use opencl_core::{Context, Device, Queue};
use std::sync::Arc;

/// `Native.create_context(properties, callback, devices or type, by type?)`
fn context(call: &Call) -> Result<Value> {
    let properties = words(call.arg(0))?;
    let ticket = optional(call.arg(1), |id| number(id, "a callback"))?.map(|id| Arc::new(Ticket::new(id)));
    if call.arg(3).to_bool() {
        let kind = flags(call.arg(2))?;
        return create(call, move || Context::of_type(properties.as_deref(), kind, ticket.clone()));
    }
    let devices = objects(call.arg(2))?;
    create(call, move || Context::new(properties.as_deref(), &devices, ticket.clone()))
}

/// `Native.create_queue(context, device, flags, pairs, traced?)`
fn queue(call: &Call) -> Result<Value> {
    let (context, device, flags) = (object::<Context>(call.arg(0))?, object(call.arg(1))?, flags(call.arg(2))?);
    let pairs = list(call.arg(3), |word| number(word, "a queue property"))?;
    let traced = call.arg(4).to_bool();
    create(call, move || context.queue(&device, flags, pairs.as_chunks().0, traced))
}

/// `Native.create_sampler(context, normalized, addressing, filter, pairs)`
fn sampler(call: &Call) -> Result<Value> {
    let (context, more) = (object::<Context>(call.arg(0))?, properties(call.arg(4))?.unwrap_or_default());
    let normalized = boolean(call.arg(1), ":normalized_coords")?;
    let basic = [normalized, number(call.arg(2), ":addressing_mode")?, number(call.arg(3), ":filter_mode")?];
    create(call, move || context.sampler(basic, &more))
}

fn accelerator(call: &Call) -> Result<Value> {
    let (context, kind) = (object::<Context>(call.arg(0))?, number(call.arg(1), "an accelerator type")?);
    let descriptor = bytes(call.arg(2), None)?;
    create(call, move || context.accelerator(kind, &descriptor))
}

fn user_event(call: &Call) -> Result<Value> {
    let context = object::<Context>(call.this)?;
    create(call, move || context.user_event())
}

fn event_from_gl(call: &Call) -> Result<Value> {
    let (context, sync) = (object::<Context>(call.arg(0))?, words(call.arg(1))?.unwrap_or_default());
    create(call, move || context.event_from_gl(sync.first().copied().unwrap_or(0)))
}

fn set_default_queue(call: &Call) -> Result<Value> {
    let (device, queue) = (object::<Device>(call.arg(0))?, object::<Queue>(call.arg(1))?);
    object::<Context>(call.this)?.set_default_queue(&device, &queue)?;
    Ok(call.this)
}

/// `[order, type]` pairs.
fn image_formats(call: &Call) -> Result<Vec<(u32, u32)>> {
    let (flags, kind) = (mem_flags(call.arg(2))?, number(call.arg(1), "an image type")?);
    let formats = object::<Context>(call.arg(0))?.image_formats(flags, kind)?;
    Ok(formats.iter().map(|format| (format.order, format.data_type)).collect())
}

pub fn define(ruby: &Ruby) -> Defined {
    methods!(ruby, CONTEXT,
        "create_user_event" 0..=0 => user_event,
        "set_default_device_command_queue" 2..=2 => set_default_queue,
    )?;
    methods!(ruby, Native,
        "create_context" 4..=4 => context,
        "create_queue" 5..=5 => queue,
        "create_sampler" 5..=5 => sampler,
        "create_accelerator" 3..=3 => accelerator,
        "event_from_gl" 2..=2 => event_from_gl,
        "image_formats" 3..=3 => image_formats,
        "terminate" 1..=1 => |call| Ok(object::<Context>(call.arg(0))?.terminate()?),
        "flags" 1..=1 => |call| flags(call.arg(0)),
        "options" 1..=1 => |call| Options::new(call.arg(0)).map(|_| if call.arg(0).is_nil() { call.ruby.hash_new().as_value() } else { call.arg(0) }),
    )
}

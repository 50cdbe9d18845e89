//! `OpenCL::Context`, and what it makes other than memory objects and programs.

use crate::convert::lists::{Flags, Properties, longs, words};
use crate::convert::text::bytes;
use crate::convert::values::{ClBool, FromRuby};
use crate::host_memory::lease::Lease;
use crate::host_memory::{Access, lend};
use crate::ruby::error::Result;
use crate::runtime::gc_pressure::{call, create};
use crate::runtime::method::Defined;
use magnus::{RArray, Ruby, Value};
use opencl_core::callback::CallbackId;
use opencl_core::command::{self, trace};
use opencl_core::{Accelerator, Allocation, Context, Device, Event, HasHandle, Queue, Sampler, Sharing};
use std::sync::Arc;

options! {
    struct SvmOptions { flags: Flags, alignment: u32 }
    struct UsmOptions { properties: Properties, alignment: u32 }
}

/// `source` is a list of devices, or `by_type` a type of device.
fn context(
    ruby: &Ruby,
    properties: Properties,
    on_error: Option<usize>,
    source: Value,
    by_type: bool,
) -> Result<Arc<Context>> {
    let (properties, on_error) = (words(properties), on_error.map(|id| Arc::new(CallbackId::new(id))));
    if by_type {
        let Flags(kind) = Flags::from_ruby(source, "")?;
        return create(ruby, move || Context::of_type(properties.as_deref(), kind, on_error.clone()));
    }
    let devices = Vec::from_ruby(source, "a device")?;
    create(ruby, move || Context::new(properties.as_deref(), &devices, on_error.clone()))
}

fn queue(
    ruby: &Ruby,
    context: Arc<Context>,
    device: Arc<Device>,
    flags: Flags,
    pairs: Vec<u64>,
    traced: bool,
) -> Result<Arc<Queue>> {
    create(ruby, move || context.queue(&device, flags.0, pairs.as_chunks().0, traced.then(trace::current)))
}

fn sampler(
    ruby: &Ruby,
    context: Arc<Context>,
    normalized: ClBool,
    addressing: u32,
    filter: u32,
    more: Properties,
) -> Result<Arc<Sampler>> {
    let more = longs(more).unwrap_or_default();
    create(ruby, move || context.sampler([normalized.0, addressing, filter], &more))
}

fn accelerator(ruby: &Ruby, context: Arc<Context>, kind: u32, descriptor: Value) -> Result<Arc<Accelerator>> {
    let descriptor = bytes(descriptor, None)?;
    create(ruby, move || context.accelerator(kind, &descriptor))
}

fn event_from_gl(ruby: &Ruby, context: Arc<Context>, sync: Properties) -> Result<Arc<Event>> {
    let sync = words(sync).and_then(|words| words.first().copied()).unwrap_or(0);
    create(ruby, move || context.event_from_gl(sync))
}

fn set_default_queue(_: &Ruby, this: Value, device: Arc<Device>, queue: Arc<Queue>) -> Result<Value> {
    Arc::<Context>::from_ruby(this, "")?.handle().set_default_queue(device.handle(), queue.handle())?;
    Ok(this)
}

/// `[order, type]` pairs.
fn image_formats(_: &Ruby, context: Arc<Context>, kind: u32, flags: Flags) -> Result<Vec<(u32, u32)>> {
    Ok(context.handle().image_formats(flags.for_memory(), kind)?.iter().map(|it| (it.order, it.data_type)).collect())
}

/// `[lease, address, size]`
fn describe(ruby: &Ruby, allocation: Arc<Allocation>) -> RArray {
    let (address, end) = (allocation.address(), allocation.end());
    ruby.ary_new_from_values(&[Lease::on(ruby, allocation), ruby.into_value(address), ruby.into_value(end - address)])
}

fn allocate_svm(ruby: &Ruby, context: Arc<Context>, size: usize, options: SvmOptions) -> Result<RArray> {
    create(ruby, move || context.svm(options.flags.0, size, options.alignment)).map(|it| describe(ruby, it))
}

fn allocate_usm(
    ruby: &Ruby,
    context: Arc<Context>,
    size: usize,
    UsmOptions { properties, alignment }: UsmOptions,
    device: Option<Arc<Device>>,
    shared: bool,
) -> Result<RArray> {
    let properties = longs(properties);
    let allocate = move || context.usm((device.as_deref(), shared), properties.as_deref(), size, alignment);
    create(ruby, allocate).map(|allocation| describe(ruby, allocation))
}

/// Gives the address.
fn free_shared(ruby: &Ruby, context: Arc<Context>, pointer: Value, usm: bool) -> Result<usize> {
    let sharing = Sharing::usm_if(usm);
    let allocation = context.allocation_at(sharing, &lend(pointer, Access::Source)?)?;
    call(ruby, move || command::free(&allocation).map(|()| allocation.address()))
}

pub fn define(ruby: &Ruby) -> Defined {
    methods!(ruby, CONTEXT,
        "create_user_event" => |ruby: &Ruby, context: Arc<Context>| create(ruby, move || context.user_event()),
        "set_default_device_command_queue" => set_default_queue,
    )?;
    methods!(ruby, Native,
        "create_context" => context,
        "create_queue" => queue,
        "create_sampler" => sampler,
        "create_accelerator" => accelerator,
        "event_from_gl" => event_from_gl,
        "image_formats" => image_formats,
        "terminate" => |_: &Ruby, context: Arc<Context>| Ok(context.handle().terminate_context()?),
        "allocate_svm" => allocate_svm,
        "allocate_usm" => allocate_usm,
        "free_shared" => free_shared,
    )
}

//! `OpenCL::Context`, and what it makes other than memory objects and programs.

use crate::convert::lists::Flags;
use crate::convert::text::bytes;
use crate::host_memory::lease::Lease;
use crate::host_memory::{Access, lend};
use crate::ruby::error::Result;
use crate::runtime::gc_pressure::{call, create};
use crate::runtime::method::Defined;
use magnus::{Ruby, Value};
use opencl_core::callback::CallbackId;
use opencl_core::command::{self, trace};
use opencl_core::{
    Accelerator, Allocation, Context, Device, Event, HasHandle, Queue, Sampler, Sharing, Traced,
    UsmKind,
};
use std::sync::Arc;

options! {
    struct SvmOptions {
        flags: Flags,
        alignment: u32,
    }

    struct UsmOptions {
        properties: Option<Vec<u64>>,
        alignment: u32,
    }
}

type Properties = Option<Vec<usize>>;

fn context(
    ruby: &Ruby,
    devices: Vec<Arc<Device>>,
    properties: Properties,
    on_error: Option<usize>,
) -> Result<Arc<Context>> {
    let on_error = on_error.map(|id| Arc::new(CallbackId::new(id)));
    create(ruby, move || {
        Context::new(properties.as_deref(), &devices, on_error.clone())
    })
}

fn context_of_type(
    ruby: &Ruby,
    kind: Flags,
    properties: Properties,
    on_error: Option<usize>,
) -> Result<Arc<Context>> {
    let on_error = on_error.map(|id| Arc::new(CallbackId::new(id)));
    create(ruby, move || {
        Context::of_type(properties.as_deref(), kind.0, on_error.clone())
    })
}

fn queue(
    ruby: &Ruby,
    context: Arc<Context>,
    device: Arc<Device>,
    flags: Flags,
    properties: Vec<u64>,
    is_traced: bool,
) -> Result<Arc<Queue>> {
    let traced = if is_traced {
        trace::for_new_queue()
    } else {
        Traced::Never
    };
    create(ruby, move || {
        let (pairs, _) = properties.as_chunks();
        context.queue(&device, flags.0, pairs, traced)
    })
}

fn sampler(
    ruby: &Ruby,
    context: Arc<Context>,
    normalized: u32,
    addressing: u32,
    filter: u32,
    more: Vec<u64>,
) -> Result<Arc<Sampler>> {
    create(ruby, move || {
        context.sampler(normalized, addressing, filter, &more)
    })
}

fn user_event(ruby: &Ruby, context: Arc<Context>) -> Result<Arc<Event>> {
    create(ruby, move || context.user_event())
}

fn accelerator(
    ruby: &Ruby,
    context: Arc<Context>,
    kind: u32,
    descriptor: Value,
) -> Result<Arc<Accelerator>> {
    let descriptor = bytes(descriptor, None)?;
    create(ruby, move || context.accelerator(kind, &descriptor))
}

fn set_default_device_queue(
    ruby: &Ruby,
    context: Arc<Context>,
    device: Arc<Device>,
    queue: Arc<Queue>,
) -> Result<()> {
    call(ruby, move || {
        context
            .handle()
            .set_default_device_queue(device.handle(), queue.handle())
    })
}

fn terminate(ruby: &Ruby, context: Arc<Context>) -> Result<()> {
    call(ruby, move || context.handle().terminate())
}

/// `[lease, address, size]`
fn describe(ruby: &Ruby, allocation: Arc<Allocation>) -> Value {
    let address = allocation.address();
    let size = allocation.end() - address;
    ruby.into_value((Lease::on(ruby, allocation), address, size))
}

fn allocate_svm(
    ruby: &Ruby,
    context: Arc<Context>,
    size: usize,
    options: SvmOptions,
) -> Result<Value> {
    let allocation = create(ruby, move || {
        context.svm(options.flags.0, size, options.alignment)
    })?;
    Ok(describe(ruby, allocation))
}

fn allocate_usm(
    ruby: &Ruby,
    context: Arc<Context>,
    kind: UsmKind,
    device: Option<Arc<Device>>,
    size: usize,
    options: UsmOptions,
) -> Result<Value> {
    let allocation = create(ruby, move || {
        let properties = options.properties.as_deref();
        context.usm(kind, device.as_deref(), properties, size, options.alignment)
    })?;
    Ok(describe(ruby, allocation))
}

/// Gives the address.
fn free_shared(
    ruby: &Ruby,
    context: Arc<Context>,
    sharing: Sharing,
    pointer: Value,
) -> Result<usize> {
    let allocation = context.allocation_at(sharing, &lend(pointer, Access::Source)?)?;
    let address = allocation.address();
    call(ruby, move || command::free(&allocation))?;
    Ok(address)
}

pub fn define(ruby: &Ruby) -> Defined {
    methods!(ruby, CONTEXT, "create_user_event" => user_event,)?;
    methods!(ruby, Native,
        "create_context" => context,
        "create_context_from_type" => context_of_type,
        "create_queue" => queue,
        "create_accelerator" => accelerator,
        "set_default_device_queue" => set_default_device_queue,
        "terminate" => terminate,
        "create_sampler" => sampler,
        "allocate_svm" => allocate_svm,
        "allocate_usm" => allocate_usm,
        "free_shared" => free_shared,
    )
}

//! `OpenCL::Context`, and what it makes other than memory objects and programs.

use crate::convert::lists::Flags;
use crate::host_memory::lease::Lease;
use crate::host_memory::{Access, lend};
use crate::ruby::error::Result;
use crate::runtime::gc_pressure::{call, create};
use crate::runtime::method::Defined;
use magnus::{Ruby, Value};
use opencl_core::callback::CallbackId;
use opencl_core::command::{self, trace};
use opencl_core::{Allocation, Context, Device, Queue, Sampler, Sharing, Traced};
use std::sync::Arc;

options! {
    struct SvmOptions { flags: Flags, alignment: u32 }
    struct UsmOptions { properties: Option<Vec<u64>>, alignment: u32 }
}

type Properties = Option<Vec<usize>>;

fn context(
    ruby: &Ruby,
    devices: Vec<Arc<Device>>,
    list: Properties,
    on_error: Option<usize>,
) -> Result<Arc<Context>> {
    let on_error = on_error.map(|id| Arc::new(CallbackId::new(id)));
    create(ruby, move || {
        Context::new(list.as_deref(), &devices, on_error.clone())
    })
}

fn context_of_type(
    ruby: &Ruby,
    kind: Flags,
    list: Properties,
    on_error: Option<usize>,
) -> Result<Arc<Context>> {
    let on_error = on_error.map(|id| Arc::new(CallbackId::new(id)));
    create(ruby, move || {
        Context::of_type(list.as_deref(), kind.0, on_error.clone())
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
        context.sampler([normalized, addressing, filter], &more)
    })
}

/// `[lease, address, size]`
fn describe(ruby: &Ruby, allocation: Arc<Allocation>) -> Value {
    let (address, end) = (allocation.address(), allocation.end());
    ruby.into_value((Lease::on(ruby, allocation), address, end - address))
}

fn allocate_svm(
    ruby: &Ruby,
    context: Arc<Context>,
    size: usize,
    options: SvmOptions,
) -> Result<Value> {
    create(ruby, move || {
        context.svm(options.flags.0, size, options.alignment)
    })
    .map(|it| describe(ruby, it))
}

fn allocate_usm(
    ruby: &Ruby,
    context: Arc<Context>,
    size: usize,
    UsmOptions {
        properties,
        alignment,
    }: UsmOptions,
    device: Option<Arc<Device>>,
    shared: bool,
) -> Result<Value> {
    let allocate = move || {
        context.usm(
            (device.as_deref(), shared),
            properties.as_deref(),
            size,
            alignment,
        )
    };
    create(ruby, allocate).map(|allocation| describe(ruby, allocation))
}

/// Gives the address.
fn free_shared(ruby: &Ruby, context: Arc<Context>, pointer: Value, usm: bool) -> Result<usize> {
    let allocation =
        context.allocation_at(Sharing::usm_if(usm), &lend(pointer, Access::Source)?)?;
    call(ruby, move || {
        command::free(&allocation).map(|()| allocation.address())
    })
}

pub fn define(ruby: &Ruby) -> Defined {
    methods!(ruby, CONTEXT,
        "create_user_event" => |ruby: &Ruby, context: Arc<Context>| create(ruby, move || context.user_event()),
    )?;
    methods!(ruby, Native,
        "create_context" => context,
        "create_context_from_type" => context_of_type,
        "create_queue" => queue,
        "create_sampler" => sampler,
        "allocate_svm" => allocate_svm,
        "allocate_usm" => allocate_usm,
        "free_shared" => free_shared,
    )
}

//! SVM and USM.

use super::contents::pattern;
use super::lease::Lease;
use super::queue::{conclude, enqueue, submit};
use crate::call::{Call, Defined, Result};
use crate::convert::{flags, list, number, optional, properties};
use crate::handle::{object, wrap};
use crate::options::{Options, key};
use crate::sys::host::{self, Access};
use crate::{upkeep, wait};
use magnus::value::ReprValue;
use magnus::{Ruby, Value};
use opencl_core::Sharing::{self, Svm, Usm};
use opencl_core::notice::Ticket;
use opencl_core::{Block, Context, Device, Error, Host, Queue};
use std::sync::Arc;

/// Allocates from the context, size and options that come first, and gives `[lease, address, size]`.
fn allocate(
    call: &Call,
    make: impl Fn(&Arc<Context>, usize, u32) -> opencl_core::Result<Arc<Block>> + Send + Sync + 'static,
) -> Result<(Value, usize, usize)> {
    let (context, size) = (object(call.arg(0))?, number(call.arg(1), "a size")?);
    let alignment = optional(Options::new(call.arg(2))?.get(key!("alignment"))?, |value| number(value, ":alignment"))?;
    let block = upkeep::creating(call.ruby, move || make(&context, size, alignment.unwrap_or(0)))?;
    let address = block.address();
    Ok((Lease::on(call.ruby, block), address, size))
}

fn allocate_svm(call: &Call) -> Result<(Value, usize, usize)> {
    let flags = Options::new(call.arg(2))?.flags()?;
    allocate(call, move |context, size, alignment| context.svm(flags, size, alignment))
}

/// `Native.allocate_usm(context, size, options, device, shared?)`
fn allocate_usm(call: &Call) -> Result<(Value, usize, usize)> {
    let (device, shared) = (optional(call.arg(3), object::<Device>)?, call.arg(4).to_bool());
    let more = properties(Options::new(call.arg(2))?.get(key!("properties"))?)?;
    allocate(call, move |context, size, alignment| {
        context.usm(device.as_deref(), shared, more.as_deref(), size, alignment)
    })
}

fn block(context: &Arc<Context>, sharing: Sharing, pointer: Value) -> Result<Arc<Block>> {
    Ok(Block::starting_at(context, sharing, &host::lend(pointer, Access::Source)?)?)
}

/// `Native.free_shared(context, pointer, usm?)`, which gives the address.
fn free(call: &Call) -> Result<usize> {
    let block = block(&object(call.arg(0))?, if call.arg(2).to_bool() { Usm } else { Svm }, call.arg(1))?;
    // A command on a detour may use it, and is on no queue yet.
    wait::idle(call.ruby, &[])?;
    block.free();
    Ok(block.address())
}

/// `Native.enqueue_free(queue, pointers, options, callback)`
fn enqueue_free(call: &Call) -> Result<Value> {
    let ticket = optional(call.arg(3), |id| number(id, "a callback"))?.map(|id| Arc::new(Ticket::blocking(id)));
    let context = object::<Queue>(call.arg(0))?.context().clone();
    let blocks = list(call.arg(1), |pointer| block(&context, Svm, pointer))?;
    let event = submit(call.arg(0), Options::new(call.arg(2))?, move |next| next.free_svm(&blocks, ticket.as_ref()))?;
    Ok(wrap(call.ruby, event))
}

/// The size that the options give, or else all that is known to be there.
fn size(options: Options, available: usize) -> Result<usize> {
    match options.size(key!("size"))? {
        Some(size) => Ok(size),
        None if available < isize::MAX as usize => Ok(available),
        None => Err(Error::invalid("the pointer's size is unknown, so :size is needed").into()),
    }
}

/// The pointer that comes first, the options at `at`, and the size.
fn target(call: &Call, at: usize) -> Result<(Host, Options, usize)> {
    let (host, options) = (host::lend(call.arg(0), Access::Target)?, Options::new(call.arg(at))?);
    size(options, host.length()).map(|size| (host, options, size))
}

fn copy(call: &Call, sharing: Sharing) -> Result<Value> {
    let options = Options::new(call.arg(2))?;
    let blocking = options.is_set(key!("blocking", "blocking_copy"))?;
    let event = {
        let (to, from) = (host::lend(call.arg(0), Access::Target)?, host::lend(call.arg(1), Access::Source)?);
        let size = size(options, to.length().min(from.length()))?;
        submit(call.this, options, move |next| next.copy_shared(sharing, &to, &from, size))?
    };
    conclude(call.ruby, event, blocking)
}

fn fill(call: &Call, sharing: Sharing) -> Result<Value> {
    let (host, options, size) = target(call, 2)?;
    let pattern = pattern(call.arg(1), options)?;
    let size = if options.is_set(key!("size"))? { size } else { size - size % pattern.len() };
    enqueue(call, options, move |next| next.fill_shared(sharing, &host, &pattern, size))
}

fn map(call: &Call) -> Result<Value> {
    let ((host, options, size), flags) = (target(call, 2)?, flags(call.arg(1))?);
    let blocking = options.is_set(key!("blocking", "blocking_map"))?;
    conclude(call.ruby, submit(call.this, options, move |next| next.map_svm(&host, flags, size))?, blocking)
}

fn unmap(call: &Call) -> Result<Value> {
    let host = host::lend(call.arg(0), Access::Target)?;
    enqueue(call, Options::new(call.arg(1))?, move |next| next.unmap_svm(&host))
}

fn migrate_svm(call: &Call) -> Result<Value> {
    let (hosts, options) =
        (list(call.arg(0), |pointer| host::lend(pointer, Access::Target))?, Options::new(call.arg(1))?);
    let sizes = optional(options.get(key!("sizes"))?, |sizes| list(sizes, |size| number(size, "a size")))?;
    let (sizes, flags) = (sizes.unwrap_or(vec![0; hosts.len()]), options.flags()?);
    if sizes.len() < hosts.len() {
        return Err(Error::invalid(format!("{} sizes were given for {} pointers", sizes.len(), hosts.len())).into());
    }
    let parts: Vec<_> = hosts.into_iter().zip(sizes).collect();
    enqueue(call, options, move |next| next.migrate_svm(&parts, flags))
}

fn migrate_usm(call: &Call) -> Result<Value> {
    let (host, options, size) = target(call, 1)?;
    let flags = options.flags()?;
    enqueue(call, options, move |next| next.migrate_usm(&host, size, flags))
}

fn advise_usm(call: &Call) -> Result<Value> {
    let ((host, options, size), advice) = (target(call, 2)?, number(call.arg(1), "the advice")?);
    enqueue(call, options, move |next| next.advise_usm(&host, size, advice))
}

pub fn define(ruby: &Ruby) -> Defined {
    methods!(ruby, QUEUE,
        "enqueue_svm_memcpy" 2..=3 => |call| copy(call, Svm),
        "enqueue_svm_memfill" 2..=3 => |call| fill(call, Svm),
        "enqueue_svm_map" 2..=3 => map,
        "enqueue_svm_unmap" 1..=2 => unmap,
        "enqueue_svm_migrate_mem" 1..=2 => migrate_svm,
        "enqueue_memcpy_intel" 2..=3 => |call| copy(call, Usm),
        "enqueue_mem_fill_intel" 2..=3 => |call| fill(call, Usm),
        "enqueue_migrate_mem_intel" 1..=2 => migrate_usm,
        "enqueue_mem_advise_intel" 2..=3 => advise_usm,
    )?;
    methods!(ruby, Native,
        "allocate_svm" 3..=3 => allocate_svm,
        "allocate_usm" 5..=5 => allocate_usm,
        "free_shared" 3..=3 => free,
        "enqueue_free" 4..=4 => enqueue_free,
        "shared_address" 1..=1 => |call| Ok(host::lend(call.arg(0), Access::Source)?.address()),
    )
}

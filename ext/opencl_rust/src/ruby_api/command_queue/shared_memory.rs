//! Commands on SVM and USM.

use super::contents::WaitOptions;
use crate::convert::lists::{Flags, WaitList, list};
use crate::convert::text::pattern;
use crate::host_memory::{Access, lend};
use crate::ruby::error::{Error, Result};
use crate::runtime::commands::{enqueue, submit, wait_if};
use crate::runtime::method::Defined;
use magnus::{Ruby, Value};
use opencl_core::callback::CallbackId;
use opencl_core::{Event, HostMemory, Queue, Sharing, command};
use std::sync::Arc;

options! {
    struct CopyOptions {
        size: Option<usize>,
        blocking | blocking_copy: bool,
        event_wait_list: WaitList,
    }

    struct FillOptions {
        size: Option<usize>,
        pattern_size: Option<usize>,
        event_wait_list: WaitList,
    }

    struct MapOptions {
        size: Option<usize>,
        blocking | blocking_map: bool,
        event_wait_list: WaitList,
    }

    struct MigrateSvmOptions {
        sizes: Option<Vec<usize>>,
        flags: Flags,
        event_wait_list: WaitList,
    }

    struct MigrateUsmOptions {
        size: Option<usize>,
        flags: Flags,
        event_wait_list: WaitList,
    }

    struct AdviseOptions {
        size: Option<usize>,
        event_wait_list: WaitList,
    }
}

/// The size that was given, or else all that is known to be there.
fn size_or_all(size: Option<usize>, available: usize) -> Result<usize> {
    match size {
        Some(size) => Ok(size),
        None if available < isize::MAX as usize => Ok(available),
        None => Err(Error::invalid(
            "the pointer's size is unknown, so :size is needed",
        )),
    }
}

/// Memory that the queue's devices can reach by its address.
fn shared(queue: &Queue, pointer: Value) -> Result<HostMemory> {
    let host = lend(pointer, Access::Target)?;
    queue.context().check_shared(&host)?;
    Ok(host)
}

/// The commands that SVM and USM have in common are generic over this.
const fn sharing(is_usm: bool) -> Sharing {
    if is_usm { Sharing::Usm } else { Sharing::Svm }
}

fn copy<const USM: bool>(
    ruby: &Ruby,
    queue: Arc<Queue>,
    dst: Value,
    src: Value,
    options: CopyOptions,
) -> Result<Arc<Event>> {
    let dst = lend(dst, Access::Target)?;
    let src = lend(src, Access::Source)?;
    let size = size_or_all(options.size, dst.length().min(src.length()))?;
    let event = enqueue(ruby, queue, options.event_wait_list, move |command| {
        command.copy_shared(sharing(USM), &dst, &src, size)
    })?;
    wait_if(ruby, options.blocking, event)
}

fn fill<const USM: bool>(
    ruby: &Ruby,
    queue: Arc<Queue>,
    pointer: Value,
    value: Value,
    options: FillOptions,
) -> Result<Arc<Event>> {
    let host = shared(&queue, pointer)?;
    let available = size_or_all(options.size, host.length())?;
    let pattern = pattern(value, options.pattern_size)?;
    let size = options
        .size
        .unwrap_or(available - available % pattern.len());
    enqueue(ruby, queue, options.event_wait_list, move |command| {
        command.fill_shared(sharing(USM), &host, &pattern, size)
    })
}

fn map(
    ruby: &Ruby,
    queue: Arc<Queue>,
    pointer: Value,
    flags: Flags,
    options: MapOptions,
) -> Result<Arc<Event>> {
    let host = shared(&queue, pointer)?;
    let size = size_or_all(options.size, host.length())?;
    let event = enqueue(ruby, queue, options.event_wait_list, move |command| {
        command.map_svm(&host, flags.0, size)
    })?;
    wait_if(ruby, options.blocking, event)
}

fn unmap(
    ruby: &Ruby,
    queue: Arc<Queue>,
    pointer: Value,
    options: WaitOptions,
) -> Result<Arc<Event>> {
    let host = shared(&queue, pointer)?;
    enqueue(ruby, queue, options.event_wait_list, move |command| {
        command.unmap_svm(&host)
    })
}

fn migrate_svm(
    ruby: &Ruby,
    queue: Arc<Queue>,
    pointers: Value,
    options: MigrateSvmOptions,
) -> Result<Arc<Event>> {
    let hosts = list(pointers, |pointer| shared(&queue, pointer))?;
    let sizes = options.sizes.unwrap_or(vec![0; hosts.len()]);
    if sizes.len() < hosts.len() {
        return Err(Error::invalid(format!(
            "{} sizes were given for {} pointers",
            sizes.len(),
            hosts.len()
        )));
    }
    let parts: Vec<_> = hosts.into_iter().zip(sizes).collect();
    enqueue(ruby, queue, options.event_wait_list, move |command| {
        command.migrate_svm(&parts, options.flags.0)
    })
}

fn migrate_usm(
    ruby: &Ruby,
    queue: Arc<Queue>,
    pointer: Value,
    options: MigrateUsmOptions,
) -> Result<Arc<Event>> {
    let host = shared(&queue, pointer)?;
    let size = size_or_all(options.size, host.length())?;
    enqueue(ruby, queue, options.event_wait_list, move |command| {
        command.migrate_usm(&host, size, options.flags.0)
    })
}

fn advise_usm(
    ruby: &Ruby,
    queue: Arc<Queue>,
    pointer: Value,
    advice: u32,
    options: AdviseOptions,
) -> Result<Arc<Event>> {
    let host = shared(&queue, pointer)?;
    let size = size_or_all(options.size, host.length())?;
    enqueue(ruby, queue, options.event_wait_list, move |command| {
        command.advise_usm(&host, size, advice)
    })
}

fn free(
    ruby: &Ruby,
    queue: Arc<Queue>,
    pointers: Value,
    options: WaitOptions,
    callback: Option<usize>,
) -> Result<Arc<Event>> {
    let callback = callback.map(|id| Arc::new(CallbackId::blocking(id)));
    let allocations = list(pointers, |pointer| {
        let host = lend(pointer, Access::Source)?;
        Ok(queue.context().allocation_at(Sharing::Svm, &host)?)
    })?;
    submit(
        ruby,
        queue,
        options.event_wait_list,
        move |queue, events| command::enqueue_free(queue, events, &allocations, callback.as_ref()),
    )
}

pub fn define(ruby: &Ruby) -> Defined {
    methods!(ruby, QUEUE,
        "enqueue_svm_memcpy" => copy::<false>,
        "enqueue_svm_memfill" => fill::<false>,
        "enqueue_svm_map" => map,
        "enqueue_svm_unmap" => unmap,
        "enqueue_svm_migrate_mem" => migrate_svm,
        "enqueue_memcpy_intel" => copy::<true>,
        "enqueue_mem_fill_intel" => fill::<true>,
        "enqueue_migrate_mem_intel" => migrate_usm,
        "enqueue_mem_advise_intel" => advise_usm,
    )?;
    methods!(ruby, Native, "enqueue_free" => free,)
}

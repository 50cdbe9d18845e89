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

type Done = Result<Arc<Event>>;

options! {
    struct CopyOptions { size: Option<usize>, blocking | blocking_copy: bool, event_wait_list: WaitList }
    struct FillOptions { size: Option<usize>, pattern_size: Option<usize>, event_wait_list: WaitList }
    struct MapOptions { size: Option<usize>, blocking | blocking_map: bool, event_wait_list: WaitList }
    struct MigrateSvmOptions { sizes: Option<Vec<usize>>, flags: Flags, event_wait_list: WaitList }
    struct MigrateUsmOptions { size: Option<usize>, flags: Flags, event_wait_list: WaitList }
    struct AdviseOptions { size: Option<usize>, event_wait_list: WaitList }
}

/// The size that was given, or else all that is known to be there.
fn size_or_all(size: Option<usize>, available: usize) -> Result<usize> {
    let known = Some(available).filter(|available| *available < isize::MAX as usize);
    size.or(known)
        .ok_or_else(|| Error::invalid("the pointer's size is unknown, so :size is needed"))
}

/// Memory that the queue's devices can reach by its address.
fn shared(queue: &Queue, pointer: Value) -> Result<HostMemory> {
    let host = lend(pointer, Access::Target)?;
    Ok(queue.context().reach(&host).map(|_| host)?)
}

fn sized(queue: &Queue, pointer: Value, size: Option<usize>) -> Result<(usize, HostMemory)> {
    let host = shared(queue, pointer)?;
    Ok((size_or_all(size, host.length())?, host))
}

fn copy<const USM: bool>(
    ruby: &Ruby,
    queue: Arc<Queue>,
    to: Value,
    from: Value,
    options: CopyOptions,
) -> Done {
    let (to, from) = (lend(to, Access::Target)?, lend(from, Access::Source)?);
    let (size, sharing) = (
        size_or_all(options.size, to.length().min(from.length()))?,
        Sharing::usm_if(USM),
    );
    let event = enqueue(ruby, queue, options.event_wait_list, move |it| {
        it.copy_shared(sharing, &to, &from, size)
    })?;
    wait_if(ruby, options.blocking, event)
}

fn fill<const USM: bool>(
    ruby: &Ruby,
    queue: Arc<Queue>,
    pointer: Value,
    value: Value,
    options: FillOptions,
) -> Done {
    let ((size, host), pattern) = (
        sized(&queue, pointer, options.size)?,
        pattern(value, options.pattern_size)?,
    );
    let (size, sharing) = (
        options.size.unwrap_or(size - size % pattern.len()),
        Sharing::usm_if(USM),
    );
    enqueue(ruby, queue, options.event_wait_list, move |command| {
        command.fill_shared(sharing, &host, &pattern, size)
    })
}

fn map(ruby: &Ruby, queue: Arc<Queue>, pointer: Value, flags: Flags, options: MapOptions) -> Done {
    let (size, host) = sized(&queue, pointer, options.size)?;
    let event = enqueue(ruby, queue, options.event_wait_list, move |command| {
        command.map_svm(&host, flags.0, size)
    })?;
    wait_if(ruby, options.blocking, event)
}

fn unmap(ruby: &Ruby, queue: Arc<Queue>, pointer: Value, options: WaitOptions) -> Done {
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
) -> Done {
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

fn migrate_usm(ruby: &Ruby, queue: Arc<Queue>, pointer: Value, options: MigrateUsmOptions) -> Done {
    let (size, host) = sized(&queue, pointer, options.size)?;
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
) -> Done {
    let (size, host) = sized(&queue, pointer, options.size)?;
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
) -> Done {
    let callback = callback.map(|id| Arc::new(CallbackId::blocking(id)));
    let allocations = list(pointers, |it| {
        Ok(queue
            .context()
            .allocation_at(Sharing::Svm, &lend(it, Access::Source)?)?)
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

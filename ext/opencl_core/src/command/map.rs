//! Mappings, which their memory object lists until they are ended.

use super::submit::submit;
use crate::driver::enqueue::{Enqueue, Enqueued};
use crate::driver::handle::RawHandle;
use crate::driver::host::{HostMemory, HostOrigin};
use crate::driver::mem::Memory;
use crate::driver::transfers::Mapping;
use crate::error::{Error, Result};
use crate::flags::MemFlags;
use crate::generated as cl;
use crate::objects::event::Event;
use crate::objects::mem::{Mapped, Mem};
use crate::objects::queue::Queue;
use crate::process::lock;
use std::sync::Arc;

/// Has `command` map a part of `mem`.
pub fn map(
    queue: &Arc<Queue>,
    events: &[Arc<Event>],
    mem: &Mem,
    command: impl FnOnce(Enqueue, &mut Mapping) -> Result<Enqueued>,
) -> Result<(Arc<Event>, Mapping)> {
    let mut mapping = Mapping::default();
    let event = submit(queue, events, |enqueue| command(enqueue, &mut mapping))?;
    lock(&mem.mappings).push(Mapped {
        address: mapping.address,
        event: event.clone(),
        unmap: unmap_dropped,
        _watch: mem.raw().watch(),
    });
    Ok((event, mapping))
}

/// Page-locked memory, which a GPU reaches directly. It can be used once the event has completed.
pub fn pinned_memory(queue: &Arc<Queue>, size: usize) -> Result<(HostMemory, Arc<Event>)> {
    let flags = MemFlags::from_bits_retain(cl::MEM_ALLOC_HOST_PTR.into());
    let mem = queue.context().buffer(None, flags, size, None)?;
    let mut host = None;
    let (event, _) = map(queue, &[], &mem, |enqueue, mapping| {
        let (enqueued, mapped) = enqueue.map_private(&mem, mapping)?;
        host = Some(mapped);
        Ok(enqueued)
    })?;
    Ok((host.expect("the buffer was mapped"), event))
}

pub fn unmap(
    queue: &Arc<Queue>,
    events: &[Arc<Event>],
    mem: &Arc<Mem>,
    host: &HostMemory,
) -> Result<Arc<Event>> {
    let address = host.address();
    let map = lock(&mem.mappings)
        .iter()
        .rfind(|mapped| mapped.address == address)
        .map(|mapped| mapped.event.clone());
    if map.is_none() && host.origin() != HostOrigin::Foreign {
        return Err(Error::invalid(
            "the pointer is not a current mapping of the memory object",
        ));
    }
    let event = submit(queue, &after_map(events, map.as_ref()), |command| {
        command.unmap(mem, address)
    })?;
    if let Some(map) = &map {
        // Bound to a name, so that it is dropped after the list is unlocked.
        let _ended = lock(&mem.mappings)
            .extract_if(.., |mapped| Arc::ptr_eq(map, &mapped.event))
            .next();
    }
    Ok(event)
}

fn unmap_dropped(mem: &RawHandle, mapped: &Mapped) {
    if let Some(queue) = mapped.event.queue() {
        let events = after_map(&[], Some(&mapped.event));
        let _ = submit(queue, &events, |command| {
            command.unmap_dropped(mem, mapped.address)
        });
    }
}

/// An unmap that overtook its `map` would crash PoCL, so it waits for it.
fn after_map(events: &[Arc<Event>], map: Option<&Arc<Event>>) -> Vec<Arc<Event>> {
    let mut events = events.to_vec();
    if let Some(map) = map
        && !map.is_done()
    {
        events.push(map.clone());
    }
    events
}

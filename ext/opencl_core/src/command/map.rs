//! Mappings, which their memory object lists until they are ended.

use super::submit::submit;
use crate::driver::enqueue::{Enqueue, Enqueued};
use crate::driver::handle::RawHandle;
use crate::driver::host::{HostMemory, HostOrigin};
use crate::driver::mem::Memory;
use crate::driver::transfers::Mapping;
use crate::error::{Error, Result};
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
    let (address, _watch) = (mapping.address, mem.raw().watch());
    lock(&mem.mappings).push(Mapped {
        address,
        event: event.clone(),
        unmap: unmap_dropped,
        _watch,
    });
    Ok((event, mapping))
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
        .rfind(|it| it.address == address)
        .map(|it| it.event.clone());
    if map.is_none() && host.origin() != HostOrigin::Foreign {
        return Err(Error::invalid(
            "the pointer is not a current mapping of the memory object",
        ));
    }
    let event = submit(queue, &after_map(events, map.as_ref()), |command| {
        command.unmap(mem, address)
    })?;
    let is_ended = |it: &mut Mapped| map.as_ref().is_some_and(|map| Arc::ptr_eq(map, &it.event));
    let _ended: Vec<_> = lock(&mem.mappings).extract_if(.., is_ended).collect();
    Ok(event)
}

fn unmap_dropped(mem: &RawHandle, Mapped { address, event, .. }: &Mapped) {
    if let Some(queue) = event.queue() {
        let _ = submit(queue, &after_map(&[], Some(event)), |command| {
            command.unmap_dropped(mem, *address)
        });
    }
}

/// An unmap that overtook its `map` would crash PoCL, so it waits for it.
fn after_map(events: &[Arc<Event>], map: Option<&Arc<Event>>) -> Vec<Arc<Event>> {
    events
        .iter()
        .chain(map.filter(|map| !map.is_done()))
        .cloned()
        .collect()
}

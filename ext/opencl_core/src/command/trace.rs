//! The commands of the queues that were made while a trace was on.

use crate::error::{Error, Result};
use crate::geometry::linear::NdRange;
use crate::objects::event::Event;
use crate::objects::queue::{Queue, Traced};
use crate::process::lock;
use std::mem::take;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Mutex};

pub struct Record {
    pub event: Arc<Event>,
    pub bytes: Option<usize>,
    /// A launch's kernel name and global work size.
    pub kernel: Option<(String, Vec<usize>)>,
}

struct Trace {
    /// How many times a trace has started or stopped, so odd while one is on.
    changes: AtomicUsize,
    records: Mutex<Vec<Record>>,
}

static TRACE: Trace = Trace {
    changes: AtomicUsize::new(0),
    records: Mutex::new(Vec::new()),
};

/// The number of the trace that is on.
fn current() -> Option<usize> {
    let changes = TRACE.changes.load(Relaxed);
    (changes % 2 == 1).then_some(changes)
}

/// Which traces are to show a queue that the program makes now.
pub fn for_new_queue() -> Traced {
    current().map_or(Traced::Missed, Traced::During)
}

/// Whether a trace is on that does not show this queue of the program's.
pub fn misses(queue: &Queue) -> bool {
    current().is_some() && queue.traced() != Traced::Never && !shows(queue)
}

/// Whether the queue's commands now go to its twin.
pub(super) fn needs_twin(queue: &Queue) -> bool {
    queue.traced() == Traced::Always && current().is_some()
}

fn shows(queue: &Queue) -> bool {
    match queue.traced() {
        Traced::Never | Traced::Missed => false,
        Traced::During(number) => current() == Some(number),
        Traced::Always => current().is_some(),
    }
}

pub(super) fn record(queue: &Queue, event: &Arc<Event>, bytes: Option<usize>) {
    if shows(queue) {
        lock(&TRACE.records).push(Record {
            event: event.clone(),
            bytes,
            kernel: None,
        });
    }
}

/// Says which kernel the command of `event` launched.
pub(super) fn record_kernel(queue: &Queue, event: &Arc<Event>, kernel: &str, range: &NdRange) {
    if shows(queue)
        && let Some(record) = lock(&TRACE.records)
            .iter_mut()
            .rfind(|record| Arc::ptr_eq(&record.event, event))
    {
        record.kernel = Some((kernel.into(), range.global[..range.dimensions()].to_vec()));
    }
}

pub fn start() -> Result<()> {
    if current().is_some() {
        return Err(Error::unsupported("a trace is already being recorded"));
    }
    TRACE.changes.fetch_add(1, Relaxed);
    Ok(())
}

pub fn stop() -> Vec<Record> {
    if current().is_some() {
        TRACE.changes.fetch_add(1, Relaxed);
    }
    take(&mut *lock(&TRACE.records))
}

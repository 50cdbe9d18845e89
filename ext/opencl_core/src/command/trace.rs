//! The commands of the queues that were made while a trace was on.

use crate::error::{Error, Result};
use crate::geometry::linear::Range;
use crate::objects::event::Event;
use crate::objects::queue::Queue;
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

/// In place of a number, for a queue that every trace shows.
pub const EVERY: usize = usize::MAX;

/// The number of the trace that is on, or 0.
pub fn current() -> usize {
    Some(TRACE.changes.load(Relaxed))
        .filter(|changes| changes % 2 == 1)
        .unwrap_or(0)
}

/// Whether a trace is on that does not show this queue of the program's.
pub fn misses(queue: &Queue) -> bool {
    current() != 0 && queue.trace.is_some() && !shows(queue)
}

fn shows(queue: &Queue) -> bool {
    current() != 0 && [Some(current()), Some(EVERY)].contains(&queue.trace)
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
pub(super) fn name(queue: &Queue, event: &Arc<Event>, kernel: &str, range: &Range) {
    if shows(queue)
        && let Some(record) = lock(&TRACE.records)
            .iter_mut()
            .rfind(|record| Arc::ptr_eq(&record.event, event))
    {
        record.kernel = Some((kernel.into(), range.global[..range.dimensions()].to_vec()));
    }
}

pub fn start() -> Result<()> {
    if current() != 0 {
        return Err(Error::unsupported("a trace is already being recorded"));
    }
    TRACE.changes.fetch_add(1, Relaxed);
    Ok(())
}

pub fn stop() -> Vec<Record> {
    TRACE
        .changes
        .fetch_add(usize::from(current() != 0), Relaxed);
    take(&mut *lock(&TRACE.records))
}

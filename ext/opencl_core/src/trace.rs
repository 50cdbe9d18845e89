//! The commands of the queues that were made while a trace was on.

use crate::uses::Uses;
use crate::{Error, Event, Result, lock};
use std::mem::take;
use std::sync::{Arc, Mutex, Weak};

pub struct Record {
    pub event: Arc<Event>,
    pub bytes: Option<usize>,
    /// A launch's kernel name and global work size.
    pub kernel: Option<(String, Vec<usize>)>,
}

#[derive(Default)]
pub(crate) struct Trace(Mutex<Vec<Record>>);

static CURRENT: Mutex<Option<Arc<Trace>>> = Mutex::new(None);

impl Trace {
    #[cold]
    pub fn record(&self, event: &Arc<Event>, uses: &Uses) {
        let kernel =
            uses.kernel.map(|(kernel, range)| (kernel.name().to_owned(), range.global[..range.dimensions()].to_vec()));
        lock(&self.0).push(Record { event: event.clone(), bytes: uses.bytes, kernel });
    }
}

pub(crate) fn current() -> Option<Weak<Trace>> {
    lock(&CURRENT).as_ref().map(Arc::downgrade)
}

pub fn start() -> Result<()> {
    match &mut *lock(&CURRENT) {
        Some(_) => return Err(Error::unsupported("a trace is already being recorded")),
        current => *current = Some(Arc::default()),
    }
    Ok(())
}

pub fn stop() -> Vec<Record> {
    let trace = lock(&CURRENT).take();
    trace.map(|trace| take(&mut *lock(&trace.0))).unwrap_or_default()
}

//! Callbacks as plain data. Driver threads post notices; the program's own threads take them.

use crate::lock;
use std::collections::VecDeque;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Condvar, Mutex, OnceLock, PoisonError, mpsc};
use std::thread::{self, ThreadId};
use std::time::Duration;

pub enum Body {
    /// The callback will not be called again.
    Retired,
    /// An event's status; 0 for the callbacks that have nothing to say.
    Fired(i32),
    /// A context's error text and private data.
    Report(Vec<u8>, Vec<u8>),
    /// A native kernel's arguments.
    Run(Vec<u8>),
}

pub struct Notice {
    pub id: usize,
    pub body: Body,
    /// A driver thread waits until this is dropped.
    pub reply: Option<mpsc::Sender<()>>,
    thread: ThreadId,
    /// Only the thread that posted it may take it.
    private: bool,
}

static NOTICES: Mutex<VecDeque<Notice>> = Mutex::new(VecDeque::new());
static POSTED: Condvar = Condvar::new();
static BLOCKING: AtomicUsize = AtomicUsize::new(0);
static IN_PLACE: OnceLock<InPlace> = OnceLock::new();

/// How a thread that would stop all others by waiting runs a callback itself.
pub struct InPlace {
    pub is_needed: fn() -> bool,
    pub deliver: fn(),
}

/// Stands for a callback that the driver may still call, and retires it when dropped.
pub struct Ticket {
    pub(crate) id: usize,
    blocking: bool,
}

impl Ticket {
    pub fn new(id: usize) -> Self {
        Self { id, blocking: false }
    }

    /// For a callback whose end the driver must wait for.
    pub fn blocking(id: usize) -> Self {
        BLOCKING.fetch_add(1, Relaxed);
        Self { id, blocking: true }
    }
}

impl Drop for Ticket {
    fn drop(&mut self) {
        BLOCKING.fetch_sub(usize::from(self.blocking), Relaxed);
        post(self.id, Body::Retired);
    }
}

pub(crate) fn any_blocking() -> bool {
    BLOCKING.load(Relaxed) > 0
}

pub(crate) fn post(id: usize, body: Body) {
    send(id, body, None, false);
}

/// Posts a notice and waits until it has been dealt with.
pub(crate) fn post_and_wait(id: usize, body: Body) {
    let (reply, replied) = mpsc::channel();
    let in_place = IN_PLACE.get().filter(|in_place| (in_place.is_needed)());
    send(id, body, Some(reply), in_place.is_some());
    match in_place {
        Some(in_place) => (in_place.deliver)(),
        None => _ = replied.recv(),
    }
}

fn send(id: usize, body: Body, reply: Option<mpsc::Sender<()>>, private: bool) {
    if crate::is_live() {
        lock(&NOTICES).push_back(Notice { id, body, reply, thread: thread::current().id(), private });
        POSTED.notify_all();
    }
}

pub fn install(in_place: InPlace) {
    let _ = IN_PLACE.set(in_place);
}

/// The oldest notice; with `own`, the oldest that this thread posted.
pub fn take(own: bool) -> Option<Notice> {
    if !crate::is_live() {
        return None;
    }
    let mut notices = lock(&NOTICES);
    let at = notices
        .iter()
        .position(|notice| if own { notice.thread == thread::current().id() } else { !notice.private })?;
    notices.remove(at)
}

/// Sleeps until there is a notice, or for `timeout`, and says whether there is one.
pub fn wait(timeout: Duration) -> bool {
    let woken = POSTED.wait_timeout_while(lock(&NOTICES), timeout, |notices| notices.is_empty());
    !woken.unwrap_or_else(PoisonError::into_inner).0.is_empty()
}

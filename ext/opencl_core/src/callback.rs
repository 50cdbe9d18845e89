//! Callbacks as plain data. Driver threads post messages; the program's own threads take them and run the code.

use crate::process::{is_live, lock};
use std::cell::Cell;
use std::collections::BTreeMap;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Condvar, Mutex, OnceLock, PoisonError, mpsc};
use std::thread::{self, ThreadId};
use std::time::Duration;

pub enum CallbackMessage {
    /// The callback will not be called again.
    Ended,
    /// An event's status; 0 for the callbacks that have nothing to say.
    Called(i32),
    /// A context's error text and private data.
    Report(Vec<u8>, Vec<u8>),
    /// A native kernel's arguments.
    Run(Vec<u8>),
}

struct Posted {
    id: usize,
    message: CallbackMessage,
    thread: ThreadId,
    /// Only the thread that posted it may take it.
    private: bool,
}

struct Messages {
    /// By serial number, so oldest first.
    posted: BTreeMap<u64, Posted>,
    count: u64,
    /// By callback: a driver thread waits until its sender is dropped.
    waiting: BTreeMap<usize, mpsc::Sender<()>>,
}

/// How a thread that would stop all others by waiting runs a callback itself.
pub struct InPlace {
    pub is_needed: fn() -> bool,
    pub deliver: fn(),
}

struct Callbacks {
    messages: Mutex<Messages>,
    posted: Condvar,
    /// How many callbacks the driver will have to wait for.
    blocking: AtomicUsize,
    in_place: OnceLock<InPlace>,
}

static CALLBACKS: Callbacks = Callbacks {
    messages: Mutex::new(Messages {
        posted: BTreeMap::new(),
        count: 0,
        waiting: BTreeMap::new(),
    }),
    posted: Condvar::new(),
    blocking: AtomicUsize::new(0),
    in_place: OnceLock::new(),
};

thread_local! {
    /// The serial number below which this thread has no message of its own left.
    static SEARCHED: Cell<u64> = const { Cell::new(0) };
}

/// The number of a callback that the driver may still call. Dropping it posts [`CallbackMessage::Ended`].
pub struct CallbackId {
    pub(crate) number: usize,
    blocking: bool,
}

impl CallbackId {
    pub fn new(number: usize) -> Self {
        Self {
            number,
            blocking: false,
        }
    }

    /// For a callback whose end the driver must wait for.
    pub fn blocking(number: usize) -> Self {
        CALLBACKS.blocking.fetch_add(1, Relaxed);
        Self {
            number,
            blocking: true,
        }
    }
}

impl Drop for CallbackId {
    fn drop(&mut self) {
        if self.blocking {
            CALLBACKS.blocking.fetch_sub(1, Relaxed);
        }
        post(self.number, CallbackMessage::Ended);
    }
}

pub(crate) fn any_blocking() -> bool {
    CALLBACKS.blocking.load(Relaxed) > 0
}

pub(crate) fn post(id: usize, message: CallbackMessage) {
    send(id, message, None, false);
}

/// Posts a message, and waits for the [`reply`].
pub(crate) fn post_and_wait(id: usize, message: CallbackMessage) {
    let (reply, replied) = mpsc::channel();
    let in_place = CALLBACKS
        .in_place
        .get()
        .filter(|in_place| (in_place.is_needed)());
    send(id, message, Some(reply), in_place.is_some());
    match in_place {
        Some(in_place) => (in_place.deliver)(),
        None => while replied.recv().is_ok() {},
    }
}

fn send(id: usize, message: CallbackMessage, reply: Option<mpsc::Sender<()>>, private: bool) {
    if !is_live() {
        return;
    }
    let posted = Posted {
        id,
        message,
        thread: thread::current().id(),
        private,
    };
    let mut messages = lock(&CALLBACKS.messages);
    if let Some(reply) = reply {
        messages.waiting.insert(id, reply);
    }
    let serial = messages.count;
    messages.posted.insert(serial, posted);
    messages.count += 1;
    CALLBACKS.posted.notify_all();
}

/// Lets the driver go on, if it is waiting for that callback.
pub fn reply(id: usize) {
    if is_live() {
        lock(&CALLBACKS.messages).waiting.remove(&id);
    }
}

pub fn install(in_place: InPlace) {
    let _ = CALLBACKS.in_place.set(in_place);
}

/// The oldest message that any thread may take, and its callback's number.
pub fn take() -> Option<(usize, CallbackMessage)> {
    if !is_live() {
        return None;
    }
    let mut messages = lock(&CALLBACKS.messages);
    let (&serial, _) = messages.posted.iter().find(|(_, posted)| !posted.private)?;
    let posted = messages.posted.remove(&serial)?;
    Some((posted.id, posted.message))
}

/// The oldest message that this thread posted, and its callback's number.
pub fn take_own() -> Option<(usize, CallbackMessage)> {
    if !is_live() {
        return None;
    }
    let this_thread = thread::current().id();
    let mut messages = lock(&CALLBACKS.messages);
    let mut unsearched = messages.posted.range(SEARCHED.get()..);
    let Some((&serial, _)) = unsearched.find(|(_, posted)| posted.thread == this_thread) else {
        SEARCHED.set(messages.count);
        return None;
    };
    SEARCHED.set(serial);
    let posted = messages.posted.remove(&serial)?;
    Some((posted.id, posted.message))
}

/// Sleeps until there is a message, or for `timeout`, and says whether there is one.
pub fn wait(timeout: Duration) -> bool {
    let messages = lock(&CALLBACKS.messages);
    let (messages, _) = CALLBACKS
        .posted
        .wait_timeout_while(messages, timeout, |messages| messages.posted.is_empty())
        .unwrap_or_else(PoisonError::into_inner);
    !messages.posted.is_empty()
}

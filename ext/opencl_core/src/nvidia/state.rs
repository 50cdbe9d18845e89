//! What is known of the driver. Its lock is shared by every context, so there is one of these for the process.

use crate::process::is_live;
use std::cell::Cell;
use std::sync::atomic::Ordering::{Acquire, Release};
use std::sync::atomic::{AtomicBool, AtomicUsize};
use std::sync::{Mutex, mpsc};

pub(super) type Job = Box<dyn FnOnce() + Send>;

pub(super) struct State {
    /// The slots that pending commands have reserved.
    pub reserved: AtomicUsize,
    /// Set while there is a [`DriverLock`].
    pub locked: AtomicBool,
    /// The releases that need the driver's lock, and those that need an idle device; oldest first.
    pub postponed: Mutex<[Vec<Job>; 2]>,
    pub any_postponed: AtomicBool,
    pub worker: Mutex<Option<mpsc::Sender<Job>>>,
}

pub(super) static STATE: State = State {
    reserved: AtomicUsize::new(0),
    locked: AtomicBool::new(false),
    postponed: Mutex::new([Vec::new(), Vec::new()]),
    any_postponed: AtomicBool::new(false),
    worker: Mutex::new(None),
};

thread_local! {
    /// Whether this thread's calls are made even if they might block.
    pub(super) static MAY_BLOCK: Cell<bool> = const { Cell::new(false) };
}

/// The right to block in the driver, which one call has at a time. Until it is dropped, no other call is made.
pub struct DriverLock(());

impl DriverLock {
    pub fn take() -> Option<Self> {
        let was_taken = STATE.locked.swap(true, Acquire);
        if was_taken { None } else { Some(Self(())) }
    }

    pub fn is_taken() -> bool {
        STATE.locked.load(Acquire) && is_live()
    }
}

impl Drop for DriverLock {
    fn drop(&mut self) {
        STATE.locked.store(false, Release);
    }
}

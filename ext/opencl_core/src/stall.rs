//! Keeping callers out of the driver calls that wait for running kernels.
//!
//! NVIDIA's driver stalls inside many calls that should return at once: when its ring of commands is full, at the
//! first launch of a kernel or with a buffer, at the release of a buffer, and more. Meanwhile it holds a lock that most
//! other calls need. So each pending command owes a [`toll`], and a call goes ahead only while the sum shows that
//! nothing can stall. Otherwise it fails with [`Error::would_stall`], and the caller repeats it in a [`Turn`], on a
//! thread that may wait. Releases cannot fail, so they are put off instead.

use crate::{Error, Handle, Result, lock, pending};
use std::cell::Cell;
use std::collections::BTreeSet;
use std::mem::take;
use std::sync::Mutex;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicBool, AtomicUsize};

/// Shares of the driver's ring. It has 1,021 entries, and a quarter is left spare.
pub(crate) mod toll {
    pub const LIMIT: usize = 760;
    /// A call that needs only the driver's lock, or a marker.
    pub const CALL: usize = 1;
    /// A launch, copy or fill of what the device has used before.
    pub const ROUTINE: usize = 3;
    /// A transfer of up to [`STAGED_BYTES`] of ordinary memory. The driver has room for 56.
    pub const STAGED: usize = 18;
    pub const STAGED_BYTES: usize = 64 << 10;
    /// A command that may stall unless the device is idle, in the call or later on the driver's own thread.
    pub const UNKNOWN: usize = LIMIT;
    /// A command that the driver runs inside the call.
    pub const SYNCHRONOUS: usize = LIMIT + 1;
}

static OWED: AtomicUsize = AtomicUsize::new(0);
/// The part of that which is excused for now, and the queues that it comes from.
static PARKED: AtomicUsize = AtomicUsize::new(0);
static BLOCKED: Mutex<BTreeSet<usize>> = Mutex::new(BTreeSet::new());
static TAKEN: AtomicBool = AtomicBool::new(false);

thread_local! {
    static IN_TURN: Cell<bool> = const { Cell::new(false) };
}

/// What one pending command owes, until this is dropped.
#[derive(Default)]
pub(crate) struct Debt(usize);

impl Debt {
    /// Nothing is owed for the `event` of a driver that does not stall.
    #[inline]
    pub fn new(event: &Handle, toll: usize) -> Self {
        let toll = if event.stalls() { toll } else { 0 };
        if toll > 0 {
            OWED.fetch_add(toll, Relaxed);
        }
        Self(toll)
    }

    /// Ends many debts for the cost of one.
    pub fn settle<'a>(debts: impl Iterator<Item = &'a mut Self>) {
        drop(Self(debts.map(|debt| take(&mut debt.0)).sum()));
    }
}

impl Drop for Debt {
    #[inline]
    fn drop(&mut self) {
        if self.0 > 0 {
            OWED.fetch_sub(self.0, Relaxed);
        }
    }
}

#[inline]
pub(crate) fn affords(toll: usize) -> bool {
    let excused = if toll < toll::UNKNOWN { PARKED.load(Relaxed) } else { 0 };
    !TAKEN.load(Acquire) && OWED.load(Relaxed) + toll <= toll::LIMIT + excused
}

/// Excuses the toll of a routine command if its in-order `queue` waits for a user event, as this one does if `gated`.
/// The driver keeps such commands off its ring.
pub(crate) fn park(queue: &Handle, gated: bool, toll: usize) {
    let mut blocked = lock(&BLOCKED);
    // During a turn another thread may be setting that event.
    if gated && !IN_TURN.get() {
        blocked.insert(queue.address());
    }
    if toll == toll::ROUTINE && blocked.contains(&queue.address()) {
        PARKED.fetch_add(toll, Relaxed);
    }
}

/// Makes every toll due, before a user event is set or handed to code that might set it.
pub(crate) fn unpark() {
    let mut blocked = lock(&BLOCKED);
    blocked.clear();
    PARKED.store(0, Relaxed);
}

#[inline]
pub(crate) fn admit(toll: usize) -> Result<()> {
    let after_reaping = || (pending::reap(), affords(toll)).1;
    if affords(toll) || IN_TURN.get() || !crate::is_live() || after_reaping() { Ok(()) } else { Err(Error::stall()) }
}

/// Fails if another thread may be stalled in the driver, holding its lock.
pub fn admit_call() -> Result<()> {
    admit(toll::CALL)
}

/// The right to stall, which one thread has at a time. Until it ends, no other call is admitted.
pub struct Turn(());

impl Turn {
    pub fn take() -> Option<Self> {
        (!TAKEN.swap(true, Acquire)).then(|| Self(()))
    }

    /// A turn in which a command has no other to wait for.
    pub fn take_if_idle() -> Option<Self> {
        admit(toll::UNKNOWN).ok().and_then(|()| Self::take())
    }

    #[inline]
    pub fn is_taken() -> bool {
        TAKEN.load(Acquire) && crate::is_live()
    }

    /// Whether this thread must not change what another's call may be reading.
    #[inline]
    pub(crate) fn is_anothers() -> bool {
        Self::is_taken() && !IN_TURN.get()
    }

    pub fn run<T>(self, call: impl FnOnce() -> T) -> T {
        IN_TURN.set(true);
        release(Weight::Light);
        call()
    }
}

impl Drop for Turn {
    fn drop(&mut self) {
        IN_TURN.set(false);
        TAKEN.store(false, Release);
    }
}

/// What a release waits for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Weight {
    /// The driver's lock.
    Light,
    /// Every running kernel.
    Heavy,
}

impl Weight {
    #[inline]
    fn is_affordable(self) -> bool {
        affords(if self == Self::Light { toll::CALL } else { toll::UNKNOWN })
    }
}

type Releases = Vec<Box<dyn FnOnce() + Send>>;

/// By weight, oldest first.
static PUT_OFF: Mutex<[Releases; 2]> = Mutex::new([Vec::new(), Vec::new()]);
static ANY_PUT_OFF: AtomicBool = AtomicBool::new(false);

/// Runs `release` now, or else once it cannot stall. It does not overtake another, since children go before parents.
#[inline]
pub(crate) fn when_safe(weight: Weight, release: impl FnOnce() + Send + 'static) {
    if !ANY_PUT_OFF.load(Relaxed) && weight.is_affordable() {
        return regardless(release);
    }
    let mut put_off = lock(&PUT_OFF);
    put_off[weight as usize].push(Box::new(release));
    ANY_PUT_OFF.store(true, Relaxed);
}

fn release(weight: Weight) {
    let mut put_off = lock(&PUT_OFF);
    let due = take(&mut put_off[weight as usize]);
    ANY_PUT_OFF.store(put_off.iter().any(|rest| !rest.is_empty()), Relaxed);
    drop(put_off);
    due.into_iter().for_each(regardless);
}

/// A release may enqueue several unmaps, and none must be refused on account of the others.
#[inline]
fn regardless(release: impl FnOnce()) {
    let before = IN_TURN.replace(true);
    release();
    IN_TURN.set(before);
}

/// Makes the releases that were put off and cannot stall now.
#[inline]
pub(crate) fn catch_up() {
    if ANY_PUT_OFF.load(Relaxed) {
        [Weight::Light, Weight::Heavy].into_iter().filter(|weight| weight.is_affordable()).for_each(release);
    }
}

/// How many releases are waiting for the device to become idle.
pub fn backlog() -> usize {
    if ANY_PUT_OFF.load(Relaxed) && crate::is_live() { lock(&PUT_OFF)[Weight::Heavy as usize].len() } else { 0 }
}

/// Makes every release that was put off.
pub fn clear_backlog() -> Result<()> {
    if backlog() > 0 {
        admit(toll::UNKNOWN)?;
        [Weight::Light, Weight::Heavy].into_iter().for_each(release);
    }
    Ok(())
}

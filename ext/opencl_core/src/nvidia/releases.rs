//! Releases, which are postponed while they might block.

use super::queue_slots::{CALL, NEEDS_IDLE, admit, has_room};
use super::state::{MAY_BLOCK, STATE};
use crate::error::Result;
use crate::pressure::Charge;
use crate::process::{is_live, lock};
use std::mem::take;
use std::sync::atomic::Ordering::Relaxed;

/// The two lists of postponed releases.
#[derive(Clone, Copy)]
pub(super) enum Release {
    /// It needs only the driver's lock.
    Handle,
    /// It frees memory, and so waits for every running kernel.
    Memory,
}

impl Release {
    fn slots(self) -> usize {
        match self {
            Self::Handle => CALL,
            Self::Memory => NEEDS_IDLE,
        }
    }
}

/// Runs `release` now, or else once it cannot block. One that `frees` memory waits for every running kernel, and its
/// bytes count as held until then. None overtakes another of its kind, since children must go before their parents.
pub(crate) fn release(frees: Option<usize>, release: impl FnOnce() + Send + 'static) {
    let kind = if frees.is_some() {
        Release::Memory
    } else {
        Release::Handle
    };
    if !STATE.any_postponed.load(Relaxed) && has_room(kind.slots()) {
        return allow_blocking(release);
    }
    let charge = Charge::new(frees.unwrap_or(0));
    let mut postponed = lock(&STATE.postponed);
    postponed[kind as usize].push(Box::new(move || {
        release();
        drop(charge);
    }));
    STATE.any_postponed.store(true, Relaxed);
}

/// Has none of the calls in `work` refused. A release may enqueue several unmaps, which cannot be tried again.
pub(crate) fn allow_blocking(work: impl FnOnce()) {
    let before = MAY_BLOCK.replace(true);
    work();
    MAY_BLOCK.set(before);
}

pub(super) fn run_all(kind: Release) {
    let mut postponed = lock(&STATE.postponed);
    let due = take(&mut postponed[kind as usize]);
    let any_left = postponed.iter().any(|list| !list.is_empty());
    STATE.any_postponed.store(any_left, Relaxed);
    drop(postponed);
    for release in due {
        allow_blocking(release);
    }
}

/// Makes the postponed releases that cannot block now.
pub(crate) fn catch_up() {
    if !STATE.any_postponed.load(Relaxed) {
        return;
    }
    for kind in [Release::Handle, Release::Memory] {
        if has_room(kind.slots()) {
            run_all(kind);
        }
    }
}

/// How many releases are waiting for the device to become idle.
pub fn postponed_releases() -> usize {
    if STATE.any_postponed.load(Relaxed) && is_live() {
        lock(&STATE.postponed)[Release::Memory as usize].len()
    } else {
        0
    }
}

/// Makes every postponed release, or fails if that might block.
pub fn finish_releases() -> Result<()> {
    if postponed_releases() > 0 {
        admit(NEEDS_IDLE)?;
        run_all(Release::Handle);
        run_all(Release::Memory);
    }
    Ok(())
}

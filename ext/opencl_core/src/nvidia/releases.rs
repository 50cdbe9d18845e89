//! Releases, which are postponed while they might block.

use super::queue_slots::{CALL, NEEDS_IDLE, admit, has_room};
use super::state::{MAY_BLOCK, STATE};
use crate::error::Result;
use crate::pressure::Charge;
use crate::process::{is_live, lock};
use std::mem::take;
use std::sync::atomic::Ordering::Relaxed;

/// The two lists of postponed releases, and the slots that each needs.
pub(super) const SMALL: usize = 0;
const LARGE: usize = 1;
const NEEDS: [usize; 2] = [CALL, NEEDS_IDLE];

/// Runs `release` now, or else once it cannot block. One that `frees` memory waits for every running kernel, and its
/// bytes count as held until then. None overtakes another of its kind, since children must go before their parents.
pub(crate) fn release(frees: Option<usize>, release: impl FnOnce() + Send + 'static) {
    let kind = if frees.is_some() { LARGE } else { SMALL };
    if !STATE.any_postponed.load(Relaxed) && has_room(NEEDS[kind]) {
        return run(release);
    }
    let charge = Charge::new(frees.unwrap_or(0));
    let mut postponed = lock(&STATE.postponed);
    postponed[kind].push(Box::new(move || {
        release();
        drop(charge);
    }));
    STATE.any_postponed.store(true, Relaxed);
}

/// A release may enqueue several unmaps, and none must be refused on account of the others.
fn run(release: impl FnOnce()) {
    let before = MAY_BLOCK.replace(true);
    release();
    MAY_BLOCK.set(before);
}

pub(super) fn run_all(kind: usize) {
    let mut postponed = lock(&STATE.postponed);
    let due = take(&mut postponed[kind]);
    STATE
        .any_postponed
        .store(postponed.iter().any(|rest| !rest.is_empty()), Relaxed);
    drop(postponed);
    due.into_iter().for_each(run);
}

/// Makes the postponed releases that cannot block now.
pub(crate) fn catch_up() {
    if STATE.any_postponed.load(Relaxed) {
        [SMALL, LARGE]
            .into_iter()
            .filter(|kind| has_room(NEEDS[*kind]))
            .for_each(run_all);
    }
}

/// How many releases are waiting for the device to become idle.
pub fn postponed_releases() -> usize {
    if STATE.any_postponed.load(Relaxed) && is_live() {
        lock(&STATE.postponed)[LARGE].len()
    } else {
        0
    }
}

/// Makes every postponed release, or fails if that might block.
pub fn finish_releases() -> Result<()> {
    if postponed_releases() > 0 {
        admit(NEEDS_IDLE)?;
        [SMALL, LARGE].into_iter().for_each(run_all);
    }
    Ok(())
}

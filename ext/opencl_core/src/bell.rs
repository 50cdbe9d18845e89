//! Sleeping until a command ends.
//!
//! One bell serves all sleepers, so a callback has nothing to free, and one that comes late or never does no harm.

use crate::lock;
use std::sync::{Condvar, Mutex};
use std::time::Duration;

static RINGS: Mutex<u64> = Mutex::new(0);
static RUNG: Condvar = Condvar::new();

pub(crate) fn ring() {
    *lock(&RINGS) += 1;
    RUNG.notify_all();
}

/// Sleeps until the bell next rings, or for `longest`, unless `done`.
pub(crate) fn sleep(longest: Duration, done: impl FnOnce() -> bool) {
    // Not held while `done` asks the driver, which may ring with a lock of its own held.
    let heard = *lock(&RINGS);
    if !done() {
        drop(RUNG.wait_timeout_while(lock(&RINGS), longest, |rings| *rings == heard));
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use std::sync::mpsc::channel;

    #[test]
    fn a_ring_between_the_look_and_the_sleep_is_heard() {
        let (woke, woken) = channel();
        std::thread::spawn(move || {
            sleep(Duration::MAX, || (ring(), false).1);
            woke.send(())
        });
        assert!(woken.recv_timeout(Duration::from_secs(60)).is_ok());
    }
}

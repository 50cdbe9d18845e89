//! Whether a wait for a CPU device spins or sleeps.
//!
//! A spinning thread keeps a core from kernels that could use it, which can nearly double their time on two cores. A
//! sleeping one takes longer to wake than a small command takes to run. So a wait spins unless the last two were long:
//! going by one alone would be wrong every time where short and long ones alternate.
//!
//! It sleeps in one piece. In each of many naps, Linux may move one of the driver's threads to the idle core, where it
//! stays and interrupts the launches that follow.
//!
//! Behind a long run it sleeps until shortly before the end. Waking up and releasing the run's events then overlap the
//! last commands, and do not leave the device idle.

use crate::{Event, Queue, lock};
use std::cell::Cell;
use std::sync::Arc;
use std::thread;
use std::time::{Duration, Instant};

/// A wait is short if it takes no more than a wake-up, and a little for each command since the last wait.
const WAKE_UP: Duration = Duration::from_micros(35);
const PER_COMMAND: Duration = Duration::from_micros(10);
/// Sleeping sooner would free the core in vain: Linux moves a waiting thread only once it has not run for this long.
const SPIN: Duration = Duration::from_micros(500);
/// A slower yield gave the core to another thread, so the wait stops competing for it.
const YIELD: Duration = Duration::from_micros(3);

/// What a queue remembers of its waits.
#[derive(Default)]
pub(crate) struct Waits {
    /// How many commands had been enqueued by the last.
    enqueued: u64,
    long_in_a_row: u8,
}

/// One wait on a queue.
pub struct Pace<'a> {
    queue: &'a Queue,
    /// The command to sleep on first, after which it is time to [`Self::tidy`].
    pub herald: Option<Arc<Event>>,
    /// The longest that this wait may take to count as short.
    short: Duration,
    spin: Cell<Duration>,
}

impl<'a> Pace<'a> {
    /// `None` unless the command of `event` runs on this program's cores.
    pub fn begin(event: &'a Event) -> Option<Self> {
        let queue = event.cpu_queue()?;
        let progress = &mut *lock(&queue.progress);
        let commands = progress.enqueued - std::mem::replace(&mut progress.waits.enqueued, progress.enqueued);
        let short = WAKE_UP + PER_COMMAND * commands.try_into().unwrap_or(u32::MAX);
        let spin = if progress.waits.long_in_a_row < 2 { SPIN } else { Duration::ZERO };
        Some(Self { queue, herald: progress.herald(event, queue), short, spin: Cell::new(spin) })
    }

    /// How long the wait means to spin.
    pub fn spin(&self) -> Duration {
        self.spin.get()
    }

    /// Yields, or sleeps on `event` for at most `longest`. Says whether it could.
    pub fn pause(&self, event: &Event, waited: Duration, longest: Duration) -> bool {
        if waited >= self.spin() {
            return event.sleep_on(longest);
        }
        let start = Instant::now();
        thread::yield_now();
        if start.elapsed() > YIELD {
            self.spin.set(WAKE_UP);
        }
        true
    }

    /// Releases the queue's events that are done.
    pub fn tidy(&self) {
        lock(&self.queue.progress).retire();
    }

    pub fn end(&self, waited: Duration) {
        let waits = &mut lock(&self.queue.progress).waits;
        waits.long_in_a_row = if waited > self.short { waits.long_in_a_row.saturating_add(1) } else { 0 };
    }
}

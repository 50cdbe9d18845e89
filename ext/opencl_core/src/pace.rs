//! Whether a wait for a CPU device spins or sleeps.
//!
//! A spinning thread keeps a core from kernels that could use it, which can nearly double their time on two cores. A
//! sleeping one takes longer to wake than a small command takes to run. So a wait spins only after a short one.
//!
//! It sleeps in one piece. In each of many naps, Linux may move one of the driver's threads to the idle core, where it
//! stays and interrupts the launches that follow.

use crate::{Event, Queue, lock};
use std::cell::Cell;
use std::thread;
use std::time::{Duration, Instant};

/// A wait is short if it takes no more than a wake-up, and a little for each command since the last wait.
const WAKE_UP: Duration = Duration::from_micros(50);
const PER_COMMAND: Duration = Duration::from_micros(10);
const MOST_COMMANDS: u64 = 200;
/// A slower yield gave the core to another thread.
const YIELD: Duration = Duration::from_micros(3);

/// What a queue remembers of its last wait.
#[derive(Default)]
pub(crate) struct LastWait {
    /// How many commands had been enqueued by then.
    enqueued: u64,
    was_long: bool,
}

/// One wait on a queue.
pub struct Pace<'a> {
    queue: &'a Queue,
    /// The longest that this wait may take to count as short.
    short: Duration,
    spin: Cell<Duration>,
}

impl<'a> Pace<'a> {
    /// `None` unless the command of `event` runs on this program's cores.
    pub fn begin(event: &'a Event) -> Option<Self> {
        let queue = event.cpu_queue()?;
        let progress = &mut *lock(&queue.progress);
        let commands = progress.enqueued - std::mem::replace(&mut progress.last_wait.enqueued, progress.enqueued);
        let short = WAKE_UP + PER_COMMAND * commands.min(MOST_COMMANDS) as u32;
        Some(Self { queue, short, spin: Cell::new(if progress.last_wait.was_long { Duration::ZERO } else { short }) })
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

    pub fn end(&self, waited: Duration) {
        lock(&self.queue.progress).last_wait.was_long = waited > self.short;
    }
}

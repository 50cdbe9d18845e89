//! The one way to wait, so that other threads and fibers run and interrupts arrive.
//!
//! Waits poll. The driver's own cannot be interrupted, and its callbacks come late on a GPU or, for a failed command,
//! never.

use crate::host_memory;
use crate::ruby::error::{Error, Result};
use crate::ruby::gvl;
use magnus::value::ReprValue;
use magnus::{Ruby, Value};
use opencl_core::command::{self, in_flight};
use opencl_core::{Event, Queue};
use std::sync::Arc;
use std::thread;
use std::time::{Duration, Instant};

/// A wait spins for this long, and then sleeps for a small share of the time that it has already taken.
const SPIN: Duration = Duration::from_millis(1);
const SLEEP_SHARE: u32 = 64;
const MAX_SLEEP: Duration = Duration::from_millis(1);
/// It keeps the GVL for this long, since beside a busy thread getting it back takes that thread's whole time slice.
const KEEP_GVL: Duration = Duration::from_millis(1);
/// Interrupts are checked this often.
const SLICE: Duration = Duration::from_millis(10);
/// How many other queues a wait looks at for finished commands.
const OTHER_QUEUES: usize = 16;

fn sleep_after(waited: Duration) -> Duration {
    (waited / SLEEP_SHARE).min(MAX_SLEEP)
}

/// Goes on with a wait that began at `start`, for up to `slice` more, and says whether it is over.
pub fn poll(start: Instant, slice: Duration, done: &mut impl FnMut() -> bool) -> bool {
    let end = start.elapsed() + slice;
    while !done() {
        let waited = start.elapsed();
        if waited >= end {
            return false;
        }
        if waited < SPIN {
            thread::yield_now();
        } else {
            thread::sleep(sleep_after(waited));
        }
    }
    true
}

pub fn until(ruby: &Ruby, mut done: impl FnMut() -> bool + Send) -> Result<()> {
    let start = Instant::now();
    // A command that waits for the program may need another thread to run.
    let with_gvl = if command::needs_caller() {
        Duration::ZERO
    } else {
        KEEP_GVL
    };
    let mut is_over = poll(start, with_gvl, &mut done);
    while !is_over {
        // A deferred interrupt must end the wait, or the method might never return to raise it.
        if let Some(interrupt) = Error::take_deferred() {
            return Err(interrupt.into());
        }
        ruby.thread_check_ints()?;
        is_over = if gvl::has_scheduler(ruby) {
            let seconds = sleep_after(start.elapsed()).as_secs_f64();
            let _: Value = ruby.module_kernel().funcall("sleep", (seconds,))?;
            done()
        } else {
            gvl::without(ruby, || poll(start, SLICE, &mut done)) == Some(true)
        };
    }
    Ok(())
}

/// Sends a queue's commands on their way, without which a wait might never end.
pub fn flush(ruby: &Ruby, queue: &Queue) -> Result<opencl_core::Result<()>> {
    while command::flush_may_wait(queue) {
        match gvl::without(ruby, || queue.flush()) {
            Some(flushed) => return Ok(flushed),
            None => ruby.thread_check_ints()?,
        }
    }
    Ok(queue.flush())
}

/// Waits for `events` to complete or fail.
pub fn done(ruby: &Ruby, events: &[Arc<Event>]) -> Result<()> {
    for event in events {
        while !event.is_done() {
            let mut retry_at = None;
            if let Some(queue) = event.queue() {
                match flush(ruby, queue)? {
                    Err(error) if error.would_block() => retry_at = Some(Instant::now() + SLICE),
                    flushed => flushed?,
                }
            }
            until(ruby, || {
                event.is_done() || retry_at.is_some_and(|at| Instant::now() > at)
            })?;
        }
    }
    settle(ruby, events);
    Ok(())
}

/// [`done`], and raises if a command failed.
pub fn events(ruby: &Ruby, events: &[Arc<Event>]) -> Result<()> {
    done(ruby, events)?;
    Ok(Event::confirm(events)?)
}

/// Lets go of what finished commands held, `events` above all, and shows the program what they did to its Strings.
pub fn settle(ruby: &Ruby, events: &[Arc<Event>]) {
    if opencl_core::is_live() {
        in_flight::retire(events, OTHER_QUEUES);
        host_memory::settle(ruby);
        host_memory::refresh_watched(ruby);
    }
}

//! Waiting, so that other threads run and interrupts arrive.
//!
//! Waits poll. The driver's own cannot be interrupted, and its callbacks come late or, for failed commands, never.

use crate::call::{Fault, Result};
use crate::sys::gvl;
use crate::upkeep;
use magnus::Ruby;
use opencl_core::{Event, Program, Queue, lock, pending};
use std::cell::Cell;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex};
use std::thread;
use std::time::{Duration, Instant};

/// A wait spins for this long, and then sleeps for a small share of the time it has already taken.
const SPIN: Duration = Duration::from_micros(1000);
const SLEEP_SHARE: u32 = 128;
const LONGEST_SLEEP: Duration = Duration::from_millis(1);
/// Interrupts are checked this often.
const SLICE: Duration = Duration::from_millis(10);

/// A wait keeps the GVL at first. Beside a busy thread, giving it up costs that thread's whole time slice, so for a
/// while after that has happened a wait keeps it for longer.
const PATIENCE: Duration = Duration::from_micros(100);
const CONTENDED_PATIENCE: Duration = Duration::from_millis(20);
const CONTENTION_LASTS: Duration = Duration::from_secs(1);
static CONTENDED: Mutex<Option<Instant>> = Mutex::new(None);

/// Compilers recurse deeply.
pub const STACK: usize = 256 << 20;
static OFFLOADED: AtomicUsize = AtomicUsize::new(0);

fn poll(start: Instant, deadline: Instant, done: &impl Fn() -> bool) -> bool {
    while !done() {
        let now = Instant::now();
        if now >= deadline {
            return false;
        }
        match now - start {
            waited if waited < SPIN => thread::yield_now(),
            waited => thread::sleep((waited / SLEEP_SHARE).min(LONGEST_SLEEP)),
        }
    }
    true
}

/// Runs `flush`, then waits for `done`. Neither may touch Ruby.
fn until(ruby: &Ruby, flush: impl Fn() -> opencl_core::Result<()>, done: impl Fn() -> bool) -> Result<()> {
    let (start, flushed) = (Instant::now(), Cell::new(false));
    let wait = |time| -> opencl_core::Result<bool> {
        if !flushed.replace(true) {
            flush()?;
        }
        Ok(poll(start, Instant::now() + time, &done))
    };
    let contended = lock(&CONTENDED).is_some_and(|at| start.duration_since(at) < CONTENTION_LASTS);
    if !pending::needs_caller() && wait(if contended { CONTENDED_PATIENCE } else { PATIENCE })? {
        return Ok(());
    }
    loop {
        if let Some((finished, ended)) = gvl::without(|| (wait(SLICE), Instant::now())) {
            if ended.elapsed() > CONTENDED_PATIENCE {
                *lock(&CONTENDED) = Some(Instant::now());
            }
            if finished? {
                return Ok(());
            }
        }
        ruby.thread_check_ints()?;
    }
}

/// Waits for `events` to complete or fail.
pub fn done(ruby: &Ruby, events: &[Arc<Event>]) -> Result<()> {
    if events.is_empty() {
        return Ok(());
    }
    let next = Cell::new(0);
    let all_done = || {
        next.set(next.get() + events[next.get()..].iter().take_while(|event| event.is_done()).count());
        next.get() == events.len()
    };
    until(ruby, || events.iter().try_for_each(|event| event.flush()), all_done)
}

pub fn events(ruby: &Ruby, events: &[Arc<Event>]) -> Result<()> {
    done(ruby, events)?;
    let confirmed = Event::confirm(events);
    upkeep::settle(ruby);
    Ok(confirmed?)
}

/// Waits for the commands that `queue` has now.
pub fn drain(ruby: &Ruby, queue: &Arc<Queue>) -> Result<()> {
    loop {
        let fence = upkeep::retrying(ruby, || queue.fence())?;
        done(ruby, fence.event.as_slice())?;
        if queue.pass(&fence) {
            return Ok(());
        }
    }
}

pub fn finish(ruby: &Ruby, queue: &Arc<Queue>) -> Result<()> {
    drain(ruby, queue)?;
    let concluded = queue.conclude();
    upkeep::settle(ruby);
    Ok(concluded?)
}

pub fn flush(ruby: &Ruby, queue: &Queue) -> Result<()> {
    until(ruby, || queue.flush(), || true)
}

/// Makes a call that takes a while but cannot be interrupted, and lets other threads run meanwhile.
pub fn uninterrupted<T>(call: impl Fn() -> T) -> T {
    gvl::without(&call).unwrap_or_else(call)
}

/// Waits until no build is using any of `programs`. That lasts until the caller next calls Ruby.
#[inline]
pub fn idle(ruby: &Ruby, programs: &[Arc<Program>]) -> Result<()> {
    let busy = || opencl_core::is_live() && programs.iter().any(|program| program.is_busy());
    while busy() {
        until(ruby, || Ok(()), || !busy())?;
    }
    Ok(())
}

/// Runs a driver call that blocks on a thread of its own, with `programs` marked busy until it returns.
/// If the wait is interrupted, the call goes on.
pub fn offload<T: Send + 'static>(
    ruby: &Ruby,
    programs: &[Arc<Program>],
    work: impl FnOnce() -> opencl_core::Result<T> + Send + 'static,
) -> Result<T> {
    struct Running;
    impl Drop for Running {
        fn drop(&mut self) {
            OFFLOADED.fetch_sub(1, Ordering::Release);
        }
    }
    idle(ruby, programs)?;
    OFFLOADED.fetch_add(1, Ordering::Relaxed);
    let marks = (programs.iter().map(Program::occupy).collect::<Vec<_>>(), Running);
    let spawned = thread::Builder::new().stack_size(STACK).spawn(move || (work(), drop(marks)).0);
    let worker = spawned.map_err(|error| Fault::new(ruby.exception_thread_error(), error.to_string()))?;
    until(ruby, || Ok(()), || worker.is_finished())?;
    Ok(worker.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))?)
}

/// Gives the driver up to `grace` to become idle, and says whether it did.
pub fn quiesce(grace: Duration) -> bool {
    let start = Instant::now();
    poll(start, start + grace, &|| pending::is_empty() && OFFLOADED.load(Ordering::Acquire) == 0)
}

//! Waiting, so that other threads run and interrupts arrive.
//!
//! Waits poll, since the driver's own cannot be interrupted. A callback may end a sleep early, but is never relied on:
//! for a failed command it may not come.

use crate::call::{Fault, Result};
use crate::sys::gvl;
use crate::{detour, upkeep};
use magnus::Ruby;
use opencl_core::stall::Turn;
use opencl_core::{Event, Handle, Object, Pace, Program, Queue, lock, pending};
use std::cell::Cell;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex};
use std::thread;
use std::time::{Duration, Instant};

/// A wait that nothing will wake spins for this long, and then naps for a small share of the time it has already taken.
const SPIN: Duration = Duration::from_micros(1000);
const NAP_SHARE: u32 = 128;
const LONGEST_NAP: Duration = Duration::from_millis(1);
const UNFLUSHED: Duration = Duration::from_micros(50);
/// Interrupts are checked this often.
const SLICE: Duration = Duration::from_millis(10);

/// A wait keeps the GVL at first. Beside a busy thread, giving it up costs that thread's whole time slice, so for a
/// while after that has happened a wait keeps it for longer.
const PATIENCE: Duration = Duration::from_micros(100);
const CONTENDED_PATIENCE: Duration = Duration::from_millis(20);
const CONTENTION_LASTS: Duration = Duration::from_secs(1);
/// Ruby's time slice is twice this, so a longer gap between waits is taken for a turn of the busy thread.
const PREEMPTED: Duration = Duration::from_millis(50);
/// When a busy thread was last noticed, and when the last wait since then began.
static CONTENDED: Mutex<Option<[Instant; 2]>> = Mutex::new(None);

/// Compilers recurse deeply.
pub const STACK: usize = 256 << 20;
static OFFLOADED: AtomicUsize = AtomicUsize::new(0);

/// How a wait passes the time between two looks, given how long it has taken and how long it may be away.
trait Pause: Fn(Duration, Duration) {}
impl<F: Fn(Duration, Duration)> Pause for F {}

fn spin_then_nap(spin: fn()) -> impl Pause {
    move |waited, _| if waited < SPIN { spin() } else { thread::sleep((waited / NAP_SHARE).min(LONGEST_NAP)) }
}

fn poll(start: Instant, deadline: Instant, pause: &impl Pause, done: &impl Fn() -> bool) -> bool {
    while !done() {
        let now = Instant::now();
        if now >= deadline {
            return false;
        }
        pause(now - start, deadline - now);
    }
    true
}

/// Waits for `done`, which must not touch Ruby. It keeps the GVL for as long as it is `patient`, or longer beside a
/// busy thread; with `None`, not at all.
fn until(ruby: &Ruby, patient: Option<Duration>, pause: impl Pause, done: impl Fn() -> bool) -> Result<()> {
    let start = Instant::now();
    if patient.is_some_and(|usual| poll(start, start + patience(start, usual), &pause, &done)) {
        return Ok(());
    }
    loop {
        if let Some((finished, ended)) =
            gvl::without(|| (poll(start, Instant::now() + SLICE, &pause, &done), Instant::now()))
        {
            if ended.elapsed() > CONTENDED_PATIENCE {
                *lock(&CONTENDED) = Some([Instant::now(); 2]);
            }
            if finished {
                return Ok(());
            }
        }
        ruby.thread_check_ints()?;
    }
}

fn patience(now: Instant, usual: Duration) -> Duration {
    let mut contended = lock(&CONTENDED);
    let lasting = contended.filter(|[noticed, _]| now.duration_since(*noticed) < CONTENTION_LASTS);
    *contended = lasting.map(|[noticed, last]| [if now.duration_since(last) > PREEMPTED { now } else { noticed }, now]);
    if contended.is_some() { CONTENDED_PATIENCE } else { usual }
}

/// Waits for what needs no Ruby thread to come about.
pub fn briefly(ruby: &Ruby, done: impl Fn() -> bool) -> Result<()> {
    until(ruby, Some(PATIENCE), spin_then_nap(thread::yield_now), done)
}

/// Makes a `flush` on the platform of `sample`, and says whether that was possible without a stall.
fn try_flush(ruby: &Ruby, sample: &Handle, flush: impl Fn() -> opencl_core::Result<()>) -> Result<bool> {
    // Oclgrind runs commands inside clFlush, and they may need a Ruby thread.
    let flushed = if sample.stalls() || !pending::needs_caller() { flush() } else { uninterrupted(ruby, flush)? };
    match flushed {
        Err(error) if error.would_stall() => Ok(false),
        flushed => Ok(flushed.map(|()| true)?),
    }
}

/// Waits for `events` to complete or fail.
pub fn done(ruby: &Ruby, events: &[Arc<Event>]) -> Result<()> {
    let Some(last) = events.last() else { return Ok(()) };
    // From the end, since the last is likely to complete last.
    let left = Cell::new(events);
    let all_done = || {
        left.set(&events[..left.get().iter().rposition(|event| !event.is_done()).map_or(0, |at| at + 1)]);
        left.get().is_empty()
    };
    let flush = |events: &[Arc<Event>]| events.iter().try_for_each(|event| event.flush());
    // NVIDIA's driver does not need the core, and a yield is slower than its shortest commands.
    let unaided = spin_then_nap(if last.handle().stalls() { std::hint::spin_loop } else { thread::yield_now });
    let start = Instant::now();
    // NVIDIA's driver starts commands unasked, so most waits can do without the flush, let alone a detour for it.
    if last.handle().stalls() && poll(start, start + UNFLUSHED, &unaided, &all_done) {
        return Ok(());
    }
    if !try_flush(ruby, last.handle(), || flush(events))? {
        briefly(ruby, || all_done() || start.elapsed() > SPIN)?;
        let rest = left.get().to_vec();
        detour::unstalled(ruby, move || flush(&rest))?;
    }
    let patient = |usual| (!pending::needs_caller()).then_some(usual);
    let Some(pace) = Pace::begin(last) else { return until(ruby, patient(PATIENCE), unaided, all_done) };
    if let Some(herald) = &pace.herald {
        let pause = |waited, away| {
            if !herald.sleep_on(away) {
                unaided(waited, away);
            }
        };
        until(ruby, patient(Duration::ZERO), pause, || herald.is_done() || all_done())?;
        pace.tidy();
    }
    let pause = |waited, away| {
        if !left.get().last().is_some_and(|event| pace.pause(event, waited, away)) {
            unaided(waited, away);
        }
    };
    until(ruby, patient(pace.spin().min(PATIENCE)), pause, all_done)?;
    pace.end(start.elapsed());
    Ok(())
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
        let fenced = queue.clone();
        let fence = upkeep::retrying(ruby, move || fenced.fence())?;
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

pub fn flush(ruby: &Ruby, queue: Arc<Queue>) -> Result<()> {
    if try_flush(ruby, queue.handle(), || queue.flush())? {
        return Ok(());
    }
    detour::unstalled(ruby, move || queue.flush())
}

/// Makes a call that takes a while but cannot be interrupted, and lets other threads run meanwhile.
fn uninterrupted<T>(ruby: &Ruby, call: impl Fn() -> T) -> Result<T> {
    loop {
        match gvl::without(&call) {
            Some(result) => return Ok(result),
            None => ruby.thread_check_ints()?,
        }
    }
}

/// Waits until no build is using any of `programs`, and no detour is under way. That lasts until the caller next calls
/// Ruby.
#[inline]
pub fn idle(ruby: &Ruby, programs: &[Arc<Program>]) -> Result<()> {
    let busy = || Turn::is_taken() || (programs.iter().any(|program| program.is_busy()) && opencl_core::is_live());
    while busy() {
        briefly(ruby, || !busy())?;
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
    briefly(ruby, || worker.is_finished())?;
    Ok(worker.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))?)
}

/// Gives the driver up to `grace` to become idle, and says whether it did.
pub fn quiesce(grace: Duration) -> bool {
    let start = Instant::now();
    poll(start, start + grace, &spin_then_nap(thread::yield_now), &|| {
        !Turn::is_taken() && pending::is_empty() && OFFLOADED.load(Ordering::Acquire) == 0
    })
}

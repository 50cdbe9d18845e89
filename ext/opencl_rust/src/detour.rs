//! Making the calls that would stall (see `opencl_core::stall`) on a thread of their own, while the caller waits.

use crate::call::{Fault, Result};
use crate::wait;
use magnus::Ruby;
use opencl_core::lock;
use opencl_core::stall::Turn;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::{Arc, Mutex, mpsc};
use std::thread;
use std::time::{Duration, Instant};

/// Detours come in runs, and waking the thread costs more than most of them.
const ALERT: Duration = Duration::from_micros(200);

type Job = Box<dyn FnOnce() + Send>;
static WORKER: Mutex<Option<mpsc::Sender<Job>>> = Mutex::new(None);

/// A call that can be made on any thread, and repeated.
pub trait Attempt<T>: Fn() -> opencl_core::Result<T> + Send + Sync + 'static {}
impl<T, F: Fn() -> opencl_core::Result<T> + Send + Sync + 'static> Attempt<T> for F {}

/// Makes the call, here if it cannot stall. If the wait is interrupted, a call that has begun goes on.
#[inline]
pub fn unstalled<T: Send + 'static>(ruby: &Ruby, attempt: impl Attempt<T>) -> Result<T> {
    match attempt() {
        Err(error) if error.would_stall() => take(ruby, Arc::new(attempt)),
        result => Ok(result?),
    }
}

/// The rest of [`unstalled`], for a call that has said it would stall.
#[cold]
pub fn take<T: Send + 'static>(ruby: &Ruby, attempt: Arc<dyn Attempt<T>>) -> Result<T> {
    let turn = loop {
        wait::idle(ruby, &[])?;
        if let Some(turn) = Turn::take() {
            break turn;
        }
    };
    let outcome = Arc::new(Mutex::new(None));
    let report = outcome.clone();
    let job = move || {
        let result = catch_unwind(AssertUnwindSafe(|| turn.run(move || attempt())));
        *lock(&report) = Some(result);
    };
    hand_over(Box::new(job)).map_err(|error| Fault::new(ruby.exception_thread_error(), error.to_string()))?;
    wait::briefly(ruby, || lock(&outcome).is_some())?;
    let result = lock(&outcome).take().expect("the job has reported");
    Ok(result.unwrap_or_else(|panic| resume_unwind(panic))?)
}

fn hand_over(job: Job) -> std::io::Result<()> {
    let mut worker = lock(&WORKER);
    if worker.is_none() {
        let (sender, jobs) = mpsc::channel();
        thread::Builder::new().name("opencl-detour".into()).stack_size(wait::STACK).spawn(move || work(&jobs))?;
        *worker = Some(sender);
    }
    worker.iter().next().expect("the thread was started").send(job).expect("the thread never ends");
    Ok(())
}

fn work(jobs: &mpsc::Receiver<Job>) {
    for first in jobs {
        first();
        let mut last = Instant::now();
        while last.elapsed() < ALERT {
            match jobs.try_recv() {
                Ok(job) => last = (job(), Instant::now()).1,
                Err(_) => thread::yield_now(),
            }
        }
    }
}

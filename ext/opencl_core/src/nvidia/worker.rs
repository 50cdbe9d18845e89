//! The thread that makes the calls which may block.

use super::releases::{Release, run_all};
use super::state::{DriverLock, Job, MAY_BLOCK, STATE};
use crate::process::lock;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, Mutex, mpsc};
use std::time::{Duration, Instant};
use std::{io, thread};

/// How long the thread stays awake after a call. Such calls come in runs, and waking up costs more than most of them.
const AWAKE: Duration = Duration::from_micros(200);

/// Where a call's result, or its panic, will appear.
type Outcome<T> = Arc<Mutex<Option<thread::Result<T>>>>;

/// Starts `call`. The lock is given up when it has returned.
pub fn run_on_worker<T: Send + 'static>(
    driver: DriverLock,
    call: impl FnOnce() -> T + Send + 'static,
) -> io::Result<Outcome<T>> {
    let outcome = Outcome::default();
    let report = outcome.clone();
    let job = move || {
        run_all(Release::Handle);
        let result = catch_unwind(AssertUnwindSafe(call));
        drop(driver);
        *lock(&report) = Some(result);
    };
    let mut worker = lock(&STATE.worker);
    let sender = match &mut *worker {
        Some(sender) => sender,
        None => worker.insert(spawn()?),
    };
    sender.send(Box::new(job)).expect("the thread never ends");
    Ok(outcome)
}

fn spawn() -> io::Result<mpsc::Sender<Job>> {
    let (sender, jobs) = mpsc::channel();
    // The driver may compile inside a first launch.
    thread::Builder::new()
        .name("opencl-worker".into())
        .stack_size(256 << 20)
        .spawn(move || work(&jobs))?;
    Ok(sender)
}

fn work(jobs: &mpsc::Receiver<Job>) {
    MAY_BLOCK.set(true);
    let mut last = Instant::now();
    loop {
        let job = if last.elapsed() < AWAKE {
            jobs.try_recv().ok()
        } else {
            jobs.recv().ok()
        };
        match job {
            Some(job) => {
                job();
                last = Instant::now();
            }
            None => thread::yield_now(),
        }
    }
}

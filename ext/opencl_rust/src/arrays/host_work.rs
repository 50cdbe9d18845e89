//! Array work on the host: letting other threads run meanwhile, and telling Ruby's collector of its memory.

use crate::ruby::error::{Error, Result};
use crate::ruby::gvl;
use magnus::Ruby;
use opencl_arrays::host::{self, Interrupt};
use std::panic::resume_unwind;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::thread;
use std::time::Duration;

/// The GVL is kept for this long, since beside a busy thread getting it back takes that thread's whole time slice.
const KEEP_GVL: Duration = Duration::from_millis(1);
/// Interrupts are checked this often.
const SLICE: Duration = Duration::from_millis(10);
/// The collector hears of a change in the arrays' memory once it is this large.
const MIN_REPORTED_BYTES: usize = 256 << 10;
/// Too long for a String to be kept inside its object.
const HEAP_STRING_BYTES: usize = 1024;

/// Runs `work` on a thread of its own, so that it goes on through the interrupts that raise nothing.
pub fn run(ruby: &Ruby, work: &mut (dyn FnMut(&Interrupt) + Send)) -> Result<()> {
    let interrupt = Interrupt::default();
    let (running, ended) = mpsc::channel::<()>();
    thread::scope(|scope| {
        let job = || {
            let _running = running;
            work(&interrupt);
        };
        let worker = thread::Builder::new()
            .spawn_scoped(scope, job)
            .map_err(|error| Error::new(ruby.exception_thread_error(), error.to_string()))?;
        let waited = wait(ruby, ended);
        if waited.is_err() {
            interrupt.request();
        }
        worker.join().unwrap_or_else(|panic| resume_unwind(panic));
        waited
    })
}

/// Waits until the channel is closed. No other fiber runs meanwhile: the work borrows from this one's stack, which is
/// freed if a scheduler never comes back to it.
fn wait(ruby: &Ruby, ended: Receiver<()>) -> Result<()> {
    let mut has_ended =
        move |timeout| ended.recv_timeout(timeout) != Err(RecvTimeoutError::Timeout);
    let has_ended = &mut has_ended;
    let mut is_over = has_ended(KEEP_GVL);
    while !is_over {
        ruby.thread_check_ints()?;
        let has_ended = &mut *has_ended;
        is_over = gvl::without(ruby, move || has_ended(SLICE)) == Some(true);
    }
    Ok(())
}

/// Has the arrays on the host count towards the next garbage collection, as memory from Ruby's allocator does.
#[inline]
pub fn report_memory(ruby: &Ruby) {
    static REPORTED: AtomicUsize = AtomicUsize::new(0);
    let allocated = host::allocated_bytes();
    let reported = REPORTED.load(Relaxed);
    if allocated.abs_diff(reported) < MIN_REPORTED_BYTES {
        return;
    }
    REPORTED.store(allocated, Relaxed);
    ruby.gc_adjust_memory_usage(allocated as isize - reported as isize);
    // Ruby acts on its count only when it next allocates, which a loop over arrays may never do.
    let _ = ruby.str_buf_new(HEAP_STRING_BYTES);
}

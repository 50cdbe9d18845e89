//! The global VM lock.

use magnus::Ruby;
use std::ffi::{c_int, c_void};
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::ptr;

/// Runs `work` while other threads run. Being `Send`, it holds no Ruby value.
/// Gives `None` if an interrupt came first.
pub fn without<F: FnOnce() -> T + Send, T>(_: &Ruby, work: F) -> Option<T> {
    struct Job<F, T> {
        work: Option<F>,
        result: Option<std::thread::Result<T>>,
    }
    unsafe extern "C" fn run<F: FnOnce() -> T, T>(job: *mut c_void) -> *mut c_void {
        // SAFETY: this is the job from below, which outlives the call.
        let job = unsafe { &mut *job.cast::<Job<F, T>>() };
        if let Some(work) = job.work.take() {
            job.result = Some(catch_unwind(AssertUnwindSafe(work)));
        }
        ptr::null_mut()
    }
    let mut job = Job::<F, T> {
        work: Some(work),
        result: None,
    };
    let data = (&raw mut job).cast();
    // SAFETY: this variant never handles interrupts itself, so no exception passes through these frames.
    unsafe { rb_sys::rb_thread_call_without_gvl2(Some(run::<F, T>), data, None, ptr::null_mut()) };
    Some(job.result?.unwrap_or_else(|panic| resume_unwind(panic)))
}

/// Ruby, if this thread holds the GVL right now. It may be a driver's thread.
pub fn held() -> Option<Ruby> {
    unsafe extern "C" {
        safe fn ruby_thread_has_gvl_p() -> c_int;
    }
    // SAFETY: the thread has the GVL.
    (ruby_thread_has_gvl_p() != 0).then(|| unsafe { Ruby::get_unchecked() })
}

/// Whether a Fiber scheduler would run other fibers while this one sleeps.
pub fn has_scheduler(_: &Ruby) -> bool {
    // SAFETY: this only reads the current thread.
    unsafe { rb_sys::rb_fiber_scheduler_current() != rb_sys::Qnil as rb_sys::VALUE }
}

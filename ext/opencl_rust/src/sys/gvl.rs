//! The global VM lock.

use std::ffi::{c_int, c_void};
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::ptr;

/// Runs `work`, which must not touch Ruby, while other threads run. Gives `None` if an interrupt came first.
pub fn without<F: FnOnce() -> T, T>(work: F) -> Option<T> {
    type Job<F, T> = (Option<F>, Option<std::thread::Result<T>>);
    unsafe extern "C" fn run<F: FnOnce() -> T, T>(job: *mut c_void) -> *mut c_void {
        // SAFETY: this is the job from below, which outlives the call.
        let (work, result) = unsafe { &mut *job.cast::<Job<F, T>>() };
        *result = work.take().map(|work| catch_unwind(AssertUnwindSafe(work)));
        ptr::null_mut()
    }
    let mut job: Job<F, T> = (Some(work), None);
    // SAFETY: this variant never handles interrupts itself, so no exception passes through these frames.
    unsafe { rb_sys::rb_thread_call_without_gvl2(Some(run::<F, T>), (&raw mut job).cast(), None, ptr::null_mut()) };
    job.1.map(|result| result.unwrap_or_else(|panic| resume_unwind(panic)))
}

/// Whether this thread, which may be a driver's, holds the GVL right now.
pub fn is_held() -> bool {
    unsafe extern "C" {
        safe fn ruby_thread_has_gvl_p() -> c_int;
    }
    ruby_thread_has_gvl_p() != 0
}

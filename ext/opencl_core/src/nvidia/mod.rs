//! Keeping callers out of the calls in which NVIDIA's driver waits for running kernels.
//!
//! That driver blocks inside many calls that should return at once: when its queue of commands is full, at the first
//! launch of a kernel or with a buffer, at the release of a buffer, and more. Meanwhile it holds a lock that most other
//! calls need. So each pending command reserves slots, and a call is made only while the total shows that it cannot
//! block. Otherwise it fails with [`crate::Error::would_block`], and the caller repeats it with [`run_on_worker`].
//! A release cannot fail, so it is postponed instead.

mod queue_slots;
mod releases;
mod state;
mod worker;

pub(crate) use queue_slots::{Estimate, LastDevice, SlotReservation, admit_call, check_unlocked};
pub(crate) use releases::{allow_blocking, catch_up, release};
pub use releases::{finish_releases, postponed_releases};
pub use state::DriverLock;
pub use worker::run_on_worker;

pub(crate) fn is_vendor(platform_vendor: &str) -> bool {
    platform_vendor.starts_with("NVIDIA")
}

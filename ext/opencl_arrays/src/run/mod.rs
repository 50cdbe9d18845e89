//! Computing nodes: on the device through a schedule, or on the host one at a time.

mod backlog;
mod device;
mod fetch;
mod host;
mod launcher;

pub use launcher::{Outcome, Target};

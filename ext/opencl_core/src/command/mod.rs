//! Submitting commands, and keeping track of them until they are done.

mod command_buffer;
pub mod in_flight;
mod launch;
mod map;
mod order;
mod shared;
mod submit;
pub mod trace;

pub use command_buffer::CommandBuffer;
pub use launch::launch;
pub use map::{map, pinned_memory, unmap};
pub use order::{earlier_commands, precede_later_commands};
pub use shared::{enqueue_free, free};
pub use submit::{finish_if_idle, flush_may_wait, last_command, needs_caller, submit, try_flush};

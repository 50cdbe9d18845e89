//! OpenCL objects that own what they need, with no Ruby in them.
//!
//! Calls here do not wait for other commands: callers poll [`Event::is_done`], so they choose how to be interrupted.

#[allow(unsafe_code)]
mod driver;
#[rustfmt::skip]
pub mod generated;

mod argument;
mod bell;
mod command_buffer;
mod context;
mod device;
mod error;
mod event;
mod flags;
mod geometry;
mod image;
mod kernel;
mod ledger;
mod mem;
pub mod notice;
mod object;
mod pace;
pub mod pending;
mod platform;
mod pool;
pub mod pressure;
mod program;
mod queue;
mod routine;
mod shared;
mod staging;
pub mod stall;
pub mod trace;
mod uses;
mod watch;

pub use argument::{Argument, Bytes, Param, ParamKind, Scalar};
pub use command_buffer::CommandBuffer;
pub use context::{Accelerator, Context, Sampler};
pub use device::Device;
pub use driver::create::GlSource;
pub use driver::handle::{Class, Handle};
pub use driver::host::{Host, Origin};
pub use driver::library::{is_live, open, shut_down};
pub use driver::query::Query;
pub use driver::transfers::{Direction, Mapping};
pub use error::{Error, Result};
pub use event::Event;
pub use flags::MemFlags;
pub use geometry::{Layout, Range, Triple};
pub use image::{ImageDesc, ImageFormat, ImageShape};
pub use kernel::Kernel;
pub use ledger::{Issued, Receipt};
pub use mem::Mem;
pub use object::{Keep, Object, Owner, adopt, find};
pub use pace::Pace;
pub use platform::Platform;
pub use pool::Pool;
pub use program::{Build, Busy, Program};
pub use queue::{Enqueue, Fence, Queue};
pub use routine::Routine;
pub use shared::{Block, Sharing};
pub use watch::Watch;

use std::sync::{Mutex, MutexGuard, PoisonError};

/// Locks `mutex`, poisoned or not: a panic becomes an exception, and the program goes on.
pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

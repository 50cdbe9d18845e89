//! OpenCL objects that own what they need, with no Ruby in them.
//!
//! Calls here do not wait for other commands: callers poll [`Event::is_done`], so they choose how to be interrupted.
//! Each module imports only from those listed before it. docs/architecture.md has the order of the locks.

mod entry;
#[rustfmt::skip]
pub mod generated;
mod error;
mod flags;
mod geometry;
mod process;

pub mod pressure;

pub mod callback;
pub mod nvidia;

#[allow(unsafe_code)]
mod driver;

mod objects;

pub mod command;

pub use driver::argument::{Argument, Bytes, ForeignWord};
pub use driver::enqueue::{Enqueue, Enqueued};
pub use driver::gl::{GlObject, GlTexture};
pub use driver::handle::{Class, HasHandle, RawHandle};
pub use driver::host::{HostCopy, HostMemory, HostOrigin};
pub use driver::library::{open, shut_down, user_id};
pub use driver::mem::{Memory, RawMem};
pub use driver::platform::{extension_function, unload_compilers};
pub use driver::program::TypeInfo;
pub use driver::query::{Binaries, Query, SubGroupQuery};
pub use driver::shared::{Sharing, UsmKind};
pub use driver::signature::{Param, ParamKind, Scalar};
pub use driver::transfers::{Direction, Mapping};
pub use error::{Error, Result};
pub use flags::MemFlags;
pub use geometry::image::{ImageDesc, ImageFormat};
pub use geometry::linear::{NdRange, RectLayout, Triple};
pub use objects::context::{Accelerator, Context, Sampler};
pub use objects::device::Device;
pub use objects::event::Event;
pub use objects::kernel::Kernel;
pub use objects::mem::Mem;
pub use objects::platform::Platform;
pub use objects::pool::Pool;
pub use objects::program::{Build, BusyGuard, Program};
pub use objects::queue::{Queue, Traced};
pub use objects::registry::{Object, Owner, adopt};
pub use objects::shared::Allocation;
pub use process::{KeepAlive, ignore_panic, is_live, lock};

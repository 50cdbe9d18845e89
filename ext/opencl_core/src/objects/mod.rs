//! One type for each kind of OpenCL object. Each holds the objects that it depends on.

pub mod context;
pub mod device;
pub mod event;
pub mod kernel;
pub mod mem;
pub mod platform;
pub mod pool;
pub mod program;
pub mod queue;
pub mod registry;
pub mod shared;
pub(crate) mod twin;

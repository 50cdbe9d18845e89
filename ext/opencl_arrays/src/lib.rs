//! Arrays on an OpenCL device, with no Ruby in them. docs/array-internals.md follows one step of a loop through the crate.
//!
//! Each module imports only from those listed before it.

#![forbid(unsafe_code)]

mod error;
mod shape;
pub mod types;

pub mod ops;

pub mod host;

pub mod runtime;

pub mod algorithms;

mod graph;

mod schedule;

mod codegen;

mod session;

mod run;

mod record;

mod storage;

mod array;

pub use array::Array;
pub use error::{Error, Kind, Result};
pub use graph::{Operand, Part};
pub use record::{Index, Input};
pub use runtime::{Arg, Block, Device, Limits, Loan, Runtime, Stream};
pub use session::{HOST_LIMIT, Place, Session};
pub use shape::{SmallVec, broadcast_shapes, checked_size};
pub use types::{Literal, Number, Type};

//! Arrays on an OpenCL device, with no Ruby in them. docs/array-internals.md follows one expression through the crate.
//!
//! Each module imports only from those listed before it.

#![forbid(unsafe_code)]

mod error;
mod layout;
pub mod types;

pub mod ops;

pub mod host;

mod operations;
mod reducers;

pub mod runtime;

mod graph;
mod view;

mod plan;

mod axes;
mod source;

mod evaluate;
mod fusion;
mod reduce;

mod apply;
mod storage;

pub mod algorithms;
mod indexing;

mod array;

pub use apply::Input;
pub use array::Array;
pub use error::{Error, Kind, Result};
pub use graph::Operand;
pub use indexing::Index;
pub use layout::{Short, broadcast_shapes, checked_size};
pub use operations::Function;
pub use runtime::{Arg, Block, Device, Limits, Loan, Runtime, Stream};
pub use types::{Literal, Number, Type};
pub use view::Part;

pub type Session<'a> = Stream<'a>;

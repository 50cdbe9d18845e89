//! Running commands on a device: memory, programs, order and failures. Nothing here knows of graphs.
//!
//! docs/array-runtime.md describes it.

mod binding;
mod limits;

mod block;
mod pending;
mod pool;

mod disk;
mod pocl_header;

mod compiler;
mod programs;

mod device;

mod launch;
mod loan;
mod stream;
mod transfer;

pub use binding::{Attempt, Outcome, Runtime};
pub use block::Block;
pub use device::Device;
pub use launch::{Arg, Claim};
pub use limits::Limits;
pub use loan::Loan;
pub use pool::PADDING;
pub use programs::{Compiled, KernelSource, Source};
pub use stream::Stream;

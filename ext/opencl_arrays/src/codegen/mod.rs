//! From a group of fused nodes to kernels: lowering to steps on real vectors, sharing the work out, and OpenCL C.

mod builder;
mod kernel;
mod launch;
mod lower;
mod reducers;
mod render;
#[cfg(test)]
mod tests;
mod tiling;

pub use launch::{Launch, launches};
pub use lower::{Context, Memory};
pub use render::custom_check;

//! Running the core's calls inside Ruby: methods, waits, callbacks, and giving memory back.

pub mod blocking_call;
pub mod callbacks;
pub mod commands;
pub mod compiler;
pub mod gc_pressure;
#[macro_use]
pub mod method;
pub mod wait;

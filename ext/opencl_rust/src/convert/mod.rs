//! Ruby values as Rust ones and back, as leniently as 1.3.13 took them.

pub mod floats;
pub mod handle;
pub mod lists;
pub mod mistakes;
#[macro_use]
pub mod options;
#[macro_use]
pub mod symbols;
pub mod text;
pub mod type_probe;
pub mod values;

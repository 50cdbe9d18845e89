//! All of this crate's `unsafe`: Ruby's C API where magnus has no safe or no fast way, and other gems' C structs.

pub mod arrays;
pub mod ffi;
pub mod gvl;
pub mod host;
pub mod mirror;
pub mod mould;
pub mod object;
pub mod pin;
pub mod wrapper;

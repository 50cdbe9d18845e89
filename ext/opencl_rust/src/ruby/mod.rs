//! Ruby's C API, where magnus has no safe or no fast way, and the constants and errors that every module needs.

/// An interned name, made once.
macro_rules! id {
    ($name:expr) => {{
        static ID: magnus::value::LazyId = magnus::value::LazyId::new($name);
        &ID
    }};
}

pub mod constants;
pub mod error;
pub mod gvl;
pub mod object;

//! Ruby's C API, where magnus has no safe or no fast way, and the constants and errors that every module needs.

/// An interned name, made once.
macro_rules! id {
    ($name:expr) => {{
        static ID: magnus::value::LazyId = magnus::value::LazyId::new($name);
        &ID
    }};
}

/// Like `magnus::method!(name, -1)`, but also sound when a C caller passes null for an empty argument list.
macro_rules! variadic {
    ($name:ident) => {{
        #[allow(unsafe_code)]
        unsafe extern "C" fn entry(
            count: i32,
            args: *const magnus::Value,
            this: magnus::Value,
        ) -> magnus::Value {
            let args = if count == 0 {
                std::ptr::dangling()
            } else {
                args
            };
            // SAFETY: these are Ruby's own arguments, and nothing is read where it gave none.
            unsafe { magnus::method!($name, -1)(count, args, this) }
        }
        entry as unsafe extern "C" fn(_, _, _) -> _
    }};
}

pub mod constants;
pub mod error;
pub mod gvl;
pub mod object;

//! What the kinds of host memory have in common.

use crate::ruby::constants::HOST_OBJECTS;
use crate::ruby::error::Result;
use crate::ruby::object::data;
use magnus::value::{Opaque, ReprValue};
use magnus::{RClass, Ruby, Value};
use opencl_core::HostOrigin;
use std::ffi::c_void;
use std::sync::OnceLock;

#[derive(Clone, Copy, PartialEq)]
pub enum Access {
    /// The driver reads it after the call has returned.
    Source,
    /// The driver reads it while the caller waits.
    BlockingSource,
    /// The driver writes it.
    Target,
    /// The driver reads and writes it for as long as a memory object or a kernel argument lasts.
    Storage,
    /// The binding copies it at once.
    Inspect,
}

pub(super) struct Span {
    pub address: usize,
    pub length: usize,
    pub writable: bool,
    pub origin: HostOrigin,
}

/// A class of a gem that is neither loaded nor linked against unless the program loads it.
pub(super) struct OptionalClass(pub &'static str, pub OnceLock<Opaque<RClass>>);

impl OptionalClass {
    /// The C struct of `value` if it is an instance, or else null.
    pub fn data(&self, value: Value) -> Result<*mut c_void> {
        let ruby = Ruby::get_with(value);
        if self.1.get().is_none()
            && let Some(class) = ruby
                .get_inner(&HOST_OBJECTS)
                .funcall::<_, _, Option<RClass>>("loaded", (self.0,))?
        {
            ruby.gc_register_mark_object(class);
            let _ = self.1.set(class.into());
        }
        Ok(self.1.get().map_or(std::ptr::null_mut(), |class| {
            data(value, ruby.get_inner(*class))
        }))
    }
}

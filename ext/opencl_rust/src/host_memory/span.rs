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
pub(super) struct OptionalClass {
    name: &'static str,
    class: OnceLock<Opaque<RClass>>,
}

impl OptionalClass {
    pub const fn new(name: &'static str) -> Self {
        Self {
            name,
            class: OnceLock::new(),
        }
    }

    /// The C struct of `value` if it is an instance, or else null.
    pub fn data(&self, value: Value) -> Result<*mut c_void> {
        match self.find(&Ruby::get_with(value))? {
            Some(class) => Ok(data(value, class)),
            None => Ok(std::ptr::null_mut()),
        }
    }

    fn find(&self, ruby: &Ruby) -> Result<Option<RClass>> {
        if let Some(class) = self.class.get() {
            return Ok(Some(ruby.get_inner(*class)));
        }
        let loaded: Option<RClass> = ruby
            .get_inner(&HOST_OBJECTS)
            .funcall("loaded", (self.name,))?;
        if let Some(class) = loaded {
            ruby.gc_register_mark_object(class);
            self.class.get_or_init(|| class.into());
        }
        Ok(loaded)
    }
}

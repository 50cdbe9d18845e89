//! The trailing options Hash. Unknown keys are ignored, and nil stands for a key left out.

use crate::call::{Fault, Result};
use crate::convert::{self, number, optional, responds, sizes};
use crate::handle::object;
use magnus::value::{LazyId, ReprValue, StaticSymbol};
use magnus::{RHash, Ruby, Value};
use opencl_core::generated as cl;
use opencl_core::{Error, Event, Layout, Range, Triple};
use std::sync::Arc;

/// An option's name, and the other names it goes by.
pub type Key = &'static [&'static LazyId];

macro_rules! key {
    ($($name:literal),*) => {{
        static KEY: $crate::options::Key = &[$(id!($name)),*];
        KEY
    }};
}
pub(crate) use key;

#[derive(Clone, Copy)]
pub struct Options(Value);

impl Options {
    #[inline]
    pub fn new(value: Value) -> Result<Self> {
        if value.is_nil() || RHash::from_value(value).is_some() || responds(value, id!("each_pair"))? {
            return Ok(Self(value));
        }
        Err(Fault::wrong_type(value, "a Hash of options"))
    }

    /// The first of the names that has a true value, or nil.
    #[inline]
    pub fn get(self, key: Key) -> Result<Value> {
        if self.0.is_nil() { Ok(self.0) } else { self.look_up(key) }
    }

    fn look_up(self, key: Key) -> Result<Value> {
        let ruby = Ruby::get_with(self.0);
        let plain = RHash::from_value(self.0).filter(|_| crate::sys::object::is_exactly(self.0, ruby.class_hash()));
        for name in key {
            let name = StaticSymbol::from(LazyId::get_inner_with(name, &ruby));
            let value: Value = plain.map_or_else(|| self.0.funcall("[]", (name,)), |hash| hash.aref(name))?;
            if value.to_bool() {
                return Ok(value);
            }
        }
        Ok(ruby.qnil().as_value())
    }

    /// Any true value counts, so `blocking: OpenCL::FALSE` (0) blocks, as it always has.
    pub fn is_set(self, key: Key) -> Result<bool> {
        Ok(self.get(key)?.to_bool())
    }

    pub fn size(self, key: Key) -> Result<Option<usize>> {
        optional(self.get(key)?, |value| number(value, "a size, offset or pitch"))
    }

    pub fn offset(self, key: Key) -> Result<usize> {
        Ok(self.size(key)?.unwrap_or(0))
    }

    pub fn flags(self) -> Result<u64> {
        convert::flags(self.get(key!("flags"))?)
    }

    pub fn origin(self, key: Key) -> Result<Triple> {
        let origin = optional(self.get(key)?, |value| sizes(value, 3, 0, cl::INVALID_VALUE, "an origin"))?;
        Ok(origin.map_or([0; 3], |(origin, _)| origin))
    }

    pub fn region(self) -> Result<Option<Triple>> {
        optional(self.get(key!("region"))?, convert::region)
    }

    pub fn layout(self, [origin, row_pitch, slice_pitch]: [Key; 3]) -> Result<Layout> {
        let (row_pitch, slice_pitch) = (self.offset(row_pitch)?, self.offset(slice_pitch)?);
        Ok(Layout { origin: self.origin(origin)?, row_pitch, slice_pitch })
    }

    #[inline]
    pub fn events(self) -> Result<Vec<Arc<Event>>> {
        wait_list(self.get(key!("event_wait_list"))?)
    }

    /// The work sizes of a launch. Local sizes and offsets beyond the global size's dimensions are ignored.
    #[inline(always)]
    pub fn range(self, global: Value) -> Result<Range> {
        let (global, dimensions) = sizes(global, 3, 1, cl::INVALID_GLOBAL_WORK_SIZE, "a global work size")?;
        let range = Range::new(dimensions, global)?;
        if self.0.is_nil() { Ok(range) } else { self.refine(range) }
    }

    fn refine(self, mut range: Range) -> Result<Range> {
        let dimensions = range.dimensions();
        let matching = |key, code, what: &str| {
            optional(self.get(key)?, |value| match sizes(value, dimensions, 1, code, what)? {
                (sizes, length) if length >= dimensions => Ok(sizes),
                (_, length) => Err(Error::new(code, format!("{what} has {length} of {dimensions} dimensions")).into()),
            })
        };
        range.local = matching(key!("local_work_size"), cl::INVALID_WORK_GROUP_SIZE, "a local work size")?;
        range.offset = matching(key!("global_work_offset"), cl::INVALID_GLOBAL_OFFSET, "a global work offset")?;
        Ok(range)
    }
}

/// An event, lists of events nested at will, or nil for none.
#[inline]
pub fn wait_list(value: Value) -> Result<Vec<Arc<Event>>> {
    let event = |item: Value| match item.is_nil() {
        true => Err(Error::new(cl::INVALID_EVENT_WAIT_LIST, "the wait list holds nil").into()),
        false => object(item),
    };
    if value.to_bool() { convert::list(value, event) } else { Ok(Vec::new()) }
}

//! Lists, flags and sizes.

use super::values::{FromRuby, number};
use crate::ruby::error::{Error, Result};
use crate::ruby::object::{responds, try_send};
use magnus::value::ReprValue;
use magnus::{Fixnum, RArray, RHash, Ruby, Value};
use opencl_core::generated as cl;
use opencl_core::{Event, MemFlags, Triple};
use std::sync::Arc;

/// Lists nested deeper than this are taken to contain themselves.
const MAX_DEPTH: usize = 64;

/// Converts what `[value].flatten` holds. The results must not be Ruby values, which a `Vec` hides from the collector.
pub fn list<T>(value: Value, convert: impl Fn(Value) -> Result<T>) -> Result<Vec<T>> {
    let mut items = Vec::new();
    flatten_into(&mut items, value, &convert, 0)?;
    Ok(items)
}

fn flatten_into<T>(
    items: &mut Vec<T>,
    value: Value,
    convert: &impl Fn(Value) -> Result<T>,
    depth: usize,
) -> Result<()> {
    let Some(array) = RArray::from_value(value) else {
        items.push(convert(value)?);
        return Ok(());
    };
    if depth == MAX_DEPTH {
        let class = Ruby::get_with(value).exception_arg_error();
        return Err(Error::new(class, "the list is nested too deeply"));
    }
    for index in 0..array.len() {
        flatten_into(items, array.entry(index as isize)?, convert, depth + 1)?;
    }
    Ok(())
}

impl<T: FromRuby + Send> FromRuby for Vec<T> {
    fn from_ruby(value: Value, what: &str) -> Result<Self> {
        list(value, |item| T::from_ruby(item, what))
    }
}

/// An Array, or another collection as one.
fn sequence(value: Value) -> Result<Option<RArray>> {
    if let Some(array) = RArray::from_value(value) {
        return Ok(Some(array));
    }
    if Fixnum::from_value(value).is_some()
        || RHash::from_value(value).is_some()
        || !responds(value, id!("each"))?
    {
        return Ok(None);
    }
    Ok(try_send(value, id!("to_a"))?.and_then(RArray::from_value))
}

/// One flag, a list of flags, or nil for none.
#[derive(Default, Clone, Copy)]
pub struct Flags(pub u64);

impl Flags {
    pub fn for_memory(self) -> MemFlags {
        MemFlags::from_bits_retain(self.0)
    }
}

impl FromRuby for Flags {
    fn from_ruby(value: Value, _: &str) -> Result<Self> {
        let value = sequence(value)?.map_or(value, ReprValue::as_value);
        if !value.to_bool() {
            return Ok(Self(0));
        }
        let flags = Vec::<u64>::from_ruby(value, "a flag")?;
        Ok(Self(flags.into_iter().fold(0, |bits, flag| bits | flag)))
    }
}

/// Up to `limit` leading sizes of a list, then `padding`; and the list's length. A lone number is a list of one.
pub fn sizes(
    value: Value,
    limit: usize,
    padding: usize,
    what: &str,
    code: i32,
) -> Result<(Triple, usize)> {
    let array = sequence(value)?;
    let length = array.map_or(1, RArray::len);
    let mut sizes = [padding; 3];
    for (index, size) in sizes.iter_mut().enumerate().take(length.min(limit)) {
        let item = match array {
            Some(array) => array.entry(index as isize)?,
            None => value,
        };
        *size = number(item, what, code)?;
    }
    Ok((sizes, length))
}

/// Up to three sizes, padded with `PADDING`.
#[derive(Default, Clone, Copy)]
pub struct Padded<const PADDING: usize>(pub Triple);
pub type Origin = Padded<0>;
pub type Region = Padded<1>;

impl<const PADDING: usize> FromRuby for Padded<PADDING> {
    fn from_ruby(value: Value, what: &str) -> Result<Self> {
        let (sizes, _) = sizes(value, 3, PADDING, what, cl::INVALID_VALUE)?;
        Ok(Self(sizes))
    }
}

/// An event, lists of events nested at will, or nil for none.
#[derive(Default)]
pub struct WaitList(pub Vec<Arc<Event>>);

impl FromRuby for WaitList {
    const OPTIONAL: bool = true;

    fn from_ruby(value: Value, what: &str) -> Result<Self> {
        if !value.to_bool() {
            return Ok(Self::default());
        }
        let events = list(value, |item| {
            if item.is_nil() {
                return Err(Error::refusal(
                    cl::INVALID_EVENT_WAIT_LIST,
                    "the wait list holds nil",
                ));
            }
            FromRuby::from_ruby(item, what)
        })?;
        Ok(Self(events))
    }
}

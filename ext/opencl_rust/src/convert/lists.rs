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
const DEEPEST: usize = 64;

/// Converts what `[value].flatten` holds. The results must not be Ruby values, which a `Vec` hides from the collector.
pub fn list<T>(value: Value, convert: impl Fn(Value) -> Result<T>) -> Result<Vec<T>> {
    fn walk(value: Value, depth: usize, visit: &mut dyn FnMut(Value) -> Result<()>) -> Result<()> {
        let Some(array) = RArray::from_value(value) else {
            return visit(value);
        };
        if depth == DEEPEST {
            return Err(Error::new(
                Ruby::get_with(value).exception_arg_error(),
                "the list is nested too deeply",
            ));
        }
        (0..array.len()).try_for_each(|at| walk(array.entry(at as isize)?, depth + 1, visit))
    }
    let mut items = Vec::new();
    walk(value, 0, &mut |item| {
        convert(item).map(|item| items.push(item))
    })?;
    Ok(items)
}

impl<T: FromRuby + Send> FromRuby for Vec<T> {
    fn from_ruby(value: Value, what: &str) -> Result<Self> {
        list(value, |item| T::from_ruby(item, what))
    }
}

/// An Array, or another collection as one.
fn sequence(value: Value) -> Result<Option<RArray>> {
    match RArray::from_value(value) {
        None if Fixnum::from_value(value).is_some() || RHash::from_value(value).is_some() => {
            Ok(None)
        }
        None if responds(value, id!("each"))? => {
            Ok(try_send(value, id!("to_a"))?.and_then(RArray::from_value))
        }
        array => Ok(array),
    }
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
        let flags = Option::<Vec<u64>>::from_ruby(
            sequence(value)?.map_or(value, ReprValue::as_value),
            "a flag",
        )?;
        Ok(Self(
            flags
                .into_iter()
                .flatten()
                .fold(0, |bits, flag| bits | flag),
        ))
    }
}

/// Up to `most` leading sizes of a list, padded with `rest`, and the list's length. A lone number is a list of one.
pub fn sizes(
    value: Value,
    most: usize,
    rest: usize,
    what: &str,
    code: i32,
) -> Result<(Triple, usize)> {
    let (array, mut sizes) = (sequence(value)?, [rest; 3]);
    let length = array.map_or(1, RArray::len);
    for (at, size) in sizes.iter_mut().enumerate().take(length.min(most)) {
        *size = number(
            array.map_or(Ok(value), |array| array.entry(at as isize))?,
            what,
            code,
        )?;
    }
    Ok((sizes, length))
}

/// Up to three sizes, padded with `REST`.
#[derive(Default, Clone, Copy)]
pub struct Padded<const REST: usize>(pub Triple);
pub type Origin = Padded<0>;
pub type Region = Padded<1>;

impl<const REST: usize> FromRuby for Padded<REST> {
    fn from_ruby(value: Value, what: &str) -> Result<Self> {
        Ok(Self(sizes(value, 3, REST, what, cl::INVALID_VALUE)?.0))
    }
}

/// An event, lists of events nested at will, or nil for none.
#[derive(Default)]
pub struct WaitList(pub Vec<Arc<Event>>);

impl FromRuby for WaitList {
    const OPTIONAL: bool = true;

    fn from_ruby(value: Value, what: &str) -> Result<Self> {
        let event = |item: Value| match item.is_nil() {
            true => Err(Error::refusal(
                cl::INVALID_EVENT_WAIT_LIST,
                "the wait list holds nil",
            )),
            false => FromRuby::from_ruby(item, what),
        };
        Ok(Self(if value.to_bool() {
            list(value, event)?
        } else {
            Vec::new()
        }))
    }
}

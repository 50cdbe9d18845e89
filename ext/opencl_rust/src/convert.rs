//! Ruby values as numbers, lists and text, as leniently as 1.3.13 took them.

use crate::call::{Fault, Result};
use crate::handle::{Wrapped, object};
use crate::sys::host::{self, Access};
use crate::sys::object::with_entries;
use magnus::value::{LazyId, ReprValue};
use magnus::{Fixnum, Integer, RArray, RHash, RString, Ruby, Value};
use opencl_core::generated as cl;
use opencl_core::{Error, MemFlags, Triple};
use std::ffi::CString;
use std::sync::Arc;

/// Lists nested deeper than this are taken to contain themselves.
const DEEPEST: usize = 64;

pub fn responds(value: Value, name: &LazyId) -> Result<bool> {
    Ok(value.respond_to(LazyId::get_inner_with(name, &Ruby::get_with(value)), false)?)
}

pub fn send(value: Value, name: &LazyId) -> Result<Value> {
    Ok(value.funcall(LazyId::get_inner_with(name, &Ruby::get_with(value)), ())?)
}

/// An Integer, or anything with `to_int`: an Enum, a Bitfield, a Float. `None` if it is beyond 64 bits.
#[inline]
pub fn wide(value: Value, what: &str) -> Result<Option<i128>> {
    if let Some(small) = Fixnum::from_value(value) {
        return Ok(Some(small.to_i64().into()));
    }
    let converted =
        if responds(value, id!("to_int"))? { Integer::from_value(send(value, id!("to_int"))?) } else { None };
    let integer = converted.ok_or_else(|| Fault::wrong_type(value, &format!("an Integer for {what}")))?;
    Ok(integer.to_i64().map(i128::from).or_else(|_| integer.to_u64().map(i128::from)).ok())
}

/// A number that C takes as a `T`. Where it is negative and must not be, the error is `code`, as drivers gave it.
#[inline]
pub fn number_or<T: TryFrom<i128>>(code: i32, value: Value, what: &str) -> Result<T> {
    let number = wide(value, what)?;
    number.and_then(|number| T::try_from(number).ok()).ok_or_else(|| match number {
        Some(number @ ..0) if T::try_from(-1).is_err() => {
            Error::new(code, format!("{what} is negative: {number}")).into()
        }
        _ => Fault::new(
            Ruby::get_with(value).exception_range_error(),
            format!("{what} is out of range: {}", value.inspect()),
        ),
    })
}

#[inline]
pub fn number<T: TryFrom<i128>>(value: Value, what: &str) -> Result<T> {
    number_or(cl::INVALID_VALUE, value, what)
}

pub fn optional<T>(value: Value, convert: impl FnOnce(Value) -> Result<T>) -> Result<Option<T>> {
    value.to_bool().then(|| convert(value)).transpose()
}

/// `true`, `false`, or a number.
pub fn boolean(value: Value, what: &str) -> Result<u32> {
    let ruby = Ruby::get_with(value);
    if value.is_kind_of(ruby.class_true_class()) || value.is_kind_of(ruby.class_false_class()) {
        return Ok(value.to_bool().into());
    }
    number(value, what)
}

/// Visits what `[value].flatten` holds.
pub fn each(value: Value, visit: &mut dyn FnMut(Value) -> Result<()>) -> Result<()> {
    fn walk(value: Value, depth: usize, visit: &mut dyn FnMut(Value) -> Result<()>) -> Result<()> {
        let Some(array) = RArray::from_value(value) else { return visit(value) };
        if depth == DEEPEST {
            return Err(Fault::new(Ruby::get_with(value).exception_arg_error(), "the list is nested too deeply"));
        }
        (0..array.len()).try_for_each(|at| walk(array.entry(at as isize)?, depth + 1, visit))
    }
    walk(value, 0, visit)
}

/// `convert` must not give Ruby values, since the garbage collector cannot see into the list.
pub fn list<T>(value: Value, mut convert: impl FnMut(Value) -> Result<T>) -> Result<Vec<T>> {
    let mut items = Vec::new();
    each(value, &mut |item| convert(item).map(|item| items.push(item)))?;
    Ok(items)
}

pub fn objects<T: Wrapped>(value: Value) -> Result<Vec<Arc<T>>> {
    list(value, object)
}

/// An Array, or another collection as one.
pub fn sequence(value: Value) -> Result<Option<RArray>> {
    if let Some(array) = RArray::from_value(value) {
        return Ok(Some(array));
    }
    if Fixnum::from_value(value).is_some() || RHash::from_value(value).is_some() || !responds(value, id!("each"))? {
        return Ok(None);
    }
    Ok(RArray::from_value(send(value, id!("to_a"))?))
}

/// One flag, a list of flags, or nil for none.
pub fn flags(value: Value) -> Result<u64> {
    if !value.to_bool() {
        return Ok(0);
    }
    let mut bits = 0;
    let value = sequence(value)?.map_or(value, ReprValue::as_value);
    each(value, &mut |flag| number::<u64>(flag, "a flag").map(|flag| bits |= flag))?;
    Ok(bits)
}

pub fn mem_flags(value: Value) -> Result<MemFlags> {
    flags(value).map(MemFlags::from_bits_retain)
}

/// Up to `most` leading sizes of a list, padded with `rest`, and the list's length. A lone number is a list of one.
#[inline(always)]
pub fn sizes(value: Value, most: usize, rest: usize, code: i32, what: &str) -> Result<(Triple, usize)> {
    plain_sizes(value, most, rest).map_or_else(|| any_sizes(value, most, rest, code, what), Ok)
}

/// The usual case of [`sizes`], which does not call Ruby.
#[inline(always)]
pub fn plain_sizes(value: Value, most: usize, rest: usize) -> Option<(Triple, usize)> {
    let small = |entries: &[Value]| {
        let size = |at| entries.get(at).map_or(Some(rest), |it| Fixnum::from_value(*it)?.to_i64().try_into().ok());
        (entries.len() <= most).then_some(([size(0)?, size(1)?, size(2)?], entries.len()))
    };
    RArray::from_value(value).map_or_else(|| small(&[value]), |array| with_entries(array, small))
}

#[cold]
fn any_sizes(value: Value, most: usize, rest: usize, code: i32, what: &str) -> Result<(Triple, usize)> {
    let mut sizes = [rest; 3];
    let Some(array) = sequence(value)? else {
        sizes[0] = number_or(code, value, what)?;
        return Ok((sizes, 1));
    };
    let length = array.len();
    for (at, size) in sizes.iter_mut().enumerate().take(length.min(most)) {
        *size = number_or(code, array.entry(at as isize)?, what)?;
    }
    Ok((sizes, length))
}

pub fn region(value: Value) -> Result<Triple> {
    Ok(sizes(value, 3, 1, cl::INVALID_VALUE, "a region")?.0)
}

/// A property list, whose entries are numbers, handles and pointers. -1 and its like keep their bit pattern.
pub fn properties(value: Value) -> Result<Option<Vec<u64>>> {
    let word = |item: Value| match item {
        _ if item.is_nil() => Ok(0),
        _ if responds(item, id!("to_ptr"))? => number(send(send(item, id!("to_ptr"))?, id!("address"))?, "an address"),
        _ => number::<i64>(item, "a property").map(|word| word as u64).or_else(|_| number(item, "a property")),
    };
    optional(value, |value| list(value, word))
}

pub fn words(value: Value) -> Result<Option<Vec<usize>>> {
    Ok(properties(value)?.map(|list| list.into_iter().map(|word| word as usize).collect()))
}

pub fn text(value: Value, what: &str) -> Result<Vec<u8>> {
    let string = if responds(value, id!("to_str"))? { RString::from_value(send(value, id!("to_str"))?) } else { None };
    let string = string.ok_or_else(|| Fault::wrong_type(value, &format!("a String for {what}")))?;
    Ok(crate::sys::object::with_bytes(string, <[u8]>::to_vec))
}

pub fn c_string(value: Value, what: &str) -> Result<CString> {
    let nul = |_| Fault::new(Ruby::get_with(value).exception_arg_error(), format!("there is a NUL byte in {what}"));
    CString::new(text(value, what)?).map_err(nul)
}

/// A copy of a pattern, color or constant: its first `size` bytes, by default all.
pub fn bytes(value: Value, size: Option<usize>) -> Result<Vec<u8>> {
    let whole = crate::sys::ffi::struct_size(value);
    let host = host::lend(value, Access::Inspect)?;
    match size.or(whole).unwrap_or(host.length()) {
        size if size > LONGEST_VALUE => {
            Err(Error::invalid("the value is too long, or a pointer of unknown size").into())
        }
        size => Ok(host.read(size)?),
    }
}

/// Far beyond any kernel argument or pattern, and short enough to copy.
const LONGEST_VALUE: usize = 1 << 24;

//! Views, which share the elements of their array.

use super::object::Given;
use super::session::{compute, with_session};
use crate::convert::lists::list;
use crate::convert::values::{FromRuby, integer};
use crate::ruby::error::Result;
use crate::runtime::method::Defined;
use magnus::value::ReprValue;
use magnus::{RArray, Ruby, TryConvert, Value};
use opencl_arrays::{Array, Index, Part, Session};
use std::sync::Arc;

/// From an index, `[start, count, step]`, or nil for a new axis.
impl FromRuby for Part {
    fn from_ruby(value: Value, what: &str) -> Result<Self> {
        if RArray::from_value(value).is_none() {
            return if value.is_nil() {
                Ok(Self::New)
            } else {
                usize::from_ruby(value, what).map(Self::At)
            };
        }
        // An empty run may start anywhere, and one of a single element may have any step.
        let (start, count, step): (Value, usize, Value) = TryConvert::try_convert(value)?;
        let start = if count > 0 {
            usize::from_ruby(start, what)?
        } else {
            0
        };
        Ok(Self::Run {
            start,
            count,
            step: if count > 1 {
                isize::try_convert(step)?
            } else {
                1
            },
        })
    }
}

/// A Ruby Array of Integers, or an array.
enum List {
    Integers(Vec<i128>),
    Array(Arc<Array>),
}

impl FromRuby for List {
    fn from_ruby(value: Value, _: &str) -> Result<Self> {
        match Given::find(value) {
            Some(given) => Ok(Self::Array(given?.array)),
            None => list(value, |index| {
                Ok(integer(index, "an index")?.unwrap_or(i128::MAX))
            })
            .map(Self::Integers),
        }
    }
}

impl List {
    fn index(self, session: &Session) -> opencl_arrays::Result<Index> {
        match self {
            Self::Integers(integers) => Ok(Index::Integers(integers)),
            Self::Array(array) => array.operand(session).map(Index::Array),
        }
    }
}

fn index(ruby: &Ruby, given: &Given, lists: impl Iterator<Item = (usize, List)>) -> Result<Value> {
    let view = with_session(ruby, Some(&given.array), |session| {
        let indexes = lists.map(|(axis, list)| Ok((axis, list.index(session)?)));
        given
            .array
            .index(session, indexes.collect::<opencl_arrays::Result<_>>()?)
    });
    Ok(given.view(ruby, view?))
}

/// Converts each item of an Array, which unlike `list` this does not flatten.
fn items<T: FromRuby>(array: Value) -> Result<Vec<T>> {
    RArray::try_convert(array)?
        .into_iter()
        .map(|item| T::from_ruby(item, "an index"))
        .collect()
}

fn reshape(ruby: &Ruby, given: Given, shape: Vec<usize>) -> Result<Value> {
    Ok(given.view(
        ruby,
        with_session(ruby, Some(&given.array), |session| {
            given.array.reshape(session, &shape)
        })?,
    ))
}

/// Unlike a view, it may be a copy, which costs less than a list of positions.
fn reshape_copy(ruby: &Ruby, given: Given, shape: Vec<usize>) -> Result<Value> {
    compute(ruby, &given, |session, operand| {
        session.reshape(&operand, &shape)
    })
}

fn diagonal(
    ruby: &Ruby,
    given: Given,
    offset: Value,
    rows: usize,
    columns: usize,
) -> Result<Value> {
    Ok(given.view(
        ruby,
        given
            .array
            .diagonal(isize::try_convert(offset)?, [rows, columns])?,
    ))
}

pub fn define(ruby: &Ruby) -> Defined {
    functions!(ruby,
        "slice" => |ruby: &Ruby, given: Given, parts: Value| Ok(given.view(ruby, given.array.slice(&items(parts)?)?)),
        "transpose" => |ruby: &Ruby, given: Given, order: Vec<usize>| Ok(given.view(ruby, given.array.transpose(&order)?)),
        "take" => |ruby: &Ruby, given: Given, axis: usize, list: List| index(ruby, &given, [(axis, list)].into_iter()),
        "pick" => |ruby: &Ruby, given: Given, lists: Value| index(ruby, &given, items(lists)?.into_iter().enumerate()),
        "reshape" => reshape,
        "reshape_copy" => reshape_copy,
        "diagonal" => diagonal,
    )
}

//! One array from several.

use super::classes::{ArrayClass, check_cast};
use super::object::ArrayArg;
use super::session::with_session;
use crate::convert::lists::list;
use crate::convert::values::FromRuby;
use crate::ruby::error::Result;
use crate::runtime::method::Defined;
use magnus::{RArray, Ruby, Value};
use opencl_arrays::{Array, SmallVec};
use std::sync::Arc;

/// The parts must not be empty, and may differ only in the length of the axis. The whole is given the `shape`.
fn join(
    ruby: &Ruby,
    class: ArrayClass,
    parts: &[Arc<Array>],
    axis: usize,
    shape: &[usize],
) -> Result<Value> {
    for part in parts {
        check_cast(ruby, part.ty(), class.ty)?;
    }
    let whole = with_session(ruby, |session| {
        let operands = parts.iter().map(|part| part.operand(session));
        let operands = operands.collect::<opencl_arrays::Result<Vec<_>>>()?;
        let whole = session.concatenate(&operands, axis, class.ty)?;
        Array::new(session, &session.reshape(&whole, shape)?, class.ty)
    })?;
    Ok(class.wrap(whole))
}

fn concatenate(
    ruby: &Ruby,
    class: ArrayClass,
    parts: Value,
    axis: usize,
    shape: Vec<usize>,
) -> Result<Value> {
    let parts = list(parts, |part| Ok(ArrayArg::from_ruby(part, "a part")?.array))?;
    join(ruby, class, &parts, axis, &shape)
}

/// The array whose rows are the items of the list, of the class or else of the type that holds them. `None` unless
/// they are arrays of one shape, with dimensions and elements.
pub fn stack(ruby: &Ruby, class: Option<ArrayClass>, list: RArray) -> Result<Option<Value>> {
    let mut rows = Vec::new();
    for position in 0..list.len() {
        match ArrayArg::find(list.entry(position as isize)?)? {
            Some(row) => rows.push(row.array),
            None => return Ok(None),
        }
    }
    let Some(first) = rows.first() else {
        return Ok(None);
    };
    let inner = first.shape();
    if inner.is_empty() || inner.contains(&0) || rows.iter().any(|row| row.shape() != inner) {
        return Ok(None);
    }
    let common_type = rows.iter().fold(first.ty(), |ty, row| ty.promote(row.ty()));
    let class = class.unwrap_or_else(|| ArrayClass::of(ruby, common_type));
    let mut shape = SmallVec::from_slice(inner);
    shape.insert(0, rows.len());
    join(ruby, class, &rows, 0, &shape).map(Some)
}

pub fn define(ruby: &Ruby) -> Defined {
    functions!(ruby, "concatenate" => concatenate,)
}

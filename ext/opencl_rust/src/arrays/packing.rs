//! Elements from and to Ruby's Arrays.

use super::classes::ArrayClass;
use super::numbers::{element, literal, type_of_literal};
use super::object::{ArrayArg, RubyArray};
use super::session::with_session;
use crate::convert::values::{FromRuby, ToRuby};
use crate::ruby::error::Result;
use crate::runtime::method::Defined;
use magnus::{RArray, Ruby, TryConvert, Value};
use opencl_arrays::host::Buffer;
use opencl_arrays::{Array, Literal, Number, SmallVec, Type, checked_size};
use std::sync::Arc;

/// Deeper lists are left to the Ruby side, which also finds those that contain themselves.
const MAX_DEPTH: usize = 32;

/// A Ruby Array that may hold only numbers, in rows of equal length.
pub struct NumberList {
    list: RArray,
    first: Literal,
    /// As the first row at each depth has it.
    pub shape: SmallVec<usize>,
}

impl NumberList {
    /// `None` unless the value is an Array that starts with a number.
    pub fn find(value: Value) -> Result<Option<Self>> {
        let Some(list) = RArray::from_value(value) else {
            return Ok(None);
        };
        let mut shape = SmallVec::new();
        let mut first = value;
        while let Some(row) = RArray::from_value(first)
            && shape.len() < MAX_DEPTH
        {
            shape.push(row.len());
            first = row.entry(0)?;
        }
        Ok(literal(first).map(|first| Self { list, first, shape }))
    }

    /// The numbers in the `wanted` type or, if there is none, in one that holds them all. `None` if the list is
    /// uneven, or holds anything else.
    pub fn pack(&self, wanted: Option<Type>) -> Result<Option<Buffer>> {
        let mut ty = wanted.unwrap_or(type_of_literal(self.first));
        let size = checked_size(&self.shape)?;
        loop {
            let mut buffer = Buffer::filled(Number::integer(ty, 0), size)?;
            let mut position = 0;
            let mut needed = ty;
            let is_complete = walk(self.list, &self.shape, &mut |literal| {
                if wanted.is_none() {
                    needed = ty.promote(type_of_literal(literal));
                }
                if needed == ty {
                    buffer.set(position, literal.to(ty)?);
                    position += 1;
                }
                Ok(needed == ty)
            })?;
            if is_complete {
                return Ok(Some(buffer));
            }
            if needed == ty {
                return Ok(None);
            }
            // A number did not fit the type of those before it.
            ty = needed;
        }
    }
}

/// Visits the numbers in row-major order. Gives false at the first item that does not fit the shape, or for which
/// `visit` does.
fn walk(
    list: RArray,
    shape: &[usize],
    visit: &mut impl FnMut(Literal) -> Result<bool>,
) -> Result<bool> {
    let (length, inner) = (shape[0], &shape[1..]);
    if list.len() != length {
        return Ok(false);
    }
    for position in 0..length {
        let item: Value = list.entry(position as isize)?;
        let goes_on = if inner.is_empty() {
            literal(item).map_or(Ok(false), &mut *visit)?
        } else {
            RArray::from_value(item).map_or(Ok(false), |row| walk(row, inner, visit))?
        };
        if !goes_on {
            return Ok(false);
        }
    }
    Ok(true)
}

pub fn from_buffer(
    ruby: &Ruby,
    class: ArrayClass,
    buffer: Buffer,
    shape: &[usize],
) -> Result<Value> {
    let array = with_session(ruby, |session| Array::from_host(session, buffer, shape))?;
    Ok(class.wrap(array))
}

/// From a flat Array of anything that can be an element.
fn pack(ruby: &Ruby, class: ArrayClass, shape: Vec<usize>, values: Value) -> Result<Value> {
    let values = RArray::try_convert(values)?;
    let size = checked_size(&shape)?;
    let mut buffer = Buffer::filled(Number::integer(class.ty, 0), size)?;
    for position in 0..size {
        let value = values.entry(position as isize)?;
        buffer.set(position, element(ruby, value, class.ty)?);
    }
    from_buffer(ruby, class, buffer, &shape)
}

fn to_buffer(ruby: &Ruby, this: &ArrayArg) -> Result<Arc<Buffer>> {
    with_session(ruby, |session| this.array.to_host(session))
}

/// The elements from `start` on, in Arrays that are nested to the shape.
fn nest(ruby: &Ruby, buffer: &Buffer, start: usize, shape: &[usize]) -> RArray {
    let (length, inner) = (shape[0], &shape[1..]);
    if inner.is_empty() {
        let positions = start..start + length;
        return ruby.ary_from_iter(positions.map(|position| buffer.get(position).to_ruby(ruby)));
    }
    let stride: usize = inner.iter().product();
    ruby.ary_from_iter((0..length).map(|row| nest(ruby, buffer, start + row * stride, inner)))
}

fn elements(ruby: &Ruby, this: ArrayArg) -> Result<RArray> {
    let size = this.array.shape().iter().product();
    let buffer = to_buffer(ruby, &this)?;
    Ok(nest(ruby, &buffer, 0, &[size]))
}

fn to_a(ruby: &Ruby, this: ArrayArg) -> Result<RArray> {
    let shape = this.array.shape();
    if shape.is_empty() {
        return elements(ruby, this);
    }
    if shape.contains(&0) {
        // As in Numo: one empty Array, as deep as the array has dimensions.
        let mut nested = ruby.ary_new();
        for _ in 1..shape.len() {
            nested = ruby.ary_new_from_values(&[nested]);
        }
        return Ok(nested);
    }
    let buffer = to_buffer(ruby, &this)?;
    Ok(nest(ruby, &buffer, 0, shape))
}

fn only_element(ruby: &Ruby, this: Value) -> Result<Number> {
    if let Some(number) = RubyArray::number(this) {
        return Ok(number);
    }
    let this = ArrayArg::from_ruby(this, "an array")?;
    with_session(ruby, |session| {
        session.element(&this.array.operand(session)?)
    })
}

pub fn define(ruby: &Ruby) -> Defined {
    array_methods!(ruby, class "NArray", "to_a" => to_a,)?;
    functions!(ruby,
        "pack" => pack,
        "elements" => elements,
        "element" => only_element,
    )
}

//! Making arrays from shapes, from Ruby's objects and from other arrays.

use super::classes::{ArrayClass, NARRAY, call_internal, check_cast, is_same, refusal};
use super::joining::stack;
use super::numbers::{integer, literal, type_of_literal};
use super::object::{ArrayArg, RubyArray};
use super::packing::{NumberList, from_buffer};
use super::session::with_session;
use crate::convert::values::FromRuby;
use crate::ruby::error::Result;
use crate::runtime::method::{Defined, Variadic};
use magnus::value::ReprValue;
use magnus::{Class, RArray, RClass, Ruby, TryConvert, Value};
use opencl_arrays::{Array, Kind, Number, Operand, SmallVec, Type, checked_size};
use opencl_core::Mem;
use std::sync::Arc;

/// From the lengths themselves, or from one Array of them.
pub fn shape(ruby: &Ruby, args: &[Value]) -> Result<SmallVec<usize>> {
    let mut lengths = SmallVec::new();
    if let [only] = args
        && let Some(list) = RArray::from_value(*only)
    {
        for position in 0..list.len() {
            lengths.push(integer(ruby, list.entry(position as isize)?)?);
        }
    } else {
        for length in args {
            lengths.push(integer(ruby, *length)?);
        }
    }
    if lengths.iter().any(|length| *length < 0) {
        let text = format!("the shape {lengths:?} has a negative length");
        return Err(refusal(Kind::Argument, text));
    }
    let shape: SmallVec<_> = lengths.iter().map(|length| *length as usize).collect();
    checked_size(&shape)?;
    Ok(shape)
}

fn initialize(ruby: &Ruby, this: Value, args: &[Value]) -> Result<()> {
    let ty = Type::from_ruby(this.class().as_value(), "the class")?;
    let shape = shape(ruby, args)?;
    let array = with_session(ruby, |session| Array::unallocated(session, ty, &shape))?;
    RubyArray::replace(this, Arc::new(array))
}

fn filled(ruby: &Ruby, class: Value, args: &[Value], value: i128) -> Result<Value> {
    let class = ArrayClass::from_ruby(class, "the class")?;
    if class.is_subclass(ruby) {
        let array = class.class.new_instance(args)?;
        return Ok(array.funcall("fill", (value,))?);
    }
    let shape = shape(ruby, args)?;
    let number = Operand::number(Number::integer(class.ty, value));
    let array = with_session(ruby, |session| {
        Array::new(session, &number.broadcast(&shape)?, class.ty)
    })?;
    Ok(class.wrap(array))
}

/// A new array with the values of the given one.
fn converted(ruby: &Ruby, source: &ArrayArg, ty: Type) -> Result<Array> {
    check_cast(ruby, source.array.ty(), ty)?;
    with_session(ruby, |session| {
        Array::new(session, &source.array.operand(session)?, ty)
    })
}

fn copy_as(ruby: &Ruby, source: ArrayArg, class: ArrayClass) -> Result<Value> {
    Ok(class.wrap(converted(ruby, &source, class.ty)?))
}

pub fn copy(ruby: &Ruby, this: ArrayArg) -> Result<Value> {
    let class = ArrayClass {
        class: this.class(ruby)?,
        ty: this.array.ty(),
    };
    copy_as(ruby, this, class)
}

fn initialize_copy(ruby: &Ruby, this: Value, other: ArrayArg) -> Result<Value> {
    let ty = Type::from_ruby(this.class().as_value(), "the class")?;
    RubyArray::replace(this, Arc::new(converted(ruby, &other, ty)?))?;
    RubyArray::change_flags(this, |flags| *flags = other.inherited_flags())?;
    Ok(this)
}

/// `class.cast(object)`. NArray itself chooses a type that holds the object.
pub fn cast(ruby: &Ruby, class: RClass, object: Value) -> Result<Value> {
    if object.is_kind_of(class) {
        return Ok(object);
    }
    let target = if is_same(class, ruby.get_inner(&NARRAY)) {
        None
    } else {
        Some(ArrayClass::from_ruby(class.as_value(), "the class")?)
    };
    if let Some(literal) = literal(object) {
        let target = target.unwrap_or_else(|| ArrayClass::of(ruby, type_of_literal(literal)));
        return Ok(RubyArray::of_number(target.class, literal.to(target.ty)?));
    }
    if let Some(target) = target
        && let Some(source) = ArrayArg::find(object)?
    {
        return copy_as(ruby, source, target);
    }
    if let Some(list) = NumberList::find(object)?
        && let Some(buffer) = list.pack(target.map(|target| target.ty))?
    {
        let target = target.unwrap_or_else(|| ArrayClass::of(ruby, buffer.ty()));
        return from_buffer(ruby, target, buffer, &list.shape);
    }
    if let Some(list) = RArray::from_value(object)
        && let Some(stacked) = stack(ruby, target, list)?
    {
        return Ok(stacked);
    }
    call_internal(ruby, "Operands", "cast", (class, object))
}

fn from_elements(ruby: &Ruby, class: Value, elements: &[Value]) -> Result<Value> {
    let list = ruby.ary_new_from_values(elements);
    cast(ruby, RClass::try_convert(class)?, list.as_value())
}

/// 0, 1, 2 and so on.
fn positions(ruby: &Ruby, ty: Type, lengths: Value) -> Result<Array> {
    let shape = shape(ruby, &[lengths])?;
    let positions = Operand::positions(Type::index_for(checked_size(&shape)?), &shape);
    with_session(ruby, |session| Array::new(session, &positions, ty))
}

fn wrap(ruby: &Ruby, class: ArrayClass, buffer: Arc<Mem>, lengths: Value) -> Result<Value> {
    let shape = shape(ruby, &[lengths])?;
    let array = with_session(ruby, |session| {
        Array::wrap(session, class.ty, &shape, buffer)
    })?;
    Ok(class.wrap(array))
}

pub fn define(ruby: &Ruby) -> Defined {
    array_methods!(ruby, singleton "NArray",
        "[]" => Variadic(from_elements),
        "cast" => |ruby: &Ruby, class: Value, object: Value| cast(ruby, RClass::try_convert(class)?, object),
        "zeros" => Variadic(|ruby, class, args| filled(ruby, class, args, 0)),
        "ones" => Variadic(|ruby, class, args| filled(ruby, class, args, 1)),
    )?;
    array_methods!(ruby, class "NArray",
        "initialize" => Variadic(initialize),
        "initialize_copy" => initialize_copy,
        "copy" => copy,
    )?;
    functions!(ruby,
        "cast" => copy_as,
        "positions" => positions,
        "wrap" => wrap,
    )
}

//! What a program may ask about an array or a type, and the flags that it may set.

use super::classes::{ArrayClass, class_of};
use super::numbers::type_with_literal;
use super::object::{ArrayArg, Flags, RubyArray, check_frozen};
use super::session::with_session;
use crate::convert::values::{FromRuby, ToRuby};
use crate::ruby::error::Result;
use crate::runtime::method::{Defined, Variadic};
use magnus::value::ReprValue;
use magnus::{RArray, RClass, Ruby, Value};
use opencl_arrays::{Array, Literal, SmallVec, Type};

impl ToRuby for Type {
    fn to_ruby(self, ruby: &Ruby) -> Value {
        class_of(ruby, self).as_value()
    }
}

/// For each type: its class, name, kind and size, the class of its parts, and its `MIN`, `MAX` and `EPSILON`.
fn types(ruby: &Ruby) -> Result<RArray> {
    Ok(ruby.ary_from_iter(Type::all().map(|ty| {
        let kind = format!("{:?}", ty.kind()).to_lowercase();
        let limits = ty.limits();
        ruby.ary_new_from_values(&[
            ty.to_ruby(ruby),
            ruby.to_symbol(ty.name()).as_value(),
            ruby.to_symbol(kind).as_value(),
            ty.size().to_ruby(ruby),
            ty.real().to_ruby(ruby),
            limits.map(|limits| limits.min).to_ruby(ruby),
            limits.map(|limits| limits.max).to_ruby(ruby),
            limits.and_then(|limits| limits.epsilon).to_ruby(ruby),
        ])
    })))
}

/// The type of an array or of a class.
fn type_of(_: &Ruby, owner: Value) -> Result<Type> {
    let class = RClass::from_value(owner).unwrap_or_else(|| owner.class());
    Ok(ArrayClass::from_ruby(class.as_value(), "a type")?.ty)
}

/// An object that was never initialized counts as empty, and gives `otherwise`.
#[inline]
fn ask<T>(this: Value, otherwise: T, question: impl FnOnce(&Array) -> T) -> Result<T> {
    Ok(RubyArray::array(this)?
        .as_deref()
        .map_or(otherwise, question))
}

fn size(_: &Ruby, this: Value) -> Result<usize> {
    ask(this, 0, |array| array.shape().iter().product())
}

fn shape(ruby: &Ruby, this: Value) -> Result<RArray> {
    let array = RubyArray::array(this)?;
    let lengths = array.iter().flat_map(|array| array.shape());
    let lengths: SmallVec<_> = lengths.map(|length| length.to_ruby(ruby)).collect();
    Ok(ruby.ary_new_from_values(&lengths))
}

fn flags(this: Value) -> Result<Flags> {
    RubyArray::with(this, |object| object.flags.get())
}

fn set_inplace(this: ArrayArg, inplace: bool) -> Result<Value> {
    RubyArray::change_flags(this.value, |flags| flags.inplace = inplace)?;
    Ok(this.value)
}

fn set_byte_swapped(_: &Ruby, this: Value, swapped: bool) -> Result<Value> {
    RubyArray::change_flags(this, |flags| flags.byte_swapped = swapped)?;
    Ok(this)
}

fn replace(_: &Ruby, this: Value, other: ArrayArg) -> Result<Value> {
    RubyArray::replace(this, other.array)?;
    Ok(this)
}

fn free(ruby: &Ruby, this: Value) -> Result<()> {
    check_frozen(this)?;
    ask(this, Ok(()), |array| {
        with_session(ruby, |session| array.free(session))
    })?
}

fn is_on_device(ruby: &Ruby, this: Value) -> Result<bool> {
    ask(this, Ok(false), |array| {
        with_session(ruby, |session| array.is_on_device(session))
    })?
}

fn is_on_host(ruby: &Ruby, this: Value) -> Result<bool> {
    ask(this, Ok(true), |array| {
        with_session(ruby, |session| array.is_on_host(session))
    })?
}

fn keep_on_host(ruby: &Ruby, this: ArrayArg) -> Result<()> {
    with_session(ruby, |session| this.array.keep_on_host(session))
}

fn evaluate(ruby: &Ruby, _: Value, values: &[Value]) -> Result<()> {
    let mut arrays = SmallVec::new();
    for value in values {
        arrays.push(ArrayArg::from_ruby(*value, "an array")?.array);
    }
    with_session(ruby, |session| {
        let arrays: SmallVec<_> = arrays.iter().map(|array| &**array).collect();
        Array::evaluate_all(session, &arrays)
    })
}

pub fn define(ruby: &Ruby) -> Defined {
    array_methods!(ruby, class "NArray",
        "shape" => shape,
        "ndim" => |_: &Ruby, this: Value| ask(this, 0, |array| array.shape().len()),
        "size" => size,
        "empty?" => |ruby: &Ruby, this: Value| Ok(size(ruby, this)? == 0),
        "contiguous?" => |_: &Ruby, this: Value| ask(this, true, Array::is_contiguous),
        "on_device?" => is_on_device,
        "byte_swapped?" => |_: &Ruby, this: Value| Ok(flags(this)?.byte_swapped),
        "inplace?" => |_: &Ruby, this: Value| Ok(flags(this)?.inplace),
        "inplace!" => |_: &Ruby, this: ArrayArg| set_inplace(this, true),
        "out_of_place!" => |_: &Ruby, this: ArrayArg| set_inplace(this, false),
    )?;
    functions!(ruby,
        "types" => types,
        "type_of" => type_of,
        "promote" => |_: &Ruby, one: Type, other: Type| Ok(one.promote(other)),
        "type_with_number" => |_: &Ruby, ty: Type, number: Literal| Ok(type_with_literal(ty, number)),
        "view?" => |_: &Ruby, this: Value| Ok(flags(this)?.is_view),
        "on_host?" => is_on_host,
        "keep_on_host" => keep_on_host,
        "allocated?" => |_: &Ruby, this: Value| ask(this, false, Array::is_allocated),
        "set_byte_swapped" => set_byte_swapped,
        "replace" => replace,
        "check_frozen" => |_: &Ruby, this: Value| check_frozen(this),
        "free" => free,
        "freeze" => |_: &Ruby, this: Value| ask(this, (), Array::freeze),
        "evaluate" => Variadic(evaluate),
    )
}

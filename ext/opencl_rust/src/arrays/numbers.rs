//! Ruby's numbers as elements and as integers, and elements as Ruby's numbers.

use super::classes::{call_internal, class_of, is_same};
use crate::convert::values::{FromRuby, ToRuby};
use crate::ruby::error::{Error, Result};
use magnus::value::ReprValue;
use magnus::{Fixnum, Float, Integer, RComplex, Ruby, TryConvert, Value};
use opencl_arrays::types::TypeKind;
use opencl_arrays::{Literal, Number, Type};

/// `None` unless the value is an Integer, a Float, or a Complex of those.
#[inline]
pub fn literal(value: Value) -> Option<Literal> {
    if let Some(small) = Fixnum::from_value(value) {
        Some(Literal::Integer(small.to_i64().into()))
    } else if let Some(float) = Float::from_value(value) {
        Some(Literal::Float(float.to_f64()))
    } else if let Some(large) = Integer::from_value(value) {
        large_literal(large)
    } else {
        complex_literal(RComplex::from_value(value)?)
    }
}

fn large_literal(integer: Integer) -> Option<Literal> {
    match integer.to_i128() {
        Ok(exact) => Some(Literal::Integer(exact)),
        Err(_) => f64::try_convert(integer.as_value()).ok().map(Literal::Huge),
    }
}

fn complex_literal(complex: RComplex) -> Option<Literal> {
    let part = |value: Value| match literal(value)? {
        Literal::Integer(integer) => Some(integer as f64),
        Literal::Float(float) | Literal::Huge(float) => Some(float),
        Literal::Complex(..) => None,
    };
    let real = part(complex.real().ok()?)?;
    let imag = part(complex.imag().ok()?)?;
    Some(Literal::Complex(real, imag))
}

impl FromRuby for Literal {
    fn from_ruby(value: Value, _: &str) -> Result<Self> {
        literal(value).ok_or_else(|| Error::wrong_type(value, "a number"))
    }
}

/// The type of `NArray[number]`.
#[inline]
pub fn type_of_literal(literal: Literal) -> Type {
    match literal {
        Literal::Integer(value) if i32::try_from(value).is_ok() => Type::Int32,
        Literal::Integer(_) | Literal::Huge(_) => Type::Int64,
        Literal::Float(_) => Type::DFloat,
        Literal::Complex(..) => Type::DComplex,
    }
}

/// The type in which an array is combined with a number.
pub fn type_with_literal(ty: Type, literal: Literal) -> Type {
    match literal {
        Literal::Integer(_) | Literal::Huge(_) => ty,
        Literal::Float(_) if ty.real().is_float() => ty,
        Literal::Float(_) => Type::DFloat,
        Literal::Complex(..) => ty.complex(),
    }
}

/// `None` unless the value is a [`literal`] or, for a Bit, true or false.
#[inline]
pub fn plain_element(ruby: &Ruby, value: Value, ty: Type) -> Result<Option<Number>> {
    if let Some(literal) = literal(value) {
        return Ok(Some(literal.to(ty)?));
    }
    let is_bit = ty == Type::Bit && (is_same(value, ruby.qtrue()) || is_same(value, ruby.qfalse()));
    Ok(is_bit.then(|| Number::integer(ty, value.to_bool().into())))
}

/// Also takes nil, any other Numeric, and an array with no dimensions.
#[inline]
pub fn element(ruby: &Ruby, value: Value, ty: Type) -> Result<Number> {
    if let Some(number) = plain_element(ruby, value, ty)? {
        return Ok(number);
    }
    let converted = call_internal(ruby, "Elements", "number", (class_of(ruby, ty), value))?;
    Ok(Literal::from_ruby(converted, "an element")?.to(ty)?)
}

/// Also takes what has `to_int`, and an array with no dimensions.
#[inline]
pub fn integer(ruby: &Ruby, value: Value) -> Result<i64> {
    if let Some(small) = Fixnum::from_value(value) {
        return Ok(small.to_i64());
    }
    let converted = call_internal(ruby, "Elements", "integer", (value,))?;
    Ok(i64::try_convert(converted)?)
}

/// As [`integer`], but `None` for whatever is neither an Integer nor an array of one.
#[inline]
pub fn exact_integer(ruby: &Ruby, value: Value) -> Result<Option<i64>> {
    if let Some(small) = Fixnum::from_value(value) {
        return Ok(Some(small.to_i64()));
    }
    let extracted = call_internal(ruby, "Elements", "extract", (value,))?;
    Ok(Fixnum::from_value(extracted).map(Fixnum::to_i64))
}

/// A short text for a message.
#[cold]
pub fn describe(ruby: &Ruby, value: Value) -> Result<String> {
    Ok(call_internal(ruby, "Elements", "describe", (value,))?.to_string())
}

impl ToRuby for Number {
    #[inline]
    fn to_ruby(self, ruby: &Ruby) -> Value {
        match self.ty.kind() {
            TypeKind::Float => self.to_f64().to_ruby(ruby),
            TypeKind::Signed => (self.to_i128() as i64).to_ruby(ruby),
            TypeKind::Bit | TypeKind::Unsigned => (self.to_i128() as u64).to_ruby(ruby),
            TypeKind::Complex => {
                let [real, imag] = self.parts();
                let real = ruby.float_from_f64(real.to_f64());
                let imag = ruby.float_from_f64(imag.to_f64());
                RComplex::new(real, imag).as_value()
            }
        }
    }
}

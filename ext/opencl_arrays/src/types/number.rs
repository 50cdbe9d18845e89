//! Single numbers: those of the program, and those that have an element type.

use super::{Element, Type, TypeKind, with_element};
use crate::error::{Error, Kind, Result};
use num_complex::Complex64;
use opencl_core::Bytes;
use std::fmt;

/// A number of the program's, which takes its type from the arrays that it meets.
#[derive(Debug, Clone, Copy)]
pub enum Literal {
    Integer(i128),
    /// An integer beyond 128 bits.
    Huge(f64),
    Float(f64),
    Complex(f64, f64),
}

impl Literal {
    /// As in Numo, a number wraps to a narrow type, but must fit C's `int` or `long`.
    pub fn to(self, ty: Type) -> Result<Number> {
        let integer = match self {
            Self::Complex(re, im) if ty.is_complex() => return Ok(Number::complex(ty, re, im)),
            Self::Complex(re, 0.0) => return Self::Float(re).to(ty),
            Self::Complex(..) => None,
            Self::Integer(value) if !ty.is_integer() => return Ok(Number::integer(ty, value)),
            Self::Integer(value) => Some(value),
            Self::Huge(value) | Self::Float(value) if !ty.is_integer() => {
                return Ok(Number::float(ty, value));
            }
            Self::Huge(value) | Self::Float(value) => value.is_finite().then_some(value as i128),
        };
        let half = 1_i128 << (8 * ty.size().clamp(4, 8) - 1);
        let end = if ty.is_signed() { half } else { 2 * half };
        match integer {
            Some(value) if (-half..end).contains(&value) => Ok(Number::integer(ty, value)),
            _ => {
                let text = format!("{self} is out of range for {ty:?}");
                Err(Error::new(Kind::Range, text))
            }
        }
    }
}

impl fmt::Display for Literal {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Integer(value) => write!(out, "{value}"),
            Self::Huge(value) | Self::Float(value) => write!(out, "{value:?}"),
            Self::Complex(re, im) => write!(out, "{re:?}{im:+?}i"),
        }
    }
}

/// One element. Numbers are equal if their types and their bits are.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Number {
    pub ty: Type,
    /// The element as it lies in memory, then zeros. Aligned words are quicker to copy than bytes.
    words: [u64; 2],
}

impl Number {
    /// `T` must be the Rust type of `ty`.
    #[inline]
    pub fn new<T: Element>(ty: Type, value: T) -> Self {
        let mut words = [0; 2];
        bytemuck::bytes_of_mut(&mut words)[..size_of::<T>()]
            .copy_from_slice(bytemuck::bytes_of(&value));
        Self { ty, words }
    }

    /// `T` must be the Rust type of the number's type.
    #[inline]
    pub fn value<T: Element>(self) -> T {
        bytemuck::pod_read_unaligned(&self.padded_bytes()[..size_of::<T>()])
    }

    #[inline]
    fn padded_bytes(&self) -> &[u8] {
        bytemuck::bytes_of(&self.words)
    }

    #[inline]
    fn converted(ty: Type, value: impl Element) -> Self {
        if ty == Type::Bit {
            return Self::new(ty, value.to_bit());
        }
        with_element!(ty, T => Self::new(ty, value.convert::<T>()))
    }

    /// Wraps, if the type is an integer one.
    pub fn integer(ty: Type, value: i128) -> Self {
        if let Ok(value) = i64::try_from(value) {
            Self::converted(ty, value)
        } else if ty.is_integer() {
            Self::converted(ty, value as u64)
        } else if ty.real() == Type::SFloat {
            Self::converted(ty, value as f32)
        } else {
            Self::converted(ty, value as f64)
        }
    }

    /// Truncates and wraps, if the type is an integer one.
    pub fn float(ty: Type, value: f64) -> Self {
        if ty.is_integer() {
            Self::integer(ty, value as i128)
        } else {
            Self::converted(ty, value)
        }
    }

    /// A real type takes the real part.
    pub fn complex(ty: Type, re: f64, im: f64) -> Self {
        Self::converted(ty, Complex64::new(re, im))
    }

    /// The type's greatest value, or its least. Those of a float are infinite.
    pub fn limit(ty: Type, greatest: bool) -> Self {
        match (ty.kind(), greatest) {
            (TypeKind::Signed, true) => Self::integer(ty, (1 << (8 * ty.size() - 1)) - 1),
            (TypeKind::Signed, false) => Self::integer(ty, 1 << (8 * ty.size() - 1)),
            (TypeKind::Bit | TypeKind::Unsigned, true) => Self::integer(ty, -1),
            (TypeKind::Bit | TypeKind::Unsigned, false) => Self::integer(ty, 0),
            (TypeKind::Float | TypeKind::Complex, true) => Self::float(ty, f64::INFINITY),
            (TypeKind::Float | TypeKind::Complex, false) => Self::float(ty, f64::NEG_INFINITY),
        }
    }

    /// Converts as an array's elements are: see [`Element::convert`].
    #[inline]
    pub fn cast(self, ty: Type) -> Self {
        if ty == self.ty {
            return self;
        }
        with_element!(self.ty, T => Self::converted(ty, self.value::<T>()))
    }

    /// The real and the imaginary part, in the real type.
    pub fn parts(self) -> [Self; 2] {
        let real = self.ty.real();
        let (re, im) = self.padded_bytes().split_at(real.size());
        [re, im].map(|bytes| Self::from_bytes(real, bytes))
    }

    pub fn to_i128(self) -> i128 {
        match self.ty.kind() {
            TypeKind::Signed => self.convert::<i64>().into(),
            TypeKind::Bit | TypeKind::Unsigned => self.convert::<u64>().into(),
            TypeKind::Float | TypeKind::Complex => self.to_f64() as i128,
        }
    }

    /// Of a complex number, the real part.
    pub fn to_f64(self) -> f64 {
        self.convert()
    }

    #[inline]
    fn convert<U: Element>(self) -> U {
        with_element!(self.ty, T => self.value::<T>().convert())
    }

    #[inline]
    pub fn as_bytes(&self) -> &[u8] {
        &self.padded_bytes()[..self.ty.size()]
    }

    /// As the argument of a kernel.
    pub fn bytes(self) -> Bytes {
        Bytes::new(self.as_bytes())
    }

    /// The element with which `bytes` start. Any byte but zero is a set Bit.
    pub fn from_bytes(ty: Type, bytes: &[u8]) -> Self {
        if ty == Type::Bit {
            return Self::new(ty, bytes[0].to_bit());
        }
        with_element!(ty, T => Self::new::<T>(ty, bytemuck::pod_read_unaligned(&bytes[..size_of::<T>()])))
    }
}

impl fmt::Debug for Number {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        with_element!(self.ty, T => write!(out, "{:?}({:?})", self.ty, self.value::<T>()))
    }
}

/// Numo's constants `MIN`, `MAX` and `EPSILON`, in the real type.
#[derive(Debug, Clone, Copy)]
pub struct Limits {
    /// Of a float, the least positive normal value.
    pub min: Number,
    pub max: Number,
    pub epsilon: Option<Number>,
}

impl Type {
    /// Bit has none.
    pub fn limits(self) -> Option<Limits> {
        let real = self.real();
        match real {
            Self::Bit => None,
            Self::SFloat => Some(Limits {
                min: Number::new(real, f32::MIN_POSITIVE),
                max: Number::new(real, f32::MAX),
                epsilon: Some(Number::new(real, f32::EPSILON)),
            }),
            Self::DFloat => Some(Limits {
                min: Number::new(real, f64::MIN_POSITIVE),
                max: Number::new(real, f64::MAX),
                epsilon: Some(Number::new(real, f64::EPSILON)),
            }),
            integer => Some(Limits {
                min: Number::limit(integer, false),
                max: Number::limit(integer, true),
                epsilon: None,
            }),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::Type::*;
    use super::*;

    #[test]
    fn literals_wrap_to_narrow_types_but_must_fit_an_int() {
        let value = |literal: Literal, ty| literal.to(ty).ok().map(Number::to_i128);
        assert_eq!(value(Literal::Integer(300), Int8), Some(44));
        assert_eq!(value(Literal::Integer(-1), UInt16), Some(65535));
        assert_eq!(value(Literal::Float(-2.7), Int64), Some(-2));
        assert_eq!(value(Literal::Integer(1 << 31), Int8), None);
        assert_eq!(value(Literal::Float(f64::NAN), Int32), None);
        assert_eq!(value(Literal::Complex(3.0, 0.0), Int32), Some(3));
        assert_eq!(value(Literal::Complex(3.0, 1.0), DFloat), None);
    }

    #[test]
    fn limits_are_those_of_the_type() {
        assert_eq!(Number::limit(Int16, false).to_i128(), -32768);
        assert_eq!(Number::limit(Int64, true).to_i128(), i64::MAX.into());
        assert_eq!(Number::limit(UInt8, true).to_i128(), 255);
        assert_eq!(Number::limit(Bit, true).to_i128(), 1);
    }

    #[test]
    fn a_cast_of_a_float_saturates_and_then_wraps() {
        let cast = |value, ty| Number::float(DFloat, value).cast(ty).to_i128();
        assert_eq!(cast(300.7, UInt8), 44);
        assert_eq!(cast(1e20, Int32), 2_147_483_647);
        assert_eq!(cast(1e20, Int8), -1);
        assert_eq!(cast(-1.0, UInt32), 4_294_967_295);
        assert_eq!(cast(-1.0, UInt64), 0);
        assert_eq!(cast(f64::NAN, Int64), 0);
        assert_eq!(cast(0.25, Bit), 1);
    }

    #[test]
    fn a_complex_number_has_two_real_parts() {
        let parts = Number::complex(SComplex, 1.5, -2.0).parts();
        assert_eq!(parts, [1.5, -2.0].map(|it| Number::float(SFloat, it)));
        assert_eq!(Number::float(DFloat, 3.0).parts()[1].to_f64(), 0.0);
    }
}

//! Element types, how they combine, and single numbers.

use crate::error::{Error, Kind, Result};
use opencl_core::{Bytes, Scalar};
use std::fmt;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Type {
    /// A `uchar` for each element, so that writes through views cannot race.
    Bit,
    Int8,
    Int16,
    Int32,
    Int64,
    UInt8,
    UInt16,
    UInt32,
    UInt64,
    SFloat,
    DFloat,
}

use Type::{Bit, DFloat, Int8, Int16, Int32, Int64, SFloat, UInt8, UInt16, UInt32, UInt64};

/// In the order of the variants.
const TYPES: [(Type, &str, Scalar); 11] = [
    (Bit, "uchar", Scalar::Unsigned(1)),
    (Int8, "char", Scalar::Signed(1)),
    (Int16, "short", Scalar::Signed(2)),
    (Int32, "int", Scalar::Signed(4)),
    (Int64, "long", Scalar::Signed(8)),
    (UInt8, "uchar", Scalar::Unsigned(1)),
    (UInt16, "ushort", Scalar::Unsigned(2)),
    (UInt32, "uint", Scalar::Unsigned(4)),
    (UInt64, "ulong", Scalar::Unsigned(8)),
    (SFloat, "float", Scalar::Float),
    (DFloat, "double", Scalar::Double),
];

impl Type {
    pub fn all() -> impl Iterator<Item = Self> {
        TYPES.iter().map(|(ty, ..)| *ty)
    }

    pub fn c_name(self) -> &'static str {
        TYPES[self as usize].1
    }

    pub fn scalar(self) -> Scalar {
        TYPES[self as usize].2
    }

    pub fn size(self) -> usize {
        self.scalar().size()
    }

    pub fn is_float(self) -> bool {
        !self.scalar().is_integer()
    }

    /// Whether it is a signed integer type.
    pub fn is_signed(self) -> bool {
        matches!(self.scalar(), Scalar::Signed(_))
    }

    /// The signed integer type of the same size, which is also that of a comparison of vectors.
    pub fn signed(self) -> Self {
        [Int8, Int16, Int32, Int64][self.size().ilog2() as usize]
    }

    /// The unsigned integer type of the same size.
    pub fn unsigned(self) -> Self {
        [UInt8, UInt16, UInt32, UInt64][self.size().ilog2() as usize]
    }

    /// The type of positions among `count` elements.
    pub fn index_for(count: usize) -> Self {
        if i32::try_from(count).is_ok() {
            Int32
        } else {
            Int64
        }
    }

    /// The type in which Numo combines the two.
    pub fn promote(self, other: Self) -> Self {
        match (self, other) {
            (DFloat, _) | (_, DFloat) => DFloat,
            (SFloat, _) | (_, SFloat) => SFloat,
            (Bit, ty) | (ty, Bit) => ty,
            (Int8, UInt16) | (UInt16, Int8) => Int32,
            (Int8, UInt32) | (UInt32, Int8) => Int64,
            _ => {
                let wider = if self.size() > other.size() {
                    self
                } else {
                    other
                };
                if self.is_signed() || other.is_signed() {
                    wider.signed()
                } else {
                    wider
                }
            }
        }
    }
}

/// A number of the program's, which takes its type from the arrays that it meets.
#[derive(Debug, Clone, Copy)]
pub enum Literal {
    Integer(i128),
    /// An integer beyond 128 bits.
    Huge(f64),
    Float(f64),
}

impl Literal {
    /// As in Numo, a number wraps to a narrow type, but must fit C's `int` or `long`.
    pub fn to(self, ty: Type) -> Result<Number> {
        let integer = match self {
            Self::Integer(value) if ty.is_float() || ty == Bit => {
                return Ok(Number::integer(ty, value));
            }
            Self::Huge(value) | Self::Float(value) if ty.is_float() || ty == Bit => {
                return Ok(Number::float(ty, value));
            }
            Self::Integer(value) => Some(value),
            Self::Huge(value) | Self::Float(value) => value.is_finite().then_some(value as i128),
        };
        let half = 1_i128 << (8 * ty.size().max(4) - 1);
        let range = -half..if ty.is_signed() { half } else { 2 * half };
        let fitting = integer
            .filter(|value| range.contains(value))
            .map(|value| Number::integer(ty, value));
        fitting.ok_or_else(|| Error::new(Kind::Range, format!("{self} is out of range for {ty:?}")))
    }
}

impl fmt::Display for Literal {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Integer(value) => write!(out, "{value}"),
            Self::Huge(value) | Self::Float(value) => write!(out, "{value:?}"),
        }
    }
}

/// One element.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Number {
    pub ty: Type,
    /// The element's bits, in the low bytes.
    bits: u64,
}

impl Number {
    /// Wraps, if the type is an integer one.
    pub fn integer(ty: Type, value: i128) -> Self {
        let bits = match ty {
            Bit => u64::from(value != 0),
            SFloat => (value as f32).to_bits().into(),
            DFloat => (value as f64).to_bits(),
            _ => value as u64 & (u64::MAX >> (64 - 8 * ty.size())),
        };
        Self { ty, bits }
    }

    pub fn float(ty: Type, value: f64) -> Self {
        match ty {
            Bit => Self::integer(ty, (value != 0.0).into()),
            SFloat => Self {
                ty,
                bits: (value as f32).to_bits().into(),
            },
            DFloat => Self {
                ty,
                bits: value.to_bits(),
            },
            _ => Self::integer(ty, value as i128),
        }
    }

    /// The type's greatest value, or its least.
    pub fn limit(ty: Type, greatest: bool) -> Self {
        let half = 1_i128 << (8 * ty.size() - 1);
        match (ty.scalar(), greatest) {
            (Scalar::Signed(_), _) => Self::integer(ty, half - i128::from(greatest)),
            (Scalar::Unsigned(_), _) => Self::integer(ty, -i128::from(greatest)),
            (_, true) => Self::float(ty, f64::INFINITY),
            (_, false) => Self::float(ty, f64::NEG_INFINITY),
        }
    }

    pub fn to_i128(self) -> i128 {
        let unused = 64 - 8 * self.ty.size();
        match self.ty.scalar() {
            Scalar::Signed(_) => (((self.bits << unused) as i64) >> unused).into(),
            Scalar::Unsigned(_) => self.bits.into(),
            _ => self.to_f64() as i128,
        }
    }

    pub fn to_f64(self) -> f64 {
        match self.ty {
            SFloat => f32::from_bits(self.bits as u32).into(),
            DFloat => f64::from_bits(self.bits),
            _ => self.to_i128() as f64,
        }
    }

    pub(crate) fn bytes(self) -> Bytes {
        Bytes::new(&self.bits.to_le_bytes()[..self.ty.size()])
    }

    pub(crate) fn from_bytes(ty: Type, bytes: &[u8]) -> Self {
        let bits = bytes
            .iter()
            .rev()
            .fold(0, |bits, byte| bits << 8 | u64::from(*byte));
        Self {
            ty,
            bits: if ty == Bit { bits.min(1) } else { bits },
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn literals_wrap_to_narrow_types_but_must_fit_an_int() {
        let value = |literal: Literal, ty| literal.to(ty).ok().map(Number::to_i128);
        assert_eq!(value(Literal::Integer(300), Int8), Some(44));
        assert_eq!(value(Literal::Integer(-1), UInt16), Some(65535));
        assert_eq!(value(Literal::Float(-2.7), Int64), Some(-2));
        assert_eq!(value(Literal::Integer(1 << 31), Int8), None);
        assert_eq!(value(Literal::Float(f64::NAN), Int32), None);
    }

    #[test]
    fn limits_are_those_of_the_type() {
        assert_eq!(Number::limit(Int16, false).to_i128(), -32768);
        assert_eq!(Number::limit(Int64, true).to_i128(), i64::MAX.into());
        assert_eq!(Number::limit(UInt8, true).to_i128(), 255);
        assert_eq!(Number::limit(Bit, true).to_i128(), 1);
    }
}

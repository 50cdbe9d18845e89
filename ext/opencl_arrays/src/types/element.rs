//! The Rust types of the elements, and the conversions between them.

use super::Type;
use bytemuck::Pod;
use num_complex::{Complex32, Complex64};
use std::fmt::Debug;

/// The Rust type of an element. Both Bit and UInt8 are `u8`.
pub trait Element: Pod + Debug + Default + PartialEq + Send + Sync {
    const TYPE: Type;

    fn into_elements(values: Vec<Self>) -> Elements;
    /// `None` if the elements have another type.
    fn vec(elements: &Elements) -> Option<&Vec<Self>>;
    fn vec_mut(elements: &mut Elements) -> Option<&mut Vec<Self>>;

    fn from_i64(value: i64) -> Self;
    fn from_u64(value: u64) -> Self;
    fn from_f32(value: f32) -> Self;
    fn from_f64(value: f64) -> Self;
    fn from_complex(value: Complex64) -> Self;

    /// Converts as the device does. Integers wrap. A float saturates at the range of C's `int` or `long`, and then
    /// wraps to a narrow or an unsigned type. A real type takes the real part of a complex number.
    fn convert<U: Element>(self) -> U;

    /// The element as a Bit.
    #[inline]
    fn to_bit(self) -> u8 {
        u8::from(self != Self::default())
    }
}

/// A vector of any of the element types.
#[derive(Debug, Clone)]
pub enum Elements {
    Int8(Vec<i8>),
    Int16(Vec<i16>),
    Int32(Vec<i32>),
    Int64(Vec<i64>),
    UInt8(Vec<u8>),
    UInt16(Vec<u16>),
    UInt32(Vec<u32>),
    UInt64(Vec<u64>),
    SFloat(Vec<f32>),
    DFloat(Vec<f64>),
    SComplex(Vec<Complex32>),
    DComplex(Vec<Complex64>),
}

/// Evaluates `$body` with `$T` as the Rust type of the elements of `$ty`. With `complex =>`, only for real types.
macro_rules! with_element {
    ($ty:expr, $T:ident => $body:expr) => {
        with_element!($ty, $T => $body, complex => if $ty == $crate::types::Type::SComplex {
            type $T = num_complex::Complex32;
            $body
        } else {
            type $T = num_complex::Complex64;
            $body
        })
    };
    ($ty:expr, $T:ident => $body:expr, complex => $complex:expr) => {{
        use $crate::types::Type;
        match $ty {
            Type::Int8 => { type $T = i8; $body }
            Type::Int16 => { type $T = i16; $body }
            Type::Int32 => { type $T = i32; $body }
            Type::Int64 => { type $T = i64; $body }
            Type::Bit | Type::UInt8 => { type $T = u8; $body }
            Type::UInt16 => { type $T = u16; $body }
            Type::UInt32 => { type $T = u32; $body }
            Type::UInt64 => { type $T = u64; $body }
            Type::SFloat => { type $T = f32; $body }
            Type::DFloat => { type $T = f64; $body }
            Type::SComplex | Type::DComplex => $complex,
        }
    }};
}

pub(crate) use with_element;

/// Evaluates `$body` with `$values` as the vector, whatever its type.
macro_rules! with_vec {
    ($elements:expr, $values:ident => $body:expr) => {
        match $elements {
            Elements::Int8($values) => $body,
            Elements::Int16($values) => $body,
            Elements::Int32($values) => $body,
            Elements::Int64($values) => $body,
            Elements::UInt8($values) => $body,
            Elements::UInt16($values) => $body,
            Elements::UInt32($values) => $body,
            Elements::UInt64($values) => $body,
            Elements::SFloat($values) => $body,
            Elements::DFloat($values) => $body,
            Elements::SComplex($values) => $body,
            Elements::DComplex($values) => $body,
        }
    };
}

impl Elements {
    #[inline]
    pub fn empty(ty: Type) -> Self {
        with_element!(ty, T => T::into_elements(Vec::new()))
    }

    #[inline]
    pub(crate) fn len(&self) -> usize {
        with_vec!(self, values => values.len())
    }

    #[inline]
    pub fn clear(&mut self) {
        with_vec!(self, values => values.clear());
    }

    #[inline]
    pub fn as_bytes(&self) -> &[u8] {
        with_vec!(self, values => bytemuck::cast_slice(values))
    }

    /// `T` must be the type of the elements.
    #[inline]
    pub fn typed_mut<T: Element>(&mut self) -> &mut Vec<T> {
        T::vec_mut(self).expect("T is the type of the elements")
    }
}

macro_rules! storage {
    ($variant:ident) => {
        const TYPE: Type = Type::$variant;

        #[inline]
        fn into_elements(values: Vec<Self>) -> Elements {
            Elements::$variant(values)
        }

        #[inline]
        fn vec(elements: &Elements) -> Option<&Vec<Self>> {
            match elements {
                Elements::$variant(values) => Some(values),
                _ => None,
            }
        }

        #[inline]
        fn vec_mut(elements: &mut Elements) -> Option<&mut Vec<Self>> {
            match elements {
                Elements::$variant(values) => Some(values),
                _ => None,
            }
        }
    };
}

/// A float is converted to `$rust` by way of `$saturated`. `$from` converts from the widest type of the same kind.
macro_rules! real {
    ($variant:ident, $rust:ty, $saturated:ty, $from:ident) => {
        impl Element for $rust {
            storage!($variant);

            #[inline]
            fn from_i64(value: i64) -> Self {
                value as Self
            }

            #[inline]
            fn from_u64(value: u64) -> Self {
                value as Self
            }

            #[inline]
            fn from_f32(value: f32) -> Self {
                value as $saturated as Self
            }

            #[inline]
            fn from_f64(value: f64) -> Self {
                value as $saturated as Self
            }

            #[inline]
            fn from_complex(value: Complex64) -> Self {
                Self::from_f64(value.re)
            }

            #[inline]
            fn convert<U: Element>(self) -> U {
                U::$from(self.into())
            }
        }
    };
}

real!(Int8, i8, i32, from_i64);
real!(Int16, i16, i32, from_i64);
real!(Int32, i32, i32, from_i64);
real!(Int64, i64, i64, from_i64);
real!(UInt8, u8, i32, from_u64);
real!(UInt16, u16, i32, from_u64);
real!(UInt32, u32, i64, from_u64);
real!(UInt64, u64, u64, from_u64);
real!(SFloat, f32, f32, from_f32);
real!(DFloat, f64, f64, from_f64);

macro_rules! complex {
    ($variant:ident, $rust:ty) => {
        impl Element for $rust {
            storage!($variant);

            #[inline]
            fn from_i64(value: i64) -> Self {
                Self::new(value.convert(), 0.0)
            }

            #[inline]
            fn from_u64(value: u64) -> Self {
                Self::new(value.convert(), 0.0)
            }

            #[inline]
            fn from_f32(value: f32) -> Self {
                Self::new(value.convert(), 0.0)
            }

            #[inline]
            fn from_f64(value: f64) -> Self {
                Self::new(value.convert(), 0.0)
            }

            #[inline]
            fn from_complex(value: Complex64) -> Self {
                Self::new(value.re.convert(), value.im.convert())
            }

            #[inline]
            fn convert<U: Element>(self) -> U {
                U::from_complex(Complex64::new(self.re.into(), self.im.into()))
            }
        }
    };
}

complex!(SComplex, Complex32);
complex!(DComplex, Complex64);

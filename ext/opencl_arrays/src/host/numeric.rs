//! The arithmetic and the order of the element types, for algorithms that are generic over them.

use crate::types::Element;
use num_complex::{Complex32, Complex64};

/// Integers wrap.
pub trait Numeric: Element {
    fn plus(self, other: Self) -> Self;
    fn times(self, other: Self) -> Self;
    fn is_nan(self) -> bool;
}

pub trait Real: Numeric + PartialOrd {
    /// A number that sorts as the element does. -0.0 comes before 0.0, and NaN comes last.
    fn sort_key(self) -> u64;
    fn from_sort_key(key: u64) -> Self;
    /// The mean of the two, without overflow. That of integers is truncated.
    fn mean(self, other: Self) -> Self;
}

macro_rules! integers {
    ($($rust:ty),+) => {$(
        impl Numeric for $rust {
            #[inline]
            fn plus(self, other: Self) -> Self {
                self.wrapping_add(other)
            }

            #[inline]
            fn times(self, other: Self) -> Self {
                self.wrapping_mul(other)
            }

            #[inline]
            fn is_nan(self) -> bool {
                false
            }
        }

        impl Real for $rust {
            #[inline]
            fn sort_key(self) -> u64 {
                self.abs_diff(Self::MIN).into()
            }

            #[inline]
            fn from_sort_key(key: u64) -> Self {
                Self::MIN.wrapping_add(key as Self)
            }

            fn mean(self, other: Self) -> Self {
                self.midpoint(other)
            }
        }
    )+};
}

integers!(i8, i16, i32, i64, u8, u16, u32, u64);

macro_rules! inexact {
    ($($rust:ty),+) => {$(
        impl Numeric for $rust {
            #[inline]
            fn plus(self, other: Self) -> Self {
                self + other
            }

            #[inline]
            fn times(self, other: Self) -> Self {
                self * other
            }

            #[inline]
            fn is_nan(self) -> bool {
                <$rust>::is_nan(self)
            }
        }
    )+};
}

inexact!(f32, f64, Complex32, Complex64);

// The bits of a float are in order once the sign is flipped, and with it all bits of a negative one. Counting from
// negative infinity then wraps the negative NaNs round to the end.
macro_rules! float {
    ($rust:ty, $bits:ty) => {
        impl Real for $rust {
            #[inline]
            fn sort_key(self) -> u64 {
                let sign = Self::to_bits(-0.0);
                let flipped = if self.is_sign_negative() {
                    <$bits>::MAX
                } else {
                    sign
                };
                let least = !Self::NEG_INFINITY.to_bits();
                (self.to_bits() ^ flipped).wrapping_sub(least).into()
            }

            #[inline]
            fn from_sort_key(key: u64) -> Self {
                let sign = Self::to_bits(-0.0);
                let ordered = (key as $bits).wrapping_add(!Self::NEG_INFINITY.to_bits());
                let flipped = if ordered < sign { <$bits>::MAX } else { sign };
                Self::from_bits(ordered ^ flipped)
            }

            fn mean(self, other: Self) -> Self {
                self.midpoint(other)
            }
        }
    };
}

float!(f32, u32);
float!(f64, u64);

//! The traits by which methods take and give values, and numbers.

use crate::ruby::error::{Error, Result};
use crate::ruby::object::try_send;
use magnus::value::ReprValue;
use magnus::{Fixnum, Integer, IntoValue, RArray, RString, Ruby, Value};
use opencl_core::generated as cl;

pub trait FromRuby: Sized {
    /// Whether a last argument of this type may be left out, which is then the same as nil.
    const OPTIONAL: bool = false;

    /// `what` is how messages refer to the value.
    fn from_ruby(value: Value, what: &str) -> Result<Self>;
}

pub trait ToRuby {
    fn to_ruby(self, ruby: &Ruby) -> Value;
}

impl FromRuby for Value {
    fn from_ruby(value: Value, _: &str) -> Result<Self> {
        Ok(value)
    }
}

/// Any true value counts, so `blocking: OpenCL::FALSE` (0) blocks, as it always has.
impl FromRuby for bool {
    fn from_ruby(value: Value, _: &str) -> Result<Self> {
        Ok(value.to_bool())
    }
}

impl<T: FromRuby> FromRuby for Option<T> {
    const OPTIONAL: bool = true;

    fn from_ruby(value: Value, what: &str) -> Result<Self> {
        if value.to_bool() {
            T::from_ruby(value, what).map(Some)
        } else {
            Ok(None)
        }
    }
}

/// An Integer, or anything with `to_int`: an Enum, a Bitfield, a Float. `None` if it is beyond 64 bits.
#[inline(always)]
pub fn integer(value: Value, what: &str) -> Result<Option<i128>> {
    if let Some(small) = Fixnum::from_value(value) {
        return Ok(Some(small.to_i64().into()));
    }
    let Some(integer) = try_send(value, id!("to_int"))?.and_then(Integer::from_value) else {
        return Err(Error::wrong_type(value, &format!("an Integer for {what}")));
    };
    match integer.to_i64() {
        Ok(signed) => Ok(Some(signed.into())),
        Err(_) => Ok(integer.to_u64().ok().map(i128::from)),
    }
}

/// A number that C takes as a `T`. Where it is negative and must not be, the error is `code`, as drivers gave it.
#[inline(always)]
pub fn number<T: TryFrom<i128>>(value: Value, what: &str, code: i32) -> Result<T> {
    if let Some(integer) = integer(value, what)? {
        if let Ok(number) = T::try_from(integer) {
            return Ok(number);
        }
        let is_unsigned = T::try_from(-1).is_err();
        if integer < 0 && is_unsigned {
            return Err(Error::refusal(
                code,
                format!("{what} is negative: {integer}"),
            ));
        }
    }
    let message = format!("{what} is out of range: {}", value.inspect());
    Err(Error::new(
        Ruby::get_with(value).exception_range_error(),
        message,
    ))
}

macro_rules! numbers {
    ($($type:ty),*) => {$(
        impl FromRuby for $type {
            fn from_ruby(value: Value, what: &str) -> Result<Self> {
                number(value, what, cl::INVALID_VALUE)
            }
        }
    )*};
}
numbers!(i32, u32, u64, usize);

macro_rules! plain_results {
    ($($type:ty),*) => {$(
        impl ToRuby for $type {
            fn to_ruby(self, ruby: &Ruby) -> Value {
                self.into_value_with(ruby)
            }
        }
    )*};
}
plain_results!(
    (),
    bool,
    i32,
    u32,
    i64,
    u64,
    isize,
    usize,
    f64,
    String,
    Value,
    RArray,
    RString
);

impl<T: ToRuby> ToRuby for Option<T> {
    fn to_ruby(self, ruby: &Ruby) -> Value {
        self.map_or(ruby.qnil().as_value(), |value| value.to_ruby(ruby))
    }
}

/// The items must not hold Ruby values, since the collector cannot see into a `Vec`.
impl<T: ToRuby> ToRuby for Vec<T> {
    fn to_ruby(self, ruby: &Ruby) -> Value {
        let array = ruby.ary_new_capa(self.len());
        for item in self {
            array
                .push(item.to_ruby(ruby))
                .expect("a new Array is not frozen");
        }
        array.as_value()
    }
}

impl<A: ToRuby, B: ToRuby> ToRuby for (A, B) {
    fn to_ruby(self, ruby: &Ruby) -> Value {
        (self.0.to_ruby(ruby), self.1.to_ruby(ruby)).into_value_with(ruby)
    }
}

//! The Ruby objects of arrays, their classes, and their errors.

use crate::convert::values::{FromRuby, ToRuby};
use crate::ruby::error::{Error, Result};
use crate::ruby::object::{Held, define_allocator, peek, typed_data, wrap};
use magnus::value::{Lazy, ReprValue};
use magnus::{
    Class, DataTypeFunctions, ExceptionClass, Fixnum, Float, Integer, RClass, RModule, Ruby,
    TryConvert, Value,
};
use opencl_arrays::{Array, Kind, Literal, Number, Type};
use std::cell::Cell;
use std::sync::Arc;

/// The flag that has an operation write its result to the array. Views do not inherit it; the rest are the Ruby side's.
pub const INPLACE: u32 = 1;

fn find<T: TryConvert>(ruby: &Ruby, path: &str) -> T {
    // One name at a time, since a path may not pass through a private constant.
    let inner = |outer: Value, name| outer.funcall("const_get", (name,));
    let found = ["OpenCL", "Arrays"]
        .into_iter()
        .chain(path.split_terminator("::"))
        .try_fold(ruby.class_object().as_value(), inner);
    found
        .and_then(T::try_convert)
        .expect("lib/ defines this before it loads the arrays")
}

pub static ARRAYS: Lazy<RModule> = Lazy::new(|ruby| find(ruby, ""));
pub static NATIVE: Lazy<RModule> = Lazy::new(|ruby| find(ruby, "Native"));
static NARRAY: Lazy<RClass> = Lazy::new(|ruby| find(ruby, "NArray"));
static SHAPE_ERROR: Lazy<ExceptionClass> = Lazy::new(|ruby| find(ruby, "NArray::ShapeError"));
static DIMENSION_ERROR: Lazy<ExceptionClass> =
    Lazy::new(|ruby| find(ruby, "NArray::DimensionError"));

macro_rules! classes {
    ($($name:ident)*) => {
        static CLASSES: [(Type, Lazy<RClass>); 11] = [$((Type::$name, Lazy::new(|ruby| find(ruby, stringify!($name))))),*];
    };
}
classes!(SFloat DFloat Bit Int8 Int16 Int32 Int64 UInt8 UInt16 UInt32 UInt64);

/// Looks the constants up now: a lookup calls Ruby, which must not switch threads inside a `Lazy`.
pub fn load(ruby: &Ruby) {
    [&ARRAYS, &NATIVE]
        .into_iter()
        .for_each(|module| Lazy::force(module, ruby));
    [&SHAPE_ERROR, &DIMENSION_ERROR]
        .into_iter()
        .for_each(|class| Lazy::force(class, ruby));
    for class in [&NARRAY]
        .into_iter()
        .chain(CLASSES.iter().map(|(_, class)| class))
    {
        define_allocator::<RubyArray>(ruby.get_inner(class));
    }
}

/// Defines functions of `OpenCL::Arrays::Native`, as `methods!` does.
macro_rules! functions {
    ($ruby:ident, $($rows:tt)*) => {
        methods!(@ $ruby.get_inner(&$crate::arrays::object::NATIVE), magnus::Object::define_singleton_method, false, $($rows)*)
    };
}

#[derive(Default)]
pub struct RubyArray {
    /// Empty until `initialize`.
    pub array: Held<Arc<Array>>,
    pub flags: Cell<u32>,
    pub is_view: bool,
}

typed_data!(RubyArray, NARRAY, wb_protected);

impl DataTypeFunctions for RubyArray {}

impl RubyArray {
    pub fn into_ruby(self, ruby: &Ruby, array: Array) -> Value {
        let (_, class) = CLASSES
            .iter()
            .find(|(ty, _)| *ty == array.ty())
            .expect("every type has a class");
        self.array.0.replace(Some(Arc::new(array)));
        wrap(ruby.get_inner(class), self)
    }

    /// Shows `look` the data of an object that may not have been initialized.
    pub fn with<T>(value: Value, look: impl FnOnce(&Self) -> T) -> Result<T> {
        peek(value, look).ok_or_else(|| Error::wrong_type(value, "an array"))
    }
}

impl ToRuby for Array {
    fn to_ruby(self, ruby: &Ruby) -> Value {
        RubyArray::default().into_ruby(ruby, self)
    }
}

/// An array as an argument.
pub struct Given {
    pub value: Value,
    pub array: Arc<Array>,
    pub flags: u32,
}

impl Given {
    /// `None` if it is no array.
    pub fn find(value: Value) -> Option<Result<Self>> {
        let (array, flags) = peek(value, |it: &RubyArray| {
            (it.array.0.borrow().clone(), it.flags.get())
        })?;
        let missing =
            || opencl_arrays::Error::new(Kind::Runtime, "cannot read unallocated NArray").into();
        Some(
            array
                .map(|array| Self {
                    value,
                    array,
                    flags,
                })
                .ok_or_else(missing),
        )
    }

    pub fn view(&self, ruby: &Ruby, view: Array) -> Value {
        RubyArray {
            flags: (self.flags & !INPLACE).into(),
            is_view: true,
            ..Default::default()
        }
        .into_ruby(ruby, view)
    }
}

impl FromRuby for Given {
    fn from_ruby(value: Value, _: &str) -> Result<Self> {
        Self::find(value).unwrap_or_else(|| Err(Error::wrong_type(value, "an array")))
    }
}

/// From a class of arrays.
impl FromRuby for Type {
    fn from_ruby(value: Value, _: &str) -> Result<Self> {
        let (ruby, mut class) = (Ruby::get_with(value), RClass::from_value(value));
        while let Some(next) = class {
            if let Some((ty, _)) = CLASSES
                .iter()
                .find(|(_, known)| next.equal(ruby.get_inner(known)).unwrap_or(false))
            {
                return Ok(*ty);
            }
            class = next.superclass().ok();
        }
        Err(Error::new(
            ruby.exception_type_error(),
            format!("{value} has no element type; use one such as SFloat"),
        ))
    }
}

impl FromRuby for Literal {
    fn from_ruby(value: Value, _: &str) -> Result<Self> {
        if let Some(small) = Fixnum::from_value(value) {
            Ok(Self::Integer(small.to_i64().into()))
        } else if let Some(float) = Float::from_value(value) {
            Ok(Self::Float(float.to_f64()))
        } else if let Some(integer) = Integer::from_value(value) {
            Ok(integer
                .to_i128()
                .map(Self::Integer)
                .or_else(|_| f64::try_convert(value).map(Self::Huge))?)
        } else {
            Err(Error::wrong_type(value, "an array, an Integer or a Float"))
        }
    }
}

impl ToRuby for Number {
    fn to_ruby(self, ruby: &Ruby) -> Value {
        match self.ty {
            ty if ty.is_float() => self.to_f64().to_ruby(ruby),
            ty if ty.is_signed() => (self.to_i128() as i64).to_ruby(ruby),
            _ => (self.to_i128() as u64).to_ruby(ruby),
        }
    }
}

impl From<opencl_arrays::Error> for Error {
    fn from(error: opencl_arrays::Error) -> Self {
        let (kind, text) = match error {
            opencl_arrays::Error::Refusal(kind, text) => (kind, text),
            opencl_arrays::Error::OpenCl(error) => return error.into(),
            opencl_arrays::Error::Interrupted => (Kind::Runtime, "interrupted".into()),
            opencl_arrays::Error::Runtime(error) => {
                return *error.downcast().expect("the runtime is ours");
            }
        };
        let ruby = Ruby::get().expect("errors are converted in Ruby's methods");
        let class = match kind {
            Kind::Shape => ruby.get_inner(&SHAPE_ERROR),
            Kind::Dimension => ruby.get_inner(&DIMENSION_ERROR),
            Kind::Index => ruby.exception_index_error(),
            Kind::Range => ruby.exception_range_error(),
            Kind::Argument => ruby.exception_arg_error(),
            Kind::Type => ruby.exception_type_error(),
            Kind::ZeroDivision => ruby.exception_zero_div_error(),
            Kind::Runtime => ruby.exception_runtime_error(),
            Kind::NoMemory => ruby.exception_no_mem_error(),
            Kind::Frozen => ruby.exception_frozen_error(),
        };
        Self::new(class, text)
    }
}

impl From<Error> for opencl_arrays::Error {
    fn from(error: Error) -> Self {
        Self::Runtime(Box::new(error))
    }
}

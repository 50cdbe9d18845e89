//! The classes and modules that lib/ declares, and the exceptions for the engine's errors.

use crate::convert::values::FromRuby;
use crate::ruby::error::{Error, Result};
use magnus::rb_sys::AsRawValue;
use magnus::value::{Lazy, Opaque, ReprValue};
use magnus::{ArgList, ExceptionClass, Module, RClass, RModule, Ruby, TryConvert, Value};
use opencl_arrays::{Kind, Type};
use std::sync::OnceLock;

/// The constant at a path below `OpenCL::Arrays`, which may be private.
pub fn constant<T: TryConvert>(ruby: &Ruby, path: &str) -> T {
    let mut found = ruby.class_object().as_value();
    for name in ["OpenCL", "Arrays"]
        .into_iter()
        .chain(path.split_terminator("::"))
    {
        found = found
            .funcall("const_get", (name,))
            .expect("lib/ defines this before it loads the arrays");
    }
    T::try_convert(found).expect("the constant is of the kind that lib/ declares")
}

pub static ARRAYS: Lazy<RModule> = Lazy::new(|ruby| constant(ruby, ""));
pub static NATIVE: Lazy<RModule> = Lazy::new(|ruby| constant(ruby, "Native"));
pub static NARRAY: Lazy<RClass> = Lazy::new(|ruby| constant(ruby, "NArray"));
pub static ARITHMETIC_SEQUENCE: Lazy<RClass> = Lazy::new(|ruby| {
    let found = ruby.class_enumerator().const_get("ArithmeticSequence");
    found.expect("Ruby has this class")
});
static SHAPE_ERROR: Lazy<ExceptionClass> = Lazy::new(|ruby| constant(ruby, "NArray::ShapeError"));
static DIMENSION_ERROR: Lazy<ExceptionClass> =
    Lazy::new(|ruby| constant(ruby, "NArray::DimensionError"));
static CAST_ERROR: Lazy<ExceptionClass> = Lazy::new(|ruby| constant(ruby, "NArray::CastError"));

/// In the order of the types.
static CLASSES: OnceLock<Vec<Opaque<RClass>>> = OnceLock::new();

/// Looks the constants up now: a lookup calls Ruby, which must not switch threads inside a `Lazy`.
pub fn load(ruby: &Ruby) {
    for module in [&ARRAYS, &NATIVE] {
        Lazy::force(module, ruby);
    }
    for class in [&NARRAY, &ARITHMETIC_SEQUENCE] {
        Lazy::force(class, ruby);
    }
    for class in [&SHAPE_ERROR, &DIMENSION_ERROR, &CAST_ERROR] {
        Lazy::force(class, ruby);
    }
    let classes = Type::all().map(|ty| {
        let class: RClass = constant(ruby, ty.name());
        ruby.gc_register_mark_object(class);
        Opaque::from(class)
    });
    let classes = classes.collect();
    CLASSES.get_or_init(|| classes);
}

#[inline]
pub fn class_of(ruby: &Ruby, ty: Type) -> RClass {
    let classes = CLASSES.get().expect("the arrays are loaded");
    ruby.get_inner(classes[ty as usize])
}

#[inline]
pub fn is_same(one: impl ReprValue, other: impl ReprValue) -> bool {
    one.as_value().as_raw() == other.as_value().as_raw()
}

/// Calls a module of lib/opencl_ruby_ffi/arrays/internal/, for an argument of one of the rarer kinds.
#[cold]
pub fn call_internal(ruby: &Ruby, module: &str, name: &str, args: impl ArgList) -> Result<Value> {
    let module: RModule = ruby.get_inner(&ARRAYS).const_get(module)?;
    Ok(module.funcall(name, args)?)
}

/// The class of an element type, or a program's subclass of one.
#[derive(Clone, Copy)]
pub struct ArrayClass {
    pub class: RClass,
    pub ty: Type,
}

impl ArrayClass {
    pub fn of(ruby: &Ruby, ty: Type) -> Self {
        Self {
            class: class_of(ruby, ty),
            ty,
        }
    }

    pub fn is_subclass(self, ruby: &Ruby) -> bool {
        !is_same(self.class, class_of(ruby, self.ty))
    }
}

impl FromRuby for ArrayClass {
    fn from_ruby(value: Value, _: &str) -> Result<Self> {
        let ruby = Ruby::get_with(value);
        let Some(class) = RClass::from_value(value) else {
            return Err(Error::wrong_type(value, "an array type such as SFloat"));
        };
        let own = Type::all().find(|ty| is_same(class, class_of(&ruby, *ty)));
        let inherited = || Type::all().find(|ty| class.is_inherited(class_of(&ruby, *ty)));
        if let Some(ty) = own.or_else(inherited) {
            return Ok(Self { class, ty });
        }
        let text = format!("{value} has no element type; use a subclass such as SFloat");
        Err(Error::new(ruby.exception_type_error(), text))
    }
}

impl FromRuby for Type {
    fn from_ruby(value: Value, what: &str) -> Result<Self> {
        Ok(ArrayClass::from_ruby(value, what)?.ty)
    }
}

/// As in Numo, imaginary parts are never dropped in silence.
pub fn check_cast(ruby: &Ruby, from: Type, to: Type) -> Result<()> {
    if from.is_complex() && !to.is_complex() {
        let text = format!("cannot cast {from:?} to {to:?}; take its real, imag or abs");
        return Err(Error::new(ruby.get_inner(&CAST_ERROR), text));
    }
    Ok(())
}

/// The exception that Numo raises for such a mistake.
#[cold]
pub fn refusal(kind: Kind, text: impl Into<String>) -> Error {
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
    Error::new(class, text)
}

impl From<opencl_arrays::Error> for Error {
    fn from(error: opencl_arrays::Error) -> Self {
        match error {
            opencl_arrays::Error::Refusal(kind, text) => refusal(kind, text),
            opencl_arrays::Error::OpenCl(error) => error.into(),
            opencl_arrays::Error::Interrupted => refusal(Kind::Runtime, "interrupted"),
            opencl_arrays::Error::Runtime(error) => *error.downcast().expect("the runtime is ours"),
        }
    }
}

impl From<opencl_arrays::host::Error> for Error {
    fn from(error: opencl_arrays::host::Error) -> Self {
        opencl_arrays::Error::from(error).into()
    }
}

impl From<Error> for opencl_arrays::Error {
    fn from(error: Error) -> Self {
        Self::Runtime(Box::new(error))
    }
}

/// Defines functions of `OpenCL::Arrays::Native`, as `methods!` does.
macro_rules! functions {
    ($ruby:ident, $($rows:tt)*) => {
        methods!(@ $ruby.get_inner(&$crate::arrays::classes::NATIVE), magnus::Object::define_singleton_method, false, $($rows)*)
    };
}

/// Defines methods of the class or module at a path below `OpenCL::Arrays`, as `methods!` does.
macro_rules! array_methods {
    ($ruby:ident, class $path:literal, $($rows:tt)*) => {{
        let owner: magnus::RClass = $crate::arrays::classes::constant($ruby, $path);
        methods!(@ owner, magnus::Module::define_method, true, $($rows)*)
    }};
    ($ruby:ident, module $path:literal, $($rows:tt)*) => {{
        let owner: magnus::RModule = $crate::arrays::classes::constant($ruby, $path);
        methods!(@ owner, magnus::Module::define_method, true, $($rows)*)
    }};
    ($ruby:ident, singleton $path:literal, $($rows:tt)*) => {{
        let owner: magnus::RClass = $crate::arrays::classes::constant($ruby, $path);
        methods!(@ owner, magnus::Object::define_singleton_method, true, $($rows)*)
    }};
}

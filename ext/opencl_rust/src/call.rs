//! The boundary of every method: arity, errors and panics.

use crate::known;
use magnus::value::ReprValue;
use magnus::{Exception, ExceptionClass, IntoValue, Ruby, Value};
use std::ops::RangeInclusive;
use std::panic::{AssertUnwindSafe, catch_unwind};

pub type Result<T> = std::result::Result<T, Fault>;

pub enum Fault {
    Ruby(magnus::Error),
    OpenCl(opencl_core::Error),
}

impl From<magnus::Error> for Fault {
    fn from(error: magnus::Error) -> Self {
        Self::Ruby(error)
    }
}

impl From<opencl_core::Error> for Fault {
    fn from(error: opencl_core::Error) -> Self {
        Self::OpenCl(error)
    }
}

impl Fault {
    #[cold]
    pub fn new(class: ExceptionClass, message: impl Into<String>) -> Self {
        Self::Ruby(magnus::Error::new(class, message.into()))
    }

    #[cold]
    pub fn wrong_type(value: Value, wanted: &str) -> Self {
        let given = if value.is_nil() { "nil".into() } else { class_name(value) };
        Self::new(Ruby::get_with(value).exception_type_error(), format!("expected {wanted}, not {given}"))
    }

    #[cold]
    fn raise(self, ruby: &Ruby) -> magnus::Error {
        match self {
            Self::Ruby(error) => error,
            Self::OpenCl(error) => {
                // A refusal names the Ruby method; a driver's error, the entry point.
                let call = error.call().map(|call| ruby.str_new(call).as_value());
                let parts = (error.code(), call.or_else(|| crate::sys::object::current_method(ruby)), error.detail());
                ruby.get_inner(&known::ERROR)
                    .funcall::<_, _, Exception>("failure", parts)
                    .map_or_else(|e| e, Into::into)
            }
        }
    }
}

pub fn class_name(value: Value) -> String {
    value.funcall::<_, _, Value>("class", ()).map_or_else(|_| "that object".into(), |class| class.inspect())
}

/// One call of a method.
pub struct Call<'a> {
    pub ruby: &'a Ruby,
    pub this: Value,
    pub args: &'a [Value],
}

impl Call<'_> {
    /// The argument at `index`, or nil if it was left out.
    #[inline]
    pub fn arg(&self, index: usize) -> Value {
        self.args.get(index).copied().unwrap_or_else(|| self.ruby.qnil().as_value())
    }

    /// Runs a method's `body`. A panic becomes a RuntimeError; magnus would make it a `fatal`, which ends the process.
    #[inline]
    pub fn run<T: IntoValue>(
        &self,
        arity: RangeInclusive<usize>,
        body: impl FnOnce(&Self) -> Result<T>,
    ) -> std::result::Result<Value, magnus::Error> {
        if !arity.contains(&self.args.len()) {
            return Err(self.wrong_count(arity));
        }
        match catch_unwind(AssertUnwindSafe(|| body(self))) {
            Ok(Ok(value)) => Ok(value.into_value_with(self.ruby)),
            Ok(Err(fault)) => Err(fault.raise(self.ruby)),
            Err(panic) => {
                let text = panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref::<&str>().copied());
                let message = format!("a bug in opencl_ruby_ffi: {}", text.unwrap_or("panic"));
                Err(magnus::Error::new(self.ruby.exception_runtime_error(), message))
            }
        }
    }

    #[cold]
    fn wrong_count(&self, arity: RangeInclusive<usize>) -> magnus::Error {
        let expected = match arity.into_inner() {
            (least, usize::MAX) => format!("{least}+"),
            (least, most) if least == most => least.to_string(),
            (least, most) => format!("{least}..{most}"),
        };
        let message = format!("wrong number of arguments (given {}, expected {expected})", self.args.len());
        magnus::Error::new(self.ruby.exception_arg_error(), message)
    }
}

/// Defines methods from rows of `"name" arity => |call| body`. They go on a class, or on `OpenCL::Native` itself.
macro_rules! methods {
    ($ruby:ident, Native, $($rows:tt)*) => {
        methods!(@ $ruby.get_inner(&$crate::known::NATIVE), magnus::Object::define_singleton_method, $($rows)*)
    };
    ($ruby:ident, $class:ident, $($rows:tt)*) => {
        methods!(@ $ruby.get_inner(&$crate::known::$class), magnus::Module::define_method, $($rows)*)
    };
    (@ $owner:expr, $define:path, $($name:literal $arity:expr => $body:expr,)*) => {{
        $({
            fn method(ruby: &magnus::Ruby, this: magnus::Value, args: &[magnus::Value])
                -> std::result::Result<magnus::Value, magnus::Error> {
                $crate::call::Call { ruby, this, args }.run($arity, $body)
            }
            $define($owner, $name, magnus::method!(method, -1))?;
        })*
        Ok::<(), magnus::Error>(())
    }};
}

/// An interned name, made once.
macro_rules! id {
    ($name:literal) => {{
        static ID: magnus::value::LazyId = magnus::value::LazyId::new($name);
        &ID
    }};
}

pub type Defined = std::result::Result<(), magnus::Error>;

//! The boundary of every method: its arguments, errors and panics.

use crate::convert::values::{FromRuby, ToRuby};
use crate::host_memory;
use crate::ruby::constants::ERROR;
use crate::ruby::error::{Error, Result};
use crate::ruby::object::current_method;
use magnus::value::ReprValue;
use magnus::{Exception, Ruby, Value};
use std::any::Any;
use std::panic::{AssertUnwindSafe, catch_unwind};

pub type Defined = std::result::Result<(), magnus::Error>;

/// Defines methods from rows of `"name" => function`. A function takes `&Ruby`, the receiver, and the arguments, as
/// any types that are `FromRuby`. Those of `OpenCL::Native` take no receiver.
macro_rules! methods {
    ($ruby:ident, Native, $($rows:tt)*) => {{
        let module = $ruby.get_inner(&$crate::ruby::constants::NATIVE);
        methods!(@ module, magnus::Object::define_singleton_method, false, $($rows)*)
    }};
    ($ruby:ident, $class:ident, $($rows:tt)*) => {{
        let class = $ruby.get_inner(&$crate::ruby::constants::$class);
        methods!(@ class, magnus::Module::define_method, true, $($rows)*)
    }};
    (@ $owner:expr, $define:path, $has_receiver:expr, $($name:literal => $function:expr,)*) => {{
        $({
            fn method(ruby: &magnus::Ruby, this: magnus::Value, args: &[magnus::Value])
                -> std::result::Result<magnus::Value, magnus::Error> {
                use $crate::runtime::method::{Method, run};
                run(ruby, || Method::call($function, ruby, $has_receiver.then_some(this), args))
            }
            $define($owner, $name, variadic!(method))?;
        })*
        Ok::<(), magnus::Error>(())
    }};
}

/// A function whose parameters are of the types `P`.
pub trait Method<P> {
    fn call(self, ruby: &Ruby, this: Option<Value>, args: &[Value]) -> Result<Value>;
}

macro_rules! method_taking {
    ($($P:ident)*) => {
        impl<Function, R $(, $P)*> Method<($($P,)*)> for Function
        where
            Function: Fn(&Ruby $(, $P)*) -> Result<R>,
            R: ToRuby,
            $($P: FromRuby,)*
        {
            fn call(self, ruby: &Ruby, this: Option<Value>, args: &[Value]) -> Result<Value> {
                let optional: &[bool] = &[$($P::OPTIONAL),*];
                let receivers = usize::from(this.is_some());
                check_count(ruby, &optional[receivers..], args.len())?;
                let mut values = this.into_iter().chain(args.iter().copied());
                let mut _next = || values.next().unwrap_or(ruby.qnil().as_value());
                let result = self(ruby $(, $P::from_ruby(_next(), "an argument")?)*)?;
                Ok(result.to_ruby(ruby))
            }
        }
    };
}
method_taking!();
method_taking!(A);
method_taking!(A B);
method_taking!(A B C);
method_taking!(A B C D);
method_taking!(A B C D E);
method_taking!(A B C D E F);

/// A method that takes any number of arguments.
pub struct Variadic<R>(pub fn(&Ruby, Value, &[Value]) -> Result<R>);

impl<R: ToRuby> Method<Self> for Variadic<R> {
    fn call(self, ruby: &Ruby, this: Option<Value>, args: &[Value]) -> Result<Value> {
        self.0(ruby, this.unwrap_or(ruby.qnil().as_value()), args)
            .map(|result| result.to_ruby(ruby))
    }
}

/// `optional` says for each parameter whether it may be left out.
#[inline(always)]
fn check_count(ruby: &Ruby, optional: &[bool], given: usize) -> Result<()> {
    let max = optional.len();
    let min = optional
        .iter()
        .rposition(|optional| !optional)
        .map_or(0, |last| last + 1);
    if (min..=max).contains(&given) {
        return Ok(());
    }
    let expected = if min == max {
        min.to_string()
    } else {
        format!("{min}..{max}")
    };
    Err(Error::new(
        ruby.exception_arg_error(),
        format!("wrong number of arguments (given {given}, expected {expected})"),
    ))
}

/// Runs a method's `body`. A panic becomes a RuntimeError; magnus would make it a `fatal`, which ends the process.
pub fn run(
    ruby: &Ruby,
    body: impl FnOnce() -> Result<Value>,
) -> std::result::Result<Value, magnus::Error> {
    let result = catch_unwind(AssertUnwindSafe(|| {
        let result = body();
        // Also after an error, so that nothing stays locked for a command that does not exist.
        host_memory::settle(ruby);
        result
    }));
    if let Some(deferred) = Error::take_deferred() {
        return Err(deferred);
    }
    match result {
        Ok(Ok(value)) => Ok(value),
        Ok(Err(Error::Ruby(error))) => Err(error),
        Ok(Err(Error::OpenCl(error))) => Err(exception(ruby, &error)),
        Err(panic) => {
            let message = format!("a bug in opencl_ruby_ffi: {}", panic_message(&*panic));
            Err(magnus::Error::new(ruby.exception_runtime_error(), message))
        }
    }
}

fn panic_message(panic: &dyn Any) -> &str {
    match panic.downcast_ref::<String>() {
        Some(text) => text,
        None => panic.downcast_ref::<&str>().unwrap_or(&"panic"),
    }
}

/// A driver's error names the entry point, and a refusal the Ruby method, unless that is only how a kernel was reached.
fn exception(ruby: &Ruby, error: &opencl_core::Error) -> magnus::Error {
    if error.is_frozen() {
        return magnus::Error::new(ruby.exception_frozen_error(), error.detail().to_owned());
    }
    let call = match error.call() {
        Some(entry_point) => Some(ruby.str_new(entry_point).as_value()),
        None => current_method(ruby).filter(|name| name.to_string() != "method_missing"),
    };
    let arguments = (error.code(), call, error.detail(), error.is_from_driver());
    match ruby
        .get_inner(&ERROR)
        .funcall::<_, _, Exception>("failure", arguments)
    {
        Ok(exception) => exception.into(),
        Err(error) => error,
    }
}

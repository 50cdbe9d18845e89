//! The errors of Ruby and of OpenCL, as one type.

use magnus::value::{BoxValue, ReprValue};
use magnus::{ExceptionClass, Ruby, Value};
use std::cell::Cell;

pub type Result<T> = std::result::Result<T, Error>;

pub enum Error {
    Ruby(magnus::Error),
    OpenCl(opencl_core::Error),
}

impl From<magnus::Error> for Error {
    fn from(error: magnus::Error) -> Self {
        Self::Ruby(error)
    }
}

impl From<opencl_core::Error> for Error {
    fn from(error: opencl_core::Error) -> Self {
        Self::OpenCl(error)
    }
}

struct Deferred {
    error: magnus::Error,
    /// Keeps the error's exception, if it has one, from the collector.
    _exception: Option<BoxValue<Value>>,
}

thread_local! {
    static DEFERRED: Cell<Option<Deferred>> = const { Cell::new(None) };
}

impl Error {
    #[cold]
    pub fn new(class: ExceptionClass, message: impl Into<String>) -> Self {
        Self::Ruby(magnus::Error::new(class, message.into()))
    }

    /// An OpenCL error for input that the driver is not shown.
    pub fn refusal(code: i32, detail: impl Into<String>) -> Self {
        opencl_core::Error::new(code, detail).into()
    }

    pub fn invalid(detail: impl Into<String>) -> Self {
        opencl_core::Error::invalid(detail).into()
    }

    #[cold]
    pub fn wrong_type(value: Value, wanted: &str) -> Self {
        let given = if value.is_nil() {
            "nil".into()
        } else {
            class_name(value)
        };
        Self::new(
            Ruby::get_with(value).exception_type_error(),
            format!("expected {wanted}, not {given}"),
        )
    }

    /// Keeps an interrupt, `exit` or `throw` that cannot be passed on here, for the next wait or the method's end.
    pub fn defer(error: magnus::Error) {
        let exception = error.value().map(BoxValue::new);
        DEFERRED.set(Some(Deferred {
            error,
            _exception: exception,
        }));
    }

    pub fn take_deferred() -> Option<magnus::Error> {
        DEFERRED.take().map(|deferred| deferred.error)
    }
}

pub fn class_name(value: Value) -> String {
    value
        .funcall::<_, _, Value>("class", ())
        .map_or_else(|_| "that object".into(), |class| class.inspect())
}

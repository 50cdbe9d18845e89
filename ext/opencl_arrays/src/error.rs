//! Errors, each with the kind of exception that Numo raises for it.

use std::any::Any;

pub type Result<T> = std::result::Result<T, Error>;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Shape,
    Dimension,
    Index,
    Range,
    Argument,
    Type,
    ZeroDivision,
    Runtime,
    Frozen,
    NoMemory,
}

#[derive(Debug)]
pub enum Error {
    Refusal(Kind, String),
    OpenCl(opencl_core::Error),
    /// Work on the host was asked to stop.
    Interrupted,
    /// What ended a call of the [`crate::Runtime`], such as an interrupt. It passes through unread.
    Runtime(Box<dyn Any>),
}

impl Error {
    pub fn new(kind: Kind, text: impl Into<String>) -> Self {
        Self::Refusal(kind, text.into())
    }

    /// Puts `subject` in front of a refusal's text.
    pub fn about(self, subject: &str) -> Self {
        if let Self::Refusal(kind, text) = self {
            Self::new(kind, format!("{subject}: {text}"))
        } else {
            self
        }
    }
}

impl From<opencl_core::Error> for Error {
    fn from(error: opencl_core::Error) -> Self {
        Self::OpenCl(error)
    }
}

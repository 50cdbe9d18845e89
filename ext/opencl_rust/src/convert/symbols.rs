//! The choices that lib/ passes as Symbols.

use crate::ruby::error::Error;
use magnus::value::ReprValue;
use magnus::{Ruby, Value};
use opencl_core::{Binaries, Direction, Sharing, UsmKind};

/// Implements `FromRuby` for a type from rows of `"symbol" => value`. Any other Symbol is an ArgumentError.
macro_rules! from_symbols {
    ($type:ty { $($name:literal => $value:expr,)* }) => {
        impl $crate::convert::values::FromRuby for $type {
            fn from_ruby(value: magnus::Value, _: &str) -> $crate::ruby::error::Result<Self> {
                let symbol: magnus::Symbol = magnus::TryConvert::try_convert(value)?;
                match &*symbol.name()? {
                    $($name => Ok($value),)*
                    _ => Err($crate::convert::symbols::unknown(value, &[$($name),*])),
                }
            }
        }
    };
}

pub fn unknown(symbol: Value, known: &[&str]) -> Error {
    let message = format!("{} is not one of {}", symbol.inspect(), known.join(", "));
    Error::new(Ruby::get_with(symbol).exception_arg_error(), message)
}

from_symbols!(Binaries {
    "program" => Binaries::PROGRAM,
    "debug_info" => Binaries::DEBUG_INFO_INTEL,
    "kernel" => Binaries::KERNEL_INTEL,
});

from_symbols!(Direction {
    "read" => Direction::Read,
    "write" => Direction::Write,
});

from_symbols!(Sharing {
    "svm" => Sharing::Svm,
    "usm" => Sharing::Usm,
});

from_symbols!(UsmKind {
    "host" => UsmKind::Host,
    "device" => UsmKind::Device,
    "shared" => UsmKind::Shared,
});

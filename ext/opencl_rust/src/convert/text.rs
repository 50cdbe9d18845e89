//! Strings, and short values that are copied out of host memory.

use super::values::{FromRuby, ToRuby};
use crate::host_memory::{self, Access, ffi};
use crate::ruby::error::{Error, Result};
use crate::ruby::object::{bytes_of, try_send};
use magnus::value::ReprValue;
use magnus::{RString, Ruby, Value};
use std::ffi::CString;

/// Far beyond any kernel argument or pattern, and short enough to copy.
const MAX_VALUE_SIZE: usize = 1 << 24;

/// The bytes of a String.
pub struct Binary(pub Vec<u8>);

impl FromRuby for Binary {
    fn from_ruby(value: Value, _: &str) -> Result<Self> {
        let string = try_send(value, id!("to_str"))?.and_then(RString::from_value);
        string
            .map(|string| Self(bytes_of(string)))
            .ok_or_else(|| Error::wrong_type(value, "a String"))
    }
}

impl ToRuby for Binary {
    fn to_ruby(self, ruby: &Ruby) -> Value {
        ruby.str_from_slice(&self.0).as_value()
    }
}

/// A name, options or source. Text from C may keep its terminator, but a NUL must hide nothing.
impl FromRuby for CString {
    fn from_ruby(value: Value, what: &str) -> Result<Self> {
        let Binary(mut text) = Binary::from_ruby(value, what)?;
        let end = text
            .iter()
            .position(|byte| *byte == 0)
            .unwrap_or(text.len());
        let after_nul = text.split_off(end);
        if after_nul
            .iter()
            .any(|byte| *byte != 0 && !byte.is_ascii_whitespace())
        {
            let message = format!(
                "the text has a NUL byte at offset {end}, which would hide what follows it"
            );
            return Err(Error::new(
                Ruby::get_with(value).exception_arg_error(),
                message,
            ));
        }
        Ok(Self::new(text).expect("it was cut at the first NUL"))
    }
}

/// A copy of a pattern, color or constant: its first `size` bytes, by default all.
pub fn bytes(value: Value, size: Option<usize>) -> Result<Vec<u8>> {
    let host = host_memory::lend(value, Access::Inspect)?;
    let size = size.or(ffi::struct_size(value)).unwrap_or(host.length());
    if size > MAX_VALUE_SIZE {
        return Err(Error::invalid(
            "the value is too long, or a pointer of unknown size",
        ));
    }
    Ok(host.read(size)?)
}

/// What a fill repeats.
pub fn pattern(value: Value, size: Option<usize>) -> Result<Vec<u8>> {
    let pattern = bytes(value, size)?;
    if !pattern.len().is_power_of_two() || pattern.len() > 128 {
        return Err(Error::invalid(format!(
            "a pattern is 1, 2, 4 ... or 128 bytes long, not {}",
            pattern.len()
        )));
    }
    Ok(pattern)
}

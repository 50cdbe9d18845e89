//! Elements as Strings of bytes. There, eight bits share a byte, while in an array each has its own.

use super::classes::{ArrayClass, refusal};
use super::creation::shape;
use super::numbers::{describe, exact_integer, integer};
use super::object::ArrayArg;
use super::packing::from_buffer;
use super::session::with_session;
use super::storing::store_buffer;
use crate::convert::values::FromRuby;
use crate::host_memory::{Access, lend};
use crate::ruby::error::{Error, Result};
use crate::ruby::object::copy_bytes;
use crate::runtime::method::Defined;
use magnus::value::ReprValue;
use magnus::{RArray, RString, Ruby, Value};
use opencl_arrays::host::Buffer;
use opencl_arrays::{Kind, Number, SmallVec, Type};

/// From this many bytes on, the device writes straight to the String. For fewer, lending it costs more than a copy.
const MIN_DIRECT_BYTES: usize = 1 << 16;

/// A String that is read as bytes.
struct Bytes(RString);

impl FromRuby for Bytes {
    fn from_ruby(value: Value, _: &str) -> Result<Self> {
        let string = RString::from_value(value).map(Self);
        string.ok_or_else(|| Error::wrong_type(value, "a String"))
    }
}

fn byte_size(ty: Type, size: usize) -> usize {
    if ty == Type::Bit {
        size.div_ceil(8)
    } else {
        size * ty.size()
    }
}

fn zeros(ty: Type, size: usize) -> Result<Buffer> {
    Ok(Buffer::filled(Number::integer(ty, 0), size)?)
}

fn read(string: RString, offset: usize, ty: Type, shape: &[usize]) -> Result<Buffer> {
    let size = shape.iter().product();
    let needed = byte_size(ty, size);
    if offset.saturating_add(needed) > string.len() {
        let available = string.len().saturating_sub(offset);
        let mut text = format!(
            "{ty:?} of shape {shape:?} needs {needed} bytes, and the String has {available}"
        );
        if offset > 0 {
            text += &format!(" after offset {offset}");
        }
        return Err(refusal(Kind::Argument, text));
    }
    let mut buffer = zeros(ty, size)?;
    if ty != Type::Bit {
        copy_bytes(string, offset, buffer.as_bytes_mut());
        return Ok(buffer);
    }
    let mut packed = zeros(Type::UInt8, needed)?;
    copy_bytes(string, offset, packed.as_bytes_mut());
    for (bits, byte) in buffer.as_bytes_mut().chunks_mut(8).zip(packed.as_bytes()) {
        for (place, bit) in bits.iter_mut().enumerate() {
            *bit = byte >> place & 1;
        }
    }
    Ok(buffer)
}

/// The shape of as many whole elements as the String holds.
fn default_shape(string: RString, ty: Type) -> Result<SmallVec<usize>> {
    let length = string.len();
    let size = if ty == Type::Bit {
        length * 8
    } else {
        length / ty.size()
    };
    if size == 0 {
        let text = format!("the String has {length} bytes, too few for one element of {ty:?}");
        return Err(refusal(Kind::Argument, text));
    }
    Ok(SmallVec::from_slice(&[size]))
}

fn from_binary(
    ruby: &Ruby,
    class: ArrayClass,
    Bytes(string): Bytes,
    lengths: Option<Value>,
) -> Result<Value> {
    let shape = match lengths {
        None => default_shape(string, class.ty)?,
        Some(list) if RArray::from_value(list).is_some() => shape(ruby, &[list])?,
        Some(size) if exact_integer(ruby, size)?.is_some() => shape(ruby, &[size])?,
        Some(other) => {
            let text = format!("{} is neither a size nor a shape", describe(ruby, other)?);
            return Err(refusal(Kind::Argument, text));
        }
    };
    from_buffer(ruby, class, read(string, 0, class.ty, &shape)?, &shape)
}

fn store_binary(
    ruby: &Ruby,
    this: ArrayArg,
    Bytes(string): Bytes,
    offset: Option<Value>,
) -> Result<usize> {
    let offset = offset.map_or(Ok(0), |offset| integer(ruby, offset))?;
    let Ok(offset) = usize::try_from(offset) else {
        return Err(refusal(
            Kind::Argument,
            format!("the offset {offset} is negative"),
        ));
    };
    let ty = this.array.ty();
    let buffer = read(string, offset, ty, this.array.shape())?;
    let count = byte_size(ty, buffer.len());
    store_buffer(ruby, &this, buffer)?;
    Ok(count)
}

/// Copies the elements to host memory of the program's, where a Bit takes a byte.
fn download(ruby: &Ruby, this: ArrayArg, target: Value) -> Result<Value> {
    let host = lend(target, Access::Target)?;
    with_session(ruby, |session| this.array.download(session, host))?;
    Ok(target)
}

fn to_binary(ruby: &Ruby, this: ArrayArg) -> Result<Value> {
    let ty = this.array.ty();
    let length = byte_size(ty, this.array.shape().iter().product());
    if ty != Type::Bit && length >= MIN_DIRECT_BYTES {
        let string = ruby.str_from_slice(&[0]).funcall("*", (length,))?;
        return download(ruby, this, string);
    }
    let buffer = with_session(ruby, |session| this.array.to_host(session))?;
    if ty != Type::Bit {
        return Ok(ruby.str_from_slice(buffer.as_bytes()).as_value());
    }
    let mut packed = zeros(Type::UInt8, length)?;
    for (byte, bits) in packed
        .as_bytes_mut()
        .iter_mut()
        .zip(buffer.as_bytes().chunks(8))
    {
        *byte = bits.iter().rev().fold(0, |byte, bit| byte << 1 | bit);
    }
    Ok(ruby.str_from_slice(packed.as_bytes()).as_value())
}

pub fn define(ruby: &Ruby) -> Defined {
    array_methods!(ruby, singleton "NArray", "from_binary" => from_binary,)?;
    array_methods!(ruby, class "NArray",
        "store_binary" => store_binary,
        "to_binary" => to_binary,
    )?;
    functions!(ruby, "download" => download,)
}

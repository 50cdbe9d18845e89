//! Ruby values as kernel arguments.

use crate::call::{Fault, Result, class_name};
use crate::convert::{self, number_or, optional, responds, wide};
use crate::handle::{self, Handle};
use crate::known;
use crate::sys::host::{self, Access};
use crate::sys::{ffi, object::peek};
use magnus::value::ReprValue;
use magnus::{Fixnum, Float, RArray, Ruby, TryConvert, Value};
use opencl_core::generated as cl;
use opencl_core::{Argument, Block, Bytes, Error, Kernel, Param, ParamKind, Scalar, Sharing};

const WORD: usize = size_of::<usize>();

/// One parameter of a kernel, about to be given a value.
pub struct Slot<'a> {
    kernel: &'a Kernel,
    index: usize,
    param: &'a Param,
}

impl<'a> Slot<'a> {
    #[inline]
    pub fn new(kernel: &'a Kernel, index: usize) -> Result<Self> {
        Ok(Self { kernel, index, param: kernel.param(index)? })
    }

    /// A value, or a `[value, size]` pair.
    #[inline(never)]
    fn take_pair(&self, value: Value) -> Result<Argument> {
        match RArray::from_value(value) {
            None => self.take(value, Ruby::get_with(value).qnil().as_value()),
            Some(pair) if matches!(pair.len(), 1 | 2) => self.take(pair.entry(0)?, pair.entry(1)?),
            Some(_) => Err(self.refuse(value, "an Array must be a [value, size] pair")),
        }
    }

    #[inline]
    pub fn take(&self, value: Value, size: Value) -> Result<Argument> {
        if let Some(Some(mem)) = peek(value, Handle::get) {
            return Ok(Argument::Mem(mem));
        }
        let size = optional(size, |size| number_or(cl::INVALID_ARG_SIZE, size, "an argument's size"))?;
        if Fixnum::from_value(value).is_some() || Float::from_value(value).is_some() {
            return self.number(value);
        }
        match size.is_none().then(|| ffi::with_struct(value, Bytes::new)).flatten() {
            Some(bytes) => Ok(Argument::Bytes(bytes)),
            None => self.other(value, size),
        }
    }

    fn other(&self, value: Value, size: Option<usize>) -> Result<Argument> {
        if value.is_nil() {
            return match (size, self.param.kind) {
                (Some(WORD), ParamKind::Pointer) => Ok(Argument::Bytes(Bytes::new(&[0; WORD]))),
                (Some(size), _) => Ok(Argument::Empty(size)),
                (None, _) => Err(self.refuse(value, "nil needs a size: that of local memory, or of a null pointer")),
            };
        }
        if peek(value, |_: &Handle| ()).is_some() {
            return handle::any(value).map(Argument::Object);
        }
        if responds(value, id!("to_int"))? {
            return self.number(value);
        }
        let Some(host) = host::try_lend(value, Access::Source)? else {
            return Err(self.refuse(value, &format!("a {} is not a kernel argument", class_name(value))));
        };
        let is_pointer = value.is_kind_of(Ruby::get_with(value).get_inner(&known::FFI_POINTER));
        if is_pointer && let Some(sharing) = sharing_of(value, host.address())? {
            return Ok(self.kernel.shared(host, sharing)?);
        }
        if size == Some(WORD) && ffi::holds_one_word(value) {
            let word = convert::bytes(value, size)?.try_into().map(usize::from_ne_bytes);
            return Ok(Argument::Foreign(word.expect("one word was read")));
        }
        let by_value = matches!(self.param.kind, ParamKind::Scalar(_) | ParamKind::Value);
        let size = match size.or(ffi::struct_size(value)) {
            Some(size) => size,
            // 1.3.13 read a pointer's worth of bytes.
            None if is_pointer && (by_value || host.length() <= WORD) => host.length().min(WORD),
            None if by_value => host.length(),
            None => return Err(self.refuse(value, "host memory must be copied to a buffer first")),
        };
        Ok(Argument::Bytes(Bytes::new(&convert::bytes(value, Some(size))?)))
    }

    /// A plain number, typed from the kernel's signature.
    fn number(&self, value: Value) -> Result<Argument> {
        let ruby = Ruby::get_with(value);
        let ParamKind::Scalar(scalar) = self.param.kind else { return Err(self.not_scalar(value)) };
        let bytes = match scalar {
            Scalar::Signed(_) | Scalar::Unsigned(_) => {
                let inexact = Fixnum::from_value(value).is_none()
                    && value.is_kind_of(ruby.class_numeric())
                    && !value.is_kind_of(ruby.class_integer());
                if inexact {
                    return Err(self.refuse(value, &format!("{} takes an Integer, not {value}", self.param.type_name)));
                }
                wide(value, "a kernel argument")?.and_then(|integer| scalar.integer(integer))
            }
            Scalar::Double => Some(Bytes::new(&f64::try_convert(value)?.to_ne_bytes())),
            Scalar::Float => {
                let double = f64::try_convert(value)?;
                ((double as f32).is_finite() == double.is_finite()).then(|| Bytes::new(&(double as f32).to_ne_bytes()))
            }
            Scalar::Half => {
                let bits: Option<u16> = ruby.get_inner(&known::NATIVE).funcall("half_bits", (value,))?;
                bits.map(|bits| Bytes::new(&bits.to_ne_bytes()))
            }
        };
        bytes.map(Argument::Bytes).ok_or_else(|| {
            let (label, name) = (self.kernel.label(self.index), &self.param.type_name);
            Fault::new(ruby.exception_range_error(), format!("{label}: {value} does not fit {name}"))
        })
    }

    #[cold]
    fn not_scalar(&self, value: Value) -> Fault {
        let advice = "use OpenCL::Int1, OpenCL::Float1 or their kin";
        let reason = match self.param.kind {
            ParamKind::Unknown => format!("the driver withholds its type, so {advice}"),
            ParamKind::Value => format!("{} is not a built-in scalar type, so {advice}", self.param.type_name),
            _ => format!("a number cannot be passed as {}", self.param.type_name),
        };
        self.refuse(value, &reason)
    }

    #[cold]
    fn refuse(&self, value: Value, reason: &str) -> Fault {
        let message = format!("{}: {reason}", self.kernel.label(self.index));
        Fault::new(Ruby::get_with(value).exception_type_error(), message)
    }
}

/// How a pointer is shared with the device, if it is.
fn sharing_of(pointer: Value, address: usize) -> Result<Option<Sharing>> {
    if let Some(block) = Block::around(address) {
        return Ok(Some(block.sharing()));
    }
    let usm: Option<bool> = Ruby::get_with(pointer).get_inner(&known::NATIVE).funcall("usm?", (pointer,))?;
    Ok(usm.map(|usm| if usm { Sharing::Usm } else { Sharing::Svm }))
}

/// Shows `look`, which must not call Ruby, a Float or an Integer as a `scalar`, if it plainly is one.
#[inline(always)]
pub fn with_plain<R>(scalar: Scalar, value: Value, look: impl FnOnce(&[u8]) -> R) -> Option<R> {
    let real = || Float::from_value(value).map(Float::to_f64);
    match scalar {
        Scalar::Float => real().map(|real| real as f32).filter(|it| it.is_finite()).map(|it| look(&it.to_ne_bytes())),
        Scalar::Double => real().map(|real| look(&real.to_ne_bytes())),
        _ => scalar.integer(Fixnum::from_value(value)?.to_i64().into()).map(|bytes| look(&bytes)),
    }
}

/// The same, or the bytes of a struct.
#[inline(always)]
pub fn with_number<R>(scalar: Scalar, value: Value, look: impl FnOnce(&[u8]) -> R) -> Option<R> {
    let is_plain = Fixnum::from_value(value).is_some() || Float::from_value(value).is_some();
    if is_plain { with_plain(scalar, value, look) } else { ffi::with_struct(value, look) }
}

/// Splits what follows a launch's work size into one value for each parameter, and the options.
#[inline]
pub fn split<'a>(ruby: &Ruby, kernel: &Kernel, values: &'a [Value]) -> Result<(&'a [Value], Value)> {
    let count = kernel.params().len();
    match values.split_at_checked(count) {
        Some((values, [])) => Ok((values, ruby.qnil().as_value())),
        Some((values, [options])) => Ok((values, *options)),
        _ => {
            let detail = format!("kernel {} takes {count} arguments, not {}", kernel.name(), values.len());
            Err(Error::new(cl::INVALID_KERNEL_ARGS, detail).into())
        }
    }
}

/// The arguments for what [`split`] gave.
#[inline(never)]
pub fn convert(kernel: &Kernel, values: &[Value]) -> Result<Vec<Argument>> {
    let mut arguments = Vec::with_capacity(values.len());
    for (index, (param, value)) in kernel.params().iter().zip(values).enumerate() {
        let usual = match param.kind {
            ParamKind::Scalar(scalar) => with_number(scalar, *value, Bytes::new).map(Argument::Bytes),
            _ => peek(*value, Handle::get).flatten().map(Argument::Mem),
        };
        arguments.push(usual.map_or_else(|| Slot { kernel, index, param }.take_pair(*value), Ok)?);
    }
    Ok(arguments)
}

//! Ruby values as kernel arguments.

use crate::arrays;
use crate::convert::handle::{AnyObject, object_in};
use crate::convert::mistakes::{self, STRICT};
use crate::convert::values::{FromRuby, integer, number};
use crate::convert::{floats, text, type_probe};
use crate::host_memory::{self, Access, ffi};
use crate::ruby::constants::{
    FFI_POINTER, FLOATING_VECTOR, HANDLE, INTEGER_VECTOR, SVM_POINTER, USM_POINTER,
};
use crate::ruby::error::{Error, Result, class_name};
use crate::ruby::object::responds;
use magnus::value::ReprValue;
use magnus::{Fixnum, Float, RArray, Ruby, TryConvert, Value};
use opencl_core::generated as cl;
use opencl_core::{
    Allocation, Argument, Bytes, HostMemory, Kernel, Mem, Param, ParamKind, Scalar, Sharing,
    TypeInfo,
};
use std::sync::atomic::Ordering::Relaxed;

const WORD: usize = size_of::<usize>();

/// One argument for each of the kernel's parameters, from values or `[value, size]` pairs.
pub fn all(ruby: &Ruby, kernel: &Kernel, values: &[Value]) -> Result<Vec<Argument>> {
    let count = kernel.params().len();
    if values.len() != count {
        let detail = format!(
            "kernel {} takes {count} arguments, not {}, after a queue and a work size",
            kernel.name(),
            values.len()
        );
        return Err(Error::refusal(cl::INVALID_KERNEL_ARGS, detail));
    }
    let mut arguments = Vec::with_capacity(count);
    for (index, value) in values.iter().enumerate() {
        let parameter = Parameter::new(ruby, kernel, index)?;
        let argument = match RArray::from_value(*value) {
            None => parameter.convert(*value, None)?,
            Some(pair) if matches!(pair.len(), 1 | 2) => {
                parameter.convert(pair.entry(0)?, pair.entry(1)?)?
            }
            Some(_) => {
                let reason = "an Array must be a [value, size] pair; pack data into a buffer";
                return Err(parameter.type_error(reason));
            }
        };
        arguments.push(argument);
    }
    Ok(arguments)
}

/// One parameter of a kernel, about to be given a value.
pub struct Parameter<'a> {
    ruby: &'a Ruby,
    kernel: &'a Kernel,
    index: usize,
    param: &'a Param,
}

impl<'a> Parameter<'a> {
    pub fn new(ruby: &'a Ruby, kernel: &'a Kernel, index: usize) -> Result<Self> {
        Ok(Self {
            ruby,
            kernel,
            index,
            param: kernel.param(index)?,
        })
    }

    pub fn convert(&self, value: Value, size: Option<Value>) -> Result<Argument> {
        if let Some(mem) = object_in::<Mem>(value) {
            return Ok(Argument::Mem(mem));
        }
        let size = match size {
            Some(size) if size.to_bool() => {
                Some(number(size, "an argument's size", cl::INVALID_ARG_SIZE)?)
            }
            _ => None,
        };
        if Fixnum::from_value(value).is_some() || Float::from_value(value).is_some() {
            return self.number(value);
        }
        if let Some(array) = arrays::argument(self.ruby, self.kernel, self.index, value)? {
            return Ok(array);
        }
        if size.is_none()
            && let Some(bytes) = ffi::struct_bytes(value)
        {
            return self.by_value(value, bytes);
        }
        if value.is_nil() {
            let null_size = (self.param.kind == ParamKind::Pointer).then_some(WORD);
            return self.null(size.or(null_size));
        }
        if value.is_kind_of(self.ruby.get_inner(&HANDLE)) {
            let AnyObject(object) = AnyObject::from_ruby(value, "")?;
            return Ok(Argument::Object(object));
        }
        if responds(value, id!("to_int"))? {
            return self.number(value);
        }
        match host_memory::try_lend(value, Access::Source)? {
            Some(host) => self.memory(value, host, size),
            None => {
                Err(self.type_error(&format!("a {} is not a kernel argument", class_name(value))))
            }
        }
    }

    /// A null pointer, or local memory.
    fn null(&self, size: Option<usize>) -> Result<Argument> {
        match (size, self.param.kind) {
            (Some(WORD), ParamKind::Pointer) => Ok(Argument::Bytes(Bytes::new(&[0; WORD]))),
            (Some(size), _) => Ok(Argument::Empty(size)),
            (None, _) => {
                Err(self.type_error("nil needs a size: that of local memory, or of a null pointer"))
            }
        }
    }

    fn memory(&self, value: Value, host: HostMemory, size: Option<usize>) -> Result<Argument> {
        let is_pointer = value.is_kind_of(self.ruby.get_inner(&FFI_POINTER));
        if is_pointer && host.address() == 0 {
            return self.null(size.or(Some(WORD)));
        }
        if is_pointer && let Some(sharing) = self.sharing_of(value, host.address()) {
            return Ok(self.kernel.context().shared_argument(host, sharing)?);
        }
        let by_value = self.param.kind.is_by_value();
        let length = match size.or(ffi::struct_size(value)) {
            Some(size) => size,
            // 1.3.13 read a pointer's worth of bytes.
            None if is_pointer && (by_value || host.length() <= WORD) => host.length().min(WORD),
            None if by_value => host.length(),
            None => {
                return Err(self.type_error(
                    "host memory must be copied to a buffer first, with context.create_buffer",
                ));
            }
        };
        let bytes = text::bytes(value, Some(length))?;
        if size.is_some()
            && let Some(word) = ffi::foreign_word(value, &bytes)
        {
            return Ok(Argument::Foreign(word));
        }
        self.by_value(value, Bytes::new(&bytes))
    }

    /// How a pointer is shared with the device, if it is. One that this library did not allocate says so by its class.
    fn sharing_of(&self, pointer: Value, address: usize) -> Option<Sharing> {
        if let Some(allocation) = Allocation::containing(address) {
            Some(allocation.sharing())
        } else if pointer.is_kind_of(self.ruby.get_inner(&USM_POINTER)) {
            Some(Sharing::Usm)
        } else if pointer.is_kind_of(self.ruby.get_inner(&SVM_POINTER)) {
            Some(Sharing::Svm)
        } else {
            None
        }
    }

    /// The bytes of a struct or a vector. The driver checks neither their type nor, for a struct, their size.
    fn by_value(&self, value: Value, bytes: Bytes) -> Result<Argument> {
        let info = if STRICT.load(Relaxed) {
            self.ask_compiler()?
        } else {
            None
        };
        let type_name = &self.param.type_name;
        if let Some(TypeInfo { size, .. }) = info
            && size != bytes.len()
        {
            self.report(&format!(
                "{type_name} has {size} bytes, but this {} has {}",
                class_name(value),
                bytes.len()
            ))?;
        }
        if let Some(element) = self.param.element.or(info.and_then(|info| info.scalar))
            && self.is_other_kind_of_vector(value, element)
        {
            self.report(&format!(
                "the bits of this {} will be read as {type_name}, not converted",
                class_name(value)
            ))?;
        }
        Ok(Argument::Bytes(bytes))
    }

    /// Whether `value` is a vector of floats where integers are wanted, or the reverse. Halves are given as bits.
    fn is_other_kind_of_vector(&self, value: Value, wanted: Scalar) -> bool {
        let other_kind = match wanted {
            Scalar::Signed(_) | Scalar::Unsigned(_) => &FLOATING_VECTOR,
            Scalar::Float | Scalar::Double => &INTEGER_VECTOR,
            Scalar::Half => return false,
        };
        value.is_kind_of(self.ruby.get_inner(other_kind))
    }

    /// What lies behind a typedef, or how long a struct is.
    fn ask_compiler(&self) -> Result<Option<TypeInfo>> {
        if self.param.kind != ParamKind::Value || self.param.element.is_some() {
            return Ok(None);
        }
        type_probe::measure(self.ruby, self.kernel, &self.param.type_name)
    }

    /// A plain number, typed from the kernel's signature.
    fn number(&self, value: Value) -> Result<Argument> {
        let ruby = self.ruby;
        let type_name = &self.param.type_name;
        let scalar = match self.param.kind {
            ParamKind::Scalar(scalar) => scalar,
            _ => self
                .ask_compiler()?
                .and_then(|info| info.scalar)
                .ok_or_else(|| self.not_scalar())?,
        };
        let bytes = match scalar {
            Scalar::Signed(_) | Scalar::Unsigned(_) => {
                if !value.is_kind_of(ruby.class_integer()) && value.is_kind_of(ruby.class_numeric())
                {
                    return Err(
                        self.type_error(&format!("{type_name} takes an Integer, not {value}"))
                    );
                }
                integer(value, "a kernel argument")?
                    .and_then(|integer| Bytes::integer(scalar, integer))
            }
            Scalar::Double => Some(Bytes::new(&f64::try_convert(value)?.to_ne_bytes())),
            Scalar::Float => floats::to_single(f64::try_convert(value)?)
                .map(|single| Bytes::new(&single.to_ne_bytes())),
            Scalar::Half => floats::to_half(f64::try_convert(value)?)
                .map(|half| Bytes::new(&half.to_ne_bytes())),
        };
        let Some(bytes) = bytes else {
            let message = self.about(&format!("{value} does not fit {type_name}"));
            return Err(Error::new(ruby.exception_range_error(), message));
        };
        Ok(Argument::Bytes(bytes))
    }

    fn not_scalar(&self) -> Error {
        let type_name = &self.param.type_name;
        let advice = "use a class such as OpenCL::Int1 or OpenCL::Float4, or a struct";
        self.type_error(&match self.param.kind {
            ParamKind::Unknown => format!("the driver withholds its type, so {advice}"),
            ParamKind::Value => format!("{type_name} is not a built-in scalar type, so {advice}"),
            ParamKind::Local => {
                "local memory is given as nil and a size in bytes: [nil, bytes]".into()
            }
            _ => format!("a number cannot be passed as {type_name}"),
        })
    }

    fn about(&self, text: &str) -> String {
        format!("{}: {text}", self.kernel.label(self.index))
    }

    fn report(&self, mistake: &str) -> Result<()> {
        mistakes::report(self.ruby, self.about(mistake))
    }

    fn type_error(&self, reason: &str) -> Error {
        Error::new(self.ruby.exception_type_error(), self.about(reason))
    }
}

//! Kernel parameters, and the values that may be given for them.

use crate::generated as cl;
use crate::{Block, Error, Handle, Host, Mem, Object, Query, Result, Sharing};
use std::sync::{Arc, Weak};

/// The scalar types of OpenCL C, integers by their size in bytes.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Scalar {
    Signed(usize),
    Unsigned(usize),
    Half,
    Float,
    Double,
}

impl Scalar {
    fn named(name: &str) -> Option<Self> {
        let size = |name| ["char", "short", "int", "long"].iter().position(|known| *known == name).map(|at| 1 << at);
        match name {
            "half" => Some(Self::Half),
            "float" => Some(Self::Float),
            "double" => Some(Self::Double),
            _ => match name.strip_prefix("unsigned ").or_else(|| name.strip_prefix('u')) {
                Some(base) => size(base).map(Self::Unsigned),
                None => size(name.trim_start_matches("signed ")).map(Self::Signed),
            },
        }
    }

    pub fn size(self) -> usize {
        match self {
            Self::Signed(size) | Self::Unsigned(size) => size,
            Self::Half => 2,
            Self::Float => 4,
            Self::Double => 8,
        }
    }

    /// `value` as an integer of this type, if it is one and the value fits.
    #[inline]
    pub fn integer(self, value: i128) -> Option<Bytes> {
        let (size, least) = match self {
            Self::Signed(size) => (size, -(1_i128 << (8 * size - 1))),
            Self::Unsigned(size) => (size, 0),
            _ => return None,
        };
        let bytes = value.to_ne_bytes();
        let low = if cfg!(target_endian = "little") { &bytes[..size] } else { &bytes[16 - size..] };
        (least..least + (1 << (8 * size))).contains(&value).then(|| Bytes::new(low))
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum ParamKind {
    Pointer,
    Local,
    Image,
    Pipe,
    Sampler,
    Queue,
    Scalar(Scalar),
    /// A vector, a struct or a typedef.
    Value,
    /// The driver withholds the signature.
    Unknown,
}

pub struct Param {
    pub kind: ParamKind,
    pub type_name: String,
}

impl Param {
    pub(crate) fn of(kernel: &Handle, index: u32) -> Self {
        let query = Query::Arg(index);
        let describe = || -> Result<Self> {
            let type_name = kernel.ask_text(query, cl::KERNEL_ARG_TYPE_NAME)?;
            let space: u32 = kernel.ask(query, cl::KERNEL_ARG_ADDRESS_QUALIFIER)?;
            let access: u32 = kernel.ask(query, cl::KERNEL_ARG_ACCESS_QUALIFIER)?;
            let qualifiers: u64 = kernel.ask(query, cl::KERNEL_ARG_TYPE_QUALIFIER)?;
            let kind = match type_name.as_str() {
                _ if space == cl::KERNEL_ARG_ADDRESS_LOCAL => ParamKind::Local,
                _ if qualifiers & u64::from(cl::KERNEL_ARG_TYPE_PIPE) != 0 => ParamKind::Pipe,
                name if name.ends_with('*') => ParamKind::Pointer,
                "sampler_t" => ParamKind::Sampler,
                "queue_t" => ParamKind::Queue,
                _ if space == cl::KERNEL_ARG_ADDRESS_PRIVATE && !type_name.starts_with("image") => {
                    Scalar::named(&type_name).map_or(ParamKind::Value, ParamKind::Scalar)
                }
                _ if access == cl::KERNEL_ARG_ACCESS_NONE && space == cl::KERNEL_ARG_ADDRESS_PRIVATE => {
                    ParamKind::Value
                }
                _ if access == cl::KERNEL_ARG_ACCESS_NONE => ParamKind::Pointer,
                _ => ParamKind::Image,
            };
            Ok(Self { kind, type_name })
        };
        describe().unwrap_or(Self { kind: ParamKind::Unknown, type_name: String::new() })
    }

    /// Refuses what a driver might take for a handle of another kind, and follow.
    pub(crate) fn admit(&self, argument: &Argument) -> Result<()> {
        use ParamKind as Kind;
        let (fits, given) = match argument {
            Argument::Bytes(bytes) if self.kind == Kind::Pointer => (bytes.iter().all(|byte| *byte == 0), "a value"),
            Argument::Bytes(_) => (matches!(self.kind, Kind::Scalar(_) | Kind::Value), "a value"),
            Argument::Foreign(_) => (self.kind != Kind::Local, "a value"),
            Argument::Empty(_) => (matches!(self.kind, Kind::Pointer | Kind::Local), "nil"),
            Argument::Shared { .. } => (self.kind == Kind::Pointer, "shared memory"),
            Argument::Mem(mem) => match mem.kind {
                cl::MEM_OBJECT_BUFFER => (self.kind == Kind::Pointer, "a buffer"),
                cl::MEM_OBJECT_PIPE => (self.kind == Kind::Pipe, "a pipe"),
                _ => (self.kind == Kind::Image, "an image"),
            },
            Argument::Object(object) => {
                let class = object.handle().class();
                (class.argument.is_some_and(|kind| self.kind == kind || self.kind == Kind::Value), class.noun)
            }
        };
        if fits || self.kind == Kind::Unknown {
            return Ok(());
        }
        let hint = if self.kind == Kind::Local { "; local memory is given as nil and a size" } else { "" };
        Err(Error::new(cl::INVALID_ARG_VALUE, format!("{given} cannot be passed as {}{hint}", self.type_name)))
    }
}

/// The bytes of an argument; short ones need no allocation.
#[derive(Clone)]
pub enum Bytes {
    Short([u8; 16], u8),
    Long(Box<[u8]>),
}

impl Bytes {
    #[inline]
    pub fn new(bytes: &[u8]) -> Self {
        let mut short = [0; 16];
        let Some(start) = short.get_mut(..bytes.len()) else { return Self::Long(bytes.into()) };
        start.copy_from_slice(bytes);
        Self::Short(short, bytes.len() as u8)
    }
}

impl std::ops::Deref for Bytes {
    type Target = [u8];

    fn deref(&self) -> &[u8] {
        match self {
            Self::Short(bytes, length) => &bytes[..usize::from(*length)],
            Self::Long(bytes) => bytes,
        }
    }
}

#[derive(Clone)]
pub enum Argument {
    Bytes(Bytes),
    /// A pointer-sized value that may be a handle made through the raw functions.
    Foreign(usize),
    /// Local memory of that size, or a null buffer.
    Empty(usize),
    Mem(Arc<Mem>),
    /// A sampler, a device queue or an accelerator.
    Object(Arc<dyn Object>),
    Shared(Box<SharedArgument>),
}

impl Argument {
    pub(crate) fn expose(&self) {
        if let Self::Mem(mem) = self {
            mem.expose();
        }
    }
}

/// An address that a kernel uses directly.
#[derive(Clone)]
pub struct SharedArgument {
    pub(crate) address: usize,
    pub(crate) sharing: Sharing,
    pub(crate) owner: SharedOwner,
}

#[derive(Clone)]
pub(crate) enum SharedOwner {
    /// Weak, so that a kernel does not put off a free; a launch checks it instead.
    Block(Weak<Block>),
    Host(Host),
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn type_names_are_read_in_each_drivers_spelling() {
        assert_eq!(Scalar::named("uint"), Some(Scalar::Unsigned(4)));
        assert_eq!(Scalar::named("unsigned long"), Some(Scalar::Unsigned(8)));
        assert_eq!(Scalar::named("signed char"), Some(Scalar::Signed(1)));
        assert_eq!(Scalar::named("int4"), None);
        assert_eq!(Scalar::named("unit"), None);
    }

    #[test]
    fn integers_fit_exactly_their_range() {
        assert_eq!(*Scalar::Signed(2).integer(-32768).unwrap(), i16::MIN.to_ne_bytes());
        assert_eq!(*Scalar::Unsigned(8).integer(u64::MAX.into()).unwrap(), u64::MAX.to_ne_bytes());
        assert!(Scalar::Signed(1).integer(128).is_none());
        assert!(Scalar::Unsigned(4).integer(-1).is_none());
    }
}

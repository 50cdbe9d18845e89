//! The values that may be given for a kernel's parameters.

use super::handle::{ACCELERATOR, HasHandle, QUEUE, SAMPLER};
use super::host::HostMemory;
use super::mem::Memory;
use super::shared::Sharing;
use super::signature::{Param, ParamKind, Scalar};
use crate::error::{Error, Result};
use crate::generated as cl;
use std::any::Any;
use std::sync::{Arc, Weak};

/// The bytes of an argument; short ones need no allocation.
#[derive(Clone)]
pub enum Bytes {
    Inline([u8; 16], usize),
    Heap(Box<[u8]>),
}

impl Bytes {
    pub fn new(bytes: &[u8]) -> Self {
        let mut inline = [0; 16];
        let Some(start) = inline.get_mut(..bytes.len()) else {
            return Self::Heap(bytes.into());
        };
        start.copy_from_slice(bytes);
        Self::Inline(inline, bytes.len())
    }

    /// `value` as an integer of type `scalar`, if it is one and the value fits.
    pub fn integer(scalar: Scalar, value: i128) -> Option<Self> {
        let size = scalar.size();
        let count = 1_i128 << (8 * size);
        let range = match scalar {
            Scalar::Signed(_) => -count / 2..count / 2,
            Scalar::Unsigned(_) => 0..count,
            Scalar::Half | Scalar::Float | Scalar::Double => return None,
        };
        let bytes = value.to_ne_bytes();
        let low = if cfg!(target_endian = "little") {
            &bytes[..size]
        } else {
            &bytes[16 - size..]
        };
        range.contains(&value).then(|| Self::new(low))
    }
}

impl std::ops::Deref for Bytes {
    type Target = [u8];

    fn deref(&self) -> &[u8] {
        match self {
            Self::Inline(bytes, length) => &bytes[..*length],
            Self::Heap(bytes) => bytes,
        }
    }
}

/// A pointer-sized value that may be a handle made through the raw functions.
#[derive(Clone, Copy)]
pub struct ForeignWord(usize);

impl ForeignWord {
    /// # Safety
    /// If the parameter that it is given for takes a handle, `word` is null or such a handle, and stays alive.
    pub unsafe fn new(word: usize) -> Self {
        Self(word)
    }

    pub(super) fn get(self) -> usize {
        self.0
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
    /// Dead once the allocation is freed. A kernel does not postpone a free; a launch checks this instead.
    Allocation(Weak<dyn Any + Send + Sync>),
    Host(HostMemory),
}

#[derive(Clone)]
pub enum Argument {
    Bytes(Bytes),
    Foreign(ForeignWord),
    /// Local memory of that size, or a null buffer.
    Empty(usize),
    Mem(Arc<dyn Memory>),
    /// A sampler, a device queue or an accelerator.
    Object(Arc<dyn HasHandle>),
    Shared(Box<SharedArgument>),
}

impl Argument {
    /// The value, if it has the size of a handle.
    #[inline(always)]
    pub(crate) fn word(&self) -> Option<usize> {
        match self {
            Self::Bytes(bytes) => (**bytes).try_into().ok().map(usize::from_ne_bytes),
            Self::Foreign(word) => Some(word.get()),
            _ => None,
        }
    }

    /// Whether a parameter of that kind takes it.
    #[inline(always)]
    fn fits(&self, kind: ParamKind) -> bool {
        match self {
            Self::Bytes(bytes) if kind == ParamKind::Pointer => bytes.iter().all(|byte| *byte == 0),
            Self::Bytes(_) => kind.is_by_value(),
            Self::Foreign(_) => kind != ParamKind::Local,
            Self::Empty(_) => matches!(kind, ParamKind::Pointer | ParamKind::Local),
            Self::Shared(_) => kind == ParamKind::Pointer,
            Self::Mem(mem) => match mem.raw().kind() {
                cl::MEM_OBJECT_BUFFER => kind == ParamKind::Pointer,
                cl::MEM_OBJECT_PIPE => kind == ParamKind::Pipe,
                _ => kind == ParamKind::Image,
            },
            Self::Object(object) => {
                let is_queue = object.handle().is(&QUEUE);
                let is_sampler = object.handle().is(&SAMPLER) || object.handle().is(&ACCELERATOR);
                match kind {
                    ParamKind::Queue => is_queue,
                    ParamKind::Sampler => is_sampler,
                    // A typedef may hide either.
                    ParamKind::Value => is_queue || is_sampler,
                    _ => false,
                }
            }
        }
    }

    /// How messages refer to it.
    fn noun(&self) -> &'static str {
        match self {
            Self::Bytes(_) | Self::Foreign(_) => "a value",
            Self::Empty(_) => "nil",
            Self::Shared(_) => "shared memory",
            Self::Mem(mem) => match mem.raw().kind() {
                cl::MEM_OBJECT_BUFFER => "a buffer",
                cl::MEM_OBJECT_PIPE => "a pipe",
                _ => "an image",
            },
            Self::Object(object) => object.handle().class().noun,
        }
    }

    /// Refuses what a driver might take for a handle of another kind, and follow.
    #[inline(always)]
    pub(super) fn check(&self, param: &Param) -> Result<()> {
        if self.fits(param.kind) || param.kind == ParamKind::Unknown {
            return Ok(());
        }
        let mut detail = format!("{} cannot be passed as {}", self.noun(), param.type_name);
        if param.kind == ParamKind::Local {
            detail.push_str("; local memory is given as nil and a size");
        }
        Err(Error::new(cl::INVALID_ARG_VALUE, detail))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn integers_fit_exactly_their_range() {
        assert_eq!(
            *Bytes::integer(Scalar::Signed(2), -32768).unwrap(),
            i16::MIN.to_ne_bytes()
        );
        assert_eq!(
            *Bytes::integer(Scalar::Unsigned(8), u64::MAX.into()).unwrap(),
            u64::MAX.to_ne_bytes()
        );
        assert!(Bytes::integer(Scalar::Signed(1), 128).is_none());
        assert!(Bytes::integer(Scalar::Unsigned(4), -1).is_none());
    }
}

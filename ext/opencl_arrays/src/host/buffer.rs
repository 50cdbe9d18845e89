//! The elements of an array in the host's memory.

use super::{Error, Result, allocate, pool, zeros};
use crate::error::Kind;
use crate::types::{Element, Elements, Number, Type, with_element};
use std::sync::atomic::{AtomicUsize, Ordering};

static ALLOCATED_BYTES: AtomicUsize = AtomicUsize::new(0);

/// The size of all buffers that are alive.
pub fn allocated_bytes() -> usize {
    ALLOCATED_BYTES.load(Ordering::Relaxed)
}

/// A fixed number of elements of one type. A Bit is a byte of 0 or 1.
#[derive(Debug)]
pub struct Buffer {
    ty: Type,
    len: usize,
    elements: Elements,
}

impl Buffer {
    /// The elements must be those of `ty`.
    pub(super) fn new(ty: Type, elements: Elements) -> Self {
        let len = elements.len();
        ALLOCATED_BYTES.fetch_add(len * ty.size(), Ordering::Relaxed);
        Self { ty, len, elements }
    }

    /// `T` must be the Rust type of `ty`.
    pub(super) fn from_vec<T: Element>(ty: Type, values: Vec<T>) -> Self {
        Self::new(ty, T::into_elements(values))
    }

    pub fn filled(number: Number, len: usize) -> Result<Self> {
        let is_zero = number.as_bytes().iter().all(|byte| *byte == 0);
        with_element!(number.ty, T => {
            let mut values = match pool::reuse(number.ty, len) {
                Some(mut elements) => std::mem::take(elements.typed_mut::<T>()),
                None if is_zero => zeros(len)?,
                None => allocate(len)?,
            };
            values.resize(len, number.value::<T>());
            Ok(Self::from_vec(number.ty, values))
        })
    }

    /// Any byte but zero is a set Bit.
    pub fn from_bytes(ty: Type, bytes: &[u8]) -> Result<Self> {
        if !bytes.len().is_multiple_of(ty.size()) {
            let text = format!("{} bytes are not whole elements of {ty:?}", bytes.len());
            return Err(Error::Refusal(Kind::Argument, text));
        }
        let len = bytes.len() / ty.size();
        if ty == Type::Bit {
            let mut bits = allocate(len)?;
            bits.extend(bytes.iter().map(|byte| byte.to_bit()));
            return Ok(Self::from_vec(ty, bits));
        }
        with_element!(ty, T => {
            let mut values = allocate(len)?;
            values.extend(bytes.chunks_exact(size_of::<T>()).map(bytemuck::pod_read_unaligned::<T>));
            Ok(Self::from_vec(ty, values))
        })
    }

    /// Unlike `clone`, it survives a lack of memory.
    pub fn try_clone(&self) -> Result<Self> {
        Self::from_bytes(self.ty, self.as_bytes())
    }

    #[inline]
    pub fn ty(&self) -> Type {
        self.ty
    }

    #[inline]
    pub fn len(&self) -> usize {
        self.len
    }

    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    #[inline]
    pub fn as_bytes(&self) -> &[u8] {
        self.elements.as_bytes()
    }

    /// The bytes of a Bit buffer must be left 0 or 1: see [`Self::normalize_bits`].
    pub fn as_bytes_mut(&mut self) -> &mut [u8] {
        with_element!(self.ty, T => bytemuck::cast_slice_mut(self.values_mut::<T>()))
    }

    /// Makes each byte of a Bit buffer 0 or 1, after a read of memory that a user's kernel may have written.
    pub fn normalize_bits(&mut self) {
        if self.ty == Type::Bit {
            for byte in self.values_mut::<u8>() {
                *byte = byte.to_bit();
            }
        }
    }

    /// `None` if the elements have another Rust type.
    #[inline]
    pub fn as_slice<T: Element>(&self) -> Option<&[T]> {
        T::vec(&self.elements).map(Vec::as_slice)
    }

    /// The elements, which must have that Rust type, without a copy.
    pub fn into_vec<T: Element>(mut self) -> Vec<T> {
        std::mem::take(self.elements.typed_mut::<T>())
    }

    #[inline]
    pub(super) fn values<T: Element>(&self) -> &[T] {
        self.as_slice().expect("T is the type of the elements")
    }

    #[inline]
    pub(super) fn values_mut<T: Element>(&mut self) -> &mut [T] {
        self.elements.typed_mut::<T>()
    }

    #[inline]
    pub fn get(&self, position: usize) -> Number {
        with_element!(self.ty, T => Number::new(self.ty, self.values::<T>()[position]))
    }

    /// The number is converted to the buffer's type.
    #[inline]
    pub fn set(&mut self, position: usize, number: Number) {
        let number = number.cast(self.ty);
        with_element!(number.ty, T => self.values_mut::<T>()[position] = number.value());
    }
}

impl Clone for Buffer {
    fn clone(&self) -> Self {
        Self::new(self.ty, self.elements.clone())
    }
}

impl Drop for Buffer {
    fn drop(&mut self) {
        ALLOCATED_BYTES.fetch_sub(self.len * self.ty.size(), Ordering::Relaxed);
        pool::take_back(self.ty, &mut self.elements);
    }
}

/// Bytes become UInt8.
impl<T: Element> From<Vec<T>> for Buffer {
    fn from(values: Vec<T>) -> Self {
        Self::from_vec(T::TYPE, values)
    }
}

/// Empty elements of `ty`, with room for `capacity`.
#[inline]
pub(super) fn allocate_elements(ty: Type, capacity: usize) -> Result<Elements> {
    match pool::reuse(ty, capacity) {
        Some(elements) => Ok(elements),
        None => with_element!(ty, T => allocate::<T>(capacity).map(T::into_elements)),
    }
}

//! Every operation in plain Rust, computed at the call and without fusion. Types, conversions, arithmetic and random
//! numbers are those of the device.
//!
//! The caller checks shapes and indexes: a position outside a buffer is a panic.

mod bincount;
mod buffer;
mod complex;
mod cursor;
mod fold;
mod indexing;
mod map;
mod numeric;
mod pool;
mod product;
mod random;
mod reader;
mod reduce;
mod scan;
mod sort;

#[cfg(test)]
mod tests;

pub use bincount::bincount;
pub use buffer::{Buffer, allocated_bytes};
pub use indexing::{assign, gather, positions, positions_where, scatter};
pub use map::map;
pub use product::product;
pub use random::random;
pub use reduce::{locate, reduce};
pub use scan::scan;
pub use sort::{argsort, median, sort};

use crate::error::Kind;
use crate::types::{Number, Type};
use std::sync::atomic::{AtomicBool, Ordering};

/// The elements that are converted or gathered at a time, so that they stay in the first-level cache. It is also the
/// work between two checks for an interrupt.
const CHUNK: usize = 1024;

/// Where the elements of an operand come from.
#[derive(Debug, Clone, Copy)]
pub enum Data<'a> {
    Buffer(&'a Buffer),
    /// The same number at every position.
    Number(Number),
    /// Each position's own number.
    Positions(Type),
}

impl Data<'_> {
    pub fn ty(self) -> Type {
        match self {
            Self::Buffer(buffer) => buffer.ty(),
            Self::Number(number) => number.ty,
            Self::Positions(ty) => ty,
        }
    }
}

/// An operand over the shape of the call. The offset and the strides count elements.
#[derive(Debug, Clone, Copy)]
pub struct Strided<'a> {
    pub data: Data<'a>,
    pub offset: isize,
    pub strides: &'a [isize],
}

/// Lets another thread stop the work.
#[derive(Debug, Default)]
pub struct Interrupt(AtomicBool);

impl Interrupt {
    pub fn request(&self) {
        self.0.store(true, Ordering::Relaxed);
    }

    #[inline]
    pub fn check(&self) -> Result<()> {
        if self.0.load(Ordering::Relaxed) {
            Err(Error::Interrupted)
        } else {
            Ok(())
        }
    }
}

pub type Result<T> = std::result::Result<T, Error>;

/// Those of the crate's errors that the host gives. Unlike the others, they can be sent between threads.
#[derive(Debug, PartialEq, Eq)]
pub enum Error {
    Refusal(Kind, String),
    Interrupted,
}

impl Error {
    #[cold]
    fn no_memory(count: usize, size: usize) -> Self {
        let text = format!("failed to allocate memory for {count} elements of {size} bytes");
        Self::Refusal(Kind::NoMemory, text)
    }

    #[cold]
    fn unsupported(ty: Type, name: &str) -> Self {
        Self::Refusal(Kind::Type, format!("{ty:?} has no operation {name}"))
    }
}

impl From<Error> for crate::error::Error {
    fn from(error: Error) -> Self {
        match error {
            Error::Refusal(kind, text) => Self::new(kind, text),
            Error::Interrupted => Self::Interrupted,
        }
    }
}

/// An empty vector with room for `capacity` items.
#[inline]
fn allocate<T>(capacity: usize) -> Result<Vec<T>> {
    let mut items = Vec::new();
    match items.try_reserve_exact(capacity) {
        Ok(()) => Ok(items),
        Err(_) => Err(Error::no_memory(capacity, size_of::<T>())),
    }
}

/// A vector of zeros, whose pages the system provides when they are first used.
fn zeros<T: bytemuck::Zeroable>(length: usize) -> Result<Vec<T>> {
    bytemuck::try_zeroed_vec(length).map_err(|()| Error::no_memory(length, size_of::<T>()))
}

/// The lengths of the chunks that make up `size` elements.
fn chunk_lengths(size: usize) -> impl Iterator<Item = usize> {
    (0..size.div_ceil(CHUNK)).map(move |chunk| CHUNK.min(size - chunk * CHUNK))
}

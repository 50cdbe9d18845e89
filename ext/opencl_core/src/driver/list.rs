//! Lists as C takes and gives them.

use crate::error::Result;
use crate::geometry::linear::Triple;
use std::ptr;

/// A count, and a pointer that is null when the list is empty.
pub(super) struct List<T>(pub Vec<T>);

impl<T> List<T> {
    pub fn count(&self) -> u32 {
        u32::try_from(self.0.len()).expect("a list is too long for OpenCL")
    }

    pub fn pointer(&self) -> *const T {
        if self.0.is_empty() {
            ptr::null()
        } else {
            self.0.as_ptr()
        }
    }
}

impl<T> FromIterator<T> for List<T> {
    fn from_iter<I: IntoIterator<Item = T>>(items: I) -> Self {
        Self(Vec::from_iter(items))
    }
}

/// A property list with enough zeros after it to end a pair or an inner list that was left open.
pub(super) fn terminated<T: Copy + Default>(properties: Option<&[T]>) -> List<T> {
    List(properties.map_or(Vec::new(), |properties| {
        [properties, &[T::default(); 3]].concat()
    }))
}

pub(super) fn optional(triple: &Option<Triple>) -> *const usize {
    triple
        .as_ref()
        .map_or(ptr::null(), |triple| triple.as_ptr())
}

/// Gets a list of unknown length from `ask(room, items, count)`, which is given an array with that room, or none.
pub(super) fn listing<T: Copy + Default>(
    ask: impl Fn(u32, *mut T, *mut u32) -> Result<()>,
) -> Result<Vec<T>> {
    let mut count = 0;
    ask(0, ptr::null_mut(), &raw mut count)?;
    let mut items = vec![T::default(); count as usize];
    if count > 0 {
        ask(count, items.as_mut_ptr(), ptr::null_mut())?;
    }
    Ok(items)
}

/// An answer as pointer-sized numbers.
pub(crate) fn words(bytes: &[u8]) -> impl Iterator<Item = usize> {
    bytes
        .as_chunks()
        .0
        .iter()
        .map(|word| usize::from_ne_bytes(*word))
}

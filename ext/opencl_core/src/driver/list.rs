//! Lists as C takes and gives them.

use crate::error::Result;
use crate::geometry::linear::Triple;
use std::ffi::c_void;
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
    match properties {
        Some(properties) => List([properties, &[T::default(); 3]].concat()),
        None => List(Vec::new()),
    }
}

pub(super) fn optional(triple: &Option<Triple>) -> *const usize {
    triple
        .as_ref()
        .map_or(ptr::null(), |triple| triple.as_ptr())
}

/// Gets a list of unknown length from `get(capacity, items, count)`, which is given an array of that capacity, or none.
pub(super) fn query_list<T: Copy + Default>(
    get: impl Fn(u32, *mut T, *mut u32) -> Result<()>,
) -> Result<Vec<T>> {
    let mut count = 0;
    get(0, ptr::null_mut(), &raw mut count)?;
    let mut items = vec![T::default(); count as usize];
    if count > 0 {
        get(count, items.as_mut_ptr(), ptr::null_mut())?;
    }
    Ok(items)
}

/// Gets an answer of unknown size from `get(size, value, size_ret)`, which is given that many zero bytes, or none.
pub(super) fn query_bytes(
    get: impl Fn(usize, *mut c_void, *mut usize) -> Result<()>,
) -> Result<Vec<u8>> {
    let mut size = 0;
    get(0, ptr::null_mut(), &raw mut size)?;
    let mut bytes = vec![0_u8; size];
    if size > 0 {
        get(size, bytes.as_mut_ptr().cast(), ptr::null_mut())?;
    }
    Ok(bytes)
}

/// An answer as pointer-sized numbers.
pub(crate) fn words(bytes: &[u8]) -> impl Iterator<Item = usize> {
    let (words, _) = bytes.as_chunks();
    words.iter().map(|word| usize::from_ne_bytes(*word))
}

//! The description of one function of the OpenCL API.

use std::marker::PhantomData;

/// An entry point whose signature is `F`.
pub struct Entry<F> {
    /// Where each platform remembers its address.
    pub(crate) slot: Option<usize>,
    pub(crate) name: &'static str,
    /// The OpenCL version (12 for 1.2) that brought it, or `None` for an extension.
    pub(crate) since: Option<u32>,
    signature: PhantomData<F>,
}

impl<F> Entry<F> {
    pub(crate) const fn new(slot: usize, name: &'static str, since: Option<u32>) -> Self {
        Self {
            slot: Some(slot),
            name,
            since,
            signature: PhantomData,
        }
    }

    /// An extension function that the registry lacks, or gives with a later signature.
    pub(crate) const fn unlisted(name: &'static str) -> Self {
        Self {
            slot: None,
            name,
            since: None,
            signature: PhantomData,
        }
    }
}

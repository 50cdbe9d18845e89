//! Host memory that a command may use.

use crate::geometry::fit;
use crate::{Error, Keep, Result, Watch};
use std::ffi::c_void;
use std::sync::Arc;

/// Whose memory it is.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Origin {
    /// The program's own, and so not page-locked.
    Ordinary,
    /// Lent by something else, such as a mapping.
    Lent,
    /// An address from C, which may be a shared allocation made through the raw functions.
    Foreign,
}

/// A stretch of host memory, with whatever keeps it in place.
#[derive(Clone)]
pub struct Host {
    address: usize,
    length: usize,
    writable: bool,
    origin: Origin,
    keep: Keep,
    pub(crate) watch: Option<Arc<Watch>>,
}

impl Host {
    /// # Safety
    /// Unless `address` is null, `length` bytes there can be read, and written if `writable`, while `keep` lives.
    pub unsafe fn new(address: usize, length: usize, writable: bool, origin: Origin, keep: Keep) -> Self {
        Self { address, length, writable, origin, keep, watch: None }
    }

    /// Has the commands that use the memory, or an object over it, tell `watch`.
    pub fn watched_by(self, watch: Arc<Watch>) -> Self {
        Self { watch: Some(watch), ..self }
    }

    pub fn address(&self) -> usize {
        self.address
    }

    pub fn length(&self) -> usize {
        self.length
    }

    pub fn origin(&self) -> Origin {
        self.origin
    }

    pub fn keep(&self) -> Keep {
        self.keep.clone()
    }

    /// See [`Watch::touch`].
    pub(crate) fn touch(&self) -> Option<Keep> {
        self.watch.as_ref().map(|watch| watch.touch())
    }

    /// How many copies of this there are, counting the commands that use it.
    pub(crate) fn holders(&self) -> usize {
        Arc::strong_count(&self.keep)
    }

    /// The address, for a command that reads or `writes` the first `size` bytes. Drivers get a pointer no other way.
    pub(super) fn reach(&self, size: usize, writes: bool) -> Result<*mut c_void> {
        if self.address == 0 {
            return Err(Error::invalid("the host memory is null or empty"));
        }
        if writes && !self.writable {
            return Err(Error::invalid("the host memory is read-only"));
        }
        fit(0, size, self.length, "the host memory")?;
        Ok(self.address as *mut c_void)
    }

    /// Fills the first `size` bytes from `source`.
    pub fn copy_from(&self, source: &Self, size: usize) -> Result<()> {
        let (to, from) = (self.reach(size, true)?, source.reach(size, false)?);
        let _touch = self.touch();
        // SAFETY: `reach` checked the bounds of both, and both are kept alive.
        unsafe { std::ptr::copy(from.cast::<u8>(), to.cast(), size) };
        Ok(())
    }

    /// A copy of the first `size` bytes.
    pub fn read(&self, size: usize) -> Result<Vec<u8>> {
        let start = self.reach(size, false)?;
        // SAFETY: `reach` checked the bounds, and `self.keep` is alive.
        Ok(unsafe { std::slice::from_raw_parts(start.cast::<u8>(), size) }.to_vec())
    }
}

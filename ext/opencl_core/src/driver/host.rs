//! Host memory that a command may use.

use crate::error::{Error, Result};
use crate::geometry::linear::check_bounds;
use crate::process::KeepAlive;
use std::ffi::c_void;
use std::sync::Arc;

/// Whose memory it is.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum HostOrigin {
    /// The program's own, and so not page-locked.
    Ordinary,
    /// The driver's: a mapping, or an SVM or USM allocation.
    Driver,
    /// An address from C, which may be a mapping or an allocation made through the raw functions.
    Foreign,
}

/// Memory that is a copy of one of the program's objects, and must be kept in step with it.
pub trait HostCopy: Send + Sync {
    /// Called before each command that uses the memory. The result is dropped once the command is done.
    fn begin_command(self: Arc<Self>) -> KeepAlive;

    /// Notes that the memory may change at any time, for as long as the result lives.
    fn watch(self: Arc<Self>) -> KeepAlive;
}

/// A run of bytes on the host, with whatever keeps it in place.
#[derive(Clone)]
pub struct HostMemory {
    address: usize,
    length: usize,
    writable: bool,
    origin: HostOrigin,
    keep: KeepAlive,
    pub(super) copy: Option<Arc<dyn HostCopy>>,
}

impl HostMemory {
    /// # Safety
    /// Unless `address` is null, `length` bytes there can be read, and written if `writable`, while `keep` lives.
    pub unsafe fn new(
        address: usize,
        length: usize,
        writable: bool,
        origin: HostOrigin,
        keep: KeepAlive,
    ) -> Self {
        Self {
            address,
            length,
            writable,
            origin,
            keep,
            copy: None,
        }
    }

    /// Memory that nothing else can reach.
    pub fn owned(mut bytes: Vec<u8>) -> Self {
        let address = bytes.as_mut_ptr() as usize;
        let length = bytes.len();
        // SAFETY: the bytes stay where they are while the `Vec` lives, and no reference to them is made again.
        unsafe { Self::new(address, length, true, HostOrigin::Ordinary, Arc::new(bytes)) }
    }

    /// Has the commands that use the memory, or an object over it, tell `copy`.
    pub fn as_copy(self, copy: Arc<dyn HostCopy>) -> Self {
        Self {
            copy: Some(copy),
            ..self
        }
    }

    pub fn address(&self) -> usize {
        self.address
    }

    pub fn length(&self) -> usize {
        self.length
    }

    pub fn origin(&self) -> HostOrigin {
        self.origin
    }

    pub fn keep(&self) -> KeepAlive {
        self.keep.clone()
    }

    /// The address, for a command that reads or `writes` the first `size` bytes. Drivers get a pointer no other way.
    pub(super) fn pointer(&self, size: usize, writes: bool) -> Result<*mut c_void> {
        if self.address == 0 {
            return Err(Error::invalid("the host memory is null or empty"));
        }
        if writes && !self.writable {
            return Err(Error::invalid("the host memory is read-only"));
        }
        check_bounds(0, size, self.length, "the host memory")?;
        Ok(self.address as *mut c_void)
    }

    /// Puts `bytes` at its start.
    pub fn write(&self, bytes: &[u8]) -> Result<()> {
        let start = self.pointer(bytes.len(), true)?;
        let _in_use = self.copy.clone().map(HostCopy::begin_command);
        // SAFETY: the bounds and the right to write were checked, and the owner is alive. The copy allows an overlap.
        unsafe { start.cast::<u8>().copy_from(bytes.as_ptr(), bytes.len()) };
        Ok(())
    }

    /// A copy of the first `size` bytes.
    pub fn read(&self, size: usize) -> Result<Vec<u8>> {
        self.pointer(size, false)?;
        let mut bytes = vec![0; size];
        self.read_into(&mut bytes)?;
        Ok(bytes)
    }

    /// Fills `bytes` from the start of the memory.
    pub fn read_into(&self, bytes: &mut [u8]) -> Result<()> {
        let size = bytes.len();
        let start = self.pointer(size, false)?;
        // SAFETY: `pointer` checked the bounds, and `self.keep` is alive. No reference is made, as a device may write.
        unsafe {
            start
                .cast::<u8>()
                .copy_to_nonoverlapping(bytes.as_mut_ptr(), size)
        };
        Ok(())
    }
}

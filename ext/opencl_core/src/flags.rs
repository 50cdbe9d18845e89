//! The memory flags that the core itself must read. Unknown bits pass through to the driver.

use crate::generated as cl;
use bitflags::bitflags;

bitflags! {
    #[derive(Debug, Clone, Copy, PartialEq, Eq)]
    pub struct MemFlags: u64 {
        const READ_ONLY = cl::MEM_READ_ONLY as u64;
        const USE_HOST_PTR = cl::MEM_USE_HOST_PTR as u64;
        const COPY_HOST_PTR = cl::MEM_COPY_HOST_PTR as u64;
        const _ = !0;
    }
}

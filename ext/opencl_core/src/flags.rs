//! The flag sets that the core itself must read. Unknown bits pass through to the driver.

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

    #[derive(Debug, Clone, Copy)]
    pub struct QueueFlags: u64 {
        const OUT_OF_ORDER = cl::QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE as u64;
        const PROFILING = cl::QUEUE_PROFILING_ENABLE as u64;
        const ON_DEVICE = cl::QUEUE_ON_DEVICE as u64;
        const ON_DEVICE_DEFAULT = cl::QUEUE_ON_DEVICE_DEFAULT as u64;
    }
}

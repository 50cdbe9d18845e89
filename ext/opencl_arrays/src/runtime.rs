//! What the algorithms need of a device.

pub use crate::{Arg, Block, Session as Stream};

pub struct Limits {
    pub is_cpu: bool,
    pub compute_units: usize,
    pub max_work_group_size: usize,
    pub local_memory: usize,
    pub vector_bytes: usize,
    pub has_doubles: bool,
}

impl Stream<'_> {
    pub fn limits(&self) -> Limits {
        let device = &self.device;
        Limits {
            is_cpu: device.is_cpu,
            compute_units: device.units,
            max_work_group_size: device.most_group_size,
            local_memory: device.local_memory,
            vector_bytes: device.vector_bytes,
            has_doubles: device.has_doubles,
        }
    }
}

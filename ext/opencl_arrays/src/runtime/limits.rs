//! What planning needs to know of a device.

#[derive(Clone, Copy, Debug)]
pub struct Limits {
    /// Whether it is a CPU and nothing else. Simulators claim every type, and so get the kernels of a GPU.
    pub is_cpu: bool,
    pub compute_units: usize,
    /// Of a one-dimensional group. It falls if a kernel turns out to allow fewer work-items than the device does.
    pub max_work_group_size: usize,
    /// In bytes, as are the other sizes.
    pub local_memory: usize,
    /// The size of its vector registers.
    pub vector_bytes: usize,
    pub has_doubles: bool,
    pub global_memory: usize,
    pub max_allocation: usize,
    pub max_parameter_bytes: usize,
    /// A sub-buffer starts at a multiple of this.
    pub alignment: usize,
}

#[cfg(test)]
impl Limits {
    /// A typical CPU.
    pub fn cpu() -> Self {
        Self {
            is_cpu: true,
            compute_units: 8,
            max_work_group_size: 4096,
            local_memory: 512 << 10,
            vector_bytes: 32,
            has_doubles: true,
            global_memory: 16 << 30,
            max_allocation: 4 << 30,
            max_parameter_bytes: 1024,
            alignment: 128,
        }
    }

    /// A typical large GPU.
    pub fn gpu() -> Self {
        Self {
            is_cpu: false,
            compute_units: 132,
            max_work_group_size: 1024,
            local_memory: 48 << 10,
            vector_bytes: 4,
            has_doubles: true,
            global_memory: 80 << 30,
            max_allocation: 20 << 30,
            max_parameter_bytes: 4352,
            alignment: 512,
        }
    }
}

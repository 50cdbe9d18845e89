//! Turning OpenCL C into a program for one device.

use opencl_core::generated as cl;
use opencl_core::{Build, Context, Device, HasHandle, Program, Queue, Result};
use std::ffi::CStr;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

const PRELUDE: &str = include_str!("../../kernels/prelude.cl");

pub(super) struct Compiler {
    pub context: Arc<Context>,
    pub device: Arc<Device>,
    options: &'static CStr,
    builds: AtomicU64,
}

impl Compiler {
    pub fn new(queue: &Queue) -> Result<Self> {
        let config: u64 = queue
            .device()
            .handle()
            .number(cl::DEVICE_SINGLE_FP_CONFIG)?;
        let options = if config & u64::from(cl::FP_CORRECTLY_ROUNDED_DIVIDE_SQRT) == 0 {
            c"-w -cl-kernel-arg-info"
        } else {
            c"-w -cl-kernel-arg-info -cl-fp32-correctly-rounded-divide-sqrt"
        };
        Ok(Self {
            context: queue.context().clone(),
            device: queue.device().clone(),
            options,
            builds: AtomicU64::new(0),
        })
    }

    /// Builds `text`, after the prelude. This takes long, and needs a large stack.
    pub fn build(&self, text: &str) -> Result<Arc<Program>> {
        let source = format!("{PRELUDE}{text}");
        let program = self.context.program_from_source(&[source.into_bytes()])?;
        program.build(&Build {
            devices: vec![self.device.clone()],
            options: self.options.into(),
        })?;
        self.builds.fetch_add(1, Relaxed);
        Ok(program)
    }

    pub fn builds(&self) -> u64 {
        self.builds.load(Relaxed)
    }
}

//! What the arrays keep for one device of one context: its limits, programs, idle memory and pending commands.

use super::compiler::Compiler;
use super::limits::Limits;
use super::pending::Pending;
use super::pool::Pool;
use super::programs::Programs;
use opencl_core::generated as cl;
use opencl_core::{Context, HasHandle, HostMemory, Query, Queue, Result, lock};
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Mutex};
use std::time::Instant;

/// Beyond this, the one that was used longest ago is forgotten.
const MAX_DEVICES: usize = 16;

/// The most recently used last.
static DEVICES: Mutex<Vec<Arc<Device>>> = Mutex::new(Vec::new());

pub struct Device {
    limits: Limits,
    /// Takes the place of that in `limits`.
    max_work_group_size: AtomicUsize,
    pub(super) pool: Arc<Pool>,
    pub(super) programs: Programs,
    /// Host memory that transfers pass through, while none does.
    pub(super) staging: Mutex<Option<HostMemory>>,
    /// Shared by the devices of a context, as its blocks are.
    pub(super) pending: Arc<Pending>,
}

impl Device {
    pub(super) fn of(queue: &Queue) -> Result<Arc<Self>> {
        let mut devices = lock(&DEVICES);
        let in_context = |device: &Arc<Self>| Arc::ptr_eq(device.context(), queue.context());
        let serves = |device: &Arc<Self>| {
            in_context(device) && Arc::ptr_eq(&device.programs.compiler.device, queue.device())
        };
        let device = match devices.iter().rposition(serves) {
            Some(at) => devices.remove(at),
            None => {
                let sibling = devices.iter().find(|device| in_context(device));
                let pending = sibling.map(|sibling| sibling.pending.clone());
                Arc::new(Self::new(queue, pending.unwrap_or_default())?)
            }
        };
        if devices.len() == MAX_DEVICES {
            devices.remove(0);
        }
        devices.push(device.clone());
        Ok(device)
    }

    fn new(queue: &Queue, pending: Arc<Pending>) -> Result<Self> {
        let limits = limits_of(queue.device())?;
        Ok(Self {
            limits,
            max_work_group_size: AtomicUsize::new(limits.max_work_group_size),
            pool: Pool::new(&limits),
            programs: Programs::new(Compiler::new(queue)?),
            staging: Mutex::default(),
            pending,
        })
    }

    /// Gives the idle memory of every device back to its driver.
    pub fn release_idle_memory() {
        for device in lock(&DEVICES).iter() {
            device.pool.clear();
        }
    }

    /// Writes to disk the programs that wait for the end of the process. This needs a large stack.
    pub fn save_programs(deadline: Instant) {
        let devices = lock(&DEVICES).clone();
        for device in devices {
            device.programs.compiler.save_rest(deadline);
        }
    }

    pub(super) fn context(&self) -> &Arc<Context> {
        &self.programs.compiler.context
    }

    pub(super) fn limits(&self) -> Limits {
        Limits {
            max_work_group_size: self.max_work_group_size.load(Relaxed),
            ..self.limits
        }
    }

    /// Has every kernel from now on planned for groups of at most `size` work-items.
    pub(super) fn limit_work_groups(&self, size: usize) {
        let power_of_two = 1 << size.max(1).ilog2();
        self.max_work_group_size.fetch_min(power_of_two, Relaxed);
    }
}

fn limits_of(device: &opencl_core::Device) -> Result<Limits> {
    let handle = device.handle();
    let uint = |param| handle.number::<u32>(param).map(|value| value as usize);
    let ulong = |param| handle.number::<u64>(param).map(|value| value as usize);
    let kinds = ulong(cl::DEVICE_TYPE)? & !(cl::DEVICE_TYPE_DEFAULT as usize);
    let group_size: usize = handle.number(cl::DEVICE_MAX_WORK_GROUP_SIZE)?;
    let item_sizes = handle.sizes(Query::Object, cl::DEVICE_MAX_WORK_ITEM_SIZES)?;
    Ok(Limits {
        is_cpu: kinds == cl::DEVICE_TYPE_CPU as usize,
        compute_units: uint(cl::DEVICE_MAX_COMPUTE_UNITS)?,
        max_work_group_size: group_size.min(item_sizes.first().copied().unwrap_or(1)),
        local_memory: ulong(cl::DEVICE_LOCAL_MEM_SIZE)?,
        vector_bytes: 4 * uint(cl::DEVICE_NATIVE_VECTOR_WIDTH_FLOAT)?,
        has_doubles: device.has_extension("cl_khr_fp64"),
        global_memory: ulong(cl::DEVICE_GLOBAL_MEM_SIZE)?,
        max_allocation: ulong(cl::DEVICE_MAX_MEM_ALLOC_SIZE)?,
        max_parameter_bytes: handle.number(cl::DEVICE_MAX_PARAMETER_SIZE)?,
        alignment: (uint(cl::DEVICE_MEM_BASE_ADDR_ALIGN)? / 8).max(1),
    })
}

//! What the arrays keep for one device of one context: its limits, compiled programs and idle memory.

use crate::error::{Error, Kind, Result};
use crate::pool::Pool;
use crate::types::Type;
use opencl_core::generated as cl;
use opencl_core::{Context, Event, HasHandle, Program, Queue, lock};
use std::collections::{HashMap, VecDeque};
use std::sync::{Arc, Mutex, Weak};

/// Beyond these, what was used longest ago is forgotten.
const MOST_DEVICES: usize = 16;
const MOST_PROGRAMS: usize = 1024;
/// The share of the device's memory that dropped results may hold until the next garbage collection.
const BUDGET_SHARE: usize = 16;
/// A CPU's memory is the host's, which the rest of the program needs too.
const CPU_BUDGET: usize = 256 << 20;

/// The most recently used last.
static DEVICES: Mutex<Vec<Arc<Device>>> = Mutex::new(Vec::new());

pub struct Device {
    pub(crate) context: Arc<Context>,
    pub(crate) device: Arc<opencl_core::Device>,
    /// Whether it is a CPU and nothing else. Simulators claim every type, and so get the kernels of a GPU.
    pub is_cpu: bool,
    pub units: usize,
    pub most_group_size: usize,
    pub local_memory: usize,
    /// The size of its vector registers.
    pub vector_bytes: usize,
    pub has_doubles: bool,
    pub(crate) divides_exactly: bool,
    pub(crate) memory: usize,
    pub(crate) most_allocation: usize,
    pub(crate) most_parameter_bytes: usize,
    /// A sub-buffer starts at a multiple of this many bytes.
    pub(crate) alignment: usize,
    pub(crate) pool: Arc<Pool>,
    /// The latest commands, oldest first.
    pub(crate) recent: Mutex<VecDeque<Weak<Event>>>,
    programs: Mutex<Programs>,
}

#[derive(Default)]
struct Programs {
    /// Each with the count of uses at its last one.
    by_key: HashMap<Vec<u8>, (Arc<Program>, u64)>,
    uses: u64,
    builds: u64,
}

impl Device {
    pub fn of(queue: &Queue) -> Result<Arc<Self>> {
        let mut devices = lock(&DEVICES);
        let serves = |it: &Arc<Self>| {
            Arc::ptr_eq(&it.context, queue.context()) && Arc::ptr_eq(&it.device, queue.device())
        };
        let device = match devices.iter().rposition(serves) {
            Some(at) => devices.remove(at),
            None => Arc::new(Self::describe(queue)?),
        };
        if devices.len() == MOST_DEVICES {
            devices.remove(0);
        }
        devices.push(device.clone());
        Ok(device)
    }

    /// Gives the idle memory of every device back to its driver.
    pub fn release_idle_memory() {
        lock(&DEVICES).iter().for_each(|device| device.pool.clear());
    }

    fn describe(queue: &Queue) -> Result<Self> {
        let handle = queue.device().handle();
        let small = |param| handle.number::<u32>(param).map(|value| value as usize);
        let large = |param| handle.number::<u64>(param).map(|value| value as usize);
        let kinds = large(cl::DEVICE_TYPE)? & !(cl::DEVICE_TYPE_DEFAULT as usize);
        let (is_cpu, memory) = (
            kinds == cl::DEVICE_TYPE_CPU as usize,
            large(cl::DEVICE_GLOBAL_MEM_SIZE)?,
        );
        let exact = cl::FP_CORRECTLY_ROUNDED_DIVIDE_SQRT as usize;
        Ok(Self {
            context: queue.context().clone(),
            device: queue.device().clone(),
            is_cpu,
            units: small(cl::DEVICE_MAX_COMPUTE_UNITS)?,
            most_group_size: handle.number(cl::DEVICE_MAX_WORK_GROUP_SIZE)?,
            local_memory: large(cl::DEVICE_LOCAL_MEM_SIZE)?,
            vector_bytes: 4 * small(cl::DEVICE_NATIVE_VECTOR_WIDTH_FLOAT)?,
            has_doubles: queue.device().has_extension("cl_khr_fp64"),
            divides_exactly: large(cl::DEVICE_SINGLE_FP_CONFIG)? & exact != 0,
            memory,
            most_allocation: large(cl::DEVICE_MAX_MEM_ALLOC_SIZE)?,
            most_parameter_bytes: handle.number(cl::DEVICE_MAX_PARAMETER_SIZE)?,
            alignment: (small(cl::DEVICE_MEM_BASE_ADDR_ALIGN)? / 8).max(1),
            pool: Pool::new((memory / BUDGET_SHARE).min(if is_cpu {
                CPU_BUDGET
            } else {
                usize::MAX
            })),
            recent: Mutex::default(),
            programs: Mutex::default(),
        })
    }

    pub(crate) fn check_type(&self, ty: Type) -> Result<()> {
        if ty == Type::DFloat && !self.has_doubles {
            return Err(Error::new(
                Kind::Type,
                "this device has no doubles, so it cannot compute with DFloat; use SFloat",
            ));
        }
        Ok(())
    }

    /// The bytes of `count` elements, if the device can hold them.
    pub(crate) fn bytes(&self, ty: Type, count: usize) -> Result<usize> {
        self.check_type(ty)?;
        let (bytes, most) = (count as u128 * ty.size() as u128, self.most_allocation);
        if bytes > most as u128 {
            let text = format!(
                "an array of {bytes} bytes is too large for this device, which allows {most} in one"
            );
            return Err(Error::new(Kind::Range, text));
        }
        Ok(bytes as usize)
    }

    pub(crate) fn known_program(&self, key: &[u8]) -> Option<Arc<Program>> {
        let programs = &mut *lock(&self.programs);
        let (program, last_use) = programs.by_key.get_mut(key)?;
        programs.uses += 1;
        *last_use = programs.uses;
        Some(program.clone())
    }

    pub(crate) fn keep_program(&self, key: Vec<u8>, program: Arc<Program>) {
        let programs = &mut *lock(&self.programs);
        if programs.by_key.len() >= MOST_PROGRAMS {
            let oldest = programs
                .by_key
                .values()
                .map(|(_, last_use)| *last_use)
                .min();
            programs
                .by_key
                .retain(|_, (_, last_use)| Some(*last_use) != oldest);
        }
        programs.uses += 1;
        programs.builds += 1;
        programs.by_key.insert(key, (program, programs.uses));
    }

    /// How many programs have been compiled for it.
    pub fn builds(&self) -> u64 {
        lock(&self.programs).builds
    }
}

//! The programs and kernels that are kept in memory, each built once.
//!
//! A key is entered before its program is built, so that whoever else needs it waits for that build.

use super::binding::{Runtime, boxed};
use super::compiler::Compiler;
use crate::error::Result;
use opencl_core::generated as cl;
use opencl_core::{HasHandle, Kernel, Program, Query, lock};
use rustc_hash::FxHashMap;
use std::any::Any;
use std::hash::{Hash, Hasher};
use std::sync::{Arc, Mutex, OnceLock};

/// For each type of key. Beyond this, what was used longest ago is forgotten.
const MAX_ENTRIES: usize = 1024;

/// A value that says all there is to say about a kernel, and so is its key in the cache.
pub trait KernelSource: Hash + Eq + Clone + Send + Sync + 'static {
    /// One program with all of the kernels.
    fn render(kernels: &[&Self]) -> Source;
}

pub struct Source {
    /// What follows kernels/prelude.cl.
    pub text: String,
    /// The name of each kernel, in order.
    pub names: Vec<String>,
}

/// A kernel that is ready to be launched. It keeps its program alive.
pub struct Compiled {
    pub(super) kernel: Arc<Kernel>,
    max_work_group_size: usize,
}

impl Compiled {
    pub(super) fn new(
        program: &Program,
        name: &str,
        device: &opencl_core::Device,
    ) -> opencl_core::Result<Arc<Self>> {
        let kernel = match program.cached_kernel(name.as_bytes()) {
            Some(kernel) => kernel,
            None => program.create_cached_kernel(name.as_bytes())?,
        };
        let query = Query::WorkGroup(Some(device.handle()));
        let max_work_group_size = kernel
            .handle()
            .info_number(query, cl::KERNEL_WORK_GROUP_SIZE)?;
        Ok(Arc::new(Self {
            kernel,
            max_work_group_size,
        }))
    }

    /// The kernel's own limit, which may be below the device's.
    pub fn max_work_group_size(&self) -> usize {
        self.max_work_group_size
    }
}

/// One program, from before its build has ended.
#[derive(Default)]
pub(super) struct Slot {
    program: OnceLock<opencl_core::Result<Arc<Program>>>,
}

impl Slot {
    fn has_failed(&self) -> bool {
        matches!(self.program.get(), Some(Err(_)))
    }

    fn wait(&self, runtime: &dyn Runtime) -> Result<&Arc<Program>> {
        if self.program.get().is_none() {
            runtime.wait_until(&|| self.program.get().is_some())?;
        }
        let built = self.program.get().expect("the build has ended");
        Ok(built.as_ref().map_err(Clone::clone)?)
    }
}

/// The duty to build a slot's program. If it is dropped first, those who wait get an error.
struct Builder(Arc<Slot>);

impl Builder {
    fn build(self, compiler: &Arc<Compiler>, runtime: &dyn Runtime, text: String) -> Result<()> {
        let compiler = compiler.clone();
        let build = move || {
            self.0.program.get_or_init(|| compiler.build(&text));
            Ok(())
        };
        runtime.compile(boxed(build)).map(drop)
    }
}

impl Drop for Builder {
    fn drop(&mut self) {
        let text = "the compiler could not be run";
        let error = || Err(opencl_core::Error::new(cl::OUT_OF_HOST_MEMORY, text));
        self.0.program.get_or_init(error);
    }
}

/// Where a kernel of a [`KernelSource`] is, or will be.
struct KernelSlot {
    program: Arc<Slot>,
    /// Those of all the program's kernels, once it has been rendered.
    names: Arc<OnceLock<Vec<String>>>,
    index: usize,
    compiled: OnceLock<Arc<Compiled>>,
}

/// A map that forgets what was used longest ago.
struct Lru<K, V> {
    /// Each with the count of uses at its last one.
    entries: FxHashMap<K, (V, u64)>,
    uses: u64,
}

impl<K, V> Default for Lru<K, V> {
    fn default() -> Self {
        Self {
            entries: FxHashMap::default(),
            uses: 0,
        }
    }
}

impl<K: Hash + Eq, V> Lru<K, V> {
    fn get(&mut self, key: &K) -> Option<&V> {
        let (value, last_use) = self.entries.get_mut(key)?;
        self.uses += 1;
        *last_use = self.uses;
        Some(value)
    }

    fn insert(&mut self, key: K, value: V) {
        if self.entries.len() >= MAX_ENTRIES {
            let oldest = self.entries.values().map(|(_, last_use)| *last_use).min();
            self.entries
                .retain(|_, (_, last_use)| Some(*last_use) != oldest);
        }
        self.uses += 1;
        self.entries.insert(key, (value, self.uses));
    }
}

/// Gathers the bytes that a value hashes, which unlike their hash cannot be those of another value.
#[derive(PartialEq, Eq, Hash)]
struct KeyBytes(Vec<u8>);

impl Hasher for KeyBytes {
    fn write(&mut self, bytes: &[u8]) {
        self.0.extend_from_slice(bytes);
    }

    fn finish(&self) -> u64 {
        unreachable!("a key is compared whole")
    }
}

type Kernels<K> = Lru<K, Arc<KernelSlot>>;

pub(super) struct Programs {
    pub compiler: Arc<Compiler>,
    templates: Mutex<Lru<KeyBytes, Arc<Slot>>>,
    /// A [`Kernels`] for each type of key.
    kernels: Mutex<Vec<Box<dyn Any + Send>>>,
}

impl Programs {
    pub fn new(compiler: Compiler) -> Self {
        Self {
            compiler: Arc::new(compiler),
            templates: Mutex::default(),
            kernels: Mutex::default(),
        }
    }

    pub fn program(
        &self,
        runtime: &dyn Runtime,
        key: impl Hash,
        source: impl FnOnce() -> String,
    ) -> Result<Arc<Program>> {
        let mut bytes = KeyBytes(Vec::with_capacity(256));
        key.hash(&mut bytes);
        let mut templates = lock(&self.templates);
        if let Some(slot) = templates.get(&bytes).cloned()
            && !slot.has_failed()
        {
            drop(templates);
            return slot.wait(runtime).cloned();
        }
        let slot = Arc::<Slot>::default();
        let builder = Builder(slot.clone());
        templates.insert(bytes, slot.clone());
        drop(templates);
        builder.build(&self.compiler, runtime, source())?;
        slot.wait(runtime).cloned()
    }

    fn with_kernels<K: KernelSource, T>(&self, work: impl FnOnce(&mut Kernels<K>) -> T) -> T {
        let mut caches = lock(&self.kernels);
        if !caches.iter().any(|cache| cache.is::<Kernels<K>>()) {
            caches.push(Box::new(Kernels::<K>::default()));
        }
        let cache = caches.iter_mut().find_map(|cache| cache.downcast_mut());
        work(cache.expect("there is a cache for the type"))
    }

    /// The kernels, if all are ready.
    pub fn ready_kernels<K: KernelSource>(&self, wanted: &[&K]) -> Option<Vec<Arc<Compiled>>> {
        self.with_kernels(|cache: &mut Kernels<K>| {
            let mut kernels = Vec::with_capacity(wanted.len());
            for key in wanted {
                kernels.push(cache.get(key)?.compiled.get()?.clone());
            }
            Some(kernels)
        })
    }

    /// Builds as one program the kernels that nobody has begun to build, and waits for the rest. `create` makes a
    /// kernel of a built program.
    pub fn build_kernels<K: KernelSource>(
        &self,
        runtime: &dyn Runtime,
        wanted: &[&K],
        create: impl Fn(&Arc<Program>, &str) -> Result<Arc<Compiled>>,
    ) -> Result<Vec<Arc<Compiled>>> {
        let builder = Builder(Arc::default());
        let names = Arc::new(OnceLock::new());
        let mut missing = Vec::new();
        let mut slots = Vec::new();
        self.with_kernels(|cache: &mut Kernels<K>| {
            for &key in wanted {
                if let Some(slot) = cache.get(key).filter(|slot| !slot.program.has_failed()) {
                    slots.push(slot.clone());
                    continue;
                }
                let slot = Arc::new(KernelSlot {
                    program: builder.0.clone(),
                    names: names.clone(),
                    index: missing.len(),
                    compiled: OnceLock::new(),
                });
                cache.insert(key.clone(), slot.clone());
                slots.push(slot);
                missing.push(key);
            }
        });
        if !missing.is_empty() {
            let source = K::render(&missing);
            names.get_or_init(|| source.names);
            builder.build(&self.compiler, runtime, source.text)?;
        }
        let finish = |slot: &Arc<KernelSlot>| {
            let program = slot.program.wait(runtime)?;
            let names = slot.names.get().expect("a built program was rendered");
            let compiled = create(program, &names[slot.index])?;
            Ok(slot.compiled.get_or_init(|| compiled).clone())
        };
        slots.iter().map(finish).collect()
    }
}

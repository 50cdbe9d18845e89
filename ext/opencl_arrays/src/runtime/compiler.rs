//! Turning OpenCL C into a program for one device, by way of the cache on disk.

use super::disk::{self, DiskCache};
use super::pocl_header;
use opencl_core::generated as cl;
use opencl_core::{
    Binaries, Build, Context, Device, Error, HasHandle, Program, Query, Queue, Result, lock,
};
use std::ffi::CString;
use std::fs;
use std::mem::take;
use std::path::PathBuf;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, Mutex};
use std::time::Instant;

const PRELUDE: &str = include_str!("../../kernels/prelude.cl");
/// Drivers print warnings on the terminal. The option `-w` is avoided, as a driver may keep it for the program's own builds.
const NO_WARNINGS: &str = "#pragma clang diagnostic ignored \"-Weverything\"\n";
/// How many programs may wait for the end of the process. There would be no time to save more.
const MAX_UNSAVED: usize = 256;

/// What tells one compiler's binaries from another's.
const DEVICE_TEXTS: [u32; 5] = [
    cl::DEVICE_VENDOR,
    cl::DEVICE_NAME,
    cl::DEVICE_VERSION,
    cl::DRIVER_VERSION,
    cl::DEVICE_EXTENSIONS,
];

pub(super) struct Compiler {
    pub context: Arc<Context>,
    pub device: Arc<Device>,
    options: &'static str,
    is_pocl: bool,
    disk: Option<DiskCache>,
    /// The start of each key on disk.
    identity: String,
    /// With their keys.
    unsaved: Mutex<Vec<(String, Arc<Program>)>>,
    dump_folder: Option<PathBuf>,
    builds: AtomicU64,
}

impl Compiler {
    pub fn new(queue: &Queue) -> Result<Self> {
        let device = queue.device().handle();
        let platform = queue.device().platform().handle();
        let config: u64 = device.number(cl::DEVICE_SINGLE_FP_CONFIG)?;
        let options = if config & u64::from(cl::FP_CORRECTLY_ROUNDED_DIVIDE_SQRT) == 0 {
            "-cl-kernel-arg-info"
        } else {
            "-cl-kernel-arg-info -cl-fp32-correctly-rounded-divide-sqrt"
        };
        let mut identity = vec![
            options.to_owned(),
            platform.info_text(Query::Object, cl::PLATFORM_VERSION)?,
        ];
        for param in DEVICE_TEXTS {
            identity.push(device.info_text(Query::Object, param)?);
        }
        let platform_name = platform.info_text(Query::Object, cl::PLATFORM_NAME)?;
        Ok(Self {
            context: queue.context().clone(),
            device: queue.device().clone(),
            options,
            is_pocl: platform_name == "Portable Computing Language",
            disk: DiskCache::from_environment(),
            identity: identity.join("\n"),
            unsaved: Mutex::default(),
            dump_folder: disk::folder_in("OPENCL_ARRAYS_DUMP"),
            builds: AtomicU64::new(0),
        })
    }

    /// How many programs have been compiled or loaded.
    pub fn builds(&self) -> u64 {
        self.builds.load(Relaxed)
    }

    /// Builds `text`, after the prelude. This may take long, and needs a large stack.
    pub fn build(&self, text: &str) -> Result<Arc<Program>> {
        let source = format!("{PRELUDE}{text}");
        self.dump(&source)?;
        let key = format!("{}\n{source}", self.identity);
        let program = match self.load(&key) {
            Some(program) => program,
            None => {
                let program = self.compile(&source)?;
                self.keep(key, &program);
                program
            }
        };
        self.builds.fetch_add(1, Relaxed);
        Ok(program)
    }

    fn dump(&self, source: &str) -> Result<()> {
        let Some(folder) = &self.dump_folder else {
            return Ok(());
        };
        let path = folder.join(format!("{:016x}.cl", disk::hash(source.as_bytes())));
        let written = fs::create_dir_all(folder).and_then(|()| fs::write(&path, source));
        written.map_err(|error| {
            let path = path.display();
            Error::invalid(format!("OPENCL_ARRAYS_DUMP: cannot write {path}: {error}"))
        })
    }

    fn compile(&self, source: &str) -> Result<Arc<Program>> {
        let from_source = |source: String, options: &str| {
            let parts = [NO_WARNINGS.into(), source.into_bytes()];
            let program = self.context.program_from_source(&parts)?;
            self.finish(program, options)
        };
        if self.is_pocl
            && let Some(header) = pocl_header::header_for(source)
        {
            let options = format!("{} {}", self.options, pocl_header::SKIP_OPTION);
            if let Ok(program) = from_source(header + source, &options) {
                return Ok(program);
            }
        }
        from_source(source.to_owned(), self.options)
    }

    fn finish(&self, program: Arc<Program>, options: &str) -> Result<Arc<Program>> {
        program.build(&Build {
            devices: vec![self.device.clone()],
            options: CString::new(options).expect("the options have no NUL"),
        })?;
        Ok(program)
    }

    fn load(&self, key: &str) -> Option<Arc<Program>> {
        let binary = self.disk.as_ref()?.load(key.as_bytes()).ok()?;
        let devices = [self.device.clone()];
        let (program, _) = self
            .context
            .program_from_binaries(&devices, &[binary])
            .ok()?;
        self.finish(program, self.options).ok()
    }

    /// Saves a program now, or on PoCL at the end of the process. PoCL generates code at a kernel's first launch, which
    /// the binary should include, and again when it is asked for the binary. Nor can it be asked in the background: it
    /// holds up launches meanwhile, and runs a linker whose end `Process.wait` could take from it.
    fn keep(&self, key: String, program: &Arc<Program>) {
        if !self.is_pocl {
            return self.save(&key, program);
        }
        let mut unsaved = lock(&self.unsaved);
        if self.disk.is_some() && unsaved.len() < MAX_UNSAVED {
            unsaved.push((key, program.clone()));
        }
    }

    /// Saves the programs that wait for the end of the process, as far as there is time. This needs a large stack.
    pub fn save_rest(&self, deadline: Instant) {
        let unsaved = take(&mut *lock(&self.unsaved));
        for (key, program) in unsaved {
            if Instant::now() < deadline {
                self.save(&key, &program);
            }
        }
    }

    fn save(&self, key: &str, program: &Program) {
        // The context's other devices have empty ones.
        let binary = || {
            let binaries = program.handle().binaries(Binaries::PROGRAM).ok()?;
            binaries.into_iter().find(|binary| !binary.is_empty())
        };
        if let Some(disk) = &self.disk {
            let _ = disk.save(key.as_bytes(), binary);
        }
    }
}

//! Making programs and kernels, and setting their arguments.

use super::handle::Handle;
use super::library::LOADER;
use super::query::listing;
use super::{List, addresses};
use crate::device::USM;
use crate::generated as cl;
use crate::object::own;
use crate::stall::toll;
use crate::{Argument, Build, Context, Device, Error, Kernel, Platform, Program, Result, Sharing};
use std::ffi::{CStr, CString, c_char};
use std::ptr;
use std::sync::Arc;

impl Platform {
    pub fn unload_compiler(platform: Option<&Self>) -> Result<()> {
        // SAFETY: at most a handle is passed.
        unsafe {
            match platform {
                Some(platform) => call!(platform.handle.api, clUnloadPlatformCompiler(platform.handle.address())),
                None => call!(LOADER, clUnloadCompiler()),
            }
        }
    }
}

impl Context {
    fn program(&self, address: Result<usize>) -> Result<Arc<Program>> {
        own(self.handle.child::<Program>(address?)?)
    }

    fn members(&self, devices: &[Arc<Device>]) -> Result<List<usize>> {
        devices.iter().map(|device| self.handle.sibling(&device.handle)).collect::<Result<_>>().map(List)
    }

    pub fn program_from_source(&self, sources: &[Vec<u8>]) -> Result<Arc<Program>> {
        // A length of 0 means "up to the NUL", so an empty string needs one.
        let start = |source: &Vec<u8>| if source.is_empty() { c"".as_ptr() } else { source.as_ptr().cast() };
        let (starts, lengths) =
            (List(sources.iter().map(start).collect()), List(sources.iter().map(Vec::len).collect()));
        let (api, this) = (self.handle.api, self.handle.address());
        // SAFETY: the two lists describe the same strings.
        self.program(unsafe {
            create!(api, clCreateProgramWithSource(this, starts.count(), starts.pointer(), lengths.pointer()))
        })
    }

    /// Gives each binary's load status too.
    pub fn program_from_binaries(
        &self,
        devices: &[Arc<Device>],
        binaries: &[Vec<u8>],
    ) -> Result<(Arc<Program>, Vec<i32>)> {
        if devices.len() != binaries.len() {
            return Err(Error::invalid(format!(
                "{} binaries were given for {} devices",
                binaries.len(),
                devices.len()
            )));
        }
        let (api, this, on) = (self.handle.api, self.handle.address(), self.members(devices)?);
        let starts = List(binaries.iter().map(|binary| binary.as_ptr()).collect());
        let lengths = List(binaries.iter().map(Vec::len).collect());
        let mut statuses = vec![0; devices.len()];
        let out = statuses.as_mut_ptr();
        // SAFETY: all four lists have one entry for each device.
        let address = unsafe {
            create!(
                api,
                clCreateProgramWithBinary(this, on.count(), on.pointer(), lengths.pointer(), starts.pointer(), out)
            )
        };
        Ok((self.program(address)?, statuses))
    }

    pub fn program_from_il(&self, il: &[u8]) -> Result<Arc<Program>> {
        let (api, this) = (self.handle.api, self.handle.address());
        // SAFETY: the length is that of the slice.
        self.program(unsafe { create!(api, clCreateProgramWithIL(this, il.as_ptr().cast(), il.len())) })
    }

    pub fn program_from_built_ins(&self, devices: &[Arc<Device>], names: &CStr) -> Result<Arc<Program>> {
        let (api, this, on) = (self.handle.api, self.handle.address(), self.members(devices)?);
        // SAFETY: the names are a C string.
        self.program(unsafe {
            create!(api, clCreateProgramWithBuiltInKernels(this, on.count(), on.pointer(), names.as_ptr()))
        })
    }

    /// Blocks until the link is done.
    pub fn link(&self, build: &Build, inputs: &[Arc<Program>]) -> Result<Arc<Program>> {
        if inputs.iter().any(|input| !ptr::eq(&*input.context, self)) {
            return Err(Error::new(cl::INVALID_PROGRAM, "an input program belongs to another context"));
        }
        let (link, on, inputs) =
            (self.handle.api.get(&cl::clLinkProgram)?, self.members(&build.devices)?, addresses(inputs));
        let (this, options, mut status) = (self.handle.address(), build.options(), 0);
        // SAFETY: the counts are those of the lists, and with no callback nothing is used after the call.
        let address = unsafe {
            link(
                this,
                on.count(),
                on.pointer(),
                options,
                inputs.count(),
                inputs.pointer(),
                None,
                ptr::null_mut(),
                &raw mut status,
            )
        };
        // A failed link may still return a program, which holds the log.
        match (Error::check(status, "clLinkProgram"), self.program(Ok(address))) {
            (Ok(()), program) => program,
            (Err(error), Ok(program)) => Err(program.explain(error)),
            (Err(error), Err(_)) => Err(error),
        }
    }
}

impl Build {
    /// PoCL withholds kernel signatures when the options are empty, but not when they are null.
    fn options(&self) -> *const c_char {
        if self.options.is_empty() { ptr::null() } else { self.options.as_ptr() }
    }
}

impl Program {
    /// Blocks until the build is done.
    pub fn build(&self, build: &Build) -> Result<()> {
        let (api, this, on) = (self.handle.api, self.handle.address(), self.context.members(&build.devices)?);
        // SAFETY: the count is that of the list, and with no callback nothing is used after the call.
        unsafe { call!(api, clBuildProgram(this, on.count(), on.pointer(), build.options(), None, ptr::null_mut())) }
            .map_err(|error| self.explain(error))
    }

    /// Blocks until the compilation is done.
    pub fn compile(&self, build: &Build, headers: &[(CString, Arc<Self>)]) -> Result<()> {
        let (api, this, on) = (self.handle.api, self.handle.address(), self.context.members(&build.devices)?);
        for (name, header) in headers {
            if !Arc::ptr_eq(&header.context, &self.context) || header.handle.text(cl::PROGRAM_SOURCE)?.is_empty() {
                return Err(Error::new(
                    cl::INVALID_PROGRAM,
                    format!("the header {name:?} is not source of this context"),
                ));
            }
        }
        let names = List(headers.iter().map(|(name, _)| name.as_ptr()).collect());
        let texts = List(headers.iter().map(|(_, header)| header.handle.address()).collect());
        let (options, count, no_data) = (build.options(), texts.count(), ptr::null_mut());
        // SAFETY: as in `build`; the two header lists are equally long.
        unsafe {
            call!(
                api,
                clCompileProgram(
                    this,
                    on.count(),
                    on.pointer(),
                    options,
                    count,
                    texts.pointer(),
                    names.pointer(),
                    None,
                    no_data
                )
            )
        }
        .map_err(|error| self.explain(error))
    }

    pub fn specialize(&self, id: u32, value: &[u8]) -> Result<()> {
        let (api, this) = (self.handle.api, self.handle.address());
        // SAFETY: the size is that of the slice.
        unsafe { call!(api, clSetProgramSpecializationConstant(this, id, value.len(), value.as_ptr().cast())) }
    }

    pub(crate) fn kernel_handle(&self, name: &[u8]) -> Result<Handle> {
        let name = CString::new(name).map_err(|_| Error::new(cl::INVALID_KERNEL_NAME, "the name holds a NUL"))?;
        self.handle.admit(toll::CALL)?;
        // SAFETY: the name is a C string.
        let address = unsafe { create!(self.handle.api, clCreateKernel(self.handle.address(), name.as_ptr())) };
        self.handle
            .child::<Kernel>(address.map_err(|error| error.about(&format!("kernel {}", name.to_string_lossy())))?)
    }

    pub fn kernel(&self, name: &[u8]) -> Result<Arc<Kernel>> {
        own(self.kernel_handle(name)?)
    }

    pub fn kernels(&self) -> Result<Vec<Arc<Kernel>>> {
        self.handle.admit(toll::CALL)?;
        let (api, this) = (self.handle.api, self.handle.address());
        // SAFETY: `listing` passes an array with the stated room, or none.
        let made =
            listing(|room, items, count| unsafe { call!(api, clCreateKernelsInProgram(this, room, items, count)) })?;
        let handles: Vec<_> = made.into_iter().map(|address| self.handle.child::<Kernel>(address)).collect();
        handles.into_iter().map(|handle| own(handle?)).collect()
    }
}

impl Kernel {
    pub(crate) fn cloned_handle(&self) -> Result<Handle> {
        self.handle.admit(toll::CALL)?;
        // SAFETY: only a handle is passed.
        self.handle.child::<Self>(unsafe { create!(self.handle.api, clCloneKernel(self.handle.address())) }?)
    }

    #[inline]
    pub(crate) fn send_bytes(&self, index: usize, bytes: &[u8]) -> Result<()> {
        let (api, this) = (self.handle.api, self.handle.address());
        // SAFETY: the size is that of the slice, which the driver copies during the call.
        unsafe { call!(api, clSetKernelArg(this, index as u32, bytes.len(), bytes.as_ptr().cast())) }
    }

    #[inline]
    fn send_word(&self, index: usize, word: usize) -> Result<()> {
        // SAFETY: these are the bytes of a local, and aligned as the driver expects of a handle.
        self.send_bytes(index, unsafe { std::slice::from_raw_parts((&raw const word).cast(), size_of::<usize>()) })
    }

    #[inline]
    pub(crate) fn send_object(&self, index: usize, object: &Handle) -> Result<()> {
        self.send_word(index, self.handle.sibling(object)?)
    }

    /// The `send` methods are for kernel.rs alone, which checks that the parameter takes the argument, and keeps it alive.
    pub(crate) fn send(&self, at: usize, argument: &Argument) -> Result<()> {
        let (api, this, index) = (self.handle.api, self.handle.address(), at as u32);
        // SAFETY: the driver reads through none of these pointers during the call.
        unsafe {
            match argument {
                Argument::Bytes(bytes) => self.send_bytes(at, bytes),
                Argument::Foreign(word) => self.send_word(at, *word),
                Argument::Empty(size) => call!(api, clSetKernelArg(this, index, *size, ptr::null())),
                Argument::Mem(mem) => self.send_object(at, &mem.handle),
                Argument::Object(object) => self.send_object(at, object.handle()),
                Argument::Shared(shared) if shared.sharing == Sharing::Svm => {
                    call!(api, clSetKernelArgSVMPointer(this, index, shared.address as _))
                }
                Argument::Shared(shared) => {
                    self.context.require(USM)?;
                    call!(api, clSetKernelArgMemPointerINTEL(this, index, shared.address as _))
                }
            }
        }
    }

    pub fn set_exec_info(&self, name: u32, sharing: Sharing, value: &[u8]) -> Result<()> {
        if sharing == Sharing::Usm {
            self.context.require(USM)?;
        }
        // SAFETY: the size is that of the slice.
        unsafe {
            call!(self.handle.api, clSetKernelExecInfo(self.handle.address(), name, value.len(), value.as_ptr().cast()))
        }
    }
}

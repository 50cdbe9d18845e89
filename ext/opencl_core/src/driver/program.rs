//! Making and building programs. Any call here may run the compiler, and so take long and need a large stack.

use super::handle::{CONTEXT, DEVICE, HasHandle, PROGRAM, RawHandle};
use super::list::List;
use super::query::Binaries;
use super::signature::Scalar;
use crate::error::{Error, Result};
use crate::generated as cl;
use crate::process::lock;
use std::collections::BTreeMap;
use std::ffi::{CStr, CString, c_char};
use std::ptr;
use std::sync::{Arc, Mutex};

/// The arguments that build, compile and link have in common.
pub struct Build<D> {
    /// None for all of the context's.
    pub devices: Vec<Arc<D>>,
    pub options: CString,
}

impl<D> Build<D> {
    /// PoCL withholds kernel signatures when the options are empty, but not when they are null.
    fn options(&self) -> *const c_char {
        if self.options.is_empty() {
            ptr::null()
        } else {
            self.options.as_ptr()
        }
    }
}

/// What the compiler makes of a type's name.
#[derive(Clone, Copy)]
pub struct TypeInfo {
    pub size: usize,
    pub scalar: Option<Scalar>,
    /// For a scalar or a vector, the type of its components and their number.
    pub components: Option<(Scalar, usize)>,
}

/// What has been found out about a program's current build.
#[derive(Default)]
pub(crate) struct BuildFacts {
    calls_printf: Option<bool>,
    /// The root devices that it is for, if the driver lists more than it has binaries for, as PoCL does.
    pub only_for: Option<Vec<usize>>,
    /// By name; `None` where the compiler could not be asked.
    pub types: BTreeMap<String, Option<TypeInfo>>,
}

/// A program, as its kernels share it.
pub(crate) struct RawProgram {
    pub handle: RawHandle,
    pub facts: Mutex<BuildFacts>,
}

impl RawProgram {
    pub fn new(handle: RawHandle) -> Arc<Self> {
        Arc::new(Self {
            handle,
            facts: Mutex::default(),
        })
    }

    /// Meaningful where binaries are text, as PTX is.
    pub(super) fn calls_printf(&self) -> bool {
        *lock(&self.facts).calls_printf.get_or_insert_with(|| {
            let Ok(binaries) = self.handle.binaries(Binaries::PROGRAM) else {
                return true;
            };
            binaries
                .iter()
                .any(|binary| binary.windows(6).any(|name| name == b"printf"))
        })
    }
}

/// What a link gave. One that fails may still make a program, which holds the log.
pub(crate) struct Linked {
    pub outcome: Result<()>,
    pub program: Result<RawHandle>,
}

impl RawHandle {
    pub(crate) fn program_from_source(&self, sources: &[Vec<u8>]) -> Result<Self> {
        // A length of 0 means "up to the NUL", so an empty string needs one.
        let pointer_to = |source: &Vec<u8>| {
            if source.is_empty() {
                c"".as_ptr()
            } else {
                source.as_ptr().cast()
            }
        };
        let context = self.address_as(&CONTEXT)?;
        let strings: List<_> = sources.iter().map(pointer_to).collect();
        let lengths: List<_> = sources.iter().map(Vec::len).collect();
        // SAFETY: the two lists describe the same strings, and the result is a new program.
        unsafe {
            let address = create!(
                self.api,
                clCreateProgramWithSource(
                    context,
                    strings.count(),
                    strings.pointer(),
                    lengths.pointer()
                )
            )?;
            self.created(&PROGRAM, address)
        }
    }

    /// Gives each binary's load status too.
    pub(crate) fn program_from_binaries(
        &self,
        devices: &[Arc<impl HasHandle>],
        binaries: &[Vec<u8>],
    ) -> Result<(Self, Vec<i32>)> {
        let context = self.address_as(&CONTEXT)?;
        let devices = self.peers(devices, &DEVICE)?;
        let count = devices.count();
        if binaries.len() != count as usize {
            let detail = format!("{} binaries were given for {count} devices", binaries.len());
            return Err(Error::invalid(detail));
        }
        let pointers: List<_> = binaries.iter().map(Vec::as_ptr).collect();
        let lengths: List<_> = binaries.iter().map(Vec::len).collect();
        let mut statuses = vec![0; binaries.len()];
        // SAFETY: all four lists have one entry for each device, and the result is a new program.
        let program = unsafe {
            let address = create!(
                self.api,
                clCreateProgramWithBinary(
                    context,
                    count,
                    devices.pointer(),
                    lengths.pointer(),
                    pointers.pointer(),
                    statuses.as_mut_ptr()
                )
            )?;
            self.created(&PROGRAM, address)?
        };
        Ok((program, statuses))
    }

    pub(crate) fn program_from_il(&self, il: &[u8]) -> Result<Self> {
        let context = self.address_as(&CONTEXT)?;
        // SAFETY: the length is that of the slice, and the result is a new program.
        unsafe {
            let address = create!(
                self.api,
                clCreateProgramWithIL(context, il.as_ptr().cast(), il.len())
            )?;
            self.created(&PROGRAM, address)
        }
    }

    pub(crate) fn program_from_built_ins(
        &self,
        devices: &[Arc<impl HasHandle>],
        names: &CStr,
    ) -> Result<Self> {
        let context = self.address_as(&CONTEXT)?;
        let devices = self.peers(devices, &DEVICE)?;
        // SAFETY: the names are a C string, and the result is a new program.
        unsafe {
            let address = create!(
                self.api,
                clCreateProgramWithBuiltInKernels(
                    context,
                    devices.count(),
                    devices.pointer(),
                    names.as_ptr()
                )
            )?;
            self.created(&PROGRAM, address)
        }
    }

    pub(crate) fn link(
        &self,
        build: &Build<impl HasHandle>,
        inputs: &[Arc<impl HasHandle>],
    ) -> Result<Linked> {
        let link = self.api.get(&cl::clLinkProgram)?;
        let context = self.address_as(&CONTEXT)?;
        let devices = self.peers(&build.devices, &DEVICE)?;
        let inputs = self.peers(inputs, &PROGRAM)?;
        let mut status = 0;
        // SAFETY: the counts are those of the lists, and with no callback nothing is used after the call.
        let program = unsafe {
            let address = link(
                context,
                devices.count(),
                devices.pointer(),
                build.options(),
                inputs.count(),
                inputs.pointer(),
                None,
                ptr::null_mut(),
                &raw mut status,
            );
            self.created(&PROGRAM, address)
        };
        let outcome = Error::check(status, "clLinkProgram");
        Ok(Linked { outcome, program })
    }

    pub(crate) fn build(&self, build: &Build<impl HasHandle>) -> Result<()> {
        let program = self.address_as(&PROGRAM)?;
        let devices = self.peers(&build.devices, &DEVICE)?;
        // SAFETY: the count is that of the list, and with no callback nothing is used after the call.
        unsafe {
            call!(
                self.api,
                clBuildProgram(
                    program,
                    devices.count(),
                    devices.pointer(),
                    build.options(),
                    None,
                    ptr::null_mut()
                )
            )
        }
    }

    pub(crate) fn compile(
        &self,
        build: &Build<impl HasHandle>,
        headers: &[(CString, Arc<impl HasHandle>)],
    ) -> Result<()> {
        let program = self.address_as(&PROGRAM)?;
        let devices = self.peers(&build.devices, &DEVICE)?;
        let names: List<_> = headers.iter().map(|(name, _)| name.as_ptr()).collect();
        let headers: List<_> = headers
            .iter()
            .map(|(_, header)| self.peer(header.handle(), &PROGRAM))
            .collect::<Result<_>>()?;
        // SAFETY: as in `build`; the two header lists are equally long.
        unsafe {
            call!(
                self.api,
                clCompileProgram(
                    program,
                    devices.count(),
                    devices.pointer(),
                    build.options(),
                    headers.count(),
                    headers.pointer(),
                    names.pointer(),
                    None,
                    ptr::null_mut()
                )
            )
        }
    }

    pub fn specialize(&self, id: u32, value: &[u8]) -> Result<()> {
        let program = self.address_as(&PROGRAM)?;
        // SAFETY: the size is that of the slice.
        unsafe {
            call!(
                self.api,
                clSetProgramSpecializationConstant(program, id, value.len(), value.as_ptr().cast())
            )
        }
    }
}

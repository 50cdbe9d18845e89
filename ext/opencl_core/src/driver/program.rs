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
        let names_it = |binary: &Vec<u8>| binary.windows(6).any(|name| name == b"printf");
        let search = || {
            self.handle
                .binaries(Binaries::PROGRAM)
                .ok()
                .is_none_or(|all| all.iter().any(names_it))
        };
        *lock(&self.facts).calls_printf.get_or_insert_with(search)
    }
}

impl RawHandle {
    pub(crate) fn program_from_source(&self, sources: &[Vec<u8>]) -> Result<Self> {
        // A length of 0 means "up to the NUL", so an empty string needs one.
        let start = |source: &Vec<u8>| {
            if source.is_empty() {
                c"".as_ptr()
            } else {
                source.as_ptr().cast()
            }
        };
        let (starts, lengths): (List<_>, List<_>) = (
            sources.iter().map(start).collect(),
            sources.iter().map(Vec::len).collect(),
        );
        let (this, count) = (self.address_as(&CONTEXT)?, starts.count());
        // SAFETY: the two lists describe the same strings, and the result is a new program.
        unsafe {
            let address = create!(
                self.api,
                clCreateProgramWithSource(this, count, starts.pointer(), lengths.pointer())
            );
            self.made(&PROGRAM, address)
        }
    }

    /// Gives each binary's load status too.
    pub(crate) fn program_from_binaries(
        &self,
        devices: &[Arc<impl HasHandle>],
        binaries: &[Vec<u8>],
    ) -> Result<(Self, Vec<i32>)> {
        let (this, on) = (self.address_as(&CONTEXT)?, self.peers(devices, &DEVICE)?);
        let (count, on) = (on.count(), on.pointer());
        if devices.len() != binaries.len() {
            return Err(Error::invalid(format!(
                "{} binaries were given for {count} devices",
                binaries.len()
            )));
        }
        let (starts, lengths): (List<_>, List<_>) = (
            binaries.iter().map(Vec::as_ptr).collect(),
            binaries.iter().map(Vec::len).collect(),
        );
        let mut statuses = vec![0; devices.len()];
        let (starts, lengths, out) = (starts.pointer(), lengths.pointer(), statuses.as_mut_ptr());
        // SAFETY: all four lists have one entry for each device, and the result is a new program.
        unsafe {
            let address = create!(
                self.api,
                clCreateProgramWithBinary(this, count, on, lengths, starts, out)
            );
            Ok((self.made(&PROGRAM, address)?, statuses))
        }
    }

    pub(crate) fn program_from_il(&self, il: &[u8]) -> Result<Self> {
        let this = self.address_as(&CONTEXT)?;
        // SAFETY: the length is that of the slice, and the result is a new program.
        unsafe {
            self.made(
                &PROGRAM,
                create!(
                    self.api,
                    clCreateProgramWithIL(this, il.as_ptr().cast(), il.len())
                ),
            )
        }
    }

    pub(crate) fn program_from_built_ins(
        &self,
        devices: &[Arc<impl HasHandle>],
        names: &CStr,
    ) -> Result<Self> {
        let (this, on, names) = (
            self.address_as(&CONTEXT)?,
            self.peers(devices, &DEVICE)?,
            names.as_ptr(),
        );
        // SAFETY: the names are a C string, and the result is a new program.
        unsafe {
            let address = create!(
                self.api,
                clCreateProgramWithBuiltInKernels(this, on.count(), on.pointer(), names)
            );
            self.made(&PROGRAM, address)
        }
    }

    /// Gives how the link went, and the program. A failed link may still make one, which holds the log.
    pub(crate) fn link(
        &self,
        build: &Build<impl HasHandle>,
        inputs: &[Arc<impl HasHandle>],
    ) -> Result<(Result<()>, Result<Self>)> {
        let (link, this) = (
            self.api.get(&cl::clLinkProgram)?,
            self.address_as(&CONTEXT)?,
        );
        let (on, inputs) = (
            self.peers(&build.devices, &DEVICE)?,
            self.peers(inputs, &PROGRAM)?,
        );
        let (count, inputs, no_data, mut status) =
            (inputs.count(), inputs.pointer(), ptr::null_mut(), 0);
        // SAFETY: the counts are those of the lists, and with no callback nothing is used after the call.
        unsafe {
            let made = link(
                this,
                on.count(),
                on.pointer(),
                build.options(),
                count,
                inputs,
                None,
                no_data,
                &mut status,
            );
            Ok((
                Error::check(status, "clLinkProgram"),
                self.made(&PROGRAM, Ok(made)),
            ))
        }
    }

    pub(crate) fn build(&self, build: &Build<impl HasHandle>) -> Result<()> {
        let (api, this, on) = (
            self.api,
            self.address_as(&PROGRAM)?,
            self.peers(&build.devices, &DEVICE)?,
        );
        // SAFETY: the count is that of the list, and with no callback nothing is used after the call.
        unsafe {
            call!(
                api,
                clBuildProgram(
                    this,
                    on.count(),
                    on.pointer(),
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
        let (this, on) = (
            self.address_as(&PROGRAM)?,
            self.peers(&build.devices, &DEVICE)?,
        );
        let names: List<_> = headers.iter().map(|(name, _)| name.as_ptr()).collect();
        let texts: List<_> = headers
            .iter()
            .map(|(_, text)| self.peer(text.handle(), &PROGRAM))
            .collect::<Result<_>>()?;
        let (options, count, texts, names) = (
            build.options(),
            texts.count(),
            texts.pointer(),
            names.pointer(),
        );
        let (api, no_data) = (self.api, ptr::null_mut());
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
                    texts,
                    names,
                    None,
                    no_data
                )
            )
        }
    }

    pub fn specialize(&self, id: u32, value: &[u8]) -> Result<()> {
        let this = self.address_as(&PROGRAM)?;
        // SAFETY: the size is that of the slice.
        unsafe {
            call!(
                self.api,
                clSetProgramSpecializationConstant(this, id, value.len(), value.as_ptr().cast())
            )
        }
    }
}

//! Making kernels, and setting their arguments.

use super::argument::Argument;
use super::handle::{KERNEL, MEM, PROGRAM, RawHandle};
use super::list::listing;
use super::program::RawProgram;
use super::query::{Query, USM};
use super::shared::Sharing;
use super::signature::{Param, ParamKind};
use crate::error::{Error, Result};
use crate::generated as cl;
use crate::nvidia::LastDevice;
use crate::process::lock;
use std::collections::BTreeMap;
use std::ffi::CStr;
use std::ptr;
use std::sync::{Arc, Mutex, MutexGuard};

const WORD: usize = size_of::<usize>();

/// A kernel with its current arguments, which the specification does not make the driver retain.
pub(crate) struct RawKernel {
    handle: RawHandle,
    held: Mutex<Held>,
    params: Vec<Param>,
    pub name: String,
    pub program: Arc<RawProgram>,
    pub(super) last_device: LastDevice,
}

#[derive(Clone)]
struct Held {
    arguments: Vec<Option<Argument>>,
    /// Shared memory that is reached without an argument, by the exec-info name that declared it.
    indirect: BTreeMap<u32, Vec<Argument>>,
}

/// A kernel whose arguments no other thread can change.
pub(crate) struct LockedKernel<'a> {
    pub kernel: &'a RawKernel,
    held: MutexGuard<'a, Held>,
}

impl RawHandle {
    pub(crate) fn new_kernel(&self, name: &CStr) -> Result<Self> {
        let this = self.address_as(&PROGRAM)?;
        // SAFETY: the name is a C string, and the result is a new kernel.
        unsafe {
            self.made(
                &KERNEL,
                create!(self.api, clCreateKernel(this, name.as_ptr())),
            )
        }
        .map_err(|error| error.about(&format!("kernel {}", name.to_string_lossy())))
    }

    pub(crate) fn new_kernels(&self) -> Result<Vec<Self>> {
        let (api, this) = (self.api, self.address_as(&PROGRAM)?);
        // SAFETY: see `listing`. The results are new kernels.
        unsafe {
            let made = listing(|room, items, count| {
                call!(api, clCreateKernelsInProgram(this, room, items, count))
            })?;
            made.into_iter()
                .map(|address| self.made(&KERNEL, Ok(address)))
                .collect()
        }
    }
}

impl RawKernel {
    pub fn new(handle: RawHandle, program: Arc<RawProgram>) -> Result<Self> {
        handle.address_as(&KERNEL)?;
        let count: u32 = handle.number(cl::KERNEL_NUM_ARGS)?;
        Ok(Self {
            held: Mutex::new(Held {
                arguments: vec![None; count as usize],
                indirect: BTreeMap::new(),
            }),
            params: (0..count).map(|index| Param::of(&handle, index)).collect(),
            name: handle.text(cl::KERNEL_FUNCTION_NAME)?,
            program,
            last_device: LastDevice::default(),
            handle,
        })
    }

    pub fn handle(&self) -> &RawHandle {
        &self.handle
    }

    pub fn params(&self) -> &[Param] {
        &self.params
    }

    #[inline]
    pub fn param(&self, index: usize) -> Result<&Param> {
        self.params.get(index).ok_or_else(|| {
            let detail = format!(
                "kernel {} has {} arguments, so none at {index}",
                self.name,
                self.params.len()
            );
            Error::new(cl::INVALID_ARG_INDEX, detail)
        })
    }

    /// How messages refer to a parameter.
    pub fn label(&self, index: usize) -> String {
        let name = self
            .handle
            .info_text(Query::Arg(index as u32), cl::KERNEL_ARG_NAME);
        format!(
            "argument {index}{} of kernel {}",
            name.map(|name| format!(" ({name})")).unwrap_or_default(),
            self.name
        )
    }

    /// Fails, rather than waits, if another thread's launch may have the lock.
    #[inline(always)]
    pub fn lock(&self) -> Result<LockedKernel<'_>> {
        self.handle.check_no_other_call()?;
        Ok(LockedKernel {
            kernel: self,
            held: lock(&self.held),
        })
    }
}

impl LockedKernel<'_> {
    /// Everything that a launch would now use.
    pub fn arguments(&self) -> impl Iterator<Item = &Argument> {
        self.held
            .arguments
            .iter()
            .flatten()
            .chain(self.held.indirect.values().flatten())
    }

    pub fn first_unset(&self) -> Option<usize> {
        self.held.arguments.iter().position(Option::is_none)
    }

    #[inline(always)]
    pub fn set(&mut self, index: usize, argument: Argument) -> Result<()> {
        let param = self.kernel.param(index)?;
        let mut outcome = argument.check(param);
        if outcome.is_ok() && param.kind == ParamKind::Unknown {
            outcome = self.check_withheld(index, &argument);
        }
        if outcome.is_ok() {
            outcome = self.send(index, &argument);
        }
        if let Err(error) = outcome {
            return Err(self.explain(error, index, &argument));
        }
        self.held.arguments[index] = Some(argument);
        Ok(())
    }

    /// Only a pointer parameter accepts null, which tells it apart when the signature is withheld.
    fn check_withheld(&self, index: usize, argument: &Argument) -> Result<()> {
        let is_value = matches!((argument, argument.word()), (Argument::Bytes(_), Some(1..)));
        if is_value && self.send(index, &Argument::Empty(WORD)).is_ok() {
            return Err(Error::new(
                cl::INVALID_ARG_VALUE,
                "a value cannot be passed as a pointer",
            ));
        }
        Ok(())
    }

    fn explain(&self, mut error: Error, index: usize, argument: &Argument) -> Error {
        if let (Argument::Bytes(bytes), Some(_)) = (argument, error.call()) {
            let type_name = &self.kernel.params[index].type_name;
            error = error.about(&format!("{} bytes were given for {type_name}", bytes.len()));
        }
        error.about(&self.kernel.label(index))
    }

    /// For `set` and `clear`, which check that the parameter takes the argument, and hold it.
    #[inline(always)]
    fn send(&self, index: usize, argument: &Argument) -> Result<()> {
        let handle = &self.kernel.handle;
        let (api, this, index) = (handle.api, handle.address(), index as u32);
        // SAFETY: each size is that of the value, which the driver copies during the call. It does not follow a shared
        // address until a kernel does.
        unsafe {
            let send_word = |word: usize| {
                call!(
                    api,
                    clSetKernelArg(this, index, WORD, (&raw const word).cast())
                )
            };
            match argument {
                Argument::Bytes(bytes) => call!(
                    api,
                    clSetKernelArg(this, index, bytes.len(), bytes.as_ptr().cast())
                ),
                Argument::Foreign(_) => send_word(argument.word().unwrap_or(0)),
                Argument::Empty(size) => {
                    call!(api, clSetKernelArg(this, index, *size, ptr::null()))
                }
                Argument::Mem(mem) => send_word(handle.peer(&mem.raw().handle, &MEM)?),
                Argument::Object(object) => {
                    send_word(handle.peer(object.handle(), object.handle().class())?)
                }
                Argument::Shared(shared) if shared.sharing == Sharing::Svm => {
                    call!(
                        api,
                        clSetKernelArgSVMPointer(this, index, shared.address as _)
                    )
                }
                Argument::Shared(shared) => {
                    handle.require(USM)?;
                    call!(
                        api,
                        clSetKernelArgMemPointerINTEL(this, index, shared.address as _)
                    )
                }
            }
        }
    }

    /// Lets go of every argument, so that all must be set before the next launch.
    pub fn clear(&mut self) {
        for index in 0..self.held.arguments.len() {
            // Mesa's kernels retain their buffers.
            if let Some(Argument::Mem(mem)) = self.held.arguments[index].take()
                && mem.raw().kind() == cl::MEM_OBJECT_BUFFER
            {
                let _ = self.send(index, &Argument::Empty(WORD));
            }
        }
    }

    /// `reached` is the shared memory whose addresses `value` lists, if it lists any.
    pub fn set_exec_info(
        &mut self,
        name: u32,
        sharing: Sharing,
        value: &[u8],
        reached: Vec<Argument>,
    ) -> Result<()> {
        let handle = &self.kernel.handle;
        if sharing == Sharing::Usm {
            handle.require(USM)?;
        }
        // SAFETY: the size is that of the slice.
        unsafe {
            call!(
                handle.api,
                clSetKernelExecInfo(handle.address(), name, value.len(), value.as_ptr().cast())
            )
        }?;
        self.held.indirect.insert(name, reached);
        Ok(())
    }

    /// A kernel with the same arguments, which can then be changed apart.
    pub fn duplicate(&self) -> Result<RawKernel> {
        let RawKernel {
            handle,
            params,
            name,
            program,
            ..
        } = self.kernel;
        // SAFETY: only a handle is passed, and the result is a new kernel.
        let handle = unsafe {
            handle.made(
                &KERNEL,
                create!(handle.api, clCloneKernel(handle.address())),
            )
        }?;
        let (held, last_device) = (Mutex::new(self.held.clone()), LastDevice::default());
        Ok(RawKernel {
            handle,
            held,
            params: params.clone(),
            name: name.clone(),
            program: program.clone(),
            last_device,
        })
    }
}

//! Making kernels, and setting their arguments.

use super::argument::Argument;
use super::handle::{KERNEL, MEM, PROGRAM, QUEUE, RawHandle};
use super::list::{optional, query_list};
use super::program::RawProgram;
use super::query::Query;
use super::shared::{Sharing, USM};
use super::signature::{Param, ParamKind};
use crate::error::{Error, Result};
use crate::generated as cl;
use crate::geometry::linear::NdRange;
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
    state: Mutex<KernelState>,
    params: Vec<Param>,
    pub name: String,
    pub program: Arc<RawProgram>,
    pub(super) last_device: LastDevice,
}

#[derive(Clone)]
struct KernelState {
    arguments: Vec<Option<Argument>>,
    /// Shared memory that is reached without an argument, by the exec-info name that declared it.
    indirect: BTreeMap<u32, Vec<Argument>>,
}

/// A kernel whose arguments no other thread can change.
pub(crate) struct LockedKernel<'a> {
    pub kernel: &'a RawKernel,
    state: MutexGuard<'a, KernelState>,
}

impl RawHandle {
    pub(crate) fn new_kernel(&self, name: &CStr) -> Result<Self> {
        let program = self.address_as(&PROGRAM)?;
        // SAFETY: the name is a C string.
        let address = unsafe { create!(self.api, clCreateKernel(program, name.as_ptr())) }
            .map_err(|error| error.about(&format!("kernel {}", name.to_string_lossy())))?;
        // SAFETY: it is a new kernel.
        unsafe { self.created(&KERNEL, address) }
    }

    pub(crate) fn new_kernels(&self) -> Result<Vec<Self>> {
        let program = self.address_as(&PROGRAM)?;
        // SAFETY: see `query_list`.
        let addresses = query_list(|capacity, items, count| unsafe {
            call!(
                self.api,
                clCreateKernelsInProgram(program, capacity, items, count)
            )
        })?;
        addresses
            .into_iter()
            // SAFETY: each is a new kernel.
            .map(|address| unsafe { self.created(&KERNEL, address) })
            .collect()
    }
}

impl RawKernel {
    pub fn new(handle: RawHandle, program: Arc<RawProgram>) -> Result<Self> {
        handle.address_as(&KERNEL)?;
        let count: u32 = handle.number(cl::KERNEL_NUM_ARGS)?;
        Ok(Self {
            state: Mutex::new(KernelState {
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
        let query = Query::Arg(index as u32);
        match self.handle.info_text(query, cl::KERNEL_ARG_NAME) {
            Ok(name) => format!("argument {index} ({name}) of kernel {}", self.name),
            Err(_) => format!("argument {index} of kernel {}", self.name),
        }
    }

    /// Fails, rather than waits, if another thread's launch may have the lock.
    #[inline(always)]
    pub fn lock(&self) -> Result<LockedKernel<'_>> {
        self.handle.check_no_other_call()?;
        Ok(LockedKernel {
            kernel: self,
            state: lock(&self.state),
        })
    }
}

impl LockedKernel<'_> {
    /// Everything that a launch would now use.
    pub fn arguments(&self) -> impl Iterator<Item = &Argument> {
        let direct = self.state.arguments.iter().flatten();
        let indirect = self.state.indirect.values().flatten();
        direct.chain(indirect)
    }

    pub fn first_unset(&self) -> Option<usize> {
        self.state.arguments.iter().position(Option::is_none)
    }

    #[inline(always)]
    pub fn set(&mut self, index: usize, argument: Argument) -> Result<()> {
        let param = self.kernel.param(index)?;
        if let Err(error) = self.check_and_send(index, param, &argument) {
            return Err(self.explain(error, index, &argument));
        }
        self.state.arguments[index] = Some(argument);
        Ok(())
    }

    #[inline(always)]
    fn check_and_send(&self, index: usize, param: &Param, argument: &Argument) -> Result<()> {
        argument.check(param)?;
        if param.kind == ParamKind::Unknown {
            self.check_withheld(index, argument)?;
        }
        self.send(index, argument)
    }

    /// Only a pointer parameter accepts null, which tells it apart when the signature is withheld.
    fn check_withheld(&self, index: usize, argument: &Argument) -> Result<()> {
        let is_value =
            matches!(argument, Argument::Bytes(_)) && argument.word().is_some_and(|word| word != 0);
        if is_value && self.send(index, &Argument::Empty(WORD)).is_ok() {
            return Err(Error::new(
                cl::INVALID_ARG_VALUE,
                "a value cannot be passed as a pointer",
            ));
        }
        Ok(())
    }

    fn explain(&self, mut error: Error, index: usize, argument: &Argument) -> Error {
        if let Argument::Bytes(bytes) = argument
            && error.call().is_some()
        {
            let type_name = &self.kernel.params[index].type_name;
            error = error.about(&format!("{} bytes were given for {type_name}", bytes.len()));
        }
        error.about(&self.kernel.label(index))
    }

    /// For `set` and `clear`, which check that the parameter takes the argument, and hold it.
    #[inline(always)]
    fn send(&self, index: usize, argument: &Argument) -> Result<()> {
        let handle = &self.kernel.handle;
        let api = handle.api;
        let kernel = handle.address();
        let index = index as u32;
        // SAFETY: each size is that of the value, which the driver copies during the call. It does not follow a shared
        // address until a kernel does.
        unsafe {
            let send_word = |word: usize| {
                call!(
                    api,
                    clSetKernelArg(kernel, index, WORD, (&raw const word).cast())
                )
            };
            match argument {
                Argument::Bytes(bytes) => call!(
                    api,
                    clSetKernelArg(kernel, index, bytes.len(), bytes.as_ptr().cast())
                ),
                Argument::Foreign(word) => send_word(word.get()),
                Argument::Empty(size) => {
                    call!(api, clSetKernelArg(kernel, index, *size, ptr::null()))
                }
                Argument::Mem(mem) => send_word(handle.peer(&mem.raw().handle, &MEM)?),
                Argument::Object(object) => {
                    send_word(handle.peer(object.handle(), object.handle().class())?)
                }
                Argument::Shared(shared) if shared.sharing == Sharing::Svm => {
                    call!(
                        api,
                        clSetKernelArgSVMPointer(kernel, index, shared.address as _)
                    )
                }
                Argument::Shared(shared) => {
                    handle.require(USM)?;
                    call!(
                        api,
                        clSetKernelArgMemPointerINTEL(kernel, index, shared.address as _)
                    )
                }
            }
        }
    }

    /// Lets go of every argument, so that all must be set before the next launch.
    pub fn clear(&mut self) {
        for index in 0..self.state.arguments.len() {
            // Mesa's kernels retain their buffers.
            if let Some(Argument::Mem(mem)) = self.state.arguments[index].take()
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
        self.state.indirect.insert(name, reached);
        Ok(())
    }

    /// The local work size that the driver would choose for a launch of `range` on `queue`.
    pub fn suggested_local_size(&self, queue: &RawHandle, range: &NdRange) -> Result<Vec<usize>> {
        let handle = &self.kernel.handle;
        let queue = handle.peer(queue, &QUEUE)?;
        let has_extension = handle
            .require(&["cl_khr_suggested_local_work_size"])
            .is_ok();
        let entry = if has_extension && !handle.api.has(&cl::clGetKernelSuggestedLocalWorkSize) {
            cl::clGetKernelSuggestedLocalWorkSizeKHR
        } else {
            cl::clGetKernelSuggestedLocalWorkSize
        };
        let suggest = handle.api.get(&entry)?;
        range.check()?;
        let mut local = vec![0; range.dimensions()];
        // SAFETY: each array has an entry for each dimension.
        let status = unsafe {
            suggest(
                queue,
                handle.address(),
                range.dimensions() as u32,
                optional(&range.offset),
                range.global.as_ptr(),
                local.as_mut_ptr(),
            )
        };
        Error::check(status, entry.name)?;
        Ok(local)
    }

    /// A kernel with the same arguments, which can then be changed apart.
    pub fn duplicate(&self) -> Result<RawKernel> {
        let original = self.kernel;
        // SAFETY: only a handle is passed, and the result is a new kernel.
        let handle = unsafe {
            let address = create!(
                original.handle.api,
                clCloneKernel(original.handle.address())
            )?;
            original.handle.created(&KERNEL, address)?
        };
        Ok(RawKernel {
            handle,
            state: Mutex::new(self.state.clone()),
            params: original.params.clone(),
            name: original.name.clone(),
            program: original.program.clone(),
            last_device: LastDevice::default(),
        })
    }
}

//! The `clGet...Info` functions.

use super::gl::GL_SHARING;
use super::handle::{
    CONTEXT, Class, DEVICE, EVENT, KERNEL, MEM, Number, PLATFORM, PROGRAM, QUEUE, RawHandle,
};
use super::list::{List, query_bytes, words};
use super::shared::USM;
use crate::error::{Error, Result};
use crate::generated as cl;
use std::ffi::c_void;
use std::ptr;

/// Which of the `clGet...Info` functions answers a query. The handles are those of devices.
#[derive(Clone, Copy)]
pub enum Query<'a> {
    /// The one for the handle's class.
    Object,
    Image,
    Pipe,
    GlTexture,
    Profiling,
    Build(&'a RawHandle),
    WorkGroup(Option<&'a RawHandle>),
    SubGroup(SubGroupQuery<'a>),
    Arg(u32),
    /// About the USM allocation around that address.
    Allocation(usize),
}

#[derive(Clone, Copy)]
pub struct SubGroupQuery<'a> {
    pub device: Option<&'a RawHandle>,
    /// A local work size or a count, for the queries that take one.
    pub input: &'a [usize],
    /// Whether to ask through `cl_khr_subgroups`, in place of OpenCL 2.1.
    pub khr: bool,
}

/// An answer that the driver writes into one buffer for each device.
#[derive(Clone, Copy)]
pub struct Binaries {
    sizes_param: u32,
    param: u32,
}

impl Binaries {
    pub const PROGRAM: Self = Self {
        sizes_param: cl::PROGRAM_BINARY_SIZES,
        param: cl::PROGRAM_BINARIES,
    };
    pub const DEBUG_INFO_INTEL: Self = Self {
        sizes_param: 0x4101,
        param: 0x4100,
    };
    pub const KERNEL_INTEL: Self = Self {
        sizes_param: 0x4103,
        param: 0x4102,
    };
}

/// The queries whose answers are handles: the class that is asked, the query, and the class of the answer.
static RELATIONS: [(&Class, u32, &Class); 7] = [
    (&DEVICE, cl::DEVICE_PLATFORM, &PLATFORM),
    (&CONTEXT, cl::CONTEXT_DEVICES, &DEVICE),
    (&QUEUE, cl::QUEUE_DEVICE, &DEVICE),
    (&MEM, cl::MEM_ASSOCIATED_MEMOBJECT, &MEM),
    (&PROGRAM, cl::PROGRAM_DEVICES, &DEVICE),
    (&KERNEL, cl::KERNEL_PROGRAM, &PROGRAM),
    (&EVENT, cl::EVENT_COMMAND_QUEUE, &QUEUE),
];

impl RawHandle {
    /// # Safety
    /// `value` is null or has room for `size` bytes, and `size_ret` is null or writable. For a query of
    /// [`Binaries`], `value` holds pointers that are null or have the room that the driver asked for.
    unsafe fn get_info(
        &self,
        query: Query,
        param: u32,
        size: usize,
        value: *mut c_void,
        size_ret: *mut usize,
    ) -> Result<()> {
        macro_rules! get {
            ($class:ident, $entry:ident($($before:expr),*) $(, $after:expr)*) => {{
                let object = self.address_as(&$class)?;
                call!(self.api, $entry(object, $($before,)* param, $($after,)* size, value, size_ret))
            }};
        }
        // SAFETY: the caller vouches for the outputs, an input has the size that is given for it, and the driver only
        // looks an allocation's address up.
        unsafe {
            match query {
                Query::Object => {
                    let entry = &self.class().info;
                    let status = self.api.get(entry)?(self.address(), param, size, value, size_ret);
                    Error::check(status, entry.name)
                }
                Query::Image => get!(MEM, clGetImageInfo()),
                Query::Pipe => get!(MEM, clGetPipeInfo()),
                Query::GlTexture => {
                    self.require(GL_SHARING)?;
                    get!(MEM, clGetGLTextureInfo())
                }
                Query::Profiling => get!(EVENT, clGetEventProfilingInfo()),
                Query::Build(device) => {
                    let device = self.peer(device, &DEVICE)?;
                    get!(PROGRAM, clGetProgramBuildInfo(device))
                }
                Query::WorkGroup(device) => {
                    let device = self.optional_peer(device, &DEVICE)?;
                    get!(KERNEL, clGetKernelWorkGroupInfo(device))
                }
                Query::SubGroup(SubGroupQuery { device, input, khr }) => {
                    let device = self.optional_peer(device, &DEVICE)?;
                    let input_size = size_of_val(input);
                    let list = List(input.to_vec());
                    let input = list.pointer().cast();
                    if khr {
                        self.require(&["cl_khr_subgroups"])?;
                        get!(
                            KERNEL,
                            clGetKernelSubGroupInfoKHR(device),
                            input_size,
                            input
                        )
                    } else {
                        get!(KERNEL, clGetKernelSubGroupInfo(device), input_size, input)
                    }
                }
                Query::Arg(index) => get!(KERNEL, clGetKernelArgInfo(index)),
                Query::Allocation(address) => {
                    self.require(USM)?;
                    get!(CONTEXT, clGetMemAllocInfoINTEL(address as _))
                }
            }
        }
    }

    /// The bytes of an answer.
    pub fn info(&self, query: Query, param: u32) -> Result<Vec<u8>> {
        // SAFETY: see `query_bytes`, whose zeros are null pointers.
        query_bytes(|size, value, size_ret| unsafe {
            self.get_info(query, param, size, value, size_ret)
        })
    }

    /// The bytes of an answer whose size the caller chooses.
    pub fn info_of_size(&self, query: Query, param: u32, size: usize) -> Result<Vec<u8>> {
        let mut bytes = vec![0_u8; size];
        // SAFETY: the size is that of the bytes, which are zeros.
        unsafe {
            self.get_info(
                query,
                param,
                size,
                bytes.as_mut_ptr().cast(),
                ptr::null_mut(),
            )
        }?;
        Ok(bytes)
    }

    pub fn info_number<T: Number>(&self, query: Query, param: u32) -> Result<T> {
        let mut number = T::default();
        let value = (&raw mut number).cast();
        // SAFETY: the size is that of the number, which is zero.
        unsafe { self.get_info(query, param, size_of::<T>(), value, ptr::null_mut()) }?;
        Ok(number)
    }

    pub fn info_text(&self, query: Query, param: u32) -> Result<String> {
        let bytes = self.info(query, param)?;
        Ok(String::from_utf8_lossy(&bytes)
            .trim_end_matches('\0')
            .to_owned())
    }

    pub(crate) fn text(&self, param: u32) -> Result<String> {
        self.info_text(Query::Object, param)
    }

    pub fn sizes(&self, query: Query, param: u32) -> Result<Vec<usize>> {
        Ok(words(&self.info(query, param)?).collect())
    }

    /// How many binaries a program has. Unlike a query of their sizes, this compiles nothing.
    pub(crate) fn binary_count(&self) -> Result<usize> {
        let param = cl::PROGRAM_BINARY_SIZES;
        let mut size = 0;
        // SAFETY: the only output is a local.
        unsafe { self.get_info(Query::Object, param, 0, ptr::null_mut(), &raw mut size) }?;
        Ok(size / size_of::<usize>())
    }

    pub fn binaries(&self, kind: Binaries) -> Result<Vec<Vec<u8>>> {
        let sizes = self.sizes(Query::Object, kind.sizes_param)?;
        let mut binaries: Vec<Vec<u8>> = sizes.into_iter().map(|size| vec![0; size]).collect();
        let mut pointers = Vec::new();
        for binary in &mut binaries {
            let pointer = if binary.is_empty() {
                ptr::null_mut()
            } else {
                binary.as_mut_ptr()
            };
            pointers.push(pointer);
        }
        let size = size_of_val(pointers.as_slice());
        let value = pointers.as_mut_ptr().cast();
        // SAFETY: each buffer has the size that the driver asked for.
        unsafe { self.get_info(Query::Object, kind.param, size, value, ptr::null_mut()) }?;
        Ok(binaries)
    }

    /// Calls `map` with each object of `class` that this one belongs to: its context, its device, and so on.
    pub(crate) fn relatives<T>(
        &self,
        class: &'static Class,
        map: impl Fn(&Self) -> Result<T>,
    ) -> Result<Vec<T>> {
        let param = if ptr::eq(class, &CONTEXT) {
            self.class().context_query
        } else {
            RELATIONS
                .iter()
                .find(|(asked, _, answer)| self.is(asked) && ptr::eq(*answer, class))
                .map_or(0, |(_, param, _)| *param)
        };
        let mut results = Vec::new();
        for address in self.sizes(Query::Object, param)? {
            if address != 0 {
                // SAFETY: the query answers with objects of that class, which live as long as this one.
                let relative = unsafe { Self::borrowed(self.api, class, address) }?;
                results.push(map(&relative)?);
            }
        }
        Ok(results)
    }
}

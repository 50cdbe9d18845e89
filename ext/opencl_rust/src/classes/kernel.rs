//! `OpenCL::Kernel`: its arguments.

use crate::arguments::{self, Slot};
use crate::call::{Call, Defined, Result};
use crate::convert::{boolean, list, number_or};
use crate::handle::{Handle, object, wrap};
use crate::options::Options;
use crate::sys::ffi;
use crate::sys::host::{self, Access};
use crate::sys::object::peek;
use crate::{detour, wait};
use magnus::value::ReprValue;
use magnus::{Fixnum, Ruby, Value};
use opencl_core::generated as cl;
use opencl_core::stall::Turn;
use opencl_core::{Host, Kernel, Queue, Sharing};

fn index(value: Value) -> Result<usize> {
    number_or(cl::INVALID_ARG_INDEX, value, "an argument index")
}

fn set_arg(call: &Call) -> Result<()> {
    // Loops set a number, or the same buffer again and again.
    let quickly = |kernel: &Kernel| {
        let index = Fixnum::from_value(call.arg(0))?.to_i64() as usize;
        match peek(call.arg(1), |handle: &Handle| handle.look(|mem| kernel.set_again(index, mem))) {
            Some(done) => done,
            None => (call.args.len() == 2).then(|| ffi::with_struct(call.arg(1), |it| kernel.set_number(index, it)))?,
        }
    };
    if !Turn::is_taken() && peek(call.this, |handle: &Handle| handle.look(quickly)) == Some(Some(Some(true))) {
        return Ok(());
    }
    let (kernel, index) = (object::<Kernel>(call.this)?, index(call.arg(0))?);
    let argument = Slot::new(&kernel, index)?.take(call.arg(1), call.arg(2))?;
    Ok(changeable(call.ruby, &kernel)?.set(index, argument)?)
}

/// The kernel, once no launch on a detour may be reading its arguments.
#[inline]
fn changeable<'a>(ruby: &Ruby, kernel: &'a Kernel) -> Result<&'a Kernel> {
    wait::idle(ruby, &[]).map(|()| kernel)
}

/// Converts every value before it sets any, since a conversion may let another thread run.
fn set_args(call: &Call) -> Result<usize> {
    let kernel = object::<Kernel>(call.this)?;
    let count = kernel.params().len();
    let (values, _) = arguments::split(call.ruby, &kernel, &call.args[..count.min(call.args.len())])?;
    let arguments = arguments::convert(&kernel, values)?;
    let kernel = changeable(call.ruby, &kernel)?;
    arguments.into_iter().enumerate().try_for_each(|(index, argument)| kernel.set(index, argument))?;
    Ok(count)
}

fn pointer(value: Value, access: Access) -> Result<Host> {
    let null = || Ruby::get_with(value).get_inner(&crate::known::FFI_POINTER).funcall("new", (0,));
    host::lend(if value.is_nil() { null()? } else { value }, access)
}

fn set_pointer(call: &Call, sharing: Sharing) -> Result<Value> {
    let (kernel, index) = (object::<Kernel>(call.this)?, index(call.arg(0))?);
    let argument = kernel.shared(pointer(call.arg(1), Access::Storage)?, sharing)?;
    changeable(call.ruby, &kernel)?.set(index, argument)?;
    Ok(call.this)
}

fn set_pointers(call: &Call, name: u32, sharing: Sharing) -> Result<Value> {
    let (kernel, hosts) = (object(call.this)?, list(call.arg(0), |value| pointer(value, Access::Target))?);
    changeable(call.ruby, &kernel)?.set_indirect(name, sharing, hosts)?;
    Ok(call.this)
}

fn set_flag(call: &Call, name: u32, sharing: Sharing) -> Result<Value> {
    let (kernel, flag) = (object(call.this)?, boolean(call.arg(0), "the flag")?);
    changeable(call.ruby, &kernel)?.set_exec_info(name, sharing, &flag.to_ne_bytes())?;
    Ok(call.this)
}

fn clone(call: &Call) -> Result<Value> {
    let kernel = object::<Kernel>(call.arg(0))?;
    Ok(wrap(call.ruby, detour::unstalled(call.ruby, move || kernel.duplicate())?))
}

fn suggested_local_work_size(call: &Call) -> Result<Vec<usize>> {
    let (queue, range) = (object::<Queue>(call.arg(0))?, Options::new(call.arg(2))?.range(call.arg(1))?);
    Ok(object::<Kernel>(call.this)?.suggested_local_size(&queue, &range)?)
}

pub fn define(ruby: &Ruby) -> Defined {
    use Sharing::{Svm, Usm};
    methods!(ruby, KERNEL,
        "set_arg" 2..=3 => set_arg,
        "set_args" 0..=usize::MAX => set_args,
        "suggested_local_work_size" 2..=3 => suggested_local_work_size,
        "set_arg_svm_pointer" 2..=2 => |call| set_pointer(call, Svm),
        "set_svm_ptrs" 1..=1 => |call| set_pointers(call, cl::KERNEL_EXEC_INFO_SVM_PTRS, Svm),
        "set_svm_fine_grain_system" 1..=1 => |call| set_flag(call, cl::KERNEL_EXEC_INFO_SVM_FINE_GRAIN_SYSTEM, Svm),
        "set_arg_mem_pointer_intel" 2..=2 => |call| set_pointer(call, Usm),
        "set_usm_ptrs_intel" 1..=1 => |call| set_pointers(call, cl::KERNEL_EXEC_INFO_USM_PTRS_INTEL, Usm),
        "set_indirect_host_access_intel" 1..=1 => |call| set_flag(call, cl::KERNEL_EXEC_INFO_INDIRECT_HOST_ACCESS_INTEL, Usm),
        "set_indirect_device_access_intel" 1..=1 => |call| set_flag(call, cl::KERNEL_EXEC_INFO_INDIRECT_DEVICE_ACCESS_INTEL, Usm),
        "set_shared_device_access_intel" 1..=1 => |call| set_flag(call, cl::KERNEL_EXEC_INFO_INDIRECT_SHARED_ACCESS_INTEL, Usm),
    )?;
    methods!(ruby, Native, "clone_kernel" 1..=1 => clone,)
}

//! Leaving host memory in place when the process ends with commands still running.

use super::pin::Root;
use crate::ruby::constants::NATIVE;
use crate::ruby::object::data;
use magnus::rb_sys::AsRawValue;
use magnus::{Object, RArray, Ruby, Value};
use std::ffi::c_void;

/// Makes Ruby forget the memory of `arrays`, and of every object that a command holds, instead of freeing it.
/// None can be used afterwards, so only the last finalizer calls this, and Rust code cannot.
fn abandon(ruby: &Ruby, arrays: RArray) {
    if opencl_core::is_live() {
        return;
    }
    let roots = Root::all(ruby);
    let held = roots.iter().map(|root| root.get(ruby));
    for object in arrays.into_iter().chain(held) {
        forget_memory(object, data(object, ruby.class_object()));
    }
}

fn forget_memory(object: Value, data: *mut c_void) {
    // A data object keeps its pointer after the header and two more words, unless the data itself lies there.
    let offset = size_of::<rb_sys::RBasic>() + 2 * size_of::<usize>();
    let slot = (object.as_raw() as usize + offset) as *mut *mut c_void;
    // SAFETY: having data, it is a data object, and so that long. Ruby skips one whose pointer is null.
    unsafe {
        if !data.is_null() && *slot == data {
            *slot = std::ptr::null_mut();
        }
    }
}

pub(super) fn define(ruby: &Ruby) -> Result<(), magnus::Error> {
    ruby.get_inner(&NATIVE)
        .define_singleton_method("abandon", magnus::function!(abandon, 1))
}

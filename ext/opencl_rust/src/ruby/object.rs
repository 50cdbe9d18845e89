//! Quick looks into Ruby objects.

use super::error::Result;
use magnus::rb_sys::{AsRawId, AsRawValue, FromRawValue};
use magnus::value::{LazyId, ReprValue};
use magnus::{RClass, RString, Ruby, TypedData, Value};
use opencl_core::{Object, Owner};
use rb_sys::{
    RB_TYPE_P, RTYPEDDATA_GET_DATA, RTYPEDDATA_P, RTYPEDDATA_TYPE, ruby_value_type::RUBY_T_DATA,
};
use std::any::{Any, TypeId};
use std::cell::RefCell;
use std::ffi::c_void;
use std::ptr;
use std::sync::Arc;

/// Implements `TypedData` for a type, given the `Lazy` of its class. It is freed inside the collector, so its `Drop`
/// must not call Ruby.
macro_rules! typed_data {
    ($type:ident, $class:path $(, $option:ident)*) => {
        // SAFETY: the data type is this type's alone.
        #[allow(unsafe_code)]
        unsafe impl magnus::TypedData for $type {
            fn class(ruby: &magnus::Ruby) -> magnus::RClass {
                ruby.get_inner(&$class)
            }

            fn data_type() -> &'static magnus::DataType {
                static TYPE: magnus::DataType =
                    magnus::DataType::builder::<$type>(c"opencl_ruby_ffi")
                        .free_immediately()
                        $(.$option())*
                        .build();
                &TYPE
            }
        }
    };
}
pub(crate) use typed_data;

/// What a Ruby object holds of the core's, until it gives that up. The collector, which is C, cannot take a panic.
pub struct Held<T>(pub RefCell<Option<T>>);

impl<T> Default for Held<T> {
    fn default() -> Self {
        Self(RefCell::new(None))
    }
}

impl<T> Drop for Held<T> {
    fn drop(&mut self) {
        opencl_core::ignore_panic(|| drop(self.0.take()));
    }
}

/// An owner with the type of its object. Asking the object each time would take an eighth of `set_arg`.
pub struct TypedOwner {
    owner: Owner,
    type_id: TypeId,
}

impl TypedOwner {
    pub fn new(owner: Owner) -> Self {
        let type_id = (&**owner.object() as &dyn Any).type_id();
        Self { owner, type_id }
    }

    pub fn any(&self) -> Arc<dyn Object> {
        self.owner.object().clone()
    }

    pub fn get<T: Object>(&self) -> Option<Arc<T>> {
        if self.type_id != TypeId::of::<T>() {
            return None;
        }
        // SAFETY: the object is a `T`, so this is what `Arc::downcast` does.
        Some(unsafe { Arc::from_raw(Arc::into_raw(self.any()).cast()) })
    }
}

/// The C struct of a data object that is an instance of `class`; null for any other value.
pub fn data(value: Value, class: RClass) -> *mut c_void {
    let raw = value.as_raw();
    // SAFETY: `value` is a live object, and each accessor is used on its own kind of data object.
    unsafe {
        if !RB_TYPE_P(raw, RUBY_T_DATA) || !value.is_kind_of(class) {
            ptr::null_mut()
        } else if RTYPEDDATA_P(raw) {
            RTYPEDDATA_GET_DATA(raw)
        } else {
            rb_sys::DATA_PTR(raw)
        }
    }
}

/// Shows `look` the `T` in `value`, if that is what it wraps. Unlike magnus's conversion this sets no jump buffer.
#[inline(always)]
pub fn peek<T: TypedData, R>(value: Value, look: impl FnOnce(&T) -> R) -> Option<R> {
    let raw = value.as_raw();
    let wanted = ptr::from_ref(T::data_type()).cast();
    // SAFETY: a `DataType` is an `rb_data_type_t`, and an object of that type holds a `T`.
    let held = unsafe {
        if !RB_TYPE_P(raw, RUBY_T_DATA) || !RTYPEDDATA_P(raw) || RTYPEDDATA_TYPE(raw) != wanted {
            return None;
        }
        RTYPEDDATA_GET_DATA(raw).cast::<T>().as_ref()
    };
    let result = held.map(look);
    // Keeps the object where the collector sees it until here.
    std::hint::black_box(&value);
    result
}

pub fn bytes_of(string: RString) -> Vec<u8> {
    // SAFETY: the bytes are copied before Ruby runs again.
    unsafe { string.as_slice() }.to_vec()
}

/// Fills `target` from the offset on. The String must be long enough.
pub fn copy_bytes(string: RString, offset: usize, target: &mut [u8]) {
    // SAFETY: the bytes are copied before Ruby runs again.
    let bytes = unsafe { string.as_slice() };
    target.copy_from_slice(&bytes[offset..offset + target.len()]);
}

pub fn ivar(object: Value, name: &LazyId) -> Value {
    let name = LazyId::get_inner_with(name, &Ruby::get_with(object));
    // SAFETY: reading an instance variable cannot raise.
    unsafe { Value::from_raw(rb_sys::rb_attr_get(object.as_raw(), AsRawId::as_raw(name))) }
}

pub fn responds(value: Value, name: &LazyId) -> Result<bool> {
    Ok(value.respond_to(LazyId::get_inner_with(name, &Ruby::get_with(value)), false)?)
}

/// The result of the method, if the object has it.
pub fn try_send(value: Value, name: &LazyId) -> Result<Option<Value>> {
    if !responds(value, name)? {
        return Ok(None);
    }
    let name = LazyId::get_inner_with(name, &Ruby::get_with(value));
    Ok(Some(value.funcall(name, ())?))
}

/// The name of the method that is running, as a Symbol.
pub fn current_method(_: &Ruby) -> Option<Value> {
    // SAFETY: this only reads the current frame.
    let id = unsafe { rb_sys::rb_frame_this_func() };
    if id == 0 {
        return None;
    }
    // SAFETY: it is a live ID.
    Some(unsafe { Value::from_raw(rb_sys::rb_id2sym(id)) })
}

/// A new object of `class` around `data`.
pub fn wrap<T: TypedData>(class: RClass, data: T) -> Value {
    let data = Box::into_raw(Box::new(data)).cast();
    let kind = ptr::from_ref(T::data_type()).cast();
    // SAFETY: magnus's data type frees a box of `T`, which the new object now owns.
    unsafe {
        Value::from_raw(rb_sys::rb_data_typed_object_wrap(
            class.as_raw(),
            data,
            kind,
        ))
    }
}

/// Makes `class.allocate` give an empty `T`. magnus does this only for the one class of the type.
pub fn define_allocator<T: TypedData + Default>(class: RClass) {
    unsafe extern "C" fn allocate<T: TypedData + Default>(class: rb_sys::VALUE) -> rb_sys::VALUE {
        // SAFETY: Ruby passes the class to allocate.
        let class = RClass::from_value(unsafe { Value::from_raw(class) });
        class.map_or(rb_sys::Qnil as _, |class| {
            wrap(class, T::default()).as_raw()
        })
    }
    // SAFETY: it is a class, and the function is an allocator.
    unsafe { rb_sys::rb_define_alloc_func(class.as_raw(), Some(allocate::<T>)) };
}

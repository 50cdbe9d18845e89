//! The Ruby objects that own driver objects.

use super::values::{FromRuby, ToRuby};
use crate::ruby::constants;
use crate::ruby::error::{Error, Result};
use crate::ruby::object::{Held, TypedOwner, peek, typed_data, wrap};
use magnus::value::{Lazy, ReprValue};
use magnus::{DataTypeFunctions, RClass, Ruby, Value};
use opencl_core::command::CommandBuffer;
use opencl_core::generated as cl;
use opencl_core::{
    Accelerator, Class, Context, Device, Event, Kernel, Mem, Memory, Object, Owner, Platform,
    Program, Queue, RawHandle, Sampler,
};
use std::any::Any;
use std::cell::Cell;
use std::sync::Arc;

#[derive(Default)]
pub struct RubyHandle {
    /// Empty once released.
    owner: Held<TypedOwner>,
    /// Outlives a release, so that the handle can still be found in a Hash.
    address: Cell<usize>,
}

typed_data!(RubyHandle, constants::HANDLE, size, wb_protected);

impl DataTypeFunctions for RubyHandle {
    fn size(&self) -> usize {
        size_of::<Self>() + self.get::<Mem>().map_or(0, |mem| mem.size())
    }
}

impl RubyHandle {
    pub fn address(&self) -> usize {
        self.address.get()
    }

    pub fn any(&self) -> Option<Arc<dyn Object>> {
        self.owner.0.borrow().as_ref().map(TypedOwner::any)
    }

    #[inline(always)]
    fn get<T: Object>(&self) -> Option<Arc<T>> {
        self.owner.0.borrow().as_ref()?.get()
    }

    /// Gives the former owner.
    pub fn replace(&self, owner: Option<Owner>) -> Option<TypedOwner> {
        if let Some(owner) = &owner {
            self.address.set(owner.object().handle().address());
        }
        self.owner.0.replace(owner.map(TypedOwner::new))
    }
}

pub fn downcast<T: Object>(object: Arc<dyn Object>) -> Option<Arc<T>> {
    (object as Arc<dyn Any + Send + Sync>).downcast().ok()
}

/// The object in `value`, if that is a live handle of the type.
#[inline(always)]
pub fn object_in<T: Object>(value: Value) -> Option<Arc<T>> {
    peek(value, |handle: &RubyHandle| handle.get())?
}

/// A core type that has a Ruby class.
pub trait Wrapped: Object + Sized {
    /// This is no constant, since in Rust 1.88 one cannot refer to a static with interior mutability.
    fn ruby_class() -> &'static Lazy<RClass>;
}

/// What differs between the classes at run time.
pub struct Kind {
    pub class: &'static Lazy<RClass>,
    pub core: fn() -> &'static Class,
    pub adopt: fn(RawHandle) -> opencl_core::Result<Owner>,
}

macro_rules! kinds {
    ($($type:ident $class:ident),*) => {
        $(impl Wrapped for $type {
            fn ruby_class() -> &'static Lazy<RClass> {
                &constants::$class
            }
        })*
        pub static KINDS: &[Kind] = &[$(Kind {
            class: &constants::$class,
            core: $type::class,
            adopt: opencl_core::adopt::<$type>,
        }),*];
    };
}

kinds! {
    Platform PLATFORM,
    Device DEVICE,
    Context CONTEXT,
    Queue QUEUE,
    Mem MEM,
    Program PROGRAM,
    Kernel KERNEL,
    Event EVENT,
    Sampler SAMPLER,
    Accelerator ACCELERATOR,
    CommandBuffer COMMAND_BUFFER
}

pub fn kind_of(value: Value) -> Result<&'static Kind> {
    let kind = KINDS
        .iter()
        .find(|kind| value.is_kind_of(Ruby::get_with(value).get_inner(kind.class)));
    kind.ok_or_else(|| Error::wrong_type(value, "an OpenCL object"))
}

impl<T: Wrapped> ToRuby for Arc<T> {
    fn to_ruby(self, ruby: &Ruby) -> Value {
        let mem = (&*self as &dyn Any).downcast_ref::<Mem>();
        let class = match mem.map(|mem| mem.raw().kind()) {
            None => T::ruby_class(),
            Some(cl::MEM_OBJECT_BUFFER) => &constants::BUFFER,
            Some(cl::MEM_OBJECT_PIPE) => &constants::PIPE,
            Some(_) => &constants::IMAGE,
        };
        let handle = RubyHandle::default();
        handle.replace(Some(Owner::first(self)));
        wrap(ruby.get_inner(class), handle)
    }
}

/// 1.3.13 also took a pointer, or anything with `to_ptr`, for a handle.
impl<T: Wrapped> FromRuby for Arc<T> {
    #[inline(always)]
    fn from_ruby(value: Value, _: &str) -> Result<Self> {
        match object_in(value) {
            Some(object) => Ok(object),
            None => coerce(value),
        }
    }
}

#[cold]
fn coerce<T: Wrapped>(value: Value) -> Result<Arc<T>> {
    let handle = Ruby::get_with(value)
        .get_inner(T::ruby_class())
        .funcall("coerce_handle", (value,))?;
    downcast(AnyObject::from_ruby(handle, "")?.0)
        .ok_or_else(|| Error::wrong_type(value, T::class().noun))
}

/// The core object behind a handle of any class.
pub struct AnyObject(pub Arc<dyn Object>);

impl FromRuby for AnyObject {
    fn from_ruby(value: Value, _: &str) -> Result<Self> {
        if let Some(object) = peek(value, RubyHandle::any).flatten() {
            return Ok(Self(object));
        }
        let class = (kind_of(value)?.core)();
        Err(Error::refusal(
            class.invalid,
            format!("{} was used after its release", class.noun),
        ))
    }
}

//! One Rust object for each live driver object, however it was reached.
//!
//! Kernel arguments, build state and mappings belong to the driver's object, so every owner must share them.

use crate::driver::handle::{Class, HasHandle, RawHandle};
use crate::error::{Error, Result};
use crate::process::lock;
use std::any::{Any, TypeId};
use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, Weak};

pub trait Object: HasHandle {
    fn class() -> &'static Class
    where
        Self: Sized;

    /// Builds the object from what the driver says of `handle`.
    fn describe(handle: RawHandle) -> Result<Self>
    where
        Self: Sized;

    /// Notes that code outside this library has seen the handle.
    fn expose(&self) {}

    /// Notes that an [`Owner`] has come (1) or gone (-1).
    fn count_owner(&self, _change: isize) {}
}

/// Implements [`Object`] for a type, given its class and how to reach its handle.
macro_rules! object {
    ($type:ty, $class:ident, |$this:ident| $handle:expr, $($items:tt)*) => {
        impl $crate::driver::handle::HasHandle for $type {
            fn handle(&self) -> &$crate::driver::handle::RawHandle {
                let $this = self;
                $handle
            }
        }

        impl $crate::objects::registry::Object for $type {
            fn class() -> &'static $crate::driver::handle::Class {
                &$crate::driver::handle::$class
            }

            $($items)*
        }
    };
}
pub(crate) use object;

/// The program's share in an object. Further owners hold a driver reference too, since programs read the count.
pub struct Owner {
    object: Arc<dyn Object>,
    _reference: Option<RawHandle>,
}

impl Owner {
    fn new(object: Arc<dyn Object>, reference: Option<RawHandle>) -> Self {
        object.count_owner(1);
        Self {
            object,
            _reference: reference,
        }
    }

    pub fn first(object: Arc<dyn Object>) -> Self {
        Self::new(object, None)
    }

    pub fn another(object: Arc<dyn Object>) -> Result<Self> {
        let reference = object.handle().retain()?;
        Ok(Self::new(object, Some(reference)))
    }

    pub fn object(&self) -> &Arc<dyn Object> {
        &self.object
    }
}

impl Drop for Owner {
    fn drop(&mut self) {
        self.object.count_owner(-1);
    }
}

struct Registry {
    /// By type and address.
    objects: BTreeMap<(TypeId, usize), Weak<dyn Any + Send + Sync>>,
    prune_at: usize,
}

static REGISTRY: Mutex<Registry> = Mutex::new(Registry {
    objects: BTreeMap::new(),
    prune_at: 0,
});

pub(super) fn register_at<T: Any + Send + Sync>(address: usize, object: &Arc<T>) {
    let mut registry = lock(&REGISTRY);
    if registry.objects.len() >= registry.prune_at {
        registry.objects.retain(|_, weak| weak.strong_count() > 0);
        registry.prune_at = 2 * registry.objects.len() + 64;
    }
    registry
        .objects
        .insert((TypeId::of::<T>(), address), Arc::downgrade(object) as _);
}

pub(crate) fn register<T: Object>(object: T) -> Arc<T> {
    let object = Arc::new(object);
    register_at(object.handle().address(), &object);
    object
}

/// The live object at `address`, if this library holds one.
pub(crate) fn find<T: Any + Send + Sync>(address: usize) -> Option<Arc<T>> {
    let key = (TypeId::of::<T>(), address);
    let object = lock(&REGISTRY).objects.get(&key)?.upgrade()?;
    object.downcast().ok()
}

/// Up to `limit` live objects at or below `address`, the highest first.
pub(super) fn at_or_below<T: Any + Send + Sync>(address: usize, limit: usize) -> Vec<Arc<T>> {
    let kind = TypeId::of::<T>();
    let registry = lock(&REGISTRY);
    let entries = registry.objects.range((kind, 0)..=(kind, address)).rev();
    entries
        .filter_map(|(_, weak)| weak.upgrade()?.downcast().ok())
        .take(limit)
        .collect()
}

/// The object for a reference that the driver just handed over.
pub(crate) fn own<T: Object>(handle: RawHandle) -> Result<Arc<T>> {
    match find(handle.address()) {
        Some(object) => Ok(object),
        None => T::describe(handle).map(register),
    }
}

/// The object for a handle that the driver only lent, as the answer to a query.
pub(super) fn borrow<T: Object>(handle: &RawHandle) -> Result<Arc<T>> {
    match find(handle.address()) {
        Some(object) => Ok(object),
        None => own(handle.retain()?),
    }
}

/// The objects of type `T` that `handle` belongs to.
pub(super) fn relatives<T: Object>(handle: &RawHandle) -> Result<Vec<Arc<T>>> {
    handle.relatives(T::class(), borrow)
}

pub(super) fn relative<T: Object>(handle: &RawHandle) -> Result<Arc<T>> {
    relatives(handle)?
        .pop()
        .ok_or_else(|| Error::new(T::class().invalid, "the driver returned a null handle"))
}

/// An owner for a reference that came from outside this library.
pub fn adopt<T: Object>(handle: RawHandle) -> Result<Owner> {
    match find::<T>(handle.address()) {
        Some(object) => Ok(Owner::new(object, Some(handle))),
        None => Ok(Owner::first(own::<T>(handle)?)),
    }
}

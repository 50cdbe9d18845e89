//! One Rust object for each live driver object, however it was reached.
//!
//! Kernel arguments, build state and mappings belong to the driver's object, so every owner must share them.

use crate::{Class, Handle, Result, lock};
use std::any::{Any, TypeId};
use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, Weak};

/// Anything that is held only to keep it alive.
pub type Keep = Arc<dyn Any + Send + Sync>;

pub trait Object: Any + Send + Sync {
    fn handle(&self) -> &Handle;

    fn class() -> &'static Class
    where
        Self: Sized;

    /// Builds the object from what the driver says of `handle`.
    fn describe(handle: Handle) -> Result<Self>
    where
        Self: Sized;

    /// Notes that code outside this library has seen the handle.
    fn expose(&self) {}

    /// The answer to a query on which the driver is not to be believed.
    fn own_answer(&self, _param: u32) -> Option<Vec<u8>> {
        None
    }
}

/// Implements [`Object`] for a struct with a `handle` field.
macro_rules! object {
    ($type:ty, $class:ident, $($items:tt)*) => {
        impl $crate::Object for $type {
            fn handle(&self) -> &$crate::Handle {
                &self.handle
            }

            fn class() -> &'static $crate::Class {
                &$crate::driver::handle::$class
            }

            $($items)*
        }
    };
}
pub(crate) use object;

/// A share in an object. Further owners hold a driver reference too, since programs read the count.
pub struct Owner {
    pub object: Arc<dyn Object>,
    _reference: Option<Handle>,
}

impl Owner {
    pub fn first(object: Arc<dyn Object>) -> Self {
        Self { object, _reference: None }
    }

    pub fn another(object: Arc<dyn Object>) -> Result<Self> {
        Ok(Self { _reference: Some(object.handle().retain()?), object })
    }
}

struct Registry {
    objects: BTreeMap<(TypeId, usize), Weak<dyn Any + Send + Sync>>,
    prune_at: usize,
}

static REGISTRY: Mutex<Registry> = Mutex::new(Registry { objects: BTreeMap::new(), prune_at: 0 });

pub(crate) fn register<T: Object>(object: T) -> Arc<T> {
    let object = Arc::new(object);
    let mut registry = lock(&REGISTRY);
    if registry.objects.len() >= registry.prune_at {
        registry.objects.retain(|_, weak| weak.strong_count() > 0);
        registry.prune_at = 2 * registry.objects.len() + 64;
    }
    registry.objects.insert((TypeId::of::<T>(), object.handle().address()), Arc::downgrade(&object) as _);
    object
}

/// The live object at `address`, if this library holds one.
pub fn find<T: Object>(address: usize) -> Option<Arc<T>> {
    let found = lock(&REGISTRY).objects.get(&(TypeId::of::<T>(), address))?.upgrade();
    found?.downcast().ok()
}

pub(crate) fn all<T: Object>() -> Vec<Arc<T>> {
    let kind = TypeId::of::<T>();
    let live: Vec<_> =
        lock(&REGISTRY).objects.range((kind, 0)..=(kind, usize::MAX)).map(|(_, w)| w.upgrade()).collect();
    live.into_iter().filter_map(|object| object?.downcast().ok()).collect()
}

/// The object for a reference that the driver just handed over.
pub(crate) fn own<T: Object>(handle: Handle) -> Result<Arc<T>> {
    match find(handle.address()) {
        Some(known) => Ok(known),
        None => T::describe(handle).map(register),
    }
}

/// An owner for a reference that came from outside this library.
pub fn adopt<T: Object>(handle: Handle) -> Result<Owner> {
    match find::<T>(handle.address()) {
        Some(object) => Ok(Owner { object, _reference: Some(handle) }),
        None => Ok(Owner::first(own::<T>(handle)?)),
    }
}

//! Every call into the driver, and so all of this crate's `unsafe`.
//!
//! Two facts hold in every block here, so the comments give only what is particular to it: an entry point has the
//! signature that the registry gives it, and a [`handle::Handle`] is a live object of its class.

/// Calls an entry point that returns a status.
macro_rules! call {
    ($api:expr, $entry:ident($($argument:expr),* $(,)?)) => {
        $api.get(&$crate::generated::$entry)
            .and_then(|function| $crate::Error::check(function($($argument),*), stringify!($entry)))
    };
}

/// Calls an entry point that returns a value, and its status through one more argument.
macro_rules! create {
    ($api:expr, $entry:ident($($argument:expr),* $(,)?)) => {
        $api.get(&$crate::generated::$entry).and_then(|function| {
            let mut status = 0;
            let value = function($($argument,)* &raw mut status);
            $crate::Error::check(status, stringify!($entry)).map(|()| value)
        })
    };
}

/// Calls a `clEnqueue` entry point, supplying the queue, the wait list and the event.
macro_rules! enqueue {
    ($self:expr, $uses:expr, $entry:ident($($argument:expr),* $(,)?)) => {
        $self.submit($uses, |api, queue, events, event| {
            call!(api, $entry(queue, $($argument,)* events.count(), events.pointer(), event))
        })
    };
}

mod callbacks;
mod commands;
mod compile;
pub mod create;
pub mod handle;
pub mod host;
pub mod library;
pub mod query;
pub mod transfers;

use crate::Object;
use std::ptr;
use std::sync::Arc;

/// A list as C takes it: a count, and a pointer that is null when the list is empty.
struct List<T>(Vec<T>);

impl<T> List<T> {
    fn count(&self) -> u32 {
        u32::try_from(self.0.len()).expect("a list is too long for OpenCL")
    }

    fn pointer(&self) -> *const T {
        if self.0.is_empty() { ptr::null() } else { self.0.as_ptr() }
    }
}

fn addresses<T: Object>(objects: &[Arc<T>]) -> List<usize> {
    List(objects.iter().map(|object| object.handle().address()).collect())
}

/// A property list with enough zeros after it to end a pair or an inner list that was left open.
fn terminated<T: Copy + Default>(properties: Option<&[T]>) -> List<T> {
    List(properties.map_or(Vec::new(), |properties| [properties, &[T::default(); 3]].concat()))
}

fn optional(triple: &Option<crate::Triple>) -> *const usize {
    triple.as_ref().map_or(ptr::null(), |triple| triple.as_ptr())
}

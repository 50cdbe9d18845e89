//! Every call into the driver, and so all of this crate's `unsafe`.
//!
//! Two facts hold in every block here, so the comments give only what is particular to it: an entry point has the
//! signature that the registry gives it, and an address from `RawHandle::address_as` or `RawHandle::peer` is that of a
//! live object of the class that was named.

/// Calls an entry point that returns a status.
macro_rules! call {
    ($api:expr, $entry:ident($($argument:expr),* $(,)?)) => {
        $api.get(&$crate::generated::$entry).and_then(|function| {
            let status = function($($argument),*);
            $crate::error::Error::check(status, stringify!($entry))
        })
    };
}

/// Calls an entry point that returns a value, and its status through one more argument.
macro_rules! create {
    ($api:expr, $entry:ident($($argument:expr),* $(,)?)) => {
        $api.get(&$crate::generated::$entry).and_then(|function| {
            let mut status = 0;
            let value = function($($argument,)* &raw mut status);
            $crate::error::Error::check(status, stringify!($entry)).map(|()| value)
        })
    };
}

/// Calls a `clEnqueue` entry point, supplying the queue, the wait list and the event.
macro_rules! enqueue {
    ($self:expr, $entry:ident($($argument:expr),* $(,)?)) => {
        $self.send(stringify!($entry), |api, queue, events, event| {
            call!(api, $entry(queue, $($argument,)* events.count(), events.pointer(), event))
        })
    };
}

pub mod argument;
mod callbacks;
pub mod command_buffer;
mod commands;
pub mod create;
pub mod enqueue;
pub mod event;
pub mod gl;
pub mod handle;
pub mod host;
pub mod kernel;
pub mod library;
mod list;
pub mod mem;
pub mod platform;
mod predecessors;
pub mod program;
pub mod query;
pub mod shared;
mod shared_commands;
pub mod signature;
pub mod transfers;

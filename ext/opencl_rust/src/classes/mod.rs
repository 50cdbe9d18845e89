//! The methods, by the Ruby class that they serve.

mod callbacks;
mod command_buffer;
mod contents;
mod context;
mod event;
mod kernel;
mod launch;
pub mod lease;
mod mem;
mod platform;
mod pool;
mod process;
mod program;
mod queries;
mod queue;
mod scalars;
mod shared;
mod transfers;

use crate::call::{Call, Defined, Result};
use crate::detour::Attempt;
use crate::handle::{Wrapped, wrap};
use crate::upkeep;
use magnus::{Ruby, Value};
use std::sync::Arc;

pub fn define(ruby: &Ruby) -> Defined {
    let all = [
        callbacks::define,
        command_buffer::define,
        contents::define,
        context::define,
        event::define,
        kernel::define,
        launch::define,
        lease::define,
        mem::define,
        platform::define,
        pool::define,
        process::define,
        program::define,
        queries::define,
        queue::define,
        scalars::define,
        shared::define,
        transfers::define,
    ];
    all.iter().try_for_each(|define| define(ruby))
}

/// Makes an object and wraps it.
fn create<T: Wrapped>(call: &Call, make: impl Attempt<Arc<T>>) -> Result<Value> {
    upkeep::creating(call.ruby, make).map(|object| wrap(call.ruby, object))
}

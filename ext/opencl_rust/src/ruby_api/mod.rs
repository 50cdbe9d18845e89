//! The methods, by the Ruby class that they serve.

mod arguments;
mod buffer_pool;
mod command_buffer;
mod command_queue;
mod context;
mod device;
mod event;
mod handle;
mod kernel;
mod mem;
mod native;
mod program;

use crate::runtime::method::Defined;

pub fn define(ruby: &magnus::Ruby) -> Defined {
    let classes = [
        handle::define,
        buffer_pool::define,
        command_buffer::define,
        command_queue::define,
        context::define,
        device::define,
        event::define,
        kernel::define,
        mem::define,
        native::define,
        program::define,
    ];
    classes.iter().try_for_each(|define| define(ruby))
}

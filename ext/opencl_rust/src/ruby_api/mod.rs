//! The methods, by the Ruby class that they serve.

mod arguments;
mod buffer_pool;
mod command_buffer;
mod command_queue;
mod context;
mod device;
mod event;
mod gl;
mod handle;
mod info;
mod kernel;
mod mem;
mod native;
mod platform;
mod program;

use crate::runtime::method::Defined;

pub fn define(ruby: &magnus::Ruby) -> Defined {
    handle::define(ruby)?;
    buffer_pool::define(ruby)?;
    command_buffer::define(ruby)?;
    command_queue::define(ruby)?;
    context::define(ruby)?;
    device::define(ruby)?;
    event::define(ruby)?;
    gl::define(ruby)?;
    info::define(ruby)?;
    kernel::define(ruby)?;
    mem::define(ruby)?;
    native::define(ruby)?;
    platform::define(ruby)?;
    program::define(ruby)
}

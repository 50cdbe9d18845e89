//! Sharing with OpenGL.

use super::command_queue::WaitOptions;
use crate::convert::lists::Flags;
use crate::convert::text::Binary;
use crate::ruby::error::Result;
use crate::runtime::commands::enqueue;
use crate::runtime::gc_pressure::{call, create};
use crate::runtime::method::Defined;
use magnus::Ruby;
use opencl_core::{Context, Event, GlObject, GlTexture, HasHandle, Mem, Queue, RawHandle};
use std::sync::Arc;

fn share(ruby: &Ruby, context: Arc<Context>, flags: Flags, object: GlObject) -> Result<Arc<Mem>> {
    create(ruby, move || context.gl_mem(flags.for_memory(), object))
}

fn buffer(ruby: &Ruby, context: Arc<Context>, flags: Flags, name: u32) -> Result<Arc<Mem>> {
    share(ruby, context, flags, GlObject::Buffer(name))
}

fn renderbuffer(ruby: &Ruby, context: Arc<Context>, flags: Flags, name: u32) -> Result<Arc<Mem>> {
    share(ruby, context, flags, GlObject::Renderbuffer(name))
}

fn texture(
    ruby: &Ruby,
    context: Arc<Context>,
    flags: Flags,
    target: u32,
    mip_level: i32,
    name: u32,
    dimensions: Option<u32>,
) -> Result<Arc<Mem>> {
    let texture = GlTexture {
        target,
        mip_level,
        name,
        dimensions,
    };
    share(ruby, context, flags, GlObject::Texture(texture))
}

fn event(ruby: &Ruby, context: Arc<Context>, sync: usize) -> Result<Arc<Event>> {
    create(ruby, move || context.gl_event(sync))
}

/// `[type, name]`
fn object(ruby: &Ruby, mem: Arc<Mem>) -> Result<(u32, u32)> {
    call(ruby, move || mem.handle().gl_object())
}

fn context_info(ruby: &Ruby, properties: Vec<usize>, param: u32) -> Result<Binary> {
    call(ruby, move || RawHandle::gl_context_info(&properties, param)).map(Binary)
}

fn acquire(
    ruby: &Ruby,
    queue: Arc<Queue>,
    mems: Vec<Arc<Mem>>,
    options: WaitOptions,
) -> Result<Arc<Event>> {
    enqueue(ruby, queue, options.event_wait_list, move |command| {
        command.acquire_gl_objects(&mems)
    })
}

fn release(
    ruby: &Ruby,
    queue: Arc<Queue>,
    mems: Vec<Arc<Mem>>,
    options: WaitOptions,
) -> Result<Arc<Event>> {
    enqueue(ruby, queue, options.event_wait_list, move |command| {
        command.release_gl_objects(&mems)
    })
}

pub fn define(ruby: &Ruby) -> Defined {
    methods!(ruby, QUEUE,
        "enqueue_acquire_gl_objects" => acquire,
        "enqueue_release_gl_objects" => release,
    )?;
    methods!(ruby, Native,
        "create_from_gl_buffer" => buffer,
        "create_from_gl_renderbuffer" => renderbuffer,
        "create_from_gl_texture" => texture,
        "create_from_gl_sync" => event,
        "gl_object" => object,
        "gl_context_info" => context_info,
    )
}

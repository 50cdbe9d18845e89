//! Sharing with OpenGL.

use super::enqueue::{Enqueue, Enqueued};
use super::handle::{CONTEXT, EVENT, MEM, RawHandle};
use super::list::{List, query_bytes, terminated};
use super::mem::Memory;
use crate::error::Result;
use crate::flags::MemFlags;
use crate::generated as cl;
use std::sync::Arc;

pub(super) const GL_SHARING: &[&str] = &["cl_khr_gl_sharing", "cl_APPLE_gl_sharing"];

/// An OpenGL object that a memory object can be made from.
#[derive(Debug, Clone, Copy)]
pub enum GlObject {
    Buffer(u32),
    Renderbuffer(u32),
    Texture(GlTexture),
}

#[derive(Debug, Clone, Copy)]
pub struct GlTexture {
    pub target: u32,
    pub mip_level: i32,
    pub name: u32,
    /// Before OpenCL 1.2 there is one call for 2 dimensions and one for 3.
    pub dimensions: Option<u32>,
}

impl RawHandle {
    pub(crate) fn new_gl_mem(&self, flags: MemFlags, object: GlObject) -> Result<Self> {
        self.require(GL_SHARING)?;
        let api = self.api;
        let context = self.address_as(&CONTEXT)?;
        let flags = flags.bits();
        // SAFETY: only a handle and numbers are passed, and the result is a new memory object.
        unsafe {
            let address = match object {
                GlObject::Buffer(name) => create!(api, clCreateFromGLBuffer(context, flags, name))?,
                GlObject::Renderbuffer(name) => {
                    create!(api, clCreateFromGLRenderbuffer(context, flags, name))?
                }
                GlObject::Texture(GlTexture {
                    target,
                    mip_level,
                    name,
                    dimensions,
                }) => {
                    let before_1_2 = !api.has(&cl::clCreateFromGLTexture);
                    match dimensions {
                        Some(2) if before_1_2 => create!(
                            api,
                            clCreateFromGLTexture2D(context, flags, target, mip_level, name)
                        )?,
                        Some(3) if before_1_2 => create!(
                            api,
                            clCreateFromGLTexture3D(context, flags, target, mip_level, name)
                        )?,
                        _ => create!(
                            api,
                            clCreateFromGLTexture(context, flags, target, mip_level, name)
                        )?,
                    }
                }
            };
            self.created(&MEM, address)
        }
    }

    /// An event that completes with the `GLsync` at that address.
    pub(crate) fn new_gl_event(&self, sync: usize) -> Result<Self> {
        self.require(&["cl_khr_gl_event"])?;
        let context = self.address_as(&CONTEXT)?;
        // SAFETY: the driver has OpenGL look the sync object up, and the result is a new event.
        unsafe {
            let address = create!(self.api, clCreateEventFromGLsyncKHR(context, sync))?;
            self.created(&EVENT, address)
        }
    }

    /// The type and the name of the OpenGL object that this memory object was made from.
    pub fn gl_object(&self) -> Result<(u32, u32)> {
        self.require(GL_SHARING)?;
        let mem = self.address_as(&MEM)?;
        let mut kind = 0;
        let mut name = 0;
        // SAFETY: the outputs are locals.
        unsafe {
            call!(
                self.api,
                clGetGLObjectInfo(mem, &raw mut kind, &raw mut name)
            )
        }?;
        Ok((kind, name))
    }

    /// The answer to a query about the OpenGL context in a list of context properties, from the platform that the list
    /// names, or else from the first.
    pub fn gl_context_info(properties: &[usize], param: u32) -> Result<Vec<u8>> {
        let platform = match Self::platform_named_in(properties)? {
            Some(platform) => platform,
            None => &Self::platforms()?[0],
        };
        platform.require(GL_SHARING)?;
        let properties = terminated(Some(properties));
        // SAFETY: the properties are terminated; see `query_bytes`.
        query_bytes(|size, value, size_ret| unsafe {
            call!(
                platform.api,
                clGetGLContextInfoKHR(properties.pointer(), param, size, value, size_ret)
            )
        })
    }
}

impl Enqueue<'_> {
    pub fn acquire_gl_objects(mut self, mems: &[Arc<impl Memory>]) -> Result<Enqueued> {
        let mems = self.gl_objects(mems)?;
        // SAFETY: the count is that of the list.
        unsafe {
            enqueue!(
                self,
                clEnqueueAcquireGLObjects(mems.count(), mems.pointer())
            )
        }
    }

    pub fn release_gl_objects(mut self, mems: &[Arc<impl Memory>]) -> Result<Enqueued> {
        let mems = self.gl_objects(mems)?;
        // SAFETY: the count is that of the list.
        unsafe {
            enqueue!(
                self,
                clEnqueueReleaseGLObjects(mems.count(), mems.pointer())
            )
        }
    }

    fn gl_objects(&mut self, mems: &[Arc<impl Memory>]) -> Result<List<usize>> {
        self.queue.require(GL_SHARING)?;
        mems.iter().map(|mem| self.mem(mem)).collect()
    }
}

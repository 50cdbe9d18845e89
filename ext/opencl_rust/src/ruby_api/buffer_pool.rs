//! `OpenCL::BufferPool`, which holds its pool through a lease.

use super::mem::buffer_size;
use crate::host_memory::lease::Lease;
use crate::ruby::error::{Error, Result};
use crate::ruby::object::peek;
use crate::runtime::method::Defined;
use crate::runtime::{gc_pressure, wait};
use magnus::{Ruby, Value};
use opencl_core::{Context, Mem, Pool};
use std::sync::Arc;

/// The pool, once it has the buffers of finished commands back.
fn pool(ruby: &Ruby, lease: Value) -> Result<Arc<Pool>> {
    wait::settle(ruby, &[]);
    let pool = peek(lease, Lease::get)
        .flatten()
        .and_then(|pool| pool.downcast().ok());
    pool.ok_or_else(|| Error::wrong_type(lease, "an initialized pool"))
}

fn allocate(ruby: &Ruby, lease: Value, size: Value) -> Result<Arc<Mem>> {
    let (size, pool) = (buffer_size(size)?, pool(ruby, lease)?);
    match pool.reuse(size)? {
        Some(idle) => Ok(idle),
        // Checked again after any collection, which may have brought a buffer back.
        None => gc_pressure::create(ruby, move || {
            pool.reuse(size)?.map_or_else(|| pool.allocate(size), Ok)
        }),
    }
}

pub fn define(ruby: &Ruby) -> Defined {
    methods!(ruby, Native,
        "open_pool" => |ruby: &Ruby, context: Arc<Context>, limit: usize| Ok(Lease::on(ruby, Pool::new(context, limit))),
        "pool_allocate" => allocate,
        "pool_idle_bytes" => |ruby: &Ruby, lease: Value| Ok(pool(ruby, lease)?.idle_bytes()),
        "pool_clear" => |ruby: &Ruby, lease: Value| pool(ruby, lease).map(|pool| pool.clear()),
    )
}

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
    let size = buffer_size(size)?;
    let pool = pool(ruby, lease)?;
    if let Some(idle) = pool.reuse(size)? {
        return Ok(idle);
    }
    // Checked again after any collection, which may have brought a buffer back.
    gc_pressure::create(ruby, move || match pool.reuse(size)? {
        Some(idle) => Ok(idle),
        None => pool.allocate(size),
    })
}

fn open(ruby: &Ruby, context: Arc<Context>, limit: usize) -> Result<Value> {
    Ok(Lease::on(ruby, Pool::new(context, limit)))
}

fn idle_bytes(ruby: &Ruby, lease: Value) -> Result<usize> {
    Ok(pool(ruby, lease)?.idle_bytes())
}

fn clear(ruby: &Ruby, lease: Value) -> Result<()> {
    pool(ruby, lease)?.clear();
    Ok(())
}

pub fn define(ruby: &Ruby) -> Defined {
    methods!(ruby, Native,
        "open_pool" => open,
        "pool_allocate" => allocate,
        "pool_idle_bytes" => idle_bytes,
        "pool_clear" => clear,
    )
}

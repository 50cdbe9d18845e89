//! `OpenCL::BufferPool`

use super::mem::buffer_size;
use crate::ruby::constants::POOL;
use crate::ruby::error::{Error, Result};
use crate::ruby::object::{Held, peek, typed_data};
use crate::runtime::method::Defined;
use crate::runtime::{gc_pressure, wait};
use magnus::{Class, DataTypeFunctions, Ruby, Value};
use opencl_core::{Context, Mem, Pool};
use std::sync::Arc;

#[derive(Default)]
struct BufferPool(Held<Arc<Pool>>);

typed_data!(BufferPool, POOL, wb_protected);
impl DataTypeFunctions for BufferPool {}

/// The pool, once it has the buffers of finished commands back.
fn pool(ruby: &Ruby, this: Value) -> Result<Arc<Pool>> {
    wait::settle(ruby, &[]);
    let pool = peek(this, |pool: &BufferPool| pool.0.0.borrow().clone()).flatten();
    pool.ok_or_else(|| Error::wrong_type(this, "an initialized pool"))
}

fn set(this: Value, new: Arc<Pool>) -> Result<Value> {
    peek(this, |pool: &BufferPool| pool.0.0.replace(Some(new)))
        .map(|_| this)
        .ok_or_else(|| Error::wrong_type(this, "a pool"))
}

fn allocate(ruby: &Ruby, this: Value, size: Value) -> Result<Arc<Mem>> {
    let (size, pool) = (buffer_size(size)?, pool(ruby, this)?);
    match pool.reuse(size)? {
        Some(idle) => Ok(idle),
        // Checked again after any collection, which may have brought a buffer back.
        None => gc_pressure::create(ruby, move || pool.reuse(size)?.map_or_else(|| pool.allocate(size), Ok)),
    }
}

pub fn define(ruby: &Ruby) -> Defined {
    ruby.get_inner(&POOL).define_alloc_func::<BufferPool>();
    methods!(ruby, POOL,
        "allocate" => allocate,
        "idle_bytes" => |ruby: &Ruby, this: Value| Ok(pool(ruby, this)?.idle_bytes()),
        "clear" => |ruby: &Ruby, this: Value| pool(ruby, this).map(|pool| pool.clear()).map(|()| this),
        "initialize_copy" => |ruby: &Ruby, this: Value, other: Value| set(this, pool(ruby, other)?),
    )?;
    methods!(ruby, Native,
        "open_pool" => |_: &Ruby, this: Value, context: Arc<Context>, limit: usize| set(this, Pool::new(context, limit)),
    )
}

//! `OpenCL::BufferPool`

use super::mem::buffer_size;
use crate::call::{Call, Defined, Fault, Result};
use crate::convert::number;
use crate::handle::{object, wrap};
use crate::known;
use crate::sys::object::{peek, typed_data};
use magnus::{Class, DataTypeFunctions, Ruby, Value};
use opencl_core::Pool;
use std::cell::RefCell;
use std::sync::Arc;

#[derive(Default)]
struct BufferPool(RefCell<Option<Arc<Pool>>>);

typed_data!(BufferPool, POOL);
impl DataTypeFunctions for BufferPool {}

fn pool(value: Value) -> Result<Arc<Pool>> {
    peek(value, |pool: &BufferPool| pool.0.borrow().clone())
        .flatten()
        .ok_or_else(|| Fault::wrong_type(value, "an initialized pool"))
}

fn set(value: Value, new: Arc<Pool>) -> Result<Value> {
    peek(value, |pool: &BufferPool| pool.0.replace(Some(new)))
        .map(|_| value)
        .ok_or_else(|| Fault::wrong_type(value, "a pool"))
}

fn allocate(call: &Call) -> Result<Value> {
    let (pool, size) = (pool(call.this)?, buffer_size(call.arg(0))?);
    // Checked again after any collection, which may have brought a buffer back.
    let idle = pool.reuse(size)?;
    let obtain = move || pool.reuse(size)?.map_or_else(|| pool.allocate(size), Ok);
    idle.map_or_else(|| super::create(call, obtain), |buffer| Ok(wrap(call.ruby, buffer)))
}

pub fn define(ruby: &Ruby) -> Defined {
    ruby.get_inner(&known::POOL).define_alloc_func::<BufferPool>();
    methods!(ruby, POOL,
        "allocate" 1..=1 => allocate,
        "idle_bytes" 0..=0 => |call| Ok(pool(call.this)?.idle_bytes()),
        "clear" 0..=0 => |call| pool(call.this).map(|pool| pool.clear()).map(|()| call.this),
        "initialize_copy" 1..=1 => |call| set(call.this, pool(call.arg(0))?),
    )?;
    methods!(ruby, Native,
        "open_pool" 3..=3 => |call| set(call.arg(0), Pool::new(object(call.arg(1))?, number(call.arg(2), "the limit")?)),
    )
}

//! What lets a pointer or an NArray use memory that it does not own.

use crate::call::{Call, Defined, Fault, Result};
use crate::convert::{list, number};
use crate::sys::host::{self, Access};
use crate::sys::object::{peek, typed_data};
use crate::sys::{arrays, ffi};
use crate::upkeep;
use magnus::value::ReprValue;
use magnus::{DataTypeFunctions, Ruby, Value};
use opencl_core::Keep;
use std::cell::RefCell;

pub struct Lease(RefCell<Option<Keep>>);

typed_data!(Lease, LEASE);
impl DataTypeFunctions for Lease {}

impl Lease {
    pub fn on(ruby: &Ruby, keep: Keep) -> Value {
        ruby.wrap(Self(RefCell::new(Some(keep)))).as_value()
    }

    /// `None` once the lease has ended.
    pub fn get(&self) -> Option<Keep> {
        self.0.borrow().clone()
    }
}

fn end(call: &Call) -> Result<()> {
    drop(peek(call.arg(0), |lease: &Lease| lease.0.take()).ok_or_else(|| Fault::wrong_type(call.arg(0), "a lease"))?);
    upkeep::settle(call.ruby);
    Ok(())
}

/// `Native.narray_over(view, shape, pointer)`, which gives the lease that the view needs.
fn narray_over(call: &Call) -> Result<Value> {
    let shape = list(call.arg(1), |size| number(size, "a dimension"))?;
    // Refuses memory that only the device can reach.
    host::lend(call.arg(2), Access::Inspect)?;
    let host = host::lend(call.arg(2), Access::Target)?;
    arrays::narray_over(call.arg(0), &shape, &host)?;
    Ok(Lease::on(call.ruby, host.keep()))
}

pub fn define(ruby: &Ruby) -> Defined {
    methods!(ruby, Native,
        "end_lease" 1..=1 => end,
        "seal" 1..=1 => |call| { ffi::seal(call.arg(0)); Ok(()) },
        "extent" 1..=1 => |call| host::lend(call.arg(0), Access::Inspect).map(|host| (host.address(), host.length())),
        "narray_over" 3..=3 => narray_over,
        "numo_in_use?" 1..=1 => |call| { upkeep::settle(call.ruby); arrays::numo_in_use(call.arg(0)) },
    )
}

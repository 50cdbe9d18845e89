//! A Ruby object that keeps something of the core's alive, such as the memory under a pointer or an NArray.

use crate::ruby::object::{Held, typed_data};
use magnus::value::ReprValue;
use magnus::{DataTypeFunctions, Ruby, Value};
use opencl_core::KeepAlive;

pub struct Lease {
    held: Held<KeepAlive>,
}

typed_data!(Lease, crate::ruby::constants::LEASE, wb_protected);
impl DataTypeFunctions for Lease {}

impl Lease {
    pub fn on(ruby: &Ruby, keep: KeepAlive) -> Value {
        let held = Held(Some(keep).into());
        ruby.wrap(Self { held }).as_value()
    }

    /// `None` once the lease has ended.
    pub fn get(&self) -> Option<KeepAlive> {
        self.held.0.borrow().clone()
    }

    pub fn end(&self) -> Option<KeepAlive> {
        self.held.0.take()
    }
}

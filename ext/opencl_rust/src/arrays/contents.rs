//! Making arrays, asking about them, and moving their elements to and from the host.

use super::compute::Term;
use super::object::{Given, RubyArray};
use super::session::{queue_for, with_session};
use crate::convert::values::FromRuby;
use crate::host_memory::{Access, lend};
use crate::ruby::error::Result;
use crate::runtime::method::Defined;
use magnus::value::ReprValue;
use magnus::{RString, Ruby, Value};
use opencl_arrays::{Array, Literal, Number, Operand, Type, checked_size};
use opencl_core::Mem;
use std::sync::Arc;

fn set(this: Value, array: Arc<Array>) -> Result<Value> {
    // The former array is dropped after the borrow ends.
    RubyArray::with(this, |it| it.array.0.replace(Some(array))).map(|_| this)
}

fn reset(ruby: &Ruby, this: Value, shape: Vec<usize>) -> Result<Value> {
    let ty = Type::from_ruby(this.class().as_value(), "")?;
    set(
        this,
        Arc::new(with_session(ruby, None, |session| {
            Array::unallocated(session, ty, &shape)
        })?),
    )
}

/// An object that was never initialized counts as empty.
fn ask<T>(this: Value, otherwise: T, question: impl FnOnce(&Array) -> T) -> Result<T> {
    RubyArray::with(this, |it| {
        it.array.0.borrow().as_deref().map_or(otherwise, question)
    })
}

fn upload(ruby: &Ruby, ty: Type, shape: Vec<usize>, from: Value) -> Result<Array> {
    // The binding reads a String's bytes as they are now, whatever is done to it later.
    let (host, may_change) = (
        lend(from, Access::Source)?,
        RString::from_value(from).is_none(),
    );
    with_session(ruby, None, |session| {
        Array::upload(session, ty, &shape, host, may_change)
    })
}

fn download(ruby: &Ruby, given: Given, to: Value) -> Result<Value> {
    let host = lend(to, Access::Target)?;
    with_session(ruby, Some(&given.array), |session| {
        given.array.download(session, host)
    })
    .map(|()| to)
}

/// An array with no dimensions, in the context of the one that it is to go `beside`, if any.
fn number(ruby: &Ruby, ty: Type, value: Literal, beside: Option<Given>) -> Result<Array> {
    with_session(ruby, beside.as_ref().map(|it| &*it.array), |session| {
        Array::new(session, &Operand::number(value.to(ty)?), ty)
    })
}

fn positions(ruby: &Ruby, ty: Type, shape: Vec<usize>) -> Result<Array> {
    with_session(ruby, None, |session| {
        Array::new(
            session,
            &Operand::positions(Type::index_for(checked_size(&shape)?), &shape),
            ty,
        )
    })
}

fn wrap(ruby: &Ruby, ty: Type, buffer: Arc<Mem>, shape: Vec<usize>) -> Result<Array> {
    with_session(ruby, None, |session| {
        Array::wrap(session, ty, &shape, buffer)
    })
}

fn cast(ruby: &Ruby, Given { array, .. }: Given, ty: Type) -> Result<Array> {
    with_session(ruby, Some(&array), |session| {
        Array::new(session, &array.operand(session)?, ty)
    })
}

fn element(ruby: &Ruby, Given { array, .. }: Given) -> Result<Number> {
    with_session(ruby, Some(&array), |session| {
        session.element(&array.operand(session)?)
    })
}

fn store(ruby: &Ruby, Given { array, value, .. }: Given, source: Term) -> Result<Value> {
    with_session(ruby, Some(&array), |session| {
        array.store(session, || source.input(session))
    })
    .map(|()| value)
}

fn evaluate(ruby: &Ruby, Given { array, value, .. }: Given) -> Result<Value> {
    with_session(ruby, Some(&array), |session| array.evaluate(session)).map(|()| value)
}

pub fn define(ruby: &Ruby) -> Defined {
    functions!(ruby,
        "queue_of" => |ruby: &Ruby, given: Given| queue_for(ruby, Some(&given.array)),
        "reset" => reset,
        "replace" => |_: &Ruby, this: Value, other: Given| set(this, other.array),
        "free" => |_: &Ruby, this: Value| Ok(ask(this, Ok(()), Array::free)??),
        "freeze" => |_: &Ruby, this: Value| ask(this, (), Array::freeze),
        "allocated?" => |_: &Ruby, this: Value| ask(this, false, Array::is_allocated),
        "contiguous?" => |_: &Ruby, this: Value| ask(this, true, Array::is_contiguous),
        "shape" => |_: &Ruby, this: Value| ask(this, Vec::new(), |it| it.shape().to_vec()),
        "ndim" => |_: &Ruby, this: Value| ask(this, 0, |it| it.shape().len()),
        "size" => |_: &Ruby, this: Value| ask(this, 0_usize, |it| it.shape().iter().product()),
        "view?" => |_: &Ruby, this: Value| RubyArray::with(this, |it| it.is_view),
        "flags" => |_: &Ruby, this: Value| RubyArray::with(this, |it| it.flags.get()),
        "set_flags" => |_: &Ruby, this: Value, flags: u32| RubyArray::with(this, |it| it.flags.set(flags)),
        "upload" => upload,
        "download" => download,
        "number" => number,
        "positions" => positions,
        "wrap" => wrap,
        "cast" => cast,
        "element" => element,
        "store" => store,
        "evaluate" => evaluate,
    )
}

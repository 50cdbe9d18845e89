//! Writing to all the elements of an array or a view.

use super::classes::{call_internal, check_cast};
use super::numbers::{element, plain_element};
use super::object::{ArrayArg, check_frozen};
use super::packing::NumberList;
use super::session::with_session;
use super::term::Term;
use crate::convert::values::FromRuby;
use crate::ruby::error::Result;
use crate::runtime::method::Defined;
use magnus::{Ruby, Value};
use opencl_arrays::host::Buffer;

fn source_term(ruby: &Ruby, this: &ArrayArg, source: Value) -> Result<Term> {
    let ty = this.array.ty();
    if let Some(number) = plain_element(ruby, source, ty)? {
        return Ok(Term::Number(number));
    }
    if let Some(term) = Term::find(source)? {
        return Ok(term);
    }
    let converted = call_internal(ruby, "Operands", "source", (this.value, source))?;
    Term::from_ruby(converted, "the source")
}

fn write(ruby: &Ruby, this: &ArrayArg, source: Term) -> Result<Value> {
    check_frozen(this.value)?;
    if let Some(ty) = source.ty() {
        check_cast(ruby, ty, this.array.ty())?;
    }
    with_session(ruby, |session| {
        this.array.store(session, || source.input(session))
    })?;
    Ok(this.value)
}

/// The buffer must have the array's type and size.
pub fn store_buffer(ruby: &Ruby, this: &ArrayArg, buffer: Buffer) -> Result<Value> {
    check_frozen(this.value)?;
    with_session(ruby, |session| {
        let source = session.host_operand(buffer, this.array.shape());
        this.array.store(session, || Ok(source.clone().into()))
    })?;
    Ok(this.value)
}

pub fn store(ruby: &Ruby, this: ArrayArg, source: Value) -> Result<Value> {
    // The Ruby side cuts or pads a list of any other shape.
    if let Some(list) = NumberList::find(source)?
        && *list.shape == *this.array.shape()
        && let Some(buffer) = list.pack(Some(this.array.ty()))?
    {
        return store_buffer(ruby, &this, buffer);
    }
    write(ruby, &this, source_term(ruby, &this, source)?)
}

fn fill(ruby: &Ruby, this: ArrayArg, value: Value) -> Result<Value> {
    let number = element(ruby, value, this.array.ty())?;
    write(ruby, &this, Term::Number(number))
}

pub fn define(ruby: &Ruby) -> Defined {
    array_methods!(ruby, class "NArray",
        "store" => store,
        "fill" => fill,
    )
}

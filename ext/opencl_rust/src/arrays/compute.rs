//! Element-wise operations and reductions.

use super::object::{Given, INPLACE};
use super::session::{compute, with_session};
use crate::convert::lists::list;
use crate::convert::values::{FromRuby, ToRuby};
use crate::ruby::error::{Error, Result};
use crate::runtime::method::{Defined, Variadic};
use magnus::{Ruby, Symbol, TryConvert, Value};
use opencl_arrays::{Array, Function, Input, Literal, Operand, Session, Type};
use std::borrow::Cow;
use std::sync::Arc;

/// An array or a number.
pub enum Term {
    Array(Arc<Array>),
    Literal(Literal),
}

impl FromRuby for Term {
    fn from_ruby(value: Value, what: &str) -> Result<Self> {
        match Given::find(value) {
            Some(given) => Ok(Self::Array(given?.array)),
            None => Literal::from_ruby(value, what).map(Self::Literal),
        }
    }
}

impl Term {
    pub fn input(&self, session: &Session) -> opencl_arrays::Result<Input> {
        match self {
            Self::Array(array) => array.operand(session).map(Input::Operand),
            Self::Literal(literal) => Ok(Input::Literal(*literal)),
        }
    }
}

pub struct Name(pub Cow<'static, str>);

impl FromRuby for Name {
    fn from_ruby(value: Value, _: &str) -> Result<Self> {
        Ok(Self(Symbol::try_convert(value)?.name()?))
    }
}

/// Gives a new array; or the first `inplace` operand of the result's type and shape, after writing to it.
fn elementwise(
    ruby: &Ruby,
    values: &[Value],
    operation: impl Fn(&Session, Vec<Input>) -> opencl_arrays::Result<Operand>,
) -> Result<Value> {
    let terms = values
        .iter()
        .map(|value| Term::from_ruby(*value, ""))
        .collect::<Result<Vec<_>>>()?;
    let arrays = || values.iter().filter_map(|value| Given::find(*value)?.ok());
    let first = arrays().next().map(|given| given.array);
    with_session(ruby, first.as_deref(), |session| {
        let result = || {
            operation(
                session,
                terms
                    .iter()
                    .map(|term| term.input(session))
                    .collect::<std::result::Result<_, _>>()?,
            )
        };
        // Which array a result belongs in is known only once there is one, so each is tried in turn.
        let mut other = None;
        for Given { value, array, .. } in arrays().filter(|given| given.flags & INPLACE != 0) {
            array.update(session, || {
                let result = result()?;
                let fits = result.ty == array.ty() && result.shape() == array.shape();
                other = (!fits).then(|| result.clone());
                Ok(fits.then_some(result.into()))
            })?;
            if other.is_none() {
                return Ok(value);
            }
        }
        let result = other.map_or_else(result, Ok)?;
        Ok(Array::new(session, &result, result.ty)?.to_ruby(ruby))
    })
}

fn apply(ruby: &Ruby, _: Value, values: &[Value]) -> Result<Value> {
    let (name, values) = values
        .split_first()
        .ok_or_else(|| Error::new(ruby.exception_arg_error(), "no operation"))?;
    let Name(name) = Name::from_ruby(*name, "")?;
    elementwise(ruby, values, |session, inputs| session.apply(&name, inputs))
}

/// Takes the line, the names, the class of the result or nil, and then the operands.
fn function(ruby: &Ruby, _: Value, values: &[Value]) -> Result<Value> {
    let [line, names, gives, values @ ..] = values else {
        return Err(Error::new(ruby.exception_arg_error(), "no line"));
    };
    let function = Arc::new(Function::new(
        String::try_convert(*line)?,
        list(*names, |name| Ok(name.to_string()))?,
    )?);
    let gives = Option::from_ruby(*gives, "")?;
    elementwise(ruby, values, |session, inputs| {
        session.apply_own(function.clone(), inputs, gives)
    })
}

fn reduce(
    ruby: &Ruby,
    name: Name,
    given: Given,
    axes: Vec<usize>,
    ty: Option<Type>,
) -> Result<Value> {
    compute(ruby, &given, |session, operand| {
        session.reduce(&name.0, &operand, &axes, ty.unwrap_or(operand.ty))
    })
}

fn locate(ruby: &Ruby, name: Name, given: Given, axes: Vec<usize>, flat: bool) -> Result<Value> {
    compute(ruby, &given, |session, operand| {
        session.locate(&name.0, &operand, &axes, flat)
    })
}

fn reduce_with(
    ruby: &Ruby,
    line: Value,
    identity: Literal,
    given: Given,
    axes: Vec<usize>,
) -> Result<Value> {
    let line = String::try_convert(line)?;
    compute(ruby, &given, |session, operand| {
        session.reduce_own(line, identity, &operand, &axes)
    })
}

pub fn define(ruby: &Ruby) -> Defined {
    functions!(ruby,
        "apply" => Variadic(apply),
        "function" => Variadic(function),
        "reduce" => reduce,
        "locate" => locate,
        "reduce_with" => reduce_with,
    )
}

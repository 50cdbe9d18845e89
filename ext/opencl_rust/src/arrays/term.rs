//! The operands of element-wise operations.

use super::classes::call_internal;
use super::numbers::literal;
use super::object::{ArrayArg, RubyArray};
use super::session::with_session;
use crate::convert::values::FromRuby;
use crate::ruby::error::{Error, Result};
use magnus::{Ruby, Value};
use opencl_arrays::{Input, Literal, Number, Operand, Session, SmallVec, Type};

pub enum Term {
    Array(ArrayArg),
    /// An array with no dimensions, whose element is at hand.
    Number(Number),
    Literal(Literal),
}

impl Term {
    /// `None` if the value is neither an array nor a plain number.
    #[inline]
    pub fn find(value: Value) -> Result<Option<Self>> {
        if let Some(number) = RubyArray::number(value) {
            return Ok(Some(Self::Number(number)));
        }
        if let Some(array) = ArrayArg::find(value)? {
            return Ok(Some(Self::Array(array)));
        }
        Ok(literal(value).map(Self::Literal))
    }

    /// The other operand of an array's operator, which may also be a Ruby Array, a Numo array or any Numeric.
    #[inline]
    pub fn beside(ruby: &Ruby, array: Value, other: Value) -> Result<Self> {
        match Self::find(other)? {
            Some(term) => Ok(term),
            None => {
                let converted = call_internal(ruby, "Operands", "for", (array, other))?;
                Self::from_ruby(converted, "an operand")
            }
        }
    }

    /// A literal has none.
    pub fn ty(&self) -> Option<Type> {
        match self {
            Self::Array(given) => Some(given.array.ty()),
            Self::Number(number) => Some(number.ty),
            Self::Literal(_) => None,
        }
    }

    pub fn shape(&self) -> &[usize] {
        match self {
            Self::Array(given) => given.array.shape(),
            Self::Number(_) | Self::Literal(_) => &[],
        }
    }

    #[inline]
    pub fn input(&self, session: &Session) -> opencl_arrays::Result<Input> {
        match self {
            Self::Array(given) => given.array.operand(session).map(Input::Operand),
            Self::Number(number) => Ok(Input::Operand(Operand::number(*number))),
            Self::Literal(literal) => Ok(Input::Literal(*literal)),
        }
    }
}

impl FromRuby for Term {
    #[inline]
    fn from_ruby(value: Value, _: &str) -> Result<Self> {
        Self::find(value)?.ok_or_else(|| Error::wrong_type(value, "an array or a number"))
    }
}

/// The values must be a method's arguments, which keeps them alive.
pub fn terms(values: &[Value]) -> Result<SmallVec<Term>> {
    let terms = values
        .iter()
        .map(|value| Term::from_ruby(*value, "an operand"));
    terms.collect()
}

/// Runs `work` on the present values of the terms.
#[inline]
pub fn with_inputs<T>(
    ruby: &Ruby,
    terms: &[Term],
    work: impl FnOnce(&Session, &[Input]) -> opencl_arrays::Result<T>,
) -> Result<T> {
    with_session(ruby, |session| {
        read_inputs(session, terms, |inputs| work(session, inputs))
    })
}

/// Inputs are large, so those of the usual operations are made in place, and never moved into a list.
#[inline]
pub fn read_inputs<T>(
    session: &Session,
    terms: &[Term],
    work: impl FnOnce(&[Input]) -> opencl_arrays::Result<T>,
) -> opencl_arrays::Result<T> {
    match terms {
        [only] => work(&[only.input(session)?]),
        [left, right] => work(&[left.input(session)?, right.input(session)?]),
        _ => {
            let inputs = terms.iter().map(|term| term.input(session));
            work(&inputs.collect::<opencl_arrays::Result<Vec<_>>>()?)
        }
    }
}

//! Element-wise operations: the public operators, which honour `inplace`, and pure ones for the Ruby side.

use super::classes::{class_of, refusal};
use super::creation::cast;
use super::numbers::type_with_literal;
use super::object::{ArrayArg, RubyArray};
use super::session::with_session;
use super::term::{Term, read_inputs, terms, with_inputs};
use crate::convert::lists::list;
use crate::convert::values::{FromRuby, ToRuby};
use crate::ruby::error::{Error, Result};
use crate::runtime::method::{Defined, Variadic};
use magnus::{RString, Ruby, Symbol, TryConvert, Value};
use opencl_arrays::ops::Op;
use opencl_arrays::{Array, Kind, Type};

/// A new array with the result.
pub fn apply(ruby: &Ruby, op: Op, terms: &[Term]) -> Result<Array> {
    with_inputs(ruby, terms, |session, inputs| {
        let result = session.apply(op, inputs)?;
        Array::new(session, &result, result.ty)
    })
}

/// Gives a new array; or the first `inplace` operand of the result's type and shape, after writing to it.
pub fn operate(ruby: &Ruby, op: Op, terms: &[Term]) -> Result<Value> {
    for term in terms {
        if let Term::Array(target) = term
            && target.flags.inplace
            && write_if_fitting(ruby, op, terms, target)?
        {
            return Ok(target.value);
        }
    }
    Ok(apply(ruby, op, terms)?.to_ruby(ruby))
}

fn write_if_fitting(ruby: &Ruby, op: Op, terms: &[Term], target: &ArrayArg) -> Result<bool> {
    let array = &target.array;
    let mut fits = false;
    with_session(ruby, |session| {
        array.update(session, || {
            let result = read_inputs(session, terms, |inputs| session.apply(op, inputs))?;
            fits = result.ty == array.ty() && result.shape() == array.shape();
            Ok(fits.then(|| result.into()))
        })
    })?;
    Ok(fits)
}

fn binary(ruby: &Ruby, op: Op, this: Value, other: Value) -> Result<Value> {
    let left = Term::from_ruby(this, "the receiver")?;
    let right = Term::beside(ruby, this, other)?;
    operate(ruby, op, &[left, right])
}

/// The other operand of a Bit array is cast to bits.
fn logical(ruby: &Ruby, op: Op, this: Value, other: Value) -> Result<Value> {
    let bits = cast(ruby, class_of(ruby, Type::Bit), other)?;
    binary(ruby, op, this, bits)
}

fn coerce(ruby: &Ruby, this: ArrayArg, other: Value) -> Result<(Value, Value)> {
    let left = match Term::beside(ruby, this.value, other)? {
        Term::Array(given) => given.value,
        Term::Number(number) => RubyArray::of_number(class_of(ruby, number.ty), number),
        Term::Literal(literal) => {
            let ty = type_with_literal(this.array.ty(), literal);
            RubyArray::of_number(class_of(ruby, ty), literal.to(ty)?)
        }
    };
    Ok((left, this.value))
}

/// Takes the name of the operation, and then the operands.
fn apply_named(ruby: &Ruby, _: Value, args: &[Value]) -> Result<Array> {
    let [name, operands @ ..] = args else {
        return Err(refusal(Kind::Argument, "no operation is named"));
    };
    let name = Symbol::try_convert(*name)?.name()?;
    let Some(op) = Op::named(&name) else {
        return Err(refusal(Kind::Argument, format!("no operation {name}")));
    };
    apply(ruby, op, &terms(operands)?)
}

/// A line of OpenCL C of the program's.
pub struct Line(pub String);

impl FromRuby for Line {
    fn from_ruby(value: Value, _: &str) -> Result<Self> {
        let text = RString::try_convert(value).map_err(|_| Error::wrong_type(value, "OpenCL C"))?;
        Ok(Self(text.to_string()?))
    }
}

/// Takes the line, the names, the class of the result or nil, and then the operands.
fn apply_line(ruby: &Ruby, _: Value, args: &[Value]) -> Result<Array> {
    let [line, names, result_type, operands @ ..] = args else {
        return Err(refusal(Kind::Argument, "no line is given"));
    };
    let Line(line) = Line::from_ruby(*line, "the line")?;
    let names = list(*names, |name| Ok(name.to_string()))?;
    let result_type = Option::from_ruby(*result_type, "the type")?;
    with_inputs(ruby, &terms(operands)?, |session, inputs| {
        let result = session.apply_custom(&line, &names, inputs, result_type)?;
        Array::new(session, &result, result.ty)
    })
}

macro_rules! unary_operators {
    ($ruby:ident, $kind:ident $owner:literal, $($name:literal => $op:ident),* $(,)?) => {
        array_methods!($ruby, $kind $owner,
            $($name => |ruby: &Ruby, this: Term| operate(ruby, Op::$op, &[this]),)*)
    };
}

macro_rules! binary_operators {
    ($ruby:ident, $kind:ident $owner:literal, $function:ident, $($name:literal => $op:ident),* $(,)?) => {
        array_methods!($ruby, $kind $owner,
            $($name => |ruby: &Ruby, this: Value, other: Value| $function(ruby, Op::$op, this, other),)*)
    };
}

pub fn define(ruby: &Ruby) -> Defined {
    unary_operators!(ruby, module "Numbers",
        "-@" => Neg, "abs" => Abs, "reciprocal" => Reciprocal, "square" => Square, "sign" => Sign)?;
    binary_operators!(ruby, module "Numbers", binary,
        "+" => Add, "-" => Sub, "*" => Mul, "/" => Div, "**" => Pow, "eq" => Eq, "ne" => Ne)?;
    binary_operators!(ruby, module "Reals", binary,
        "%" => Rem, "gt" => Gt, "ge" => Ge, "lt" => Lt, "le" => Le)?;
    unary_operators!(ruby, module "Integers", "~" => Not)?;
    binary_operators!(ruby, module "Integers", binary,
        "&" => And, "|" => Or, "^" => Xor, "<<" => Shl, ">>" => Shr)?;
    unary_operators!(ruby, module "Inexact",
        "floor" => Floor, "ceil" => Ceil, "round" => Round, "trunc" => Trunc, "rint" => Rint,
        "isnan" => IsNan, "isinf" => IsInf, "isposinf" => IsPosInf, "isneginf" => IsNegInf, "isfinite" => IsFinite)?;
    binary_operators!(ruby, module "Inexact", binary, "copysign" => Copysign, "nearly_eq" => NearlyEq)?;
    unary_operators!(ruby, module "Floats", "signbit" => Signbit)?;
    unary_operators!(ruby, module "Complexes",
        "real" => Real, "imag" => Imag, "arg" => Arg, "conj" => Conj, "im" => TimesI)?;
    unary_operators!(ruby, class "Bit", "~" => Not)?;
    binary_operators!(ruby, class "Bit", logical, "&" => And, "|" => Or, "^" => Xor, "eq" => Eq)?;
    array_methods!(ruby, class "NArray", "coerce" => coerce,)?;
    functions!(ruby,
        "apply" => Variadic(apply_named),
        "function" => Variadic(apply_line),
    )
}

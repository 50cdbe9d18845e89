//! The functions of `NMath`, and of the `Math` module of each float and complex type.

use super::classes::{NARRAY, class_of, constant, is_same, refusal};
use super::creation::cast;
use super::numbers::type_of_literal;
use super::operators::operate;
use super::term::{Term, with_inputs};
use crate::convert::values::FromRuby;
use crate::ruby::error::Result;
use crate::runtime::method::Defined;
use magnus::value::{Lazy, ReprValue};
use magnus::{RModule, Ruby, Value};
use opencl_arrays::ops::Op;
use opencl_arrays::{Array, Kind, Type};

static NMATH: Lazy<RModule> = Lazy::new(|ruby| constant(ruby, "NMath"));
static TYPED_MODULES: [(Type, Lazy<RModule>); 4] = [
    (
        Type::SFloat,
        Lazy::new(|ruby| constant(ruby, "SFloat::Math")),
    ),
    (
        Type::DFloat,
        Lazy::new(|ruby| constant(ruby, "DFloat::Math")),
    ),
    (
        Type::SComplex,
        Lazy::new(|ruby| constant(ruby, "SComplex::Math")),
    ),
    (
        Type::DComplex,
        Lazy::new(|ruby| constant(ruby, "DComplex::Math")),
    ),
];

/// The type of `NArray.cast(value)`.
fn array_type(ruby: &Ruby, value: Value) -> Result<Type> {
    match Term::find(value)? {
        Some(Term::Array(given)) => Ok(given.array.ty()),
        Some(Term::Number(number)) => Ok(number.ty),
        Some(Term::Literal(literal)) => Ok(type_of_literal(literal)),
        None => {
            let class = ruby.get_inner(&NARRAY).funcall("array_type", (value,))?;
            Type::from_ruby(class, "a type")
        }
    }
}

/// The type that a module computes in. That of `NMath` follows from the arguments.
fn working_type(ruby: &Ruby, module: Value, args: &[Value]) -> Result<Type> {
    for (ty, typed) in &TYPED_MODULES {
        if is_same(module, ruby.get_inner(typed)) {
            return Ok(*ty);
        }
    }
    let mut ty = Type::Bit;
    for value in args {
        ty = ty.promote(array_type(ruby, *value)?);
    }
    if ty == Type::Bit {
        let text = "NMath does not take Bit arrays; cast to a float type first";
        return Err(refusal(Kind::Type, text));
    }
    Ok(if ty.is_integer() { Type::DFloat } else { ty })
}

fn term(ruby: &Ruby, ty: Type, value: Value) -> Result<Term> {
    Term::from_ruby(cast(ruby, class_of(ruby, ty), value)?, "an argument")
}

fn unary(ruby: &Ruby, op: Op, module: Value, x: Value) -> Result<Value> {
    let ty = working_type(ruby, module, &[x])?;
    operate(ruby, op, &[term(ruby, ty, x)?])
}

fn binary(ruby: &Ruby, op: Op, module: Value, x: Value, y: Value) -> Result<Value> {
    let ty = working_type(ruby, module, &[x, y])?;
    operate(ruby, op, &[term(ruby, ty, x)?, term(ruby, ty, y)?])
}

fn frexp(ruby: &Ruby, module: Value, x: Value) -> Result<(Array, Array)> {
    let ty = working_type(ruby, module, &[x])?;
    with_inputs(ruby, &[term(ruby, ty, x)?], |session, inputs| {
        let parts = [
            session.apply(Op::Mantissa, inputs)?,
            session.apply(Op::Exponent, inputs)?,
        ];
        session.evaluate_all(&parts)?;
        let [mantissa, exponent] = parts;
        Ok((
            Array::new(session, &mantissa, mantissa.ty)?,
            Array::new(session, &exponent, exponent.ty)?,
        ))
    })
}

macro_rules! module_functions {
    ($module:ident, $($rows:tt)*) => {
        methods!(@ $module, magnus::Object::define_singleton_method, true, $($rows)*)
    };
}

macro_rules! unary_functions {
    ($module:ident, $($name:literal => $op:ident),* $(,)?) => {
        module_functions!($module, $($name => |ruby: &Ruby, this: Value, x: Value| unary(ruby, Op::$op, this, x),)*)
    };
}

fn define_for_all(module: RModule) -> Defined {
    unary_functions!(module,
        "sqrt" => Sqrt, "cbrt" => Cbrt, "exp" => Exp, "exp2" => Exp2, "exp10" => Exp10,
        "log" => Log, "log2" => Log2, "log10" => Log10,
        "sin" => Sin, "cos" => Cos, "tan" => Tan, "asin" => Asin, "acos" => Acos, "atan" => Atan,
        "sinh" => Sinh, "cosh" => Cosh, "tanh" => Tanh, "asinh" => Asinh, "acosh" => Acosh, "atanh" => Atanh,
        "sinc" => Sinc,
    )
}

fn define_for_floats(module: RModule) -> Defined {
    unary_functions!(module, "expm1" => Expm1, "log1p" => Log1p, "erf" => Erf, "erfc" => Erfc)?;
    module_functions!(module,
        "atan2" => |ruby: &Ruby, this: Value, x: Value, y: Value| binary(ruby, Op::Atan2, this, x, y),
        "hypot" => |ruby: &Ruby, this: Value, x: Value, y: Value| binary(ruby, Op::Hypot, this, x, y),
        "ldexp" => |ruby: &Ruby, this: Value, x: Value, y: Value| binary(ruby, Op::Ldexp, this, x, y),
        "frexp" => frexp,
    )
}

pub fn define(ruby: &Ruby) -> Defined {
    define_for_all(ruby.get_inner(&NMATH))?;
    define_for_floats(ruby.get_inner(&NMATH))?;
    for (ty, module) in &TYPED_MODULES {
        define_for_all(ruby.get_inner(module))?;
        if ty.is_float() {
            define_for_floats(ruby.get_inner(module))?;
        }
    }
    Ok(())
}

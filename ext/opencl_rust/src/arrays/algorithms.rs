//! Scans, sorts, selections, products and random numbers.

use super::object::Given;
use super::session::{compute, with_session};
use crate::convert::values::FromRuby;
use crate::ruby::error::{Error, Result};
use crate::runtime::method::Defined;
use magnus::{Ruby, Symbol, TryConvert, Value};
use opencl_arrays::algorithms::{Combine, adapters as algorithms};
use opencl_arrays::ops::Distribution;
use opencl_arrays::{Array, Literal, Type};

/// From `:+`, `:*` or a line of OpenCL C.
impl FromRuby for Combine {
    fn from_ruby(value: Value, _: &str) -> Result<Self> {
        match Symbol::from_value(value)
            .map(Symbol::name)
            .transpose()?
            .as_deref()
        {
            Some("+") => Ok(Self::Add { skip_nan: false }),
            Some("*") => Ok(Self::Multiply { skip_nan: false }),
            Some(_) => Err(Error::wrong_type(value, ":+, :* or a line of OpenCL C")),
            None => Ok(Self::Line(String::try_convert(value)?)),
        }
    }
}

fn scan(ruby: &Ruby, combine: Combine, given: Given, axis: usize) -> Result<Value> {
    compute(ruby, &given, |session, operand| {
        algorithms::scan(session, &combine, &operand, axis)
    })
}

fn sort(ruby: &Ruby, given: Given) -> Result<Value> {
    compute(ruby, &given, |session, operand| {
        algorithms::sort(session, &operand)
    })
}

fn argsort(ruby: &Ruby, given: Given) -> Result<Value> {
    compute(ruby, &given, |session, operand| {
        algorithms::argsort(session, &operand)
    })
}

fn median(ruby: &Ruby, given: Given, keep_nan: bool) -> Result<Value> {
    compute(ruby, &given, |session, operand| {
        algorithms::median(session, &operand, keep_nan)
    })
}

fn positions_where(ruby: &Ruby, mask: Given, wanted: bool) -> Result<Value> {
    compute(ruby, &mask, |session, operand| {
        algorithms::positions_where(session, &operand, wanted)
    })
}

fn bincount(ruby: &Ruby, given: Given, weights: Option<Given>, bins: usize) -> Result<Value> {
    compute(ruby, &given, |session, operand| {
        let weights = weights
            .map(|weights| weights.array.operand(session))
            .transpose()?;
        algorithms::bincount(session, &operand, weights.as_ref(), bins)
    })
}

fn product(ruby: &Ruby, left: Given, right: Given) -> Result<Value> {
    compute(ruby, &left, |session, left| {
        algorithms::product(session, &left, &right.array.operand(session)?)
    })
}

/// `stream` is the seed and the number of the call.
fn random(
    ruby: &Ruby,
    ty: Type,
    shape: Vec<usize>,
    normal: bool,
    p: Literal,
    q: Literal,
    stream: Vec<u64>,
) -> Result<Array> {
    let stream = stream
        .try_into()
        .map_err(|_| Error::new(ruby.exception_arg_error(), "a stream is two numbers"))?;
    with_session(ruby, None, |session| {
        let (p, q) = (p.to(ty)?, q.to(ty)?);
        let distribution = match normal {
            true => Distribution::Normal {
                mean: p,
                deviation: q,
            },
            false => Distribution::Uniform { low: p, high: q },
        };
        Array::new(
            session,
            &algorithms::random(session, ty, &shape, distribution, stream)?,
            ty,
        )
    })
}

pub fn define(ruby: &Ruby) -> Defined {
    functions!(ruby,
        "scan" => scan,
        "sort" => sort,
        "argsort" => argsort,
        "median" => median,
        "where" => positions_where,
        "bincount" => bincount,
        "product" => product,
        "random" => random,
    )
}

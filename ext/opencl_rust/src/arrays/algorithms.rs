//! Scans, sorts, selections and random numbers, which the Ruby side gives Numo's arguments.

use super::object::ArrayArg;
use super::operators::Line;
use super::session::{compute, with_session};
use crate::convert::values::ToRuby;
use crate::ruby::error::Result;
use crate::runtime::method::Defined;
use magnus::{IntoValue, Ruby, TryConvert, Value};
use opencl_arrays::algorithms::Combine;
use opencl_arrays::ops::Distribution;
use opencl_arrays::{Array, Literal, Type};

fn scan(ruby: &Ruby, combine: Combine, this: ArrayArg, axis: usize) -> Result<Value> {
    compute(ruby, &this, |session, operand| {
        session.scan(&combine, &operand, axis)
    })
}

fn cumsum(ruby: &Ruby, this: ArrayArg, axis: usize, nan: bool) -> Result<Value> {
    let skip_nan = nan && this.array.ty().real().is_float();
    scan(ruby, Combine::Add { skip_nan }, this, axis)
}

fn cumprod(ruby: &Ruby, this: ArrayArg, axis: usize, nan: bool) -> Result<Value> {
    let skip_nan = nan && this.array.ty().real().is_float();
    scan(ruby, Combine::Multiply { skip_nan }, this, axis)
}

fn scan_by_line(ruby: &Ruby, Line(line): Line, this: ArrayArg, axis: usize) -> Result<Value> {
    scan(ruby, Combine::Line(line), this, axis)
}

fn sort(ruby: &Ruby, this: ArrayArg) -> Result<Value> {
    compute(ruby, &this, |session, operand| session.sort(&operand))
}

fn argsort(ruby: &Ruby, this: ArrayArg) -> Result<Value> {
    compute(ruby, &this, |session, operand| session.argsort(&operand))
}

fn median(ruby: &Ruby, this: ArrayArg, keep_nan: bool) -> Result<Value> {
    compute(ruby, &this, |session, operand| {
        session.median(&operand, keep_nan)
    })
}

fn positions_where(ruby: &Ruby, mask: ArrayArg, wanted: bool) -> Result<Value> {
    compute(ruby, &mask, |session, operand| {
        session.positions_where(&operand, wanted)
    })
}

/// The least and the greatest element.
fn integer_range(ruby: &Ruby, this: ArrayArg) -> Result<Value> {
    let range = with_session(ruby, |session| {
        session.integer_range(&this.array.operand(session)?)
    })?;
    Ok(range.into_value_with(ruby))
}

fn bincount(ruby: &Ruby, this: ArrayArg, weights: Option<ArrayArg>, bins: usize) -> Result<Value> {
    compute(ruby, &this, |session, operand| {
        let weights = weights.map(|weights| weights.array.operand(session));
        session.bincount(&operand, weights.transpose()?.as_ref(), bins)
    })
}

/// `stream` is an Array of the seed and the number of the call.
fn random(
    ruby: &Ruby,
    ty: Type,
    shape: &[usize],
    distribution: Distribution,
    stream: Value,
) -> Result<Value> {
    let stream = <[u64; 2]>::try_convert(stream)?;
    let array = with_session(ruby, |session| {
        let values = session.random(ty, shape, distribution, stream)?;
        Array::new(session, &values, ty)
    })?;
    Ok(array.to_ruby(ruby))
}

fn uniform(
    ruby: &Ruby,
    ty: Type,
    shape: Vec<usize>,
    low: Literal,
    high: Literal,
    stream: Value,
) -> Result<Value> {
    let distribution = Distribution::Uniform {
        low: low.to(ty)?,
        high: high.to(ty)?,
    };
    random(ruby, ty, &shape, distribution, stream)
}

fn normal(
    ruby: &Ruby,
    ty: Type,
    shape: Vec<usize>,
    mean: Literal,
    deviation: Literal,
    stream: Value,
) -> Result<Value> {
    let distribution = Distribution::Normal {
        mean: mean.to(ty)?,
        deviation: deviation.to(ty)?,
    };
    random(ruby, ty, &shape, distribution, stream)
}

pub fn define(ruby: &Ruby) -> Defined {
    functions!(ruby,
        "cumsum" => cumsum,
        "cumprod" => cumprod,
        "scan_with" => scan_by_line,
        "sort" => sort,
        "argsort" => argsort,
        "median" => median,
        "where" => positions_where,
        "integer_range" => integer_range,
        "bincount" => bincount,
        "uniform" => uniform,
        "normal" => normal,
    )
}

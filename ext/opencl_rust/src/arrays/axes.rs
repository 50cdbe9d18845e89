//! The arguments of a reduction, and the shape of its result.

use super::classes::{call_internal, refusal};
use super::numbers::{describe, exact_integer};
use super::object::ArrayArg;
use super::ranges::Range;
use crate::convert::values::{FromRuby, ToRuby};
use crate::ruby::error::{Error, Result};
use crate::runtime::method::{Defined, Variadic};
use magnus::value::{LazyId, ReprValue};
use magnus::{Fixnum, RArray, RHash, Ruby, TryConvert, Value};
use opencl_arrays::{Array, Kind, Number, Operand, Session, SmallVec};
use std::fmt::Display;

static AXIS: LazyId = LazyId::new("axis");
static KEEPDIMS: LazyId = LazyId::new("keepdims");
static NAN: LazyId = LazyId::new("nan");
static DDOF: LazyId = LazyId::new("ddof");

/// The keywords of every reduction.
pub static KEYWORDS: [&LazyId; 3] = [&AXIS, &KEEPDIMS, &NAN];
pub static VARIANCE_KEYWORDS: [&LazyId; 4] = [&AXIS, &KEEPDIMS, &NAN, &DDOF];

/// The values of the keywords that are named. Those that the call left out are nil.
fn keywords(ruby: &Ruby, given: RHash, names: &[&LazyId]) -> Result<[Value; 4]> {
    let ids = names.iter().map(|name| LazyId::get_inner_with(name, ruby));
    let mut values = [ruby.qnil().as_value(); 4];
    let mut unread = given.len();
    for (slot, id) in values.iter_mut().zip(ids.clone()) {
        if unread > 0
            && let Some(value) = given.get(id)
        {
            *slot = value;
            unread -= 1;
        }
    }
    if unread > 0 {
        let keys: Value = given.funcall("keys", ())?;
        let unknown: RArray = keys.funcall("-", (ruby.ary_from_iter(ids),))?;
        let text = format!("unknown keyword: {}", describe(ruby, unknown.entry(0)?)?);
        return Err(refusal(Kind::Argument, text));
    }
    Ok(values)
}

#[cold]
fn no_axis(axis: impl Display, ndim: usize, kind: Kind) -> Error {
    refusal(
        kind,
        format!("axis {axis} is not an axis of an array with {ndim} dimensions"),
    )
}

/// A negative axis counts from the last. Numo's methods differ in the `kind` of error for one that does not exist.
pub fn axis_from_first(axis: i64, ndim: usize, kind: Kind) -> Result<usize> {
    let end = ndim as i64;
    if !(-end..end).contains(&axis) {
        return Err(no_axis(axis, ndim, kind));
    }
    Ok(axis.rem_euclid(end) as usize)
}

/// A bit for each axis that a number or a Range names.
fn axis_bits(ruby: &Ruby, axis: Value, ndim: usize) -> Result<u64> {
    if Fixnum::from_value(axis).is_none()
        && let Some(range) = Range::find(ruby, axis)?
    {
        let axes = range.on_axis(ndim)?.positions();
        return Ok(axes.fold(0, |bits, axis| bits | 1 << axis));
    }
    match exact_integer(ruby, axis)? {
        Some(axis) => Ok(1 << axis_from_first(axis, ndim, Kind::Dimension)?),
        None => Err(no_axis(describe(ruby, axis)?, ndim, Kind::Dimension)),
    }
}

/// The axes in ascending order, from the arguments or the keyword. By default they are the marked ones, or else all.
fn axes(
    ruby: &Ruby,
    shape: &[usize],
    marked_axes: u64,
    args: &[Value],
    keyword: Value,
) -> Result<SmallVec<usize>> {
    if shape.contains(&0) {
        let text = "cannot work along the axes of an empty array";
        return Err(refusal(Kind::Shape, text));
    }
    if keyword.to_bool() && !args.is_empty() {
        let text = "give the axes as arguments or as axis:, not both";
        return Err(refusal(Kind::Argument, text));
    }
    let ndim = shape.len();
    let mut named = None;
    let mut add = |axis| -> Result<()> {
        *named.get_or_insert(0) |= axis_bits(ruby, axis, ndim)?;
        Ok(())
    };
    for axis in args {
        add(*axis)?;
    }
    if let Some(list) = RArray::from_value(keyword) {
        for position in 0..list.len() {
            add(list.entry(position as isize)?)?;
        }
    } else if keyword.to_bool() {
        add(keyword)?;
    }
    let default = if marked_axes == 0 {
        u64::MAX
    } else {
        marked_axes
    };
    let bits = named.unwrap_or(default);
    Ok((0..ndim).filter(|axis| bits >> axis & 1 == 1).collect())
}

/// What the caller of a reduction has asked for.
pub struct Request {
    pub axes: SmallVec<usize>,
    pub keepdims: bool,
    /// Whether sums leave NaN out, and whether extremes are NaN if there is one.
    pub nan: bool,
    /// What a variance takes from the number of elements before it divides.
    pub ddof: f64,
    /// Whether the call had neither axes nor `keepdims`.
    pub is_plain: bool,
}

impl Request {
    pub fn parse(
        ruby: &Ruby,
        shape: &[usize],
        marked_axes: u64,
        mut args: &[Value],
        names: &[&LazyId],
    ) -> Result<Self> {
        let mut values = [ruby.qnil().as_value(); 4];
        if let [positional @ .., last] = args
            && let Some(given) = RHash::from_value(*last)
        {
            values = keywords(ruby, given, names)?;
            args = positional;
        }
        let [axis, keepdims, nan, ddof] = values;
        let ddof = match Fixnum::from_value(ddof) {
            Some(whole) => whole.to_i64() as f64,
            None if ddof.is_nil() => 1.0,
            None => f64::try_convert(call_internal(ruby, "Elements", "real", (ddof,))?)?,
        };
        Ok(Self {
            axes: axes(ruby, shape, marked_axes, args, axis)?,
            keepdims: keepdims.to_bool(),
            nan: nan.to_bool(),
            ddof,
            is_plain: args.is_empty() && !axis.to_bool() && !keepdims.to_bool(),
        })
    }

    pub fn gives_number(&self, result: &Operand) -> bool {
        let ndim = result.shape().len();
        self.axes.len() == ndim && (ndim == 0 || !self.keepdims)
    }

    /// What the caller gets for a result that has the reduced axes at length 1.
    pub fn finish(&self, session: &Session, result: &Operand) -> opencl_arrays::Result<Reduced> {
        if self.gives_number(result) {
            session.element(result).map(Reduced::Number)
        } else {
            self.finish_as_array(session, result).map(Reduced::Array)
        }
    }

    pub fn finish_as_array(
        &self,
        session: &Session,
        result: &Operand,
    ) -> opencl_arrays::Result<Array> {
        if self.keepdims {
            return Array::new(session, result, result.ty);
        }
        let lengths = result.shape().iter().enumerate();
        let kept = lengths.filter(|(axis, _)| !self.axes.contains(axis));
        let shape: SmallVec<_> = kept.map(|(_, length)| *length).collect();
        Array::new(session, &session.reshape(result, &shape)?, result.ty)
    }
}

pub enum Reduced {
    Number(Number),
    Array(Array),
}

impl ToRuby for Reduced {
    fn to_ruby(self, ruby: &Ruby) -> Value {
        match self {
            Self::Number(number) => number.to_ruby(ruby),
            Self::Array(array) => array.to_ruby(ruby),
        }
    }
}

/// Takes the array, the value of `axis:`, and then the axes that were arguments.
fn list_axes(ruby: &Ruby, _: Value, args: &[Value]) -> Result<RArray> {
    let [array, keyword, args @ ..] = args else {
        return Err(refusal(Kind::Argument, "no array is given"));
    };
    let ArrayArg { array, flags, .. } = ArrayArg::from_ruby(*array, "the array")?;
    let axes = axes(ruby, array.shape(), flags.marked_axes, args, *keyword)?;
    Ok(ruby.ary_from_iter(axes))
}

pub fn define(ruby: &Ruby) -> Defined {
    functions!(ruby, "axes" => Variadic(list_axes),)
}

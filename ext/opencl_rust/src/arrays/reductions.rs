//! Sums, products, extremes and counts along axes.

use super::axes::{KEYWORDS, Reduced, Request};
use super::classes::refusal;
use super::object::ArrayArg;
use super::operators::Line;
use super::session::{compute, with_session};
use super::term::{Term, with_inputs};
use crate::convert::values::{FromRuby, ToRuby};
use crate::ruby::error::Result;
use crate::runtime::method::{Defined, Variadic};
use magnus::value::LazyId;
use magnus::{Ruby, Value};
use opencl_arrays::ops::{Op, Reduction};
use opencl_arrays::types::TypeKind;
use opencl_arrays::{Input, Kind, Literal, Operand, Session, Type, broadcast_shapes};

/// The elements that a method reduces, with what its caller has asked for.
pub struct Reducing<'a, 'r> {
    pub session: &'a Session<'r>,
    pub values: Operand,
    pub request: Request,
}

pub type Computed<T = Operand> = opencl_arrays::Result<T>;

/// Runs the `body` of a method that takes axes and the keywords `names`.
pub fn reduce_with_keywords<T>(
    ruby: &Ruby,
    this: Value,
    args: &[Value],
    names: &[&LazyId],
    body: fn(&Reducing) -> Computed<T>,
) -> Result<T> {
    let this = ArrayArg::from_ruby(this, "the receiver")?;
    let array = &this.array;
    let mut request = Request::parse(ruby, array.shape(), this.flags.marked_axes, args, names)?;
    request.nan &= array.ty().real().is_float();
    with_session(ruby, |session| {
        body(&Reducing {
            session,
            values: array.operand(session)?,
            request,
        })
    })
}

pub fn reduce<T>(
    ruby: &Ruby,
    this: Value,
    args: &[Value],
    body: fn(&Reducing) -> Computed<T>,
) -> Result<T> {
    reduce_with_keywords(ruby, this, args, &KEYWORDS, body)
}

/// The type of sums and products: integers have 64 bits.
pub fn wide(ty: Type) -> Type {
    match ty.kind() {
        TypeKind::Bit | TypeKind::Signed => Type::Int64,
        TypeKind::Unsigned => Type::UInt64,
        TypeKind::Float | TypeKind::Complex => ty,
    }
}

/// The `values`, with `instead` wherever `tested` is NaN.
fn replace_nan(session: &Session, tested: &Operand, values: Operand, instead: i128) -> Computed {
    let is_nan = session.apply(Op::IsNan, &[tested.clone().into()])?;
    session.apply(Op::Select, &[is_nan.into(), instead.into(), values.into()])
}

impl Reducing<'_, '_> {
    pub fn unary(&self, op: Op, operand: &Operand) -> Computed {
        self.session.apply(op, &[operand.clone().into()])
    }

    pub fn binary(&self, op: Op, left: Operand, right: impl Into<Input>) -> Computed {
        self.session.apply(op, &[left.into(), right.into()])
    }

    pub fn reduce(&self, reduction: Reduction, operand: &Operand, ty: Type) -> Computed {
        self.session
            .reduce(reduction, operand, &self.request.axes, ty)
    }

    /// A sum or a product of `terms`, one for each element. With `nan: true`, those of NaN elements are left out.
    pub fn accumulate(&self, reduction: Reduction, terms: &Operand, ty: Type) -> Computed {
        if !self.request.nan {
            return self.reduce(reduction, terms, ty);
        }
        let identity = i128::from(reduction == Reduction::Prod);
        let terms = replace_nan(self.session, &self.values, terms.clone(), identity)?;
        self.reduce(reduction, &terms, ty)
    }

    pub fn finish(&self, result: &Operand) -> Computed<Reduced> {
        self.request.finish(self.session, result)
    }

    fn total(&self, reduction: Reduction) -> Computed<Reduced> {
        self.finish(&self.accumulate(reduction, &self.values, wide(self.values.ty))?)
    }

    fn minimum(&self) -> Reduction {
        if self.request.nan {
            Reduction::MinNan
        } else {
            Reduction::Min
        }
    }

    fn maximum(&self) -> Reduction {
        if self.request.nan {
            Reduction::MaxNan
        } else {
            Reduction::Max
        }
    }

    fn extreme(&self, reduction: Reduction) -> Computed {
        self.reduce(reduction, &self.values, self.values.ty)
    }

    /// Where the extreme is: in the whole array if `flat`, else along the axes.
    fn locate(&self, reduction: Reduction, flat: bool) -> Computed<Reduced> {
        let axes = &self.request.axes;
        self.finish(&self.session.locate(reduction, &self.values, axes, flat)?)
    }

    fn ptp(&self) -> Computed<Reduced> {
        let max = self.extreme(self.maximum())?;
        let min = self.extreme(self.minimum())?;
        self.finish(&self.binary(Op::Sub, max, min)?)
    }

    fn minmax(&self) -> Computed<(Reduced, Reduced)> {
        let extremes = [self.extreme(self.minimum())?, self.extreme(self.maximum())?];
        self.session.evaluate_all(&extremes)?;
        Ok((self.finish(&extremes[0])?, self.finish(&extremes[1])?))
    }

    fn count(&self, bits: &Operand) -> Computed<Reduced> {
        self.finish(&self.reduce(Reduction::Sum, bits, Type::Int64)?)
    }

    /// Whether the `reduction` of the bits is `wanted`.
    fn test(&self, reduction: Reduction, wanted: bool) -> Computed<Answer> {
        let mut bits = self.extreme(reduction)?;
        if self.request.is_plain && self.request.gives_number(&bits) {
            let is_set = self.session.element(&bits)?.to_i128() != 0;
            return Ok(Answer::Boolean(is_set == wanted));
        }
        if !wanted {
            bits = self.unary(Op::Not, &bits)?;
        }
        let array = self.request.finish_as_array(self.session, &bits)?;
        Ok(Answer::Reduced(Reduced::Array(array)))
    }
}

enum Answer {
    Boolean(bool),
    Reduced(Reduced),
}

impl ToRuby for Answer {
    fn to_ruby(self, ruby: &Ruby) -> Value {
        match self {
            Self::Boolean(boolean) => boolean.to_ruby(ruby),
            Self::Reduced(reduced) => reduced.to_ruby(ruby),
        }
    }
}

/// As [`reduce`], for the methods of Bit. Unlike the others, they have an answer for an empty array.
fn reduce_bits<T: ToRuby>(
    ruby: &Ruby,
    this: Value,
    args: &[Value],
    if_empty: impl ToRuby,
    body: fn(&Reducing) -> Computed<T>,
) -> Result<Value> {
    if ArrayArg::from_ruby(this, "the receiver")?
        .array
        .shape()
        .contains(&0)
    {
        return Ok(if_empty.to_ruby(ruby));
    }
    Ok(reduce(ruby, this, args, body)?.to_ruby(ruby))
}

/// Takes the other factor, and then the axes of the products.
fn mulsum(ruby: &Ruby, this: Value, args: &[Value]) -> Result<Reduced> {
    let [other, args @ ..] = args else {
        let text = "wrong number of arguments (given 0, expected 1+)";
        return Err(refusal(Kind::Argument, text));
    };
    let left = Term::from_ruby(this, "the receiver")?;
    let right = Term::beside(ruby, this, *other)?;
    let shape = broadcast_shapes(left.shape(), right.shape())?;
    let request = Request::parse(ruby, &shape, 0, args, &KEYWORDS)?;
    with_inputs(ruby, &[left, right], |session, factors| {
        let mut products = session.apply(Op::Mul, factors)?;
        for factor in factors {
            if let Input::Operand(factor) = factor
                && request.nan
                && factor.ty.real().is_float()
            {
                products = replace_nan(session, factor, products, 0)?;
            }
        }
        let sums = session.reduce(Reduction::Sum, &products, &request.axes, products.ty)?;
        request.finish(session, &sums)
    })
}

fn reduce_by_line(
    ruby: &Ruby,
    Line(line): Line,
    identity: Literal,
    this: ArrayArg,
    axes: Vec<usize>,
) -> Result<Value> {
    compute(ruby, &this, |session, operand| {
        session.reduce_custom(&line, identity, &operand, &axes)
    })
}

/// Defines methods from rows of `"name" => |reducing| result`.
macro_rules! reductions {
    ($ruby:ident, $kind:ident $owner:literal, $($name:literal => $body:expr,)*) => {
        array_methods!($ruby, $kind $owner, $($name => Variadic(|ruby, this, args| reduce(ruby, this, args, $body)),)*)
    };
}

pub fn define(ruby: &Ruby) -> Defined {
    reductions!(ruby, module "Numbers",
        "sum" => |it| it.total(Reduction::Sum),
        "prod" => |it| it.total(Reduction::Prod),
    )?;
    reductions!(ruby, class "DFloat", "kahan_sum" => |it| it.total(Reduction::KahanSum),)?;
    reductions!(ruby, class "DComplex", "kahan_sum" => |it| it.total(Reduction::KahanSum),)?;
    reductions!(ruby, module "Reals",
        "min" => |it| it.finish(&it.extreme(it.minimum())?),
        "max" => |it| it.finish(&it.extreme(it.maximum())?),
        "ptp" => |it| it.ptp(),
        "minmax" => |it| it.minmax(),
        "argmin" => |it| it.locate(it.minimum(), false),
        "argmax" => |it| it.locate(it.maximum(), false),
        "min_index" => |it| it.locate(it.minimum(), true),
        "max_index" => |it| it.locate(it.maximum(), true),
    )?;
    array_methods!(ruby, module "Numbers", "mulsum" => Variadic(mulsum),)?;
    array_methods!(ruby, class "Bit",
        "count_true" => Variadic(|ruby, this, args| reduce_bits(ruby, this, args, 0, |it| it.count(&it.values))),
        "count_false" => Variadic(|ruby, this, args| {
            reduce_bits(ruby, this, args, 0, |it| it.count(&it.unary(Op::Not, &it.values)?))
        }),
        "all?" => Variadic(|ruby, this, args| reduce_bits(ruby, this, args, false, |it| it.test(Reduction::Min, true))),
        "any?" => Variadic(|ruby, this, args| reduce_bits(ruby, this, args, false, |it| it.test(Reduction::Max, true))),
        "none?" => Variadic(|ruby, this, args| reduce_bits(ruby, this, args, true, |it| it.test(Reduction::Max, false))),
    )?;
    functions!(ruby, "reduce_with" => reduce_by_line,)
}

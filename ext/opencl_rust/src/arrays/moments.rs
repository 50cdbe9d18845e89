//! Means and variances.

use super::axes::{Reduced, VARIANCE_KEYWORDS};
use super::reductions::{Computed, Reducing, reduce, reduce_with_keywords, wide};
use crate::ruby::error::Result;
use crate::runtime::method::{Defined, Variadic};
use magnus::{Ruby, Value};
use opencl_arrays::ops::{Op, Reduction};
use opencl_arrays::{Input, Literal, Number, Operand, Type};

/// Sums, each still to be divided by the number of its terms, less `ddof`.
struct Average {
    sums: Operand,
    ddof: f64,
}

/// Whether the result is an [`Average`] itself, or its square root.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Root {
    No,
    Yes,
}

/// The type of an average: DFloat for integers and bits.
fn fractional(ty: Type) -> Type {
    if ty.real().is_float() {
        ty
    } else {
        Type::DFloat
    }
}

impl Reducing<'_, '_> {
    fn mean(&self) -> Computed<Average> {
        let ty = self.values.ty;
        // Narrow integers have exact sums, which need no doubles on the device.
        let sum_type = if ty.size() <= 4 {
            wide(ty)
        } else {
            fractional(ty)
        };
        Ok(Average {
            sums: self.accumulate(Reduction::Sum, &self.values, sum_type)?,
            ddof: 0.0,
        })
    }

    fn mean_square(&self) -> Computed<Average> {
        let values = self
            .session
            .cast(&self.values, fractional(self.values.ty))?;
        self.average_of_squares(&values, 0.0)
    }

    /// The mean is taken off first, since a sum of squares alone loses the digits that tell close values apart.
    fn variance(&self) -> Computed<Average> {
        let means = self.divide(self.mean()?)?;
        let deviations = self.binary(Op::Sub, self.values.clone(), means)?;
        self.average_of_squares(&deviations, self.request.ddof)
    }

    /// Complex terms count by their magnitudes.
    fn average_of_squares(&self, terms: &Operand, ddof: f64) -> Computed<Average> {
        let squares = if terms.ty.is_complex() {
            let real = self.unary(Op::Square, &self.unary(Op::Real, terms)?)?;
            let imag = self.unary(Op::Square, &self.unary(Op::Imag, terms)?)?;
            self.binary(Op::Add, real, imag)?
        } else {
            self.unary(Op::Square, terms)?
        };
        Ok(Average {
            sums: self.accumulate(Reduction::Sum, &squares, squares.ty)?,
            ddof,
        })
    }

    /// The divisor where no element is left out.
    fn full_divisor(&self, ddof: f64) -> f64 {
        let shape = self.values.shape();
        let count: usize = self.request.axes.iter().map(|axis| shape[*axis]).product();
        (count as f64 - ddof).max(0.0)
    }

    fn divide(&self, Average { sums, ddof }: Average) -> Computed {
        let float = |value| Input::Literal(Literal::Float(value));
        if !self.request.nan {
            return self.binary(Op::Div, sums, float(self.full_divisor(ddof)));
        }
        let is_number = self.unary(Op::Not, &self.unary(Op::IsNan, &self.values)?)?;
        let counts = self.reduce(Reduction::Sum, &is_number, Type::Int64)?;
        let counts = self.session.cast(&counts, sums.ty.real())?;
        let divisors = self.binary(Op::Sub, counts, float(ddof))?;
        let divisors = self.binary(Op::Maximum, divisors, float(0.0))?;
        self.binary(Op::Div, sums, divisors)
    }

    fn finish_average(&self, average: Average, root: Root) -> Computed<Reduced> {
        let ty = fractional(average.sums.ty);
        if self.request.gives_number(&average.sums) && ty.is_float() && !self.request.nan {
            // One number is divided here, with no further launch, and rounded at each step as the engine would.
            let rounded = |value| Number::float(ty, value).to_f64();
            let sum = self.session.element(&average.sums)?.to_f64();
            let quotient = rounded(sum / rounded(self.full_divisor(average.ddof)));
            let result = if root == Root::Yes {
                quotient.sqrt()
            } else {
                quotient
            };
            return Ok(Reduced::Number(Number::float(ty, result)));
        }
        let mut result = self.divide(average)?;
        if root == Root::Yes {
            result = self.unary(Op::Sqrt, &result)?;
        }
        self.finish(&result)
    }
}

fn var(ruby: &Ruby, this: Value, args: &[Value]) -> Result<Reduced> {
    reduce_with_keywords(ruby, this, args, &VARIANCE_KEYWORDS, |it| {
        it.finish_average(it.variance()?, Root::No)
    })
}

fn stddev(ruby: &Ruby, this: Value, args: &[Value]) -> Result<Reduced> {
    reduce_with_keywords(ruby, this, args, &VARIANCE_KEYWORDS, |it| {
        it.finish_average(it.variance()?, Root::Yes)
    })
}

fn mean(ruby: &Ruby, this: Value, args: &[Value]) -> Result<Reduced> {
    reduce(ruby, this, args, |it| {
        it.finish_average(it.mean()?, Root::No)
    })
}

fn rms(ruby: &Ruby, this: Value, args: &[Value]) -> Result<Reduced> {
    reduce(ruby, this, args, |it| {
        it.finish_average(it.mean_square()?, Root::Yes)
    })
}

pub fn define(ruby: &Ruby) -> Defined {
    array_methods!(ruby, class "NArray",
        "mean" => Variadic(mean),
        "var" => Variadic(var),
        "stddev" => Variadic(stddev),
        "rms" => Variadic(rms),
    )
}

//! The operations on complex numbers, written once in terms of real ones. The host computes those, and the lowering of a
//! kernel records them, so there are no branches: both sides of a choice are computed.

mod functions;
mod real;

use super::Op;
use crate::types::Type;
use functions::Complex;
use real::Context;
use std::f64::consts::{LN_2, LN_10, LOG2_E, LOG10_E};

/// Operations on values of a complex type's real type.
pub trait Arithmetic {
    type Value: Copy;

    /// Comparisons give Bit values, which `And`, `Or`, `Not` and the first operand of `Select` take.
    fn apply(&mut self, op: Op, operands: &[Self::Value]) -> Self::Value;

    fn constant(&mut self, value: f64) -> Self::Value;
}

/// The result of an operation on complex numbers.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Parts<V> {
    /// A float or a Bit.
    Real(V),
    Complex([V; 2]),
}

/// Applies `op` to operands of the complex type `ty`, which it must support. `Select`, whose first operand is not
/// complex, is the caller's.
// Where the host names the operation, inlining leaves just its arm.
#[inline(always)]
pub fn apply<A: Arithmetic>(
    arithmetic: &mut A,
    op: Op,
    ty: Type,
    operands: &[[A::Value; 2]],
) -> Parts<A::Value> {
    let context = Context::new(arithmetic, ty);
    let operand = |[re, im]: [A::Value; 2]| Complex::new(context.real(re), context.real(im));
    let z = operand(operands[0]);
    let w = operand(operands[operands.len() - 1]);
    let real = |result: real::Real<A>| Parts::Real(result.value);
    let complex = |result: Complex<A>| Parts::Complex([result.re.value, result.im.value]);
    match op {
        Op::Copy => complex(z),
        Op::Real => real(z.re),
        Op::Imag => real(z.im),
        Op::Abs => real(z.abs()),
        Op::Arg => real(z.arg()),
        Op::Conj => complex(z.conj()),
        Op::TimesI => complex(z.times_i()),
        Op::Add | Op::Sub | Op::Copysign => complex(z.combine_parts(op, w)),
        Op::Neg | Op::Sign | Op::Floor | Op::Ceil | Op::Round | Op::Rint | Op::Trunc => {
            complex(z.map_parts(op))
        }
        // As in Numo, the bytes of the whole element are reversed.
        Op::SwapBytes => complex(z.map_parts(op).swap_parts()),
        Op::Mul => complex(z.times(w)),
        Op::Square => complex(z.square()),
        Op::Div => complex(z.over(w)),
        Op::Reciprocal => complex(z.constant(1.0).over(z)),
        Op::Pow => complex(z.pow(w)),
        Op::PowInteger => complex(z.pow_integer(w.re)),

        Op::Eq => real(z.re.equals(w.re) & z.im.equals(w.im)),
        Op::Ne => real(z.re.binary(op, w.re) | z.im.binary(op, w.im)),
        Op::NearlyEq => real(z.nearly_equals(w)),
        Op::IsNan | Op::IsInf | Op::IsPosInf | Op::IsNegInf => {
            real(z.re.unary(op) | z.im.unary(op))
        }
        Op::IsFinite => real(z.re.unary(op) & z.im.unary(op)),

        Op::Sqrt => complex(z.sqrt()),
        Op::Cbrt => complex(z.cbrt()),
        Op::Log => complex(z.log()),
        Op::Log2 => complex(z.log().scaled(z.re.constant(LOG2_E))),
        Op::Log10 => complex(z.log().scaled(z.re.constant(LOG10_E))),
        Op::Exp => complex(z.exp(op, 1.0)),
        Op::Exp2 => complex(z.exp(op, LN_2)),
        Op::Exp10 => complex(z.exp(op, LN_10)),
        Op::Sin => complex(z.sin()),
        Op::Cos => complex(z.times_i().cosh()),
        Op::Tan => complex(z.swap_parts().tanh().swap_parts()),
        Op::Sinh => complex(z.sinh()),
        Op::Cosh => complex(z.cosh()),
        Op::Tanh => complex(z.tanh()),
        Op::Asin => complex(z.asin()),
        Op::Acos => complex(z.acos()),
        Op::Atan => complex(z.swap_parts().atanh().swap_parts()),
        Op::Asinh => complex(z.swap_parts().asin().swap_parts()),
        Op::Acosh => complex(z.acosh()),
        Op::Atanh => complex(z.atanh()),
        Op::Sinc => complex(z.sinc()),
        _ => panic!("{op:?} has no form in the parts of complex numbers"),
    }
}

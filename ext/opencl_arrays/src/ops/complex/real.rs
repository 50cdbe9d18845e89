//! The values of an [`Arithmetic`] with Rust's operators, so that formulas read as formulas.

use super::Arithmetic;
use crate::ops::Op;
use crate::types::Type;
use std::cell::RefCell;
use std::ops::{Add, BitAnd, BitOr, Div, Mul, Neg, Sub};

pub struct Context<'a, A> {
    arithmetic: RefCell<&'a mut A>,
    ty: Type,
}

impl<'a, A: Arithmetic> Context<'a, A> {
    #[inline]
    pub fn new(arithmetic: &'a mut A, ty: Type) -> Self {
        Self {
            arithmetic: RefCell::new(arithmetic),
            ty,
        }
    }

    #[inline]
    pub fn real<'c>(&'c self, value: A::Value) -> Real<'c, 'a, A> {
        Real {
            value,
            context: self,
        }
    }
}

/// A float, or the Bit of a comparison.
pub struct Real<'c, 'a, A: Arithmetic> {
    pub value: A::Value,
    context: &'c Context<'a, A>,
}

impl<A: Arithmetic> Clone for Real<'_, '_, A> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<A: Arithmetic> Copy for Real<'_, '_, A> {}

/// The other operand of an operation on `R`: a value or a constant.
pub trait Operand<R> {
    fn beside(self, other: R) -> R;
}

impl<A: Arithmetic> Operand<Self> for Real<'_, '_, A> {
    #[inline]
    fn beside(self, _: Self) -> Self {
        self
    }
}

impl<'c, 'a, A: Arithmetic> Operand<Real<'c, 'a, A>> for f64 {
    #[inline]
    fn beside(self, other: Real<'c, 'a, A>) -> Real<'c, 'a, A> {
        other.constant(self)
    }
}

impl<A: Arithmetic> Real<'_, '_, A> {
    #[inline]
    fn apply(self, op: Op, operands: &[A::Value]) -> Self {
        let value = self.context.arithmetic.borrow_mut().apply(op, operands);
        self.context.real(value)
    }

    #[inline]
    pub fn constant(self, value: f64) -> Self {
        let value = self.context.arithmetic.borrow_mut().constant(value);
        self.context.real(value)
    }

    /// One of two constants, by the precision of the type.
    #[inline]
    pub fn by_precision(self, single: f32, double: f64) -> f64 {
        if self.context.ty.needs_doubles() {
            double
        } else {
            single.into()
        }
    }

    /// The greatest finite value of the type.
    #[inline]
    pub fn max_value(self) -> f64 {
        self.by_precision(f32::MAX, f64::MAX)
    }

    #[inline]
    pub fn unary(self, op: Op) -> Self {
        self.apply(op, &[self.value])
    }

    #[inline]
    pub fn binary(self, op: Op, other: impl Operand<Self>) -> Self {
        self.apply(op, &[self.value, other.beside(self).value])
    }

    #[inline]
    pub fn select(self, set: impl Operand<Self>, clear: impl Operand<Self>) -> Self {
        let set = set.beside(self);
        let clear = clear.beside(self);
        self.apply(Op::Select, &[self.value, set.value, clear.value])
    }

    #[inline]
    pub fn abs(self) -> Self {
        self.unary(Op::Abs)
    }

    #[inline]
    pub fn is_infinite(self) -> Self {
        self.unary(Op::IsInf)
    }

    #[inline]
    pub fn with_sign_of(self, other: Self) -> Self {
        self.binary(Op::Copysign, other)
    }

    #[inline]
    pub fn equals(self, other: impl Operand<Self>) -> Self {
        self.binary(Op::Eq, other)
    }

    #[inline]
    pub fn above(self, other: impl Operand<Self>) -> Self {
        self.binary(Op::Gt, other)
    }

    #[inline]
    pub fn below(self, other: impl Operand<Self>) -> Self {
        self.binary(Op::Lt, other)
    }
}

macro_rules! operators {
    ($($operator:ident $method:ident => $op:ident),+) => {$(
        impl<A: Arithmetic, O: Operand<Self>> $operator<O> for Real<'_, '_, A> {
            type Output = Self;

            #[inline]
            fn $method(self, other: O) -> Self {
                self.binary(Op::$op, other)
            }
        }
    )+};
}

operators!(Add add => Add, Sub sub => Sub, Mul mul => Mul, Div div => Div, BitAnd bitand => And, BitOr bitor => Or);

impl<A: Arithmetic> Neg for Real<'_, '_, A> {
    type Output = Self;

    #[inline]
    fn neg(self) -> Self {
        self.unary(Op::Neg)
    }
}

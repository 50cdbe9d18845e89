//! Element-wise operations: promotion, broadcasting and powers.

use crate::Session;
use crate::error::{Error, Kind, Result};
use crate::graph::{Expr, ExprKind, Function, Operand, Source};
use crate::ops::{MAX_INTEGER_EXPONENT, Op, Reduction};
use crate::shape::{Shape, broadcast_shapes};
use crate::types::{Literal, Number, Type};

/// Floats are raised to an integer up to this by multiplications in the kernel's text, and to a larger one by a loop.
const MAX_UNROLLED_EXPONENT: u128 = 4;

#[derive(Clone)]
pub enum Input {
    Operand(Operand),
    Literal(Literal),
}

impl From<Operand> for Input {
    fn from(operand: Operand) -> Self {
        Self::Operand(operand)
    }
}

impl From<i128> for Input {
    fn from(value: i128) -> Self {
        Self::Literal(Literal::Integer(value))
    }
}

impl Input {
    pub(crate) fn operand(&self) -> Option<&Operand> {
        match self {
            Self::Operand(operand) => Some(operand),
            Self::Literal(_) => None,
        }
    }

    /// As an operand of that shape. A number gets the type `ty` now; an array is converted as it is read.
    #[inline]
    pub(crate) fn to_operand(&self, ty: Type, shape: &[usize]) -> Result<Operand> {
        let operand = match self {
            Self::Literal(literal) => return Ok(Operand::filled(literal.to(ty)?, shape)),
            Self::Operand(operand) => operand.clone().broadcast(shape)?,
        };
        match operand.source {
            Source::Number(number) => Ok(Operand::filled(number.cast(ty), shape)),
            _ => Ok(operand),
        }
    }
}

/// Numbers take the arrays' type, except that a Float makes integers DFloat, and a Complex makes all complex.
#[inline]
pub(super) fn common_type(inputs: &[Input]) -> Type {
    let types = inputs
        .iter()
        .filter_map(Input::operand)
        .map(|operand| operand.ty);
    let of_arrays = types.reduce(Type::promote).unwrap_or(Type::Int32);
    inputs.iter().fold(of_arrays, |ty, input| match input {
        Input::Literal(Literal::Float(_)) if !ty.real().is_float() => Type::DFloat,
        Input::Literal(Literal::Complex(..)) => ty.complex(),
        _ => ty,
    })
}

#[inline]
fn common_shape(inputs: &[Input]) -> Result<Shape> {
    let mut shapes = inputs.iter().filter_map(Input::operand).map(Operand::shape);
    let mut common = Shape::from_slice(shapes.next().unwrap_or_default());
    for shape in shapes {
        if common[..] != *shape {
            common = broadcast_shapes(&common, shape)?;
        }
    }
    Ok(common)
}

impl Session<'_> {
    pub fn apply(&self, op: Op, inputs: &[Input]) -> Result<Operand> {
        if inputs.len() != op.arity() {
            let text = format!(
                "{} takes {} operands, not {}",
                op.name(),
                op.arity(),
                inputs.len()
            );
            return Err(Error::new(Kind::Argument, text));
        }
        // A condition takes no part in the result's type.
        let mut ty = common_type(&inputs[usize::from(op == Op::Select)..]);
        if op.is_math() && !ty.real().is_float() {
            ty = Type::DFloat;
        }
        if !op.supports(ty) {
            return Err(Error::new(
                Kind::Type,
                format!("{} has no operation {}", ty.name(), op.name()),
            ));
        }
        if op == Op::Pow
            && let [Input::Operand(base), Input::Literal(exponent)] = inputs
            && let Some(power) = self.special_power(base, *exponent, ty)?
        {
            return Ok(power);
        }
        if op.divides() && ty.is_integer() {
            self.check_divisor(inputs, ty)?;
        }
        self.map(Function::Op(op), [ty, op.result_type(ty)], inputs)
    }

    /// Applies a function in the type `ty` to the inputs, broadcast together.
    #[inline]
    pub(super) fn map(
        &self,
        function: Function,
        [ty, result_type]: [Type; 2],
        inputs: &[Input],
    ) -> Result<Operand> {
        let shape = common_shape(inputs)?;
        let mut operands = smallvec::SmallVec::new();
        for (index, input) in inputs.iter().enumerate() {
            operands.push(input.to_operand(function.operand_type(index, ty), &shape)?);
        }
        let kind = ExprKind::Map { function, ty };
        self.record(Expr { kind, operands }, result_type, &shape)
    }

    pub(crate) fn unary(&self, op: Op, operand: &Operand) -> Result<Operand> {
        self.apply(op, &[operand.clone().into()])
    }

    pub(crate) fn binary(
        &self,
        op: Op,
        left: &Operand,
        right: impl Into<Input>,
    ) -> Result<Operand> {
        self.apply(op, &[left.clone().into(), right.into()])
    }

    /// A power of type `ty`, if its exponent allows a quicker way than `pow`.
    fn special_power(
        &self,
        base: &Operand,
        exponent: Literal,
        ty: Type,
    ) -> Result<Option<Operand>> {
        match exponent {
            Literal::Integer(exponent) => self.multiplied_power(base, exponent),
            Literal::Float(0.5) if ty.is_float() => {
                let root = self.map(Function::Op(Op::PowHalf), [ty, ty], &[base.clone().into()])?;
                Ok(Some(root))
            }
            _ => Ok(None),
        }
    }

    /// A power by multiplying, which is exact wherever it can be, as Numo's is. `None` if the exponent is too large.
    fn multiplied_power(&self, base: &Operand, exponent: i128) -> Result<Option<Operand>> {
        let constant = |value| {
            Ok(Some(Operand::filled(
                Number::integer(base.ty, value),
                base.shape(),
            )))
        };
        let magnitude = exponent.unsigned_abs();
        if exponent == 0 {
            return constant(1);
        }
        if base.ty.is_integer() && exponent < 0 {
            return constant(0);
        }
        if !base.ty.is_integer() && magnitude > MAX_UNROLLED_EXPONENT {
            let is_multiplied = magnitude <= MAX_INTEGER_EXPONENT.into();
            return is_multiplied
                .then(|| self.binary(Op::PowInteger, base, exponent))
                .transpose();
        }
        let mut square = base.clone();
        let mut result: Option<Operand> = None;
        for bit in 0..=magnitude.ilog2() {
            if bit > 0 {
                square = self.unary(Op::Square, &square)?;
            }
            if magnitude >> bit & 1 == 1 {
                result = Some(match result {
                    Some(product) => self.binary(Op::Mul, &product, square.clone())?,
                    None => square.clone(),
                });
            }
        }
        match result {
            Some(power) if exponent < 0 => self.unary(Op::Reciprocal, &power).map(Some),
            power => Ok(power),
        }
    }

    /// The divisor is the last input.
    fn check_divisor(&self, inputs: &[Input], ty: Type) -> Result<()> {
        // A wrong shape is the first thing to report.
        common_shape(inputs)?;
        let input = &inputs[inputs.len() - 1];
        let divisor = input.to_operand(ty, input.operand().map_or(&[], Operand::shape))?;
        let has_zero = match divisor.source {
            _ if divisor.size() == 0 => false,
            Source::Number(number) => number.to_i128() == 0,
            _ if !self.may_hold_zero(&divisor)? => false,
            _ => {
                let is_zero = self.binary(Op::Eq, &divisor, 0)?;
                self.element(&self.reduce_all(Reduction::Max, &is_zero)?)?
                    .to_i128()
                    != 0
            }
        };
        if has_zero {
            return Err(Error::new(Kind::ZeroDivision, "divided by 0"));
        }
        Ok(())
    }
}

//! Element-wise operations as the program calls them: promotion, broadcasting, and the errors that raise at the call.

use crate::Session;
use crate::error::{Error, Kind, Result};
use crate::graph::{Operand, Source};
use crate::layout::{Shape, broadcast_shapes};
use crate::operations::{Function, Op, Operation};
use crate::reducers::{Combine, Reducer};
use crate::source::scalar_function;
use crate::types::{Literal, Number, Type};
use std::sync::Arc;

/// Floats are raised to an integer up to this by multiplying, which is exact wherever it can be, as Numo's is.
const LARGEST_MULTIPLIED_POWER: i128 = 64;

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
    pub(crate) fn typed(self, ty: Type) -> Result<Operand> {
        match self {
            Self::Operand(operand) => Ok(operand),
            Self::Literal(literal) => literal.to(ty).map(Operand::number),
        }
    }
}

/// Numbers take the arrays' type, except that a Float makes integers DFloat.
fn common_type(inputs: &[Input]) -> Type {
    let types = inputs.iter().filter_map(|input| {
        if let Input::Operand(it) = input {
            Some(it.ty)
        } else {
            None
        }
    });
    let ty = types.reduce(Type::promote).unwrap_or(Type::Int32);
    let has_float = inputs
        .iter()
        .any(|input| matches!(input, Input::Literal(Literal::Float(_))));
    if has_float && !ty.is_float() {
        Type::DFloat
    } else {
        ty
    }
}

impl Session<'_> {
    pub fn apply(&self, name: &str, inputs: Vec<impl Into<Input>>) -> Result<Operand> {
        let (operation, inputs) = (
            Operation::named(name)?,
            inputs.into_iter().map(Into::into).collect::<Vec<_>>(),
        );
        if inputs.len() != operation.arity {
            let text = format!(
                "{name} takes {} operands, not {}",
                operation.arity,
                inputs.len()
            );
            return Err(Error::new(Kind::Argument, text));
        }
        // A condition takes no part in the result's type.
        let ty = common_type(&inputs[usize::from(name == "select")..]);
        let (op, ty) = (
            Op::Listed(operation),
            if operation.is_math && !ty.is_float() {
                Type::DFloat
            } else {
                ty
            },
        );
        op.code(ty)
            .ok_or_else(|| Error::new(Kind::Type, format!("{ty:?} has no operation {name}")))?;
        if let (
            "**",
            [
                Input::Operand(base),
                Input::Literal(Literal::Integer(exponent)),
            ],
        ) = (name, &inputs[..])
            && let Some(power) = self.multiplied_power(base, *exponent)?
        {
            return Ok(power);
        }
        let operands = inputs
            .into_iter()
            .map(|input| input.typed(ty))
            .collect::<Result<Vec<_>>>()?;
        let divisor = operands
            .last()
            .filter(|_| operation.divides && !ty.is_float())
            .cloned();
        let result = self.broadcast_and_record(op, ty, operation.gives.unwrap_or(ty), operands)?;
        divisor
            .iter()
            .try_for_each(|divisor| self.check_divisor(divisor))?;
        Ok(result)
    }

    /// The program's own function. Unless it `gives` another type, the result has the common type of the inputs.
    pub fn apply_own(
        &self,
        function: Arc<Function>,
        inputs: Vec<Input>,
        gives: Option<Type>,
    ) -> Result<Operand> {
        if inputs.len() != function.names.len() || inputs.is_empty() {
            let text = format!(
                "the function takes {} operands, not {}",
                function.names.len(),
                inputs.len()
            );
            return Err(Error::new(Kind::Argument, text));
        }
        let ty = common_type(&inputs);
        let operands = inputs
            .into_iter()
            .map(|input| input.typed(ty))
            .collect::<Result<_>>()?;
        let gives = gives.unwrap_or(ty);
        self.broadcast_and_record(self.compiled(function, ty, gives)?, ty, gives, operands)
    }

    /// A reduction by the program's own function of `a` and `b`, which is applied in any order.
    pub fn reduce_own(
        &self,
        line: String,
        identity: Literal,
        operand: &Operand,
        axes: &[usize],
    ) -> Result<Operand> {
        let (function, ty) = (
            Arc::new(Function::new(line, vec!["a".into(), "b".into()])?),
            operand.ty,
        );
        let reducer = Reducer {
            identity: identity.to(ty)?,
            combine: Combine::Op(self.compiled(function, ty, ty)?),
        };
        Ok(self.reduce_pair(&reducer, (operand.clone(), None), axes)?.0)
    }

    /// Builds the function alone, so that a mistake in it raises now, and in no kernel that it is fused into later.
    fn compiled(&self, function: Arc<Function>, ty: Type, gives: Type) -> Result<Op> {
        [ty, gives]
            .into_iter()
            .try_for_each(|ty| self.check_type(ty))?;
        let op = Op::Own(function.clone());
        self.program(("function", &op, ty, gives), || {
            let zeros = vec!["0"; function.names.len()].join(", ");
            let kernel = format!(
                "kernel void check(global {} *out) {{ *out = own({zeros}); }}",
                gives.c_name()
            );
            scalar_function("own", &op, &function.line, ty, gives) + &kernel
        })?;
        Ok(op)
    }

    fn broadcast_and_record(
        &self,
        op: Op,
        ty: Type,
        gives: Type,
        mut operands: Vec<Operand>,
    ) -> Result<Operand> {
        let shape = operands.iter().try_fold(Shape::new(), |shape, operand| {
            broadcast_shapes(&shape, operand.shape())
        })?;
        for operand in operands
            .iter_mut()
            .filter(|operand| operand.view.shape != shape)
        {
            operand.view = operand.view.broadcast(&shape)?;
        }
        self.record(op, ty, gives, operands).map(Operand::of)
    }

    /// `None` if the exponent is too large.
    fn multiplied_power(&self, base: &Operand, exponent: i128) -> Result<Option<Operand>> {
        let constant =
            |value| Operand::number(Number::integer(base.ty, value)).broadcast(base.shape());
        Ok(Some(match exponent {
            0 => constant(1)?,
            ..0 if !base.ty.is_float() => constant(0)?,
            _ if exponent.unsigned_abs() > LARGEST_MULTIPLIED_POWER as u128
                && base.ty.is_float() =>
            {
                return Ok(None);
            }
            _ => {
                let (mut square, mut result) = (base.clone(), None);
                for bit in 0..=exponent.unsigned_abs().ilog2() {
                    if bit > 0 {
                        square = self.apply("square", vec![square])?;
                    }
                    if exponent.unsigned_abs() >> bit & 1 == 1 {
                        let times = |result| self.apply("*", vec![result, square.clone()]);
                        result = Some(result.map_or_else(|| Ok(square.clone()), times)?);
                    }
                }
                let result = result.expect("the exponent has a set bit");
                if exponent < 0 {
                    self.apply("reciprocal", vec![result])?
                } else {
                    result
                }
            }
        }))
    }

    fn check_divisor(&self, divisor: &Operand) -> Result<()> {
        let has_zero = match divisor.source {
            Source::Number(number) => number.to_i128() == 0,
            _ => self.any(&self.apply("eq", vec![divisor.clone().into(), Input::from(0)])?)?,
        };
        if has_zero {
            Err(Error::new(Kind::ZeroDivision, "divided by 0"))
        } else {
            Ok(())
        }
    }

    /// Waits for a reduction over all axes.
    pub(crate) fn reduce_all(&self, name: &str, operand: &Operand) -> Result<Number> {
        let axes: Vec<_> = (0..operand.shape().len()).collect();
        self.element(&self.reduce(name, operand, &axes, operand.ty)?)
    }

    pub(crate) fn any(&self, bits: &Operand) -> Result<bool> {
        Ok(self.reduce_all("max", bits)?.to_i128() != 0)
    }

    /// Waits for the one element of an operand.
    pub fn element(&self, operand: &Operand) -> Result<Number> {
        if operand.size() != 1 {
            return Err(Error::new(
                Kind::Shape,
                format!("an array of shape {:?} is not one number", operand.shape()),
            ));
        }
        let (block, offset, _) = self.strided(operand, operand.ty)?;
        self.read(&block, operand.ty, offset)
    }
}

//! Reductions. The reduced axes stay in the result, at length 1.

use crate::Session;
use crate::error::{Error, Kind, Result};
use crate::graph::{Bounds, Expr, ExprKind, Operand, Reducer};
use crate::ops::Reduction;
use crate::shape::{Shape, SmallVec, size_of_shape};
use crate::types::{Number, Type};

fn check_support(reduction: Reduction, ty: Type) -> Result<()> {
    if reduction.supports(ty) {
        return Ok(());
    }
    Err(Error::new(
        Kind::Type,
        format!("{} has no reduction {}", ty.name(), reduction.name()),
    ))
}

impl Session<'_> {
    /// Reduces in the type `ty`.
    pub fn reduce(
        &self,
        reduction: Reduction,
        operand: &Operand,
        axes: &[usize],
        ty: Type,
    ) -> Result<Operand> {
        check_support(reduction, ty)?;
        self.reduction(Reducer::Builtin(reduction), [ty, ty], &[operand], axes)
    }

    pub(crate) fn reduce_all(&self, reduction: Reduction, operand: &Operand) -> Result<Operand> {
        let axes: SmallVec<_> = (0..operand.shape().len()).collect();
        self.reduce(reduction, operand, &axes, operand.ty)
    }

    /// Where a minimum or maximum lies: among all elements if `flat`, else among those that were reduced with it.
    pub fn locate(
        &self,
        reduction: Reduction,
        operand: &Operand,
        axes: &[usize],
        flat: bool,
    ) -> Result<Operand> {
        check_support(reduction, operand.ty)?;
        let length = |(axis, length): (usize, &usize)| {
            if flat || axes.contains(&axis) {
                *length
            } else {
                1
            }
        };
        let counted: Shape = operand.shape().iter().enumerate().map(length).collect();
        let count = size_of_shape(&counted);
        let positions =
            Operand::positions(Type::index_for(count), &counted).broadcast(operand.shape())?;
        let types = [operand.ty, positions.ty];
        let found = self.reduction(
            Reducer::Locate(reduction),
            types,
            &[operand, &positions],
            axes,
        )?;
        if found.size() > 1 {
            found.note_bounds(Bounds::of_positions(count, flat));
        }
        Ok(found)
    }

    pub(super) fn reduction(
        &self,
        reducer: Reducer,
        [ty, result_type]: [Type; 2],
        operands: &[&Operand],
        axes: &[usize],
    ) -> Result<Operand> {
        let values = operands[0];
        let mut shape = Shape::from_slice(values.shape());
        for axis in axes {
            values.view.check_axis(*axis)?;
            shape[*axis] = 1;
        }
        if values.size() == 0 {
            let identity = match reducer {
                Reducer::Builtin(reduction) => reduction.identity(ty),
                Reducer::Locate(_) => Number::integer(result_type, 0),
                Reducer::Custom { identity, .. } => identity,
            };
            return Ok(Operand::filled(identity, &shape));
        }
        if size_of_shape(&shape) == values.size() {
            return self.copy(operands[operands.len() - 1], result_type);
        }

        let all_axes = || 0..shape.len();
        let mut order: SmallVec<_> = all_axes().filter(|axis| !axes.contains(axis)).collect();
        let kept = order.len();
        order.extend(all_axes().filter(|axis| axes.contains(axis)));
        let last_long_axis = all_axes().rfind(|axis| values.shape()[*axis] > 1);
        let along_rows = last_long_axis.is_some_and(|axis| axes.contains(&axis));
        let expr = Expr {
            kind: ExprKind::Reduce {
                reducer,
                ty,
                kept,
                along_rows,
            },
            operands: operands
                .iter()
                .map(|operand| operand.transpose(&order))
                .collect::<Result<_>>()?,
        };
        self.record(expr, result_type, &shape)
    }
}

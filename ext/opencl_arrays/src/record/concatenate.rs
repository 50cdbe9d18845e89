//! Joining operands, and laying one over a part of another.

use crate::Session;
use crate::error::{Error, Kind, Result};
use crate::graph::{Expr, ExprKind, Operand, View};
use crate::session::Place;
use crate::shape::{Layout, Rectangle, Shape, SmallVec, checked_size};
use crate::types::{Number, Type};

/// A fused concatenation reads every part for every element, so more parts than this are written one by one instead.
const MAX_FUSED_PARTS: usize = 4;

impl Session<'_> {
    /// The operands must differ in shape only along `axis`.
    pub fn concatenate(&self, operands: &[Operand], axis: usize, ty: Type) -> Result<Operand> {
        let shape = joined_shape(operands, axis)?;
        let mut parts = smallvec::SmallVec::new();
        let mut starts = Vec::with_capacity(operands.len());
        let mut start = SmallVec::from_elem(0, shape.len());
        for operand in operands.iter().filter(|operand| operand.size() > 0) {
            parts.push(operand.clone());
            starts.push(start.clone());
            start[axis] += operand.shape()[axis];
        }
        let expr = Expr {
            kind: ExprKind::Concatenate { starts },
            operands: parts,
        };
        match expr.operands.len() {
            0 => Ok(Operand::filled(Number::integer(ty, 0), &shape)),
            1 => self.copy(&expr.operands[0], ty),
            2..=MAX_FUSED_PARTS => self.record(expr, ty, &shape),
            _ => self.concatenate_now(expr, ty, &shape),
        }
    }

    fn concatenate_now(&self, expr: Expr, ty: Type, shape: &[usize]) -> Result<Operand> {
        // Parts on the host would each be copied to be uploaded, so they are joined there at any size.
        let is_on_host = || expr.operands.iter().all(Operand::is_on_host);
        let place = self.place(0, is_on_host, expr.needs_doubles() || ty.needs_doubles())?;
        let (Place::Device, ExprKind::Concatenate { starts }) = (place, &expr.kind) else {
            return self.record_at(Place::Host, expr, ty, shape);
        };
        let size = checked_size(shape)?;
        let block = self.stream()?.allocate(ty, size)?;
        let whole = Layout::row_major(shape);
        for (operand, start) in expr.operands.iter().zip(starts) {
            let view = View::strided(
                operand.shape(),
                Layout::new(whole.position(start), &whole.strides),
            );
            self.write_to_block(&block, size, &view, operand, ty)?;
        }
        self.device_operand(block, ty, shape)
    }

    /// `base`, with `patch` in place of a rectangle of it.
    pub(crate) fn overlay(
        &self,
        base: &Operand,
        rectangle: &Rectangle,
        patch: &Operand,
    ) -> Result<Operand> {
        let starts = vec![
            SmallVec::from_elem(0, rectangle.start.len()),
            rectangle.start.clone(),
        ];
        let expr = Expr {
            kind: ExprKind::Concatenate { starts },
            operands: [base.clone(), self.reshape(patch, &rectangle.shape)?].into(),
        };
        self.record(expr, base.ty, base.shape())
    }
}

fn joined_shape(operands: &[Operand], axis: usize) -> Result<Shape> {
    let first = operands
        .first()
        .ok_or_else(|| Error::new(Kind::Argument, "there is nothing to join"))?;
    first.view.check_axis(axis)?;
    let mut shape = Shape::from_slice(first.shape());
    for operand in &operands[1..] {
        let other = operand.shape();
        if other.len() != shape.len()
            || (0..shape.len()).any(|it| it != axis && other[it] != shape[it])
        {
            let text = format!(
                "shapes {:?} and {other:?} cannot be joined along axis {axis}",
                first.shape()
            );
            return Err(Error::new(Kind::Shape, text));
        }
        shape[axis] = shape[axis].saturating_add(other[axis]);
    }
    checked_size(&shape)?;
    Ok(shape)
}

//! Operations as the program calls them. Each checks its operands and raises its errors at the call. It is then computed
//! on the host, or becomes a pending node.

mod algorithms;
mod bounds;
mod concatenate;
mod custom;
mod elementwise;
mod indexing;
mod product;
mod reduce;

pub use elementwise::Input;
pub use indexing::Index;

use crate::Session;
use crate::error::Result;
use crate::graph::{Expr, Node, Operand, Source, State, View};
use crate::host::Buffer;
use crate::ops::Op;
use crate::session::Place;
use crate::shape::size_of_shape;
use crate::types::{Number, Type};
use std::sync::Arc;

impl Session<'_> {
    /// The result of an expression, which has that type and shape.
    #[inline]
    pub(crate) fn record(&self, expr: Expr, ty: Type, shape: &[usize]) -> Result<Operand> {
        if size_of_shape(shape) == 0 {
            return Ok(Operand::filled(Number::integer(ty, 0), shape));
        }
        let is_on_host = || expr.operands.iter().all(Operand::is_on_host);
        let place = match expr.is_custom() {
            true => Place::Device,
            false => self.place(
                expr.work(),
                is_on_host,
                expr.needs_doubles() || ty.needs_doubles(),
            )?,
        };
        self.record_at(place, expr, ty, shape)
    }

    #[inline]
    fn record_at(&self, place: Place, expr: Expr, ty: Type, shape: &[usize]) -> Result<Operand> {
        match place {
            Place::Host => Ok(self.host_operand(self.compute_on_host(&expr, ty, shape)?, shape)),
            Place::Device => self.defer(expr, ty, shape).map(Operand::of),
        }
    }

    fn defer(&self, expr: Expr, ty: Type, shape: &[usize]) -> Result<Arc<Node>> {
        let queue = self.stream()?.queue().clone();
        let expr = Arc::new(expr);
        let node = Node::new(ty, shape, State::Pending(expr.clone()), Some(queue));
        // Memory that can change unseen must be read now.
        if expr.nodes().any(|input| input.is_lent()) {
            self.compute(&[&node])?;
        } else {
            self.track(&node, &expr)?;
        }
        Ok(node)
    }

    /// The operand's elements in another type.
    pub fn cast(&self, operand: &Operand, ty: Type) -> Result<Operand> {
        if operand.ty == ty {
            return Ok(operand.clone());
        }
        self.copy(operand, ty)
    }

    /// The operand's elements in row-major order, as a result of their own.
    pub(crate) fn copy(&self, operand: &Operand, ty: Type) -> Result<Operand> {
        match operand.source {
            Source::Number(number) => Ok(Operand::filled(number.cast(ty), operand.shape())),
            _ => self.record(
                Expr::map(Op::Copy, ty, [operand.clone()]),
                ty,
                operand.shape(),
            ),
        }
    }

    /// A node with the operand's elements, and no others, that nothing can change. It may have another shape.
    #[inline]
    pub(crate) fn node_of(&self, operand: &Operand, ty: Type) -> Result<Arc<Node>> {
        if let Some(node) = operand
            .whole_node()
            .filter(|node| node.ty == ty && !node.is_lent())
        {
            return Ok(node.clone());
        }
        match self.copy(operand, ty)?.source {
            Source::Node(node) => Ok(node),
            Source::Number(number) => self.filled_node(number, operand.shape()),
            Source::Positions => unreachable!("a copy of positions is a node"),
        }
    }

    /// A small one gets a buffer, so that kernels read it as they read what a loop's next step puts in its place.
    pub(crate) fn filled_node(&self, number: Number, shape: &[usize]) -> Result<Arc<Node>> {
        let size = size_of_shape(shape);
        if size < self.host_limit {
            return Ok(self.host_node(Buffer::filled(number, size)?, shape));
        }
        // With no limit, all that the device can do goes there, so all arrays belong to a context.
        let queue = match self.host_limit == 0 && self.can_use_device(false)? {
            true => Some(self.stream()?.queue().clone()),
            false => self.host_queue(),
        };
        Ok(Node::new(number.ty, shape, State::Constant(number), queue))
    }

    pub fn reshape(&self, operand: &Operand, shape: &[usize]) -> Result<Operand> {
        match operand.view.reshape(shape)? {
            Some(view) => Ok(operand.with_view(view)),
            None => Ok(self
                .copy(operand, operand.ty)?
                .with_view(View::row_major(shape))),
        }
    }

    /// As `reshape`, for a view into `size` elements that must stay a view. It may need a list of every position.
    pub(crate) fn reshape_view(&self, view: &View, size: usize, shape: &[usize]) -> Result<View> {
        if let Some(reshaped) = view.reshape(shape)? {
            return Ok(reshaped);
        }
        let positions = Operand::positions_of(Type::index_for(size), view.clone());
        Ok(View::at_positions(
            self.node_of(&positions, positions.ty)?,
            shape,
            view.may_repeat,
        ))
    }
}

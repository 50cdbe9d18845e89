//! A value as an operation reads it.

use super::{Bounds, Node, Part, View};
use crate::error::Result;
use crate::types::{Number, Type};
use std::sync::Arc;

#[derive(Clone)]
pub enum Source {
    /// The same at every position.
    Number(Number),
    /// Each position's own number.
    Positions,
    Node(Arc<Node>),
}

/// A value as it was when it was taken from an array, whatever is written to that later.
#[derive(Clone)]
pub struct Operand {
    pub ty: Type,
    pub(crate) source: Source,
    pub(crate) view: View,
}

impl Operand {
    pub fn number(number: Number) -> Self {
        Self::filled(number, &[])
    }

    /// The number at every position of a shape. It takes no memory.
    pub fn filled(number: Number, shape: &[usize]) -> Self {
        Self {
            ty: number.ty,
            source: Source::Number(number),
            view: View::repeated(shape),
        }
    }

    /// 0, 1, 2 and so on in row-major order, as an integer type. It takes no memory.
    pub fn positions(ty: Type, shape: &[usize]) -> Self {
        Self::positions_of(ty, View::row_major(shape))
    }

    /// The positions that a view gives.
    pub(crate) fn positions_of(ty: Type, view: View) -> Self {
        let source = Source::Positions;
        Self { ty, source, view }
    }

    /// All of a node, in its own shape.
    pub(crate) fn of(node: Arc<Node>) -> Self {
        let view = View::row_major(&node.shape);
        Self::new(node, view)
    }

    pub(crate) fn new(node: Arc<Node>, view: View) -> Self {
        Self {
            ty: node.ty,
            source: Source::Node(node),
            view,
        }
    }

    /// The same source through another view.
    pub(crate) fn with_view(&self, view: View) -> Self {
        let source = self.source.clone();
        Self {
            ty: self.ty,
            source,
            view,
        }
    }

    pub fn shape(&self) -> &[usize] {
        &self.view.shape
    }

    pub fn size(&self) -> usize {
        self.view.size()
    }

    pub(crate) fn node(&self) -> Option<&Arc<Node>> {
        match &self.source {
            Source::Node(node) => Some(node),
            Source::Number(_) | Source::Positions => None,
        }
    }

    /// Its node, if it reads all of that in row-major order.
    pub(crate) fn whole_node(&self) -> Option<&Arc<Node>> {
        self.node()
            .filter(|node| node.size() == self.size() && self.view.is_contiguous())
    }

    /// Its own node, and those of its index lists.
    pub(crate) fn nodes(&self) -> impl Iterator<Item = &Arc<Node>> {
        self.node().into_iter().chain(self.view.list_nodes())
    }

    /// Whether its elements are on the host. Those in a page that has been fetched count too.
    #[inline]
    pub fn is_on_host(&self) -> bool {
        let view = &self.view;
        match self.node() {
            Some(node) if view.lists.is_empty() => {
                node.is_span_on_host(|| view.layout.span(&view.shape))
            }
            _ => self.nodes().all(|node| node.is_on_host()),
        }
    }

    /// Remembers the limits of a result that has just been made.
    pub(crate) fn note_bounds(&self, bounds: Bounds) {
        if let Some(node) = self.whole_node() {
            node.set_bounds(bounds);
        }
    }

    /// With length 1 on each axis along which it is broadcast.
    pub(crate) fn without_repeats(&self) -> Self {
        self.with_view(self.view.without_repeats())
    }

    pub fn slice(&self, parts: &[Part]) -> Result<Self> {
        Ok(self.with_view(self.view.slice(parts)?))
    }

    pub fn transpose(&self, order: &[usize]) -> Result<Self> {
        Ok(self.with_view(self.view.transpose(order)?))
    }

    pub fn broadcast(mut self, shape: &[usize]) -> Result<Self> {
        if self.shape() != shape {
            self.view = self.view.broadcast(shape)?;
        }
        Ok(self)
    }
}

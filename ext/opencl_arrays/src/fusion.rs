//! Recording operations, within the limits that keep kernels small and free the memory of old operands.

use crate::Block;
use crate::Session;
use crate::error::Result;
use crate::graph::{Extent, Node, Operand, Source, View};
use crate::layout::Short;
use crate::operations::Op;
use crate::types::Type;
use std::sync::Arc;

/// The most pending nodes under one.
const MOST_NODES: usize = 48;
/// The most stored nodes that a pending one may keep alive. A large one counts once for each such share of the device's
/// memory that it takes.
const MOST_ARRAYS: usize = 12;
const ARRAY_SHARE: usize = 64;

impl Session<'_> {
    /// The result of an operation in the type `ty` on operands of one shape.
    pub(crate) fn record(
        &self,
        op: Op,
        ty: Type,
        gives: Type,
        operands: Vec<Operand>,
    ) -> Result<Arc<Node>> {
        self.check_type(ty)?;
        let reads_lent = operands
            .iter()
            .flat_map(Operand::nodes)
            .any(|node| node.is_lent());
        let node = Node::pending(op, ty, gives, operands);
        if reads_lent {
            self.evaluate(&node)?;
        }
        while let Some(operand) = self.operand_to_store(&node) {
            self.evaluate(&operand)?;
        }
        Ok(node)
    }

    /// The largest pending operand, if the node is past a limit.
    fn operand_to_store(&self, node: &Arc<Node>) -> Option<Arc<Node>> {
        let share = (self.limits().global_memory / ARRAY_SHARE).max(1);
        let arrays = |extent: &Extent| {
            extent
                .arrays
                .iter()
                .map(|bytes| (bytes / share).max(1))
                .sum::<usize>()
        };
        let own = Some(node.extent())
            .filter(|own| own.nodes > MOST_NODES || arrays(own) > MOST_ARRAYS)?;
        let expression = node.expression()?;
        let pending = expression
            .nodes()
            .map(|operand| (operand, operand.extent()))
            .filter(|(_, it)| it.nodes > 0);
        let (largest, extent) = pending.max_by_key(|(_, extent)| extent.nodes)?;
        (own.nodes > MOST_NODES || arrays(&own) > arrays(&extent)).then(|| largest.clone())
    }

    /// A new node with the operand's elements.
    pub(crate) fn copy(&self, operand: &Operand, ty: Type) -> Result<Arc<Node>> {
        self.record(Op::copy(), ty, ty, vec![operand.clone()])
    }

    /// A node with the operand's elements, and no others, that nothing can change. It may have another shape.
    pub(crate) fn node_of(&self, operand: &Operand, ty: Type) -> Result<Arc<Node>> {
        let is_whole =
            |node: &&Arc<Node>| node.size() == operand.size() && operand.view.is_contiguous();
        let shared = operand
            .node()
            .filter(|node| node.ty == ty && is_whole(node) && !node.is_lent());
        shared.map_or_else(|| self.copy(operand, ty), |node| Ok(node.clone()))
    }

    /// The elements in row-major order from the start of a block, which must only be read.
    pub fn contiguous(&self, operand: &Operand, ty: Type) -> Result<Arc<Block>> {
        let in_place = operand
            .node()
            .filter(|node| node.ty == ty && node.size() == operand.size());
        match in_place.filter(|_| operand.view.is_contiguous()) {
            Some(node) => self.evaluate(node),
            None => self.evaluate(&self.copy(operand, ty)?),
        }
    }

    /// As `contiguous`, but a view that needs only an offset and strides is not copied.
    pub fn strided(
        &self,
        operand: &Operand,
        ty: Type,
    ) -> Result<(Arc<Block>, usize, Short<isize>)> {
        let (block, layout) = match operand
            .node()
            .filter(|node| node.ty == ty && operand.view.lists.is_empty())
        {
            Some(node) => (self.evaluate(node)?, operand.view.layout.clone()),
            None => (
                self.contiguous(operand, ty)?,
                View::row_major(operand.shape()).layout,
            ),
        };
        Ok((block, layout.offset as usize, layout.strides))
    }

    /// The start of a block that will not be written again, as an operand.
    pub fn stored(&self, block: Arc<Block>, ty: Type, shape: &[usize]) -> Operand {
        Operand::of(Node::stored(block, ty, shape))
    }

    pub fn reshape(&self, operand: &Operand, shape: &[usize]) -> Result<Operand> {
        Ok(match operand.view.reshape(shape)? {
            Some(view) => operand.through(view),
            None => Operand::of(self.copy(operand, operand.ty)?).through(View::row_major(shape)),
        })
    }

    /// As `reshape`, for a view into `size` elements that must stay a view. It may need a list of every position.
    pub(crate) fn reshape_view(&self, view: &View, size: usize, shape: &[usize]) -> Result<View> {
        if let Some(reshaped) = view.reshape(shape)? {
            return Ok(reshaped);
        }
        let positions = Operand {
            ty: Type::index_for(size),
            source: Source::Position,
            view: view.clone(),
        };
        Ok(View::at_positions(
            self.copy(&positions, positions.ty)?,
            shape,
            view.may_repeat,
        ))
    }
}

//! Getting values onto the device.

use super::backlog;
use super::launcher::Target;
use crate::Session;
use crate::error::Result;
use crate::graph::{Expr, Node, Operand, State, View};
use crate::ops::Op;
use crate::runtime::{Arg, Block};
use crate::schedule::{Goals, Graph, Steps, Urgency, Write};
use crate::shape::SmallVec;
use crate::types::Type;
use std::sync::Arc;

impl Session<'_> {
    /// Starts the work that the operands' values need. What is needed together is computed together.
    pub fn evaluate_all(&self, operands: &[Operand]) -> Result<()> {
        let nodes: SmallVec<_> = operands.iter().flat_map(Operand::nodes).collect();
        self.compute(&nodes)?;
        for node in nodes {
            // The device is about to need a large value that is on the host.
            if node.size() >= self.host_limit
                && node.block().is_none()
                && self.can_use_device(node.ty.needs_doubles())?
            {
                self.block_of(node)?;
            }
        }
        self.flush();
        Ok(())
    }

    /// Stores those of the nodes that are pending.
    pub(crate) fn compute(&self, nodes: &[&Arc<Node>]) -> Result<()> {
        let is_due = |node: &&Arc<Node>| {
            node.peek(|state, _| matches!(state, State::Pending(_) | State::Overwritten(_)))
        };
        let nodes: SmallVec<_> = nodes.iter().copied().filter(is_due).collect();
        if nodes.is_empty() {
            return Ok(());
        }
        backlog::forget_sinks();
        let graph = self.graph_under(&nodes)?;
        if !self.can_use_device(false)? {
            return self.compute_graph_on_host(&graph);
        }
        let pending = nodes
            .iter()
            .map(|node| graph.id(node))
            .filter(|id| graph.entries[*id].expr().is_some());
        let ids: SmallVec<_> = pending.collect();
        let goals = Goals {
            nodes: &ids,
            ..Goals::default()
        };
        self.launch(&graph, &Steps::find(&graph, Urgency::Read), &goals, None)?;
        Ok(())
    }

    pub(crate) fn graph_under(&self, roots: &[&Arc<Node>]) -> Result<Graph> {
        loop {
            match Graph::under(roots.iter().copied()) {
                Ok(graph) => return Ok(graph),
                Err(overwritten) => self.restore(&overwritten)?,
            }
        }
    }

    /// Gives an overwritten node memory of its own again: a copy of the newest value, with each write undone.
    fn restore(&self, node: &Arc<Node>) -> Result<()> {
        let mut undos = Vec::new();
        let mut newest = node.clone();
        while let State::Overwritten(undo) = newest.state() {
            newest = undo.newer.clone();
            undos.push(undo);
        }
        let block = self.private_copy(&Operand::of(newest), node.ty)?;
        for undo in undos.iter().rev() {
            self.write_to_block(
                &block,
                node.size(),
                &undo.written,
                &Operand::of(undo.saved.clone()),
                node.ty,
            )?;
        }
        node.store(State::Device(block), Some(self.stream()?.queue()));
        Ok(())
    }

    /// A pending node that nothing has been told of, with the operand's elements converted to `ty`.
    pub(crate) fn untracked_copy(&self, operand: &Operand, ty: Type) -> Result<Arc<Node>> {
        let expr = Expr::map(Op::Copy, ty, [operand.clone()]);
        let queue = self.stream()?.queue().clone();
        Ok(Node::new(
            ty,
            operand.shape(),
            State::Pending(Arc::new(expr)),
            Some(queue),
        ))
    }

    /// A new block with the operand's elements, which nothing else can see.
    pub(crate) fn private_copy(&self, operand: &Operand, ty: Type) -> Result<Arc<Block>> {
        let block = self.stream()?.allocate(ty, operand.size())?;
        if operand.size() > 0 {
            self.write_to_block(
                &block,
                operand.size(),
                &View::row_major(operand.shape()),
                operand,
                ty,
            )?;
        }
        Ok(block)
    }

    /// Writes `source` through a view into a block of `size` elements that belongs to no node yet.
    pub(crate) fn write_to_block(
        &self,
        block: &Arc<Block>,
        size: usize,
        view: &View,
        source: &Operand,
        ty: Type,
    ) -> Result<()> {
        let source = self.untracked_copy(source, ty)?;
        let roots: SmallVec<_> = view.list_nodes().chain([&source]).collect();
        let graph = self.graph_under(&roots)?;
        let write = Some(Write {
            source: graph.id(&source),
            view,
        });
        let target = Target {
            id: None,
            size,
            argument: &|_| Arg::Write(block.clone()),
        };
        let steps = Steps::find(&graph, Urgency::Read);
        self.launch(
            &graph,
            &steps,
            &Goals {
                write,
                ..Goals::default()
            },
            Some(&target),
        )?;
        Ok(())
    }

    /// A node's elements on the device, which must only be read.
    pub(crate) fn block_of(&self, node: &Arc<Node>) -> Result<Arc<Block>> {
        loop {
            match node.state() {
                State::Pending(_) | State::Overwritten(_) => self.compute(&[node])?,
                stored => return self.block_of_stored(node, &stored),
            }
        }
    }

    /// A value on the host is uploaded once, and from then on belongs to that context.
    pub(super) fn block_of_stored(&self, node: &Arc<Node>, state: &State) -> Result<Arc<Block>> {
        let stream = self.stream()?;
        if let State::Device(block) = state {
            return Ok(block.clone());
        }
        let context = stream.queue().context();
        let (uploaded, is_foreign) = node.peek(|now, queue| {
            let is_foreign = queue.is_some_and(|queue| !Arc::ptr_eq(queue.context(), context));
            (state.block().or(now.block()).cloned(), is_foreign)
        });
        if let Some(block) = uploaded.filter(|_| !is_foreign) {
            return Ok(block);
        }
        let block = match state {
            State::Constant(number) => {
                self.private_copy(&Operand::filled(*number, &node.shape), node.ty)?
            }
            _ => {
                let buffer = state
                    .buffer()
                    .expect("a stored value is on the host or the device");
                stream.check_type(node.ty)?;
                stream.upload_bytes(buffer.as_bytes())?
            }
        };
        if !is_foreign {
            node.keep_on_device(&block, stream.queue());
        }
        Ok(block)
    }

    /// The operand's elements in row-major order from the start of a block, which must only be read.
    pub fn contiguous(&self, operand: &Operand, ty: Type) -> Result<Arc<Block>> {
        match operand.whole_node().filter(|node| node.ty == ty) {
            Some(node) => self.block_of(node),
            None => self.private_copy(&self.readable_on_device(operand, ty)?, ty),
        }
    }

    /// The operand; or if the device cannot read its doubles, its elements converted to `ty` by the host.
    pub(crate) fn readable_on_device(&self, operand: &Operand, ty: Type) -> Result<Operand> {
        if !operand.ty.needs_doubles() || self.can_use_device(true)? {
            return Ok(operand.clone());
        }
        self.host_copy(operand, ty)
    }

    /// The start of a block that will not be written again, as an operand.
    pub fn device_operand(&self, block: Arc<Block>, ty: Type, shape: &[usize]) -> Result<Operand> {
        let node = Node::new(
            ty,
            shape,
            State::Device(block),
            Some(self.stream()?.queue().clone()),
        );
        backlog::note_stored(node.bytes());
        Ok(Operand::of(node))
    }
}

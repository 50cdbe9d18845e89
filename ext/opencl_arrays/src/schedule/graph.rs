//! The pending work under some nodes, as it is at one moment.

use crate::graph::{Expr, Node, Operand, Source, State};
use crate::shape::{SmallVec, are_disjoint};
use std::collections::BinaryHeap;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

/// A node's place in a [`Graph`].
pub type NodeId = usize;

pub struct Entry {
    pub node: Arc<Node>,
    /// Holding a block here keeps other threads from writing over it.
    pub state: State,
    /// The nodes of its expression, in the order of [`Expr::nodes`].
    pub inputs: SmallVec<NodeId>,
}

/// Pending nodes and the stored ones that they read, in the order of recording.
pub struct Graph {
    pub entries: Vec<Entry>,
    /// Those of the nodes, side by side for quick searches.
    serials: Vec<u64>,
}

impl Entry {
    pub fn expr(&self) -> Option<&Expr> {
        match &self.state {
            State::Pending(expr) => Some(expr),
            _ => None,
        }
    }
}

impl Graph {
    /// Fails with an overwritten node that is needed whole, and so must be restored first.
    pub fn under<'a>(roots: impl IntoIterator<Item = &'a Arc<Node>>) -> Result<Self, Arc<Node>> {
        // Taking the newest first brings the copies of a node together, since its readers are all newer.
        let mut found: Vec<Option<Arc<Node>>> = Vec::with_capacity(16);
        let mut newest = BinaryHeap::with_capacity(16);
        let mut entries: Vec<Entry> = Vec::with_capacity(8);
        for root in roots {
            newest.push((root.serial, found.len()));
            found.push(Some(root.clone()));
        }
        let mut previous = None;
        while let Some((serial, index)) = newest.pop() {
            if previous.replace(serial) == Some(serial) {
                continue;
            }
            let node = found[index].take().expect("each is taken once");
            let state = match node.state() {
                State::Overwritten(_) => return Err(node),
                State::Pending(expr) => State::Pending(bypass_overwritten(expr)),
                stored => stored,
            };
            if let State::Pending(expr) = &state {
                for input in expr.nodes() {
                    newest.push((input.serial, found.len()));
                    found.push(Some(input.clone()));
                }
            }
            let inputs = SmallVec::new();
            entries.push(Entry {
                node,
                state,
                inputs,
            });
        }
        // What stands in for an overwritten node is newer than its readers, and may have been found twice.
        entries.reverse();
        entries.sort_by_key(|entry| entry.node.serial);
        entries.dedup_by_key(|entry| entry.node.serial);
        let serials = entries.iter().map(|entry| entry.node.serial).collect();
        let mut graph = Self { entries, serials };
        for id in 0..graph.len() {
            let nodes = graph.entries[id].expr().into_iter().flat_map(Expr::nodes);
            graph.entries[id].inputs = nodes.map(|node| graph.id(node)).collect();
        }
        Ok(graph)
    }

    pub fn len(&self) -> usize {
        self.entries.len()
    }

    pub fn find(&self, node: &Node) -> Option<NodeId> {
        self.serials.binary_search(&node.serial).ok()
    }

    pub fn id(&self, node: &Node) -> NodeId {
        self.find(node)
            .expect("the graph holds all that its roots read")
    }

    pub fn node(&self, id: NodeId) -> &Arc<Node> {
        &self.entries[id].node
    }

    pub fn pending(&self) -> impl DoubleEndedIterator<Item = (NodeId, &Expr)> {
        let numbered = self.entries.iter().enumerate();
        numbered.filter_map(|(id, entry)| Some((id, entry.expr()?)))
    }

    /// For each node, the last that reads it, or itself.
    pub fn last_readers(&self) -> Vec<NodeId> {
        let mut last: Vec<NodeId> = (0..self.len()).collect();
        for (id, entry) in self.entries.iter().enumerate() {
            for input in &entry.inputs {
                last[*input] = last[*input].max(id);
            }
        }
        last
    }

    /// For each node, the longest chain of pending nodes from `first` on that ends in it.
    pub fn depths(&self, first: NodeId) -> Vec<u32> {
        let mut depths = vec![0; self.len()];
        for (id, _) in self.pending().filter(|(id, _)| *id >= first) {
            let deepest = self.entries[id]
                .inputs
                .iter()
                .map(|input| depths[*input])
                .max();
            depths[id] = deepest.unwrap_or(0) + 1;
        }
        depths
    }

    /// The stored nodes that were made after the oldest pending one: those that a growing chain piles up.
    pub fn recent_leaves(&self) -> impl Iterator<Item = &Arc<Node>> {
        let recent = self
            .entries
            .iter()
            .skip_while(|entry| entry.expr().is_none());
        recent
            .filter(|entry| entry.expr().is_none())
            .map(|entry| &entry.node)
    }

    pub fn was_computed(&self, id: NodeId) -> bool {
        self.node(id).was_computed.load(Relaxed)
    }
}

/// The expression, reading elsewhere what it reads of overwritten nodes, where that needs no copy.
fn bypass_overwritten(mut expr: Arc<Expr>) -> Arc<Expr> {
    for index in 0..expr.operands.len() {
        while let Some(operand) = after_one_write(&expr.operands[index]) {
            Arc::make_mut(&mut expr).operands[index] = operand;
        }
    }
    expr
}

fn after_one_write(operand: &Operand) -> Option<Operand> {
    let node = operand.node()?;
    let undo = node.peek(|state, _| match state {
        State::Overwritten(undo) => Some(undo.clone()),
        _ => None,
    })?;
    let read = &operand.view;
    let written = &undo.written;
    if !read.lists.is_empty() || !written.lists.is_empty() {
        return None;
    }
    if read.shape == written.shape && read.layout == written.layout {
        return Some(Operand::of(undo.saved.clone()));
    }
    let is_untouched = are_disjoint(
        (&read.layout, &read.shape),
        (&written.layout, &written.shape),
        node.size(),
    );
    is_untouched.then(|| Operand {
        source: Source::Node(undo.newer.clone()),
        ..operand.clone()
    })
}

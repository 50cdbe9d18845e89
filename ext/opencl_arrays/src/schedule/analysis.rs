//! What fusion needs to know of each node, found in one pass from the oldest to the newest.

use super::expansion::RowReduction;
use super::{Graph, NodeId, Steps};
use crate::graph::{Expr, ExprKind, Function, Operand, Source};
use crate::shape::size_of_shape;

/// The cost of a line of the program's own, in the units of [`crate::ops::Op::cost`].
const CUSTOM_COST: usize = 10;

#[derive(Clone, Copy, Default)]
pub struct Facts {
    /// The earliest node with the same value, which is computed for both.
    pub original: NodeId,
    pub step: usize,
    /// What it takes to compute it from the stored values, reductions, products and earlier steps under it.
    pub cost: usize,
    pub bytes_read: usize,
    /// Whether it is a reduction or a product, or is made from one element by element.
    pub follows_heavy_work: bool,
    pub reduction: Option<RowReduction>,
    /// These link the nodes that have the same first input, newest first.
    newest_reader: Option<NodeId>,
    older_sibling: Option<NodeId>,
}

pub fn analyse(graph: &Graph, steps: &Steps) -> Vec<Facts> {
    let alone = |id| Facts {
        original: id,
        step: steps.step_of(id),
        ..Facts::default()
    };
    let mut facts: Vec<Facts> = (0..graph.len()).map(alone).collect();
    let mut newest_without_inputs = None;
    for (id, expr) in graph.pending() {
        let first_input = graph.entries[id]
            .inputs
            .first()
            .map(|input| facts[*input].original);
        let newest = first_input.map_or(newest_without_inputs, |input| facts[input].newest_reader);
        let siblings = std::iter::successors(newest, |sibling| facts[*sibling].older_sibling);
        let mut in_step = siblings.take_while(|sibling| facts[*sibling].step == facts[id].step);
        if let Some(original) = in_step.find(|sibling| are_equal(graph, &facts, *sibling, id)) {
            facts[id].original = original;
            continue;
        }
        match first_input {
            Some(input) => facts[input].newest_reader = Some(id),
            None => newest_without_inputs = Some(id),
        }
        facts[id].older_sibling = newest;
        facts[id] = measure(graph, &facts, id, expr);
    }
    facts
}

fn measure(graph: &Graph, facts: &[Facts], id: NodeId, expr: &Expr) -> Facts {
    let mut own = facts[id];
    own.cost = match &expr.kind {
        _ if expr.copied_operand().is_some() => 0,
        ExprKind::Map {
            function: Function::Op(op),
            ..
        } => op.cost(),
        ExprKind::Map {
            function: Function::Custom(_),
            ..
        } => CUSTOM_COST,
        ExprKind::Concatenate { .. } => 1,
        ExprKind::Reduce {
            kept, along_rows, ..
        } => {
            let length = size_of_shape(&expr.operands[0].shape()[*kept..]);
            own.reduction = Some(RowReduction {
                length,
                along_rows: *along_rows,
            });
            own.follows_heavy_work = true;
            return own;
        }
        ExprKind::Product(_) => {
            own.follows_heavy_work = true;
            return own;
        }
    };
    for operand in &expr.operands {
        let Some(node) = operand.node() else { continue };
        let input_id = facts[graph.id(node)].original;
        let input = &facts[input_id];
        let view = &operand.view;
        let is_fusable = graph.entries[input_id].expr().is_some()
            && input.step == own.step
            && view.lists.is_empty()
            && !view.layout.repeats(&view.shape);
        let bytes_read = if is_fusable {
            own.cost = own.cost.saturating_add(input.cost);
            own.follows_heavy_work |= input.follows_heavy_work;
            own.reduction = own.reduction.or(input.reduction);
            input.bytes_read / (node.size() / view.size()).max(1)
        } else {
            view.without_repeats().size() * node.ty.size()
        };
        own.bytes_read = own.bytes_read.saturating_add(bytes_read);
    }
    own
}

fn are_equal(graph: &Graph, facts: &[Facts], one: NodeId, other: NodeId) -> bool {
    let [a, b] = [one, other].map(|id| &graph.entries[id]);
    let same_input = |(x, y): (&NodeId, &NodeId)| facts[*x].original == facts[*y].original;
    let (Some(first), Some(second)) = (a.expr(), b.expr()) else {
        return false;
    };
    a.node.signatures[0] == b.node.signatures[0]
        && a.node.ty == b.node.ty
        && a.node.shape == b.node.shape
        && first.kind == second.kind
        && first.operands.len() == second.operands.len()
        && first
            .operands
            .iter()
            .zip(&second.operands)
            .all(|(x, y)| read_alike(x, y))
        && a.inputs.iter().zip(&b.inputs).all(same_input)
}

/// Whether they would have the same value if their nodes did.
fn read_alike(a: &Operand, b: &Operand) -> bool {
    let same_source = match (&a.source, &b.source) {
        (Source::Number(x), Source::Number(y)) => x == y,
        (Source::Positions, Source::Positions) | (Source::Node(_), Source::Node(_)) => a.ty == b.ty,
        _ => false,
    };
    let strides = |operand: &'_ Operand| {
        operand
            .view
            .lists
            .iter()
            .map(|list| list.stride)
            .collect::<Vec<_>>()
    };
    same_source
        && a.shape() == b.shape()
        && a.view.layouts().eq(b.view.layouts())
        && strides(a) == strides(b)
}

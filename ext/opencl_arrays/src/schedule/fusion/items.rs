//! Adding the items that compute a node to a group, within the limits of a kernel.

use super::{GroupId, Scheduler, new_item};
use crate::graph::{Expr, ExprKind, Node, Source, View};
use crate::schedule::NodeId;
use crate::schedule::expansion::{Expansion, Rows, expand};
use crate::schedule::group::{Body, Group, Item, ItemId, Positions, Read};
use crate::shape::{Layout, Rectangle, SmallVec};

/// Compilers take more than linear time over a kernel's length.
const MAX_ITEMS: usize = 256;
/// Left for the parameters that say how the work is shared out, and for those of a product.
const RESERVED_PARAMETER_BYTES: usize = 192;
/// A reduction's partial result has up to this many bytes of local memory for each work-item.
const REDUCTION_BYTES: usize = 24;

impl Scheduler<'_> {
    /// What computing an item would take, if the group has room for that many like it.
    pub(super) fn expansion(
        &self,
        group: GroupId,
        item: &Item,
        expr: &Expr,
        count: usize,
    ) -> Option<Expansion> {
        let group = &self.groups[group];
        let facts = &self.facts[item.node];
        let layouts: usize = expr
            .operands
            .iter()
            .map(|operand| 1 + operand.view.lists.len())
            .sum();
        let parameter_bytes = group.parameter_bytes + count * layouts * self.load_bytes(group);
        let local_bytes =
            (group.reductions + 1) * REDUCTION_BYTES * self.limits.max_work_group_size.min(256);
        let has_room = parameter_bytes + RESERVED_PARAMETER_BYTES
            <= self.limits.max_parameter_bytes
            && group.items.len() < MAX_ITEMS
            && (group.reductions == 0
                || self.limits.is_cpu
                || local_bytes <= self.limits.local_memory);
        let is_in_step = facts.step == group.step || expr.copied_operand().is_some();
        if !has_room || !is_in_step {
            return None;
        }
        let shape = &self.graph.node(item.node).shape;
        expand(group, item, (expr, shape), facts.reduction, self.limits)
    }

    pub(super) fn apply(
        &mut self,
        group_id: GroupId,
        item: ItemId,
        expr: &Expr,
        expansion: Expansion,
    ) {
        let id = self.groups[group_id].items[item].node;
        let load_bytes = self.load_bytes(&self.groups[group_id]);
        let group = &mut self.groups[group_id];
        match expansion.rows {
            Rows::Unchanged => {}
            Rows::Added(lengths) => group.extend(&lengths),
            Rows::Chosen(reduced) => {
                group.reduced = reduced;
                for item in &mut group.items {
                    item.in_row = true;
                }
            }
        }
        if group.along_rows.is_none() && group.has_rows() {
            group.along_rows = self.facts[id]
                .reduction
                .map(|reduction| reduction.along_rows);
        }
        let is_reduction = matches!(expr.kind, ExprKind::Reduce { .. });
        let in_row = group.items[item].in_row;
        group.reductions += usize::from(is_reduction);
        group.needs_whole_rows |= is_reduction && in_row;
        if !self.demands[id].is_goal && self.demands[id].whole_reader.is_none() {
            group.parameter_bytes = group.parameter_bytes.saturating_sub(load_bytes);
        }

        let whole = Rectangle::whole(&group.shape);
        let mut operands = expansion.operands.into_iter();
        let in_row = in_row || is_reduction;
        let body = match expr.kind {
            ExprKind::Map { .. } | ExprKind::Reduce { .. } => {
                let read = |(index, view, region)| {
                    self.read(group_id, (expr, index), view, &region, in_row)
                };
                let reads = operands.by_ref().map(read).collect();
                if is_reduction {
                    Body::Reduction(reads)
                } else {
                    Body::Map(reads)
                }
            }
            ExprKind::Concatenate { .. } => {
                let part = |(index, view, region)| {
                    let read = self.read(group_id, (expr, index), view, &region, in_row);
                    self.groups[group_id].parameter_bytes += load_bytes;
                    (read, region.unwrap_or_else(|| whole.clone()))
                };
                Body::Parts(operands.by_ref().map(part).collect())
            }
            ExprKind::Product(_) => {
                self.groups[group_id].has_product = true;
                for node in expr.nodes() {
                    self.read_whole(group_id, node);
                }
                Body::Product
            }
        };
        self.groups[group_id].items[item].body = body;
    }

    fn read(
        &mut self,
        group: GroupId,
        (expr, index): (&Expr, usize),
        view: View,
        region: &Option<Rectangle>,
        in_row: bool,
    ) -> Read {
        let operand = &expr.operands[index];
        match &operand.source {
            Source::Number(number) => {
                self.groups[group].parameter_bytes += number.ty.size();
                Read::Number(*number)
            }
            Source::Positions => {
                Read::Positions(operand.ty, self.positions(group, view, region, in_row))
            }
            Source::Node(node) if view.lists.is_empty() => Read::Item(self.item(
                group,
                self.graph.id(node),
                view.layout,
                region.clone(),
                in_row,
            )),
            Source::Node(node) => Read::Gather(
                self.read_whole(group, node),
                self.positions(group, view, region, in_row),
            ),
        }
    }

    fn read_whole(&mut self, group: GroupId, node: &Node) -> NodeId {
        let id = self.facts[self.graph.id(node)].original;
        let reader = &mut self.demands[id].whole_reader;
        *reader = (*reader).max(Some(group));
        id
    }

    pub(super) fn positions(
        &mut self,
        group: GroupId,
        view: View,
        region: &Option<Rectangle>,
        in_row: bool,
    ) -> Box<Positions> {
        self.groups[group].parameter_bytes += self.load_bytes(&self.groups[group]);
        let mut lists = SmallVec::new();
        for list in view.lists {
            let item = self.item(
                group,
                self.graph.id(&list.node),
                list.layout,
                region.clone(),
                in_row,
            );
            lists.push((item, list.stride));
        }
        Box::new(Positions {
            layout: view.layout,
            lists,
        })
    }

    /// The group's item for these elements of a node, which is made if it is new.
    pub(super) fn item(
        &mut self,
        group: GroupId,
        id: NodeId,
        layout: Layout,
        region: Option<Rectangle>,
        in_row: bool,
    ) -> ItemId {
        let id = self.facts[id].original;
        let in_row = in_row || self.groups[group].varies_along_rows(&layout);
        let items = &mut self.groups[group].items;
        // Those of the latest groups are the likeliest.
        for (_, known) in self.demands[id]
            .items
            .iter()
            .rev()
            .filter(|(reader, _)| *reader == group)
        {
            let item = &mut items[*known];
            if item.layout == layout && item.region == region {
                item.in_row |= in_row;
                return *known;
            }
        }
        let item = self.push_item(
            group,
            Item {
                region,
                in_row,
                ..new_item(id, layout)
            },
        );
        self.demands[id].items.push((group, item));
        item
    }

    pub(super) fn push_item(&mut self, group: GroupId, item: Item) -> ItemId {
        let load_bytes = self.load_bytes(&self.groups[group]);
        let group = &mut self.groups[group];
        group.parameter_bytes += load_bytes;
        group.items.push(item);
        group.items.len() - 1
    }

    /// The most parameters that a load or a store takes: a pointer, its bound, an offset and strides.
    fn load_bytes(&self, group: &Group) -> usize {
        8 + self.index_bytes * (1 + group.shape.len())
    }
}

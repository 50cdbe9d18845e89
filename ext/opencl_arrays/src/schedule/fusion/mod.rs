//! The rules of fusion.
//!
//! Nodes are placed from the newest to the oldest, so all readers of a node have their groups when its turn comes. It is
//! then computed inside each of them, or stored by one group that runs before the rest. A new group runs before all
//! that exist, so the groups are made in the reverse of their order of launch.

mod items;

use super::analysis::{Facts, analyse};
use super::expansion::{Expansion, Rows, expand};
use super::group::{Body, Destination, Group, Item, ItemId, Output, Read};
use super::{Graph, NodeId, Steps};
use crate::graph::{Expr, ExprKind, View};
use crate::runtime::Limits;
use crate::shape::{Layout, SmallVec, are_disjoint};

/// The most operations that may be computed again, for each element, to avoid storing a node.
const MAX_REPEATED_COST: usize = 8;
/// A node that costs no more than this, and reads far less than its own size, is never worth storing.
const TRIVIAL_COST: usize = 4;
/// How many of the latest groups a node tries to share a launch with.
const NEIGHBOURS: usize = 8;

type GroupId = usize;

/// What a schedule is to bring about.
#[derive(Default)]
pub struct Goals<'a> {
    /// The nodes to store.
    pub nodes: &'a [NodeId],
    pub write: Option<Write<'a>>,
    /// Whether to store nothing else for good, so that other nodes are left as they were.
    pub keeps_only_goals: bool,
}

/// A write in place, which the last kernel does.
#[derive(Clone, Copy)]
pub struct Write<'a> {
    /// A node in the shape of the view.
    pub source: NodeId,
    pub view: &'a View,
}

pub struct Schedule {
    /// In the order of launch.
    pub groups: Vec<Group>,
    /// For each node, the one that is computed for it: itself, or an earlier one with the same value.
    pub originals: Vec<NodeId>,
}

pub fn schedule(graph: &Graph, steps: &Steps, goals: &Goals, limits: &Limits) -> Schedule {
    let is_small = |id| graph.node(id).size() < 1 << 28;
    let mut scheduler = Scheduler {
        graph,
        limits,
        facts: analyse(graph, steps),
        demands: (0..graph.len()).map(|_| Demand::default()).collect(),
        groups: Vec::new(),
        index_bytes: if (0..graph.len()).all(is_small) { 4 } else { 8 },
    };
    for goal in goals.nodes {
        scheduler.demands[scheduler.facts[*goal].original].is_goal = true;
    }
    if let Some(write) = goals.write {
        scheduler.add_write(write);
    }
    if !goals.keeps_only_goals {
        scheduler.predict_reuse();
    }
    let last_readers = steps.has_loop().then(|| graph.last_readers());
    for (id, expr) in graph.pending().rev() {
        let is_intermediate = last_readers
            .as_ref()
            .is_some_and(|last| steps.is_intermediate(id, last[id]));
        let may_keep = !goals.keeps_only_goals && (!is_intermediate || graph.was_computed(id));
        scheduler.place(id, expr, may_keep);
    }
    scheduler.groups.reverse();
    Schedule {
        groups: scheduler.groups,
        originals: scheduler.facts.iter().map(|facts| facts.original).collect(),
    }
}

impl Schedule {
    /// Whether the kernel that writes to the node `id` also reads elements of it that another work-item writes.
    pub fn write_overlaps_reads(&self, graph: &Graph, id: NodeId) -> bool {
        let target = graph.node(id);
        let group = &self.groups[self.groups.len() - 1];
        let Destination::Target(written) = &group.outputs[0].destination else {
            return false;
        };
        let mut layout = written.layout.clone();
        layout.strides.resize(group.shape.len(), 0);
        let is_harmless = |item: &Item| {
            let is_apart = || {
                are_disjoint(
                    (&item.layout, &group.shape),
                    (&layout, &group.shape),
                    target.size(),
                )
            };
            written.lists.is_empty()
                && item.region.is_none()
                && (item.layout == layout || is_apart())
        };
        let gathers = |read: &Read| matches!(read, Read::Gather(node, _) if *node == id);
        group.items.iter().any(|item| match &item.body {
            Body::Load => item.node == id && !is_harmless(item),
            Body::Product => graph.entries[item.node].inputs.contains(&id),
            body => body.reads().any(gathers),
        })
    }
}

/// What the nodes that have been placed ask of one.
#[derive(Default)]
struct Demand {
    items: SmallVec<(GroupId, ItemId)>,
    /// The first group to run that needs all of it in memory, to gather from or to multiply.
    whole_reader: Option<GroupId>,
    is_goal: bool,
    /// Whether the program will probably read it again.
    is_reused: bool,
}

struct Scheduler<'a> {
    graph: &'a Graph,
    limits: &'a Limits,
    facts: Vec<Facts>,
    demands: Vec<Demand>,
    groups: Vec<Group>,
    index_bytes: usize,
}

impl Scheduler<'_> {
    fn add_write(&mut self, Write { source, view }: Write) {
        self.groups
            .push(Group::new(&view.shape, self.facts[source].step));
        let shape = self.groups[0].shape.clone();
        let item = self.item(0, source, Layout::row_major(&shape), None, false);
        let view = view.map_layouts(&shape, |layout| layout.squeeze(&view.shape));
        let destination = Destination::Target(self.positions(0, view, &None, false));
        self.groups[0].outputs.push(Output { item, destination });
    }

    /// Marks the nodes that an earlier kernel computed and that new work reads. Where a loop has needed such a node in
    /// the next step, it will need that step's too, so the newest node with the same signature is marked as well.
    fn predict_reuse(&mut self) {
        let graph = self.graph;
        let mut carried: SmallVec<u64> = SmallVec::new();
        for (id, _) in graph.pending().filter(|(id, _)| !graph.was_computed(*id)) {
            for input in &graph.entries[id].inputs {
                let is_stored = graph.entries[*input].expr().is_none();
                let is_reused = graph.was_computed(*input) && self.is_worth_storing(*input);
                self.demands[self.facts[*input].original].is_reused |= is_reused;
                let signature = graph.node(*input).signatures[2];
                if (is_stored || is_reused) && signature != 0 && !carried.contains(&signature) {
                    carried.push(signature);
                }
            }
        }
        for (id, _) in graph.pending().rev() {
            if let Some(index) = carried
                .iter()
                .position(|it| *it == graph.node(id).signatures[2])
            {
                carried.swap_remove(index);
                self.demands[self.facts[id].original].is_reused |= self.is_worth_storing(id);
            }
        }
    }

    fn is_worth_storing(&self, id: NodeId) -> bool {
        let facts = &self.facts[self.facts[id].original];
        let reads_much = facts.bytes_read >= self.graph.node(id).bytes() / 2;
        facts.follows_heavy_work || facts.cost > TRIVIAL_COST || reads_much
    }

    /// Unless it `may_keep` the node, one that is no goal is stored only for as long as this schedule needs it.
    fn place(&mut self, id: NodeId, expr: &Expr, may_keep: bool) {
        let demand = &self.demands[id];
        let is_needed_whole = demand.is_goal || demand.whole_reader.is_some();
        if !is_needed_whole && demand.items.is_empty() {
            return;
        }
        let is_kept = demand.is_goal || may_keep;
        let must_store = is_needed_whole || (demand.is_reused && may_keep);
        if must_store || !self.compute_in_readers(id, expr) {
            let (group, item) = self.compute_once(id, expr);
            let destination = Destination::Node { is_kept };
            self.groups[group]
                .outputs
                .push(Output { item, destination });
        }
    }

    /// Fuses a node into every group that reads it, if all can and that is worth it.
    fn compute_in_readers(&mut self, id: NodeId, expr: &Expr) -> bool {
        let items = self.demands[id].items.clone();
        if items.len() > 1
            && expr.copied_operand().is_none()
            && !self.is_worth_repeating(id, &items)
        {
            return false;
        }
        let mut expansions: smallvec::SmallVec<[Expansion; 1]> = smallvec::SmallVec::new();
        for (group, item) in &items {
            let shared_by = items.iter().filter(|(other, _)| other == group).count();
            let expansion =
                self.expansion(*group, &self.groups[*group].items[*item], expr, shared_by);
            match expansion.filter(|it| items.len() == 1 || matches!(it.rows, Rows::Unchanged)) {
                Some(expansion) => expansions.push(expansion),
                None => return false,
            }
        }
        for ((group, item), expansion) in items.into_iter().zip(expansions) {
            self.apply(group, item, expr, expansion);
        }
        true
    }

    fn is_worth_repeating(&self, id: NodeId, items: &[(GroupId, ItemId)]) -> bool {
        let facts = &self.facts[id];
        let mut groups: SmallVec<_> = items.iter().map(|(group, _)| *group).collect();
        groups.sort_unstable();
        groups.dedup();
        // Within one kernel, the cache serves the repeated reads.
        let further_reads = facts.bytes_read.saturating_mul(groups.len() - 1);
        let saved_traffic = self.graph.node(id).bytes().saturating_mul(groups.len() + 1);
        let repeated_cost = facts.cost.saturating_mul(items.len() - 1);
        !facts.follows_heavy_work
            && repeated_cost <= MAX_REPEATED_COST
            && further_reads < saved_traffic
    }

    /// Computes every element of a node in one group that runs before, or is the first of, those that read it.
    fn compute_once(&mut self, id: NodeId, expr: &Expr) -> (GroupId, ItemId) {
        let demand = &self.demands[id];
        let first_reader = demand
            .items
            .iter()
            .map(|(group, _)| *group)
            .chain(demand.whole_reader)
            .max();
        if let Some(place) = first_reader.and_then(|group| self.compute_in_reader(group, id, expr))
        {
            return place;
        }
        let earlier_groups = first_reader.map_or(0, |group| group + 1)..self.groups.len();
        for group in earlier_groups.rev().take(NEIGHBOURS) {
            if let Some(item) = self.compute_beside(group, id, expr) {
                return (group, item);
            }
        }
        let node = self.graph.node(id);
        let group = Group::new(&node.shape, self.facts[id].step);
        let item = new_item(id, Layout::row_major(&group.shape));
        let expansion = expand(
            &group,
            &item,
            (expr, &node.shape),
            self.facts[id].reduction,
            self.limits,
        );
        self.groups.push(group);
        let group = self.groups.len() - 1;
        let item = self.push_item(group, item);
        self.apply(
            group,
            item,
            expr,
            expansion.expect("a node can be computed in its own shape"),
        );
        (group, item)
    }

    /// In a group that reads each of its elements, in one way only.
    fn compute_in_reader(
        &mut self,
        group: GroupId,
        id: NodeId,
        expr: &Expr,
    ) -> Option<(GroupId, ItemId)> {
        let demand = &self.demands[id];
        let mut own_items = demand.items.iter().filter(|(reader, _)| *reader == group);
        let (_, item_id) = *own_items.next()?;
        let reader = &self.groups[group];
        let item = &reader.items[item_id];
        let reads_all = item.region.is_none()
            && item.layout.distinct_count(&reader.shape) == self.graph.node(id).size();
        // A copy can be fused under any repetition, but must not be stored more than once.
        let is_repeated_copy =
            expr.copied_operand().is_some() && item.layout.repeats(&reader.shape);
        if !reads_all
            || is_repeated_copy
            || own_items.next().is_some()
            || demand.whole_reader == Some(group)
        {
            return None;
        }
        let expansion = self.expansion(group, item, expr, 1)?;
        self.apply(group, item_id, expr, expansion);
        Some((group, item_id))
    }

    /// In a group of its shape that does not read it.
    fn compute_beside(&mut self, group: GroupId, id: NodeId, expr: &Expr) -> Option<ItemId> {
        let neighbour = &self.groups[group];
        let is_product = matches!(expr.kind, ExprKind::Product(_));
        if neighbour.step != self.facts[id].step || neighbour.has_product || is_product {
            return None;
        }
        let mut item = new_item(id, neighbour.layout_for(&self.graph.node(id).shape)?);
        item.in_row = neighbour.varies_along_rows(&item.layout);
        let expansion = self.expansion(group, &item, expr, 1)?;
        let item = self.push_item(group, item);
        self.apply(group, item, expr, expansion);
        Some(item)
    }
}

fn new_item(node: NodeId, layout: Layout) -> Item {
    Item {
        node,
        layout,
        region: None,
        in_row: false,
        body: Body::Load,
    }
}

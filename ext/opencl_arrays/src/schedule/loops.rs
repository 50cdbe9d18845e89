//! Finding the steps of a program's loop in a long run of pending nodes.
//!
//! Nothing is fused from one step into the next, so each step gets the same kernels however many there are.

use super::{Graph, NodeId};
use crate::graph::{Expr, ExprKind, History, Node};
use rustc_hash::{FxHashMap, FxHasher};
use std::hash::{Hash, Hasher};
use std::ops::Range;

/// Fewer pending nodes than this, or a shorter chain of them, are taken for a formula, however they repeat.
const MIN_NODES: usize = 64;
const MIN_DEPTH: u32 = 24;
/// A loop whose steps differ has at least this many nodes for each different operation.
const MIN_REPEATS: usize = 8;
/// An array may be made by the same operations in this many different orders before that is taken for a loop.
const MAX_ORDERS: u8 = 2;
/// Steps of only element-wise work are joined until they have about this many operations, which saves passes through
/// memory. What is left over goes one step at a time, so a loop has two kernels.
const UNROLLED_NODES: usize = 32;
const MAX_UNROLLED_STEPS: usize = 8;
/// Values this many times smaller than the largest count for less than any one that is not.
const SMALL_RATIO: usize = 16;

/// Why the steps are looked for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Urgency {
    /// The goals are needed now.
    Read,
    /// A chain has grown long. Its last steps can stay pending, and enough do for a read to find them again.
    Long,
    /// A chain keeps much memory alive, so as little as possible stays pending.
    Heavy,
}

/// A division of a graph into steps, by the order of recording.
#[derive(Default)]
pub struct Steps {
    /// The first node of each step but the first, which holds what came before the loop.
    starts: Vec<NodeId>,
    /// Where the part that is due ends. A read has no such end.
    end: Option<NodeId>,
    history: Option<History>,
}

impl Steps {
    /// There is one step if the graph shows no loop.
    pub fn find(graph: &Graph, urgency: Urgency) -> Self {
        if urgency == Urgency::Read && graph.len() < MIN_NODES {
            return Self::of_short_graph(graph);
        }
        let is_long = || {
            graph.pending().count() >= MIN_NODES
                && graph.depths(0).into_iter().max() >= Some(MIN_DEPTH)
        };
        if urgency != Urgency::Heavy && (graph.len() < MIN_NODES || !is_long()) {
            return Self::default();
        }
        let trace = Trace::of(graph);
        let (mut starts, step_length) = match trace.period(urgency) {
            Some((period, run)) => (trace.periodic_starts(period, run), period),
            None => (trace.irregular_starts(), 1),
        };
        let kept = match urgency {
            Urgency::Read => 0,
            Urgency::Long => MIN_NODES.max(3 * step_length),
            Urgency::Heavy => step_length,
        };
        starts.retain(|start| start + kept <= trace.len() && *start < trace.len());
        let unrolled = match starts[..] {
            [first, second, ..] if urgency != Urgency::Heavy && trace.repeats(&starts) => {
                trace.unrolling(first..second)
            }
            _ => 1,
        };
        let joined = starts.len().saturating_sub(1) / unrolled * unrolled;
        if urgency != Urgency::Read {
            starts.truncate(joined + 1);
        }
        let numbered = starts.into_iter().enumerate();
        let remaining =
            numbered.filter(|(index, _)| *index >= joined || index.is_multiple_of(unrolled));
        let starts: Vec<_> = remaining.map(|(_, start)| trace.ids[start]).collect();
        let end = starts
            .last()
            .copied()
            .filter(|_| urgency != Urgency::Read && starts.len() > 1);
        Self {
            starts,
            end,
            history: None,
        }
    }

    /// A loop that is read every few steps gives graphs that are too short to show it. But if the same operations keep
    /// coming in new orders, each order would be another kernel, so the graph is cut wherever a step may end.
    fn of_short_graph(graph: &Graph) -> Self {
        let history = history_after(graph);
        let mut starts = Vec::new();
        if history.is_some_and(|history| history.orders > MAX_ORDERS) {
            let trace = Trace::of(graph);
            let fewest = trace.fewest_live();
            let is_start = |at: &usize| trace.live[*at] == fewest;
            starts = (0..trace.len())
                .filter(is_start)
                .map(|at| trace.ids[at])
                .collect();
        }
        Self {
            starts,
            end: None,
            history,
        }
    }

    /// What to remember with the nodes that are stored.
    pub fn history(&self) -> Option<History> {
        self.history
    }

    pub fn has_loop(&self) -> bool {
        !self.starts.is_empty()
    }

    pub fn step_of(&self, id: NodeId) -> usize {
        self.starts.partition_point(|start| *start <= id)
    }

    /// The first node that can stay pending, if any steps are due.
    pub fn end(&self) -> Option<NodeId> {
        self.end
    }

    /// Whether a node only carries a value from one step of the loop to the next, and a later step is computed too.
    pub fn is_intermediate(&self, id: NodeId, last_reader: NodeId) -> bool {
        let step = self.step_of(id);
        step > 0 && step + 1 < self.starts.len() && self.step_of(last_reader) <= step + 1
    }
}

/// The history of a graph whose operations repeat, which continues that of a stored node if it has no others.
fn history_after(graph: &Graph) -> Option<History> {
    let mut operations = 0_u64;
    let mut hasher = FxHasher::default();
    let mut count = 0;
    for (id, _) in graph.pending() {
        let signature = graph.node(id).signatures[0];
        operations |= 1 << (signature % u64::from(u64::BITS));
        signature.hash(&mut hasher);
        count += 1;
    }
    if count < 2 * operations.count_ones() {
        return None;
    }
    let order = hasher.finish();
    let leaves = graph.entries.iter().filter(|entry| entry.expr().is_none());
    let histories = leaves.filter_map(|entry| entry.node.history());
    let earlier = histories
        .filter(|it| operations & !it.operations == 0)
        .max_by_key(|it| it.orders);
    Some(match earlier {
        Some(earlier) if earlier.latest.contains(&order) => earlier,
        Some(earlier) => History {
            latest: [order, earlier.latest[0]],
            orders: earlier.orders.saturating_add(1),
            ..earlier
        },
        None => History {
            operations,
            latest: [order; 2],
            orders: 1,
        },
    })
}

/// The pending nodes in the order of recording. A position is a place in that order.
struct Trace<'a> {
    graph: &'a Graph,
    ids: Vec<NodeId>,
    signatures: Vec<u64>,
    /// At each position, the weight of the earlier values that are read there or later. It is least between two steps,
    /// where only the loop's variables are left.
    live: Vec<isize>,
}

impl<'a> Trace<'a> {
    fn of(graph: &'a Graph) -> Self {
        let sizes = graph.pending().map(|(id, _)| graph.node(id).size());
        let largest = sizes.max().unwrap_or(0);
        let mut changes = vec![0; graph.len() + 1];
        for (id, last_reader) in graph.last_readers().into_iter().enumerate() {
            let is_large = graph.node(id).size() * SMALL_RATIO >= largest;
            let weight = if is_large { graph.len() as isize } else { 1 };
            changes[id + 1] += weight;
            changes[last_reader + 1] -= weight;
        }
        for id in 1..changes.len() {
            changes[id] += changes[id - 1];
        }
        let ids: Vec<_> = graph.pending().map(|(id, _)| id).collect();
        Self {
            graph,
            signatures: ids.iter().map(|id| graph.node(*id).signatures[0]).collect(),
            live: ids.iter().map(|id| changes[*id]).collect(),
            ids,
        }
    }

    fn len(&self) -> usize {
        self.ids.len()
    }

    /// The shortest period with which the operations repeat through the middle and at least half of the trace, and the
    /// positions that do.
    fn period(&self, urgency: Urgency) -> Option<(usize, Range<usize>)> {
        let margin = if urgency == Urgency::Heavy {
            1
        } else {
            MIN_REPEATS
        };
        (1..self.len() / 2).find_map(|period| {
            let repeats = |at: &usize| self.signatures[*at] == self.signatures[at + period];
            let middle = (self.len() - period) / 2;
            let before = (0..middle).rev().take_while(repeats).count();
            let after = (middle..self.len() - period).take_while(repeats).count();
            let run = middle - before..middle + after + period;
            (run.len() >= 2 * period + margin && 2 * run.len() >= self.len())
                .then_some((period, run))
        })
    }

    fn periodic_starts(&self, period: usize, run: Range<usize>) -> Vec<usize> {
        // Near the end some readers are yet to come, so the greatest of a phase's counts is the true one.
        let live_at_phase = |first: &usize| {
            (*first..run.end)
                .step_by(period)
                .map(|at| self.live[at])
                .max()
        };
        let first = (run.start..run.start + period).min_by_key(live_at_phase);
        (first.unwrap_or(run.start)..=run.end)
            .step_by(period)
            .collect()
    }

    /// For a loop with branches: a step ends at the first place with the fewest live values after each operation whose
    /// successor varies.
    fn irregular_starts(&self) -> Vec<usize> {
        let mut successors: FxHashMap<u64, Option<u64>> = FxHashMap::default();
        for pair in self.signatures.windows(2) {
            let only_successor = successors.entry(pair[0]).or_insert(Some(pair[1]));
            only_successor.take_if(|successor| *successor != pair[1]);
        }
        if successors.len() * MIN_REPEATS > self.len() {
            return Vec::new();
        }
        let fewest = self.fewest_live();
        let mut starts = vec![0];
        let mut has_branched = false;
        for at in 1..self.len() {
            has_branched |= successors[&self.signatures[at - 1]].is_none();
            if has_branched && self.live[at] == fewest {
                starts.push(at);
                has_branched = false;
            }
        }
        starts
    }

    /// The least weight of live values, away from the end, where some readers are yet to come.
    fn fewest_live(&self) -> isize {
        let middle = &self.live[self.len() / 4..(self.len() * 3).div_ceil(4)];
        middle.iter().copied().min().unwrap_or(0)
    }

    /// Whether all steps are the same.
    fn repeats(&self, starts: &[usize]) -> bool {
        let step = |pair: &[usize]| &self.signatures[pair[0]..pair[1]];
        starts.windows(2).all(|pair| step(pair) == step(starts))
    }

    /// How many steps like this one to join.
    fn unrolling(&self, step: Range<usize>) -> usize {
        let reads_own_elements = |expr: &Expr| {
            let mut operands = expr.operands.iter();
            operands.all(|operand| {
                operand.whole_node().is_some() || !operand.nodes().any(|it| self.is_pending(it))
            })
        };
        let is_elementwise = |id: &NodeId| {
            let expr = self.graph.entries[*id].expr();
            expr.is_some_and(|expr| {
                matches!(expr.kind, ExprKind::Map { .. }) && reads_own_elements(expr)
            })
        };
        // The first step may read stored values where later ones read pending ones.
        let next_step = step.end..(step.end + step.len()).min(self.len());
        if !self.ids[next_step].iter().all(is_elementwise) {
            return 1;
        }
        1 << (UNROLLED_NODES / step.len())
            .clamp(1, MAX_UNROLLED_STEPS)
            .ilog2()
    }

    fn is_pending(&self, node: &Node) -> bool {
        self.graph.entries[self.graph.id(node)].expr().is_some()
    }
}

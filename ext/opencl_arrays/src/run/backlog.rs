//! Computing pending work that nothing has asked for yet, where it would otherwise pile up: the finished steps of a
//! loop, and small results that keep large arrays alive.
//!
//! What is computed, and with what, depends only on the thread's own operations. The collector can only spare work whose
//! result nobody could see.

use crate::Session;
use crate::error::Result;
use crate::graph::{Expr, Node};
use crate::runtime::Limits;
use crate::schedule::{Goals, Graph, NodeId, Steps, Urgency};
use std::cell::RefCell;
use std::mem::take;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Weak};

/// A chain of this many pending nodes is searched for a loop. One of the next is computed even if it shows none.
const LONG_CHAIN: u32 = 256;
const MAX_CHAIN: u32 = 512;
/// A chain of large arrays is checked this often, and is computed once it has piled up as many stored ones.
const HEAVY_CHAIN: u32 = 8;
/// A chain's memory grows only when it reads new stored nodes. So the checks for that stop after this many operations
/// without one.
const MAX_OPERATIONS_SINCE_LEAF: usize = 256;
/// The share of the device's memory that pending work may keep alive. A CPU's is the host's, so there it is less.
const BUDGET_SHARE: usize = 64;
const CPU_BUDGET: usize = 64 << 20;
/// A result is small if an operand is this many times larger, and has at least this many bytes.
const SMALL_RATIO: usize = 8;
const LARGE_BYTES: usize = 64 << 10;
const MAX_SINKS: usize = 1024;
/// An operation reads a result that is among this many of the latest unread ones, or one that is long forgotten.
const RECENT_SINKS: usize = 16;

#[derive(Default)]
struct Backlog {
    /// The nodes that nothing reads yet, since the last evaluation. Without them, a loop's accumulators would be missed.
    sinks: Vec<Arc<Node>>,
    /// The small results: first those from before the last sweep, then the newer ones.
    small_results: [Vec<Weak<Node>>; 2],
    /// The bytes that have been stored since that sweep.
    stored_bytes: usize,
    /// The serial of the newest stored node that an operation has read.
    newest_leaf: u64,
    /// How many operations have been recorded since that read.
    operations_since_leaf: usize,
}

thread_local! {
    static BACKLOG: RefCell<Backlog> = RefCell::default();
}

pub(super) fn note_stored(bytes: usize) {
    BACKLOG.with_borrow_mut(|backlog| {
        backlog.stored_bytes = backlog.stored_bytes.saturating_add(bytes)
    });
}

pub(super) fn forget_sinks() {
    BACKLOG.with_borrow_mut(|backlog| backlog.sinks.clear());
}

fn budget(limits: &Limits) -> usize {
    let share = limits.global_memory / BUDGET_SHARE;
    if limits.is_cpu {
        share.min(CPU_BUDGET)
    } else {
        share
    }
}

fn is_much_larger(bytes: usize, than: &Node) -> bool {
    bytes >= LARGE_BYTES && bytes / SMALL_RATIO >= than.bytes()
}

fn is_pending(node: &Weak<Node>) -> bool {
    node.upgrade().is_some_and(|node| node.is_pending())
}

impl Backlog {
    fn add(&mut self, node: &Arc<Node>, expr: &Expr) {
        self.operations_since_leaf += 1;
        for input in expr.nodes() {
            let is_stored = input.depth.load(Relaxed) == 0;
            if is_stored && input.serial > self.newest_leaf {
                self.newest_leaf = input.serial;
                self.operations_since_leaf = 0;
            }
            let recent = self.sinks.len().saturating_sub(RECENT_SINKS);
            if let Some(index) = self.sinks[recent..]
                .iter()
                .rposition(|sink| Arc::ptr_eq(sink, input))
            {
                self.sinks.remove(recent + index);
            }
        }
        if self.sinks.len() == MAX_SINKS {
            self.sinks.clear();
        }
        self.sinks.push(node.clone());

        if expr
            .nodes()
            .any(|input| is_much_larger(input.bytes(), node))
        {
            let results = &mut self.small_results[1];
            if results.len() == results.capacity() {
                results.retain(is_pending);
                // So that the next search is as far off as this one was long.
                results.reserve(results.len().max(64));
            }
            results.push(Arc::downgrade(node));
        }
    }
}

impl Session<'_> {
    /// Takes note of a new pending node, and computes what is due.
    pub(crate) fn track(&self, node: &Arc<Node>, expr: &Expr) -> Result<()> {
        let budget = budget(&self.stream()?.limits());
        let old_results = BACKLOG.with_borrow_mut(|backlog| {
            let is_due = backlog.stored_bytes > budget;
            let old_results = is_due.then(|| {
                backlog.stored_bytes = 0;
                backlog.sinks.clear();
                backlog.small_results.swap(0, 1);
                take(&mut backlog.small_results[1])
            });
            backlog.add(node, expr);
            old_results
        });
        if let Some(results) = old_results.filter(|results| results.iter().any(is_pending)) {
            self.runtime.collect_garbage(false)?;
            self.compute_small_results(&results, |_| true)?;
        }

        let may_hold_more_memory =
            BACKLOG.with_borrow(|it| it.operations_since_leaf < MAX_OPERATIONS_SINCE_LEAF);
        let chain_in_budget = if may_hold_more_memory {
            (budget / node.bytes().max(1)).clamp(HEAVY_CHAIN as usize, LONG_CHAIN as usize)
        } else {
            LONG_CHAIN as usize
        };
        let depth = node.depth.load(Relaxed);
        if depth > 0 && depth.is_multiple_of(1 << chain_in_budget.ilog2()) {
            self.shorten_chain(node, budget)?;
        }
        Ok(())
    }

    /// Lets go of a node that its array has given up, and of all that this thread's small results keep of it.
    pub(crate) fn release(&self, node: Arc<Node>) -> Result<()> {
        forget_sinks();
        if Arc::strong_count(&node) == 1 || node.bytes() < LARGE_BYTES || !opencl_core::is_live() {
            return Ok(());
        }
        self.runtime.collect_garbage(false)?;
        let results = BACKLOG.with_borrow(|backlog| backlog.small_results.concat());
        self.compute_small_results(&results, |graph| graph.find(&node).is_some())
    }

    /// Each is computed alone, and leaves the others as they were. So it makes no difference which have been collected.
    fn compute_small_results(
        &self,
        results: &[Weak<Node>],
        is_due: impl Fn(&Graph) -> bool,
    ) -> Result<()> {
        for node in results
            .iter()
            .filter_map(Weak::upgrade)
            .filter(|node| node.is_pending())
        {
            let session = Session::new(self.runtime)?;
            session.enter_node(&node)?;
            let graph = session.graph_under(&[&node])?;
            let leaves = graph.entries.iter().filter(|entry| entry.expr().is_none());
            if is_much_larger(leaves.map(|entry| entry.node.bytes()).sum(), &node) && is_due(&graph)
            {
                let goals = Goals {
                    nodes: &[graph.id(&node)],
                    write: None,
                    keeps_only_goals: true,
                };
                session.launch(&graph, &Steps::find(&graph, Urgency::Read), &goals, None)?;
            }
        }
        Ok(())
    }

    /// Computes the finished steps under a node, if its chain has grown long or keeps much memory alive.
    fn shorten_chain(&self, node: &Arc<Node>, budget: usize) -> Result<()> {
        let context = self.stream()?.queue().context();
        let mut sinks = BACKLOG.with_borrow(|backlog| backlog.sinks.clone());
        sinks.retain(|sink| {
            sink.peek(|_, queue| queue.is_some_and(|it| Arc::ptr_eq(it.context(), context)))
        });
        let roots: Vec<_> = sinks.iter().chain([node]).collect();
        let graph = self.graph_under(&roots)?;

        // Parts of the chain may have been computed since their depths were noted.
        let depth = note_depths(&graph, 0)[graph.id(node)];
        let piled_up: Vec<_> = graph.recent_leaves().map(|leaf| leaf.bytes()).collect();
        let urgency =
            if piled_up.len() >= HEAVY_CHAIN as usize && piled_up.iter().sum::<usize>() > budget {
                Urgency::Heavy
            } else if depth >= LONG_CHAIN {
                Urgency::Long
            } else {
                return Ok(());
            };
        let steps = Steps::find(&graph, urgency);
        let Some(end) = steps
            .end()
            .filter(|end| graph.depths(*end)[graph.id(node)] < MAX_CHAIN)
        else {
            let is_overdue = urgency == Urgency::Heavy || depth >= MAX_CHAIN;
            return if is_overdue {
                self.compute(&[node])
            } else {
                Ok(())
            };
        };

        let nodes = goals_before(&graph, end);
        BACKLOG.with_borrow_mut(|backlog| {
            backlog
                .sinks
                .retain(|sink| sink.serial >= graph.node(end).serial)
        });
        self.launch(
            &graph,
            &steps,
            &Goals {
                nodes: &nodes,
                ..Goals::default()
            },
            None,
        )?;
        self.flush();
        note_depths(&graph, end);
        Ok(())
    }
}

/// Tells the pending nodes from `first` on their depths, as if those before were stored.
fn note_depths(graph: &Graph, first: NodeId) -> Vec<u32> {
    let depths = graph.depths(first);
    for (id, _) in graph.pending().filter(|(id, _)| *id >= first) {
        graph.node(id).depth.store(depths[id], Relaxed);
    }
    depths
}

/// The nodes before `end` that later ones read; and the small results among them, such as the loss of each step, which
/// would otherwise need their steps again.
fn goals_before(graph: &Graph, end: NodeId) -> Vec<NodeId> {
    let last_readers = graph.last_readers();
    let finished = || graph.pending().map(|(id, _)| id).take_while(|id| *id < end);
    let mut goals: Vec<_> = finished().filter(|id| last_readers[*id] >= end).collect();
    let largest = goals
        .iter()
        .map(|id| graph.node(*id).bytes())
        .max()
        .unwrap_or(0);
    goals.extend(
        finished()
            .filter(|id| last_readers[*id] == *id && is_much_larger(largest, graph.node(*id))),
    );
    goals
}

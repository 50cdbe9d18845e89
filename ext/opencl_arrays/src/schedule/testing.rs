//! Graphs for tests, recorded with no session and so with no driver.

use super::{Goals, Graph, Schedule, Steps, Urgency, schedule};
use crate::algorithms::Product;
use crate::codegen::{self, Context, Launch};
use crate::graph::{Expr, ExprKind, Node, Operand, Part, Reducer, State};
use crate::host::Buffer;
use crate::ops::{Op, Reduction};
use crate::runtime::Limits;
use crate::shape::{Shape, SmallVec, broadcast_shapes};
use crate::types::{Number, Type};
use std::sync::Arc;

const TYPE: Type = Type::SFloat;

/// A stored array. Planning never reads its elements, so it has none.
pub fn input(shape: &[usize]) -> Operand {
    let state = State::Host(Arc::new(Buffer::from(Vec::<f32>::new())));
    Operand::of(Node::new(TYPE, shape, state, None))
}

pub fn number(value: f64) -> Operand {
    Operand::number(Number::float(TYPE, value))
}

fn pending(expr: Expr, shape: &[usize]) -> Operand {
    Operand::of(Node::new(TYPE, shape, State::Pending(Arc::new(expr)), None))
}

pub fn map(op: Op, operands: &[&Operand]) -> Operand {
    let stretch =
        |shape: Shape, operand: &&Operand| broadcast_shapes(&shape, operand.shape()).unwrap();
    let shape = operands.iter().fold(Shape::new(), stretch);
    let operands = operands
        .iter()
        .map(|operand| (*operand).clone().broadcast(&shape).unwrap());
    pending(Expr::map(op, TYPE, operands), &shape)
}

/// Reduces one axis of a matrix, which stays at length 1.
pub fn reduce(reduction: Reduction, matrix: &Operand, axis: usize) -> Operand {
    let mut shape = Shape::from_slice(matrix.shape());
    shape[axis] = 1;
    let kind = ExprKind::Reduce {
        reducer: Reducer::Builtin(reduction),
        ty: TYPE,
        kept: 1,
        along_rows: axis == 1,
    };
    let operands = [matrix.transpose(&[1 - axis, axis]).unwrap()]
        .into_iter()
        .collect();
    pending(Expr { kind, operands }, &shape)
}

pub fn product(a: &Operand, b: &Operand) -> Operand {
    let [m, k, n] = [a.shape()[0], a.shape()[1], b.shape()[1]];
    let kind = ExprKind::Product(Product {
        ty: TYPE,
        batches: [1, 1],
        m,
        n,
        k,
    });
    let in_batches = |operand: &Operand, sides: [usize; 2]| {
        operand
            .clone()
            .broadcast(&[1, 1, sides[0], sides[1]])
            .unwrap()
    };
    let operands = [in_batches(a, [m, k]), in_batches(b, [k, n])].into();
    pending(Expr { kind, operands }, &[m, n])
}

/// Some neighbouring elements of a vector.
pub fn run(vector: &Operand, start: usize, count: usize) -> Operand {
    vector
        .slice(&[Part::Run {
            start,
            count,
            step: 1,
        }])
        .unwrap()
}

/// A vector whose first element has moved to its end.
pub fn rotated(vector: &Operand) -> Operand {
    let length = vector.size();
    let starts = [0, length - 1]
        .map(|start| SmallVec::from_slice(&[start]))
        .into();
    let operands = [run(vector, 1, length - 1), run(vector, 0, 1)].into();
    let kind = ExprKind::Concatenate { starts };
    pending(Expr { kind, operands }, &[length])
}

pub fn softmax(x: &Operand) -> Operand {
    let shifted = map(Op::Sub, &[x, &reduce(Reduction::Max, x, 1)]);
    let powers = map(Op::Exp, &[&shifted]);
    map(Op::Div, &[&powers, &reduce(Reduction::Sum, &powers, 1)])
}

pub fn plan(goals: &[&Operand], limits: &Limits) -> (Graph, Schedule) {
    let nodes = || goals.iter().flat_map(|goal| goal.nodes());
    let graph = Graph::under(nodes()).ok().unwrap();
    let ids: Vec<_> = nodes().map(|node| graph.id(node)).collect();
    let goals = Goals {
        nodes: &ids,
        ..Goals::default()
    };
    let schedule = schedule(&graph, &Steps::find(&graph, Urgency::Read), &goals, limits);
    (graph, schedule)
}

pub fn launches(goals: &[&Operand], limits: &Limits) -> Vec<Launch> {
    let (graph, schedule) = plan(goals, limits);
    let context = Context {
        graph: &graph,
        originals: &schedule.originals,
        limits,
        target: None,
        target_size: 0,
    };
    let mut launches = Vec::new();
    for group in &schedule.groups {
        codegen::launches(group, &context, &mut launches);
    }
    launches
}

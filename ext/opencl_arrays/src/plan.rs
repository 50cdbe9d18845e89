//! Fusion: turning pending nodes into the steps of one kernel, and deciding which to compute first instead.

use crate::Arg;
use crate::graph::{Expression, Node, Operand, Source, State, View};
use crate::layout::{Layout, Mapping, Short, merge};
use crate::operations::Op;
use crate::types::{Number, Type};
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

/// Once this many operations of a pending result have been computed and thrown away, it is stored at its next use.
/// A short expression costs less to compute again than to write and read.
const MOST_REPEATED: usize = 6;
/// What a kernel takes besides the plan's arguments and layouts.
const OTHER_PARAMETERS: usize = 12;

/// A step's place in the plan.
pub type Value = usize;
/// Fails with the node that must be stored first.
pub type Planned<T> = Result<T, Arc<Node>>;

/// `Number`, `Load` and `Gather` each take the plan's next argument.
#[derive(Hash)]
pub enum Step {
    Number,
    /// These two name one of the plan's layouts.
    Position(usize),
    Load(usize),
    /// Loads from the positions in another value.
    Gather(Value),
    Convert(Value),
    Apply(Op, Short<Value>),
}

pub struct Plan<'a> {
    pub shape: &'a [usize],
    /// Each with the type of its value.
    pub steps: Vec<(Type, Step)>,
    pub layouts: Vec<Layout>,
    pub args: Vec<Arg>,
    /// The node that the kernel is to store, if any.
    goal: Option<&'a Arc<Node>>,
    seen: Vec<(Arc<Node>, Layout, Value)>,
    /// The pending nodes that the kernel computes on the way, each after its operands.
    fused: Vec<(Arc<Node>, Arc<Expression>)>,
}

impl<'a> Plan<'a> {
    pub fn new(shape: &'a [usize], goal: Option<&'a Arc<Node>>) -> Self {
        Self {
            shape,
            steps: vec![],
            layouts: vec![],
            args: vec![],
            goal,
            seen: vec![],
            fused: vec![],
        }
    }

    /// The value of an operand that has the plan's shape, converted to `ty`.
    pub fn value(&mut self, operand: &Operand, ty: Type) -> Planned<Value> {
        let value = self.read(operand, &operand.view, 0)?;
        Ok(self.convert(value, ty))
    }

    /// The positions that a view gives among `size` elements. They cannot leave those, even if a failed command has
    /// left an index list unwritten.
    pub fn positions(&mut self, view: &View, size: usize) -> Planned<Value> {
        let ty = Type::index_for(size).unsigned();
        let (position, last) = (
            self.position(view, ty)?,
            self.number(Number::integer(ty, size as i128 - 1)),
        );
        Ok(self.apply("minimum", ty, [position, last]))
    }

    pub fn add_layout(&mut self, layout: Layout) -> usize {
        self.layouts.push(layout);
        self.layouts.len() - 1
    }

    /// At most how many bytes the kernel's arguments take.
    pub fn parameter_bytes(&self) -> usize {
        let axes = merge(self.shape, &self.layouts.iter().collect::<Short<_>>());
        let strides = |layout: &Layout| {
            axes.iter()
                .filter(|(_, axis)| layout.strides[*axis] != 0)
                .count()
        };
        8 * (OTHER_PARAMETERS
            + axes.len()
            + self.args.len()
            + self.layouts.iter().map(|it| 1 + strides(it)).sum::<usize>())
    }

    /// A node from the middle of the expression, to store if the kernel has too many arguments.
    pub fn middle(&self) -> Option<Arc<Node>> {
        self.fused
            .get(self.fused.len() / 2)
            .map(|(node, _)| node.clone())
    }

    /// Notes that the kernel will be launched.
    pub fn accept(&mut self) {
        self.fused
            .drain(..)
            .for_each(|(_, expression)| _ = expression.times_computed.fetch_add(1, Relaxed));
    }

    fn add(&mut self, ty: Type, step: Step) -> Value {
        self.steps.push((ty, step));
        self.steps.len() - 1
    }

    fn number(&mut self, number: Number) -> Value {
        self.args.push(Arg::Number(number));
        self.add(number.ty, Step::Number)
    }

    fn convert(&mut self, value: Value, ty: Type) -> Value {
        if self.steps[value].0 == ty {
            value
        } else {
            self.add(ty, Step::Convert(value))
        }
    }

    fn apply(&mut self, name: &str, ty: Type, values: [Value; 2]) -> Value {
        self.add(
            ty,
            Step::Apply(
                Op::named(name).expect("it is in the table"),
                values[..].into(),
            ),
        )
    }

    fn position(&mut self, view: &View, ty: Type) -> Planned<Value> {
        let layout = self.add_layout(view.layout.clone());
        let mut position = self.add(ty, Step::Position(layout));
        for list in &view.lists {
            let index = self.node(&list.node, &list.layout, 0)?;
            let (index, stride) = (
                self.convert(index, ty),
                self.number(Number::integer(ty, list.stride as i128)),
            );
            let distance = self.apply("*", ty, [index, stride]);
            position = self.apply("+", ty, [position, distance]);
        }
        Ok(position)
    }

    /// `times` is how often the expression that reads it has been computed.
    fn read(&mut self, operand: &Operand, view: &View, times: usize) -> Planned<Value> {
        match &operand.source {
            Source::Number(number) => Ok(self.number(*number)),
            Source::Position => self.position(view, operand.ty),
            Source::Node(node) if view.lists.is_empty() => self.node(node, &view.layout, times),
            Source::Node(node) => {
                let State::Stored(block) = node.state() else {
                    return Err(node.clone());
                };
                let positions = self.positions(view, node.size())?;
                self.args.push(Arg::Read(block));
                Ok(self.add(node.ty, Step::Gather(positions)))
            }
        }
    }

    fn node(&mut self, node: &Arc<Node>, layout: &Layout, times: usize) -> Planned<Value> {
        if let Some((.., value)) = self
            .seen
            .iter()
            .find(|(seen, at, _)| Arc::ptr_eq(seen, node) && at == layout)
        {
            return Ok(*value);
        }
        let value = match node.state() {
            State::Pending(expression) => self.fuse(node, expression, layout, times)?,
            State::Stored(block) => {
                self.args.push(Arg::Read(block));
                let layout = self.add_layout(layout.clone());
                self.add(node.ty, Step::Load(layout))
            }
        };
        self.seen.push((node.clone(), layout.clone(), value));
        Ok(value)
    }

    fn fuse(
        &mut self,
        node: &Arc<Node>,
        expression: Arc<Expression>,
        layout: &Layout,
        times: usize,
    ) -> Planned<Value> {
        let (is_goal, own_times) = (
            self.goal.is_some_and(|goal| Arc::ptr_eq(goal, node)),
            expression.times_computed.load(Relaxed),
        );
        // Each of these would compute the same elements again. Only the top of what was computed before is stored.
        let wasteful = || {
            layout.repeats(self.shape)
                || self.seen.iter().any(|(seen, ..)| Arc::ptr_eq(seen, node))
                || (own_times > times && own_times * node.extent().operations >= MOST_REPEATED)
        };
        if !is_goal && !expression.is_free() && wasteful() {
            return Err(node.clone());
        }
        let mapping =
            Mapping::find(layout, self.shape, &expression.shape).ok_or_else(|| node.clone())?;
        let mut values = Short::new();
        for operand in &expression.operands {
            let view = operand.view.with(&[], |layout| mapping.apply(layout));
            let value = self.read(operand, &view, own_times)?;
            values.push(self.convert(value, expression.ty));
        }
        let op = expression.op.clone();
        if !is_goal {
            self.fused.push((node.clone(), expression));
        }
        Ok(if op.is_copy() {
            values[0]
        } else {
            self.add(node.ty, Step::Apply(op, values))
        })
    }
}

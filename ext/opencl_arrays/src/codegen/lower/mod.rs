//! Turning the items of a group into steps, loads and stores.

mod memory;

use super::builder::{Builder, Value, components};
use super::kernel::{Access, Accumulator, AxisKind, BufferParameter, Combine, Step, ValueId};
use crate::graph::{Expr, ExprKind, Function};
use crate::ops::{Op, Parts};
use crate::runtime::Limits;
use crate::schedule::{
    Body, Destination, Graph, Group, Item, ItemId, NodeId, Output, Positions, Read,
};
use crate::shape::{Layout, Rectangle, Shape, SmallVec, size_of_shape};
use crate::types::{Number, Type};

/// The memory behind a buffer parameter.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Memory {
    Node(NodeId),
    /// The array that is written in place.
    Target,
    /// A component of the totals of the parts of rows, numbered through all of the group's reductions.
    Partial(usize),
}

pub struct Context<'a> {
    pub graph: &'a Graph,
    /// See [`crate::schedule::Schedule::originals`].
    pub originals: &'a [NodeId],
    pub limits: &'a Limits,
    /// For the group that writes in place, the target's node.
    pub target: Option<NodeId>,
    /// The number of the target's elements.
    pub target_size: usize,
}

/// Into how many parts each row is cut, and whether the totals of a row's parts lie side by side.
#[derive(Clone, Copy)]
pub struct Split {
    pub parts: usize,
    pub is_innermost: bool,
}

/// Which part of a group's work a kernel does.
#[derive(Clone, Copy)]
pub enum Phase {
    Whole,
    /// All that varies along the rows, up to the totals of their parts.
    Parts(Split),
    /// Combining those totals, and all that follows.
    Totals(Split),
}

/// A kernel's steps, with its layouts over the group's shape, before the work is shared out.
pub struct Lowered {
    pub shape: Shape,
    pub axes: SmallVec<AxisKind>,
    pub builder: Builder,
    pub layouts: Vec<Layout>,
    pub buffers: Vec<BufferParameter>,
    /// For each buffer, its memory and its number of real elements.
    pub memories: SmallVec<(Memory, usize)>,
    pub accumulators: Vec<Accumulator>,
    pub stores: Vec<(Access, ValueId)>,
}

/// Elements of one type in a memory.
#[derive(Clone, Copy)]
struct Elements {
    memory: Memory,
    ty: Type,
    size: usize,
}

pub fn lower(group: &Group, phase: Phase, context: &Context) -> Lowered {
    let mut lowering = Lowering::new(group, phase, context);
    let outputs = || {
        group
            .outputs
            .iter()
            .filter(|output| phase_stores(group, output, phase))
    };
    for id in needed_items(group, phase, outputs()) {
        lowering.values[id] = lowering.item(&group.items[id]);
    }
    for output in outputs() {
        lowering.output(output);
    }
    let mut lowered = lowering.lowered;
    if lowered.accumulators.is_empty() {
        lowered.axes.fill(AxisKind::Kept);
    }
    lowered
}

fn phase_stores(group: &Group, output: &Output, phase: Phase) -> bool {
    let varies = group.varies_along_rows(&group.items[output.item].layout);
    match phase {
        Phase::Whole => true,
        Phase::Parts(_) => varies,
        Phase::Totals(_) => !varies,
    }
}

/// The items that a phase computes, each after those that it reads.
fn needed_items<'a>(
    group: &Group,
    phase: Phase,
    outputs: impl Iterator<Item = &'a Output>,
) -> Vec<ItemId> {
    let mut order: Vec<ItemId> = (0..group.items.len()).collect();
    // Loads keep the order in which they were found, which unlike the age of their nodes is the same at each step of a loop.
    let computed_node = |item: &Item| (!matches!(item.body, Body::Load)).then_some(item.node);
    order.sort_unstable_by_key(|id| (computed_node(&group.items[*id]), *id));
    if matches!(phase, Phase::Whole) {
        return order;
    }
    let mut is_needed = vec![false; group.items.len()];
    for id in outputs.flat_map(Output::items) {
        is_needed[id] = true;
    }
    for id in order.iter().rev() {
        let item = &group.items[*id];
        let is_reduction = matches!(item.body, Body::Reduction(_));
        is_needed[*id] |= is_reduction;
        if is_needed[*id] && !(is_reduction && matches!(phase, Phase::Totals(_))) {
            for read in item.body.reads().flat_map(Read::items) {
                is_needed[read] = true;
            }
        }
    }
    order.retain(|id| is_needed[*id]);
    order
}

struct Lowering<'a> {
    group: &'a Group,
    phase: Phase,
    context: &'a Context<'a>,
    lowered: Lowered,
    /// For each item.
    values: Vec<Value>,
    partials: usize,
}

impl<'a> Lowering<'a> {
    fn new(group: &'a Group, phase: Phase, context: &'a Context) -> Self {
        let kind = |is_reduced: &bool| {
            if *is_reduced {
                AxisKind::Reduced
            } else {
                AxisKind::Kept
            }
        };
        let mut axes: SmallVec<_> = group.reduced.iter().map(kind).collect();
        let mut shape = group.shape.clone();
        match phase {
            Phase::Whole => {}
            Phase::Parts(split) => {
                shape.push(split.parts);
                axes.push(AxisKind::Part);
            }
            Phase::Totals(split) => {
                shape = group.kept_shape();
                shape.push(split.parts);
                axes.push(AxisKind::Reduced);
            }
        }
        let mut builder = Builder::default();
        builder.values.reserve(2 * group.items.len() + 2);
        let lowered = Lowered {
            shape,
            axes,
            builder,
            layouts: Vec::with_capacity(group.items.len()),
            buffers: Vec::new(),
            memories: SmallVec::new(),
            accumulators: Vec::new(),
            stores: Vec::new(),
        };
        let values = vec![Parts::Real(0); group.items.len()];
        Self {
            group,
            phase,
            context,
            lowered,
            values,
            partials: 0,
        }
    }

    fn builder(&mut self) -> &mut Builder {
        &mut self.lowered.builder
    }

    fn item(&mut self, item: &Item) -> Value {
        let entry = &self.context.graph.entries[item.node];
        let ty = entry.node.ty;
        match (&item.body, entry.expr()) {
            (
                Body::Map(reads),
                Some(Expr {
                    kind: ExprKind::Map { function, ty },
                    ..
                }),
            ) => self.map(function, *ty, reads),
            (
                Body::Reduction(reads),
                Some(Expr {
                    kind:
                        ExprKind::Reduce {
                            reducer, ty: own, ..
                        },
                    ..
                }),
            ) => self.reduction(Combine::of(reducer, *own, ty), [*own, ty], reads),
            (Body::Parts(parts), _) => self.concatenation(item, ty, parts),
            (Body::Product, _) => Parts::Real(self.builder().push(ty, Step::Product)),
            _ => self.load(
                self.elements_of(item.node),
                &item.layout,
                None,
                item.region.is_some(),
            ),
        }
    }

    fn map(&mut self, function: &Function, ty: Type, reads: &[Read]) -> Value {
        let operand = |(index, read)| self.read(read, function.operand_type(index, ty));
        let operands: SmallVec<_> = reads.iter().enumerate().map(operand).collect();
        match function {
            Function::Op(op) => self.builder().apply(*op, ty, &operands),
            Function::Custom(custom) => {
                let step = Step::Call(
                    custom.clone(),
                    operands.iter().flat_map(components).copied().collect(),
                );
                Parts::Real(self.builder().push(custom.result_type, step))
            }
        }
    }

    fn reduction(&mut self, combine: Combine, types: [Type; 2], reads: &[Read]) -> Value {
        let identity = combine.identity();
        let first_partial = self.partials;
        self.partials += identity.len();
        let partial = |lowering: &Self, split: Split, component: usize| {
            let (layout, size) = lowering.partial_layout(split);
            let memory = Memory::Partial(first_partial + component);
            (
                Elements {
                    memory,
                    ty: identity[component].ty,
                    size,
                },
                layout,
            )
        };

        let mut inputs = SmallVec::new();
        if let Phase::Totals(split) = self.phase {
            for component in 0..identity.len() {
                let (elements, layout) = partial(self, split, component);
                inputs.extend_from_slice(components(&self.load(elements, &layout, None, false)));
            }
        } else {
            let operands: SmallVec<_> = reads
                .iter()
                .zip(types)
                .map(|(read, ty)| self.read(read, ty))
                .collect();
            inputs = combine.state_of(self.builder(), &operands);
        }
        let accumulator = self.lowered.accumulators.len();
        let total = |(component, number): (usize, &Number)| {
            self.builder().push(
                number.ty,
                Step::Total {
                    accumulator,
                    component,
                },
            )
        };
        let totals: SmallVec<_> = identity.iter().enumerate().map(total).collect();

        if let Phase::Parts(split) = self.phase {
            for (component, total) in totals.iter().enumerate() {
                let (elements, layout) = partial(self, split, component);
                self.store(elements, &layout, None, Parts::Real(*total));
            }
        }
        let result = combine.result(self.builder(), &totals);
        self.lowered
            .accumulators
            .push(Accumulator { combine, inputs });
        result
    }

    /// Where the totals of the parts lie, and how many there are.
    fn partial_layout(&self, split: Split) -> (Layout, usize) {
        let kept = self.group.kept_shape();
        let rows = size_of_shape(&kept);
        let (row_stride, part_stride) = if split.is_innermost {
            (split.parts, 1)
        } else {
            (1, rows)
        };
        let mut layout = Layout::row_major(&kept).scaled(row_stride as isize);
        layout.strides.push(part_stride as isize);
        (layout, rows * split.parts)
    }

    fn concatenation(&mut self, item: &Item, ty: Type, parts: &[(Read, Rectangle)]) -> Value {
        let whole = Rectangle::whole(&self.group.shape);
        let outer = item.region.as_ref().unwrap_or(&whole);
        let mut value = self.read(&parts[0].0, ty);
        for (read, region) in &parts[1..] {
            let part = self.read(read, ty);
            let is_inside = self.is_inside(region, outer);
            value = self
                .builder()
                .apply(Op::Select, ty, &[Parts::Real(is_inside), part, value]);
        }
        value
    }

    /// Whether a point of `outer` lies in a smaller region.
    fn is_inside(&mut self, region: &Rectangle, outer: &Rectangle) -> ValueId {
        let mut conditions = SmallVec::new();
        for axis in (0..region.shape.len()).filter(|axis| region.shape[*axis] != outer.shape[*axis])
        {
            // Without its sign, a coordinate before the start is larger than any length.
            let ty = Type::index_for(self.group.shape[axis]).unsigned();
            let mut from_start = Layout::zero(region.shape.len());
            from_start.offset = -(region.start[axis] as isize);
            from_start.strides[axis] = 1;
            let layout = self.layout(&from_start);
            let builder = self.builder();
            let coordinate = builder.push(ty, Step::Positions(layout));
            let length = builder.argument(Number::integer(ty, region.shape[axis] as i128));
            conditions.push(builder.apply_real(Op::Lt, &[coordinate, length]));
        }
        let all = conditions
            .into_iter()
            .reduce(|a, b| self.builder().apply_real(Op::And, &[a, b]));
        all.expect("a part that covers the whole region is the only one")
    }

    fn read(&mut self, read: &Read, ty: Type) -> Value {
        let value = match read {
            Read::Number(number) => self.builder().number(*number),
            Read::Item(item) => self.values[*item],
            Read::Positions(own_type, positions) => {
                let layout = self.layout(&positions.layout);
                let own = self.builder().push(*own_type, Step::Positions(layout));
                let shift = self.shift(positions, *own_type, 1);
                Parts::Real(shift.map_or(own, |shift| {
                    self.builder().apply_real(Op::Add, &[own, shift])
                }))
            }
            Read::Gather(node, positions) => self.load(
                self.elements_of(*node),
                &positions.layout,
                Some(positions),
                true,
            ),
        };
        self.builder().convert(value, ty)
    }

    /// The sum of the index lists times their strides, and times `factor`.
    fn shift(&mut self, positions: &Positions, ty: Type, factor: usize) -> Option<ValueId> {
        let mut sum = None;
        for (item, stride) in &positions.lists {
            let list = components(&self.values[*item])[0];
            let builder = self.builder();
            let index = builder.convert_real(list, ty);
            let stride = builder.argument(Number::integer(ty, *stride as i128 * factor as i128));
            let distance = builder.apply_real(Op::Mul, &[index, stride]);
            sum = Some(sum.map_or(distance, |sum| {
                builder.apply_real(Op::Add, &[sum, distance])
            }));
        }
        sum
    }

    fn output(&mut self, output: &Output) {
        let item = &self.group.items[output.item];
        let value = self.values[output.item];
        let elements = self.elements_of(item.node);
        match &output.destination {
            Destination::Node { .. } => self.store(elements, &item.layout, None, value),
            Destination::Target(positions) => {
                let target = Elements {
                    memory: Memory::Target,
                    size: self.context.target_size,
                    ..elements
                };
                self.store(target, &positions.layout, Some(positions), value);
            }
        }
    }

    fn layout(&mut self, layout: &Layout) -> usize {
        let mut layout = layout.clone();
        layout.strides.resize(self.lowered.shape.len(), 0);
        self.lowered.layouts.push(layout);
        self.lowered.layouts.len() - 1
    }
}

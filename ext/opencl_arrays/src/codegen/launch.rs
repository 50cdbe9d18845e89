//! The launches of a group: each a kernel, with its arguments and its size.

use super::kernel::{IndexParameter, Kernel, Schedule, Stride};
use super::lower::{Context, Lowered, Memory, Phase, lower};
use super::tiling::Tiling;
use crate::algorithms::{Matrices, ProductPlan};
use crate::graph::{Expr, ExprKind, Operand};
use crate::schedule::{Body, Group, NodeId};
use crate::shape::{SmallVec, size_of_shape};
use crate::types::{Number, Type};

/// Room in the index type for the lanes and work-items that lie past the end.
const INDEX_MARGIN: usize = 1 << 20;

pub struct Launch {
    pub kernel: Kernel,
    pub groups: usize,
    /// The operands of a product and its own arguments, which come before the rest.
    pub product: Option<([NodeId; 2], Vec<Number>)>,
    /// For each buffer of the kernel, its memory and its number of real elements.
    pub memories: SmallVec<(Memory, usize)>,
    /// The numbers and the index parameters.
    pub numbers: Vec<Number>,
}

/// Adds one launch, or two if the group's rows are cut into parts.
pub fn launches(group: &Group, context: &Context, launches: &mut Vec<Launch>) {
    let whole = lower(group, Phase::Whole, context);
    let product = group
        .items
        .iter()
        .find(|item| matches!(item.body, Body::Product));
    if let Some(expr) = product.and_then(|item| context.graph.entries[item.node].expr()) {
        launches.push(product_launch(whole, expr, context));
        return;
    }
    let tiling = Tiling::new(&whole, context.limits);
    let Some(split) = tiling.split.filter(|_| !group.needs_whole_rows) else {
        launches.push(Launch::new(whole, tiling));
        return;
    };
    for phase in [Phase::Parts(split), Phase::Totals(split)] {
        let lowered = lower(group, phase, context);
        let tiling = Tiling::new(&lowered, context.limits);
        launches.push(Launch::new(lowered, tiling));
    }
}

fn product_launch(lowered: Lowered, expr: &Expr, context: &Context) -> Launch {
    let (ExprKind::Product(product), [a, b]) = (&expr.kind, &expr.operands[..]) else {
        unreachable!("a product has two operands");
    };
    let matrices = |operand: &Operand| {
        let layout = &operand.view.layout;
        Matrices {
            offset: layout.offset,
            batch_strides: [layout.strides[0], layout.strides[1]],
            row_stride: layout.strides[2],
            column_stride: layout.strides[3],
        }
    };
    let id = |operand: &Operand| {
        let node = operand.node().expect("a product reads nodes");
        context.originals[context.graph.id(node)]
    };
    let ProductPlan {
        kernel,
        groups,
        group_size,
        arguments,
    } = product.plan(context.limits, &matrices(a), &matrices(b));
    let lanes = kernel.lanes();
    let is_cpu = context.limits.is_cpu;
    let mut tiling = Tiling::of_product(&lowered, Schedule::Product { kernel, is_cpu }, lanes);
    tiling.groups = groups;
    tiling.group_size = group_size;
    Launch {
        product: Some(([id(a), id(b)], arguments)),
        ..Launch::new(lowered, tiling)
    }
}

impl Launch {
    fn new(lowered: Lowered, tiling: Tiling) -> Self {
        let index_type = index_type(&lowered);
        let mut strides: SmallVec<SmallVec<isize>> = SmallVec::new();
        let mut layouts = Vec::with_capacity(lowered.layouts.len());
        for layout in &lowered.layouts {
            let own: SmallVec<_> = (0..tiling.axes.len())
                .map(|axis| tiling.stride(layout, axis))
                .collect();
            let known = strides.iter().position(|set| *set == own);
            layouts.push(known.unwrap_or(strides.len()));
            if known.is_none() {
                strides.push(own);
            }
        }
        let classify = |stride: &isize| match stride {
            0 => Stride::Zero,
            1 => Stride::One,
            _ => Stride::Parameter,
        };
        let kernel = Kernel {
            schedule: tiling.schedule.clone(),
            group_size: tiling.group_size,
            axes: tiling.axes.iter().map(|axis| axis.kind).collect(),
            lanes: tiling.lanes,
            lane_axis: tiling.lane_axis,
            index_type,
            buffers: lowered.buffers,
            strides: strides
                .iter()
                .map(|set| set.iter().map(classify).collect())
                .collect(),
            layouts,
            values: lowered.builder.values,
            accumulators: lowered.accumulators,
            stores: lowered.stores,
        };

        let mut numbers =
            Vec::with_capacity(lowered.builder.numbers.len() + 2 * lowered.layouts.len() + 8);
        numbers.extend_from_slice(&lowered.builder.numbers);
        kernel.index_parameters(|parameter| {
            let value = match parameter {
                IndexParameter::Length(axis) => tiling.axes[axis].length as isize,
                IndexParameter::Offset(layout) => lowered.layouts[layout].offset,
                IndexParameter::Stride { set, axis } => strides[set][axis],
                IndexParameter::Last(buffer) => lowered.memories[buffer].1 as isize - 1,
                IndexParameter::Vectors => tiling.vectors() as isize,
                IndexParameter::Steps => tiling.steps() as isize,
                IndexParameter::BlockHeight => tiling.block[0] as isize,
                IndexParameter::BlockWidth => tiling.block[1] as isize,
                IndexParameter::Threads => tiling.threads as isize,
                IndexParameter::ThreadStride => tiling.thread_stride as isize,
            };
            numbers.push(Number::integer(index_type, value as i128));
        });
        Self {
            kernel,
            groups: tiling.groups,
            product: None,
            memories: lowered.memories,
            numbers,
        }
    }

    /// The nodes that it reads or writes.
    pub fn nodes(&self) -> impl Iterator<Item = NodeId> {
        let buffers = self.memories.iter().filter_map(|(memory, _)| match memory {
            Memory::Node(id) => Some(*id),
            Memory::Target | Memory::Partial(_) => None,
        });
        buffers.chain(self.product.iter().flat_map(|(operands, _)| *operands))
    }

    pub fn argument_count(&self) -> usize {
        let of_product = self
            .product
            .as_ref()
            .map_or(0, |(operands, numbers)| operands.len() + numbers.len());
        of_product + self.memories.len() + self.numbers.len()
    }

    /// How many bytes its arguments take.
    pub fn parameter_bytes(&self) -> usize {
        let of_product = self.product.iter().flat_map(|(_, numbers)| numbers);
        let pointers = self.memories.len() + 2 * usize::from(self.product.is_some());
        8 * pointers
            + self
                .numbers
                .iter()
                .chain(of_product)
                .map(|number| number.ty.size())
                .sum::<usize>()
    }
}

/// Int32 if that holds every position and every count, since a GPU computes far faster with it.
fn index_type(lowered: &Lowered) -> Type {
    let mut reach = size_of_shape(&lowered.shape);
    for layout in &lowered.layouts {
        let (lowest, highest) = layout.span(&lowered.shape).into_inner();
        reach = reach.max(lowest.unsigned_abs()).max(highest.unsigned_abs());
    }
    for (_, size) in &lowered.memories {
        reach = reach.max(*size);
    }
    Type::index_for(reach.saturating_mul(2).saturating_add(INDEX_MARGIN))
}

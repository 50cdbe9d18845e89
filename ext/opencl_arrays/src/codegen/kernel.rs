//! A kernel as a value. It holds all that its source depends on and no size, offset or number, so it is its own key in
//! the cache.

use crate::algorithms::ProductKernel;
use crate::graph::Custom;
use crate::ops::{Op, Reduction};
use crate::shape::SmallVec;
use crate::types::{Number, Type};
use std::sync::Arc;

/// A place in [`Kernel::values`].
pub type ValueId = usize;

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct Kernel {
    pub schedule: Schedule,
    pub group_size: usize,
    /// Outermost first.
    pub axes: SmallVec<AxisKind>,
    /// Every value is a vector of this many elements, which lie along the lane axis.
    pub lanes: usize,
    pub lane_axis: usize,
    /// The signed type of all positions.
    pub index_type: Type,
    pub buffers: Vec<BufferParameter>,
    /// Each with a stride for each axis. Layouts that differ only in their offsets share one.
    pub strides: SmallVec<SmallVec<Stride>>,
    /// For each layout, its place in `strides`.
    pub layouts: Vec<usize>,
    /// Each follows those that it uses.
    pub values: Vec<(Type, Step)>,
    pub accumulators: Vec<Accumulator>,
    pub stores: Vec<(Access, ValueId)>,
}

/// How work-items share out the points.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub enum Schedule {
    /// Each loops over a block of results. Lanes are neighbours, and loads run on past the end of a row.
    Cpu,
    /// Each has one vector of results. Its lanes lie far apart, so that neighbouring work-items take neighbours.
    Gpu {
        /// Whether a work-group is narrow along the last axis, so that it reads a transposed operand well too.
        is_tiled: bool,
    },
    /// Several share each row, and combine their totals through local memory.
    GpuRows,
    /// A matrix product calls the kernel's steps for each vector of its results.
    Product { kernel: ProductKernel, is_cpu: bool },
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum AxisKind {
    Kept,
    Reduced,
    /// Numbers the parts into which long rows are cut. A second kernel combines their totals.
    Part,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Stride {
    Zero,
    One,
    Parameter,
}

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct BufferParameter {
    pub ty: Type,
    pub is_written: bool,
    /// Whether some access needs its last position.
    pub is_bounded: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct Access {
    pub buffer: usize,
    pub layout: usize,
    /// A value that is added to the layout's positions.
    pub shift: Option<ValueId>,
    /// Whether a position may be outside the buffer. A load then gives any value, and a store does nothing.
    pub is_checked: bool,
}

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub enum Step {
    Constant(Number),
    /// The kernel's number parameter of that place.
    Number(usize),
    /// The positions that a layout gives.
    Positions(usize),
    Load(Access),
    Convert(ValueId),
    Apply(Op, SmallVec<ValueId>),
    Call(Arc<Custom>, SmallVec<ValueId>),
    /// A component of an accumulator, once it has been through the row.
    Total {
        accumulator: usize,
        component: usize,
    },
    /// What the product hands over.
    Product,
    /// In the function that combines two partial results, its argument of that place.
    Argument(usize),
}

/// Reduces values along the row. Its state is one or more real components.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct Accumulator {
    pub combine: Combine,
    /// One for each component.
    pub inputs: SmallVec<ValueId>,
}

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub enum Combine {
    Plain(Reduction, Type),
    /// A sum, and its rounding error.
    Compensated(Type),
    /// A mantissa and an exponent, since partial products could overflow where the whole does not.
    ScaledProduct(Type),
    /// A minimum or maximum, and its position.
    Locate {
        reduction: Reduction,
        ty: Type,
        position_type: Type,
    },
    Custom(Arc<Custom>, Number),
}

/// A parameter of the index type.
#[derive(Debug, Clone, Copy)]
pub enum IndexParameter {
    Length(usize),
    Offset(usize),
    Stride {
        set: usize,
        axis: usize,
    },
    /// The last position in a buffer.
    Last(usize),
    /// The number of vectors along the lane axis.
    Vectors,
    /// The steps of a row that one part has, or all of them.
    Steps,
    /// On a CPU, the size of a work-item's block.
    BlockHeight,
    BlockWidth,
    /// How many work-items share a row, and how far apart their local ids are.
    Threads,
    ThreadStride,
}

impl Step {
    pub fn operands(&self) -> &[ValueId] {
        match self {
            Self::Load(access) => access.shift.as_slice(),
            Self::Convert(value) => std::slice::from_ref(value),
            Self::Apply(_, operands) | Self::Call(_, operands) => operands,
            _ => &[],
        }
    }
}

impl Kernel {
    pub fn stride(&self, layout: usize, axis: usize) -> Stride {
        self.strides[self.layouts[layout]][axis]
    }

    /// The types of its number parameters, which follow the buffers.
    pub fn number_types(&self) -> impl Iterator<Item = Type> {
        let numbers = self
            .values
            .iter()
            .filter(|(_, step)| matches!(step, Step::Number(_)));
        numbers.map(|(ty, _)| *ty)
    }

    /// Calls `each` with the parameters that follow the numbers, in order.
    pub fn index_parameters(&self, mut each: impl FnMut(IndexParameter)) {
        for axis in 0..self.axes.len() {
            each(IndexParameter::Length(axis));
        }
        for layout in 0..self.layouts.len() {
            each(IndexParameter::Offset(layout));
        }
        for (set, strides) in self.strides.iter().enumerate() {
            for axis in (0..strides.len()).filter(|axis| strides[*axis] == Stride::Parameter) {
                each(IndexParameter::Stride { set, axis });
            }
        }
        for buffer in (0..self.buffers.len()).filter(|buffer| self.buffers[*buffer].is_bounded) {
            each(IndexParameter::Last(buffer));
        }
        let of_schedule: &[IndexParameter] = match self.schedule {
            Schedule::Cpu => &[
                IndexParameter::Vectors,
                IndexParameter::BlockHeight,
                IndexParameter::BlockWidth,
            ],
            Schedule::Gpu { .. } => &[IndexParameter::Vectors],
            Schedule::GpuRows => &[
                IndexParameter::Vectors,
                IndexParameter::Threads,
                IndexParameter::ThreadStride,
            ],
            Schedule::Product { .. } => &[],
        };
        for parameter in of_schedule {
            each(*parameter);
        }
        if self.axes.contains(&AxisKind::Part) {
            each(IndexParameter::Steps);
        }
    }
}

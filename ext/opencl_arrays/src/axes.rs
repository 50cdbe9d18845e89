//! How a kernel's work-items, their steps and the lanes of their vectors share out a shape. See kernels/lanes.cl.

use crate::Arg;
use crate::Limits;
use crate::layout::{Layout, Shape, Short, merge};
use crate::plan::Plan;
use crate::types::{Number, Type};
use std::hash::{Hash, Hasher};

const CPU_LANES: usize = 16;
/// A GPU's compiler unrolls the lanes, so it takes longer over more. The later launches of a reduction can afford
/// more, since every expression shares their kernels.
const GPU_LANES: usize = 4;
const GPU_LATER_LANES: usize = 16;
const GPU_GROUP: usize = 256;
/// This many work-items of a GPU load together.
const WARP: usize = 32;
/// The steps of a work-item on a CPU, and the most on a GPU. It bounds the rounding error of a sum too.
pub const SPAN: usize = 256;
/// The steps of a reducing work-item on a GPU, until there are this many work-items for each compute unit.
const GPU_STEPS: usize = 8;
const GPU_ITEMS_PER_UNIT: usize = 2048;
/// A GPU reads at least this many neighbouring elements at once.
const SECTOR: usize = 8;
/// How many neighbouring steps go along the rows of a transposed operand, which keeps those in the cache.
const CPU_TILE: usize = 256;
const GPU_TILE: usize = 32;

pub struct Axis {
    pub length: usize,
    /// One for each layout.
    pub strides: Short<isize>,
    /// Whether a work-item's steps go along it. Otherwise each work-item has its own index on it.
    pub stepped: bool,
}

pub struct Axes {
    /// Outermost first.
    pub list: Vec<Axis>,
    pub is_cpu: bool,
    pub lanes: usize,
    pub lane_axis: usize,
    /// An axis that the steps take `tile` coordinates of at a time, before they move on along the lanes.
    pub tile_axis: Option<usize>,
    pub tile: usize,
    pub index: Type,
    /// Work-items are numbered by their own indexes, and by their part as if that were this axis.
    pub part_axis: usize,
    pub parts: usize,
    spacing: usize,
    offsets: Short<isize>,
}

impl Axes {
    /// For an element-wise kernel. It goes through memory in the order of the layout `output`, if there is one.
    pub fn elementwise(device: &Limits, plan: &Plan, output: Option<usize>) -> Self {
        let mut axes = Self::new(device, plan, GPU_LANES, output, |_| true);
        let last = axes.list.len() - 1;
        axes.tile_axis = axes.transposed_axis();
        axes.use_lanes_along(
            axes.best_axis(true)
                .filter(|_| axes.tile_axis.is_none())
                .unwrap_or(last),
        );
        if axes.tile_axis.is_some() {
            axes.spacing = axes.spacing.min(SECTOR);
        }
        axes.parts = axes.steps().div_ceil(if axes.is_cpu { SPAN } else { 1 });
        axes
    }

    /// For a reduction, whose results have the last layout. It goes through memory in the order of the layout `input`.
    pub fn reduction(device: &Limits, plan: &Plan, input: Option<usize>, is_first: bool) -> Self {
        let results = &plan.layouts[plan.layouts.len() - 1];
        let gpu_lanes = if is_first { GPU_LANES } else { GPU_LATER_LANES };
        let mut axes = Self::new(device, plan, gpu_lanes, input, |axis| {
            results.strides[axis] == 0
        });
        let Self {
            list,
            lanes,
            is_cpu,
            ..
        } = &axes;
        let reduced = || (0..list.len()).filter(|axis| list[*axis].stepped);
        let longest = reduced()
            .max_by_key(|axis| list[*axis].length.min(*lanes))
            .unwrap_or(0);
        let (length, total) = (
            list[longest].length,
            reduced().map(|axis| list[axis].length).product::<usize>(),
        );
        let kept = axes.best_axis(false).filter(|kept| match is_cpu {
            true => *kept == list.len() - 1 || length < *lanes,
            false => {
                2 * length <= *lanes || (total <= 2 * lanes && list.len() - reduced().count() > 1)
            }
        });
        axes.part_axis = longest;
        axes.use_lanes_along(kept.unwrap_or(longest));
        axes.parts = axes.steps().div_ceil(SPAN);
        if !axes.is_cpu {
            axes.share_out_on_gpu(device);
        }
        axes
    }

    fn new(
        device: &Limits,
        Plan { shape, layouts, .. }: &Plan,
        gpu_lanes: usize,
        leader: Option<usize>,
        is_stepped: impl Fn(usize) -> bool,
    ) -> Self {
        let mut order: Short<_> = (0..shape.len()).filter(|axis| shape[*axis] > 1).collect();
        if let Some(leader) = leader {
            // An axis along which the leader is broadcast keeps its place.
            let distance = |axis: usize| layouts[leader].strides[axis].unsigned_abs();
            let mut moving: Short<_> = order
                .iter()
                .copied()
                .filter(|axis| distance(*axis) != 0)
                .collect();
            moving.sort_by_key(|axis| (distance(*axis), usize::MAX - axis));
            order
                .iter_mut()
                .filter(|axis| distance(**axis) != 0)
                .for_each(|axis| *axis = moving.pop().unwrap_or(0));
        }
        let in_order = |it: &Layout| Layout {
            strides: order.iter().map(|axis| it.strides[*axis]).collect(),
            ..*it
        };
        let (layouts, lengths): (Short<_>, Shape) = (
            layouts.iter().map(in_order).collect(),
            order.iter().map(|axis| shape[*axis]).collect(),
        );
        let axis = |(length, last): (usize, usize)| {
            let strides = layouts.iter().map(|layout| layout.strides[last]).collect();
            Axis {
                length,
                strides,
                stepped: is_stepped(order[last]),
            }
        };
        let mut list: Vec<_> = merge(&lengths, &layouts.iter().collect::<Short<_>>())
            .into_iter()
            .map(axis)
            .collect();
        if !list.iter().any(|axis| axis.stepped) {
            // Any strides would do. These give a single element the kernel of a contiguous array.
            list.push(Axis {
                length: 1,
                strides: Short::from_elem(1, layouts.len()),
                stepped: true,
            });
        }
        let end = |it: &Layout| {
            it.strides
                .iter()
                .zip(&lengths)
                .fold(it.offset, |end, (s, n)| end + s.max(&0) * *n as isize)
        };
        let reach = layouts
            .iter()
            .map(|layout| end(layout) as usize)
            .fold(lengths.iter().product(), usize::max);
        Self {
            list,
            is_cpu: device.is_cpu,
            lanes: if device.is_cpu { CPU_LANES } else { gpu_lanes },
            lane_axis: 0,
            tile_axis: None,
            tile: if device.is_cpu { CPU_TILE } else { GPU_TILE },
            // Half the range is left for the lanes and work-items that lie past the end.
            index: Type::index_for(reach.saturating_mul(2)),
            part_axis: 0,
            parts: 1,
            spacing: 1,
            offsets: layouts.iter().map(|layout| layout.offset).collect(),
        }
    }

    /// The axis along which an operand's elements are neighbours, if they lie far apart along the last.
    fn transposed_axis(&self) -> Option<usize> {
        let (last, others) = self
            .list
            .split_last()
            .filter(|(last, _)| last.length >= self.lanes)?;
        let is_transposed =
            |(along, across): (&isize, &isize)| along.abs() == 1 && across.unsigned_abs() >= SECTOR;
        others.iter().position(|axis| {
            4 * axis.length >= self.tile
                && axis.strides.iter().zip(&last.strides).any(is_transposed)
        })
    }

    /// The stepped or other axis that suits the lanes best, if any can fill them.
    fn best_axis(&self, stepped: bool) -> Option<usize> {
        let (list, lanes) = (&self.list, self.lanes);
        let long = (0..list.len())
            .filter(|axis| list[*axis].stepped == stepped && list[*axis].length >= lanes);
        long.max_by_key(|axis| {
            // On a GPU the work-items cover the last axis. Lanes along another share the loads of what is broadcast
            // along it, and read a transposed operand in whole sectors.
            let Axis {
                length, strides, ..
            } = &list[*axis];
            let is_outer = !self.is_cpu
                && axis + 1 < list.len()
                && 4 * length.next_multiple_of(lanes) <= 5 * length;
            (
                is_outer,
                is_outer && strides.iter().any(|stride| stride.abs() == 1),
                *axis,
            )
        })
    }

    /// On a GPU, spaces the lanes so that the work-items of a warp take neighbouring elements.
    fn use_lanes_along(&mut self, axis: usize) {
        self.lane_axis = axis;
        if !self.is_cpu {
            let inner: usize = self.list[axis + 1..]
                .iter()
                .map(|axis| axis.length)
                .product();
            let room = (self.list[axis].length / self.lanes / 4).max(1);
            self.spacing = WARP
                .div_ceil(inner)
                .next_power_of_two()
                .min(1 << room.ilog2());
        }
    }

    /// Adds parts until the device is full, and until neighbouring work-items read neighbouring elements.
    fn share_out_on_gpu(&mut self, device: &Limits) {
        let (steps, results) = (self.steps(), self.product(false));
        let inner: usize = self.list[self.part_axis + 1..]
            .iter()
            .map(|axis| axis.length)
            .product();
        let filling = (device.compute_units * GPU_ITEMS_PER_UNIT)
            .div_ceil(results)
            .min(steps.div_ceil(GPU_STEPS));
        self.parts = self.parts.max(filling);
        if self.list[self.lane_axis].stepped {
            self.parts = self.parts.max(SECTOR.div_ceil(inner).min(steps / 4));
            self.spacing = self.spacing.min(1 << self.parts.ilog2());
            self.parts = self.parts.next_multiple_of(self.spacing);
        }
    }

    /// The number of coordinates along an axis, which for that of the lanes or the tiles is the number of those.
    fn count(&self, axis: usize) -> usize {
        let length = self.list[axis].length;
        match axis {
            _ if axis == self.lane_axis => {
                length.div_ceil(self.lanes * self.spacing) * self.spacing
            }
            _ if Some(axis) == self.tile_axis => length.div_ceil(self.tile),
            _ => length,
        }
    }

    fn product(&self, stepped: bool) -> usize {
        (0..self.list.len())
            .filter(|axis| self.list[*axis].stepped == stepped)
            .map(|axis| self.count(axis))
            .product()
    }

    fn steps(&self) -> usize {
        self.product(true)
            * if self.tile_axis.is_some() {
                self.tile
            } else {
                1
            }
    }

    pub fn work_items(&self) -> usize {
        self.product(false) * self.parts
    }

    /// The number of work-groups, and their size. That is fixed, since PoCL compiles again for each.
    pub fn groups(&self, device: &Limits) -> [usize; 2] {
        let size = if self.is_cpu {
            1
        } else {
            GPU_GROUP.min(device.max_work_group_size)
        };
        [self.work_items().div_ceil(size), size]
    }

    /// Whether a work-item's part varies faster than all its own indexes.
    pub fn parts_are_innermost(&self) -> bool {
        self.list[self.part_axis..].iter().all(|axis| axis.stepped)
    }

    pub fn number(&self, value: usize) -> Arg {
        Arg::Number(Number::integer(self.index, value as i128))
    }

    /// Calls `each` with the name and the value of every argument that says where elements lie.
    pub fn arguments(&self, mut each: impl FnMut(std::fmt::Arguments, isize)) {
        let length = self.list[self.lane_axis].length;
        for (name, value) in [
            ("steps", self.steps()),
            ("parts", self.parts),
            ("length", length),
            ("spacing", self.spacing),
        ] {
            each(format_args!("{name}"), value as isize);
        }
        self.tile_axis.inspect(|axis| {
            each(
                format_args!("tiled_length"),
                self.list[*axis].length as isize,
            )
        });
        for (layout, offset) in self.offsets.iter().enumerate() {
            each(format_args!("offset{layout}"), *offset);
        }
        for (at, axis) in self.list.iter().enumerate() {
            each(format_args!("count{at}"), self.count(at) as isize);
            for (layout, stride) in axis
                .strides
                .iter()
                .enumerate()
                .filter(|(_, stride)| !matches!(stride, 0 | 1))
            {
                each(format_args!("stride{layout}_{at}"), *stride);
            }
        }
    }
}

/// Only what shapes the source. The rest are arguments.
impl Hash for Axes {
    fn hash<H: Hasher>(&self, state: &mut H) {
        (
            self.lanes,
            self.lane_axis,
            self.tile_axis,
            self.part_axis,
            self.index,
        )
            .hash(state);
        (self.list.len(), self.offsets.len()).hash(state);
        for axis in &self.list {
            axis.stepped.hash(state);
            axis.strides
                .iter()
                .for_each(|stride| state.write_u8(stride.cast_unsigned().min(2) as u8));
        }
    }
}

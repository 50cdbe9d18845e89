//! How a kernel's work-items, their loops and the lanes of their vectors share out a shape.

use super::kernel::{AxisKind, Schedule, Step};
use super::lower::{Lowered, Split};
use crate::runtime::Limits;
use crate::shape::{Layout, SmallVec};

const CPU_LANES: usize = 16;
/// Along a shorter kept or reduced axis most lanes would be idle, so they go along another and gather their elements.
const CPU_MIN_KEPT: usize = 8;
const CPU_MIN_REDUCED: usize = 16;
/// The vectors that one work-item does: enough to hide its start, and few enough to keep all cores busy.
const CPU_VECTORS: std::ops::RangeInclusive<usize> = 512..=4096;
/// Fewer vectors than this take less time on one core than a second launch does.
const CPU_MIN_SPLIT: usize = 1 << 14;
/// A work-item that goes down this many rows at a time reads no more streams than the prefetcher can follow.
const CPU_STREAMS: usize = 32;
/// The block of a transposed operand that stays in the cache, in rows and in vectors.
const CPU_TILE: [usize; 2] = [256, 2];

const GPU_GROUP_SIZE: usize = 256;
const GPU_LANES: usize = 4;
/// For elements of one or two bytes, to have as much in flight.
const GPU_NARROW_LANES: usize = 8;
/// This many work-items load together.
const WARP: usize = 32;
/// Each compute unit runs up to this many work-items at once.
const GPU_ITEMS_PER_UNIT: usize = 2048;
/// A work-item that shares a row takes about this many steps, and does without a second launch up to the next.
const GPU_STEPS: usize = 4;
const GPU_MIN_SPLIT: usize = 16;
/// Long rows are cut into enough parts for this many waves of work-groups. With one wave, a kernel whose registers
/// lower its occupancy would need a second, mostly empty one.
const GPU_WAVES: usize = 3;
/// Several work-items share a contiguous row of at least this length. With one each, the rows would evict each other
/// from the cache.
const GPU_MIN_SHARED_ROW: usize = 16;
/// The width of a tiled work-group. A GPU reads at least this many neighbours at once.
pub const GPU_TILE_WIDTH: usize = 8;

/// The most steps that one accumulator takes if the row can be cut, which bounds the rounding error of a sum.
const MAX_STEPS: usize = 4096;

#[derive(Clone, Copy)]
pub struct Axis {
    pub length: usize,
    pub kind: AxisKind,
    /// The axis of the lowered shape whose strides it has. One that stands in for none has no such axis.
    source: Option<usize>,
}

pub struct Tiling {
    pub schedule: Schedule,
    /// Outermost first.
    pub axes: SmallVec<Axis>,
    pub lanes: usize,
    pub lane_axis: usize,
    pub group_size: usize,
    pub groups: usize,
    /// On a CPU, a work-item's rows, and its steps along the innermost kept axis.
    pub block: [usize; 2],
    pub threads: usize,
    pub thread_stride: usize,
    /// How the rows should be cut, if that pays.
    pub split: Option<Split>,
}

impl Tiling {
    pub fn new(lowered: &Lowered, limits: &Limits) -> Self {
        let mut order: SmallVec<_> = (0..lowered.shape.len())
            .filter(|axis| lowered.axes[*axis] != AxisKind::Part)
            .collect();
        sort_by_strides(&mut order, leading_layout(lowered));
        let mut tiling = Self::over(merged_axes(lowered, &order));
        if limits.is_cpu {
            tiling.choose_cpu_lanes(lowered);
        } else {
            tiling.choose_gpu_lanes(lowered, limits);
        }
        let parts_are_innermost =
            tiling.lanes_are_reduced() && (limits.is_cpu || tiling.is_last_reduced());
        tiling.add_part_axis(lowered, parts_are_innermost);
        let parts = if limits.is_cpu {
            tiling.share_on_cpu(lowered, limits)
        } else {
            tiling.share_on_gpu(limits)
        };
        tiling.split = (parts > 1).then_some(Split {
            parts,
            is_innermost: parts_are_innermost,
        });
        tiling
    }

    /// The product gives a row and a column of its results. The column is the last axis.
    pub fn of_product(lowered: &Lowered, schedule: Schedule, lanes: usize) -> Self {
        let last = lowered.shape.len() - 1;
        let rows: SmallVec<_> = (0..last).collect();
        let mut tiling = Self::over(merged_axes(lowered, &rows));
        tiling.axes.extend(merged_axes(lowered, &[last]));
        tiling.lane_axis = tiling.axes.len() - 1;
        Self {
            schedule,
            lanes,
            ..tiling
        }
    }

    fn over(mut axes: SmallVec<Axis>) -> Self {
        if axes.iter().all(|axis| axis.kind == AxisKind::Reduced) {
            axes.insert(
                0,
                Axis {
                    length: 1,
                    kind: AxisKind::Kept,
                    source: None,
                },
            );
        }
        Self {
            schedule: Schedule::Cpu,
            lanes: CPU_LANES,
            lane_axis: axes.len() - 1,
            axes,
            group_size: 1,
            groups: 1,
            block: [1, 1],
            threads: 1,
            thread_stride: 1,
            split: None,
        }
    }

    pub fn stride(&self, layout: &Layout, axis: usize) -> isize {
        // Any stride would do along one element. This one gives it the kernel of a contiguous array.
        let of_one_element = isize::from(self.axes.len() == 1);
        self.axes[axis]
            .source
            .map_or(of_one_element, |source| layout.strides[source])
    }

    /// The number of vectors along the lane axis.
    pub fn vectors(&self) -> usize {
        let vectors = self.axes[self.lane_axis].length.div_ceil(self.lanes);
        // On a GPU this is also the distance between lanes, which then all start as well aligned as the first.
        let is_aligned = !matches!(self.schedule, Schedule::Cpu) && vectors >= 8 * WARP;
        if is_aligned {
            vectors.next_multiple_of(WARP)
        } else {
            vectors
        }
    }

    /// The steps of one part of a row, or of the whole.
    pub fn steps(&self) -> usize {
        self.count_of(AxisKind::Reduced)
            .div_ceil(self.count_of(AxisKind::Part))
    }

    fn count(&self, axis: usize) -> usize {
        if axis == self.lane_axis {
            self.vectors()
        } else {
            self.axes[axis].length
        }
    }

    fn count_of(&self, kind: AxisKind) -> usize {
        self.axes_of(kind).map(|axis| self.count(axis)).product()
    }

    /// How many vectors of results there are, or rows if the lanes are reduced.
    fn results(&self) -> usize {
        self.count_of(AxisKind::Kept) * self.count_of(AxisKind::Part)
    }

    fn axes_of(&self, kind: AxisKind) -> impl DoubleEndedIterator<Item = usize> {
        (0..self.axes.len()).filter(move |axis| self.axes[*axis].kind == kind)
    }

    fn longest(&self, axes: impl Iterator<Item = usize>) -> Option<usize> {
        axes.max_by_key(|axis| self.axes[*axis].length)
    }

    fn lanes_are_reduced(&self) -> bool {
        self.axes[self.lane_axis].kind == AxisKind::Reduced
    }

    fn is_last_reduced(&self) -> bool {
        self.axes[self.axes.len() - 1].kind == AxisKind::Reduced
    }

    fn move_axis(&mut self, from: usize, to: usize) {
        let axis = self.axes.remove(from);
        self.axes.insert(to, axis);
    }

    /// An axis along which a load's elements are neighbours, while they lie far apart along the last.
    fn transposed_axis(&self, lowered: &Lowered) -> Option<usize> {
        let last = self.axes.len() - 1;
        let is_transposed = |axis: usize, layout: &Layout| {
            let is_far_apart = self.stride(layout, last).unsigned_abs() >= GPU_TILE_WIDTH;
            self.stride(layout, axis).abs() == 1 && is_far_apart
        };
        let mut long_axes = (0..last).filter(|axis| self.axes[*axis].length >= GPU_TILE_WIDTH);
        let found = long_axes.find(|axis| {
            lowered
                .layouts
                .iter()
                .any(|layout| is_transposed(*axis, layout))
        });
        found.filter(|_| lowered.accumulators.is_empty())
    }

    fn add_part_axis(&mut self, lowered: &Lowered, is_innermost: bool) {
        let Some(source) = lowered.axes.iter().position(|kind| *kind == AxisKind::Part) else {
            return;
        };
        let last_kept = self.axes_of(AxisKind::Kept).next_back();
        let place = last_kept
            .filter(|_| is_innermost)
            .map_or(0, |axis| axis + 1);
        let length = lowered.shape[source];
        self.axes.insert(
            place,
            Axis {
                length,
                kind: AxisKind::Part,
                source: Some(source),
            },
        );
        self.lane_axis += usize::from(place <= self.lane_axis);
    }

    /// The lanes go along the innermost axis that fills them, which becomes the last.
    fn choose_cpu_lanes(&mut self, lowered: &Lowered) {
        let last = self.axes.len() - 1;
        let fills_lanes = |axis: &usize| {
            let Axis { length, kind, .. } = self.axes[*axis];
            length
                >= if kind == AxisKind::Reduced {
                    CPU_MIN_REDUCED
                } else {
                    CPU_MIN_KEPT
                }
        };
        self.move_axis((0..=last).rfind(fills_lanes).unwrap_or(last), last);
        if let Some(transposed) = self.transposed_axis(lowered) {
            self.move_axis(transposed, last - 1);
        }
    }

    /// Gives the number of parts that the rows should have.
    fn share_on_cpu(&mut self, lowered: &Lowered, limits: &Limits) -> usize {
        let steps = self.steps();
        let results = self.results();
        let total = results * steps;
        let innermost =
            (0..self.axes.len()).rfind(|axis| self.axes[*axis].kind != AxisKind::Reduced);
        let width = innermost.map_or(1, |axis| self.count(axis));
        let share =
            (total / (8 * limits.compute_units)).clamp(*CPU_VECTORS.start(), *CPU_VECTORS.end());
        let results_per_item = (share / steps).max(1);
        self.block = match self.transposed_axis(lowered) {
            Some(_) => CPU_TILE,
            None if results_per_item >= width => [results_per_item / width, width],
            None => [1, results_per_item],
        };
        self.groups = (results / width).div_ceil(self.block[0]) * width.div_ceil(self.block[1]);

        let goes_down_columns = !self.lanes_are_reduced() && width >= 4;
        let steps_per_part =
            if goes_down_columns && total >= 4 * CPU_MIN_SPLIT && steps >= 4 * CPU_STREAMS {
                CPU_STREAMS.max(steps / MAX_STEPS)
            } else if steps > MAX_STEPS
                || (total > CPU_MIN_SPLIT && results < 2 * limits.compute_units)
            {
                steps.isqrt().max(*CPU_VECTORS.start())
            } else {
                steps
            };
        steps.div_ceil(steps_per_part)
    }

    fn choose_gpu_lanes(&mut self, lowered: &Lowered, limits: &Limits) {
        let is_narrow = lowered.buffers.iter().all(|buffer| buffer.ty.size() <= 2);
        self.lanes = if is_narrow {
            GPU_NARROW_LANES
        } else {
            GPU_LANES
        };
        self.group_size = 1 << GPU_GROUP_SIZE.min(limits.max_work_group_size).ilog2();
        let length_of = |kind| {
            self.axes_of(kind)
                .map(|axis| self.axes[axis].length)
                .product::<usize>()
        };
        let min_shared = if self.is_last_reduced() {
            GPU_MIN_SHARED_ROW
        } else {
            WARP
        };
        let has_long_rows =
            length_of(AxisKind::Reduced) >= min_shared || length_of(AxisKind::Kept) < self.lanes;
        let last = self.axes.len() - 1;
        let last_kept = self.axes_of(AxisKind::Kept).next_back().unwrap_or(last);

        if let Some(axis) = self
            .longest(self.axes_of(AxisKind::Reduced))
            .filter(|_| has_long_rows)
        {
            self.schedule = Schedule::GpuRows;
            self.lane_axis = axis;
        } else if let Some(transposed) = self.transposed_axis(lowered) {
            self.schedule = Schedule::Gpu { is_tiled: true };
            self.move_axis(transposed, last - 1);
            self.lane_axis = last - 1;
        } else {
            self.schedule = Schedule::Gpu { is_tiled: false };
            let fills_warp = self.axes[last_kept].length >= WARP * self.lanes;
            let longest = self
                .longest(self.axes_of(AxisKind::Kept))
                .filter(|_| !fills_warp);
            self.lane_axis = longest.unwrap_or(last_kept);
        }
    }

    /// Gives the number of parts that the rows should have.
    fn share_on_gpu(&mut self, limits: &Limits) -> usize {
        let mut results = self.results();
        let last = self.axes[self.axes.len() - 1];
        if let Schedule::Gpu { is_tiled } = self.schedule {
            if is_tiled {
                results = results / last.length * last.length.next_multiple_of(GPU_TILE_WIDTH);
            }
            self.groups = results.div_ceil(self.group_size);
            return 1;
        }
        let steps = self.steps();
        let capacity = limits.compute_units * GPU_ITEMS_PER_UNIT;
        let to_fill_device = capacity.div_ceil(results).min(steps);
        if self.is_last_reduced() {
            let threads = steps
                .div_ceil(GPU_STEPS)
                .max(steps.min(WARP))
                .max(to_fill_device);
            self.threads = threads.next_power_of_two().min(self.group_size);
        } else {
            // Neighbouring work-items take neighbouring columns, and those that share one are a row apart. A small
            // reduction gets fewer columns in each work-group, so that more compute units take part.
            let width = if results * steps < capacity {
                GPU_TILE_WIDTH
            } else {
                WARP
            };
            let columns = last
                .length
                .next_power_of_two()
                .min(width)
                .min(self.group_size);
            self.threads = to_fill_device
                .next_power_of_two()
                .min(self.group_size / columns);
            self.thread_stride = self.group_size / self.threads;
        }
        self.groups = results.div_ceil(self.group_size / self.threads);

        let own_steps = steps / self.threads;
        let work_items = self.groups * self.group_size;
        let filling = if 2 * work_items < capacity && own_steps > GPU_MIN_SPLIT {
            (GPU_WAVES * capacity / work_items).min(own_steps / GPU_STEPS)
        } else {
            1
        };
        filling.max(own_steps.div_ceil(MAX_STEPS))
    }
}

/// The layout in whose order the kernel goes through memory: that of its largest load if it reduces, else of a store.
fn leading_layout(lowered: &Lowered) -> Option<&Layout> {
    if lowered.accumulators.is_empty() {
        return lowered
            .stores
            .first()
            .map(|(access, _)| &lowered.layouts[access.layout]);
    }
    let loads = lowered
        .builder
        .values
        .iter()
        .filter_map(|(_, step)| match step {
            Step::Load(access) => Some(&lowered.layouts[access.layout]),
            _ => None,
        });
    loads
        .rev()
        .max_by_key(|layout| layout.distinct_count(&lowered.shape))
}

/// Puts the axes in the order of falling strides. One along which the layout does not move keeps its place.
fn sort_by_strides(order: &mut [usize], layout: Option<&Layout>) {
    let Some(layout) = layout else { return };
    let distance = |axis: usize| layout.strides[axis].unsigned_abs();
    let mut moving: SmallVec<_> = order
        .iter()
        .copied()
        .filter(|axis| distance(*axis) != 0)
        .collect();
    moving.sort_by_key(|axis| std::cmp::Reverse(distance(*axis)));
    let places = order.iter_mut().filter(|axis| distance(**axis) != 0);
    for (place, axis) in places.zip(moving) {
        *place = axis;
    }
}

/// Joins the axes of one kind that follow each other in `order`, and that every layout walks as one.
fn merged_axes(lowered: &Lowered, order: &[usize]) -> SmallVec<Axis> {
    let mut axes: SmallVec<Axis> = SmallVec::new();
    for source in order
        .iter()
        .copied()
        .filter(|axis| lowered.shape[*axis] > 1)
    {
        let length = lowered.shape[source];
        let kind = lowered.axes[source];
        let continues = |outer: usize| {
            let mut layouts = lowered.layouts.iter();
            layouts.all(|layout| layout.strides[outer] == layout.strides[source] * length as isize)
        };
        match axes.last_mut() {
            Some(outer) if outer.kind == kind && outer.source.is_some_and(continues) => {
                outer.length *= length;
                outer.source = Some(source);
            }
            _ => axes.push(Axis {
                length,
                kind,
                source: Some(source),
            }),
        }
    }
    axes
}

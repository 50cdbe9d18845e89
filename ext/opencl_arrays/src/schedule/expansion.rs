//! Whether a group can compute an item in place of loading it, and what it would then read.

use super::group::{Group, Item, masked_shape};
use crate::graph::{Expr, ExprKind, Operand, View};
use crate::runtime::Limits;
use crate::shape::{
    Layout, Mapping, Rectangle, Shape, SmallVec, merge_axes, size_of_shape, squeeze,
};

/// One work-group does a row of up to this many elements, however few rows there are.
const SHORT_ROW: usize = 1 << 14;
/// Past this a row no longer stays in the cache between two passes.
const MAX_ROW: usize = 1 << 17;
/// Reductions down columns have a work-item for only a few columns, so they need this many for each compute unit.
const GPU_COLUMNS_PER_UNIT: usize = 1024;
/// Work on this few elements takes less time than another launch, even if few work-groups share it.
const SMALL_WORK: usize = 1 << 18;

/// A reduction that a node is, or is made from element by element.
#[derive(Clone, Copy)]
pub struct RowReduction {
    pub length: usize,
    pub along_rows: bool,
}

/// How a group's rows change.
pub enum Rows {
    Unchanged,
    /// These lengths become further axes, which are reduced.
    Added(Shape),
    /// These of its axes become the reduced ones.
    Chosen(SmallVec<bool>),
}

/// The operands that are read: for each its place in the expression, its view over the group's shape, and its region.
type Reads = smallvec::SmallVec<[(usize, View, Option<Rectangle>); 2]>;

pub struct Expansion {
    pub rows: Rows,
    pub operands: Reads,
}

/// `reduction` is the one under the item's node, if there is any.
pub fn expand(
    group: &Group,
    item: &Item,
    (expr, node_shape): (&Expr, &[usize]),
    reduction: Option<RowReduction>,
    limits: &Limits,
) -> Option<Expansion> {
    let is_free = expr.copied_operand().is_some();
    let shape = item
        .region
        .as_ref()
        .map_or(&group.shape, |region| &region.shape);
    let repeated: SmallVec<bool> = item
        .layout
        .strides
        .iter()
        .zip(shape)
        .map(|(stride, length)| *stride == 0 && *length > 1)
        .collect();
    // An element that is read many times is computed once only if that is once for each row.
    let rows = if is_free || !repeated.contains(&true) || repeated == group.reduced {
        Rows::Unchanged
    } else {
        let can_choose = !group.has_rows() && !group.has_product && item.region.is_none();
        let reduction = reduction.filter(|_| can_choose)?;
        fits_whole_rows(&group.shape, &repeated, reduction, limits)
            .then_some(Rows::Chosen(repeated))?
    };
    match &expr.kind {
        // A program's own function may trap on the arbitrary values outside a region.
        ExprKind::Map { .. } if expr.is_custom() && item.region.is_some() => None,
        ExprKind::Map { .. } => {
            let views = project(
                &item.layout,
                &group.shape,
                item.region.as_ref(),
                &expr.operands,
            )?;
            Some(Expansion::new(rows, views, item))
        }
        ExprKind::Reduce { kept, .. } => {
            expand_reduction(group, item, (expr, *kept), reduction?, rows, limits)
        }
        ExprKind::Concatenate { starts } => {
            let operands = concatenated_parts(group, item, node_shape, &expr.operands, starts)?;
            Some(Expansion { rows, operands })
        }
        ExprKind::Product(product) => {
            let is_whole = size_of_shape(&group.shape) == size_of_shape(node_shape)
                && item.layout.is_row_major(&group.shape)
                && item.region.is_none();
            let has_room =
                !group.has_product && !group.has_rows() && group.shape.last() == Some(&product.n);
            (is_whole && has_room).then(|| Expansion::new(rows, Default::default(), item))
        }
    }
}

impl Expansion {
    fn new(rows: Rows, views: smallvec::SmallVec<[View; 2]>, item: &Item) -> Self {
        let with_region = |(index, view)| (index, view, item.region.clone());
        let operands = views.into_iter().enumerate().map(with_region).collect();
        Self { rows, operands }
    }
}

fn expand_reduction(
    group: &Group,
    item: &Item,
    (expr, kept): (&Expr, usize),
    reduction: RowReduction,
    rows: Rows,
    limits: &Limits,
) -> Option<Expansion> {
    if group.has_product || item.region.is_some() {
        return None;
    }
    let mut shape = group.shape.clone();
    let mut reduced = group.reduced.clone();
    let rows = match rows {
        Rows::Chosen(chosen) => {
            reduced = chosen.clone();
            Rows::Chosen(chosen)
        }
        _ if group.has_rows() => {
            let is_like_others = group.along_rows == Some(reduction.along_rows)
                && size_of_shape(&masked_shape(&shape, &reduced, true)) == reduction.length
                && !group.varies_along_rows(&item.layout);
            let fits = !item.in_row || fits_whole_rows(&shape, &reduced, reduction, limits);
            (is_like_others && fits).then_some(Rows::Unchanged)?
        }
        _ => {
            let lengths = squeeze(&expr.operands[0].shape()[kept..]);
            shape.extend_from_slice(&lengths);
            reduced.resize(shape.len(), true);
            Rows::Added(lengths)
        }
    };
    // The operand's rows follow each other, in the order of the results.
    let mut layout = Layout::row_major(&masked_shape(&shape, &reduced, true));
    let row_starts = item.layout.scaled(reduction.length as isize);
    layout.offset = row_starts.offset;
    for (stride, between_rows) in layout.strides.iter_mut().zip(&row_starts.strides) {
        *stride += between_rows;
    }
    let views = project(&layout, &shape, None, &expr.operands)?;
    Some(Expansion::new(rows, views, item))
}

/// Whether it pays to give each row to one work-group, which can then use the reduction's result along the row.
fn fits_whole_rows(
    shape: &[usize],
    reduced: &[bool],
    reduction: RowReduction,
    limits: &Limits,
) -> bool {
    let length = size_of_shape(&masked_shape(shape, reduced, true));
    let rows = size_of_shape(shape) / length;
    if length != reduction.length {
        return false;
    }
    let fills_device = match (reduction.along_rows, limits.is_cpu) {
        (true, _) => length <= SHORT_ROW || (length <= MAX_ROW && rows >= 2 * limits.compute_units),
        (false, true) => false,
        (false, false) => rows >= GPU_COLUMNS_PER_UNIT * limits.compute_units,
    };
    fills_device || (rows * length <= SMALL_WORK && length <= SHORT_ROW)
}

/// The views that `operands` of one shape have over a group's `shape`, if a `layout` over that reads their result.
fn project(
    layout: &Layout,
    shape: &[usize],
    region: Option<&Rectangle>,
    operands: &[Operand],
) -> Option<smallvec::SmallVec<[View; 2]>> {
    let own_shape = operands[0].shape();
    let views = |change: &dyn Fn(&Layout) -> Layout| {
        let view = |operand: &Operand| operand.view.map_layouts(shape, change);
        Some(operands.iter().map(view).collect())
    };
    let has_same_axes = own_shape.iter().filter(|length| **length != 1).eq(shape);
    if region.is_none() && has_same_axes && layout.is_row_major(shape) {
        return views(&|layout| layout.squeeze(own_shape));
    }
    // With fewer axes, more views have a mapping.
    let (lengths, last_axes) =
        merge_axes(own_shape, operands.iter().flat_map(|it| it.view.layouts()));
    let mapping = map_region(layout, shape, region, &lengths)?;
    views(&|layout| mapping.apply(&layout.select_axes(last_axes.iter().copied())))
}

/// As [`Mapping::find`], for a layout that stays inside the array only in the region.
fn map_region(
    layout: &Layout,
    shape: &[usize],
    region: Option<&Rectangle>,
    array_shape: &[usize],
) -> Option<Mapping> {
    let Some(region) = region else {
        return Mapping::find(layout, shape, array_shape);
    };
    let from_corner = Layout::new(layout.position(&region.start), &layout.strides);
    let mut mapping = Mapping::find(&from_corner, &region.shape, array_shape)?;
    for coordinate in &mut mapping.coordinates {
        coordinate.offset -= coordinate.position(&region.start) - coordinate.offset;
    }
    Some(mapping)
}

/// The parts of a concatenation that an item reaches, each with the region in which it does.
fn concatenated_parts(
    group: &Group,
    item: &Item,
    node_shape: &[usize],
    operands: &[Operand],
    starts: &[SmallVec<usize>],
) -> Option<Reads> {
    let mapping = map_region(&item.layout, &group.shape, item.region.as_ref(), node_shape)?;
    let outer = item
        .region
        .clone()
        .unwrap_or_else(|| Rectangle::whole(&group.shape));
    let mut parts = smallvec::SmallVec::new();
    for (index, (operand, start)) in operands.iter().zip(starts).enumerate() {
        let mut region = outer.clone();
        for ((coordinate, first), length) in
            mapping.coordinates.iter().zip(start).zip(operand.shape())
        {
            narrow(
                &mut region,
                coordinate,
                *first as isize,
                (first + length) as isize - 1,
            )?;
        }
        if region.shape.contains(&0) {
            continue;
        }
        let view = operand.view.map_layouts(&group.shape, |layout| {
            let mut mapped = mapping.apply(layout);
            mapped.offset -= layout.position(start) - layout.offset;
            mapped
        });
        if region == outer {
            parts.clear();
            parts.push((index, view, item.region.clone()));
        } else {
            parts.push((index, view, Some(region)));
        }
    }
    Some(parts)
}

/// Keeps of a region the points at which a coordinate lies from `first` to `last`. `None` if they are no rectangle.
fn narrow(region: &mut Rectangle, coordinate: &Layout, first: isize, last: isize) -> Option<()> {
    if region.shape.contains(&0) {
        return Some(());
    }
    let from_corner = Layout::new(coordinate.position(&region.start), &coordinate.strides);
    let (lowest, highest) = from_corner.span(&region.shape).into_inner();
    if first <= lowest && highest <= last {
        return Some(());
    }
    if highest < first || last < lowest {
        region.shape = Shape::from_slice(&[0]);
        return Some(());
    }
    let mut moving = (0..region.shape.len())
        .filter(|axis| coordinate.strides[*axis] != 0 && region.shape[*axis] > 1);
    let axis = moving.next().filter(|_| moving.next().is_none())?;
    let step = coordinate.strides[axis];
    let (near, far) = if step > 0 {
        (first - from_corner.offset, last - from_corner.offset)
    } else {
        (from_corner.offset - last, from_corner.offset - first)
    };
    let skipped = (near.max(0) as usize).div_ceil(step.unsigned_abs());
    let end = (far as usize / step.unsigned_abs() + 1).min(region.shape[axis]);
    region.start[axis] += skipped;
    region.shape[axis] = end.saturating_sub(skipped);
    Some(())
}

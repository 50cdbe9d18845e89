//! Views, and the changes to them that need only new strides.

use super::Node;
use crate::error::{Error, Kind, Result};
use crate::shape::{Layout, Shape, SmallVec, checked_size, size_of_shape};
use std::sync::Arc;

/// Where the elements of a shape lie.
pub struct View {
    pub shape: Shape,
    pub layout: Layout,
    /// These add to the positions that the layout gives.
    pub lists: Vec<IndexList>,
    /// Whether the lists may give a position more than once.
    pub may_repeat: bool,
}

/// Indexes along one axis, known to be in range.
#[derive(Clone)]
pub struct IndexList {
    pub node: Arc<Node>,
    /// Which of the node's elements each element of the view takes.
    pub layout: Layout,
    /// The stride of the indexed axis.
    pub stride: isize,
}

/// What a slice takes of one axis.
#[derive(Debug, Clone, Copy)]
pub enum Part {
    /// Drops the axis.
    At(usize),
    Run {
        start: usize,
        count: usize,
        step: isize,
    },
    /// Adds an axis of length 1.
    New,
}

impl Clone for View {
    fn clone(&self) -> Self {
        self.map_layouts(&self.shape, Layout::clone)
    }
}

impl View {
    pub fn strided(shape: &[usize], layout: Layout) -> Self {
        Self {
            shape: Shape::from_slice(shape),
            layout,
            lists: Vec::new(),
            may_repeat: false,
        }
    }

    pub fn row_major(shape: &[usize]) -> Self {
        Self::strided(shape, Layout::row_major(shape))
    }

    /// The first element, at every position.
    pub fn repeated(shape: &[usize]) -> Self {
        Self::strided(shape, Layout::zero(shape.len()))
    }

    /// The elements at the positions that a node holds.
    pub fn at_positions(node: Arc<Node>, shape: &[usize], may_repeat: bool) -> Self {
        let layout = Layout::row_major(shape);
        Self {
            lists: vec![IndexList {
                node,
                layout,
                stride: 1,
            }],
            may_repeat,
            ..Self::repeated(shape)
        }
    }

    pub fn size(&self) -> usize {
        size_of_shape(&self.shape)
    }

    pub fn is_contiguous(&self) -> bool {
        self.lists.is_empty() && self.layout.is_row_major(&self.shape)
    }

    /// Its own layout, then those of its lists.
    pub fn layouts(&self) -> impl Iterator<Item = &Layout> + Clone {
        let of_lists = self.lists.iter().map(|list| &list.layout);
        [&self.layout].into_iter().chain(of_lists)
    }

    pub fn list_nodes(&self) -> impl Iterator<Item = &Arc<Node>> {
        self.lists.iter().map(|list| &list.node)
    }

    /// The view with length 1 on each axis along which it only repeats.
    pub fn without_repeats(&self) -> Self {
        let varies = |axis: usize| self.layouts().any(|layout| layout.strides[axis] != 0);
        let length = |(axis, length): (usize, &usize)| {
            if varies(axis) {
                *length
            } else {
                1.min(*length)
            }
        };
        let shape: Shape = self.shape.iter().enumerate().map(length).collect();
        self.map_layouts(&shape, Layout::clone)
    }

    /// A view of another shape, with each layout changed in the same way.
    pub fn map_layouts(&self, shape: &[usize], change: impl Fn(&Layout) -> Layout) -> Self {
        let change_list = |list: &IndexList| IndexList {
            node: list.node.clone(),
            layout: change(&list.layout),
            stride: list.stride,
        };
        Self {
            shape: Shape::from_slice(shape),
            layout: change(&self.layout),
            lists: self.lists.iter().map(change_list).collect(),
            may_repeat: self.may_repeat,
        }
    }

    /// The length of an axis.
    pub fn check_axis(&self, axis: usize) -> Result<usize> {
        let missing = || {
            let text = format!("an array of shape {:?} has no axis {axis}", self.shape);
            Error::new(Kind::Dimension, text)
        };
        self.shape.get(axis).copied().ok_or_else(missing)
    }

    pub fn slice(&self, parts: &[Part]) -> Result<Self> {
        // The start along each old axis.
        let mut starts = SmallVec::new();
        let mut shape = Shape::new();
        // For each new axis, the old axis that it runs along, with the step.
        let mut steps = SmallVec::new();
        for part in parts {
            let axis = starts.len();
            match *part {
                Part::New => {
                    shape.push(1);
                    steps.push(None);
                }
                Part::At(index) => {
                    self.check_run(axis, index, 1, 1)?;
                    starts.push(index);
                }
                Part::Run { start, count, step } => {
                    self.check_run(axis, start, count, step)?;
                    starts.push(if count > 0 { start } else { 0 });
                    shape.push(count);
                    steps.push((count > 1).then_some((axis, step)));
                }
            }
        }
        if starts.len() != self.shape.len() {
            let text = format!("{} indexes for {} axes", starts.len(), self.shape.len());
            return Err(Error::new(Kind::Index, text));
        }
        checked_size(&shape)?;
        Ok(self.map_layouts(&shape, |layout| {
            let stride = |step: &Option<(usize, isize)>| {
                step.map_or(0, |(axis, step)| layout.strides[axis] * step)
            };
            Layout {
                offset: layout.position(&starts),
                strides: steps.iter().map(stride).collect(),
            }
        }))
    }

    fn check_run(&self, axis: usize, start: usize, count: usize, step: isize) -> Result<()> {
        let length = self.check_axis(axis)?;
        let distance = (count as i128 - 1).saturating_mul(step as i128);
        let last = distance.saturating_add(start as i128);
        if count > 0 && (step == 0 || start >= length || !(0..length as i128).contains(&last)) {
            let text = format!("{start} to {last} is outside an axis of length {length}");
            return Err(Error::new(Kind::Index, text));
        }
        Ok(())
    }

    /// `order` names each axis once.
    pub fn transpose(&self, order: &[usize]) -> Result<Self> {
        let ndim = self.shape.len();
        if order.len() != ndim || !(0..ndim).all(|axis| order.contains(&axis)) {
            let text = format!("{order:?} does not name each of {ndim} axes once");
            return Err(Error::new(Kind::Argument, text));
        }
        let shape: Shape = order.iter().map(|axis| self.shape[*axis]).collect();
        Ok(self.map_layouts(&shape, |layout| layout.select_axes(order.iter().copied())))
    }

    /// Replaces two axes by their diagonal, which comes last. A positive `offset` starts it along the second.
    pub fn diagonal(&self, offset: isize, [rows, columns]: [usize; 2]) -> Result<Self> {
        let first_row = offset.min(0).unsigned_abs();
        let first_column = offset.max(0).unsigned_abs();
        let height = self.check_axis(rows)?.saturating_sub(first_row);
        let width = self.check_axis(columns)?.saturating_sub(first_column);
        let length = height.min(width);
        if rows == columns || (length == 0 && offset != 0) {
            let shape = &self.shape;
            let text = format!(
                "axes {rows} and {columns} of the shape {shape:?} have no diagonal {offset}"
            );
            return Err(Error::new(Kind::Argument, text));
        }
        let others = || (0..self.shape.len()).filter(|axis| ![rows, columns].contains(axis));
        let shape: Shape = others()
            .map(|axis| self.shape[axis])
            .chain([length])
            .collect();
        Ok(self.map_layouts(&shape, |layout| {
            let down = layout.strides[rows];
            let right = layout.strides[columns];
            let mut diagonal = layout.select_axes(others());
            diagonal.offset += first_row as isize * down + first_column as isize * right;
            diagonal
                .strides
                .push(if length > 1 { down + right } else { 0 });
            diagonal
        }))
    }

    /// Leading axes of length 1 may be dropped, as they are in an assignment.
    pub fn broadcast(&self, shape: &[usize]) -> Result<Self> {
        let wanted = shape.iter().rev().chain(std::iter::repeat(&1));
        let fits = |(length, wanted): (&usize, &usize)| length == wanted || *length == 1;
        if !self.shape.iter().rev().zip(wanted).all(fits) {
            let text = format!(
                "the shape {:?} cannot be broadcast to {shape:?}",
                self.shape
            );
            return Err(Error::new(Kind::Shape, text));
        }
        Ok(self.map_layouts(shape, |layout| {
            let mut stretched = Layout::zero(shape.len());
            stretched.offset = layout.offset;
            let old_axes = layout.strides.iter().zip(&self.shape).rev();
            for (stride, (old, length)) in stretched.strides.iter_mut().rev().zip(old_axes) {
                *stride = if *length == 1 { 0 } else { *old };
            }
            stretched
        }))
    }

    /// The same elements under another shape, if strides can say that.
    pub fn reshape(&self, shape: &[usize]) -> Result<Option<Self>> {
        if checked_size(shape)? != self.size() {
            let text = format!("the shape {:?} cannot become {shape:?}", self.shape);
            return Err(Error::new(Kind::Argument, text));
        }
        if self.size() == 0 {
            return Ok(Some(Self::row_major(shape)));
        }
        if self.is_contiguous() {
            let mut reshaped = Self::row_major(shape);
            reshaped.layout.offset = self.layout.offset;
            return Ok(Some(reshaped));
        }
        let mut reshaped = self.map_layouts(shape, Layout::clone);
        let of_lists = reshaped.lists.iter_mut().map(|list| &mut list.layout);
        for layout in [&mut reshaped.layout].into_iter().chain(of_lists) {
            let Some(new) = layout.reshape(&self.shape, shape) else {
                return Ok(None);
            };
            *layout = new;
        }
        Ok(Some(reshaped))
    }
}

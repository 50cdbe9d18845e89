//! The views that need only new strides.

use crate::error::{Error, Kind, Result};
use crate::graph::{Operand, View};
use crate::layout::{Layout, Shape, Short, checked_size};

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

impl View {
    pub fn check_axis(&self, axis: usize) -> Result<usize> {
        let missing = || {
            Error::new(
                Kind::Dimension,
                format!("an array of shape {:?} has no axis {axis}", self.shape),
            )
        };
        self.shape.get(axis).copied().ok_or_else(missing)
    }

    pub fn slice(&self, parts: &[Part]) -> Result<Self> {
        // The start along each old axis; for each new axis, its length, and the old axis with the step along it.
        let (mut starts, mut shape, mut steps) = (Short::new(), Shape::new(), Short::new());
        for part in parts {
            let (start, count, step) = match *part {
                Part::New => {
                    shape.push(1);
                    steps.push(None);
                    continue;
                }
                Part::At(index) => (index, 1, 1),
                Part::Run { start, count, step } => (start, count, step),
            };
            let length = self.check_axis(starts.len())?;
            let last = (count as i128 - 1)
                .saturating_mul(step as i128)
                .saturating_add(start as i128);
            if count > 0 && (step == 0 || start >= length || !(0..length as i128).contains(&last)) {
                return Err(Error::new(
                    Kind::Index,
                    format!("{start} to {last} is outside an axis of length {length}"),
                ));
            }
            if matches!(part, Part::Run { .. }) {
                shape.push(count);
                steps.push((count > 1).then_some((starts.len(), step)));
            }
            starts.push(if count > 0 { start as isize } else { 0 });
        }
        if starts.len() != self.shape.len() {
            return Err(Error::new(
                Kind::Index,
                format!("{} indexes for {} axes", starts.len(), self.shape.len()),
            ));
        }
        checked_size(&shape)?;
        Ok(self.with(&shape, |layout| Layout {
            offset: layout.offset
                + starts
                    .iter()
                    .zip(&layout.strides)
                    .map(|(at, stride)| at * stride)
                    .sum::<isize>(),
            strides: steps
                .iter()
                .map(|step| step.map_or(0, |(axis, step)| layout.strides[axis] * step))
                .collect(),
        }))
    }

    /// `order` names each axis once.
    pub fn transpose(&self, order: &[usize]) -> Result<Self> {
        let ndim = self.shape.len();
        if order.len() != ndim || !(0..ndim).all(|axis| order.contains(&axis)) {
            return Err(Error::new(
                Kind::Argument,
                format!("{order:?} does not name each of {ndim} axes once"),
            ));
        }
        let shape: Shape = order.iter().map(|axis| self.shape[*axis]).collect();
        Ok(self.with(&shape, |it| Layout {
            strides: order.iter().map(|axis| it.strides[*axis]).collect(),
            ..*it
        }))
    }

    /// Replaces two axes by their diagonal, which comes last. A positive `offset` starts it along the second.
    pub fn diagonal(&self, offset: isize, [rows, columns]: [usize; 2]) -> Result<Self> {
        let (row, column) = if offset < 0 {
            (offset.unsigned_abs(), 0)
        } else {
            (0, offset.unsigned_abs())
        };
        let length = self
            .check_axis(rows)?
            .saturating_sub(row)
            .min(self.check_axis(columns)?.saturating_sub(column));
        if rows == columns || (length == 0 && offset != 0) {
            let text = format!(
                "axes {rows} and {columns} of the shape {:?} have no diagonal {offset}",
                self.shape
            );
            return Err(Error::new(Kind::Argument, text));
        }
        let others = || (0..self.shape.len()).filter(|axis| ![rows, columns].contains(axis));
        let shape: Shape = others()
            .map(|axis| self.shape[axis])
            .chain([length])
            .collect();
        Ok(self.with(&shape, |Layout { offset, strides }| {
            let (down, right) = (strides[rows], strides[columns]);
            Layout {
                offset: offset + row as isize * down + column as isize * right,
                strides: others()
                    .map(|axis| strides[axis])
                    .chain([down + right])
                    .collect(),
            }
        }))
    }

    /// Leading axes of length 1 may be dropped, as they are in an assignment.
    pub fn broadcast(&self, shape: &[usize]) -> Result<Self> {
        let wanted = shape.iter().rev().chain(std::iter::repeat(&1));
        if !self
            .shape
            .iter()
            .rev()
            .zip(wanted)
            .all(|(length, wanted)| length == wanted || *length == 1)
        {
            let text = format!(
                "the shape {:?} cannot be broadcast to {shape:?}",
                self.shape
            );
            return Err(Error::new(Kind::Shape, text));
        }
        Ok(self.with(shape, |layout| {
            let mut strides = Layout::zero(shape.len()).strides;
            let old = layout.strides.iter().zip(&self.shape).rev();
            for (stride, (old, length)) in strides.iter_mut().rev().zip(old) {
                *stride = if *length == 1 { 0 } else { *old };
            }
            Layout { strides, ..*layout }
        }))
    }

    /// The same elements under another shape, if strides can say that.
    pub fn reshape(&self, shape: &[usize]) -> Result<Option<Self>> {
        if checked_size(shape)? != self.size() {
            return Err(Error::new(
                Kind::Argument,
                format!("the shape {:?} cannot become {shape:?}", self.shape),
            ));
        }
        if self.size() == 0 {
            return Ok(Some(Self::row_major(shape)));
        }
        let mut reshaped = self.with(shape, Layout::clone);
        let layouts = [&mut reshaped.layout]
            .into_iter()
            .chain(reshaped.lists.iter_mut().map(|list| &mut list.layout));
        for layout in layouts {
            let Some(new) = layout.reshape(&self.shape, shape) else {
                return Ok(None);
            };
            *layout = new;
        }
        Ok(Some(reshaped))
    }
}

impl Operand {
    pub fn slice(&self, parts: &[Part]) -> Result<Self> {
        Ok(self.through(self.view.slice(parts)?))
    }

    pub fn transpose(&self, order: &[usize]) -> Result<Self> {
        Ok(self.through(self.view.transpose(order)?))
    }

    pub fn broadcast(&self, shape: &[usize]) -> Result<Self> {
        Ok(self.through(self.view.broadcast(shape)?))
    }
}

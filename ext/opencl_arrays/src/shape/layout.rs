//! Offsets and strides.

use super::{Mapping, Shape, SmallVec};
use smallvec::smallvec;
use std::ops::RangeInclusive;

/// The element at `[i, j, ...]` lies at `offset + i * strides[0] + j * strides[1] + ...`, counted in elements.
#[derive(Debug, PartialEq, Eq)]
pub struct Layout {
    pub offset: isize,
    pub strides: SmallVec<isize>,
}

impl Clone for Layout {
    /// The derived one would copy the strides one at a time.
    fn clone(&self) -> Self {
        Self::new(self.offset, &self.strides)
    }
}

impl Layout {
    pub fn new(offset: isize, strides: &[isize]) -> Self {
        let strides = SmallVec::from_slice(strides);
        Self { offset, strides }
    }

    /// An axis of length 1 gets the stride 0, so that it can be broadcast as it is.
    pub fn row_major(shape: &[usize]) -> Self {
        let mut layout = Self::zero(shape.len());
        let mut next = 1;
        for (stride, length) in layout.strides.iter_mut().zip(shape).rev() {
            if *length > 1 {
                *stride = next;
                next *= *length as isize;
            }
        }
        layout
    }

    /// Every element at the start.
    pub fn zero(ndim: usize) -> Self {
        let strides = smallvec![0; ndim];
        Self { offset: 0, strides }
    }

    /// Whether the elements follow each other in memory, from any offset.
    pub fn is_row_major(&self, shape: &[usize]) -> bool {
        let mut next = 1;
        for (stride, length) in self.strides.iter().zip(shape).rev() {
            if *length > 1 && *stride != next {
                return shape.contains(&0);
            }
            next *= *length as isize;
        }
        true
    }

    /// Whether some element is visited more than once, as it is when broadcast.
    pub fn repeats(&self, shape: &[usize]) -> bool {
        let mut axes = self.strides.iter().zip(shape);
        axes.any(|(stride, length)| *stride == 0 && *length > 1)
    }

    /// How many different elements it visits.
    pub fn distinct_count(&self, shape: &[usize]) -> usize {
        let moving = self
            .strides
            .iter()
            .zip(shape)
            .filter(|(stride, _)| **stride != 0);
        moving.map(|(_, length)| length).product()
    }

    /// The lowest and the highest position. The shape must not be empty.
    pub fn span(&self, shape: &[usize]) -> RangeInclusive<isize> {
        let mut lowest = self.offset;
        let mut highest = self.offset;
        for (stride, length) in self.strides.iter().zip(shape) {
            let distance = stride * (*length as isize - 1);
            lowest += distance.min(0);
            highest += distance.max(0);
        }
        lowest..=highest
    }

    pub fn position(&self, coordinates: &[usize]) -> isize {
        let terms = coordinates.iter().zip(&self.strides);
        self.offset
            + terms
                .map(|(index, stride)| *index as isize * stride)
                .sum::<isize>()
    }

    /// The layout over these of its axes, in this order.
    pub fn select_axes(&self, axes: impl IntoIterator<Item = usize>) -> Self {
        let strides = axes.into_iter().map(|axis| self.strides[axis]).collect();
        Self { strides, ..*self }
    }

    /// The layout over the shape without its axes of length 1.
    pub fn squeeze(&self, shape: &[usize]) -> Self {
        self.select_axes((0..shape.len()).filter(|axis| shape[*axis] != 1))
    }

    /// Every position multiplied by `factor`.
    pub fn scaled(&self, factor: isize) -> Self {
        let strides = self.strides.iter().map(|stride| stride * factor).collect();
        Self {
            offset: self.offset * factor,
            strides,
        }
    }

    /// The same elements in the same order under another shape, if strides can say that.
    pub fn reshape(&self, shape: &[usize], new_shape: &[usize]) -> Option<Self> {
        let (lengths, last_axes) = merge_axes(shape, [self].into_iter());
        let mapping = Mapping::find(&Self::row_major(new_shape), new_shape, &lengths)?;
        Some(mapping.apply(&self.select_axes(last_axes)))
    }
}

/// Joins neighbouring axes that every layout walks as one, and drops those of length 1. Gives the length of each joined
/// axis, and the last axis in it, whose strides it has.
pub fn merge_axes<'a>(
    shape: &[usize],
    layouts: impl Iterator<Item = &'a Layout> + Clone,
) -> (Shape, SmallVec<usize>) {
    let mut lengths = Shape::new();
    let mut last_axes = SmallVec::new();
    for (axis, &length) in shape.iter().enumerate().filter(|(_, length)| **length != 1) {
        let continues = |outer: usize| {
            let mut layouts = layouts.clone();
            layouts.all(|it| it.strides[outer] == it.strides[axis] * length as isize)
        };
        match (lengths.last_mut(), last_axes.last_mut()) {
            (Some(outer_length), Some(outer)) if continues(*outer) => {
                *outer_length *= length;
                *outer = axis;
            }
            _ => {
                lengths.push(length);
                last_axes.push(axis);
            }
        }
    }
    (lengths, last_axes)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_reshape_splits_any_axis_but_joins_only_those_that_follow_each_other() {
        let gapped = Layout::new(1, &[20, 2]);
        assert_eq!(
            gapped.reshape(&[2, 6], &[2, 2, 3]),
            Some(Layout::new(1, &[20, 6, 2]))
        );
        assert_eq!(gapped.reshape(&[2, 6], &[12]), None);
        let even = Layout::new(1, &[12, 2]);
        assert_eq!(
            even.reshape(&[2, 6], &[3, 4]),
            Some(Layout::new(1, &[8, 2]))
        );
    }

    #[test]
    fn a_span_covers_axes_that_run_backwards() {
        assert_eq!(Layout::new(10, &[-4, 1]).span(&[3, 2]), 2..=11);
    }
}

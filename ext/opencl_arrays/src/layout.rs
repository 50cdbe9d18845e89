//! Shapes, and where the elements of a shape lie in flat memory.

use crate::error::{Error, Kind, Result};
use smallvec::{SmallVec, smallvec};

/// A list that is usually short, such as one number for each axis. Allocating these was half the cost of an operation.
pub type Short<T> = SmallVec<[T; 4]>;
pub type Shape = Short<usize>;

/// Numo's limit.
const MOST_AXES: usize = 62;
/// Leaves room for the size of an element.
const MOST_ELEMENTS: usize = isize::MAX as usize / 8;

/// The number of elements. Once a shape has passed here, no arithmetic on its strides can overflow.
pub fn checked_size(shape: &[usize]) -> Result<usize> {
    if shape.len() > MOST_AXES {
        let text = format!(
            "too many dimensions: an array has at most {MOST_AXES}, not {}",
            shape.len()
        );
        return Err(Error::new(Kind::Argument, text));
    }
    match shape
        .iter()
        .try_fold(1_usize, |size, length| size.checked_mul((*length).max(1)))
    {
        Some(..=MOST_ELEMENTS) => Ok(shape.iter().product()),
        _ => Err(Error::new(
            Kind::Range,
            format!("the shape {shape:?} has too many elements"),
        )),
    }
}

/// The shape that both stretch to, with their last axes aligned.
pub fn broadcast_shapes(a: &[usize], b: &[usize]) -> Result<Shape> {
    let (mut shape, shorter) = if a.len() >= b.len() {
        (Shape::from_slice(a), b)
    } else {
        (Shape::from_slice(b), a)
    };
    for (length, other) in shape.iter_mut().rev().zip(shorter.iter().rev()) {
        if *length == 1 {
            *length = *other;
        } else if *other != 1 && other != length {
            return Err(Error::new(
                Kind::Shape,
                format!("the shapes {a:?} and {b:?} cannot be broadcast together"),
            ));
        }
    }
    checked_size(&shape).map(|_| shape)
}

/// The element at `[i, j, ...]` lies at `offset + i * strides[0] + j * strides[1] + ...`, counted in elements.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Layout {
    pub offset: isize,
    pub strides: Short<isize>,
}

impl Layout {
    /// An axis of length 1 gets the stride 0, so that it can be broadcast as it is.
    pub fn row_major(shape: &[usize]) -> Self {
        let (mut strides, mut next) = (Self::zero(shape.len()).strides, 1);
        for (stride, length) in strides
            .iter_mut()
            .zip(shape)
            .rev()
            .filter(|(_, length)| **length > 1)
        {
            *stride = next;
            next *= *length as isize;
        }
        Self { offset: 0, strides }
    }

    /// Every element at the start.
    pub fn zero(ndim: usize) -> Self {
        Self {
            offset: 0,
            strides: smallvec![0; ndim],
        }
    }

    /// Whether the elements follow each other in memory, from any offset.
    pub fn is_row_major(&self, shape: &[usize]) -> bool {
        let mut next = 1;
        let mut axes = self
            .strides
            .iter()
            .zip(shape)
            .rev()
            .filter(|(_, length)| **length > 1);
        shape.contains(&0)
            || axes.all(|(stride, length)| {
                *stride == std::mem::replace(&mut next, stride * *length as isize)
            })
    }

    /// Whether some element is visited more than once, as it is when broadcast.
    pub fn repeats(&self, shape: &[usize]) -> bool {
        self.strides
            .iter()
            .zip(shape)
            .any(|(stride, length)| *stride == 0 && *length > 1)
    }

    /// The same elements in the same order under another shape, if strides can say that.
    pub fn reshape(&self, shape: &[usize], new_shape: &[usize]) -> Option<Self> {
        let merged = merge(shape, &[self]);
        let strides = merged.iter().map(|(_, last)| self.strides[*last]).collect();
        let lengths: Shape = merged.iter().map(|(length, _)| *length).collect();
        Some(
            Mapping::find(&Self::row_major(new_shape), new_shape, &lengths)?
                .apply(&Self { strides, ..*self }),
        )
    }
}

/// Joins neighbouring axes that every layout walks as one, and drops those of length 1. Gives each joined axis's length
/// and the last axis in it, whose strides it has.
pub fn merge(shape: &[usize], layouts: &[&Layout]) -> Short<(usize, usize)> {
    let mut merged: Short<(usize, usize)> = Short::new();
    for (axis, &length) in shape.iter().enumerate().filter(|(_, length)| **length != 1) {
        let follows = |outer: usize| {
            layouts
                .iter()
                .all(|it| it.strides[outer] == it.strides[axis] * length as isize)
        };
        match merged.last_mut().filter(|(_, last)| follows(*last)) {
            Some(outer) => *outer = (outer.0 * length, axis),
            None => merged.push((length, axis)),
        }
    }
    merged
}

/// How the indexes of a view become those of the row-major array that it looks into. Through it, a view of a pending
/// result becomes views of that result's operands.
pub struct Mapping {
    /// The array's indexes of the view's first element.
    start: Short<isize>,
    /// For each axis of the view, what one step adds to them.
    steps: Short<Short<isize>>,
}

impl Mapping {
    /// `None` if some axis of the view runs on from one row of the array into the next.
    pub fn find(layout: &Layout, shape: &[usize], array_shape: &[usize]) -> Option<Self> {
        let indexes = |mut position: isize| {
            let mut indexes: Short<isize> = smallvec![0; array_shape.len()];
            for (index, length) in indexes.iter_mut().zip(array_shape).rev() {
                (*index, position) = (position % *length as isize, position / *length as isize);
            }
            indexes
        };
        let start = indexes(layout.offset);
        let step = |(stride, length): (&isize, &usize)| {
            let mut next = indexes(layout.offset + if *length > 1 { *stride } else { 0 });
            next.iter_mut()
                .zip(&start)
                .for_each(|(index, first)| *index -= first);
            next
        };
        let steps: Short<_> = layout.strides.iter().zip(shape).map(step).collect();
        let stays_inside = |axis: usize| {
            let spans = steps
                .iter()
                .zip(shape)
                .map(|(step, length)| step[axis] as i128 * (*length as i128 - 1));
            let (back, forward) = spans.fold((0, 0), |(back, forward), it| {
                (back + it.min(0), forward + it.max(0))
            });
            start[axis] as i128 + back >= 0
                && start[axis] as i128 + forward < array_shape[axis] as i128
        };
        (0..array_shape.len())
            .all(stays_inside)
            .then_some(Self { start, steps })
    }

    /// Turns a layout over the array's shape into one over the view's.
    pub fn apply(&self, layout: &Layout) -> Layout {
        let distance = |indexes: &Short<isize>| {
            indexes
                .iter()
                .zip(&layout.strides)
                .map(|(i, s)| i * s)
                .sum::<isize>()
        };
        Layout {
            offset: layout.offset + distance(&self.start),
            strides: self.steps.iter().map(distance).collect(),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn layout(offset: isize, strides: &[isize]) -> Layout {
        Layout {
            offset,
            strides: strides.into(),
        }
    }

    #[test]
    fn a_view_of_a_result_becomes_a_view_of_its_operand() {
        // The last two columns of a 3 by 4 result, upside down; its operand is a transposed array.
        let mapping = Mapping::find(&layout(10, &[-4, 1]), &[3, 2], &[3, 4]).unwrap();
        assert_eq!(mapping.apply(&layout(0, &[1, 3])), layout(8, &[-1, 3]));
        assert!(Mapping::find(&layout(2, &[1]), &[5], &[3, 4]).is_none());
    }

    #[test]
    fn a_reshape_splits_any_axis_but_joins_only_those_that_follow_each_other() {
        assert_eq!(
            layout(1, &[20, 2]).reshape(&[2, 6], &[2, 2, 3]),
            Some(layout(1, &[20, 6, 2]))
        );
        assert_eq!(
            layout(1, &[12, 2]).reshape(&[2, 6], &[3, 4]),
            Some(layout(1, &[8, 2]))
        );
        assert_eq!(layout(1, &[20, 2]).reshape(&[2, 6], &[12]), None);
    }

    #[test]
    fn sizes_that_overflow_are_refused_even_when_empty() {
        assert!(checked_size(&[1 << 40, 0, 1 << 40]).is_err());
        assert_eq!(checked_size(&[1 << 40, 0]).unwrap(), 0);
    }
}

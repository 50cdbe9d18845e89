//! Turning the coordinates of a view into those of the array that it looks into.

use super::{Layout, SmallVec};

/// Through it, a view of a pending result becomes views of that result's operands.
pub struct Mapping {
    /// For each axis of the array, its coordinate as a layout over the view's shape.
    pub coordinates: SmallVec<Layout>,
    view_ndim: usize,
}

impl Mapping {
    /// For a `layout` over `shape` into a row-major array. `None` if some axis of the view runs on from one row of the
    /// array into the next. No shape may be empty.
    pub fn find(layout: &Layout, shape: &[usize], array_shape: &[usize]) -> Option<Self> {
        let mut coordinates: SmallVec<_> = array_shape
            .iter()
            .map(|_| Layout::zero(shape.len()))
            .collect();
        for (axis, index) in unravel(layout.offset, array_shape) {
            coordinates[axis].offset = index;
        }
        for (view_axis, stride) in layout.strides.iter().enumerate() {
            if shape[view_axis] > 1 && *stride != 0 {
                for (axis, index) in unravel(layout.offset + stride, array_shape) {
                    coordinates[axis].strides[view_axis] = index - coordinates[axis].offset;
                }
            }
        }
        let stays_inside = |(coordinate, length): (&Layout, &usize)| {
            let mut lowest = coordinate.offset as i128;
            let mut highest = lowest;
            for (step, count) in coordinate.strides.iter().zip(shape) {
                let distance = *step as i128 * (*count as i128 - 1);
                lowest += distance.min(0);
                highest += distance.max(0);
            }
            lowest >= 0 && highest < *length as i128
        };
        let fits = coordinates.iter().zip(array_shape).all(stays_inside);
        let view_ndim = shape.len();
        fits.then_some(Self {
            coordinates,
            view_ndim,
        })
    }

    /// Turns a layout over the array's shape into one over the view's.
    pub fn apply(&self, layout: &Layout) -> Layout {
        let mut result = Layout::zero(self.view_ndim);
        result.offset = layout.offset;
        for (coordinate, stride) in self.coordinates.iter().zip(&layout.strides) {
            result.offset += coordinate.offset * stride;
            for (total, step) in result.strides.iter_mut().zip(&coordinate.strides) {
                *total += step * stride;
            }
        }
        result
    }
}

/// Each axis, from the last, with the coordinate that a row-major position has on it.
fn unravel(mut position: isize, shape: &[usize]) -> impl Iterator<Item = (usize, isize)> {
    shape.iter().enumerate().rev().map(move |(axis, length)| {
        if axis == 0 {
            return (axis, position);
        }
        let index = position % *length as isize;
        position /= *length as isize;
        (axis, index)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_view_of_a_result_becomes_a_view_of_its_operand() {
        // The last two columns of a 3 by 4 result, upside down; its operand is a transposed array.
        let mapping = Mapping::find(&Layout::new(10, &[-4, 1]), &[3, 2], &[3, 4]).unwrap();
        assert_eq!(
            mapping.apply(&Layout::new(0, &[1, 3])),
            Layout::new(8, &[-1, 3])
        );
    }

    #[test]
    fn a_run_across_rows_has_no_mapping() {
        assert!(Mapping::find(&Layout::new(2, &[1]), &[5], &[3, 4]).is_none());
    }
}

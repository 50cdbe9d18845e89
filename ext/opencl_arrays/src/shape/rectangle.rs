//! Views as rectangles of their array.

use super::{Layout, Mapping, Shape, SmallVec, squeeze};

/// A run of coordinates along each axis.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Rectangle {
    pub start: SmallVec<usize>,
    pub shape: Shape,
}

impl Rectangle {
    pub fn whole(shape: &[usize]) -> Self {
        let start = SmallVec::from_elem(0, shape.len());
        Self {
            start,
            shape: Shape::from_slice(shape),
        }
    }

    /// If a view into `size` elements is a plain slice of them, the shape that its strides imply for all of them, and
    /// its rectangle in that shape.
    pub fn of_slice(layout: &Layout, shape: &[usize], size: usize) -> Option<(Shape, Self)> {
        let array_shape = implied_shape(layout, shape, size)?;
        let rectangle = Self::around(layout, shape, &array_shape)?;
        let mut expected = Layout::row_major(&array_shape).squeeze(&rectangle.shape);
        expected.offset = layout.offset;
        let is_slice =
            squeeze(&rectangle.shape) == squeeze(shape) && expected == layout.squeeze(shape);
        is_slice.then_some((array_shape, rectangle))
    }

    /// The smallest rectangle of a row-major array that holds a view of it.
    fn around(layout: &Layout, shape: &[usize], array_shape: &[usize]) -> Option<Self> {
        let mut rectangle = Self::whole(array_shape);
        let mapping = Mapping::find(layout, shape, array_shape)?;
        for (axis, coordinate) in mapping.coordinates.iter().enumerate() {
            let (first, last) = coordinate.span(shape).into_inner();
            rectangle.start[axis] = first as usize;
            rectangle.shape[axis] = (last - first) as usize + 1;
        }
        Some(rectangle)
    }

    pub fn end(&self, axis: usize) -> usize {
        self.start[axis] + self.shape[axis]
    }
}

/// The row-major shape of `size` elements that has the view's strides among its own, if there is one.
fn implied_shape(layout: &Layout, shape: &[usize], size: usize) -> Option<Shape> {
    let squeezed = layout.squeeze(shape);
    let mut strides: SmallVec<_> = squeezed
        .strides
        .iter()
        .map(|it| it.unsigned_abs())
        .collect();
    strides.retain(|stride| *stride > 1);
    strides.extend([1, size]);
    strides.sort_unstable_by(|a, b| b.cmp(a));
    let ratio = |pair: &[usize]| pair[0].is_multiple_of(pair[1]).then(|| pair[0] / pair[1]);
    strides.windows(2).map(ratio).collect()
}

/// Whether two views into `size` elements are known to have none in common.
pub fn are_disjoint(a: (&Layout, &[usize]), b: (&Layout, &[usize]), size: usize) -> bool {
    let apart_in = |array_shape: &[usize]| {
        let one = Rectangle::around(a.0, a.1, array_shape)?;
        let other = Rectangle::around(b.0, b.1, array_shape)?;
        let apart =
            |axis: usize| one.end(axis) <= other.start[axis] || other.end(axis) <= one.start[axis];
        Some((0..array_shape.len()).any(apart))
    };
    let implied = [a, b]
        .into_iter()
        .filter_map(|(layout, shape)| implied_shape(layout, shape, size));
    let mut shapes = [Shape::from_slice(&[size])].into_iter().chain(implied);
    shapes.any(|array_shape| apart_in(&array_shape) == Some(true))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_interior_of_a_grid_is_a_slice() {
        let (shape, rectangle) =
            Rectangle::of_slice(&Layout::new(7, &[6, 1]), &[3, 4], 30).unwrap();
        assert_eq!(shape[..], [5, 6]);
        assert_eq!(rectangle.start[..], [1, 1]);
        assert_eq!(rectangle.shape[..], [3, 4]);
    }

    #[test]
    fn reversed_and_transposed_views_are_no_slices() {
        assert!(Rectangle::of_slice(&Layout::new(4, &[-1]), &[5], 30).is_none());
        assert!(Rectangle::of_slice(&Layout::new(0, &[1, 6]), &[4, 4], 30).is_none());
    }

    #[test]
    fn a_column_is_apart_from_the_columns_after_it_only() {
        let column = Layout::new(1, &[6]);
        let is_apart =
            |first| are_disjoint((&column, &[5]), (&Layout::new(first, &[6, 1]), &[5, 3]), 30);
        assert_eq!([0, 1, 2, 3].map(is_apart), [false, false, true, true]);
    }
}

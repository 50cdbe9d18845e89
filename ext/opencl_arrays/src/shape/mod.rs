//! Shapes, and where the elements of a shape lie in flat memory.

mod layout;
mod mapping;
mod rectangle;

pub use layout::{Layout, merge_axes};
pub use mapping::Mapping;
pub use rectangle::{Rectangle, are_disjoint};

use crate::error::{Error, Kind, Result};

/// A list that is usually short, such as one number for each axis, and then needs no allocation.
pub type SmallVec<T> = smallvec::SmallVec<[T; 4]>;
pub type Shape = SmallVec<usize>;

/// Numo's limit.
const MAX_AXES: usize = 62;
/// Leaves room for the size of an element.
const MAX_ELEMENTS: usize = isize::MAX as usize / 16;

pub fn size_of_shape(shape: &[usize]) -> usize {
    shape.iter().product()
}

/// The shape without its axes of length 1.
pub fn squeeze(shape: &[usize]) -> Shape {
    shape
        .iter()
        .copied()
        .filter(|length| *length != 1)
        .collect()
}

/// The number of elements. Once a shape has passed here, no arithmetic on its strides can overflow.
pub fn checked_size(shape: &[usize]) -> Result<usize> {
    if shape.len() > MAX_AXES {
        let text = format!(
            "too many dimensions: an array has at most {MAX_AXES}, not {}",
            shape.len()
        );
        return Err(Error::new(Kind::Argument, text));
    }
    let size = shape
        .iter()
        .try_fold(1_usize, |size, length| size.checked_mul((*length).max(1)));
    match size {
        Some(..=MAX_ELEMENTS) => Ok(size_of_shape(shape)),
        _ => Err(Error::new(
            Kind::Range,
            format!("the shape {shape:?} has too many elements"),
        )),
    }
}

/// The shape that both stretch to, with their last axes aligned.
pub fn broadcast_shapes(a: &[usize], b: &[usize]) -> Result<Shape> {
    let (longer, shorter) = if a.len() >= b.len() { (a, b) } else { (b, a) };
    let mut shape = Shape::from_slice(longer);
    for (length, other) in shape.iter_mut().rev().zip(shorter.iter().rev()) {
        if *length == 1 {
            *length = *other;
        } else if *other != 1 && other != length {
            let text = format!("the shapes {a:?} and {b:?} cannot be broadcast together");
            return Err(Error::new(Kind::Shape, text));
        }
    }
    checked_size(&shape)?;
    Ok(shape)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn sizes_that_overflow_are_refused_even_when_empty() {
        assert!(checked_size(&[1 << 40, 0, 1 << 40]).is_err());
        assert_eq!(checked_size(&[1 << 40, 0]).unwrap(), 0);
    }
}

//! The row-major matrices of the interface, and their conversion to and from faer's column-major ones.

use crate::{Error, Result};
use faer::dyn_stack::{MemBuffer, StackReq};
use faer::prelude::ReborrowMut;
use faer::traits::ComplexField;
use faer::traits::math_utils::{absmax, is_finite, mul_real, zero};
use faer::{Mat, MatMut, MatRef};

pub type Complex = faer::c64;

/// A copy goes through squares of this side, so that one that transposes stays in the cache.
const TILE: usize = 32;

pub enum Elements {
    Real(Vec<f64>),
    Complex(Vec<Complex>),
}

/// A matrix in row-major order. It is never empty.
pub struct Matrix {
    pub rows: usize,
    pub columns: usize,
    pub elements: Elements,
}

impl Matrix {
    /// About how many multiplications a factorisation takes.
    pub fn work(&self) -> usize {
        (self.rows * self.columns).saturating_mul(self.rows.min(self.columns))
    }
}

pub(crate) trait Scalar: ComplexField<Real = f64> + Copy + Send + Sync {
    fn wrap(elements: Vec<Self>) -> Elements;
}

impl Scalar for f64 {
    fn wrap(elements: Vec<Self>) -> Elements {
        Elements::Real(elements)
    }
}

impl Scalar for Complex {
    fn wrap(elements: Vec<Self>) -> Elements {
        Elements::Complex(elements)
    }
}

/// Evaluates `$body` with each named [`Matrix`] as a `&mut Vec` of its elements. They must be all real or all complex.
macro_rules! with_elements {
    ($($name:ident),+ => $body:expr) => {
        match ($(&mut $name.elements,)+) {
            ($($crate::Elements::Real($name),)+) => $body,
            ($($crate::Elements::Complex($name),)+) => $body,
            #[allow(unreachable_patterns)]
            _ => panic!("real and complex matrices are mixed"),
        }
    };
}

pub(crate) fn filled<T: Copy>(count: usize, value: T) -> Result<Vec<T>> {
    let mut elements = Vec::new();
    elements
        .try_reserve_exact(count)
        .map_err(|_| Error::OutOfMemory)?;
    elements.resize(count, value);
    Ok(elements)
}

pub(crate) fn zeros<T: Scalar>(rows: usize, columns: usize) -> Result<Mat<T>> {
    let mut matrix = Mat::new();
    matrix
        .try_reserve(rows, columns)
        .map_err(|_| Error::OutOfMemory)?;
    matrix.resize_with(rows, columns, |_, _| zero());
    Ok(matrix)
}

pub(crate) fn scratch(size: StackReq) -> Result<MemBuffer> {
    MemBuffer::try_new(size).map_err(|_| Error::OutOfMemory)
}

pub(crate) fn copy<T: Scalar>(mut target: MatMut<T>, source: MatRef<T>) {
    let (rows, columns) = source.shape();
    for row in (0..rows).step_by(TILE) {
        let height = TILE.min(rows - row);
        for column in (0..columns).step_by(TILE) {
            let width = TILE.min(columns - column);
            let mut tile = target.rb_mut().submatrix_mut(row, column, height, width);
            tile.copy_from(source.submatrix(row, column, height, width));
        }
    }
}

pub(crate) fn column_major<T: Scalar>(source: MatRef<T>) -> Result<Mat<T>> {
    let mut matrix = zeros(source.nrows(), source.ncols())?;
    copy(matrix.as_mut(), source);
    Ok(matrix)
}

pub(crate) fn row_major<T: Scalar>(source: MatRef<T>) -> Result<Matrix> {
    let (rows, columns) = source.shape();
    let mut elements = filled(rows * columns, zero())?;
    copy(view_mut(&mut elements, columns), source);
    Ok(Matrix {
        rows,
        columns,
        elements: T::wrap(elements),
    })
}

pub(crate) fn view<T>(elements: &[T], columns: usize) -> MatRef<'_, T> {
    MatRef::from_row_major_slice(elements, elements.len() / columns, columns)
}

pub(crate) fn view_mut<T>(elements: &mut [T], columns: usize) -> MatMut<'_, T> {
    let rows = elements.len() / columns;
    MatMut::from_row_major_slice_mut(elements, rows, columns)
}

pub(crate) fn check_finite<T: Scalar>(elements: &[T]) -> Result<()> {
    if elements.iter().all(is_finite) {
        Ok(())
    } else {
        Err(Error::NotFinite)
    }
}

/// Writes zeros below the diagonal of a row-major matrix.
pub(crate) fn clear_lower<T: Scalar>(elements: &mut [T], columns: usize) {
    for (index, row) in elements.chunks_mut(columns).enumerate() {
        row[..index.min(columns)].fill(zero());
    }
}

/// Divides by the power of two that brings the largest element near 1, and gives that power. faer's iterations square
/// their numbers, which would overflow or underflow long before the elements do.
pub(crate) fn normalize<T: Scalar>(elements: &mut [T]) -> f64 {
    let largest = elements.iter().map(absmax).fold(0.0, f64::max);
    let exponent = largest.log2().clamp(-1000.0, 1000.0) as i32;
    let factor = 2_f64.powi(-exponent);
    for element in elements {
        *element = mul_real(element, &factor);
    }
    2_f64.powi(exponent)
}

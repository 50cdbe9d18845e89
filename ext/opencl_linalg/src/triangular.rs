//! Systems with a triangular matrix.

use crate::matrix::{Scalar, check_finite, view, view_mut};
use crate::threads::with_threads;
use crate::{Error, Matrix, Result};
use faer::linalg::triangular_solve::{
    solve_lower_triangular_in_place, solve_unit_lower_triangular_in_place,
};
use faer::traits::math_utils::zero;
use faer::{MatMut, MatRef, Par};

/// The part of a square matrix that is read.
#[derive(Clone, Copy)]
pub struct Triangle {
    pub lower: bool,
    /// Whether the diagonal counts as ones.
    pub unit: bool,
}

impl Triangle {
    pub const UPPER: Self = Self {
        lower: false,
        unit: false,
    };
    pub const UNIT_LOWER: Self = Self {
        lower: true,
        unit: true,
    };

    fn check_finite<T: Scalar>(self, elements: &[T], order: usize) -> Result<()> {
        for (index, row) in elements.chunks(order).enumerate() {
            let part = if self.lower {
                0..index + 1
            } else {
                index..order
            };
            check_finite(&row[part])?;
        }
        Ok(())
    }

    /// Overwrites `b` with the solution.
    pub(crate) fn solve<T: Scalar>(self, a: MatRef<T>, b: MatMut<T>, par: Par) -> Result<()> {
        let (a, b) = if self.lower {
            (a, b)
        } else {
            (a.reverse_rows_and_cols(), b.reverse_rows_mut())
        };
        if self.unit {
            solve_unit_lower_triangular_in_place(a, b, par);
        } else if (0..a.nrows()).any(|index| a[(index, index)] == zero()) {
            return Err(Error::Singular);
        } else {
            solve_lower_triangular_in_place(a, b, par);
        }
        Ok(())
    }
}

/// The solution of `a x = b`.
pub fn solve_triangular(mut a: Matrix, mut b: Matrix, triangle: Triangle) -> Result<Matrix> {
    let order = a.rows;
    let columns = b.columns;
    with_threads(order.saturating_mul(order * columns), |par| {
        with_elements!(a, b => {
            triangle.check_finite(a, order)?;
            check_finite(b)?;
            triangle.solve(view(a, order), view_mut(b, columns), par)
        })
    })?;
    Ok(b)
}

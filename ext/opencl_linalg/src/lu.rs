//! The LU factorisation with partial pivoting, and the systems that it solves.

use crate::matrix::{Scalar, check_finite, column_major, copy, row_major, scratch, view, view_mut};
use crate::threads::with_threads;
use crate::{Matrix, Result, Triangle};
use faer::dyn_stack::MemStack;
use faer::linalg::lu::partial_pivoting::factor::{lu_in_place, lu_in_place_scratch};
use faer::linalg::matmul::matmul;
use faer::perm::swap_rows_idx;
use faer::prelude::{Reborrow, ReborrowMut};
use faer::traits::math_utils::{from_f64, mul, mul_real, recip, zero};
use faer::{Accum, Mat, MatMut, MatRef, Par};

/// Both factors in one matrix, and for each step the row that was swapped with that step's row. A singular matrix has
/// them too.
pub fn lu(mut a: Matrix) -> Result<(Matrix, Vec<usize>)> {
    let columns = a.columns;
    with_threads(a.work(), |par| {
        with_elements!(a => {
            check_finite(a)?;
            let Lu { factors, pivots } = Lu::new(view(a, columns), par)?;
            Ok((row_major(factors.as_ref())?, pivots))
        })
    })
}

/// The solution of `a x = b`.
pub fn solve(mut a: Matrix, mut b: Matrix) -> Result<Matrix> {
    let order = a.rows;
    let columns = b.columns;
    with_threads((order * order).saturating_mul(order + columns), |par| {
        with_elements!(a, b => {
            check_finite(a)?;
            check_finite(b)?;
            Lu::new(view(a, order), par)?.solve(view_mut(b, columns), par)
        })
    })?;
    Ok(b)
}

struct Lu<T> {
    factors: Mat<T>,
    pivots: Vec<usize>,
}

impl<T: Scalar> Lu<T> {
    fn new(a: MatRef<T>, par: Par) -> Result<Self> {
        let (rows, columns) = a.shape();
        let mut factors = column_major(a)?;
        let mut permutation = vec![0_usize; rows];
        let mut inverse = vec![0_usize; rows];
        let size = lu_in_place_scratch::<usize, T>(rows, columns, par, Default::default());
        lu_in_place(
            factors.as_mut(),
            &mut permutation,
            &mut inverse,
            par,
            MemStack::new(&mut scratch(size)?),
            Default::default(),
        );
        let pivots = pivots_of(&permutation, rows.min(columns));
        let mut lu = Self { factors, pivots };
        // faer multiplies by a pivot's reciprocal even where that is infinite, which spoils all later columns.
        if !lu.factors.is_all_finite() {
            copy(lu.factors.as_mut(), a);
            if lu.pivots.len() == 1 {
                lu.redo_column();
            } else {
                lu.redo_in_halves(par)?;
            }
        }
        Ok(lu)
    }

    /// For one column, whose pivot is zero or subnormal.
    fn redo_column(&mut self) {
        swap_rows(self.factors.as_mut(), &self.pivots);
        let scale = f64::EPSILON.recip();
        let pivot = mul_real(&self.factors[(0, 0)], &scale);
        if pivot != zero() {
            for element in &mut self.factors.col_as_slice_mut(0)[1..] {
                *element = mul(&mul_real(element, &scale), &recip(&pivot));
            }
        }
    }

    fn redo_in_halves(&mut self, par: Par) -> Result<()> {
        let half = self.pivots.len() / 2;
        let (left, right) = self.factors.as_mut().split_at_col_mut(half);
        let first = Self::replace(left, par)?;
        swap_rows(right, &first);

        let (top_left, mut top_right, bottom_left, mut bottom_right) =
            self.factors.as_mut().split_at_mut(half, half);
        Triangle::UNIT_LOWER.solve(top_left.rb(), top_right.rb_mut(), par)?;
        matmul(
            bottom_right.rb_mut(),
            Accum::Add,
            bottom_left.rb(),
            top_right.rb(),
            from_f64(-1.0),
            par,
        );
        let second = Self::replace(bottom_right, par)?;
        swap_rows(bottom_left, &second);

        self.pivots = first;
        self.pivots.extend(second.iter().map(|row| row + half));
        Ok(())
    }

    /// Overwrites a part with its factors, and gives its pivots.
    fn replace(part: MatMut<T>, par: Par) -> Result<Vec<usize>> {
        let lu = Self::new(part.rb(), par)?;
        copy(part, lu.factors.as_ref());
        Ok(lu.pivots)
    }

    fn solve(&self, mut b: MatMut<T>, par: Par) -> Result<()> {
        swap_rows(b.rb_mut(), &self.pivots);
        Triangle::UNIT_LOWER.solve(self.factors.as_ref(), b.rb_mut(), par)?;
        Triangle::UPPER.solve(self.factors.as_ref(), b, par)
    }
}

fn swap_rows<T>(mut matrix: MatMut<T>, pivots: &[usize]) {
    for (row, &pivot) in pivots.iter().enumerate() {
        swap_rows_idx(matrix.rb_mut(), row, pivot);
    }
}

/// The swaps that bring row `permutation[i]` to position `i`, for the first `steps` positions.
fn pivots_of(permutation: &[usize], steps: usize) -> Vec<usize> {
    let mut row_at: Vec<usize> = (0..permutation.len()).collect();
    let mut position_of = row_at.clone();
    let mut pivots = Vec::with_capacity(steps);
    for (step, &row) in permutation[..steps].iter().enumerate() {
        let pivot = position_of[row];
        position_of.swap(row, row_at[step]);
        row_at.swap(step, pivot);
        pivots.push(pivot);
    }
    pivots
}

//! The QR factorisation, by Householder reflections.

use crate::matrix::{Scalar, check_finite, column_major, copy, row_major, scratch, view, zeros};
use crate::threads::with_threads;
use crate::{Matrix, Result, Vectors};
use faer::dyn_stack::MemStack;
use faer::linalg::householder::{
    apply_block_householder_sequence_on_the_left_in_place_scratch as apply_scratch,
    apply_block_householder_sequence_on_the_left_in_place_with_conj as apply,
    apply_block_householder_sequence_transpose_on_the_left_in_place_with_conj as apply_transpose,
    upgrade_householder_factor,
};
use faer::linalg::qr::no_pivoting::factor::{
    qr_in_place, qr_in_place_scratch, recommended_block_size,
};
use faer::prelude::{Reborrow, ReborrowMut};
use faer::traits::math_utils::{abs, as_real, conj, imag, mul, mul_real, one, real, zero};
use faer::{Conj, Mat, MatMut, MatRef, Par};

/// `q`, unless no vectors are wanted, and `r`. That has all the rows of `a` only beside a full `q`.
pub fn qr(mut a: Matrix, vectors: Vectors) -> Result<(Option<Matrix>, Matrix)> {
    let columns = a.columns;
    with_threads(a.work(), |par| {
        with_elements!(a => {
            check_finite(a)?;
            Qr::new(view(a, columns), par)?.explicit(vectors, par)
        })
    })
}

/// LAPACK's compact form: `r` over the vectors `v` of the reflections `1 - τ v vᴴ`, and each `τ`.
pub fn qr_reflectors(mut a: Matrix) -> Result<(Matrix, Vec<f64>)> {
    let columns = a.columns;
    with_threads(a.work(), |par| {
        with_elements!(a => {
            check_finite(a)?;
            let qr = Qr::new(view(a, columns), par)?;
            let taus = qr.divisors().map(|divisor| real(&divisor).recip()).collect();
            Ok((row_major(qr.factors.as_ref())?, taus))
        })
    })
}

pub(crate) struct Qr<T> {
    factors: Mat<T>,
    /// The triangular factors of faer's blocks of reflections, side by side.
    blocks: Mat<T>,
}

impl<T: Scalar> Qr<T> {
    pub fn new(a: MatRef<T>, par: Par) -> Result<Self> {
        let (rows, columns) = a.shape();
        let steps = rows.min(columns);
        let block_size = recommended_block_size::<T>(rows, steps);
        let mut qr = Self {
            factors: column_major(a)?,
            blocks: zeros(block_size, steps)?,
        };
        let size = qr_in_place_scratch::<T>(rows, steps, block_size, par, Default::default());
        let outcome = qr_in_place(
            qr.factors.as_mut().subcols_mut(0, steps),
            qr.blocks.as_mut(),
            par,
            MemStack::new(&mut scratch(size)?),
            Default::default(),
        );
        // faer drops what is left of a column once that is under 16 × rows × ε of it, which is far more than rounding
        // errors. It never drops a first column.
        if outcome.rank < steps && steps > 1 {
            copy(qr.factors.as_mut(), a);
            qr.redo_in_halves(par)?;
        }
        if columns > steps {
            let (left, right) = qr.factors.as_mut().split_at_col_mut(steps);
            multiply_by_adjoint(left.rb(), qr.blocks.as_ref(), right, par)?;
        }
        Ok(qr)
    }

    fn redo_in_halves(&mut self, par: Par) -> Result<()> {
        let (block_size, steps) = self.blocks.shape();
        let half = steps / 2;
        let square = self.factors.as_mut().subcols_mut(0, steps);
        let (left, mut right) = square.split_at_col_mut(half);
        let first = Self::new(left.rb(), par)?;
        copy(left, first.factors.as_ref());
        multiply_by_adjoint(
            first.factors.as_ref(),
            first.blocks.as_ref(),
            right.rb_mut(),
            par,
        )?;
        let (_, bottom_right) = right.split_at_row_mut(half);
        let second = Self::new(bottom_right.rb(), par)?;
        copy(bottom_right, second.factors.as_ref());

        for (step, divisor) in first.divisors().chain(second.divisors()).enumerate() {
            self.blocks[(step % block_size, step)] = divisor;
        }
        for start in (0..steps).step_by(block_size) {
            let size = block_size.min(steps - start);
            let block = self.blocks.as_mut().submatrix_mut(0, start, size, size);
            let vectors = self.factors.get(start.., start..start + size);
            upgrade_householder_factor(block, vectors, size, 1, par);
        }
        Ok(())
    }

    /// Each `d` of the reflections `1 - v vᴴ / d`.
    fn divisors(&self) -> impl Iterator<Item = T> {
        let (block_size, steps) = self.blocks.shape();
        (0..steps).map(move |step| self.blocks[(step % block_size, step)])
    }

    /// The first `rows` rows of `r`.
    pub fn r(&self, rows: usize) -> Result<Mat<T>> {
        let mut r = column_major(self.factors.subrows(0, rows))?;
        for column in 0..self.blocks.ncols() {
            r.col_as_slice_mut(column)[column + 1..].fill(zero());
        }
        Ok(r)
    }

    /// Overwrites `matrix` with `q matrix`.
    pub fn multiply(&self, matrix: MatMut<T>, par: Par) -> Result<()> {
        let (block_size, steps) = self.blocks.shape();
        let size = apply_scratch::<T>(matrix.nrows(), block_size, matrix.ncols());
        apply(
            self.factors.subcols(0, steps),
            self.blocks.as_ref(),
            Conj::No,
            matrix,
            par,
            MemStack::new(&mut scratch(size)?),
        );
        Ok(())
    }

    fn explicit(&self, vectors: Vectors, par: Par) -> Result<(Option<Matrix>, Matrix)> {
        let rows = self.factors.nrows();
        let steps = self.blocks.ncols();
        let inner = if vectors == Vectors::Full {
            rows
        } else {
            steps
        };
        let mut r = self.r(inner)?;
        let phases = make_diagonal_real(&mut r);
        let r = row_major(r.as_ref())?;
        if vectors == Vectors::None {
            return Ok((None, r));
        }
        let mut q = zeros(rows, inner)?;
        for index in 0..inner {
            q[(index, index)] = phases.get(index).copied().unwrap_or_else(one);
        }
        self.multiply(q.as_mut(), par)?;
        Ok((Some(row_major(q.as_ref())?), r))
    }
}

fn multiply_by_adjoint<T: Scalar>(
    vectors: MatRef<T>,
    blocks: MatRef<T>,
    matrix: MatMut<T>,
    par: Par,
) -> Result<()> {
    let size = apply_scratch::<T>(matrix.nrows(), blocks.nrows(), matrix.ncols());
    let mut memory = scratch(size)?;
    let stack = MemStack::new(&mut memory);
    apply_transpose(vectors, blocks, Conj::Yes, matrix, par, stack);
    Ok(())
}

/// Divides each row by the phase that makes its diagonal element real, as LAPACK's is, and gives those phases.
fn make_diagonal_real<T: Scalar>(r: &mut Mat<T>) -> Vec<T> {
    let mut phases = vec![one(); r.nrows().min(r.ncols())];
    for (row, phase) in phases.iter_mut().enumerate() {
        let diagonal = r[(row, row)];
        if imag(&diagonal) == 0.0 {
            continue;
        }
        *phase = mul_real(&diagonal, &abs(&diagonal).copysign(real(&diagonal)).recip());
        for column in row..r.ncols() {
            r[(row, column)] = mul(&r[(row, column)], &conj(phase));
        }
        r[(row, row)] = as_real(&r[(row, row)]);
    }
    phases
}
